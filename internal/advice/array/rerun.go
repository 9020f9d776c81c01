package array

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

// AddRerun takes the whole array's recommendation. An engine submits its own tasks again.
func (s *Summary) AddRerun(p advice.Policy, whole *advice.Recommendation, scripts advice.Scripts) {
	if whole.Pipeline.Engine != "" || len(s.failed) == 0 {
		return
	}
	source, _ := p.Parse(scripts(whole.Job)) // What is no script is as good as lost.
	s.Rerun = selection(s.failed, dialectOf(p, &whole.Job, source), source)
	s.RerunDoubt = subsetDoubt(source)
}

func dialectOf(p advice.Policy, task *job.Job, source *script.Script) directive.Dialect {
	switch {
	case strings.Contains(task.ID, "_"):
		return directive.Slurm
	case p.Scheduler == directive.Torque || strings.HasPrefix(task.Layout, "nodes="):
		return directive.Torque
	case p.Scheduler == "" && source != nil && source.Submission.Dialect == directive.Torque:
		return directive.Torque
	}
	return directive.PBS
}

// selection returns the option that submits only some tasks. PBS takes one range of two
// or more to a submission, so there it is a loop; N-M:2 with M = N+1 is N alone.
func selection(tasks indexes, dialect directive.Dialect, source *script.Script) string {
	throttle := ""
	if source != nil && source.Submission.Array().AtOnce > 0 {
		throttle = fmt.Sprint("%", source.Submission.Array().AtOnce)
	}
	switch dialect {
	case directive.Slurm:
		return "--array=" + tasks.String() + throttle
	case directive.Torque:
		return "-t " + tasks.String() + throttle
	}
	var ranges []string
	for _, s := range tasks.joined() {
		if s.first == s.last {
			ranges = append(ranges, fmt.Sprintf("%d-%d:2", s.first, s.first+1))
		} else {
			ranges = append(ranges, fmt.Sprintf("%d-%d%s", s.first, s.last, throttle))
		}
	}
	if len(ranges) == 1 {
		return "-J " + ranges[0]
	}
	return "for tasks in " + strings.Join(ranges, " ") + "; do qsub -J $tasks SCRIPT; done"
}

// subsetDoubt finds a script that shares out its work by the size of the array.
func subsetDoubt(source *script.Script) string {
	if source == nil {
		return ""
	}
	for _, name := range []string{"SLURM_ARRAY_TASK_COUNT", "SLURM_ARRAY_TASK_MAX", "SLURM_ARRAY_TASK_MIN", "SLURM_ARRAY_TASK_STEP"} {
		isRead := func(line string) bool {
			return strings.Contains(line, name) && !strings.HasPrefix(strings.TrimSpace(line), "#")
		}
		if at := slices.IndexFunc(source.Lines, isRead); at >= 0 {
			return fmt.Sprintf("Line %d reads %s, which a part of the array would change. First write the whole array's value there.", at+1, name)
		}
	}
	return ""
}
