package measure

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

func TestRecentMean(t *testing.T) {
	// One letter a job, from the newest down: good, failed, another's, unmeasured.
	for walk, want := range map[string]int{"ggggggggggggg": 11, "gfgoggug": 4, "ffgg": 2, "fffg": 0, "g..g.g": 2} {
		var jobs []job.Job
		for i, letter := range walk {
			j := jobtest.Run(0, jobtest.March)
			j.Serial = int64(100 - i)
			switch letter {
			case 'f':
				j.State = job.Failed
			case 'o':
				j.User = "bob"
			case 'u':
				j.CPU.Known = false
			case '.':
				continue
			}
			jobs = append(jobs, j)
		}
		mean, taken := RecentMean(jobs[0], jobs, job.Job.Load)
		assert.Equal(t, want, taken, walk)
		assert.InDelta(t, 2*min(want, 1), mean, 0, walk)
	}
}

func TestTheWalkGoesDownTheTasksOfAPBSArray(t *testing.T) {
	done := func(id string, serial int64, peak job.Bytes) job.Job {
		return job.Job{ID: id, Serial: serial, State: job.Completed, MemPeak: peak}
	}
	jobs := []job.Job{done("5.srv", 5, 10), done("6[2].srv", 6, 20), done("6[3].srv", 6, 30), done("6[10].srv", 6, 1000)}
	mean, taken := RecentMean(jobs[2], jobs, PeakMemory)
	assert.Equal(t, 20.0, mean)
	assert.Equal(t, 3, taken)
}
