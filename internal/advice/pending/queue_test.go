package pending

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/property"
)

const hour = job.Seconds(3600)

var now = time.Date(2026, 3, 3, 9, 0, 0, 0, time.UTC)

func in(length job.Seconds) time.Time { return now.Add(length.Duration()) }

// waiting is a Slurm job of one task.
func waiting(reason string, cores int, limit job.Seconds) scheduler.Wait {
	return scheduler.Wait{
		Dialect: directive.Slurm, Target: "7", Job: job.Job{ID: "7", Waiting: reason, Cores: cores, TimeLimit: limit},
		Shape: job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: cores}, Factor: job.Some(1.0),
	}
}

func advise(w scheduler.Wait) Advice { return Advise(w, site.Policy{}, now) }

func commands(a Advice) (all []string) {
	for _, r := range a.Remedies {
		if r.Command != "" {
			all = append(all, strings.TrimPrefix(r.Command, "scontrol update JobId=7 "))
		}
	}
	return all
}

func said(a Advice) string { return strings.Join(a.Explanation, " ") }

// underCap has a cap of 1000 core-hours, and a job of 600 cores with an hour left.
func underCap(cores int, limit job.Seconds) scheduler.Wait {
	w := waiting("AssocGrpCPURunMinutesLimit", cores, limit)
	w.Hosts = []scheduler.Host{{Cores: 2000, FreeCores: 2000}}
	w.Caps = []scheduler.Cap{{
		Cap: site.Cap{Account: "physics", Limit: site.CoreTimeOf(1000, hour)}, Held: site.CoreTimeOf(600, hour), Drains: true,
		Jobs: []scheduler.Holding{{Cores: 600, Start: now, End: in(hour)}},
	}}
	return w
}

func TestCap(t *testing.T) {
	a := advise(underCap(50, 10*hour))
	assert.Contains(t, said(a), "is 1000 core-hours. Running jobs hold 600 core-hours, which leaves 400 core-hours.")
	assert.Equal(t, []string{"TimeLimit=8:00:00", "CPUsPerTask=40 NumCPUs=40 MinCPUsNode=40"}, commands(a))
	assert.Equal(t, in(hour/6), a.Cap.FitsAt)
	assert.False(t, a.Stuck)

	a = advise(underCap(40, 10*hour))
	assert.Contains(t, said(a), "That fits by now")
	assert.Empty(t, a.Remedies)

	assert.False(t, advise(underCap(100, 10*hour)).Stuck)
	a = advise(underCap(101, 10*hour))
	assert.True(t, a.Stuck)
	assert.Contains(t, said(a), "never starts")
	assert.Zero(t, a.Cap.FitsAt)
}

func TestCapVariants(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*scheduler.Wait)
		fitsAt   time.Time
		commands []string
	}{
		"held to the end":             {func(w *scheduler.Wait) { w.Caps[0].Drains, w.Shape.Tasks = false, 50 }, in(hour), []string{"TimeLimit=8:00:00"}},
		"hidden jobs":                 {func(w *scheduler.Wait) { w.Caps[0].Jobs, w.Shape.Tasks = nil, 50 }, time.Time{}, []string{"TimeLimit=8:00:00"}},
		"unknown factor":              {func(w *scheduler.Wait) { w.Factor.Known = false }, time.Time{}, nil},
		"whole nodes of unknown size": {func(w *scheduler.Wait) { w.WholeNodes, w.Hosts = true, nil }, time.Time{}, nil},
		"a whole node": {
			func(w *scheduler.Wait) { w.WholeNodes, w.Hosts = true, []scheduler.Host{{Cores: 100, FreeCores: 100}} }, in(hour), []string{"TimeLimit=4:00:00"},
		},
		"hardware threads": {
			func(w *scheduler.Wait) { w.Hosts = []scheduler.Host{{Cores: 96, FreeCores: 96, Threads: 3}} }, in(hour / 6),
			[]string{"TimeLimit=7:50:00", "CPUsPerTask=39 NumCPUs=39 MinCPUsNode=39"},
		},
		"a fuller cap above": {func(w *scheduler.Wait) {
			w.Caps = append(w.Caps, scheduler.Cap{
				Cap: site.Cap{Account: "science", Limit: site.CoreTimeOf(2000, hour)}, Held: site.CoreTimeOf(2000, hour), Drains: true,
				Jobs: []scheduler.Holding{{Cores: 1000, End: in(2 * hour)}},
			})
		}, in(hour / 2), nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := underCap(50, 10*hour)
			c.change(&w)
			a := advise(w)
			assert.Equal(t, c.fitsAt, a.Cap.FitsAt)
			assert.Equal(t, c.commands, commands(a))
			assert.False(t, a.Stuck)
		})
	}
	a := advise(waiting("QOSGrpCPURunMinutesLimit", 8, hour))
	assert.Contains(t, said(a), "could not be read")
	assert.Nil(t, a.Cap)
}

func TestWhatIsOfferedFitsTheCap(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		w := underCap(rapid.IntRange(1, 2000).Draw(t, "cores"), job.Seconds(60*rapid.IntRange(1, 20000).Draw(t, "minutes")))
		w.Factor.Value = rapid.SampledFrom([]float64{0.5, 1, 3}).Draw(t, "factor")
		for _, r := range advise(w).Remedies {
			cores, limit, most := w.Job.Cores, w.Job.TimeLimit, 400
			switch {
			case r.Kind == "other":
				continue
			case r.Cores > 0:
				cores = r.Cores
			default:
				limit = r.TimeLimit
			}
			if strings.Contains(r.Text, "once no other job") {
				most = 1000
			}
			require.LessOrEqual(t, site.CoreTimeOf(cores, limit)*site.CoreTime(w.Factor.Value), site.CoreTimeOf(most, hour))
		}
	})
}

func TestUsageThreshold(t *testing.T) {
	policy := site.Policy{UsageThreshold: 1.5, Bonus: site.Bonus{MaxTime: 24 * time.Hour}}
	long, short := waiting("QOSUsageThreshold", 8, 25*hour), waiting("QOSUsageThreshold", 8, 24*hour)
	a := Advise(long, policy, now)
	assert.Contains(t, said(a), "1.5 times its allocation")
	assert.Equal(t, []string{"TimeLimit=24:00:00"}, commands(a))
	assert.Contains(t, said(Advise(short, policy, now)), "needs no change")

	policy.Bonus.QOS = "bonus"
	assert.Equal(t, []string{"TimeLimit=24:00:00 QOS=bonus"}, commands(Advise(long, policy, now)))
	assert.Equal(t, []string{"QOS=bonus"}, commands(Advise(short, policy, now)))

	assert.NotContains(t, said(advise(long)), "bonus", "the site has named no such rule")
	assert.Empty(t, commands(advise(long)))
}

func TestDevelopmentReservation(t *testing.T) {
	policy := site.Policy{Development: []site.Development{{Reservation: "dev", MaxTime: time.Hour, MaxNodes: 2, MaxCores: 64}}}
	for name, c := range map[string]struct {
		change  func(*scheduler.Wait, *scheduler.Reservation)
		offered bool
	}{
		"at every limit":    {func(*scheduler.Wait, *scheduler.Reservation) {}, true},
		"hidden":            {func(w *scheduler.Wait, _ *scheduler.Reservation) { w.Reservations.Known = false }, true},
		"too long":          {func(w *scheduler.Wait, _ *scheduler.Reservation) { w.Job.TimeLimit += 60 }, false},
		"too many cores":    {func(w *scheduler.Wait, _ *scheduler.Reservation) { w.Job.Cores = 66 }, false},
		"too many nodes":    {func(w *scheduler.Wait, _ *scheduler.Reservation) { w.Shape.Nodes = 3 }, false},
		"held":              {func(w *scheduler.Wait, _ *scheduler.Reservation) { w.Job.Waiting = "JobHeldUser" }, false},
		"own share is used": {func(_ *scheduler.Wait, r *scheduler.Reservation) { r.OwnCores = 1 }, false},
		"closed":            {func(_ *scheduler.Wait, r *scheduler.Reservation) { r.Closed = true }, false},
		"full":              {func(w *scheduler.Wait, _ *scheduler.Reservation) { w.Hosts[0].FreeCores, w.Hosts[1].FreeCores = 0, 0 }, false},
		"ends too soon":     {func(_ *scheduler.Wait, r *scheduler.Reservation) { r.End = in(hour / 2) }, false},
		"gone":              {func(_ *scheduler.Wait, r *scheduler.Reservation) { r.Name = "other" }, false},
		"on other nodes":    {func(_ *scheduler.Wait, r *scheduler.Reservation) { r.Nodes = []string{"a", "gpu"} }, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := waiting("Priority", 64, hour)
			w.Shape = job.Shape{Nodes: 2, Tasks: 64, CoresPerTask: 1}
			w.Hosts = []scheduler.Host{{Name: "a", Cores: 40, FreeCores: 40}, {Name: "b", Cores: 40, FreeCores: 40}, {Name: "c", Cores: 40, FreeCores: 40}}
			w.Reservations = job.Some([]scheduler.Reservation{{Name: "dev", Nodes: []string{"a", "b", "c"}, Start: now, End: in(9 * hour)}})
			c.change(&w, &w.Reservations.Value[0])
			if !w.Reservations.Value[0].Closed {
				w.OpenReservations = w.Reservations.Value
			}
			assert.Equal(t, c.offered, strings.Contains(strings.Join(commands(Advise(w, policy, now)), " "), "ReservationName=dev"))
		})
	}
}

// inWindow has 7 cores free for a minute under 6 hours.
func inWindow(cores int, limit job.Seconds) scheduler.Wait {
	w := waiting("Priority", cores, limit)
	w.Backfills, w.Reservations = true, job.Some([]scheduler.Reservation{})
	w.Hosts = []scheduler.Host{{Name: "a", Cores: 32, FreeCores: 7, FreeMem: job.Some(16 * job.GiB), Due: in(6*hour - 60)}, {Name: "b", Cores: 32}}
	return w
}

func TestBackfill(t *testing.T) {
	a := advise(inWindow(1, 6*hour))
	assert.Equal(t, []Window{{7, in(6*hour - 60)}}, a.Windows)
	assert.Equal(t, []string{"TimeLimit=5:50:00"}, commands(a))
	assert.Contains(t, a.Remedies[0].Text, "only if the job really finishes in that time")

	a = advise(inWindow(4, 2*hour))
	assert.Contains(t, said(a), "That looks enough for it")
	assert.Empty(t, a.Remedies)

	assert.Equal(t, []string{"CPUsPerTask=7 NumCPUs=7 MinCPUsNode=7"}, commands(advise(inWindow(8, 2*hour))))
	assert.Equal(t, []string{"CPUsPerTask=7 NumCPUs=7 MinCPUsNode=7 TimeLimit=5:50:00"}, commands(advise(inWindow(8, 9*hour))))

	pbs := inWindow(8, 9*hour)
	pbs.Dialect, pbs.Target, pbs.Shape.Native = directive.PBS, "7[].srv", "1:ncpus=8:mem=2gb"
	pbs.Job.Waiting = "Not Running: Job would conflict with reservation or top job"
	assert.Equal(t, []string{"qalter -l select=1:ncpus=7:mem=2gb,walltime=5:50:00 '7[].srv'"}, commands(advise(pbs)))
	pbs.Job.Waiting = "Not Running: Job would cross dedicated time boundary"
	assert.Empty(t, advise(pbs).Remedies)
}

func TestBackfillPromisesNothingItCannotSee(t *testing.T) {
	for name, change := range map[string]func(*scheduler.Wait){
		"hidden plans":  func(w *scheduler.Wait) { w.Backfills = false },
		"no plans yet":  func(w *scheduler.Wait) { w.Hosts[0].Due = time.Time{} },
		"short of RAM":  func(w *scheduler.Wait) { w.Job.Mem = 17 * job.GiB },
		"short of GPUs": func(w *scheduler.Wait) { w.Job.GPUs = 1 },
		"a whole node":  func(w *scheduler.Wait) { w.WholeNodes = true },
		"only minutes":  func(w *scheduler.Wait) { w.Hosts[0].Due = in(hour / 2) },
		"reserved": func(w *scheduler.Wait) {
			w.Reservations.Value = []scheduler.Reservation{{Name: "course", Nodes: []string{"a"}, Start: now, End: in(hour)}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := inWindow(1, 6*hour)
			change(&w)
			assert.Empty(t, advise(w).Remedies)
		})
	}
}

func TestBackfillOverSeveralNodes(t *testing.T) {
	w := inWindow(10, 6*hour)
	w.Shape, w.Spreads = job.Shape{Nodes: 1, Tasks: 10, CoresPerTask: 1}, true
	w.Hosts[1].FreeCores = 4
	a := advise(w)
	assert.Equal(t, []Window{{Cores: 4}, {11, in(6*hour - 60)}}, a.Windows)
	assert.Equal(t, []string{"TimeLimit=5:50:00"}, commands(a), "a count of tasks is not changed in place")
	assert.Equal(t, 4, a.Remedies[1].Cores)

	w.Spreads, w.Shape.Nodes = false, 2
	assert.Empty(t, commands(advise(w)), "each node must take 5")

	w.WholeNodes, w.Hosts[1].FreeCores = true, 32
	assert.Contains(t, advise(w).Remedies[0].Text, "A request of 1 whole node for 6 h fits what is free now")
}

func TestMaintenance(t *testing.T) {
	w := beforeMaintenance(32)
	w.Estimate = in(20 * hour)
	a := advise(w)
	assert.Contains(t, said(a), "from Tue 3 Mar 19:00 (in 10 h) to Wed 4 Mar 05:00 (in 20 h)")
	assert.Contains(t, said(a), "estimates a start at Wed 4 Mar 05:00")
	assert.Equal(t, []string{"TimeLimit=9:55:00"}, commands(a))

	w.Estimate = in(-60)
	assert.Zero(t, advise(w).Estimate)
}

func TestWideJob(t *testing.T) {
	w := waiting("Resources", 128, 10*hour)
	w.Shape.Nodes, w.Queue = 128, site.Queue{NodeCount: 512, MaxTime: 200 * time.Hour}
	w.Hosts = []scheduler.Host{{Cores: 32}}
	assert.Nil(t, advise(w).Width, "one core of each node drains none")
	w.WholeNodes = true
	assert.Contains(t, said(advise(w)), "about 50 h and idles 3200 node-hours, or 0.87% of the queue's month. Counting that, a run of 10 h is 29% efficient.")
}

func TestJobLimitsWithFigures(t *testing.T) {
	for _, c := range []struct {
		reason string
		qos    site.QOS
		want   string
	}{
		{"QOSMaxWallDurationPerJobLimit", site.QOS{MaxTime: 4 * time.Hour}, "TimeLimit=4:00:00"},
		{"PartitionTimeLimit", site.QOS{}, "TimeLimit=8:00:00"},
		{"QOSMaxCpuPerJobLimit", site.QOS{MaxCores: 16, LiftsLimits: true}, "CPUsPerTask=16 NumCPUs=16 MinCPUsNode=16"},
		{"QOSMaxCpuPerJobLimit", site.QOS{MaxCores: 16, MaxTime: 4 * time.Hour}, "CPUsPerTask=16 NumCPUs=16 MinCPUsNode=16 TimeLimit=4:00:00"},
	} {
		w := waiting(c.reason, 32, 9*hour)
		w.QOS, w.Queue = c.qos, site.Queue{MaxTime: 8 * time.Hour}
		assert.Equal(t, c.want, commands(advise(w))[0])
	}
}
