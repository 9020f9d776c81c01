package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type queueAdvice struct {
	Cause    string
	Stuck    bool
	Tasks    int `json:"waiting_tasks"`
	Cap      map[string]any
	Windows  []struct{ Cores int }
	Remedies []struct{ Kind, Command string }
}

func (p *person) adviceNow(id string) (got queueAdvice) {
	p.t.Helper()
	r := p.run("jobcoach", "why", id, "--format", "json")
	require.Equal(p.t, result{stdout: r.stdout}, r)
	require.NoError(p.t, json.Unmarshal([]byte(r.stdout), &got))
	return got
}

// advice asks until the scheduler has given the job that cause, and there is a remedy.
func (p *person) advice(id, cause string) (got queueAdvice) {
	p.t.Helper()
	eventually(p.t, "advice on "+cause, func() bool {
		got = p.adviceNow(id)
		return got.Cause == cause && len(got.Remedies) > 0
	})
	return got
}

// follow pastes a remedy's command into a shell.
func (p *person) follow(advice queueAdvice, kind string) {
	p.t.Helper()
	for _, remedy := range advice.Remedies {
		if remedy.Kind == kind {
			p.must("sh", "-c", remedy.Command)
			return
		}
	}
	require.Failf(p.t, "no such remedy", "%s in %v", kind, advice.Remedies)
}

// arrange runs commands as root, and others after the test's jobs have ended.
// It must come before the users who submit those.
func arrange(t *testing.T, setUp, tearDown []string) {
	root := onCluster(t, "root")
	t.Cleanup(func() {
		for _, line := range tearDown {
			eventually(t, line, func() bool {
				r := root.run(strings.Fields(line)...)
				return r.status == 0 || strings.Contains(r.stdout+r.stderr, "Nothing deleted")
			})
		}
	})
	for _, line := range setUp {
		root.must(strings.Fields(line)...)
	}
}

func TestAdviceOnTheCapStartsTheJob(t *testing.T) {
	arrange(t, []string{
		"sacctmgr -i add account capped_faculty GrpTRESRunMins=cpu=600",
		"sacctmgr -i add account capped_group parent=capped_faculty",
		"sacctmgr -i add qos capped_pool GrpTRESRunMins=cpu=120 UsageFactor=2 Flags=UsageFactorSafe",
		"sacctmgr -i add user alice,bob account=capped_group qos=normal,capped_pool",
	}, []string{
		"sacctmgr -i delete user alice,bob account=capped_group", "sacctmgr -i delete account capped_group",
		"sacctmgr -i delete account capped_faculty", "sacctmgr -i delete qos capped_pool",
	})
	alice, bob := onCluster(t, "alice"), onCluster(t, "bob")
	eventually(t, "the controller to know the account", func() bool {
		return bob.run("sbatch", "--test-only", "-A", "capped_group", "--wrap", "true").status == 0
	})
	bob.await(bob.submit("sleep 600", "-A", "capped_group", "-c6", "-t", "60"), "RUNNING", "State")

	tooLarge := alice.submit("sleep 600", "-A", "capped_group", "-c4", "-t", "5:00:00")
	assert.True(t, alice.advice(tooLarge, "running_time_cap").Stuck)
	alice.write("large.sh", "#!/bin/bash\n#SBATCH -A capped_group -n4 -t 5:00:00\nsrun true\n")
	_, findings := alice.lint("large.sh")
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Message, "account capped_faculty may hold only 10 core-hours")
	alice.must("scancel", tooLarge)

	id := alice.submit("sleep 600", "-A", "capped_group", "-c8", "-t", "60", "-J", "a|b\nPENDING")
	advice := alice.advice(id, "running_time_cap")
	assert.False(t, advice.Stuck)
	assert.Subset(t, advice.Cap, map[string]any{"holder": "account capped_faculty", "held_core_seconds": 6 * 3600.0, "remaining_core_seconds": 4 * 3600.0})
	assert.Contains(t, advice.Cap, "fits_at")
	alice.follow(advice, "shorter")
	alice.await(id, "RUNNING 30:00", "State", "TimeLimit")

	// The QOS's cap takes the place of the account's, which is full by now.
	id = alice.submit("sleep 600", "-A", "capped_group", "-q", "capped_pool", "-c4", "--mem=1G", "-t", "30")
	advice = alice.advice(id, "running_time_cap")
	assert.Subset(t, advice.Cap, map[string]any{"holder": "QOS capped_pool", "needed_core_seconds": 4 * 3600.0})
	alice.follow(advice, "smaller")
	alice.await(id, "RUNNING 2 1G", "State", "NumCPUs", "MinMemory")
}

func TestAdviceOnBackfillStartsTheJob(t *testing.T) {
	arrange(t, []string{"scontrol create PartitionName=backfill Nodes=n3 MaxTime=1-0"}, []string{"scontrol delete PartitionName=backfill"})
	alice, bob := onCluster(t, "alice"), onCluster(t, "bob")
	bob.await(bob.submit("sleep 600", "-p", "backfill", "-c25", "-t", "5:50:00"), "RUNNING", "State")
	bob.await(bob.submit("sleep 600", "-p", "backfill", "-c32", "-t", "60"), "n3", "SchedNodes")

	long := alice.submit("sleep 600", "-p", "backfill", "-c1", "-t", "6:00:00", "--array=1-2")
	advice := alice.advice(long, "priority")
	require.Len(t, advice.Windows, 1)
	assert.Equal(t, 7, advice.Windows[0].Cores)
	assert.Equal(t, 2, advice.Tasks)
	assert.Contains(t, alice.must("jobcoach", "why", long+"_[1-2]"), "scontrol update JobId='"+long+"_[1-2]' TimeLimit=5:4")

	alice.await(alice.submit("sleep 600", "-p", "backfill", "-c4", "-t", "2:00:00"), "RUNNING", "State")
	assert.Equal(t, "PENDING", alice.field(long+"_1", "State"))
	alice.follow(advice, "shorter")
	alice.await(long+"_2", "RUNNING", "State")
}
