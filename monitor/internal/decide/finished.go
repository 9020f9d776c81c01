package decide

import (
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
)

// Totals add up a user's finished jobs that are similar to one. Only the known parts are on record.
type Totals struct {
	// ShortRuns counts the jobs in a row that came nowhere near the same time limit.
	ShortRuns job.Maybe[int]
	Waste     job.Maybe[Waste]
	GPUWeek   job.Maybe[GPUWeek]
	// TimedOut and OutOfMemory say that a job ran into the same limit.
	TimedOut, OutOfMemory job.Maybe[LimitHit]
}

// Waste is that of an array, or of the jobs of one name in a digest.
type Waste struct {
	CoreHours float64
	Jobs      int
}

// GPUWeek is a user's week of jobs that kept their GPUs mostly idle.
type GPUWeek struct {
	Start time.Time
	Hours float64
}

// LimitHit is a job that was killed at a limit. Array is "" if it was no task of one.
type LimitHit struct{ Array string }

// FinishedJob is the facts about a job that has ended.
type FinishedJob struct {
	job.Job
	Labels advice.Labels
	// RunningUnknown says that the running jobs, and so its array's other tasks, could not be listed.
	RunningUnknown bool
}

// Outcome is the decision on a finished job.
type Outcome struct {
	// Reason is logged if no finding is raised, and none has a reason of its own.
	Reason   job.Reason
	Findings []Finding
	// Changed has the totals that this job adds to.
	Changed Totals
}

// WhyNotJudged returns the reason to pass over a finished job, if there is one.
func WhyNotJudged(j *job.Job, p Policy) job.Reason {
	switch {
	case p.site.Exempt.Cover(*j):
		return job.ReasonEndedExempt.Reason()
	case isShort(j, p) && !j.RanOutOfMemory() && j.State != job.Timeout:
		return job.ReasonEndedTooSoon.Reason()
	}
	return job.Reason{}
}

func isShort(j *job.Job, p Policy) bool { return j.Elapsed.Value < p.MinRuntime || !j.Elapsed.Known }

// Finished holds the labels of a job that is to be judged against the floors of a mail.
func Finished(j *FinishedJob, p Policy, totals Totals, now time.Time) Outcome {
	o := Outcome{Reason: whyNoFinding(j).Reason()}
	add := func(kind job.Kind, isDue bool) {
		if isDue {
			o.Findings = append(o.Findings, o.finding(kind, j, p, totals))
		}
	}
	labels := j.Labels
	hasTimeLimit := j.TimeLimit > 0 && !p.site.IsInteractive(&j.Job)
	// A kill is worth a mail however early it came, but shows nothing else.
	if isShort(&j.Job, p) {
		o.Reason = job.ReasonEndedTooSoon.Reason()
		add(job.MemOver, j.RanOutOfMemory() && j.Mem > 0)
		add(job.TimeOut, hasTimeLimit && j.State == job.Timeout)
		return o
	}
	add(job.CPUUnder, labels.Cores == advice.TooMuch)
	add(job.CPUOver, labels.Cores == advice.TooLittle)
	add(job.MemUnder, labels.Memory == advice.TooMuch && j.Mem-j.MemNeed() > p.UnusedMem)
	add(job.MemOver, labels.Memory == advice.TooLittle && j.Mem > 0)
	add(job.TimeOut, hasTimeLimit && labels.Time == advice.TooLittle)
	if hasTimeLimit {
		o.Changed.ShortRuns = countShortRun(j, totals.ShortRuns.Value)
		add(job.TimeUnder, o.Changed.ShortRuns.Known && endsRow(o.Changed.ShortRuns.Value, j, p))
	}
	if labels.GPUs == advice.TooMuch {
		o.Changed.GPUWeek = job.Some(addGPUHours(j, totals.GPUWeek, now))
		add(job.GPUUnder, o.Changed.GPUWeek.Value.Hours >= p.gpuHours)
	}
	add(job.Fragmented, advice.IsFragmented(&j.Job, j.Hosts.Cores) && j.GPUs == 0)
	if chain := chainAdvice(&j.Job, p); chain.Kind != "" {
		o.Findings = append(o.Findings, Finding{Advice: chain})
	}
	return o
}

// whyNoFinding goes by the labels, as the job's page does, whose floors are lower than a mail's.
func whyNoFinding(j *FinishedJob) job.ReasonCode {
	fits := []advice.Fit{j.Labels.Cores, j.Labels.Memory, j.Labels.Time, j.Labels.GPUs}
	switch {
	case slices.Contains(fits, advice.TooLittle):
		return job.ReasonNoBetterRequest
	case slices.Contains(fits, advice.TooMuch):
		return job.ReasonBelowFloor
	case !measure.ShowsCores(&j.Job):
		return job.ReasonEndedUnmeasured
	}
	return job.ReasonRequestFitted
}

func (o *Outcome) finding(kind job.Kind, j *FinishedJob, p Policy, totals Totals) Finding {
	f := Finding{Advice: job.Advice{Kind: kind}, NeedsRecommendation: true}
	lowersLimit := kind == job.MemUnder || kind == job.TimeUnder
	switch {
	case lowersLimit && j.RunningUnknown && j.Array() != "":
		f.Dismissed = job.ReasonArrayMayNeedMore.Reason()
	case kind == job.CPUUnder && p.LostCoreHours != 0:
		lost := measure.LostCoreHours(j.Job)
		sum := Waste{CoreHours: totals.Waste.Value.CoreHours + lost, Jobs: totals.Waste.Value.Jobs + 1}
		o.Changed.Waste = job.Some(sum)
		if lost < p.LostCoreHours {
			f.Similar = sum.Jobs
		}
		if sum.CoreHours < p.LostCoreHours {
			f.Dismissed = job.ReasonLittleWaste.Reason()
		}
	case kind == job.TimeOut:
		f.Kind, o.Changed.TimedOut = asRepeat(kind, j, totals.TimedOut)
	case kind == job.MemOver && j.State == job.OutOfMemory:
		f.Kind, o.Changed.OutOfMemory = asRepeat(kind, j, totals.OutOfMemory)
	}
	return f
}

// asRepeat renames advice about a limit that a similar job has run into, or else returns this hit.
func asRepeat(kind job.Kind, j *FinishedJob, before job.Maybe[LimitHit]) (job.Kind, job.Maybe[LimitHit]) {
	hit := LimitHit{Array: j.Array()}
	// The tasks of one array fail together, not again.
	if before.Known && (hit.Array == "" || hit != before.Value) {
		return job.RepeatFailure, job.Maybe[LimitHit]{}
	}
	return kind, job.Some(hit)
}

// countShortRun returns the new length of the row, if the job changes it.
func countShortRun(j *FinishedJob, row int) job.Maybe[int] {
	const minSpare = 4 * 3600
	endsEarly := j.Labels.Time == advice.TooMuch && j.TimeLimit-j.Elapsed.Value >= minSpare
	switch {
	case j.State != job.Completed:
	case endsEarly:
		return job.Some(row + 1)
	case row != 0:
		return job.Some(0)
	}
	return job.Maybe[int]{}
}

func endsRow(row int, j *FinishedJob, p Policy) bool {
	return row >= p.timeJobs && (row%p.timeJobs == 0 || j.Array() != "")
}

// addGPUHours adds up a user's week, since one small job is not worth a mail.
func addGPUHours(j *FinishedJob, before job.Maybe[GPUWeek], now time.Time) GPUWeek {
	week := before.Value
	if !before.Known {
		week.Start = now
	}
	week.Hours += float64(j.GPUs) * float64(j.Elapsed.Value) / 3600
	return week
}
