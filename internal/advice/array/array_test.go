package array

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/property"
)

// tasks returns those from 1 to count of array 7, each changed by a function.
func tasks(count int, change func(index int, j *job.Job)) (all []job.Job) {
	for i := 1; i <= count; i++ {
		j := jobtest.Run(100+i, jobtest.March)
		j.ID = fmt.Sprint("7_", i)
		change(i, &j)
		all = append(all, j)
	}
	return all
}

func advised(p advice.Policy, all []job.Job, source string) *Summary {
	scripts := func(job.Job) job.Detail { return job.Detail{Script: source} }
	r := advice.Evaluate(p, workload.Of(all[len(all)-1], all), scripts)
	s := Summarise("7", all)
	s.AddRerun(p, &r, scripts)
	s.AddTwoSizes(p, &r, scripts)
	return s
}

func failing(indexes ...int) func(int, *job.Job) {
	return func(i int, j *job.Job) {
		if slices.Contains(indexes, i) {
			j.State = job.Failed
		}
	}
}

func TestEachTaskCountsOnceByItsLastAttempt(t *testing.T) {
	all := tasks(4, failing(2, 4))
	again := all[1]
	again.State = job.Completed
	all = append(all, again, job.Job{ID: "7_[5-9,20-30:5%2]", State: job.Pending}, job.Job{ID: "7_[40-49]", State: job.Cancelled})
	s := Summarise("7", all)
	assert.Equal(t, "22 tasks: 10 cancelled, 8 pending, 3 completed, 1 failed", s.Counts())
	assert.Equal(t, []string{"4", "40-49"}, []string{s.Failed, s.Cancelled})
	assert.Equal(t, Use{Median: 2, Most: 2, Tasks: 4, far: 4}, s.Cores)
	assert.False(t, s.IsOver())
}

func TestTheRerunIsInTheSchedulersOwnWords(t *testing.T) {
	assert.Equal(t, "--array=2-4,9%3", advised(advice.Policy{}, tasks(10, failing(2, 3, 4, 9)), "#!/bin/bash\n#SBATCH --array=1-10%3\n./work\n").Rerun)
	onPBS := func(indexes ...int) []job.Job {
		all := tasks(10, func(i int, j *job.Job) {
			failing(indexes...)(i, j)
			j.ID = fmt.Sprintf("7[%d].server", i)
		})
		return append([]job.Job{{ID: "7[].server", State: job.Failed}}, all...)
	}
	assert.Equal(t, "-J 2-4", advised(advice.Policy{}, onPBS(2, 3, 4), "").Rerun)
	assert.Equal(t, "for tasks in 2-3 9-10:2; do qsub -J $tasks SCRIPT; done", advised(advice.Policy{}, onPBS(2, 3, 9), "").Rerun)
	assert.Equal(t, "-t 2,3,9", advised(advice.Policy{Scheduler: directive.Torque}, onPBS(2, 3, 9), "").Rerun)
	assert.Equal(t, 10, Summarise("7", onPBS()).Tasks)

	ofEngine := tasks(3, func(_ int, j *job.Job) { j.State, j.Name = job.Failed, "nf-ALIGN_(1)" })
	assert.Empty(t, advised(advice.Policy{}, ofEngine, "").Rerun)
}

func oneLarge(i int, j *job.Job) {
	if i == 5 {
		j.MemPeak = 25 * job.GiB
	}
}

func TestAScriptThatDividesByTheArraysSizeIsNotSplit(t *testing.T) {
	s := advised(advice.Policy{}, tasks(10, func(i int, j *job.Job) { oneLarge(i, j); failing(2)(i, j) }), "#!/bin/bash\n./work $SLURM_ARRAY_TASK_ID $SLURM_ARRAY_TASK_COUNT\n")
	assert.Contains(t, s.RerunDoubt, "Line 2 reads SLURM_ARRAY_TASK_COUNT")
	assert.Nil(t, s.TwoSizes)
}

func TestTwoSizesHoldTheirTasks(t *testing.T) {
	s := advised(advice.Policy{}, tasks(10, func(i int, j *job.Job) { oneLarge(i, j); failing(8)(i, j) }), "")
	assert.Equal(t, "1 task needed far more than most: 7_5 (25 GiB).", s.OutlierSentence())
	require.NotNil(t, s.TwoSizes)
	assert.Equal(t, "--array=1-4,6,7,9,10 --mem=5G", s.TwoSizes.Small.Options)
	assert.Equal(t, "--array=5,8 --mem=30G", s.TwoSizes.Large.Options)
	assert.InDelta(t, 25*8*2, s.TwoSizes.SavedGiBHours, 0.1)

	busy := tasks(10, func(i int, j *job.Job) { oneLarge(i, j); jobtest.Took(j, 20*time.Hour, 16) })
	perCore := advised(advice.Policy{}, busy, "#!/bin/bash\n#SBATCH -c 16 --mem-per-cpu=2G -t 1-0\n./work\n")
	assert.Equal(t, "--array=1-4,6-10 --mem-per-cpu=320M", perCore.TwoSizes.Small.Options)

	assert.Nil(t, advised(advice.Policy{}, tasks(10, func(int, *job.Job) {}), "").TwoSizes)
	unfinished := append(tasks(10, oneLarge), job.Job{ID: "7_11", State: job.Running})
	assert.Nil(t, advised(advice.Policy{}, unfinished, "").TwoSizes)
}

func TestAListOfIndexesReadsBackTheSame(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		wanted := rapid.SliceOfNDistinct(rapid.IntRange(0, 40), 1, 30, rapid.ID).Draw(t, "indexes")
		var x indexes
		for _, index := range wanted {
			x = x.with(fmt.Sprint("7_", index))
		}
		var read []int
		for _, s := range indexesOf("7_[" + x.String() + "]") {
			for index := s.first; index <= s.last; index += s.step {
				read = append(read, index)
			}
		}
		require.Equal(t, slices.Sorted(slices.Values(wanted)), read)
	})
}

func FuzzIndexes(f *testing.F) {
	f.Add("7_[1-9:2,12%2]")
	f.Fuzz(func(t *testing.T, id string) {
		joined := indexesOf(id).joined()
		require.Equal(t, joined.count(), indexesOf("7_["+joined.String()+"]").count())
	})
}
