package hint

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/testutil/jobtest"
)

func summarise(jobs []job.Job, source string) []Script {
	return Summarise(advice.Policy{}, jobs, func(job.Job) job.Detail { return job.Detail{Script: source} })
}

func parsed(t *testing.T, body string) *script.Script {
	s, err := script.OfJob(job.Detail{Script: "#!/bin/bash\n#SBATCH -c 16\n" + body})
	require.NoError(t, err)
	return s
}

func TestAScriptThatNowUsesItsCoresHearsNothingOfThem(t *testing.T) {
	jobs := jobtest.Daily(6, func(_ int, j *job.Job) { jobtest.Took(j, 2*time.Hour, 1) })
	s := Summary{Scripts: summarise(jobs, "#!/bin/bash\n#SBATCH -c 16\nbwa mem ref a")}
	assert.Contains(t, s.For(jobs[0], parsed(t, "bwa mem ref a")), "1 of 16 cores")
	assert.NotContains(t, s.For(jobs[0], parsed(t, "bwa mem -t 16 ref a")), "cores")
}

func TestAHintNeedsSureRunsAndARealGain(t *testing.T) {
	same := func(*job.Job) {}
	for name, c := range map[string]struct {
		runs       int
		past, next func(*job.Job)
		want       string
	}{
		"all three":      {6, same, same, "your last 6 runs of this script used 2 of 16 cores, at most 3 GiB of 32 GiB and at most 2 h of 1 d"},
		"renamed":        {6, same, func(j *job.Job) { j.Name, j.Cores, j.TimeLimit = "b", 2, 0 }, "your last 6 runs of this script used at most 3 GiB of 32 GiB"},
		"too few runs":   {4, same, same, ""},
		"fixed":          {6, same, func(j *job.Job) { j.Cores, j.Mem, j.TimeLimit = 3, 5*job.GiB, 6*3600 }, ""},
		"a larger task":  {6, same, func(j *job.Job) { j.Cores, j.Mem, j.TimeLimit = 64, 99*job.GiB, 48*3600 }, ""},
		"other programs": {6, same, func(j *job.Job) { j.Work = "gmx mdrun" }, ""},
		"killed":         {1, func(j *job.Job) { j.State = job.OutOfMemory }, same, "this script has lately run out of memory at 32 GiB, and asks for no more"},
		"killed, raised": {1, func(j *job.Job) { j.State = job.OutOfMemory }, func(j *job.Job) { j.Mem *= 2 }, ""},
	} {
		next := jobtest.Run(0, jobtest.March.AddDate(0, 0, 7))
		next.Work = "bwa mem"
		jobs := jobtest.Daily(c.runs, func(_ int, j *job.Job) { j.Work = next.Work; c.past(j) })
		c.next(&next)
		assert.Equal(t, c.want, Summary{Scripts: summarise(jobs, "")}.For(next, nil), name)
	}
}

func TestAChainMayRunOutOfTime(t *testing.T) {
	jobs := jobtest.Daily(2, func(_ int, j *job.Job) { j.State = job.Timeout })
	s := Summary{Scripts: summarise(jobs, "")}
	assert.Contains(t, s.For(jobs[0], nil), "run out of time at 1 d")
	assert.Empty(t, s.For(jobs[0], parsed(t, "./run --resume")))
}

func TestSubmissionsGiveJobsTheirWork(t *testing.T) {
	log := Submissions(filepath.Join(t.TempDir(), "new", "log"))
	jobs := jobtest.Daily(3, nil)
	require.NoError(t, log.Note(job.Job{Name: "align", Work: "bwa mem", Submit: jobs[0].Submit.Add(-2 * time.Second)}))
	require.NoError(t, os.Rename(string(log), string(log)+".old"))
	require.NoError(t, os.WriteFile(string(log), []byte("{\"at\":\n"), 0o600))
	require.NoError(t, log.Note(job.Job{Name: "other", Work: "gmx", Submit: jobs[1].Submit}))
	require.NoError(t, log.Note(job.Job{Name: "align", Work: "bowtie", Submit: jobs[2].Submit}))
	log.AddWork(jobs)
	assert.Equal(t, []string{"bwa mem", "", "bowtie"}, []string{jobs[0].Work, jobs[1].Work, jobs[2].Work})
}
