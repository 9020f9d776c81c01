package advice

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

func TestCoresAreJudgedAsPhysicalAndWrittenInTheSchedulersUnits(t *testing.T) {
	for name, c := range map[string]struct {
		given, asked, threads int
		load                  float64
		want                  string
	}{
		"one worker on each core":     {32, 0, 2, 15.9, ""},
		"one worker on each thread":   {32, 0, 2, 31.5, ""},
		"a quarter of the cores":      {32, 0, 2, 4, "8 cores"},
		"serial":                      {32, 0, 2, 1, "1 core"},
		"serial on one core":          {2, 0, 2, 1, ""},
		"an odd request":              {4, 3, 2, 2, ""},
		"one thread on each, all":     {32, 16, 2, 15.9, ""},
		"one thread on each, a part":  {32, 16, 2, 4, "4 cores"},
		"four threads a core":         {32, 0, 4, 2, "8 cores"},
		"four threads, one asked for": {4, 1, 4, 1, ""},
		"more than its threads":       {4, 0, 2, 8, "8 cores"},
	} {
		j := with(ran(c.given, c.load, gib, gib), func(j *job.Job) { j.CoresAsked, j.ThreadsPerCore = c.asked, c.threads })
		assert.Equal(t, c.want, evaluate(strict, j, nil, "").String(), name)
		assert.Equal(t, c.want, alone(j, "").String(), name)
	}
}

func TestAScriptIsSizedForTheThreadsOfItsRunsNodes(t *testing.T) {
	runs := jobtest.Daily(8, func(_ int, j *job.Job) {
		j.Cores, j.ThreadsPerCore = 32, 2
		j.CPU.Value = 15.9 * j.Elapsed.Value
	})
	next := job.Job{User: runs[0].User, Name: runs[0].Name, Cores: 32}
	assert.Zero(t, evaluate(Policy{}, next, runs, "").Cores)
	assert.Zero(t, last(runs).Cores)
}

func TestTheFileCacheOnlyEverLowersARequest(t *testing.T) {
	cached := func(mem, peak job.Bytes) job.Job {
		return with(ran(1, 1, mem, peak), func(j *job.Job) { j.MemHasCache = true })
	}
	assert.Empty(t, alone(cached(64*gib, 150*gib), "").String())
	assert.Empty(t, alone(cached(64*gib, 64*gib), "").Labels.Memory)
	assert.Equal(t, "12 GiB of memory", alone(cached(64*gib, 10*gib), "").String())

	runs := jobtest.Daily(6, func(_ int, j *job.Job) { j.Mem, j.MemPeak, j.MemHasCache = 64*gib, 64*gib, true })
	smaller := job.Job{User: runs[0].User, Name: runs[0].Name, Mem: 8 * gib}
	assert.Zero(t, evaluate(Policy{}, smaller, runs, "").Mem, "a script that asks for less")

	runs[5].Mem, runs[5].State = 16*gib, job.OutOfMemory
	runs[5].MemPeak = 16 * gib
	assert.Equal(t, 64*gib, last(runs).Mem, "what was seen to be enough")
}

func TestOneTasksPeakTimesTheTasksRaisesNothing(t *testing.T) {
	j := with(ran(1, 1, 16*gib, 48*gib), func(j *job.Job) { j.MemPeakFloor = 6 * gib })
	assert.Empty(t, alone(j, "").String())
}

func TestAJobThatTimedOutAfterAKilledStepNeedsMoreMemoryToo(t *testing.T) {
	j := with(ran(1, 1, 16*gib, gib), func(j *job.Job) {
		j.State, j.KilledStep = job.Timeout, "0"
		j.TimeLimit, j.Elapsed.Value = 7200, 7200
	})
	assert.Equal(t, "20 GiB of memory and a time limit of 3 h", alone(j, "").String())
}

func TestDoubtfulFiguresGiveNoAdvice(t *testing.T) {
	twoNodes := func(j *job.Job) { j.Nodes, j.FirstNodeOnly = []string{"n1", "n2"}, true }
	for name, c := range map[string]struct {
		job  job.Job
		want job.Doubts
	}{
		"first node":              {with(ran(32, 1, 64*gib, gib), twoNodes), job.Doubts{CPU: job.DoubtFirstNodeOnly, Mem: job.DoubtFirstNodeOnly}},
		"escaped":                 {ran(32, 0.0001, 64*gib, 8*job.MiB), job.Doubts{CPU: job.DoubtEscaped, Mem: job.DoubtEscaped}},
		"no node has such cores":  {ran(4, 5000, gib, gib), job.Doubts{CPU: job.DoubtImpossible}},
		"no node has such memory": {ran(1, 1, gib, 1<<60), job.Doubts{Mem: job.DoubtImpossible}},
		"beyond its node":         {with(ran(4, 100, gib, gib), func(j *job.Job) { j.Hosts.Cores = 16 }), job.Doubts{CPU: job.DoubtImpossible}},
		"beyond its confinement":  {with(ran(4, 12, gib, gib), func(j *job.Job) { j.Confined = job.Some(true) }), job.Doubts{CPU: job.DoubtImpossible}},
	} {
		shown := c.job.WithoutDoubtfulUse()
		assert.Equal(t, c.want, shown.Doubts, name)
		assert.Equal(t, c.want.CPU == "", shown.CPU.Known, name)
		assert.Equal(t, c.want.Mem == "", shown.MemPeak > 0, name)
		assert.Contains(t, shown.UseNotes()[0], "is unknown, because", name)
		assert.Empty(t, evaluate(strict, c.job, nil, "").String(), name)
	}

	serial := with(ran(32, 1, 2*gib, 2*gib), twoNodes)
	assert.Equal(t, 1, alone(serial, "#!/bin/bash\n#SBATCH -N2 -n32\npython fit.py\n").Cores, "its script starts nothing elsewhere")
	assert.Zero(t, alone(serial, "#!/bin/bash\n#SBATCH -N2 -n32\nmpirun ./fit\n").Cores)
}

func TestARunOnOtherNodesDoesNotChangeTheUnitsOfAJobsCores(t *testing.T) {
	runs := jobtest.Daily(2, func(day int, j *job.Job) {
		jobtest.Took(j, time.Hour, 4)
		j.Cores, j.ThreadsPerCore = 4, 1
		if day == 0 {
			j.Cores, j.ThreadsPerCore = 8, 2
		}
	})
	assert.Zero(t, evaluate(Policy{}, runs[0], runs, "").Cores)
	runs[0].Cores = 32
	assert.Equal(t, 8, evaluate(Policy{}, runs[0], runs, "").Cores)
}
