package pending

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/property"
)

func beforeMaintenance(freeCores int) scheduler.Wait {
	w := waiting("ReqNodeNotAvail, Reserved for maintenance", 4, 48*hour)
	w.Hosts = []scheduler.Host{{Name: "a", Cores: 32, FreeCores: freeCores}}
	w.Reservations = job.Some([]scheduler.Reservation{{Name: "m", Maintenance: true, Nodes: []string{"a"}, Start: in(10 * hour), End: in(20 * hour)}})
	return w
}

func TestNoTimeLimitIsCutInVain(t *testing.T) {
	with := func(w scheduler.Wait, change func(*scheduler.Wait)) scheduler.Wait { change(&w); return w }
	fullCap := []scheduler.Cap{{Cap: site.Cap{Account: "physics", Limit: site.CoreTimeOf(500, hour)}, Held: site.CoreTimeOf(500, hour)}}
	for name, w := range map[string]scheduler.Wait{
		"maintenance, and no free cores": beforeMaintenance(0),
		"maintenance, and a full cap":    with(beforeMaintenance(32), func(w *scheduler.Wait) { w.Caps = fullCap }),
		"a cap, and no free cores":       with(underCap(50, 10*hour), func(w *scheduler.Wait) { w.Hosts[0].FreeCores = 0 }),
		"a cap, and unknown nodes":       with(underCap(50, 10*hour), func(w *scheduler.Wait) { w.Hosts = nil }),
		"a cap, and jobs ahead":          with(underCap(50, 10*hour), func(w *scheduler.Wait) { w.Ahead = job.Some(2) }),
		"backfill, and a full cap":       with(inWindow(1, 6*hour), func(w *scheduler.Wait) { w.Caps = fullCap }),
		"backfill, and too many jobs": with(inWindow(1, 6*hour), func(w *scheduler.Wait) {
			w.Shared = []scheduler.SharedLimit{{Holder: "user alice", Resource: site.Jobs, Limit: 3, Used: 3}}
		}),
	} {
		assert.Empty(t, commands(advise(w)), name)
	}
	assert.Contains(t, said(advise(beforeMaintenance(0))), "Cores are short: it needs 4 cores on a node, and can have none now.")
}

func TestARemedyMeetsTheTightestObstacle(t *testing.T) {
	w := underCap(50, 10*hour)
	w.Backfills, w.Hosts[0].Due = true, in(3*hour)
	assert.Equal(t, []string{"TimeLimit=2:55:00"}, commands(advise(w)))

	w = underCap(50, 10*hour)
	w.Hosts[0].FreeCores = 12
	assert.Equal(t, []string{"CPUsPerTask=12 NumCPUs=12 MinCPUsNode=12"}, commands(advise(w)))
}

func TestWhatIsOfferedClearsEveryObstacle(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		w := underCap(rapid.IntRange(1, 64).Draw(t, "cores"), job.Seconds(600*rapid.IntRange(1, 300).Draw(t, "limit")))
		w.Job.Waiting = rapid.SampledFrom([]string{"Resources", "AssocGrpCPURunMinutesLimit", "QOSMaxCpuPerUserLimit"}).Draw(t, "reason")
		free, used := rapid.IntRange(0, 64).Draw(t, "free"), rapid.IntRange(0, 80).Draw(t, "used")
		due := job.Seconds(600 * rapid.IntRange(1, 300).Draw(t, "due"))
		w.Backfills, w.Hosts = true, []scheduler.Host{{Cores: 64, FreeCores: free, Due: in(due)}}
		w.Shared = []scheduler.SharedLimit{{Resource: site.Cores, Limit: 80, Used: int64(used)}}
		a := advise(w)
		for _, r := range a.Remedies {
			if r.Cores == 0 && r.TimeLimit == 0 || a.Stuck {
				continue
			}
			cores, limit := w.Job.Cores, w.Job.TimeLimit
			if r.Cores > 0 {
				cores = r.Cores
			}
			if r.TimeLimit > 0 {
				limit = r.TimeLimit
			}
			require.True(t, cores <= free && cores <= 80-used && limit <= due, r)
			require.LessOrEqual(t, site.CoreTimeOf(cores, limit), site.CoreTimeOf(400, hour))
		}
	})
}

func TestWhatIsShortIsNamed(t *testing.T) {
	w := waiting("Resources", 4, hour)
	w.Backfills, w.Job.Mem = true, 100*job.GiB
	w.Hosts = []scheduler.Host{{Cores: 32, FreeCores: 31, FreeMem: job.Some(28 * job.GiB)}, {Cores: 32, FreeCores: 31, FreeMem: job.Some(60 * job.GiB)}}
	a := advise(w)
	assert.Contains(t, said(a), "Memory is short: it needs 100 GiB of memory on a node that has free cores, and can have 60 GiB now.")
	assert.NotContains(t, said(a), "Free now")
	assert.Equal(t, []Shortage{{site.Memory, int64(100 * job.GiB), int64(60 * job.GiB)}}, a.Short)
	assert.Equal(t, []string{"MinMemoryNode=61440"}, commands(a))

	w.Job.Mem, w.Job.GPUs, w.Hosts[0].FreeGPUs, w.Backfills = job.GiB, 2, 1, false
	a = advise(w)
	assert.Contains(t, said(a), "GPUs are short: it needs 2 GPUs on a node that has free cores, and can have 1 GPU now.")
	assert.Empty(t, a.Remedies)

	w.Job.GPUs, w.Job.Cores, w.Job.Mem, w.Spreads = 0, 40, 160*job.GiB, true
	w.Shape = job.Shape{Nodes: 1, Tasks: 40, CoresPerTask: 1, MemPerCore: 4 * job.GiB}
	assert.Contains(t, said(advise(w)), "Memory is short: it needs 160 GiB of memory, and can have 88 GiB now.")
}

func TestAJobAboveASharedLimitNeverStarts(t *testing.T) {
	for _, reason := range []string{"QOSMaxCpuPerUserLimit", "Priority"} {
		w := waiting(reason, 24, hour)
		w.Shared = []scheduler.SharedLimit{{Holder: "one user under QOS normal", Resource: site.Cores, Limit: 20}}
		w.Estimate = in(hour)
		a := advise(w)
		assert.True(t, a.Stuck)
		assert.Contains(t, said(a), "It needs 24 cores, and the running jobs of one user under QOS normal may hold only 20 cores together. So it never starts")
		assert.Equal(t, []string{"CPUsPerTask=20 NumCPUs=20 MinCPUsNode=20"}, commands(a))
		assert.Zero(t, a.Estimate)
	}

	w := waiting("QOSMaxCpuPerUserLimit", 8, hour)
	w.Shared = []scheduler.SharedLimit{{Holder: "one user under QOS normal", Resource: site.Cores, Limit: 20, Used: 16}}
	w.Hosts = []scheduler.Host{{Cores: 32, FreeCores: 16}}
	a := advise(w)
	assert.False(t, a.Stuck)
	assert.Contains(t, said(a), "may hold 20 cores together, and hold 16 cores. It needs 8 cores")
	assert.Equal(t, []string{"CPUsPerTask=4 NumCPUs=4 MinCPUsNode=4"}, commands(a))

	w.WholeNodes = true
	assert.True(t, advise(w).Stuck, "a whole node counts with all its cores")
}

func TestLowFairShareIsNamedWhereItIsTheCause(t *testing.T) {
	w := waiting("Priority", 4, hour)
	priority := scheduler.Priority{Own: scheduler.Factors{FairShare: 2500}, MostFairShare: 10000, HalfLife: job.Seconds((7 * 24 * time.Hour).Seconds())}
	w.Priority = job.Some(priority)
	assert.Nil(t, advise(w).FairShare, "only its owner's jobs are ahead")

	w.Hidden = []string{"jobs", "users"}
	a := advise(w)
	assert.Contains(t, said(a), "Your fair share is low: it gives this job 2500 of 10000 possible points of priority. ")
	assert.Contains(t, said(a), "This site hides (PrivateData): other users' jobs")
	assert.Equal(t, []string{"jobs"}, a.Hidden)

	w.Hidden, w.Priority.Value.Ahead = nil, job.Some(scheduler.Factors{FairShare: 7500, Age: 100})
	assert.Contains(t, said(advise(w)), "against 7500 for a typical job ahead of it")
	assert.Contains(t, said(advise(w)), "half as much after 7 d")

	w.Priority.Value.Ahead.Value.Age = 9000
	assert.Contains(t, said(advise(w)), "mainly because they have waited longer")
}
