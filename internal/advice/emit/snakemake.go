package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

const snakemake8Header = `# A Snakemake profile from jobcoach. Save it as jobcoach/config.yaml, and run:
#   snakemake --workflow-profile jobcoach ...
# If you have a profile with these keys already, merge these into it.
# A job that fails is tried again, with more memory and time.
`

const snakemake7Header = `# A Snakemake profile from jobcoach. Save it as jobcoach/config.yaml, and run:
#   snakemake --profile jobcoach ...
# If you have a profile already, add these keys to it. A --cluster command must
# pass on {threads}, {resources.mem_mb} and {resources.runtime}.
# Snakemake 7 takes only numbers here. For memory that grows on a retry, remove
# a rule's mem_mb below, run with --retries 2, and write in the rule:
`

func writeSnakemake(b *strings.Builder, rules []Rule) {
	var profile yaml.MapSlice
	if slices.ContainsFunc(rules, func(r Rule) bool { return r.IsSnakemake8 }) {
		b.WriteString(snakemake8Header)
		profile = profileFor8(rules)
	} else {
		b.WriteString(snakemake7Header)
		for _, r := range rules {
			if r.Mem > 0 {
				fmt.Fprintf(b, "#   %s: mem_mb=lambda wildcards, attempt: %s\n", r.Name, r.growingMemory())
			}
		}
		profile = profileFor7(rules)
	}
	written, _ := yaml.MarshalWithOptions(profile, yaml.IndentSequence(true)) // Names and numbers cannot fail.
	b.Write(written)
}

// resources returns a rule's settings, given how its memory and time are written.
func (r Rule) resources(memory, runtime any) (all yaml.MapSlice) {
	if r.Mem > 0 {
		// The Slurm executor would take a rule's own mem_mb_per_cpu first.
		all = append(all, yaml.MapItem{Key: "mem_mb", Value: memory}, yaml.MapItem{Key: "mem_mb_per_cpu", Value: 0})
	}
	if r.Time > 0 {
		all = append(all, yaml.MapItem{Key: "runtime", Value: runtime})
	}
	return all
}

func (r Rule) growingMemory() string { return growing(r.Mem.In(job.MiB), int64(r.MaxMem/job.MiB)) }

// growing is a Python expression.
func growing(first, most int64) string {
	if most > 0 && first*attempts > most {
		return fmt.Sprintf("min(attempt * %d, %d)", first, max(most, first))
	}
	return fmt.Sprintf("attempt * %d", first)
}

func profileFor8(rules []Rule) yaml.MapSlice {
	var threads, resources yaml.MapSlice
	for _, r := range rules {
		if r.Cores > 0 {
			threads = append(threads, yaml.MapItem{Key: r.Name, Value: r.Cores})
		}
		if own := r.resources(r.growingMemory(), growing(int64(advice.Minutes(r.Time)), int64(r.MaxTime/60))); own != nil {
			resources = append(resources, yaml.MapItem{Key: r.Name, Value: own})
		}
	}
	return append(yaml.MapSlice{{Key: "retries", Value: attempts - 1}}, sections(threads, resources)...)
}

// profileFor7 has lists, which every release reads. Maps came late in 7.
func profileFor7(rules []Rule) yaml.MapSlice {
	var threads, resources []string
	for _, r := range rules {
		if r.Cores > 0 {
			threads = append(threads, fmt.Sprintf("%s=%d", r.Name, r.Cores))
		}
		for _, one := range r.resources(r.Mem.In(job.MiB), advice.Minutes(r.Time)) {
			resources = append(resources, fmt.Sprintf("%s:%s=%d", r.Name, one.Key, one.Value))
		}
	}
	return sections(threads, resources)
}

func sections[List ~[]T, T any](threads, resources List) (profile yaml.MapSlice) {
	if len(threads) > 0 {
		profile = append(profile, yaml.MapItem{Key: "set-threads", Value: threads})
	}
	if len(resources) > 0 {
		profile = append(profile, yaml.MapItem{Key: "set-resources", Value: resources})
	}
	return profile
}
