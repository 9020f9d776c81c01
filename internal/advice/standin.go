package advice

import (
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

// ScriptLost goes with the lines of Directives, which would do nothing above an older line.
const ScriptLost = "Its script is not known: where it sets these already, change the values there and keep the rest."

// Directives returns the lines that would make the changes, for a job whose script is
// lost. The scheduler may be "", and the job's id then tells.
func Directives(scheduler directive.Dialect, j job.Job, to job.Advice) []job.Edit {
	return newLines(Rewrite(standIn(scheduler, j), j, to))
}

// WithDirectives is WithEdits for a job whose script is lost.
func WithDirectives(a job.Advice, j job.Job, scheduler directive.Dialect) job.Advice {
	a = withEdits(a, j, standIn(scheduler, j))
	a.Edits = newLines(a.Edits)
	a.Overridden = false
	a.Instead = strings.TrimSpace(a.Instead + " " + ScriptLost)
	return a
}

func newLines(edits []job.Edit) []job.Edit {
	for i, edit := range edits {
		edits[i] = job.Edit{After: edit.After}
	}
	return edits
}

// standIn is a script with a job's layout.
func standIn(d directive.Dialect, j job.Job) *script.Script {
	if d != directive.Torque && j.ID != job.ShortID(j.ID) {
		d = directive.PBS
	} else if d == "" {
		d = directive.Slurm
	}
	nodes := max(len(j.Nodes), 1)
	cores := max(j.CoresChosen(), 1)
	each := (cores + nodes - 1) / nodes
	var layout string
	switch {
	case d == directive.PBS:
		layout = fmt.Sprintf("#PBS -l select=%d:ncpus=%d", nodes, each)
		if j.Mem > 0 {
			layout += ":mem=" + d.Size(j.Mem/job.Bytes(nodes))
		}
		if j.GPUs > 0 {
			layout += fmt.Sprint(":ngpus=", ceilDiv(j.GPUs, nodes))
		}
	case d == directive.Torque:
		layout = fmt.Sprintf("#PBS -l nodes=%d:ppn=%d", nodes, each)
		if j.GPUs > 0 {
			layout += fmt.Sprint(":gpus=", ceilDiv(j.GPUs, nodes))
		}
	case nodes > 1:
		layout = fmt.Sprintf("#SBATCH --nodes=%d\n#SBATCH --ntasks=%d", nodes, cores)
	}
	s, _ := script.Parse([]byte("#!/bin/sh\n"+layout+"\n"), script.Submitted{Dialect: d})
	return s
}
