package advice

import (
	"slices"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// explain makes the evidence agree with the figures, and says why a miss has none.
func (e *evaluation) explain() {
	settle(&e.Evidence.Cores, float64(e.Job.CoresChosen()), float64(e.Cores))
	e.settleLimit(memoryLimit, float64(e.Mem))
	e.settleLimit(timeLimit, float64(e.Time))
	for _, s := range e.suggestions() {
		e.Runs = max(e.Runs, len(s.Runs))
	}
	if len(e.Notes) == 0 {
		e.explainMissingFigures()
	}
	hasCompleted := slices.ContainsFunc(e.recent, func(run *job.Job) bool { return run.State == job.Completed })
	if e.hasFewerCores() && e.Job.State == job.Failed && !hasCompleted {
		e.note("This run failed, perhaps before its main work, so go by one that finishes.")
	}
	if e.Mem == 0 && slices.ContainsFunc(e.recent, func(run *job.Job) bool { return run.State == job.Completed && run.CacheFillsMemory() }) {
		e.note("Its memory stays as it is: the file cache filled it, and hides how much less would do.")
	}
	if e.isTimeForFewerCores && e.Time > 0 {
		e.note("The time is longer as a precaution: if some phase uses all the cores, it will be slower on fewer.")
	}
	if e.hasFewerCores() && e.Cores > 1 && e.Job.UnitsPerCore() > 1 {
		e.note("The scheduler counts hardware threads here, so that is %s.", text.Count(job.CeilDiv(e.Cores, e.Job.UnitsPerCore()), "physical core"))
	}
	e.explainGPUs()
	e.explainStranding()
}

func (e *evaluation) settleLimit(l limit, figure float64) {
	s := l.suggestion(&e.Evidence)
	if need := l.greatestNeed(e.recent); need > s.Most {
		s.Most = need
		s.Bolder = nil
	}
	killed := 0
	for _, run := range e.recent {
		if l.killed(run) {
			killed++
		}
	}
	s.Killed = max(s.Killed, killed)
	settle(s, l.asked(&e.Job), figure)
}

// settle keeps a risk only where it holds: for a cut that is no deeper than the predictor's own.
func settle(s *predict.Suggestion, asked, figure float64) {
	isThin := s.Verdict == predict.Thin
	isOtherRequest := asked != s.Asked
	isDeeperCut := figure < s.Amount
	s.Asked, s.Amount = asked, figure
	switch {
	case asked > 0 && figure > asked:
		s.Verdict = predict.More
	case isThin:
		s.Amount = 0
	case figure > 0:
		s.Verdict = predict.Less
	default:
		s.Verdict = predict.Keep
	}
	if s.Verdict != predict.Less || isDeeperCut {
		s.Risk = 0
	}
	if s.Verdict != predict.Keep || isOtherRequest {
		s.Bolder = nil
	}
}

// explainMissingFigures addresses each part that is labelled as waste, and that is to stay.
func (e *evaluation) explainMissingFigures() {
	switch {
	case e.Labels.Cores != TooMuch || e.Cores > 0:
	case e.onlyFailedEarly():
		e.note("It failed early, so it does not show how many cores it needs. Fix the failure first.")
	default:
		e.note("This run left cores idle, but other runs of the same work used them.")
	}
	e.explainMissingFigure(memoryLimit, float64(e.Mem), "memory")
	e.explainMissingFigure(timeLimit, float64(e.Time), "time")
}

func (e *evaluation) explainMissingFigure(l limit, figure float64, name string) {
	if l.fit(e.Labels) != TooMuch || figure > 0 || e.Job.Interactive {
		return
	}
	switch {
	case e.workload.HasTasksLeft:
		e.note("This task needed far less %s than it had, but tasks that are still to end may need more.", name)
	case l.suggestion(&e.Evidence).Verdict == predict.Thin && !l.isMemory():
		e.note("It took far less time than it asked for. After %d runs, jobcoach can say how short a limit is safe.", predict.FewestRuns)
	case l.greatestNeed(e.evidence()) > 2*l.need(&e.Job):
		e.note("This run needed far less %s than it had, but other runs of the same work needed more.", name)
	default:
		e.note("This run needed far less %s than it had, but a smaller request would gain too little for its risk.", name)
	}
}
