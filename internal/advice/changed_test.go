package advice

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

// changedArray has three tasks that ran as submitted, and five that were given 2 of their 16 cores.
func changedArray() []job.Job {
	return jobtest.Daily(8, func(i int, j *job.Job) {
		j.ID, j.Submit = fmt.Sprint("1_", i), jobtest.March
		if i >= 3 {
			j.Original, j.Cores = j.Size(), 2
		}
	})
}

func evaluateWithScript(j job.Job, history []job.Job) Recommendation {
	return Evaluate(Policy{}, workload.Of(j, history), func(job.Job) job.Detail {
		return job.Detail{Script: "#!/bin/bash\n#SBATCH -c 16\n#SBATCH --mem=32G\n#SBATCH -t 1-0\n./align\n", Scheduler: "slurm"}
	})
}

func TestChangedTasksDoNotHideThatTheScriptAsksTooMuch(t *testing.T) {
	tasks := changedArray()
	for _, history := range [][]job.Job{tasks, tasks[3:]} {
		for _, asked := range []job.Job{history[0], tasks[7]} {
			r := evaluateWithScript(asked, history)
			assert.Equal(t, 2, r.Cores, asked.ID)
			assert.False(t, r.Overridden, asked.ID)
			assert.Contains(t, r.Edits, job.Edit{Line: 2, Before: "#SBATCH -c 16", After: "#SBATCH -c 2"})
		}
	}
}

func TestACutThatRanOutOfTimeIsNotAdvisedAgain(t *testing.T) {
	tasks := changedArray()
	tasks[7].State = job.Timeout
	jobtest.Took(&tasks[7], 24*time.Hour, 2)
	for _, asked := range []job.Job{tasks[0], tasks[7]} {
		r := evaluateWithScript(asked, tasks)
		assert.Zero(t, r.Cores, asked.ID)
		assert.Contains(t, r.Notes, "Job 1_7 was given fewer cores before it started, and ran out of time. So keep the cores.")
	}
}
