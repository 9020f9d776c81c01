package advice

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler/pbs"
)

// chunked is a job as PBS reports it, with one busy core in each of two chunks.
func chunked(t *testing.T, chunks, peak, status string) job.Job {
	j, err := pbs.Saved("1.srv", map[string]string{
		"Job_Owner": "ann", "job_state": "F", "Exit_status": status, "stime": "1772438400", "obittime": "1772442000",
		"exec_host": "a/0+b/0", "Resource_List.select": chunks, "Resource_List.place": "scatter",
		"resources_used.mem": peak, "resources_used.cput": "02:00:00", "resources_used.walltime": "01:00:00",
	})
	require.NoError(t, err)
	return j
}

func TestEachChunkIsSizedAsIfItWereTheFullest(t *testing.T) {
	for _, c := range []struct{ chunks, peak, status, want string }{
		{"2:ncpus=1:mem=32gb", "10gb", "0", "2:ncpus=1:mem=12gb"},
		{"2:ncpus=1:mem=32gb", "30gb", "0", ""},
		{"2:ncpus=1:mem=4gb", "7gb", "-27", "2:ncpus=1:mem=8704mb"},
		// Its cgroups kept each chunk to its size.
		{"2:ncpus=1:mem=5gb", "10gb", "137", "2:ncpus=1:mem=6gb"},
		{"1:ncpus=1:mem=8gb+1:ncpus=1:mem=2gb", "5gb", "-27", "1:ncpus=1:mem=10083mb+1:ncpus=1:mem=6302mb"},
		{"1:ncpus=1:mem=64gb+1:ncpus=1:mem=2gb", "8gb", "0", "1:ncpus=1:mem=9831mb+1:ncpus=1:mem=2gb"},
	} {
		r := alone(chunked(t, c.chunks, c.peak, c.status), "#PBS -l select="+c.chunks)
		assert.Equal(t, c.want, strings.TrimPrefix(strings.Join(newLines(r), "|"), "#PBS -l select="), c)
	}
}

func TestAJobThatWasStoredWithOnlyItsTotalIsSizedAlike(t *testing.T) {
	j := chunked(t, "2:ncpus=1:mem=32gb", "10gb", "0")
	j.MemUneven = 0
	r := alone(j, "")
	assert.Equal(t, []string{"#PBS -l select=2:ncpus=1:mem=12gb"}, newLines(r))
	assert.Contains(t, r.Notes[0], "as if it were the fullest")
}

func TestWhatChunksMayHaveNeededIsNotShownAsUse(t *testing.T) {
	r := alone(chunked(t, "2:ncpus=1:mem=32gb", "10gb", "0"), "")
	assert.EqualValues(t, 10*gib, r.Evidence.Memory.Most)
}

func TestCPUTimeIsRaisedApartFromWalltime(t *testing.T) {
	const hour = 3600
	stopped := func(elapsed, limit, cpuLimit job.Seconds) job.Job {
		return with(on(1, ran(8, 8, gib, gib)), func(j *job.Job) {
			j.State, j.TimeLimit, j.CPULimit = job.Timeout, limit*hour, cpuLimit*hour
			j.Elapsed.Value, j.CPU.Value = elapsed*hour, 8*elapsed*hour
		})
	}
	for name, c := range map[string]struct {
		job                job.Job
		queue, asked, want string
	}{
		"cput alone":          {stopped(2, 10, 16), "", "walltime=10:00:00,cput=16:00:00", "#PBS -l walltime=10:00:00,cput=24:00:00"},
		"the queue's default": {stopped(2, 10, 16), "", "walltime=10:00:00", "#PBS -l cput=24:00:00"},
		"walltime is next":    {stopped(4, 5, 32), "", "walltime=5:00:00,cput=32:00:00", "#PBS -l walltime=6:00:00,cput=48:00:00"},
		"cput is next":        {stopped(2, 2, 20), "", "walltime=2:00:00,cput=20:00:00", "#PBS -l walltime=3:00:00,cput=24:00:00"},
		"walltime alone":      {stopped(2, 2, 99), "", "walltime=2:00:00,cput=99:00:00", "#PBS -l walltime=3:00:00,cput=99:00:00"},
		"the queue's most":    {stopped(2, 10, 16), "max_cpu_time: 20h", "walltime=10:00:00,cput=16:00:00", "#PBS -l walltime=10:00:00,cput=20:00:00"},
		"no more is allowed":  {stopped(2, 10, 16), "max_cpu_time: 16h", "walltime=10:00:00,cput=16:00:00", ""},
	} {
		r := evaluate(inQueue(t, c.queue), c.job, nil, "#PBS -l select=1:ncpus=8\n#PBS -l "+c.asked)
		assert.Equal(t, c.want, strings.Join(newLines(r), "|"), name)
	}

	run := with(stopped(2, 10, 16), func(j *job.Job) { j.Name = "align" })
	next := job.Job{Name: "align", Cores: 8, TimeLimit: 10 * hour, Submit: run.End}
	assert.EqualValues(t, 24*hour, evaluate(Policy{}, next, []job.Job{run}, "#PBS -l cput=16:00:00").CPUTime)
	assert.False(t, evaluate(Policy{}, next, []job.Job{run}, "#PBS -l cput=24:00:00").HasChange())
}
