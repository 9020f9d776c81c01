package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// explained asks until the scheduler has given the job that cause, and returns the answer in words.
func (p *person) explained(id, cause string) string {
	p.t.Helper()
	eventually(p.t, "the cause "+cause, func() bool { return p.adviceNow(id).Cause == cause })
	return p.must("sh", "-c", "jobcoach why "+id+" | tr -s '\\n ' ' '")
}

// startsAfter follows a remedy for a job that would otherwise wait for an hour at least.
func (p *person) startsAfter(id, cause, kind string) {
	p.t.Helper()
	p.follow(p.advice(id, cause), kind)
	p.await(id, "RUNNING", "State")
	p.must("scancel", id)
	p.await(id, "CANCELLED", "State")
}

func TestEachRemedyForALimitOrAHoldStartsTheJob(t *testing.T) {
	arrange(t, []string{
		"sacctmgr -i add qos remedy_user MaxTRESPerUser=cpu=20", "sacctmgr -i add qos remedy_job MaxTRES=cpu=4 MaxWall=60",
		"sacctmgr -i add qos remedy_spent UsageThreshold=2", "sacctmgr -i add account remedies",
		"sacctmgr -i add user alice account=remedies qos=normal,remedy_user,remedy_job,remedy_spent",
	}, []string{"sacctmgr -i delete user alice account=remedies", "sacctmgr -i delete account remedies", "sacctmgr -i delete qos remedy_user,remedy_job,remedy_spent"})
	alice, root := onCluster(t, "alice"), onCluster(t, "root")
	eventually(t, "the controller to know the account", func() bool {
		return alice.run("sbatch", "--test-only", "-A", "remedies", "-q", "remedy_job", "-t", "1", "--wrap", "true").status == 0
	})
	submit := func(options ...string) string {
		return alice.submit("sleep 600", append(options, "-A", "remedies", "--mem=1G")...)
	}
	wide, large := submit("-q", "remedy_user", "-c24"), submit("-q", "remedy_job", "-c8", "-t", "2:00:00")
	long, held := submit("-q", "remedy_job", "-t", "2:00:00"), submit("--hold")
	// This cluster refuses a job that is past the threshold already.
	before := submit()
	spent := submit("-q", "remedy_spent", "-t", "2:00:00", "--dependency=afterany:"+before)
	root.must("sacctmgr", "-i", "modify", "qos", "remedy_spent", "set", "Flags=EnforceUsageThreshold")
	eventually(t, "the threshold to hold", func() bool {
		return alice.run("sbatch", "-A", "remedies", "-q", "remedy_spent", "--wrap", "true").status != 0
	})
	alice.must("scancel", before)
	alice.write("config.yaml", "lint: {bonus: {max_time: 1h, qos: normal}}\n")
	alice.env = append(alice.env, "JOBCOACH_CONFIG=config.yaml")
	orphan := submit("--dependency=afterok:" + alice.submit("false"))

	assert.Contains(t, alice.explained(wide, "shared_limit"), "may hold only 20 cores together. So it never starts")
	alice.write("wide.sh", "#!/bin/bash\n#SBATCH -A remedies -q remedy_user -n 24\nsrun true\n")
	_, findings := alice.lint("wide.sh")
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Message, "may hold only 20 cores together, so it never starts")

	alice.startsAfter(wide, "shared_limit", "smaller")
	alice.startsAfter(large, "job_limit", "smaller")
	alice.startsAfter(long, "job_limit", "shorter")
	alice.startsAfter(spent, "usage_threshold", "bonus")
	alice.startsAfter(held, "held", "release")
	alice.startsAfter(orphan, "dependency", "other")
}

func TestEachRemedyForBusyNodesStartsTheJob(t *testing.T) {
	arrange(t, []string{
		"scontrol create PartitionName=busy Nodes=n[2-3] MaxTime=1-0",
		"scontrol create reservation ReservationName=upkeep Nodes=n3 StartTime=now+3hours Duration=60 Users=root Flags=MAINT",
		"scontrol create reservation ReservationName=tests Nodes=n2 StartTime=now Duration=600 Accounts=physics",
	}, []string{"scontrol delete ReservationName=upkeep", "scontrol delete ReservationName=tests", "scontrol delete PartitionName=busy"})
	alice, bob := onCluster(t, "alice"), onCluster(t, "bob")
	for _, p := range []*person{alice, bob} {
		p.write("config.yaml", "lint: {development: {reservation: tests, max_time: 1h}}\n")
		p.env = append(p.env, "JOBCOACH_CONFIG=config.yaml")
	}
	submit := func(p *person, options ...string) string {
		return p.submit("sleep 600", append(options, "-p", "busy")...)
	}

	alice.startsAfter(submit(alice, "-w", "n3", "-t", "5:00:00"), "maintenance", "shorter")

	bob.await(submit(bob, "-c", "28", "--mem=60G", "-t", "2:00:00"), "RUNNING", "State")
	hungry := submit(alice, "--mem=100G", "-t", "70")
	assert.Contains(t, alice.explained(hungry, "resources"), "Memory is short: it needs 100 GiB of memory on a node that has free cores, and can have 68 GiB now.")
	alice.startsAfter(hungry, "resources", "less_memory")
	alice.startsAfter(submit(alice, "-c", "8", "--mem=1G", "-t", "70"), "resources", "smaller")

	bob.await(submit(bob, "-c", "4", "--mem=1G", "-t", "2:00:00"), "RUNNING", "State")
	barred := submit(bob, "-t", "30")
	assert.NotContains(t, bob.explained(barred, "resources"), "ReservationName", "it is for another account")
	bob.must("scancel", barred)
	alice.startsAfter(submit(alice, "-t", "30"), "resources", "development")

	inVain := submit(alice, "-w", "n3", "-t", "5:00:00")
	eventually(t, "a reason", func() bool { return alice.adviceNow(inVain).Cause != "starting" })
	assert.Empty(t, alice.adviceNow(inVain).Remedies, "no cores are free before the maintenance either")
}
