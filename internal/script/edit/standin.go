package edit

import (
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

// StandIn returns a script with the layout of a job whose own is lost.
// The scheduler may be "", and the job's record then tells.
func StandIn(scheduler directive.Dialect, j job.Job) *script.Script {
	scheduler = schedulerOf(j, scheduler)
	source := "#!/bin/sh\n" + layoutOf(j, scheduler) + "\n"
	s, _ := script.Parse([]byte(source), script.Submitted{Dialect: scheduler}) // Only an empty or binary file fails.
	return s
}

func schedulerOf(j job.Job, installed directive.Dialect) directive.Dialect {
	switch {
	case strings.HasPrefix(j.Layout, "nodes="), strings.HasPrefix(j.Layout, "procs="):
		return directive.Torque
	case strings.HasPrefix(j.Layout, "select="):
		return directive.PBS
	case installed != directive.Torque && j.ID != job.ShortID(j.ID):
		return directive.PBS
	case installed == "":
		return directive.Slurm
	}
	return installed
}

func layoutOf(j job.Job, scheduler directive.Dialect) string {
	if j.Layout != "" {
		return "#PBS -l " + j.Layout
	}
	nodes := max(len(j.Nodes), 1)
	cores := max(j.CoresChosen(), 1)
	coresEach := job.CeilDiv(cores, nodes)
	gpusEach := job.CeilDiv(j.GPUs, nodes)
	layout := ""
	gpus := ""
	switch scheduler {
	case directive.PBS:
		layout = fmt.Sprintf("#PBS -l select=%d:ncpus=%d", nodes, coresEach)
		gpus = ":ngpus="
		if j.Mem > 0 {
			layout += ":mem=" + scheduler.Size(j.Mem/job.Bytes(nodes))
		}
	case directive.Torque:
		layout = fmt.Sprintf("#PBS -l nodes=%d:ppn=%d", nodes, coresEach)
		gpus = ":gpus="
	default:
		gpus = "\n#SBATCH --gres=gpu:"
		if nodes > 1 {
			layout = fmt.Sprintf("#SBATCH --nodes=%d\n#SBATCH --ntasks=%d", nodes, cores)
		}
	}
	if j.GPUs > 0 {
		layout += fmt.Sprint(gpus, gpusEach)
	}
	return layout
}
