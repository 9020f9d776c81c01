package decide

import "jobcoach/internal/job"

// IsStormDue reports whether a storm is worth a mail now. It takes how long each similar job that runs has run.
func IsStormDue(storm *job.Storm, running []job.Seconds) bool {
	// Failures are the first to end. Jobs that have far outlived them show that the work does not only fail.
	survivors := 0
	for _, elapsed := range running {
		if storm.IsOutlivedBy(elapsed) {
			survivors++
		}
	}
	isBurst := storm.Recent.Duration() <= day+storm.Longest.Duration()
	return isBurst && survivors < storm.Jobs
}

// IsCostlyFailure is true of a long job whose log shows why it was lost. Its owner knows of a quick
// failure before any mail, and a limit that was hit has a mail of its own.
func IsCostlyFailure(j *job.Job, p Policy) bool {
	isDiagnosed := j.Failure != nil && j.Failure.Cause != job.CauseUnknown && j.SchedulersCause() == "" && !j.RanOutOfMemory()
	lost := float64(j.Cores) * float64(j.Elapsed.Value) / 3600
	return isDiagnosed && !isShort(j, p) && (lost >= p.LostCoreHours || j.GPUs > 0)
}
