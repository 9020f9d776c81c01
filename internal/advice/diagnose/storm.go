package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// StormLength is how many failures in a row make a storm. Someone who debugs by hand stops short of it.
const StormLength = 10

// StormIn finds the storm that a workload's runs end in, or returns nil. They are in the order in which they ended.
func StormIn(runs []*job.Job) *job.Storm {
	var storm job.Storm
	var latest, example *job.Job
	var firstStart time.Time
	for _, run := range slices.Backward(runs) {
		// What was stopped from outside says nothing either way.
		if cause := run.Cause(); cause == job.CauseCancelled || cause == job.CausePreempted || run.State == "requeued" {
			continue
		}
		latest = cmp.Or(latest, run)
		if !isSameFailure(cmp.Or(example, latest), run) {
			break
		}
		if example == nil && isDiagnosed(run) {
			example = run
		}
		if storm.Jobs == 0 || run.Start.Before(firstStart) {
			firstStart = run.Start
		}
		storm.Jobs++
		storm.CoreHours += float64(run.Cores) * float64(run.Elapsed.Value) / 3600
		storm.Longest = max(storm.Longest, run.Elapsed.Value)
		if storm.Jobs <= StormLength {
			storm.Recent = job.Seconds(latest.End.Sub(run.End).Seconds())
		}
	}
	if storm.Jobs < StormLength || completedSince(runs, firstStart) >= storm.Jobs {
		return nil
	}
	example = cmp.Or(example, latest)
	storm.Cause, storm.Example = example.Cause(), example.ID
	return &storm
}

// completedSince counts the runs that did well beside a row. The few tasks of an array that hit a limit end last, but are no storm.
func completedSince(runs []*job.Job, start time.Time) (count int) {
	for _, run := range slices.Backward(runs) {
		if run.End.Before(start) {
			break
		}
		if run.State == job.Completed && !run.Start.Before(start) {
			count++
		}
	}
	return count
}

func isDiagnosed(j *job.Job) bool { return j.Failure != nil && j.Failure.Cause != job.CauseUnknown }

// isSameFailure goes by the scheduler's record where a log was not read, as most of a storm's are not.
func isSameFailure(a, b *job.Job) bool {
	switch {
	case b.Cause() == "" || b.State == job.Completed || b.Cause() == job.CauseNodeFailure:
		return false
	case isDiagnosed(a) && isDiagnosed(b) || a.SchedulersCause() != "":
		return a.Cause() == b.Cause()
	}
	return a.State == b.State && a.ExitCode == b.ExitCode && a.Signal == b.Signal
}

// StormSentence says what happened.
func StormSentence(s *job.Storm) string {
	how := "all in the same way"
	if phrase := Phrase(s.Cause); phrase != "" {
		how = "all because of " + phrase
	}
	return fmt.Sprintf("The last %d runs of this work failed, %s.", s.Jobs, how)
}

// StormAdvice is what every channel says of a storm.
func StormAdvice(s *job.Storm) string {
	return fmt.Sprintf("%s Stop submitting it, and fix the cause first: jobcoach why %s", StormSentence(s), text.ShellWord(s.Example))
}
