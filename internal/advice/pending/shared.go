package pending

import (
	"slices"

	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
)

// SharedLimit is a limit on some running jobs together that has no room for the job. Memory is in bytes.
type SharedLimit struct {
	Holder   string        `json:"holder"`
	Resource site.Resource `json:"resource"`
	Limit    int64         `json:"limit"`
	Used     int64         `json:"used"`
	Needed   int64         `json:"needed"`
}

// explainShared names each shared limit that holds the job back, whatever reason the scheduler gives.
func (a *adviser) explainShared() {
	own := a.ownRequest()
	if own.cores == 0 {
		own.cores = a.Job.Cores
	}
	full := slices.DeleteFunc(slices.Clone(a.Shared), func(l scheduler.SharedLimit) bool { return !a.exceedsRoom(own, l) })
	exceeded := slices.DeleteFunc(slices.Clone(full), func(l scheduler.SharedLimit) bool { return a.need(own, l.Resource) <= l.Limit })
	if len(exceeded) > 0 {
		full = exceeded
		a.advice.Stuck = true
	}
	// The scheduler's own reason is worded for a limit whose figures are unknown.
	if a.advice.Cause == sharedLimit && len(full) > 0 {
		a.advice.Explanation, a.advice.Remedies = nil, nil
	}
	for _, l := range full {
		needed, words := a.need(own, l.Resource), l.Resource.Words
		a.advice.Limits = append(a.advice.Limits, SharedLimit{l.Holder, l.Resource, l.Limit, l.Used, needed})
		switch {
		case needed > l.Limit:
			a.explain("It needs %s, and the running jobs of %s may hold only %s together. So it never starts as it is.", words(needed), l.Holder, words(l.Limit))
		case l.Resource == site.Jobs:
			a.explain("The limit for %s is %s running at once, and that is reached. It can start when one ends.", l.Holder, words(l.Limit))
		default:
			a.explain("The running jobs of %s may hold %s together, and hold %s. It needs %s, so it waits until enough of those end.",
				l.Holder, words(l.Limit), words(l.Used), words(needed))
		}
	}
}

// explainOtherCap is for a job whose reason is not the cap.
func (a *adviser) explainOtherCap() {
	need := a.capNeed(a.ownRequest())
	for _, c := range a.Caps {
		switch {
		case need > c.Limit:
			a.advice.Stuck = true
			a.explain("It also needs %s, and the running jobs of %s may hold only %s. So it never starts as it is.", need, c.Holder(), c.Limit)
		case need > room(c):
			a.explain("It also needs %s under the running-time cap of %s, which has %s left.", need, c.Holder(), room(c))
		}
	}
}

// offerWithinLimits is for a job that a cap or a shared limit holds back.
func (a *adviser) offerWithinLimits(gainNow, gainLater string) {
	before := len(a.advice.Remedies)
	a.offerToStartNow(gainNow)
	if a.advice.Stuck && len(a.advice.Remedies) == before {
		a.offerToBeAllowed(gainLater)
	}
	if len(a.advice.Remedies) == before && !a.advice.Stuck {
		a.explainShortage("The nodes would not take it now either. ")
	}
}

func (a *adviser) explainSharedRemedies() {
	if len(a.advice.Limits) == 0 && !a.advice.Stuck {
		return
	}
	a.offerWithinLimits("fits under the limits and on the free nodes now", "is within the limits")
	if a.advice.Stuck {
		a.offer(Remedy{Kind: "other", Text: "Submit it again with less, or with another QOS or account, and cancel this job."})
	}
}
