package rerun

import (
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/shell"
)

var taskIndexes = strings.Fields("SLURM_ARRAY_TASK_ID PBS_ARRAY_INDEX PBS_ARRAYID")

// checkOtherTasks looks for a file that every task of an array changes. The other tasks go on
// while this one starts again, so it would undo or repeat what they rely on.
func (c *checker) checkOtherTasks(s *script.Script) {
	isTask := strings.ContainsAny(c.ID, "_[")
	if !isTask || !s.Mentions(taskIndexes...) {
		return
	}
	shared := c.pathsOfAnotherTask()
	for _, e := range c.effects {
		switch {
		case !e.isChange() || e.action == makes:
		case !shared[e.path] || e.mayDependOnTask():
		case e.action == writes:
			c.doubt(e.place, "writes %s, which the array's other tasks may be using", e.file)
		default:
			c.danger(e.place, "changes %s, which the array's other tasks use too", e.file)
		}
	}
}

// mayDependOnTask is true of a path with an unknown part, such as a sample's name from a list.
func (f file) mayDependOnTask() bool {
	return strings.Contains(strings.ReplaceAll(f.path, shell.Glob, ""), shell.Unknown)
}

// pathsOfAnotherTask follows the script with another index and job id.
func (c *checker) pathsOfAnotherTask() map[string]bool {
	const another = "987654321"
	other := &checker{Job: c.Job, read: map[string]bool{}}
	other.OnDisk = false
	variables := c.variables()
	for _, name := range slices.Concat(taskIndexes, []string{"SLURM_JOB_ID", "SLURM_JOBID", "PBS_JOBID"}) {
		variables[name] = another
	}
	s, err := other.parse(c.Detail.Script, variables, nil)
	if err != nil {
		return nil
	}
	other.follow(s, "its script")
	paths := map[string]bool{}
	for _, e := range other.effects {
		paths[e.path] = true
	}
	return paths
}
