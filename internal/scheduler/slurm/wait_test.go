package slurm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/property"
)

const associations = `Association Records
Account=science UserName= Partition= ParentAccount=root(1) GrpTRES=cpu=N(10),mem=N(0) GrpTRESRunMins=cpu=600(360),mem=N(0)
Account=physics UserName= Partition= ParentAccount=science(7) GrpTRES=cpu=N(6) GrpTRESRunMins=cpu=N(300)
Account=physics UserName=alice(1001) Partition= ParentAccount= GrpTRES=cpu=N(0) GrpTRESRunMins=cpu=900(0)
Account=physics UserName=bob(1002) Partition= ParentAccount= GrpTRES=cpu=N(6) GrpTRESRunMins=cpu=1(300)
Account=biology UserName= Partition= ParentAccount=science(7) GrpTRES=cpu=N(4) GrpTRESRunMins=cpu=60(60)
QOS Records
QOS=normal(1) GrpTRES=cpu=N(6) GrpTRESRunMins=cpu=700(300) Account Limits= physics={MaxJobsPA=N(1)}
`

// busyCluster answers a command whose line holds a key.
func busyCluster(own ...record) map[string]string {
	var rows []record
	for _, changes := range own {
		row := record{
			"JobID": "9", "JobArrayID": "9", "State": "PENDING", "Reason": "Priority", "UserName": "alice", "Account": "physics", "QOS": "normal",
			"Partition": "short", "PriorityLong": "50", "NumCPUs": "4", "TimeLimit": "1:00:00", "SubmitTime": "900", "Name": "x|\n9|PENDING",
		}
		maps.Copy(row, changes)
		rows = append(rows, row)
	}
	return map[string]string{
		"--states=PENDING": printed(rows, waitFields, testDelimiter).Stdout,
		"--states=RUNNING,PENDING": printed(table(`JobArrayID|State|UserName|Account|Partition|QOS|Reason|PriorityLong|StartTime|EndTime|NumCPUs|SchedNodes
			1|RUNNING|bob|physics|short|normal|None|60|1000|4000|6|
			2|RUNNING|eve|biology|short|half|None|60|1000|2800|4|
			3|PENDING|bob|physics|short|normal|Resources|60|4000|9000|32|n1
			4|PENDING|bob|physics|short|normal|Priority|40|3000|9000|32|n2`), neighbourFields, testDelimiter).Stdout,
		"--format=%x": "n4\n",
		"--Node": `n1|short|mixed|32|10/22/0/32|1|4096|1024|1|2|intel|(null)|gpu:0|
n2|short|planned|32|0/32/0/32|1|4096|0|1|1|amd,ib|gpu:a100:4(S:0)|gpu:a100:1(IDX:0)|
n3|short|idle*|32|0/32/0/32|1|4096|0|1|1|amd|(null)|gpu:0|
n4|short|idle|32|0/32/0/32|1|4096|0|1|1|amd|(null)|gpu:0|
n5|long|idle|32|0/32/0/32|1|4096|0|1|1|amd|(null)|gpu:0|
`,
		"show config": "AccountingStorageEnforce = associations,limits\nClusterName = c\nPrivateData = none\n" +
			"PriorityType = priority/multifactor\nSchedulerType = sched/backfill\n",
		"show partition":   "PartitionName=short QoS=N/A MaxTime=1-00:00:00 TotalNodes=4\n",
		"show reservation": "ReservationName=m StartTime=5000 EndTime=6000 Nodes=n[1-2] Flags=MAINT,SPEC_NODES Users=root Accounts=(null)\n",
		"show assoc_mgr":   associations,
		"show qos":         "normal|||||1.000000||||||\nhalf|||||0.500000||||||\n",
		"show assoc cluster=c": "root||||normal||||\nscience||root|cpu=600|normal||||\nphysics||science||normal||||\nphysics|bob||cpu=1|half||||\n" +
			"arts||root||normal||||\n",
		"--exact": "short|32|4096|(null)|1|32|1|4|\n",
	}
}

func answering(outputs map[string]string) *Cluster {
	c := recorded(nil)
	c.runner = func(_ context.Context, call proc.Command) (proc.Output, error) {
		for key, out := range outputs {
			if strings.Contains(strings.Join(call.Args, " "), key) {
				return proc.Output{Stdout: out}, nil
			}
		}
		return proc.Output{}, errors.New(call.Name + " is down")
	}
	return c
}

func waitIn(t require.TestingT, outputs map[string]string) scheduler.Wait {
	w, err := answering(outputs).Wait(context.Background(), "9")
	require.NoError(t, err)
	return w
}

func at(second int64) time.Time { return time.Unix(second, 0).UTC() }

func TestWait(t *testing.T) {
	w := waitIn(t, busyCluster(record{}))
	assert.Equal(t, []scheduler.Host{
		{Name: "n1", Cores: 32, Threads: 2, FreeCores: 22, FreeMem: job.Some(3 * job.GiB), Due: at(4000)},
		{Name: "n2", Cores: 32, Threads: 1, FreeCores: 32, FreeGPUs: 3, FreeMem: job.Some(4 * job.GiB)},
		{Name: "n3", Cores: 32, Threads: 1, FreeMem: job.Some(4 * job.GiB)},
	}, w.Hosts)
	assert.Equal(t, []scheduler.Reservation{{Name: "m", Nodes: []string{"n1", "n2"}, Start: at(5000), End: at(6000), Maintenance: true, Closed: true}}, w.Reservations.Value)
	assert.Equal(t, job.Some(1), w.Ahead)
	assert.Equal(t, site.Queue{MaxTime: 24 * time.Hour, NodeCount: 4}, w.Queue)
	assert.Equal(t, at(900), w.Job.Submit)
	assert.True(t, w.Backfills)

	_, err := answering(busyCluster()).Wait(t.Context(), "9")
	assert.ErrorIs(t, err, scheduler.ErrUnknownJob)
}

func TestOnlySuitableHostsAreCounted(t *testing.T) {
	for want, changes := range map[string][]record{
		"n2":    {{"Feature": "amd&ib"}, {"ReqNodes": "n2"}, {"tres-per-node": "gres:gpu:a100:1", "tres-alloc": "gres/gpu=1"}, {"tres-per-node": "gres/gpu:1"}},
		"n1 n2": {{"Feature": "intel|ib"}},
		"":      {{"Feature": "[amd*2]"}, {"Licenses": "matlab"}, {"tres-per-node": "gres/fpga:1"}, {"tres-per-node": "gres/shard:1"}},
	} {
		for _, change := range changes {
			var names []string
			for _, h := range waitIn(t, busyCluster(change)).Hosts {
				names = append(names, h.Name)
			}
			assert.Equal(t, want, strings.Join(names, " "), change)
		}
	}
}

func TestSpreading(t *testing.T) {
	for shown, want := range map[string]bool{"NumNodes=1 ": true, "NumNodes=1-1 ": false, "JobName=x NumNodes=1 NumNodes=1-1 ": false} {
		outputs := busyCluster(record{"NumTasks": "4"})
		outputs["show job"] = shown
		assert.Equal(t, want, waitIn(t, outputs).Spreads, shown)
	}
}

func TestCapsOfAWaitingJob(t *testing.T) {
	outputs := busyCluster(record{"Reason": "AssocGrpCPURunMinutesLimit"})
	assert.Equal(t, []scheduler.Cap{
		{Cap: site.Cap{Account: "science", Limit: 36000}, Held: 21600, Drains: true, Jobs: []scheduler.Holding{
			{Cores: 6, Start: at(1000), End: at(4000)}, {Cores: 2, Start: at(1000), End: at(2800)},
		}},
		{Cap: site.Cap{Account: "physics", User: "alice", Limit: 54000}, Drains: true},
	}, waitIn(t, outputs).Caps)

	outputs["show assoc_mgr"] = strings.Replace(associations, "N(10)", "N(11)", 1)
	assert.Empty(t, waitIn(t, outputs).Caps[0].Jobs, "a job is hidden")

	caps := waitIn(t, busyCluster(record{"Reason": "QOSGrpCPURunMinutesLimit"})).Caps
	require.Len(t, caps, 1)
	assert.Equal(t, site.Cap{QOS: "normal", Limit: 42000}, caps[0].Cap)
}

func TestWhatCannotBeReadIsLeftOut(t *testing.T) {
	outputs := busyCluster(record{"Reason": "AssocGrpCPURunMinutesLimit"})
	outputs["show config"] = strings.Replace(outputs["show config"], "none", "jobs,usage", 1)
	w := waitIn(t, outputs)
	assert.False(t, w.Backfills || w.Ahead.Known)

	w = waitIn(t, map[string]string{"--states=PENDING": outputs["--states=PENDING"]})
	assert.Equal(t, "AssocGrpCPURunMinutesLimit", w.Job.Waiting)
	assert.False(t, w.Backfills || w.Ahead.Known || w.Factor.Known || w.Reservations.Known)
	assert.Empty(t, w.Caps)
	assert.Empty(t, w.Hosts)
}

func TestAnArraysTargetIsItsSimilarWaitingTasks(t *testing.T) {
	w := waitIn(t, busyCluster(record{"JobArrayID": "9_10"}, record{"JobArrayID": "9_9"}, record{"JobArrayID": "9_3"},
		record{"JobArrayID": "9_4", "TimeLimit": "5:00"}, record{"JobArrayID": "9_5", "PriorityLong": "0"}))
	assert.Equal(t, "9_3: 3 in 9_[3,9-10]", fmt.Sprintf("%s: %d in %s", w.Job.ID, w.Tasks, w.Target))
}

func TestAHeterogeneousJobIsOneTarget(t *testing.T) {
	w := waitIn(t, busyCluster(record{"JobArrayID": "9+0"}, record{"JobArrayID": "9+1"}))
	assert.Equal(t, "9", w.Target)
	assert.Zero(t, w.Shape)
}

func TestLimitsHoldTheCapsThatAreEnforced(t *testing.T) {
	outputs := busyCluster()
	limits, err := answering(outputs).Limits(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]site.Account{
		"science": {RunningCoreHours: 10, DefaultQOS: "normal"}, "physics": {Parent: "science"},
	}, limits.Accounts)
	assert.Equal(t, 0.5, limits.QOS["half"].Factor())

	outputs["show config"] = "AccountingStorageEnforce = none\n"
	limits, err = answering(outputs).Limits(t.Context())
	require.NoError(t, err)
	assert.Empty(t, limits.Accounts)
}

func TestRangesReadBack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		numbers := slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, 30), 1, 20).Draw(t, "numbers"))))
		require.Equal(t, fmt.Sprint(numbers), fmt.Sprint(nodeNames("["+ranges(numbers)+"]")))
	})
}

func givesSaneFigures(t require.TestingT, output string) {
	outputs := busyCluster(record{"Reason": "AssocGrpCPURunMinutesLimit"})
	for _, key := range []string{"show assoc_mgr", "show reservation", "show partition", "--Node", "show qos"} {
		outputs[key] = output
	}
	w := waitIn(t, outputs)
	for _, c := range w.Caps {
		require.True(t, c.Limit >= 0 && c.Held >= 0, c)
	}
	for _, h := range w.Hosts {
		require.True(t, h.FreeCores >= 0 && h.FreeCores <= h.Cores && h.FreeMem.Value >= 0, h)
	}
}

func TestDamagedOutputGivesSaneFigures(t *testing.T) {
	whole := associations + sharedCounts + busyCluster()["--Node"]
	property.Check(t, func(t *rapid.T) {
		cut := rapid.IntRange(0, len(whole)).Draw(t, "cut")
		givesSaneFigures(t, whole[:cut]+rapid.StringMatching(`[-=|()\n\d]{0,4}`).Draw(t, "damage")+whole[cut:])
	})
}

func FuzzWait(f *testing.F) {
	f.Add(associations)
	f.Add(sharedCounts)
	f.Add(busyCluster()["--Node"])
	f.Fuzz(func(t *testing.T, output string) { givesSaneFigures(t, output) })
}
