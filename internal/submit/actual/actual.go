// Package actual rebuilds the options of a submission whose command line is lost, from what its
// job got. A script is then not blamed for a directive that an option replaced.
package actual

import (
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/lint"
)

// SbatchArgs returns options for each number that a job has, and its script does not ask for.
func SbatchArgs(asked, got lint.Request) (args []string) {
	add := func(format string, asked, got, unit int64) {
		if got > 0 && got/unit != asked/unit {
			args = append(args, fmt.Sprintf(format, got/unit))
		}
	}
	const minute, mebibyte = 60, int64(job.MiB)
	add("--nodes=%d", int64(max(asked.Nodes, 1)), int64(got.Nodes), 1)
	add("--ntasks=%d", int64(max(asked.Tasks, 1)), int64(got.Tasks), 1)
	add("--cpus-per-task=%d", int64(max(asked.CPUsPerTask, 1)), int64(got.CPUsPerTask), 1)
	// Slurm rounds a limit up to minutes.
	add("--time=0:%d:00", asked.TimeSeconds+minute-1, got.TimeSeconds, minute)
	if asked.MemPerCPUBytes == 0 {
		add("--mem=%dM", asked.MemPerNodeBytes, got.MemPerNodeBytes, mebibyte)
	}
	if asked.MemPerNodeBytes == 0 {
		add("--mem-per-cpu=%dM", asked.MemPerCPUBytes, got.MemPerCPUBytes, mebibyte)
	}
	if got.GPUs > 0 && got.GPUs != asked.GPUs {
		args = append(args, fmt.Sprintf("--gres=gpu:%d", max(got.GPUs/max(got.Nodes, 1), 1)))
	}
	return args
}

// IsArtefact reports whether a finding may be about how the rebuilt options are written.
func IsArtefact(f lint.Finding) bool {
	return f.Rule == "conflicting-options" || f.Rule == "directive-bad-option" && f.Line == 0
}

// ArgsOfJob is SbatchArgs, or its like for qsub, for a job of which only the scheduler's totals are known.
func ArgsOfJob(written lint.Report, j *job.Job) []string {
	asked := written.Request
	if written.Scheduler != "slurm" {
		return qsubArgs(asked, j)
	}
	nodes := max(len(j.Nodes), asked.Nodes, 1)
	got := lint.Request{
		Nodes: len(j.Nodes), GPUs: j.GPUs, TimeSeconds: int64(j.TimeLimit),
		MemPerNodeBytes: int64(j.Mem) / int64(nodes),
	}
	if asked.MemPerCPUBytes > 0 {
		got.MemPerCPUBytes = int64(j.Mem) / int64(max(j.Cores, 1))
	}
	if cores := j.CoresChosen(); cores != asked.Cores {
		got.CPUsPerTask = cores / max(asked.Tasks, nodes)
	}
	return SbatchArgs(asked, got)
}

func qsubArgs(asked lint.Request, j *job.Job) (args []string) {
	if j.TimeLimit > 0 && int64(j.TimeLimit) != asked.TimeSeconds {
		args = append(args, fmt.Sprintf("-lwalltime=0:0:%d", int64(j.TimeLimit)))
	}
	hasOtherMemory := j.Mem > 0 && int64(j.Mem) != asked.MemBytes
	hasOtherSize := j.Cores != max(asked.Cores, 1) || j.GPUs != asked.GPUs || hasOtherMemory
	if hasOtherSize && j.Layout != "" {
		args = append(args, "-l"+j.Layout)
	}
	if hasOtherMemory && !strings.Contains(j.Layout, "mem=") {
		args = append(args, fmt.Sprintf("-lmem=%db", int64(j.Mem)))
	}
	return args
}
