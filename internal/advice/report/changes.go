package report

import (
	"math"
	"slices"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
)

// part is one part of a request, as a report reads it.
type part struct {
	tooMuch, tooLittle profile.Habit
	less, more         job.Kind
	asked, used        func(*job.Job) float64
	predicted          func(predict.Prediction) predict.Suggestion
	// byPolicy is the request for a use, where the predictor has too few runs. It may be nil.
	byPolicy func(most float64) float64
	advice   func(amount float64) job.Advice
	// perHour converts an amount held for an hour into the unit of Saving.
	perHour float64
}

var parts = []part{{
	tooMuch: profile.TooManyCores, tooLittle: profile.TooFewCores, less: job.CPUUnder, more: job.CPUOver, perHour: 1,
	asked:     func(j *job.Job) float64 { return float64(j.CoresChosen()) },
	used:      func(j *job.Job) float64 { need, _ := j.Need(); return max(need, float64(j.GPUs)) },
	predicted: func(p predict.Prediction) predict.Suggestion { return p.Cores },
	byPolicy:  func(most float64) float64 { return float64(job.WholeCores(most)) },
	advice:    func(amount float64) job.Advice { return job.Advice{SuggestedCores: int(amount)} },
}, {
	tooMuch: profile.TooMuchMemory, tooLittle: profile.TooLittleMemory, less: job.MemUnder, more: job.MemOver, perHour: 1 / float64(job.GiB),
	asked:     func(j *job.Job) float64 { return float64(j.Mem) },
	used:      func(j *job.Job) float64 { return float64(j.MemNeed()) },
	predicted: func(p predict.Prediction) predict.Suggestion { return p.Memory },
	byPolicy:  func(most float64) float64 { return float64(measure.Memory(job.Bytes(most))) },
	advice:    func(amount float64) job.Advice { return job.Advice{SuggestedMem: job.Bytes(amount)} },
}, {
	tooMuch: profile.TooMuchTime, tooLittle: profile.TooLittleTime, less: job.TimeUnder, more: job.TimeOut,
	asked:     func(j *job.Job) float64 { return float64(j.TimeLimit) },
	used:      func(j *job.Job) float64 { return float64(j.Elapsed.Value) },
	predicted: func(p predict.Prediction) predict.Suggestion { return p.Time },
	advice:    func(amount float64) job.Advice { return job.Advice{SuggestedTime: job.Seconds(amount)} },
}}

// historyOf picks what the predictor would read: the last jobs, and the last of each kind.
func historyOf(kinds []*kind, all []job.Job) *predict.History {
	const recent, ofKind = 400, 50
	from := max(len(all)-recent, 0)
	picked := slices.Clone(all[from:])
	for _, k := range kinds {
		for _, j := range k.runs[max(len(k.runs)-ofKind, 0):] {
			if j.End.Before(all[from].End) {
				picked = append(picked, *j)
			}
		}
	}
	return predict.HistoryOf(picked, predict.Calibration{})
}

// changes has nothing for a part of the request that the owner has changed since.
func (k *kind) changes(history *predict.History, s Setting) (changes []Change) {
	next := *k.last
	next.Submit = s.Now
	prediction := history.Predict(next, s.Risk)
	for _, p := range parts {
		if c, worth := k.change(p, p.predicted(prediction), spanOf(s.Month)); worth {
			// Fewer cores alone could get the job killed at its present limit.
			if c.SuggestedCores > 0 && c.Kind != job.CPUOver && prediction.Time.Verdict == predict.More {
				c.SuggestedTime = job.Seconds(prediction.Time.Amount)
			}
			if c.SuggestedMem > 0 && len(changes) > 0 && changes[0].Kind != job.CPUOver {
				c.ForCores = changes[0].SuggestedCores
			}
			changes = append(changes, c)
		}
	}
	if c, worth := k.gpuChange(spanOf(s.Month)); worth {
		changes = append(changes, c)
	}
	return changes
}

// leastRank is the least loss, in core-hours or their like, that is worth a change.
const leastRank = 1

func (k *kind) change(p part, s predict.Suggestion, in span) (Change, bool) {
	c := Change{Last: *k.last}
	asked := p.asked(k.last)
	var hours, wasted, spoilt float64
	for _, j := range k.runs {
		if p.asked(j) != asked {
			continue
		}
		share := in.part(j)
		losses := profile.Label(j).Losses(j)
		c.Jobs, c.Most, hours = c.Jobs+1, max(c.Most, p.used(j)), hours+share*float64(j.Elapsed.Value)/3600
		wasted += share * losses[p.tooMuch]
		spoilt += share * losses[p.tooLittle]
	}
	if s.Verdict == predict.More {
		c.Advice = p.advice(s.Amount)
		c.Saving = spoilt
		c.rank = spoilt
		c.Kind = p.more
		return c, c.rank >= leastRank
	}
	// No advice goes below what a run of this month, or a later one, has used.
	c.Most = max(c.Most, s.Most)
	amount := math.Inf(1)
	switch {
	case spoilt > 0: // a killed run's figure is below its need
	case s.Verdict == predict.Less && s.Amount >= c.Most:
		amount, c.Risk = s.Amount, s.Risk
	case p.byPolicy != nil && c.Most > 0:
		amount = p.byPolicy(c.Most)
	}
	if amount > 0.75*asked {
		return c, false
	}
	c.Advice = p.advice(amount)
	c.Saving = (asked - amount) * hours * p.perHour
	c.rank = wasted * (asked - amount) / asked
	c.Kind = p.less
	if c.SuggestedCores == 1 {
		c.Kind = job.CPUSerial
	} else if c.Kind == job.TimeUnder {
		c.Saving = (asked - amount) / 3600 * float64(c.Jobs)
	}
	return c, c.rank >= leastRank
}

// gpuChange has no line to change: only the owner knows why a GPU was idle.
func (k *kind) gpuChange(in span) (Change, bool) {
	c := Change{Advice: job.Advice{Kind: job.GPUUnder}, Last: *k.last}
	for _, j := range k.runs {
		if loss := in.part(j) * profile.Label(j).Losses(j)[profile.IdleGPUs]; loss > 0 && j.GPUs == k.last.GPUs {
			c.Jobs++
			c.Most = max(c.Most, j.GPUsUsed.Value)
			c.rank += loss
			c.Saving += in.part(j) * (float64(j.GPUs) - j.GPUsUsed.Value) * float64(j.Elapsed.Value) / 3600
		}
	}
	return c, c.rank >= leastRank && profile.Label(k.last).GPUs != profile.Fits
}
