package job

import (
	"fmt"
	"time"

	"jobcoach/internal/text"
)

// Action is what the monitor did about an alert.
type Action string

// The actions.
const (
	NoAction Action = "none"
	Mail     Action = "mail"
	Warn     Action = "warn"
	Resize   Action = "resize"
	Cancel   Action = "cancel"
	// Change gives a waiting job another request, and Restore its old one. Neither stops anything.
	Change  Action = "change"
	Restore Action = "restore"
)

// ByOwner is an alert's By where the job's owner asked. Any other user goes by name.
const ByOwner = "its owner"

// Advice is one thing to change in a job's request. Terminal and mail render
// the same value.
type Advice struct {
	Kind           Kind    `json:"kind"`
	SuggestedCores int     `json:"suggested_cores,omitempty"`
	SuggestedMem   Bytes   `json:"suggested_mem_bytes,omitempty"`
	SuggestedTime  Seconds `json:"suggested_time_seconds,omitempty"`
	SuggestedNodes int     `json:"suggested_nodes,omitempty"`
	SuggestedGPUs  int     `json:"suggested_gpus,omitempty"`
	// SuggestedGPUType is a smaller model of GPU, or a MIG slice.
	SuggestedGPUType string `json:"suggested_gpu_type,omitempty"`
	// SuggestedCPUTime is for a job that was stopped at its cput.
	SuggestedCPUTime Seconds `json:"suggested_cpu_time_seconds,omitempty"`
	// Recommended is the whole request that this is a part of, and that Edits make.
	Recommended Recommended `json:"recommended,omitzero"`
	// Lately is how long a job that began well has been idle, at RecentLoad.
	Lately     Seconds `json:"lately_seconds,omitempty"`
	RecentLoad float64 `json:"recent_load,omitempty"`
	// PeakLoad is the most cores seen busy between two samples of the job.
	PeakLoad float64 `json:"peak_load,omitempty"`
	Edits    []Edit  `json:"edits,omitempty"`
	// Instead says what else to know or do, such as a way to use the cores.
	Instead string `json:"instead,omitempty"`
	// Overridden says that the job's request was not the one in its script.
	Overridden bool `json:"overridden,omitempty"`
	// Storm goes with the kind FailureStorm, and Bundle with TooShort.
	Storm  *Storm `json:"storm,omitempty"`
	Bundle Bundle `json:"bundle,omitzero"`
	// Errors go with the kind ScriptErrors.
	Errors []ScriptError `json:"script_errors,omitempty"`
	// Pipeline is set where an engine writes the script.
	Pipeline Pipeline `json:"pipeline,omitzero"`
}

// IsPartOfMore reports whether the whole request says more than this advice does.
func (a Advice) IsPartOfMore() bool {
	own := Recommended{Cores: a.SuggestedCores, Mem: a.SuggestedMem, Time: a.SuggestedTime, GPUs: a.SuggestedGPUs, Nodes: a.SuggestedNodes}
	own.CPUTime = a.SuggestedCPUTime
	own.GPUType = a.SuggestedGPUType
	return a.Recommended.HasChange() && (len(own.Parts()) > 1 || a.Recommended.String() != own.String())
}

// HasFigure reports whether the advice says what to ask for.
func (a Advice) HasFigure() bool {
	hasCount := a.SuggestedCores+a.SuggestedNodes+a.SuggestedGPUs > 0
	return hasCount || a.SuggestedGPUType != "" || a.SuggestedMem > 0 || a.SuggestedTime+a.SuggestedCPUTime > 0
}

// Cores returns the cores that the advice counts from.
func (a Advice) Cores(j Job) int {
	if a.Kind == CPUOver {
		return j.Cores
	}
	return j.CoresChosen()
}

// Alert is advice that the monitor raised, and what came of it. One without a
// Kind is a decision not to raise any.
type Alert struct {
	Advice
	At     time.Time `json:"at"`
	Job    Job       `json:"job"`
	Action Action    `json:"action"`
	// Would is the action that enforce mode would have taken, in observe mode.
	Would Action `json:"would,omitempty"`
	// Cause says why no more was done, and Reason is its sentence. WithReason sets both.
	Cause  Reason `json:"cause,omitzero"`
	Reason string `json:"reason,omitempty"`
	// Like counts the similar jobs whose waste was added up to raise the alert.
	Like int `json:"like,omitempty"`
	// Waste is what its workload lost in a week, by which a digest is ordered.
	Waste float64 `json:"waste_core_hours,omitempty"`
	// By names whoever asked for the action, if the monitor did not choose it.
	By string `json:"by,omitempty"`
	// AskConsent says that nothing will be done unless the owner agrees.
	AskConsent bool `json:"ask_consent,omitempty"`
	// Grace is how long after its delivery a warning may be acted on.
	Grace  Seconds     `json:"grace_seconds,omitempty"`
	Output SavedOutput `json:"output,omitzero"`
	// Rerun says why the job may start again, or why its owner is asked.
	Rerun Rerun `json:"rerun,omitzero"`
	// Resizing is set for the kinds that are about waiting jobs.
	Resizing Resizing `json:"resizing,omitzero"`
	// Delivery is stored apart, since it changes after the alert was logged.
	Delivery Delivery `json:"-"`
	// Mail is the id of the message that has it, and is stored with the delivery.
	Mail string `json:"-"`
}

// WithReason returns the alert with a reason and its sentence.
func (a Alert) WithReason(r Reason) Alert {
	a.Cause = r
	a.Reason = r.String()
	return a
}

// Why returns the alert's reason, also for an entry of the log that has only the sentence.
func (a Alert) Why() Reason { return StoredReason(a.Cause, a.Reason) }

// Change says what is suggested in a few words, as in "31 cores → 27".
func (a Advice) Change(j Job) string {
	switch {
	case a.Storm != nil:
		return fmt.Sprintf("%d failures in a row: %s", a.Storm.Jobs, a.Storm.Cause)
	case len(a.Errors) > 0:
		return fmt.Sprintf("line %d: %s", a.Errors[0].Line, a.Errors[0].Rule)
	case a.Kind == CostlyFailure:
		return string(j.Cause())
	case a.Kind == GPUIdle:
		return fmt.Sprintf("%s idle for %s", text.Count(j.GPUs, "GPU"), a.Lately)
	case a.SuggestedGPUs > 0:
		return fmt.Sprintf("%s → %d", text.Count(j.GPUs, "GPU"), a.SuggestedGPUs)
	case a.SuggestedGPUType != "":
		return text.Count(j.GPUs, "GPU") + " → type " + a.SuggestedGPUType
	case a.Kind == GPUUnder:
		return fmt.Sprintf("%.2f of %s busy", j.GPUsUsed.Value, text.Count(j.GPUs, "GPU"))
	case a.Kind == TooShort:
		return fmt.Sprintf("%d jobs of %s", a.Bundle.Jobs, a.Bundle.Mean)
	case a.Kind == Phases:
		return fmt.Sprintf("few of %s needed for %s", text.Count(j.Cores, "core"), a.Lately)
	case a.SuggestedMem > 0:
		return fmt.Sprintf("%s → %s", j.Mem, a.SuggestedMem)
	case a.SuggestedCPUTime > 0:
		return fmt.Sprintf("cput %s → %s", j.CPULimit, a.SuggestedCPUTime)
	case a.SuggestedTime > 0:
		return fmt.Sprintf("%s → %s", j.TimeLimit, a.SuggestedTime)
	case a.SuggestedNodes > 0:
		return fmt.Sprintf("%s → %d", text.Count(len(j.Nodes), "node"), a.SuggestedNodes)
	case a.SuggestedCores > 0:
		return fmt.Sprintf("%s → %d", text.Count(a.Cores(j), "core"), a.SuggestedCores)
	}
	return j.Waiting
}
