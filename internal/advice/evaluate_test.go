package advice

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/edit"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/jobtest"
)

func TestOneRunGivesThePolicysFigures(t *testing.T) {
	state := func(s job.State) func(*job.Job) { return func(j *job.Job) { j.State = s } }
	for name, c := range map[string]struct {
		job              job.Job
		strict, standard string
	}{
		"nearly full":       {ran(31, 29.03, gib, gib), "29 cores", ""},
		"at 60%":            {ran(10, 6, gib, gib), "6 cores", "6 cores"},
		"serial":            {ran(3, 0.36, gib, gib), "1 core", "1 core"},
		"overloaded":        {ran(10, 17.07, gib, gib), "17 cores", "17 cores"},
		"slightly over":     {ran(10, 11, gib, gib), "11 cores", ""},
		"memory unused":     {ran(1, 1, 80*gib, 29800*job.MiB), "35 GiB of memory", "35 GiB of memory"},
		"memory exceeded":   {ran(1, 1, 30*gib, 51*gib), "55 GiB of memory", "55 GiB of memory"},
		"both":              {ran(8, 2, 64*gib, gib), "2 cores and 2 GiB of memory", "2 cores and 2 GiB of memory"},
		"killed for memory": {with(ran(8, 1, 16*gib, 2*gib), state(job.OutOfMemory)), "20 GiB of memory", "20 GiB of memory"},
		"failed early":      {with(ran(1, 1, 64*gib, gib), state(job.Failed)), "", ""},
		"failed at once":    {with(ran(32, 1, gib, gib), func(j *job.Job) { j.State, j.Elapsed.Value, j.CPU.Value = job.Failed, 80, 40 }), "", ""},
		"killed, uncounted": {with(ran(8, 0.001, gib, gib), state(job.Cancelled)), "", ""},
		"not measured":      {with(ran(8, 0, 64*gib, 0), func(j *job.Job) { j.CPU.Known = false }), "", ""},
		"too short":         {with(ran(8, 0, 64*gib, gib), func(j *job.Job) { j.Elapsed.Value = 59 }), "", ""},
		"hardware thread":   {with(ran(2, 1, gib, gib), func(j *job.Job) { j.CoresAsked = 1 }), "", ""},
		"uneven nodes":      {with(ran(1, 1, 100*gib, 10*gib), func(j *job.Job) { j.MemUneven = 20 * gib }), "24 GiB of memory", "24 GiB of memory"},
		"a core for a GPU":  {with(ran(16, 1, gib, gib), func(j *job.Job) { j.GPUs = 4 }), "4 cores", "4 cores"},
		"unused GPUs":       {with(ran(4, 4, gib, gib), onGPUs(95, 95, 0, 0)), "2 GPUs", "2 GPUs"},
		"uncounted ranks":   {with(ran(64, 31, 4*gib, gib), func(j *job.Job) { j.Nodes, j.FirstNodeOnly = []string{"n1", "n2"}, true }), "", ""},
		"timed out": {
			with(ran(1, 1, gib, gib), func(j *job.Job) { j.State, j.TimeLimit, j.Elapsed.Value = job.Timeout, 7200, 7220 }),
			"a time limit of 3 h", "a time limit of 3 h",
		},
		"fragmented": {
			with(ran(8, 8, 4*gib, 4*gib), func(j *job.Job) { j.Nodes, j.Hosts.Cores = []string{"n1", "n2", "n3", "n4"}, 32 }), "1 node", "1 node",
		},
		"memory needs its nodes": {
			with(ran(8, 1, 80*gib, 70*gib), func(j *job.Job) { j.Nodes, j.Hosts = []string{"n1", "n2"}, job.Hosts{Cores: 4, Mem: 48 * gib} }),
			"2 cores and 74 GiB of memory", "2 cores",
		},
	} {
		assert.Equal(t, c.strict, evaluate(strict, c.job, nil, "").String(), name)
		assert.Equal(t, c.standard, alone(c.job, "").String(), name)
	}
}

func TestEveryJobOfAWorkloadIsToldTheSameAndTheAdviceStands(t *testing.T) {
	jobs := jobtest.Daily(41, func(day int, j *job.Job) { j.Mem, j.MemPeak = 120*gib, 18*gib+job.Bytes(day*37%60)*100*job.MiB })
	want := last(jobs).Recommended
	require.NotZero(t, want.Mem)
	for _, j := range jobs[10:] {
		got := evaluate(Policy{}, j, jobs, "")
		assert.Equal(t, []any{want.Cores, want.Mem, want.Time}, []any{got.Cores, got.Mem, got.Time}, j.ID)
	}
	for _, j := range jobs {
		assert.Less(t, j.MemPeak, want.Mem)
	}
	followed := job.Job{Name: "align", Cores: want.Cores, Mem: want.Mem, TimeLimit: want.Time, Submit: jobs[40].End}
	assert.False(t, evaluate(Policy{}, followed, jobs, "").HasChange())
}

func TestAnArrayIsSizedByItsMostDemandingTask(t *testing.T) {
	tasks := jobtest.Daily(1000, func(i int, j *job.Job) {
		j.ID, j.Submit, j.Start = fmt.Sprint("7_", i), jobtest.March, jobtest.March.Add(time.Duration(i)*time.Minute)
		jobtest.Took(j, time.Hour, 2)
	})
	tasks[3].MemPeak = 10 * gib
	assert.GreaterOrEqual(t, last(tasks).Mem, 12*gib)
	assert.Equal(t, 1000, last(tasks).Runs)

	waiting := job.Job{ID: "7_[1000-2000]", State: job.Pending}
	early := evaluate(Policy{}, tasks[0], append(slices.Clone(tasks), waiting), "")
	assert.Zero(t, early.Mem, "quick tasks end first")
	assert.Contains(t, early.Notes[0], "still to end")

	tasks[3].State = job.OutOfMemory
	assert.Equal(t, 39*gib, last(tasks).Mem)
	assert.Equal(t, 39*gib, evaluate(Policy{}, tasks[3], tasks, "").Mem)
}

func TestARunThatFailedNeededWhatItHadUsed(t *testing.T) {
	jobs := jobtest.Daily(8, nil)
	jobs[7].State, jobs[7].MemPeak = job.Failed, 10*gib
	jobtest.Took(&jobs[7], 20*time.Hour, 2)
	r := last(jobs)
	assert.Equal(t, 12*gib, r.Mem)
	assert.GreaterOrEqual(t, cmp.Or(r.Time, r.Job.TimeLimit), job.Seconds(20*3600))
}

func TestASmallJobIsNotToldToGrowForALargerOneOfItsName(t *testing.T) {
	jobs := jobtest.Daily(6, func(day int, j *job.Job) {
		j.Mem, j.MemPeak = 4*gib, 3*gib
		if day%2 == 1 {
			j.Mem, j.MemPeak = 64*gib, 50*gib
		}
	})
	assert.Zero(t, evaluate(Policy{}, jobs[4], jobs, "").Mem)
	untried := job.Job{Name: "align", Mem: 16 * gib, Submit: jobs[5].End}
	assert.GreaterOrEqual(t, evaluate(Policy{}, untried, jobs, "").Mem, 54*gib)
}

func TestNumberedNamesAreOneWorkloadOnlyInASeries(t *testing.T) {
	jobs := jobtest.Daily(4, func(day int, j *job.Job) {
		j.Name, j.Mem, j.MemPeak = fmt.Sprint("job", day), job.Bytes(60+day)*gib, job.Bytes(20-5*day)*gib
	})
	assert.Equal(t, 6*gib, last(jobs).Mem)
	jobs[1].Mem = jobs[0].Mem
	assert.GreaterOrEqual(t, cmp.Or(last(jobs).Mem, jobs[3].Mem), 24*gib)
}

func TestJobsSideBySideOnOtherCoresAreOtherTasks(t *testing.T) {
	jobs := jobtest.Daily(3, func(i int, j *job.Job) {
		j.Submit, j.Start, j.Cores = jobtest.March, jobtest.March, []int{4, 1, 8}[i]
		jobtest.Took(j, time.Hour, []float64{1, 3, 2}[i])
	})
	for i, want := range []int{1, 3, 2} {
		assert.Equal(t, want, evaluate(Policy{}, jobs[i], jobs, "").Cores, i)
	}
}

func TestSteadyRunsGetFewSpareCoresAndWholeGiB(t *testing.T) {
	r := last(jobtest.Daily(4, func(_ int, j *job.Job) {
		j.Cores, j.Mem, j.MemPeak = 32, 100*gib, 5*gib
		jobtest.Took(j, time.Hour, 5)
	}))
	assert.InDelta(t, 6, r.Cores, 1)
	assert.Equal(t, r.Mem.RoundUp(gib), r.Mem)
}

func TestMoreCoresAreAdvisedOnlyWhereRunsOverflowed(t *testing.T) {
	madeSmaller := jobtest.Daily(8, func(day int, j *job.Job) {
		j.Cores = 16 - 12*(day/6)
		jobtest.Took(j, 2*time.Hour, float64(j.Cores))
	})
	assert.Zero(t, last(madeSmaller).Cores)
	oneLightRun := jobtest.Daily(8, func(day int, j *job.Job) {
		j.Cores = 2
		jobtest.Took(j, 2*time.Hour, float64(8-6*(day/7)))
	})
	assert.Equal(t, 8, last(oneLightRun).Cores)
}

func TestFewerCoresGetTheTimeThatABusyPhaseWouldNeed(t *testing.T) {
	jobs := jobtest.Daily(20, func(_ int, j *job.Job) { j.TimeLimit = 2.5 * 3600 })
	r := last(jobs)
	// The 4 core-hours of work could all lie in a quarter of an hour on 16 cores.
	assert.GreaterOrEqual(t, float64(r.Time), 3600*(1.75+4/float64(r.Cores)))
	assert.Equal(t, predict.More, r.Evidence.Time.Verdict)

	timedOut := jobtest.Daily(6, nil)
	timedOut[5].State = job.Timeout
	jobtest.Took(&timedOut[5], jobtest.Day, 2)
	assert.Greater(t, last(timedOut).Time, job.Seconds(36*3600))

	serial := with(ran(16, 1, gib, gib), func(j *job.Job) { j.TimeLimit = 4000 })
	assert.Equal(t, "1 core", alone(serial, "").String())
}

func TestAChainIsMeantToRunOutOfTime(t *testing.T) {
	timedOut := with(ran(1, 1, gib, gib), func(j *job.Job) { j.State, j.TimeLimit = job.Timeout, 3600 })
	assert.Equal(t, []string{"#SBATCH -t 1:30:00"}, newLines(alone(timedOut, "#SBATCH -t 60")))
	assert.False(t, alone(timedOut, "./run --resume").HasChange())
}

func TestAScriptThatWasChangedToUseItsCoresKeepsThem(t *testing.T) {
	const serial, threaded = "bwa mem ref a", "bwa mem -t $SLURM_CPUS_PER_TASK ref a"
	for name, c := range map[string]struct {
		before, now string
		load        float64
		want        int
	}{
		"unchanged":                 {serial, serial, 1, 1},
		"given threads":             {serial, threaded, 1, 0},
		"given more threads":        {"bwa mem -t 2 ref a", threaded, 2, 0},
		"its threads were idle":     {threaded, threaded, 1, 1},
		"the old script is lost":    {"", threaded, 1, 0},
		"lost, and it was threaded": {"", threaded, 2, 2},
	} {
		jobs := jobtest.Daily(2, func(_ int, j *job.Job) { jobtest.Took(j, time.Hour, c.load) })
		r := Evaluate(Policy{}, workload.Of(job.Job{Name: "align", Cores: 16}, jobs), func(j job.Job) job.Detail {
			body := c.before
			if j.ID == "" {
				body = c.now
			}
			if body == "" {
				return job.Detail{}
			}
			return job.Detail{Script: "#!/bin/bash\n#SBATCH -c 16\n" + body}
		})
		assert.Equal(t, c.want, r.Cores, name)
	}
}

func TestARunThatWasKilledForMemoryNeededTheCoresThatItUsed(t *testing.T) {
	jobs := jobtest.Daily(2, nil)
	jobs[0].State = job.OutOfMemory
	jobtest.Took(&jobs[0], time.Hour, 15)
	assert.Equal(t, 15, last(jobs).Cores)
}

func TestRunsThatUsedAllTheyHadDoNotShowThatMoreWouldBeIdle(t *testing.T) {
	jobs := jobtest.Daily(2, func(_ int, j *job.Job) {
		j.Cores = 4
		j.GPUs, j.GPUsUsed = 1, job.Some(0.9)
		jobtest.Took(j, time.Hour, 4)
	})
	larger := job.Job{Name: "align", Cores: 16, GPUs: 4}
	r := evaluate(Policy{}, larger, jobs, "#SBATCH -c 16\nbwa mem -t 16 ref a")
	assert.Zero(t, r.Cores)
	assert.Zero(t, r.GPUs)
	assert.Equal(t, 4, evaluate(Policy{}, larger, jobs, "#SBATCH -c 16\nbwa mem -t 4 ref a").Cores)
}

func TestAScriptWithMoreGPUsKeepsACoreForEach(t *testing.T) {
	assert.Equal(t, 4, evaluate(Policy{}, job.Job{Name: "align", Cores: 16, GPUs: 4}, jobtest.Daily(2, nil), "").Cores)
}

func TestCoresThatAreSharedEvenlyAreCutOnce(t *testing.T) {
	first := alone(ran(32, 5, gib, gib), "#SBATCH -n 4 -c 8 --mem=1G\nsrun ./a")
	assert.Equal(t, []string{"#SBATCH -n 4 -c 2 --mem=1G"}, newLines(first))
	assert.Contains(t, first.Notes[0], "ask for 8 cores")
	assert.False(t, alone(ran(8, 5, gib, gib), "#SBATCH -n 4 -c 2 --mem=1G\nsrun ./a").HasChange())
}

func TestMemoryForEachNodeCountsWhereTheNodesAreLeftOpen(t *testing.T) {
	jobs := jobtest.Daily(2, func(_ int, j *job.Job) { j.Mem, j.MemPeak = 64*gib, 4*gib })
	next := job.Job{Name: "align", Cores: 2}
	assert.Zero(t, evaluate(Policy{}, next, jobs, "#SBATCH -n 2 --mem=5G").Mem)
	tooSmall := evaluate(Policy{}, next, jobs, "#SBATCH -n 2 --mem=1G")
	assert.Equal(t, predict.More, tooSmall.Evidence.Memory.Verdict)
}

func TestTheRequestIsOneThatTheQueueAccepts(t *testing.T) {
	queue := site.Queue{MaxTime: 4 * time.Hour, Nodes: []site.Node{{Cores: 16, Mem: 64 * gib}}}
	p := Policy{Site: &site.Site{Limits: site.Limits{Queues: map[string]site.Queue{"": queue}}}}
	killed := func(state job.State, mem job.Bytes, hours job.Seconds) job.Job {
		return with(ran(1, 1, mem, mem), func(j *job.Job) { j.State, j.TimeLimit = state, hours*3600 })
	}
	for want, j := range map[string]job.Job{
		"a time limit of 4 h":    killed(job.Timeout, gib, 3),
		"64 GiB of memory":       killed(job.OutOfMemory, 62*gib, 1),
		"16 cores":               ran(8, 40, gib, gib),
		"more than the 4 h":      killed(job.Timeout, gib, 4),
		"more than the 64 GiB":   killed(job.OutOfMemory, 64*gib, 1),
		"7 cores":                with(ran(16, 4, gib, gib), func(j *job.Job) { jobtest.Took(j, 3*time.Hour, 4); j.TimeLimit = 4 * 3600 }),
		"might outlast the 4 h ": with(ran(16, 4, gib, gib), func(j *job.Job) { jobtest.Took(j, 230*time.Minute, 4); j.TimeLimit = 4 * 3600 }),
	} {
		r := evaluate(p, j, nil, "")
		if r.HasChange() {
			assert.Equal(t, want, r.String())
		} else {
			assert.Contains(t, strings.Join(r.Notes, " "), want)
		}
	}
}

func TestEditsAreLinesThatTheSchedulerTakes(t *testing.T) {
	j := ran(4, 4, 64*gib, 7*gib)
	assert.Equal(t, []job.Edit{{Line: 2, Before: "#SBATCH -c 4 --mem=64 GB", After: "#SBATCH -c 4 --mem=9G"}}, alone(j, "#SBATCH -c 4 --mem=64 GB\n./a").Edits)

	broken := alone(j, "#SBATCH -c 4 --mem=64G --time=soon\n./a")
	assert.Empty(t, broken.Edits)
	assert.Contains(t, broken.Notes[0], "by hand")

	j.ID = "900.srv"
	for layout, want := range map[string]string{
		"nodes=1:ppn=4":                        "#PBS -l mem=9gb",
		"select=1:ncpus=4:mpiprocs=4:mem=64gb": "#PBS -l select=1:ncpus=4:mpiprocs=4:mem=9gb",
		"":                                     "#PBS -l select=1:ncpus=4:mem=9gb",
	} {
		j.Layout = layout
		assert.Equal(t, []string{want}, newLines(alone(j, "")), layout)
	}
}

func TestTheEditsMakeTheRequestAndLeaveEnoughMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		nodes, each, perCore := 1+random.IntN(3), 2<<random.IntN(5), 2+random.IntN(7)
		cores := nodes * each
		source := []string{
			fmt.Sprintf("#SBATCH -N %d\n#SBATCH --ntasks-per-node=%d\n#SBATCH --mem-per-cpu=%dG", nodes, each, perCore),
			fmt.Sprintf("#SBATCH -N %d --ntasks-per-node=%d --mem=%dG", nodes, each, each*perCore),
			fmt.Sprintf("#SBATCH -N %d\n#SBATCH -n %[1]d\n#SBATCH -c %d\n#SBATCH --mem=%dG", nodes, each, each*perCore),
			fmt.Sprintf("#PBS -l select=%d:ncpus=%d:mem=%dgb", nodes, each, each*perCore),
			fmt.Sprintf("#PBS -l nodes=%d:ppn=%d\n#PBS -l pmem=%dgb", nodes, each, perCore),
		}[random.IntN(5)]
		mem := job.Bytes(cores*perCore) * gib
		j := ran(cores, float64(1+random.IntN(cores)), mem, mem/job.Bytes(1+random.IntN(8)))
		j.Nodes = []string{"n1", "n2", "n3"}[:nodes]
		r := alone(j, source)
		require.Equal(t, r.HasChange(), len(r.Edits) > 0, "%s: %v %q", source, r.Recommended, r.Notes)

		before, err := script.OfJob(job.Detail{Script: "#!/bin/bash\n" + source})
		require.NoError(t, err)
		edited := edit.Apply(before, r.Edits)
		after, err := script.OfJob(job.Detail{Script: edited})
		require.NoError(t, err)
		require.GreaterOrEqual(t, after.Submission.Request.Mem, r.NextMem(), "%s became %q", source, edited)
		require.InDelta(t, cmp.Or(r.Cores, cores), after.Submission.Request.Cores, float64(nodes), "%s became %q", source, edited)
	}
}

func TestWhateverIsLabelledAsWasteIsAddressed(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		jobs := jobtest.Daily(1+random.IntN(9), func(_ int, j *job.Job) {
			j.MemPeak = job.Bytes(1+random.IntN(30)) * gib
			j.GPUs, j.GPUsUsed = random.IntN(3), job.Some(random.Float64())
			jobtest.Took(j, time.Duration(1+random.IntN(20))*time.Hour, float64(1+random.IntN(16)))
		})
		r := evaluate(Policy{}, jobs[random.IntN(len(jobs))], jobs, "")
		notes := strings.Join(r.Notes, " ")
		for word, isAddressed := range map[string]bool{
			"cores":  r.Labels.Cores != TooMuch || r.Cores > 0,
			"memory": r.Labels.Memory != TooMuch || r.Mem > 0,
			"time":   r.Labels.Time != TooMuch || r.Time > 0,
			"GPU":    r.Labels.GPUs != TooMuch || r.GPUs > 0,
		} {
			require.True(t, isAddressed || strings.Contains(notes, word), "%s: %+v", word, r)
		}
	}
}
