// Package workload finds one owner's runs of the same work.
package workload

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
)

// unnamed are the names that schedulers give, which say nothing of the work.
var unnamed = []string{"wrap", "sbatch", "stdin", "bash", "sh", "interactive", "allocation"}

// Family drops the numbers from a job's name, so that run-7 is like run-12. A name
// that says nothing gives "".
func Family(name string) string {
	family := strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	switch {
	case slices.Contains(unnamed, family) || job.IsRunID(name):
		return ""
	case family == "" || family == "exe": // a workload trace numbers its programs
		return name
	}
	return family
}

// FamilyOf goes by the rule of a pipeline's job, whose name has its sample or its run.
func FamilyOf(j *job.Job) string { return Family(j.Title()) }

// MayOverlap is false for two scripts that are known to share no program.
func MayOverlap(work, other string) bool {
	if work == "" || other == "" || strings.Contains(work+other, "#") {
		return true
	}
	programs := strings.Split(work, ", ")
	return slices.ContainsFunc(strings.Split(other, ", "), func(program string) bool { return slices.Contains(programs, program) })
}

// JobOf returns the job that a script would become. The path names a job that the
// script does not.
func JobOf(s *script.Script, path string, now time.Time) job.Job {
	r := s.Submission.Request
	j := job.Job{Name: cmp.Or(r.Name, filepath.Base(path)), Work: s.Work(), Submit: now, Queue: r.Queue, GPUs: r.GPUs, Mem: r.Mem, TimeLimit: r.Time}
	if !r.CoresOpen {
		j.Cores = max(r.Cores, 1)
	}
	return j
}
