package slurm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
)

const sharedCounts = `Account=science UserName= Partition= ParentAccount=root(1) GrpJobs=N(1) GrpTRES=cpu=50(4),node=9(1)
Account=physics UserName= Partition= ParentAccount=science(7) GrpTRES=cpu=N(4)
Account=physics UserName=alice(1001) Partition= ParentAccount= GrpTRES=cpu=40(4) MaxJobs=5(1)
Account=physics UserName=bob(1002) Partition= ParentAccount= GrpTRES=cpu=1(0) MaxJobs=
QOS=normal(1) GrpJobs=N(1) GrpTRES=cpu=N(4),node=3(1) Account Limits= physics={MaxJobsPA=N(1) MaxTRESPA=cpu=N(4),mem=1024(512)} ` +
	`User Limits= 1002={MaxJobsPU=3(3) MaxTRESPU=cpu=20(20)} 1001={MaxJobsPU=3(1) MaxTRESPU=cpu=20(4),gres/gpu=2(0)}
`

func TestSharedLimitsOfAWaitingJob(t *testing.T) {
	const user = "one user under QOS normal"
	want := []scheduler.SharedLimit{
		{Holder: "QOS normal", Resource: site.Nodes, Limit: 3, Used: 1},
		{Holder: "one account under QOS normal", Resource: site.Memory, Limit: int64(job.GiB), Used: int64(job.GiB / 2)},
		{Holder: user, Resource: site.Cores, Limit: 20, Used: 4},
		{Holder: user, Resource: site.GPUs, Limit: 2},
		{Holder: user, Resource: site.Jobs, Limit: 3, Used: 1},
		{Holder: "account science", Resource: site.Cores, Limit: 50, Used: 4},
		{Holder: "user alice in account physics", Resource: site.Cores, Limit: 40, Used: 4},
	}
	// Newer releases put the name before the number.
	for _, shown := range []string{sharedCounts, strings.Replace(sharedCounts, "1001={", "alice(1001)={", 1)} {
		outputs := busyCluster(record{})
		outputs["show assoc_mgr"] = shown
		assert.Equal(t, want, waitIn(t, outputs).Shared)
	}
}

func TestWhoMayUseAReservation(t *testing.T) {
	j := job.Job{User: "alice", Account: "physics", QOS: "normal", Queue: "short"}
	owner := member{accounts: []string{"physics", "science", "root"}, groups: []string{"lab"}}
	for lists, want := range map[string]bool{
		"Users=bob,alice Accounts=(null)": true, "Users=-bob": true, "Accounts=science": true, "Groups=lab": true, "Accounts=-biology": true,
		"Users=bob": false, "Users=-alice": false, "Accounts=biology": false, "Accounts=-science": false, "Groups=staff": false,
		"Users=alice Accounts=biology": false, "Users=alice QOS=debug": false, "AllowedPartitions=long": false,
	} {
		assert.Equal(t, want, mayUse(keyedLines(lists)[0], j, owner), lists)
	}
}

func TestPriorityIsComparedWithOtherUsersJobsAhead(t *testing.T) {
	outputs := busyCluster(record{})
	outputs["show config"] += "PriorityWeightFairShare = 10000\nPriorityDecayHalfLife = 7-00:00:00\n"
	outputs["--partition=short"] = "9|alice|2600|2500|100|0|0|0|\n8|alice|2700|2500|200|0|0|0|\n3|bob|7600|7500|100|0|0|0|\n4|eve|10|10|0|0|0|0|\n"
	assert.Equal(t, job.Some(scheduler.Priority{
		Own: scheduler.Factors{FairShare: 2500, Age: 100}, Ahead: job.Some(scheduler.Factors{FairShare: 7500, Age: 100}), MostFairShare: 10000, HalfLife: 7 * 86400,
	}), waitIn(t, outputs).Priority)
}

func TestLimitsListTheUsersWhoMeetOne(t *testing.T) {
	outputs := busyCluster()
	outputs["show assoc cluster=c"] += "arts|carol|||normal||||\narts|dave||||cpu=8||a,b|\nphysics|dave||||||half|\n"
	outputs["show user"] = "dave|arts|\n"
	limits, err := answering(outputs).Limits(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]site.User{
		"bob": {Account: "physics", Accounts: map[string]site.Association{"physics": {DefaultQOS: "half", RunningCoreHours: 1.0 / 60}}},
		"dave": {Account: "arts", Accounts: map[string]site.Association{
			"arts": {DefaultQOS: "normal", Together: site.Amounts{Cores: 8}}, "physics": {DefaultQOS: "half"},
		}},
	}, limits.Users)
}
