package decide

import (
	"cmp"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

// Topic puts together the kinds that say the same about a job's cores.
func Topic(kind job.Kind) job.Kind {
	if kind == job.CPUSerial || kind == job.CPUStop {
		return job.CPUUnder
	}
	return kind
}

// FinishedAdvice gives a finished job's alert the figure of its workload, or says why it is not raised.
func FinishedAdvice(a job.Alert, peakLoad float64, r *advice.Recommendation) (job.Advice, job.Reason) {
	kind := limitKind(a)
	part, hasFigure := partOf(r, kind)
	// A kill and an idle GPU are worth a mail even where no request would help.
	needsFigure := kind != job.GPUUnder && (r.Labels.Of(kind) != advice.TooLittle || kind == job.CPUOver)
	switch {
	case hasFigure || !needsFigure:
	case r.IsKeptByQueue(kind):
		return job.Advice{}, job.ReasonQueueGivesNoLess.Reason()
	case kind == job.Fragmented || kind == job.TimeOut:
		return job.Advice{}, job.ReasonNoBetterRequest.Reason()
	case a.Job.Array() != "":
		return job.Advice{}, job.ReasonArrayMayNeedMore.Reason()
	default:
		return job.Advice{}, job.ReasonOtherRunsNeedMore.Reason()
	}
	if a.Kind == job.RepeatFailure {
		part.Kind = a.Kind
	}
	if part.SuggestedCores > 0 {
		part.PeakLoad = peakLoad
	}
	return part, job.Reason{}
}

// IdleAdvice gives an idle job that runs on the figure of its workload, or says why it gets no advice.
func IdleAdvice(a job.Advice, load float64, r *advice.Recommendation) (job.Advice, job.Reason) {
	if r.Job.CPUDoubt() == job.DoubtFirstNodeOnly {
		return job.Advice{}, job.ReasonFirstNodeOnly.Reason()
	}
	part, hasFigure := partOf(r, a.Kind)
	if !hasFigure && r.IsKeptByQueue(a.Kind) {
		return job.Advice{}, job.ReasonQueueGivesNoLess.Reason()
	}
	if !hasFigure && job.WholeCores(r.PeakCores) > job.WholeCores(load) {
		return job.Advice{}, job.ReasonOtherRunsBusy.Reason()
	}
	if hasFigure {
		a.Kind, a.SuggestedCores = part.Kind, part.SuggestedCores
	}
	return r.Complete(a), job.Reason{}
}

// OverloadAdvice gives a running job that is over its cores the figure of its workload.
func OverloadAdvice(a job.Advice, r *advice.Recommendation) job.Advice {
	a.SuggestedCores = cmp.Or(r.Cores, a.SuggestedCores)
	return r.Complete(a)
}

// NeedsRefresh reports whether advice that has waited for a digest needs its workload's recommendation again.
func NeedsRefresh(a job.Alert) bool {
	return a.Job.State.Ended() && (a.Recommended.HasChange() || a.Kind == job.TooShort)
}

// Refresh returns such advice as it stands now, so that one mail never gives two figures for a workload.
func Refresh(a job.Alert, r *advice.Recommendation) (_ job.Advice, stillHolds bool) {
	part, hasFigure := partOf(r, limitKind(a))
	// The kind is part of the key under which the mail's delivery is recorded.
	part.Kind = a.Kind
	part.PeakLoad = a.PeakLoad
	return part, hasFigure || !a.HasFigure() && a.Kind != job.TooShort
}

// partOf returns the part of a recommendation that says what a kind of alert does.
func partOf(r *advice.Recommendation, kind job.Kind) (job.Advice, bool) {
	for _, part := range r.Advice() {
		if Topic(part.Kind) == Topic(kind) {
			return part, true
		}
	}
	return r.Complete(job.Advice{Kind: kind}), false
}

// limitKind undoes asRepeat.
func limitKind(a job.Alert) job.Kind {
	switch {
	case a.Kind != job.RepeatFailure:
		return a.Kind
	case a.Job.State == job.OutOfMemory:
		return job.MemOver
	}
	return job.TimeOut
}
