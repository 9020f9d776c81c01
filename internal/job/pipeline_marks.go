package job

import (
	"strings"

	"jobcoach/internal/text"
)

// What the engines leave in comments, command lines and scripts.
var (
	runID          = text.Pattern(`(^|_)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	ruleComment    = text.Pattern(`^rule_([\w.-]+?)(_wildcards_| |$)`)
	ruleLogFolder  = text.Pattern(`slurm_logs/(rule|group)_([\w.-]+)/`)
	ruleProperties = text.Pattern(`(?m)^# properties = \{"type": "(single|group)", "(?:rule|groupid)": "([\w.-]+)"`)
	allowedRule    = text.Pattern(`--allowed-rules ['"]*([\w.-]+)['"]* +--`)
	spawnedMode    = text.Pattern(`--mode ['"]*(2|remote)\b`)
	nextflowTask   = text.Pattern(`(?m)^(?:# NEXTFLOW TASK: |### name: ')([\w:]+)`)
)

// IsRunID reports whether a job's name is the random one that Snakemake gives all jobs of a run.
func IsRunID(name string) bool {
	const length = 36
	return len(name) >= length && name[len(name)-13] == '-' && runID().MatchString(name)
}

// PipelineInComment reads the comment of Snakemake's Slurm plug-in. At first that was the rule's bare name.
func PipelineInComment(name, comment string) Pipeline {
	p := Pipeline{Engine: Snakemake, IsSnakemake8: true}
	if strings.HasPrefix(comment, "rule_") {
		m := ruleComment().FindStringSubmatch(comment)
		if m != nil && (IsRunID(name) || m[2] == "_wildcards_") {
			p.Rule = m[1]
			return p
		}
	}
	if isRuleName(comment) && IsRunID(name) {
		p.Rule = comment
		return p
	}
	return Pipeline{}
}

// PipelineInScript recognises a script that an engine wrote, or the sbatch command that wraps one.
func PipelineInScript(source string) Pipeline {
	if strings.Contains(source, "nxf_main") {
		if m := nextflowTask().FindStringSubmatch(source); m != nil {
			// As in the job's name.
			return Pipeline{Engine: Nextflow, Rule: strings.ReplaceAll(m[1], ":", "_")}
		}
	}
	if !strings.Contains(source, "snakemake") && !strings.Contains(source, "# properties = ") {
		return Pipeline{}
	}
	mode := spawnedMode().FindStringSubmatch(source)
	p := Pipeline{Engine: Snakemake, IsSnakemake8: mode != nil && mode[1] == "remote" || strings.Contains(source, "--comment rule_")}
	m := ruleProperties().FindStringSubmatch(source)
	// A person's script may name that folder too, but not as its own log.
	if m == nil && (mode != nil || strings.HasPrefix(source, "sbatch ")) {
		m = ruleLogFolder().FindStringSubmatch(source)
	}
	if m != nil {
		p.IsGroup, p.Rule = m[1] == "group", m[2]
		return p
	}
	m = allowedRule().FindStringSubmatch(source)
	if m != nil && mode != nil {
		p.Rule = m[1]
		return p
	}
	return Pipeline{}
}
