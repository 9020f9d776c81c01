package advice

import (
	"cmp"
	"slices"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
)

// limit is memory or time: a part of a request that kills the job which exceeds it.
type limit struct {
	asked, used func(*job.Job) float64
	// kills is how a run that exceeds it ends.
	kills      job.State
	withMargin func(need float64) float64
	// wideMargin multiplies the need where the predictor stands behind no figure.
	wideMargin float64
	fit        func(Labels) Fit
	suggestion func(*predict.Prediction) *predict.Suggestion
}

var memoryLimit = limit{
	asked:      func(j *job.Job) float64 { return float64(j.Mem) },
	used:       func(j *job.Job) float64 { return float64(j.MemNeed()) },
	kills:      job.OutOfMemory,
	wideMargin: 1.5,
	withMargin: func(need float64) float64 { return float64(measure.Memory(job.Bytes(need))) },
	fit:        func(l Labels) Fit { return l.Memory },
	suggestion: func(p *predict.Prediction) *predict.Suggestion { return &p.Memory },
}

var timeLimit = limit{
	asked:      func(j *job.Job) float64 { return max(float64(j.TimeLimit), 0) },
	used:       func(j *job.Job) float64 { return float64(j.Elapsed.Value) },
	kills:      job.Timeout,
	wideMargin: 3,
	withMargin: func(need float64) float64 { return float64(measure.Time(job.Seconds(need))) },
	fit:        func(l Labels) Fit { return l.Time },
	suggestion: func(p *predict.Prediction) *predict.Suggestion { return &p.Time },
}

func (l limit) isMemory() bool { return l.kills == job.OutOfMemory }

// killed is false of a run that was stopped for its CPU time, which is another limit.
func (l limit) killed(run *job.Job) bool {
	if l.isMemory() {
		return run.RanOutOfMemory()
	}
	return run.State == l.kills && !run.RanOutOfCPUTime()
}

// isUpperBound is true of a run that lived, and may have needed far less than its figure.
func (l limit) isUpperBound(run *job.Job) bool {
	return l.isMemory() && run.MemIsUpperBound() && run.Mem > 0 && !l.killed(run)
}

// holding returns the request that holds each of the runs, with a margin. No margin is
// added beyond what a run was seen to live in, on account of an upper bound.
func (l limit) holding(runs []*job.Job) (size float64) {
	for _, run := range runs {
		own := l.withMargin(l.need(run))
		if l.isUpperBound(run) {
			own = min(own, l.asked(run))
		}
		size = max(size, own)
	}
	return size
}

// need is the least that a run is known to have needed. One that was killed needed more than it
// had, whatever its last sample says; and the seconds that it took to die are no part of its work.
func (l limit) need(run *job.Job) float64 {
	switch {
	case !l.killed(run):
		return l.used(run)
	case l.isMemory():
		return max(l.used(run), l.asked(run))
	}
	return cmp.Or(l.asked(run), l.used(run))
}

func (l limit) exceeds(run *job.Job, amount float64) bool {
	return l.need(run) > amount || l.killed(run) && l.need(run) == amount
}

func (l limit) greatestNeed(runs []*job.Job) (need float64) {
	for _, run := range runs {
		need = max(need, l.need(run))
	}
	return need
}

// worthwhileShare is the share of a request below which a smaller one is worth the bother.
const worthwhileShare = 0.9

func (e *evaluation) sizeLimit(l limit) float64 {
	if e.Job.Interactive && !l.isMemory() {
		return 0
	}
	asked := l.asked(&e.Job)
	size := e.workloadSize(l)
	isPredicted := l.suggestion(&e.Evidence).Verdict == predict.Less
	switch {
	case asked > 0 && e.isOutgrown(l):
		return max(size, l.holding(e.recent))
	case e.workload.HasTasksLeft: // Quick tasks end first, and their size would kill the rest.
		return 0
	case asked == 0 && isPredicted:
		return size
	case !l.isMemory() && size == l.asked(&e.current):
		return 0
	case size > 0 && e.isWorthLess(l, &e.Job, size):
		return size
	}
	return 0
}

func (e *evaluation) isWorthLess(l limit, j *job.Job, size float64) bool {
	asked := l.asked(j)
	return size < asked && (size <= worthwhileShare*asked || l.fit(e.policy.Label(j)) == TooMuch)
}

// workloadSize returns what the workload should ask for: its present request, unless less will do.
func (e *evaluation) workloadSize(l limit) float64 {
	current := l.asked(&e.current)
	size := e.smallerSize(l)
	if size > 0 {
		size = e.covering(l, size)
	}
	if size > 0 && (current == 0 || e.isWorthLess(l, &e.current, size)) {
		return size
	}
	if slices.ContainsFunc(e.recent, func(run *job.Job) bool { return l.exceeds(run, current) }) {
		return l.holding(e.recent)
	}
	return current
}

// smallerSize returns the least that the evidence allows, or 0 if it allows no cut.
// One run is enough to size memory, but time varies too much for that.
func (e *evaluation) smallerSize(l limit) float64 {
	predicted := l.suggestion(&e.Evidence)
	isMeasured := slices.ContainsFunc(e.recent, func(run *job.Job) bool {
		return measure.ShowsMemory(run) && e.thresholds.isLongEnough(run)
	})
	switch {
	case predicted.Verdict == predict.Less:
		return predicted.Amount
	case predicted.Verdict == predict.Thin && l.isMemory() && isMeasured:
		return l.holding(e.recent)
	case predicted.Verdict == predict.Keep && e.policy.Risk == 0 && e.isAlwaysWasted(l):
		// The predictor would not bother, but this counts as waste. So the figure is far above every run there has been.
		size := l.withMargin(l.wideMargin * l.greatestNeed(e.workload.Runs))
		if predicted.Bolder != nil {
			size = max(size, predicted.Bolder.Amount)
		}
		return size
	}
	return 0
}

// isAlwaysWasted reports whether each recent run that shows it had far too much.
func (e *evaluation) isAlwaysWasted(l limit) bool {
	for _, run := range e.recent {
		asNow := *run
		asNow.Mem, asNow.TimeLimit = e.current.Mem, e.current.TimeLimit
		if fit := l.fit(e.policy.Label(&asNow)); fit != TooMuch && fit != "" {
			return false
		}
	}
	return l.fit(e.policy.Label(e.latest)) == TooMuch
}

// covering raises a size until it holds every run that bounds it.
func (e *evaluation) covering(l limit, size float64) float64 {
	evidence := e.evidence()
	if l.isMemory() {
		return max(float64(measure.RoundMemory(job.Bytes(size))), l.holding(evidence))
	}
	for _, run := range evidence {
		// The predictor has its own margin on the time of the runs that completed.
		if l.exceeds(run, size) || run.State != job.Completed {
			size = max(size, l.withMargin(l.need(run)))
		}
	}
	return size
}

// isOutgrown reports whether the job's request is too small. One old run of another job is not enough to say so.
func (e *evaluation) isOutgrown(l limit) bool {
	asked := l.asked(&e.Job)
	isUntried := e.isNew() && !slices.ContainsFunc(e.recent, func(run *job.Job) bool { return l.asked(run) == asked })
	var first *job.Job
	for _, run := range e.recent {
		// A run that asked for more may be a larger task, and one on fewer cores takes longer.
		isComparable := (l.asked(run) <= asked || isUntried) && (l.isMemory() || run.CoresChosen() >= e.Job.CoresChosen())
		if !isComparable || !l.exceeds(run, asked) || l.isHarmlessExcess(run, asked) {
			continue
		}
		first = cmp.Or(first, run)
		isDecisive := isSameSubmission(run, &e.Job) || isSameSubmission(run, e.latest)
		if isUntried || isDecisive || !isSameSubmission(run, first) {
			return true
		}
	}
	return false
}

// isHarmlessExcess is true of a run that lived, and whose need is above an amount only
// as an upper bound, or because every node is counted as the fullest.
func (l limit) isHarmlessExcess(run *job.Job, amount float64) bool {
	isUneven := l.isMemory() && !l.killed(run) && l.asked(run) <= amount && float64(run.MemPeak) <= amount
	return isUneven || l.isUpperBound(run) && float64(run.MemPeakFloor) <= amount
}
