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
# A rule that sets mem="…" or mem_mb_per_cpu may keep that; let it use mem_mb.
# A job that fails is tried again, with more memory and time.
`

const snakemake7Header = `# A Snakemake profile from jobcoach. Save it as jobcoach/config.yaml, and run:
#   snakemake --profile jobcoach ...
# If you have a profile already, add these keys to it. A --cluster command must
# pass on {threads}, {resources.mem_mb} and {resources.runtime}.
# A rule that sets mem="…" or mem_mb_per_cpu may keep that; let it use mem_mb.
# Snakemake 7 takes only numbers here. For memory that grows on a retry, remove
# a rule's memory below, run with --retries 2, and write in the rule:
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
				fmt.Fprintf(b, "#   %s: mem_mb=lambda wildcards, attempt: %s\n", r.Name, growing(r.Mem.In(job.MiB), int64(r.MaxMem/job.MiB)))
			}
		}
		profile = profileFor7(rules)
	}
	written, _ := yaml.MarshalWithOptions(profile, yaml.IndentSequence(true)) // Names and numbers cannot fail.
	b.Write(written)
}

// resources returns a rule's settings, given how to write an amount that has a bound.
func (r Rule) resources(write func(first, most int64) any) (all yaml.MapSlice) {
	mem, maxMem := r.Mem.In(job.MiB), int64(r.MaxMem/job.MiB)
	if mem > 0 {
		all = append(all, yaml.MapItem{Key: "mem_mb", Value: write(mem, maxMem)})
	}
	// The Slurm executor takes this first, so a rule's own would shrink the memory with the threads.
	if cores := int64(r.Cores); mem > 0 && cores > 0 {
		all = append(all, yaml.MapItem{Key: "mem_mb_per_cpu", Value: write((mem+cores-1)/cores, maxMem/cores)})
	}
	if r.Time > 0 {
		all = append(all, yaml.MapItem{Key: "runtime", Value: write(int64(advice.Minutes(r.Time)), int64(r.MaxTime/60))})
	}
	return all
}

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
		if own := r.resources(func(first, most int64) any { return growing(first, most) }); own != nil {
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
		for _, one := range r.resources(func(first, _ int64) any { return first }) {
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
