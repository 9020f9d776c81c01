package mail

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

// typical is an alert as the monitor raises it.
func typical(kind job.Kind) job.Alert {
	a := jobtest.Alert("alice", kind)
	switch j := &a.Job; kind {
	case job.CPUStop:
		a.Action, j.State = job.Resize, job.Running
	case job.CPUSerial:
		a.SuggestedCores, j.CPU.Value = 1, 3600
	case job.CPUOver:
		j.Cores = 1
	case job.MemOver:
		j.Mem = job.GiB / 2
	case job.NodeIdle, job.Fragmented:
		j.Nodes, j.Hosts.Load = []string{"n1", "n2", "n3", "n4"}, job.Some(2.0)
	case job.TimeUnder:
		j.TimeLimit = 86400
	case job.TimeOut, job.RepeatFailure:
		j.State, j.TimeLimit = job.Timeout, 3600
	case job.GPUIdle, job.GPUUnder:
		a.SuggestedCores, a.Lately, j.GPUs, j.GPUsUsed = 0, 3600, 2, job.Some(0.2)
	case job.Phases:
		a.SuggestedCores, a.Lately, j.Profile = 0, 1800, &job.Profile{Peak: 8, Narrow: 1800}
	case job.RestartFailed:
		a.SuggestedCores, j.State = 0, job.Failed
	case job.RestartShort, job.RestartHeld, job.RestartProblem:
		a.SuggestedCores, a.Rerun.StoppedAfter, a.Reason = 0, 3*3600, "no node fits"
	case job.TooShort:
		a.SuggestedCores, a.Bundle = 0, job.Bundle{Jobs: 300, Mean: 6, Size: 100}
	case job.FailureStorm, job.CostlyFailure:
		a.SuggestedCores, j.State, j.ExitCode = 0, job.Failed, 1
		j.Failure = &job.Failure{Cause: job.CauseDiskFull, Log: "/home/alice/7.out", Evidence: []string{"cp: No space left on device"}}
		if kind == job.FailureStorm {
			a.Storm = &job.Storm{Jobs: 12, Cause: job.CauseDiskFull}
		}
	case job.WaitingResize:
		a.Action, a.Resizing = job.Change, job.Resizing{Count: 40, IsArray: true, From: job.Size{Cores: 8}, To: job.Size{Cores: 2}, Runs: 3}
	case job.WaitingRestored:
		a.Action, a.Reason, a.Resizing = job.Restore, "job 7_9 failed", job.Resizing{Count: 30, IsArray: true, From: job.Size{Cores: 2}, To: job.Size{Cores: 8}}
	case job.ScriptErrors:
		a.SuggestedCores = 0
		a.Errors = []job.ScriptError{{Rule: "memory-without-unit", Line: 2, Source: "#SBATCH --mem=4", Message: "--mem=4 asks for only 4 MiB", Fix: "write --mem=4G"}}
	case job.Held:
		a.SuggestedCores, a.Lately, j.State, j.Waiting, j.Nodes = 0, 86400, job.Pending, "JobHeldUser", nil
	}
	return a
}

func everyKind() (alerts []job.Alert) {
	for _, kind := range job.Kinds {
		alerts = append(alerts, typical(kind))
	}
	return alerts
}

func TestEveryKindIsWorded(t *testing.T) {
	says := map[job.Kind]string{
		job.CPUStop:        "It was stopped, and put back in the queue with 2 cores",
		job.CPUUnder:       "reserved 8 cores, but kept only 2.0 busy over 1 h",
		job.CPUSerial:      "never ran in parallel",
		job.CPUOver:        "reserved 1 core, but kept 2.0 busy",
		job.MemUnder:       "reserved 16 GiB of memory, but held at most 1 GiB",
		job.MemOver:        "reserved 512 MiB of memory, but held up to 1 GiB",
		job.NodeIdle:       "it leaves 3 nodes with no load at all. It was left running.",
		job.Fragmented:     "spread 8 cores over 4 nodes",
		job.TimeUnder:      "asked for 1 d but took only 1 h",
		job.TimeOut:        "was stopped at its time limit of 1 h. Ask for at least 2 h",
		job.RepeatFailure:  "ran out of time at 1 h",
		job.RestartFailed:  "restarted, and that run failed after 1 h",
		job.RestartShort:   "stopped after 3 h and restarted, and the new run ended after only 1 h",
		job.RestartHeld:    "It stays held until you act",
		job.RestartProblem: "to be restarted with fewer cores, but no node fits.",
		job.TooShort:       "spend much of their time on starting and ending",
		job.Held:           "has been waiting for at least 1 d",
		job.GPUIdle:        "holds 2 GPUs, but has done no GPU work for the last 1 h",
		job.GPUUnder:       "held 2 GPUs for 1 h, at an average use of 10%",
		job.Phases:         "for 30 min of its 1 h it wanted at most a quarter",
		job.FailureStorm:   "Your last 12 jobs like 7 failed",
		job.CostlyFailure:  "failed after 1 h. It could not write",

		job.ScriptErrors:    "Line 2: --mem=4 asks for only 4 MiB [memory-without-unit]. Fix: write --mem=4G",
		job.WaitingResize:   "changed the 40 waiting tasks of array 7: 2 cores in place of 8",
		job.WaitingRestored: "Then job 7_9 failed. The change may be the cause",
	}
	for _, a := range everyKind() {
		email, digest := write(t, config.Mail{}, a), write(t, config.Mail{}, typical(job.Held), a)
		assert.Contains(t, says, a.Kind)
		assert.Regexp(t, `^fit[: ].*\w \(job 7\)$`, email.Subject)
		assert.Regexp(t, `^[^(]* Alert: (Job )?7 [^(]*$`, writeUnder(t, config.Strict, config.Mail{}, a).Subject)
		assert.Contains(t, email.HTML, "Why it matters", a.Kind)
		for _, body := range []string{email.Text, email.HTML, digest.Text} {
			assert.Contains(t, body, says[a.Kind])
			assert.NotRegexp(t, `no value|%!|NaN|\b0 s\b| \.`, body, a.Kind)
		}
		assert.NotRegexp(t, `sacct|scontrol|scancel|srun`, write(t, config.Mail{Scheduler: "pbs"}, a).Text, a.Kind)
	}
}

func TestSubjectsFollowThePolicy(t *testing.T) {
	const idle = "CPU under-utilization Alert: 7 on Node n1"
	const stop = "CPU under-utilization Alert: Job 7 on Node n1 was "
	for _, c := range []struct {
		kind             job.Kind
		change           func(*job.Alert)
		standard, strict string
	}{
		{job.CPUUnder, func(a *job.Alert) { a.Job.Name = "" }, "Your job: ask for 2 cores, not 8", idle},
		{job.CPUUnder, func(a *job.Alert) { a.Lately = 1800 }, "fit: check whether it has hung", idle},
		{job.CPUUnder, func(a *job.Alert) { a.Action = job.Warn }, "fit will be restarted soon with 2 cores, not 8", idle + " will be restarted soon"},
		{job.CPUUnder, func(a *job.Alert) { a.AskConsent = true }, "fit could be restarted smaller, with 2 cores, not 8", idle + " could be restarted smaller"},
		{job.CPUStop, func(*job.Alert) {}, "fit was stopped, and restarts with 2 cores, not 8", stop + "stopped"},
		{job.CPUStop, func(a *job.Alert) { a.Reason = "no node fits" }, "fit was stopped, and runs again at its old size", stop + "stopped"},
		{job.CPUStop, func(a *job.Alert) { a.Action = job.Cancel }, "fit was cancelled: ask for 2 cores, not 8", stop + "cancelled"},
		{job.GPUIdle, func(a *job.Alert) { a.Action = job.Warn }, "fit will be cancelled soon for idle GPUs", "Idle GPU Alert: 7 on Node n1 will be cancelled soon"},
		{job.MemUnder, func(*job.Alert) {}, "fit: ask for 2 GiB of memory, not 16 GiB", "Memory under-utilization Alert: 7 on Node n1"},
	} {
		a := typical(c.kind)
		c.change(&a)
		assert.Equal(t, c.standard+" (job 7)", writeUnder(t, config.Standard, config.Mail{}, a).Subject)
		assert.Equal(t, c.strict, writeUnder(t, config.Strict, config.Mail{}, a).Subject)
	}
}

func TestOnlyStrictNamesCalccpuAndCalcmem(t *testing.T) {
	for kind, command := range map[job.Kind]string{job.CPUUnder: "calccpu 7", job.MemUnder: "calcmem 7"} {
		standard := writeUnder(t, config.Standard, config.Mail{}, typical(kind)).Text
		assert.Contains(t, standard, "jobcoach predict 7")
		assert.NotContains(t, standard, command)
		assert.Contains(t, writeUnder(t, config.Strict, config.Mail{}, typical(kind)).Text, command)
	}
}

func TestAStopSaysWhoAskedAndWhatCameOfIt(t *testing.T) {
	for want, change := range map[string]func(*job.Alert){
		"stopped at your request, and put back":   func(a *job.Alert) { a.By = "its owner" },
		"stopped at the request of an admin, and": func(a *job.Alert) { a.By = "an admin" },
		"stopped at the request of bob, and":      func(a *job.Alert) { a.By = "bob" },
		"An admin has cancelled it":               func(a *job.Alert) { a.Action = job.Cancel },
		"but no node fits, so it runs again":      func(a *job.Alert) { a.Reason = "no node fits" },
	} {
		a := typical(job.CPUStop)
		change(&a)
		assert.Contains(t, write(t, config.Mail{}, a).Text, want)
	}
}

func TestAWarningSaysWhichCaseAppliesAndAStopWhatToCheck(t *testing.T) {
	const doubt = "line 3 of its script runs <b>"
	for _, c := range []struct {
		rerun         job.Rerun
		warning, stop string
	}{
		{job.Rerun{Basis: job.Proof, Outputs: []string{"a.sam"}}, "its script was checked and can run twice", "It writes a.sam afresh"},
		{job.Rerun{Basis: job.ScriptConsent, Doubt: doubt}, `has the line "# jobcoach restart=yes"`, "check its results for lines"},
		{job.Rerun{Basis: job.NoDangerSeen, Doubt: doubt}, "That is no proof: " + doubt, "The reason is that " + doubt},
		{job.Rerun{Doubt: doubt, Outputs: []string{"a", "b"}}, "You are asked because " + doubt, "check a, b and its other results"},
		{job.Rerun{Doubt: doubt, Unsafe: true}, "Take care: " + doubt, "its inputs are as they were"},
		{job.Rerun{}, "restarts no job without consent", "check that it has completed"},
	} {
		warning, stop := typical(job.CPUUnder), typical(job.CPUStop)
		warning.Action, warning.AskConsent, warning.Rerun, stop.Rerun = job.Warn, c.rerun.Basis == "", c.rerun, c.rerun
		email := write(t, config.Mail{}, warning)
		assert.Contains(t, email.Text, c.warning)
		assert.NotContains(t, email.HTML, "runs <b>")
		assert.Equal(t, warning.AskConsent, strings.Contains(email.Text, "If you do nothing, it goes on as it is"))
		assert.Contains(t, write(t, config.Mail{}, stop).Text, c.stop)
	}
}

func TestAMailGivesTheAgentsEvidence(t *testing.T) {
	a := typical(job.CPUUnder)
	a.SuggestedCores, a.Job.Profile = 4, &job.Profile{Peak: 4, Program: "<b>gmx\n", BusyThreads: 4, Narrow: 2400}
	email := write(t, config.Mail{}, a)
	for _, want := range []string{"Average use: 2.0 cores", "Wanted at peak: 4.0 cores", "Unused: 4 cores", `<b>gmx\x0a had 4 threads at work`, "chain of jobs"} {
		assert.Contains(t, email.Text, want)
	}
	assert.NotContains(t, email.HTML, "<b>gmx")
}

func TestAGPUWarningOffersOnlyToKeep(t *testing.T) {
	a := typical(job.GPUIdle)
	a.Action, a.Grace = job.Warn, 3600
	email := write(t, config.Mail{}, a)
	assert.Contains(t, email.Text, "jobcoach keep 7")
	assert.NotContains(t, email.Text, "jobcoach resize")
}

func TestARequestForConsentNamesNoDeadline(t *testing.T) {
	a := typical(job.CPUUnder)
	a.Action, a.AskConsent, a.Job.State = job.Warn, true, job.Running
	email := write(t, config.Mail{}, a)
	assert.Contains(t, email.Text, "If you do nothing, it goes on as it is")
	assert.NotContains(t, email.Text, "March")
}

func TestADigestHidesNoJob(t *testing.T) {
	for _, kind := range []job.Kind{job.NodeIdle, job.Fragmented, job.TimeOut, job.RepeatFailure, job.Held} {
		assert.Contains(t, write(t, config.Mail{}, typical(kind), typical(kind)).Text, "The same holds for 2 of your recent jobs", kind)
	}

	memory := typical(job.RepeatFailure)
	memory.SuggestedTime, memory.SuggestedMem, memory.Job.State = 0, 20*job.GiB, job.OutOfMemory
	orphan := typical(job.Held)
	orphan.Job.Waiting = "DependencyNeverSatisfied"
	stalled := typical(job.CPUUnder)
	stalled.Lately = 1800
	email := write(t, config.Mail{}, memory, typical(job.RepeatFailure), orphan, typical(job.Held), stalled, typical(job.CPUUnder))
	assert.Equal(t, "fit ran out of memory again: ask for at least 20 GiB (job 7), and 5 more", email.Subject)
	assert.Contains(t, email.Text, "5. fit: check whether it has hung")
}
