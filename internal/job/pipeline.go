package job

import "strings"

// Engine is a workflow engine that writes job scripts.
type Engine string

// The engines.
const (
	Snakemake Engine = "snakemake"
	Nextflow  Engine = "nextflow"
)

// Title is the engine's name in a sentence.
func (e Engine) Title() string {
	if e == Nextflow {
		return "Nextflow"
	}
	return "Snakemake"
}

// Pipeline says which part of a workflow a job ran. It is zero for a script that a person wrote.
type Pipeline struct {
	Engine Engine `json:"engine"`
	// Rule is the name of Snakemake's rule or Nextflow's process, or "" if that is lost.
	// It has only letters, digits, dots, dashes and underscores.
	Rule string `json:"rule,omitempty"`
	// IsGroup says that Rule names a group of Snakemake's rules, which ran as one job.
	IsGroup bool `json:"group,omitempty"`
	// IsSnakemake8 says that the engine is known to be that release or a later one.
	IsSnakemake8 bool `json:"-"`
}

// The beginnings of a pipeline's Work. They are stored, so none may change.
var workPrefixes = []struct {
	prefix string
	Pipeline
}{
	{"snakemake rule ", Pipeline{Engine: Snakemake}},
	{"snakemake 8 rule ", Pipeline{Engine: Snakemake, IsSnakemake8: true}},
	{"snakemake group ", Pipeline{Engine: Snakemake, IsGroup: true}},
	{"nextflow process ", Pipeline{Engine: Nextflow}},
}

// Work returns what a Job keeps of it, or "" if the rule is not known.
func (p Pipeline) Work() string {
	kind := Pipeline{Engine: p.Engine, IsGroup: p.IsGroup, IsSnakemake8: p.IsSnakemake8 && !p.IsGroup}
	for _, known := range workPrefixes {
		if known.Pipeline == kind && isRuleName(p.Rule) {
			return known.prefix + p.Rule
		}
	}
	return ""
}

// PipelineOfWork undoes Work.
func PipelineOfWork(work string) Pipeline {
	for _, known := range workPrefixes {
		if rule, has := strings.CutPrefix(work, known.prefix); has && isRuleName(rule) {
			known.Rule = rule
			return known.Pipeline
		}
	}
	return Pipeline{}
}

// Noun is what the engine calls Rule.
func (p Pipeline) Noun() string {
	switch {
	case p.Engine == Nextflow:
		return "process"
	case p.IsGroup:
		return "group"
	}
	return "rule"
}

func isRuleName(name string) bool {
	const maxLength = 256
	return name != "" && len(name) <= maxLength && !strings.ContainsFunc(name, isNotInRuleName)
}

func isNotInRuleName(r rune) bool {
	isLetter := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	isDigit := r >= '0' && r <= '9'
	return !isLetter && !isDigit && !strings.ContainsRune("_.-", r)
}

// Pipeline goes by what the job's script or comment said, and else by its name.
func (j *Job) Pipeline() Pipeline {
	if p := PipelineOfWork(j.Work); p.Engine != "" {
		return p
	}
	if rest, has := strings.CutPrefix(j.Name, "nf-"); has {
		return j.nextflowProcess(rest)
	}
	return snakemakeRule(j.Name)
}

// snakemakeRule reads the engine's own snakejob.RULE.7.sh, and the smk-RULE-WILDCARDS of common profiles.
func snakemakeRule(name string) Pipeline {
	var rule string
	if rest, has := strings.CutPrefix(name, "snakejob."); has {
		rest = strings.TrimSuffix(rest, ".sh")
		rule = rest[:max(strings.LastIndexByte(rest, '.'), 0)]
	} else if rest, has := strings.CutPrefix(name, "smk-"); has {
		var wildcards string
		var hasDash bool
		rule, wildcards, hasDash = strings.Cut(rest, "-")
		if !hasDash || wildcards != "" && !strings.Contains(wildcards, "=") {
			return Pipeline{}
		}
	}
	if !isRuleName(rule) {
		return Pipeline{}
	}
	return Pipeline{Engine: Snakemake, Rule: rule}
}

// nextflowProcess reads PROCESS_(TAG). A process that runs once has no tag, and is told from a
// person's nf-rnaseq by nf-core's capitals. For PBS, Nextflow drops the brackets and cuts the name.
func (j *Job) nextflowProcess(name string) Pipeline {
	process, _, hasTag := strings.Cut(name, "_(")
	if hasTag && isRuleName(process) {
		return Pipeline{Engine: Nextflow, Rule: process}
	}
	word, _, _ := strings.Cut(name, "_")
	isInCapitals := word == strings.ToUpper(word) && word != strings.ToLower(word)
	ranOwnPrograms := j.Work != "" && !strings.Contains(j.Work, "#")
	switch {
	case !isInCapitals || ranOwnPrograms:
		return Pipeline{}
	case strings.Contains(j.ID, ".") || !isRuleName(name):
		return Pipeline{Engine: Nextflow}
	}
	return Pipeline{Engine: Nextflow, Rule: name}
}

// Title is what the job's owner calls its work: its rule, or else its name.
func (j *Job) Title() string {
	if rule := j.Pipeline().Rule; rule != "" {
		return rule
	}
	return j.Name
}

// ListedName is the rule's where the job's own is only that of its run.
func (j *Job) ListedName() string {
	if IsRunID(j.Name) {
		return j.Title()
	}
	return j.Name
}

// WorkKey is Work in a form that is equal for all jobs of a rule, however each was recognised.
func (j *Job) WorkKey() string {
	p := j.Pipeline()
	if p.Rule == "" {
		return j.Work
	}
	p.IsSnakemake8 = false
	return p.Work()
}
