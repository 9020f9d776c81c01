package mail

import (
	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// Failure is why an entry's job failed. It is zero for one that did not.
type Failure struct {
	// Cause is a few words, and is "" where it is unknown. Meaning is in sentences.
	Cause, Meaning string
	// InARow counts the runs of a storm.
	InARow int
	// Completed says that the script exited with 0 all the same.
	Completed bool
	// WasRefusedMemory says that it ran out of memory without being killed.
	WasRefusedMemory bool
}

func isAboutFailure(kind job.Kind) bool { return kind == job.FailureStorm || kind == job.CostlyFailure }

// addFailure adds to any kind of entry what the job's log shows.
func (e *Entry) addFailure(a job.Alert) {
	j := &a.Job
	if a.Storm != nil {
		e.Failure.InARow = a.Storm.Jobs
	}
	d := diagnose.Explain(j, "", lint.Options{})
	if d == nil || j.Failure == nil && !isAboutFailure(a.Kind) {
		return
	}
	e.Failure.Cause, e.Failure.Meaning = diagnose.Phrase(d.Cause), text.Visible(d.Meaning)
	e.Failure.Completed = j.State == job.Completed
	e.Failure.WasRefusedMemory = j.Failure != nil && j.Failure.Signature == "memory-refused" && j.State == job.Failed
	isSaidAlready := isAboutFailure(a.Kind) || e.Killed || j.SchedulersCause() == j.Failure.Cause || j.Failure.Cause == job.CauseUnknown
	if !isSaidAlready {
		e.Facts = append(e.Facts, fact{"It failed", e.Failure.Meaning})
	}
	if d.Ending() != "" {
		e.Facts = append(e.Facts, fact{"Ended with", d.Ending()})
	}
	if d.Log != "" && d.LogUnread == "" {
		e.Facts = append(e.Facts, fact{"Log", shown(d.Log)})
	}
	for _, line := range d.Evidence {
		e.Facts = append(e.Facts, fact{"Log says", text.Visible(line)})
	}
	id := text.ShellWord(e.ID)
	why := fact{"Why it failed", "jobcoach why " + id}
	if !isAboutFailure(a.Kind) {
		e.Commands = append(e.Commands, why)
		return
	}
	e.Commands[0] = why
	if a.Kind == job.FailureStorm {
		e.Answers = e.waysToStop(j)
	}
}

// waysToStop gives a command only where it cannot touch other work.
func (e *Entry) waysToStop(j *job.Job) []fact {
	const label = "To cancel those that still wait"
	switch {
	case j.Pipeline().Engine != "":
		return nil // The engine would submit more.
	case e.IsSlurm && e.Array != "":
		return []fact{{label, "scancel --state=PENDING " + e.Array}}
	case e.Array != "":
		return []fact{{"To cancel the rest of the array", "qdel '" + e.Array + "[]'"}}
	}
	if isPlainName := j.Name != "wrap" && text.ShellWord(j.Name) == j.Name; e.IsSlurm && isPlainName {
		return []fact{{label, "scancel --state=PENDING --user=" + text.ShellWord(e.User) + " --name=" + j.Name}}
	}
	return nil
}
