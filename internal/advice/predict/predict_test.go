package predict

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/property"
)

const gib, hour = float64(job.GiB), 3600.0

// after predicts one more Run, a day after the last of some jobs.
func after(jobs []job.Job, accepted Risk, change func(*job.Job)) Prediction {
	next := jobtest.Run(0, jobs[len(jobs)-1].Submit.Add(jobtest.Day))
	if change != nil {
		change(&next)
	}
	return HistoryOf(jobs, Calibration{}).Predict(next, accepted)
}

func TestSimilarRunsGiveASmallerRequestAboveTheirUse(t *testing.T) {
	p := after(jobtest.Daily(8, nil), 0, nil)
	for name, c := range map[string]struct {
		Suggestion
		used, atMost float64
	}{"cores": {p.Cores, 2, 4}, "memory": {p.Memory, 3 * gib, 6 * gib}, "time": {p.Time, 2 * hour, 6 * hour}} {
		assert.Equal(t, Less, c.Verdict, name)
		assert.Equal(t, c.used, c.Most, name)
		assert.True(t, c.Amount >= c.used && c.Amount <= c.atMost, "%s: %g", name, c.Amount)
		assert.True(t, c.Risk > 0 && c.Risk < 0.05, "%s: %g", name, c.Risk)
		assert.Equal(t, []string{"8", "7", "6", "5", "4", "3"}, c.Runs, name)
	}
}

func TestASerialScriptGetsOneCore(t *testing.T) {
	jobs := jobtest.Daily(8, func(_ int, j *job.Job) { jobtest.Took(j, time.Hour, 1.02) })
	assert.Equal(t, 1.0, after(jobs, 0, nil).Cores.Amount)
}

func TestHelperThreadsLoseNoBets(t *testing.T) {
	jobs := jobtest.Daily(40, func(_ int, j *job.Job) { jobtest.Took(j, time.Hour, 1.02) })
	assert.Zero(t, calibrationOf(jobs, jobs[39].End).Cores.Lost)
}

func TestThinHistoryDeclines(t *testing.T) {
	failed := jobtest.Daily(9, func(_ int, j *job.Job) { j.State = job.Failed })
	for _, jobs := range [][]job.Job{jobtest.Daily(2, nil), failed} {
		p := after(jobs, 0.3, nil)
		assert.Equal(t, []Verdict{Thin, Thin, Thin}, []Verdict{p.Cores.Verdict, p.Memory.Verdict, p.Time.Verdict})
		assert.Zero(t, p.Time.Amount)
	}
	assert.Equal(t, Thin, HistoryOf(nil, Calibration{}).Predict(job.Job{}, 0).Time.Verdict)
}

func TestWhatWasNotMeasuredIsNotZero(t *testing.T) {
	p := after(jobtest.Daily(8, func(_ int, j *job.Job) { j.CPU, j.MemPeak = job.Maybe[job.Seconds]{}, 0 }), 0, nil)
	assert.Equal(t, []Verdict{Thin, Thin, Less}, []Verdict{p.Cores.Verdict, p.Memory.Verdict, p.Time.Verdict})
}

func TestSimilarJobsAreFoundByWorkThenNameThenRequest(t *testing.T) {
	for _, c := range []struct{ pastWork, work, name, match string }{
		{"bwa mem", "bwa mem", "renamed", "script"},
		{"", "bwa mem", "align-17", "name"},
		{"bwa mem", "bwa mem, samtools sort", "align", "name"},
		{"", "", "renamed", "request"},
		{"bwa mem", "gmx mdrun", "align", ""},
	} {
		jobs := jobtest.Daily(8, func(_ int, j *job.Job) { j.Work = c.pastWork })
		assert.Equal(t, c.match, after(jobs, 0, func(j *job.Job) { j.Work, j.Name = c.work, c.name }).Memory.Match, c)
	}
}

func TestOneKnownScriptStandsForItsName(t *testing.T) {
	jobs := jobtest.Daily(8, nil)
	jobs[7].Work = "bwa mem"
	assert.Len(t, after(jobs, 0, func(j *job.Job) { j.Work, j.Name = "bwa mem", "renamed" }).Time.Runs, basisRuns)
}

func TestAFloodOfOtherJobsDoesNotHideAScript(t *testing.T) {
	jobs := jobtest.Daily(3*recentRuns, func(day int, j *job.Job) {
		if day >= 5 {
			j.Name, j.Cores = "other", 1
		}
	})
	assert.Equal(t, []string{"5", "4", "3", "2", "1"}, after(jobs, 0, nil).Memory.Runs)
}

func TestKilledRunsAreLowerBounds(t *testing.T) {
	jobs := jobtest.Daily(5, nil)
	jobs[4].State, jobs[4].MemPeak = job.OutOfMemory, 2*job.GiB
	memory := after(jobs, 0, nil).Memory
	assert.Equal(t, []any{More, 39 * gib, 32 * gib, 1}, []any{memory.Verdict, memory.Amount, memory.Most, memory.Killed})

	timedOut := jobtest.Daily(1, func(_ int, j *job.Job) { j.State, j.TimeLimit = job.Timeout, 7200 })
	limit := after(timedOut, 0, func(j *job.Job) { j.TimeLimit = 7200 }).Time
	assert.Equal(t, []any{More, 3 * hour}, []any{limit.Verdict, limit.Amount})
	assert.Equal(t, Thin, after(timedOut, 0, nil).Time.Verdict, "the limit has been raised since")
}

func TestARequestBelowPastUseIsRaised(t *testing.T) {
	memory := after(jobtest.Daily(5, nil), 0, func(j *job.Job) { j.Mem = 2 * job.GiB }).Memory
	assert.Equal(t, []any{More, 4 * gib}, []any{memory.Verdict, memory.Amount})
}

func TestWhatTheScriptLeavesOutIsWhatItLastGot(t *testing.T) {
	p := after(jobtest.Daily(8, nil), 0, func(j *job.Job) { j.Mem, j.TimeLimit, j.Cores = 0, 0, 0 })
	assert.Equal(t, []float64{16, 32 * gib, 24 * hour}, []float64{p.Cores.Asked, p.Memory.Asked, p.Time.Asked})
}

func TestABolderRiskAsksForNoMoreAndIsKeptTo(t *testing.T) {
	jobs := jobtest.Daily(12, func(day int, j *job.Job) {
		j.Name = ""
		jobtest.Took(j, time.Duration(1+day*7%5)*time.Hour, 16)
	})
	before := 24 * hour
	for _, accepted := range []Risk{0.001, 0.05, 0.1, 0.3} {
		s := after(jobs, accepted, func(j *job.Job) { j.Name = "" }).Time
		assert.LessOrEqual(t, s.Risk, float64(accepted))
		if s.Verdict == Less {
			assert.LessOrEqual(t, s.Amount, before)
			before = s.Amount
		}
	}
	assert.Less(t, before, 12*hour)
}

func TestRunsTooRecentToHaveBeenLongAreNoEvidence(t *testing.T) {
	burst := make([]job.Job, 30)
	for i := range burst {
		burst[i] = jobtest.Run(i, jobtest.March)
		jobtest.Took(&burst[i], time.Minute, 16)
	}
	riskAfter := func(apart time.Duration) float64 {
		jobs := append(slices.Clone(burst), jobtest.Run(30, jobtest.March.Add(apart)))
		jobtest.Took(&jobs[30], time.Minute, 16)
		var e evidence
		e.gather(HistoryOf(jobs, Calibration{}).viewFor(runOf(jobs[0]), len(jobs)), Time)
		return e.riskAt(new(e.jobFeatures()), 2*stepsPerHalving)
	}
	assert.Greater(t, riskAfter(2*time.Minute), 2*riskAfter(25*time.Hour))
}

func TestAPredictionChangesNeitherWithTheClockNorWithOtherWork(t *testing.T) {
	jobs := jobtest.Daily(30, func(day int, j *job.Job) {
		if day >= 8 {
			j.Name = "other"
			jobtest.Took(j, 23*time.Hour, 16)
		}
	})
	soon := after(jobs[:8], 0, nil)
	require.Equal(t, Less, soon.Time.Verdict)
	assert.Equal(t, soon, after(jobs, 0, nil))
}

func anyJobs(t *rapid.T) []job.Job {
	jobs := make([]job.Job, rapid.IntRange(4, 60).Draw(t, "jobs"))
	at := jobtest.March
	for i := range jobs {
		at = at.Add(time.Duration(rapid.IntRange(1, 2000).Draw(t, "gap")) * time.Minute)
		jobs[i] = anyJob(t, i, at)
		jobs[i].User = rapid.SampledFrom([]string{"alice", "alice", "bob"}).Draw(t, "user")
	}
	return jobs
}

func anyJob(t *rapid.T, id int, at time.Time) job.Job {
	j := jobtest.Run(id, at)
	j.State = rapid.SampledFrom([]job.State{job.Completed, job.Completed, job.Completed, job.Completed, job.Failed, job.Timeout}).Draw(t, "state")
	j.Name, j.MemPeak = rapid.SampledFrom([]string{"align", "md", ""}).Draw(t, "name"), job.Bytes(rapid.IntRange(0, 40).Draw(t, "peak"))*job.GiB
	j.Mem, j.TimeLimit = rapid.SampledFrom([]job.Bytes{j.Mem, j.Mem, 0}).Draw(t, "mem"), rapid.SampledFrom([]job.Seconds{j.TimeLimit, j.TimeLimit, job.Unlimited}).Draw(t, "limit")
	jobtest.Took(&j, time.Duration(rapid.IntRange(1, 600).Draw(t, "minutes"))*time.Minute, rapid.Float64Range(0, 20).Draw(t, "load"))
	return j
}

// backtested returns the suggestions that a backtest scores, by job id and resource.
func backtested(jobs []job.Job) map[string]Suggestion {
	var p Replay
	for _, j := range jobs {
		p.Add(j)
	}
	made := map[string]Suggestion{}
	var mu sync.Mutex
	each(p.histories(), func(_ int, r *run, e *evidence) {
		mu.Lock()
		defer mu.Unlock()
		made[fmt.Sprint(r.id, "/", e.of)] = e.explained(0)
	})
	return made
}

func TestChangingALaterJobNeverChangesAnEarlierPrediction(t *testing.T) {
	suggested := 0
	property.Check(t, func(t *rapid.T) {
		jobs := anyJobs(t)
		subject := jobs[rapid.IntRange(0, len(jobs)-1).Draw(t, "subject")]
		changed := slices.Clone(jobs)
		for i, j := range jobs {
			// A job that was still running is a later job too.
			if j.ID != subject.ID && !j.End.Before(subject.Submit) {
				changed[i] = anyJob(t, i, j.Submit)
				jobtest.Took(&changed[i], j.End.Sub(j.Start)+changed[i].End.Sub(j.Start), 1)
			}
		}
		before, later := backtested(jobs), backtested(changed)
		for of := range resources {
			key := fmt.Sprint(subject.ID, "/", of)
			require.Equal(t, before[key], later[key])
			if before[key].Verdict == Less {
				suggested++
			}
		}
	})
	assert.Greater(t, suggested, 5, "the property needs predictions to be about")
}

func TestABacktestScoresWhatPredictSays(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		jobs := anyJobs(t)
		last := &jobs[len(jobs)-1]
		*last = jobtest.Run(len(jobs), last.Submit)
		last.CPU.Value, last.Cores = last.Elapsed.Value, 1
		ended := slices.DeleteFunc(slices.Clone(jobs), func(j job.Job) bool { return !j.End.Before(last.Submit) })
		own := slices.DeleteFunc(slices.Clone(ended), func(j job.Job) bool { return j.User != last.User })
		p := HistoryOf(own, calibrationOf(ended, last.Submit)).Predict(*last, 0)
		scored := backtested(jobs)
		require.Equal(t, scored[fmt.Sprint(last.ID, "/", Time)], p.Time)
		require.Equal(t, scored[fmt.Sprint(last.ID, "/", Memory)], p.Memory)
	})
}

func TestNoSuggestionIsBelowTheRunsThatItRestsOn(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		jobs := anyJobs(t)
		p := HistoryOf(jobs, Calibration{}).Predict(anyJob(t, 0, jobs[len(jobs)-1].End), Risk(rapid.SampledFrom([]float64{0, 0.3}).Draw(t, "risk")))
		for _, s := range []Suggestion{p.Cores, p.Memory, p.Time} {
			require.Equal(t, s.Verdict == Less || s.Verdict == More, s.Amount > 0)
			require.True(t, s.Amount == 0 || s.Amount >= s.Most && s.Risk >= 0 && s.Risk <= 0.3, "%+v", s)
		}
	})
}

func TestAnArrayIsSizedByItsMostDemandingTask(t *testing.T) {
	withEarlyTask := func(change func(*job.Job)) Suggestion {
		jobs := jobtest.Daily(30, func(task int, j *job.Job) {
			*j = jobtest.Run(0, jobtest.March.Add(time.Duration(task)*time.Second))
			j.ID = fmt.Sprint("7_", task)
		})
		change(&jobs[3])
		return after(jobs, 0.1, nil).Memory
	}
	large := withEarlyTask(func(j *job.Job) { j.MemPeak = 20 * job.GiB })
	assert.Equal(t, []any{Less, 20 * gib}, []any{large.Verdict, large.Most})
	assert.Greater(t, large.Amount, 20*gib)
	assert.Contains(t, large.Runs, "7_3")
	assert.Equal(t, More, withEarlyTask(func(j *job.Job) { j.State = job.OutOfMemory }).Verdict)
}
