package diagnose

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/lint"
)

func explain(j job.Job, log, script string) *Diagnosis {
	j.Failure = new(OfJob(&j, []Excerpt{{Path: "1.out", Head: []byte(log)}}, nil))
	return Explain(&j, script, lint.Options{})
}

func TestEditsAndFindings(t *testing.T) {
	const noGPU = "RuntimeError: No CUDA GPUs are available"
	for _, c := range []struct {
		log, script string
		gpus        int
		after, rule string
	}{
		{log: noGPU, script: "#SBATCH -t 60\npython t.py", after: "#SBATCH --gres=gpu:1"},
		{log: noGPU, script: "#PBS -l select=1:ncpus=4\npython t.py", after: "#PBS -l select=1:ncpus=4:ngpus=1"},
		{log: noGPU, script: "#PBS -l nodes=1:ppn=4\npython t.py", after: "#PBS -l nodes=1:ppn=4:gpus=1"},
		{log: noGPU, script: "#SBATCH --gres=gpu:1\napptainer exec a.sif python t.py", gpus: 1, after: "apptainer exec --nv a.sif python t.py"},
		{log: noGPU, script: "#SBATCH -t 60\ndate\n#SBATCH --gres=gpu:1\npython t.py", rule: "directive-after-command"},
		{
			log: "CondaError: Run 'conda init' before 'conda activate'\nModuleNotFoundError: No module named 'a'", script: "#SBATCH -t 60\n  conda activate lab\npython t.py",
			after: `  eval "$(conda shell.bash hook)" && conda activate lab`, rule: "conda-without-hook",
		},
		{log: "python: can't open file 't.py': [Errno 2] No such file or directory", script: "#PBS -l walltime=1:00:00\n./solve in.txt", after: `cd "$PBS_O_WORKDIR"`, rule: "missing-workdir"},
		{log: "line 3: module: command not found", script: "#SBATCH -t 60\nmodule load r", after: "#!/bin/bash -l"},
		// A mistake that has nothing to do with the failure is left to the linter.
		{log: "cp: No space left on device", script: "#SBATCH -t 60\nconda activate lab\ncp a b"},
	} {
		d := explain(job.Job{State: job.Failed, GPUs: c.gpus}, c.log, "#!/bin/bash\n"+c.script+"\n")
		var after, rule string
		for _, e := range d.Edits {
			after += e.After
		}
		if len(d.Findings) > 0 {
			rule = d.Findings[0].Rule
		}
		assert.Equal(t, c.after, after, c.script)
		if c.rule != "" || c.after == "" {
			assert.Equal(t, c.rule, rule, c.script)
		}
	}
}

func TestAFatalErrorWithExitCode0IsPointedOut(t *testing.T) {
	const script = "#!/bin/bash\n#SBATCH -t 60\npython t.py\necho done\n"
	d := explain(job.Job{State: job.Completed}, "KeyError: 'a'\ndone", script)
	require.NotNil(t, d)
	assert.Equal(t, []any{job.CauseException, "exit code 0"}, []any{d.Cause, d.Ending()})
	assert.Contains(t, d.Meaning, "It counts as completed")
	assert.Contains(t, d.Fix, "set -e")
	assert.Nil(t, explain(job.Job{State: job.Completed}, "UserWarning: CUDA out of memory\ndone", script))
}

func TestAJobThatHungAfterAnErrorIsNotToldToAskForMoreTime(t *testing.T) {
	const limit = "slurmstepd: error: *** JOB 1 ON n1 CANCELLED AT 2024-01-01T00:00:00 DUE TO TIME LIMIT ***"
	j := job.Job{State: job.Timeout, TimeLimit: 3600}
	for log, want := range map[string]string{limit: "Ask for a time limit of 2 h", "KeyError: 'a'\n" + limit: "See to that error first"} {
		d := explain(j, log, "")
		d.AddRequest(&j, job.Recommended{Time: 7200}, nil)
		assert.Equal(t, job.CauseTimeout, d.Cause)
		assert.Contains(t, d.Fix, want)
	}
}

func TestOnlyALackOfTheJobsOwnMemoryAsksForMore(t *testing.T) {
	for log, want := range map[string]bool{"MemoryError": true, "java.lang.OutOfMemoryError: Java heap space": false, "torch.OutOfMemoryError: CUDA out of memory.": false} {
		j := job.Job{State: job.Failed}
		j.Failure = new(OfJob(&j, []Excerpt{{Head: []byte(log)}}, nil))
		assert.Equal(t, want, j.RanOutOfMemory(), log)
	}
}

func TestTheLastTasksOfAnArrayThatHitTheirLimitAreNoStorm(t *testing.T) {
	start := time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)
	var runs []*job.Job
	for i := range 112 {
		run := &job.Job{State: job.Completed, Start: start, End: start.Add(time.Hour)}
		if i >= 100 {
			run.State, run.End = job.Timeout, start.Add(2*time.Hour)
		}
		runs = append(runs, run)
	}
	assert.Nil(t, StormIn(runs))
	assert.Equal(t, 12, StormIn(runs[95:]).Jobs)
}
