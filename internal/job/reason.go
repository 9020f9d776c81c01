package job

import (
	"fmt"

	"jobcoach/internal/text"
)

// ReasonCode says why the monitor did no more. Codes are stored and published, so they never change.
type ReasonCode string

// Why a running job is left as it is.
const (
	ReasonTooYoung           ReasonCode = "too_young"
	ReasonTooYoungToResize   ReasonCode = "too_young_to_resize"
	ReasonExempt             ReasonCode = "exempt"
	ReasonUnmeasured         ReasonCode = "unmeasured"
	ReasonNeedsSecondSample  ReasonCode = "needs_second_sample"
	ReasonTooManyIdle        ReasonCode = "too_many_idle"
	ReasonBusy               ReasonCode = "busy"
	ReasonNodesBusy          ReasonCode = "nodes_busy"
	ReasonFirstStrike        ReasonCode = "first_strike"
	ReasonOtherRunsBusy      ReasonCode = "other_runs_busy"
	ReasonQueueGivesNoLess   ReasonCode = "queue_gives_no_less"
	ReasonKept               ReasonCode = "kept"
	ReasonAwaitingConsent    ReasonCode = "awaiting_consent"
	ReasonWarningUndelivered ReasonCode = "warning_undelivered"
	ReasonInGrace            ReasonCode = "in_grace"
	ReasonTooManyStops       ReasonCode = "too_many_stops"
	ReasonAwaitingAccounting ReasonCode = "awaiting_accounting"
	ReasonCheckFailed        ReasonCode = "check_failed"
	ReasonNotRestarted       ReasonCode = "not_restarted"
	ReasonCalledOff          ReasonCode = "called_off"
)

// Why a job cannot be restarted.
const (
	ReasonInteractive      ReasonCode = "interactive"
	ReasonNotRerunnable    ReasonCode = "not_rerunnable"
	ReasonUsesGPU          ReasonCode = "uses_gpu"
	ReasonFirstNodeOnly    ReasonCode = "first_node_only"
	ReasonRestartedBefore  ReasonCode = "restarted_before"
	ReasonTooOld           ReasonCode = "too_old"
	ReasonSoonTooOld       ReasonCode = "soon_too_old"
	ReasonCannotShrink     ReasonCode = "cannot_shrink"
	ReasonScriptWouldBreak ReasonCode = "script_would_break"
	ReasonScriptRefuses    ReasonCode = "script_refuses"
	ReasonNotRepeatable    ReasonCode = "not_repeatable"
	ReasonSiteNeedsConsent ReasonCode = "site_needs_consent"
	ReasonOutputNotSaved   ReasonCode = "output_not_saved"
)

// Why a restart was called off, or went wrong.
const (
	ReasonOtherAttempt      ReasonCode = "other_attempt"
	ReasonNotEnforcing      ReasonCode = "not_enforcing"
	ReasonStopRefused       ReasonCode = "stop_refused"
	ReasonNotMeasuredAgain  ReasonCode = "not_measured_again"
	ReasonJustBecameBusy    ReasonCode = "just_became_busy"
	ReasonReleasedEarly     ReasonCode = "released_early"
	ReasonSizeRefused       ReasonCode = "size_refused"
	ReasonWouldNotStart     ReasonCode = "would_not_start"
	ReasonSizeRestored      ReasonCode = "size_restored"
	ReasonStartDelayed      ReasonCode = "start_delayed"
	ReasonGotMoreCores      ReasonCode = "got_more_cores"
	ReasonNeverStartedAgain ReasonCode = "never_started_again"
	ReasonEndedByStop       ReasonCode = "ended_by_stop"
	ReasonEndedInRestart    ReasonCode = "ended_in_restart"
)

// Why a finished job raised no alert.
const (
	ReasonEndedExempt       ReasonCode = "ended_exempt"
	ReasonEndedTooSoon      ReasonCode = "ended_too_soon"
	ReasonEndedUnmeasured   ReasonCode = "ended_unmeasured"
	ReasonRequestFitted     ReasonCode = "request_fitted"
	ReasonArrayMayNeedMore  ReasonCode = "array_may_need_more"
	ReasonOtherRunsNeedMore ReasonCode = "other_runs_need_more"
	ReasonLittleWaste       ReasonCode = "little_waste"
	ReasonBelowFloor        ReasonCode = "below_floor"
	ReasonNoBetterRequest   ReasonCode = "no_better_request"
	ReasonRaisedBefore      ReasonCode = "raised_before"
)

// Why advice was not mailed, or a warning was withdrawn.
const (
	ReasonOptedOut         ReasonCode = "opted_out"
	ReasonAlreadyQueued    ReasonCode = "already_queued"
	ReasonOwnerAdvised     ReasonCode = "owner_advised"
	ReasonAdminsAdvised    ReasonCode = "admins_advised"
	ReasonRunEnded         ReasonCode = "run_ended"
	ReasonNowExempt        ReasonCode = "now_exempt"
	ReasonAnswered         ReasonCode = "answered"
	ReasonWarningExpired   ReasonCode = "warning_expired"
	ReasonGPUCancelOff     ReasonCode = "gpu_cancel_off"
	ReasonGPUsNoLongerIdle ReasonCode = "gpus_no_longer_idle"
	ReasonBecameBusy       ReasonCode = "became_busy"
	ReasonUsesMoreCores    ReasonCode = "uses_more_cores"
	ReasonNowNeedsConsent  ReasonCode = "now_needs_consent"
)

// Why a waiting job is left as it is, or gets its old request back.
const (
	ReasonTooFewRuns         ReasonCode = "too_few_runs"
	ReasonRunsDisagree       ReasonCode = "runs_disagree"
	ReasonLittleToGain       ReasonCode = "little_to_gain"
	ReasonWarnedOfChange     ReasonCode = "warned_of_change"
	ReasonTooManyChanges     ReasonCode = "too_many_changes"
	ReasonNotChanged         ReasonCode = "not_changed"
	ReasonChangeNeedsConsent ReasonCode = "change_needs_consent"
	ReasonFaredWorse         ReasonCode = "fared_worse"
	ReasonNoLongerWaiting    ReasonCode = "no_longer_waiting"
	ReasonChangedByOwner     ReasonCode = "changed_by_owner"
	// The Detail of these is the id of the job that fared worse.
	ReasonChangedFailed      ReasonCode = "changed_failed"
	ReasonChangedTimedOut    ReasonCode = "changed_timed_out"
	ReasonChangedOutOfMemory ReasonCode = "changed_out_of_memory"
	ReasonChangedOverloaded  ReasonCode = "changed_overloaded"
	ReasonChangedSlow        ReasonCode = "changed_slow"
)

// ReasonOther stands for a stored reason that has only a sentence.
const ReasonOther ReasonCode = "other"

// Reason is a code with the facts that its sentence needs. The zero value is no reason.
type Reason struct {
	Code ReasonCode `json:"code"`
	// Because is what lies behind ReasonNotRestarted, ReasonNotChanged or ReasonCalledOff. The other fields then belong to it.
	Because ReasonCode `json:"because,omitempty"`
	// Detail quotes the script check or the scheduler.
	Detail string  `json:"detail,omitempty"`
	Limit  Seconds `json:"limit_seconds,omitempty"`
	Cores  int     `json:"cores,omitempty"`
	State  State   `json:"state,omitempty"`
	// Date is a day in the monitor's time zone, as in 2026-03-04. An exemption's has the time too.
	Date string `json:"date,omitempty"`
}

// Reason returns the reason of a code that needs no facts.
func (c ReasonCode) Reason() Reason { return Reason{Code: c} }

// Because returns the reason of a code that rests on another.
func (c ReasonCode) Because(cause Reason) Reason {
	cause.Because = cause.Code
	cause.Code = c
	return cause
}

// StoredReason returns a record's reason, also where the record has only the sentence.
func StoredReason(r Reason, sentence string) Reason {
	if r.IsZero() && sentence != "" {
		return Reason{Code: ReasonOther, Detail: sentence}
	}
	return r
}

// IsZero reports whether there is no reason.
func (r Reason) IsZero() bool { return r.Code == "" }

// String is the only place that words a reason. It completes "because …".
func (r Reason) String() string {
	switch r.Code {
	case ReasonNotRestarted:
		return "it is not restarted, because " + r.cause().String()
	case ReasonCalledOff:
		return "its restart was called off, because " + r.cause().String()
	case ReasonNotChanged:
		return "its request is not changed, because " + r.cause().String()
	case ReasonChangedFailed, ReasonChangedTimedOut, ReasonChangedOutOfMemory, ReasonChangedOverloaded, ReasonChangedSlow:
		return "job " + r.Detail + " " + sentences[r.Code]
	case ReasonCannotShrink, ReasonScriptWouldBreak, ReasonNotRepeatable, ReasonOutputNotSaved, ReasonOther:
		return r.Detail
	case ReasonExempt:
		if r.Date != "" {
			return "an admin has exempted its owner until " + r.Date + ", and any earlier warning is void"
		}
	case ReasonTooOld:
		return fmt.Sprintf("it has run for over %s", r.Limit)
	case ReasonSoonTooOld:
		return fmt.Sprintf("it will soon have run for over %s", r.Limit)
	case ReasonSizeRestored:
		return sentences[ReasonWouldNotStart] + ". It has its " + text.Count(r.Cores, "core") + " back, and waits for its turn"
	case ReasonStartDelayed:
		return "it cannot start at present, and may wait for long. The scheduler's reason is " + r.Detail
	case ReasonGotMoreCores:
		return "the scheduler gave it " + text.Count(r.Cores, "core") + ", and it runs with those"
	case ReasonNeverStartedAgain:
		return "the scheduler ended it as " + string(r.State) + " before it could start again. It will not run unless you submit it"
	case ReasonEndedByStop:
		return "the scheduler then took it for " + string(r.State) + ". Its results may be incomplete, and it will not run again unless you submit it"
	case ReasonOwnerAdvised:
		return "the owner got this advice on " + r.Date
	case ReasonAdminsAdvised:
		return "the admins got this advice on " + r.Date
	}
	return sentences[r.Code]
}

func (r Reason) cause() Reason {
	r.Code = r.Because
	r.Because = ""
	return r
}

var sentences = map[ReasonCode]string{
	ReasonTooYoung:           "it is too young to be judged",
	ReasonTooYoungToResize:   "it is too young to tell the right size",
	ReasonExempt:             "it is exempt",
	ReasonUnmeasured:         "its use could not be measured",
	ReasonNeedsSecondSample:  "it takes a second look to tell its recent use",
	ReasonTooManyIdle:        "most jobs look idle, so the measuring is in doubt",
	ReasonBusy:               "it uses enough of its cores",
	ReasonNodesBusy:          "the load on its nodes says that it is busy",
	ReasonFirstStrike:        "it has a first strike",
	ReasonOtherRunsBusy:      "it is idle, but other runs of the same work used its cores",
	ReasonQueueGivesNoLess:   "its queue would give it no less",
	ReasonKept:               "its owner chose to keep it",
	ReasonAwaitingConsent:    "its owner has not agreed to a restart",
	ReasonWarningUndelivered: "its warning has not been delivered yet",
	ReasonInGrace:            "it has until the deadline in its warning",
	ReasonTooManyStops:       "too many jobs are due to be stopped in this pass",
	ReasonAwaitingAccounting: "accounting has yet to show what a restart depends on",
	ReasonCheckFailed:        "it could not be checked",

	ReasonInteractive:      "it is interactive",
	ReasonNotRerunnable:    "it is marked as not rerunnable",
	ReasonUsesGPU:          "it uses a GPU",
	ReasonFirstNodeOnly:    "only its first node could be measured",
	ReasonRestartedBefore:  "it was restarted once already",
	ReasonScriptRefuses:    "its script says that it is not to be restarted",
	ReasonSiteNeedsConsent: "this site restarts a job only with its owner's consent",

	ReasonOtherAttempt:     "it is no longer the run that was judged",
	ReasonNotEnforcing:     "the mode is no longer enforce",
	ReasonStopRefused:      "the scheduler would not restart it",
	ReasonNotMeasuredAgain: "its use could not be measured again",
	ReasonJustBecameBusy:   "it has just become busy",
	ReasonReleasedEarly:    "it was released before it could be resized",
	ReasonSizeRefused:      "the scheduler did not accept the smaller size",
	ReasonWouldNotStart:    "the scheduler would not start it at the smaller size",
	ReasonEndedInRestart:   "it ended while a restart was under way",

	ReasonEndedExempt:       "it ended, and is exempt",
	ReasonEndedTooSoon:      "it ended too soon to be judged",
	ReasonEndedUnmeasured:   "it ended, and its use was not measured",
	ReasonRequestFitted:     "it ended, and its request fitted",
	ReasonArrayMayNeedMore:  "it ended, but other tasks of its array may need more",
	ReasonOtherRunsNeedMore: "it ended, but other runs of the same work may need its request",
	ReasonLittleWaste:       "it ended, and wasted too little to write about",
	ReasonBelowFloor:        "it ended, and asked for too much, but not by enough or not often enough for a mail",
	ReasonNoBetterRequest:   "it ended, and its request missed, but no better one can be advised",
	ReasonRaisedBefore:      "it ended, and this advice was raised before",

	ReasonOptedOut:         "the owner wants no advice by mail",
	ReasonAlreadyQueued:    "the same advice is waiting in the outbox",
	ReasonRunEnded:         "that run has ended",
	ReasonNowExempt:        "the job is now exempt",
	ReasonAnswered:         "someone has answered for the job",
	ReasonWarningExpired:   "it is too old",
	ReasonGPUCancelOff:     "such jobs are no longer cancelled",
	ReasonGPUsNoLongerIdle: "its GPUs are no longer known to be idle",
	ReasonBecameBusy:       "the job has become busy",
	ReasonUsesMoreCores:    "the job now uses more cores than the warning names",
	ReasonNowNeedsConsent:  "a restart now needs consent",

	ReasonTooFewRuns:         "it waits, and fewer than three finished runs of its work left their cores idle",
	ReasonRunsDisagree:       "it waits, and some runs of its work may need its cores",
	ReasonLittleToGain:       "it waits, and fewer cores would free too little to write about",
	ReasonWarnedOfChange:     "it gets fewer cores once the warning about a job like it has run out",
	ReasonTooManyChanges:     "too many jobs are due to be changed in this pass",
	ReasonChangeNeedsConsent: "this site changes no job without consent",
	ReasonFaredWorse:         "this work fared worse after an earlier change",
	ReasonNoLongerWaiting:    "it no longer waits",
	ReasonChangedByOwner:     "someone else has changed its request",
	ReasonChangedFailed:      "failed",
	ReasonChangedTimedOut:    "ran out of time",
	ReasonChangedOutOfMemory: "ran out of memory",
	ReasonChangedOverloaded:  "wanted more cores than it had",
	ReasonChangedSlow:        "filled its cores, and took over twice as long as any run before",
}
