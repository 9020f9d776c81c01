package array

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/edit"
)

// TwoSizes is a smaller request for most tasks. The few others keep the recommendation.
type TwoSizes struct {
	Small Size `json:"small"`
	Large Size `json:"large"`
	// The savings are against the large size for all, in this array's run.
	SavedGiBHours   float64 `json:"saved_gib_hours,omitempty"`
	SavedLimitHours float64 `json:"saved_limit_hours,omitempty"`
}

// Size has only the resources in which the two differ.
type Size struct {
	Count int         `json:"count"`
	Tasks string      `json:"tasks"`
	Mem   job.Bytes   `json:"mem_bytes,omitempty"`
	Time  job.Seconds `json:"time_seconds,omitempty"`
	// Options are those of sbatch, and are left out elsewhere.
	Options string `json:"options,omitempty"`
}

// Advise adds what to submit next, from the whole array's recommendation.
// An engine submits its own tasks again, and sizes them by its rules.
func (s *Summary) Advise(p advice.Policy, whole *advice.Recommendation, scripts advice.Scripts) {
	if whole.Pipeline.Engine != "" || len(s.failed)+s.OutlierCount == 0 {
		return
	}
	source, _ := p.Parse(scripts(whole.Job)) // What is no script is as good as lost.
	dialect := dialectOf(p, &whole.Job, source)
	if len(s.failed) > 0 {
		s.Rerun = selection(s.failed, dialect, source)
		s.RerunDoubt = subsetDoubt(source)
	}
	if subsetDoubt(source) == "" {
		s.addTwoSizes(p, whole, scripts, dialect, source)
	}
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

// addTwoSizes asks what the array would be told without its outliers.
func (s *Summary) addTwoSizes(p advice.Policy, whole *advice.Recommendation, scripts advice.Scripts, dialect directive.Dialect, source *script.Script) {
	const maxShare = 0.2
	hasAllTasks := s.IsOver() && len(s.ended) == s.Tasks
	if !hasAllTasks || s.OutlierCount == 0 || float64(s.OutlierCount) > maxShare*float64(s.Tasks) {
		return
	}
	var usual []*job.Job
	var small, large indexes
	var hours float64
	for i, task := range s.ended {
		// A task that failed may have been a large one, had it gone on.
		if s.isOutlier[i] || task.State != job.Completed {
			large = append(large, indexesOf(task.ID)...)
			continue
		}
		small = append(small, indexesOf(task.ID)...)
		usual = append(usual, task)
		hours += float64(task.Elapsed.Value) / 3600
	}
	if 2*len(usual) < s.Tasks {
		return
	}
	ofUsual := advice.Evaluate(p, workload.OfRuns(usual), scripts)
	sizes := TwoSizes{Small: Size{Count: len(usual), Tasks: small.String()}, Large: Size{Count: s.Tasks - len(usual), Tasks: large.String()}}
	if less, more := ofUsual.NextMem(), whole.NextMem(); less > 0 && 2*less <= more {
		sizes.Small.Mem, sizes.Large.Mem = less, more
		sizes.SavedGiBHours = float64(more-less) / float64(job.GiB) * hours
	}
	// The time of the usual tasks was worked out for their own cores.
	hasSameCores := nextCores(&ofUsual) <= nextCores(whole)
	if less, more := nextTime(&ofUsual), nextTime(whole); less > 0 && 2*less <= more && hasSameCores {
		sizes.Small.Time, sizes.Large.Time = less, more
		sizes.SavedLimitHours = float64(more-less) / 3600 * float64(len(usual))
	}
	if sizes.Small.Mem == 0 && sizes.Small.Time == 0 {
		return
	}
	if dialect == directive.Slurm {
		memory := memoryOptionOf(p, whole, source)
		sizes.Small.Options = selection(small, dialect, source) + sizes.Small.options(memory)
		sizes.Large.Options = selection(large, dialect, source) + sizes.Large.options(memory)
	}
	s.TwoSizes = &sizes
}

func nextTime(r *advice.Recommendation) job.Seconds { return cmp.Or(r.Time, r.Job.TimeLimit) }

func nextCores(r *advice.Recommendation) int { return cmp.Or(r.Cores, r.Job.CoresChosen()) }

// memoryOption is how a script asks for memory, and for how many nodes, cores or GPUs.
type memoryOption struct {
	name  string
	times int
}

// memoryOptionOf reads the script as it is to be, since sbatch refuses two kinds of option together.
func memoryOptionOf(p advice.Policy, whole *advice.Recommendation, source *script.Script) memoryOption {
	perNode := memoryOption{"mem", cmp.Or(whole.Nodes, len(whole.Job.Nodes))}
	if source == nil {
		return perNode
	}
	edited, err := p.Parse(job.Detail{Script: edit.Apply(source, whole.Edits)})
	switch {
	case err == nil && edited.Submission.Has("mem-per-cpu"):
		return memoryOption{"mem-per-cpu", nextCores(whole)}
	case err == nil && edited.Submission.Has("mem-per-gpu"):
		return memoryOption{"mem-per-gpu", cmp.Or(whole.GPUs, whole.Job.GPUs)}
	}
	return perNode
}

func (s Size) options(memory memoryOption) (options string) {
	each := (s.Mem / job.Bytes(max(memory.times, 1))).RoundUp(job.MiB)
	if each > 0 && each%job.GiB == 0 {
		options += fmt.Sprintf(" --%s=%dG", memory.name, each.In(job.GiB))
	} else if each > 0 {
		options += fmt.Sprintf(" --%s=%dM", memory.name, each.In(job.MiB))
	}
	if minutes := advice.Minutes(s.Time); minutes > 0 {
		options += fmt.Sprintf(" --time=%d:%02d:00", minutes/60, minutes%60)
	}
	return options
}
