package array

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

func inWords[T ~string](name T) string {
	return text.Visible(strings.ReplaceAll(string(name), "_", " "))
}

// Counts says how many tasks are in each state, as in "10 tasks: 8 completed, 2 failed".
func (s *Summary) Counts() string {
	states := slices.SortedFunc(maps.Keys(s.States), func(a, b job.State) int {
		return cmp.Or(cmp.Compare(s.States[b], s.States[a]), cmp.Compare(a, b))
	})
	var parts []string
	for _, state := range states {
		parts = append(parts, fmt.Sprint(s.States[state], " ", inWords(state)))
	}
	return text.Count(s.Tasks, "task") + ": " + strings.Join(parts, ", ")
}

// FailedCount leaves out the tasks that were cancelled.
func (s *Summary) FailedCount() (count int) {
	for _, f := range s.Failures {
		count += f.Count
	}
	return count
}

// Label names the cause.
func (f Failure) Label() string {
	if f.Cause == job.CauseUnknown {
		return "cause unknown"
	}
	return inWords(f.Cause)
}

// FewTasks is the start of the list of tasks.
func (f Failure) FewTasks() string {
	const maxLength = 50
	if len(f.Tasks) <= maxLength {
		return f.Tasks
	}
	return f.Tasks[:strings.LastIndexByte(f.Tasks[:maxLength], ',')+1] + "…"
}

// Needs says what the task needed.
func (o Outlier) Needs() string {
	bound := func(isKilled bool) string {
		if isKilled {
			return "over "
		}
		return ""
	}
	var needs []string
	if o.Mem > 0 {
		needs = append(needs, bound(o.State == job.OutOfMemory)+o.Mem.String())
	}
	if o.Time > 0 {
		needs = append(needs, bound(o.State == job.Timeout)+o.Time.String())
	}
	return strings.Join(needs, ", ")
}

// OutlierSentence names the greatest outliers, or is "".
func (s *Summary) OutlierSentence() string {
	const maxNamed = 3
	if s.OutlierCount == 0 {
		return ""
	}
	var named []string
	for _, o := range s.Outliers[:min(len(s.Outliers), maxNamed)] {
		named = append(named, fmt.Sprintf("%s (%s)", text.Visible(o.ID), o.Needs()))
	}
	such := ":"
	if s.OutlierCount > maxNamed {
		such = ", such as"
	}
	return fmt.Sprintf("%s needed far more than most%s %s.", text.Count(s.OutlierCount, "task"), such, strings.Join(named, ", "))
}

// Row is one resource of the tasks, in words. What is unknown is "".
type Row struct{ Resource, Requested, Median, Most string }

// Rows takes any of the array's tasks, for its request.
func (s *Summary) Rows(task job.Job) []Row {
	row := func(resource string, requested float64, u Use, write func(float64) string) Row {
		r := Row{Resource: resource}
		if requested != 0 {
			r.Requested = write(requested)
		}
		if u.Tasks > 0 {
			r.Median, r.Most = write(u.Median), write(u.Most)
		}
		if u.MostIsBound {
			r.Most = "over " + r.Most
		}
		return r
	}
	cores := row("Cores", float64(task.CoresChosen()), s.Cores, func(n float64) string { return fmt.Sprintf("%.1f", n) })
	cores.Requested = strings.TrimSuffix(cores.Requested, ".0")
	return []Row{
		cores,
		row("Memory", float64(task.Mem), s.Memory, func(n float64) string { return job.Bytes(n).String() }),
		row("Time", float64(task.TimeLimit), s.Time, func(n float64) string { return job.Seconds(n).String() }),
	}
}

// Offer says what two sizes would save.
func (t *TwoSizes) Offer() string {
	var savings []string
	if t.SavedGiBHours > 0 {
		savings = append(savings, fmt.Sprintf("%.0f GiB-hours of memory", t.SavedGiBHours))
	}
	if t.SavedLimitHours > 0 {
		savings = append(savings, fmt.Sprintf("%.0f hours of time limits", t.SavedLimitHours))
	}
	return "If each task will get the same input again, you can instead submit it in two sizes. That would have saved " + strings.Join(savings, " and ") + "."
}

// String is as in "986 tasks with 6 GiB".
func (s Size) String() string {
	return text.Count(s.Count, "task") + " with " + job.Recommended{Mem: s.Mem, Time: s.Time}.String()
}
