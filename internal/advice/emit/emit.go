// Package emit writes recommendations in the form that a workflow engine reads.
package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

// Rule is what one rule or process should ask for. Only what is to change is set.
type Rule struct {
	// Name is safe in either language, as that of a job.Pipeline is.
	Name  string      `json:"name"`
	Cores int         `json:"cores,omitempty"`
	Mem   job.Bytes   `json:"mem_bytes,omitempty"`
	Time  job.Seconds `json:"time_seconds,omitempty"`
	// MaxMem and MaxTime bound a retry, where the queue's limits are known.
	MaxMem  job.Bytes   `json:"max_mem_bytes,omitempty"`
	MaxTime job.Seconds `json:"max_time_seconds,omitempty"`
	// IsSnakemake8 says that its engine takes expressions in a profile.
	IsSnakemake8 bool `json:"snakemake8,omitempty"`
}

// RuleOf returns nil where an engine's settings cannot make the change.
func RuleOf(p job.Pipeline, r *advice.Recommendation) *Rule {
	request := r.PipelineRequest()
	rule := Rule{Name: p.Rule, Cores: request.Cores, Mem: request.Mem, Time: request.Time, IsSnakemake8: p.IsSnakemake8}
	if p.Work() == "" || p.IsGroup || !rule.hasChange() {
		return nil
	}
	rule.MaxMem = r.Ceiling.Mem / job.Bytes(max(len(r.Job.Nodes), 1))
	rule.MaxTime = r.Ceiling.Time
	return &rule
}

func (r Rule) hasChange() bool { return r.Cores > 0 || r.Mem > 0 || r.Time > 0 }

// attempts is how often a job is tried, each time with more.
const attempts = 3

// File returns a profile or a config file. A name that comes twice, from two clusters or users, is an error.
func File(engine job.Engine, rules []Rule) (string, error) {
	rules = slices.SortedFunc(slices.Values(rules), func(a, b Rule) int { return cmp.Compare(a.Name, b.Name) })
	for i, r := range rules {
		if (job.Pipeline{Engine: engine, Rule: r.Name}).Work() == "" {
			return "", fmt.Errorf("%q cannot be the name of a rule", r.Name)
		}
		if i > 0 && r.Name == rules[i-1].Name {
			return "", fmt.Errorf("%s ran for several users or on several clusters; choose one, with --user or -M", r.Name)
		}
	}
	var b strings.Builder
	if engine == job.Nextflow {
		writeNextflow(&b, rules)
	} else {
		writeSnakemake(&b, rules)
	}
	return b.String(), nil
}
