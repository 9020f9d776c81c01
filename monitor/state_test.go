package monitor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

func TestMarksOfTheFirstReleaseKeepTheirMeaning(t *testing.T) {
	now := time.Unix(5000, 0)
	at := time.Unix(2000, 0)
	mark := func(value float64, count int) store.Mark {
		return store.Mark{At: at, Expires: now.Add(time.Hour), Value: value, Count: count}
	}
	s := state{now: now, site: &config.Monitor{Mode: config.Enforce}, stored: store.State{Marks: map[string]store.Mark{
		"warned/7@1000": mark(1800, 0), "warned/7@1000/delivered/2000000000000": mark(0, 0),
		"warned/8@1000": mark(-1, 0), "warned/alice/9[]": mark(-2, 0),
		"kept/7@1000": mark(0, 0), "settled/7@1000/its owner": mark(0, 0), "restarted/alice/7": mark(900, 16),
		"gpu-warned/7@1000": mark(3600, 0), "gpu-warned/7@1000/reminder/2000": mark(600, 0),
		"gpu-warned/7@1000/reminder/2000/cancelled/7@1000": mark(0, 0),
		"time/alice/86400/fit":                             mark(0, 2), "lost/alice/named/fit": mark(1.5, 3), "gpu-hours/alice": mark(20, 0),
		"failed/alice/86400s/fit": mark(0, 0), "failed/alice/1073741824B/fit": mark(12345678, 0),
	}}}
	withID := func(id string) *job.Job {
		return &job.Job{ID: id, User: "alice", Name: "fit", Start: time.Unix(1000, 0), TimeLimit: 86400, Mem: job.GiB}
	}
	j := withID("7")
	assert.Equal(t, decide.RunningState{
		IsKept: true, IsSettled: true, WasRestarted: true, Warning: decide.Warning{At: at, Delivered: at, Grace: 1800},
	}, s.runningState(j, "its owner"))
	assert.Equal(t, decide.Warning{At: at, Consent: decide.SiteNeedsConsent}, s.cpuWarning(withID("8")))
	assert.Equal(t, decide.Warning{At: at, Consent: decide.JobNeedsConsent}, s.cpuWarning(withID("9_1")))
	assert.Equal(t, decide.StoppedRun{At: at, Cores: 16, Elapsed: 900}, s.stoppedRun(j))
	assert.Equal(t, decide.GPUState{
		IsKept: true, IsSettled: true, Warning: decide.Warning{At: at, Grace: 3600}, Reminder: decide.Warning{At: at, Grace: 600},
	}, s.gpuState(j))
	assert.Equal(t, decide.Totals{
		ShortRuns: job.Some(2), Waste: job.Some(decide.Waste{CoreHours: 1.5, Jobs: 3}), GPUWeek: job.Some(decide.GPUWeek{Start: at, Hours: 20}),
		TimedOut: job.Some(decide.LimitHit{}), OutOfMemory: job.Some(decide.LimitHit{Array: "12345678"}),
	}, s.totals(j))
}

func TestAJournalWithOnlyASentenceKeepsItsFailure(t *testing.T) {
	for sentence, code := range map[string]job.ReasonCode{
		"": "", "the scheduler would not restart it": job.ReasonStopRefused, "it has just become busy": job.ReasonOther,
	} {
		failure := failureOf(store.Restart{Failure: sentence})
		assert.Equal(t, code, failure.Code)
		assert.Equal(t, sentence, failure.String())
	}
}
