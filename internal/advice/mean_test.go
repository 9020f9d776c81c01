package advice

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
)

func TestRecentMean(t *testing.T) {
	// One letter a job, from the newest down: good, failed, another's, unmeasured.
	for walk, want := range map[string]int{"ggggggggggggg": 11, "gfgoggug": 4, "ffgg": 2, "fffg": 0, "g..g.g": 2} {
		var jobs []job.Job
		for i, letter := range walk {
			j := ran(8, 2, gib, gib)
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
