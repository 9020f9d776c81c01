package array

import (
	"cmp"
	"fmt"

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

// AddTwoSizes asks what the array would be told without its outliers.
func (s *Summary) AddTwoSizes(p advice.Policy, whole *advice.Recommendation, scripts advice.Scripts) {
	const maxShare = 0.2
	hasAllTasks := s.IsOver() && len(s.ended) == s.Tasks
	if !hasAllTasks || s.OutlierCount == 0 || float64(s.OutlierCount) > maxShare*float64(s.Tasks) {
		return
	}
	source, _ := p.Parse(scripts(whole.Job))
	if whole.Pipeline.Engine != "" || subsetDoubt(source) != "" {
		return
	}
	usual := make([]*job.Job, 0, len(s.ended))
	var small, large indexes
	var hours float64
	for i, task := range s.ended {
		// A task that failed may have been a large one, had it gone on.
		if s.isOutlier[i] || task.State != job.Completed {
			large = large.with(task.ID)
			continue
		}
		small = small.with(task.ID)
		usual = append(usual, task)
		hours += float64(task.Elapsed.Value) / 3600
	}
	if 2*len(usual) < s.Tasks {
		return
	}
	ofUsual := advice.Evaluate(p, workload.OfRuns(usual), scripts)
	sizes := TwoSizes{Small: Size{Count: len(usual), Tasks: small.String()}, Large: Size{Count: s.Tasks - len(usual), Tasks: large.String()}}
	lessMem, moreMem := ofUsual.NextMem(), whole.NextMem()
	if lessMem > 0 && 2*lessMem <= moreMem {
		sizes.Small.Mem, sizes.Large.Mem = lessMem, moreMem
		sizes.SavedGiBHours = float64(moreMem-lessMem) / float64(job.GiB) * hours
	}
	// The time of the usual tasks was worked out for their own cores.
	hasSameCores := nextCores(&ofUsual) <= nextCores(whole)
	lessTime, moreTime := nextTime(&ofUsual), nextTime(whole)
	if lessTime > 0 && 2*lessTime <= moreTime && hasSameCores {
		sizes.Small.Time, sizes.Large.Time = lessTime, moreTime
		sizes.SavedLimitHours = float64(moreTime-lessTime) / 3600 * float64(len(usual))
	}
	if sizes.Small.Mem == 0 && sizes.Small.Time == 0 {
		return
	}
	if dialect := dialectOf(p, &whole.Job, source); dialect == directive.Slurm {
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
