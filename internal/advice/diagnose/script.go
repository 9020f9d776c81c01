package diagnose

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/edit"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

const maxFindings = 3

// addScript adds the linter's findings that bear on the failure, and the edits that cure it.
func (d *Diagnosis) addScript(j *job.Job, f job.Failure, w wording, source string, opts lint.Options) {
	if j.Pipeline().Engine != "" {
		return // Nobody edits a script that an engine writes.
	}
	s, parseErr := script.Parse([]byte(source), script.Submitted{Hint: directive.Dialect(opts.Installed)})
	before, lintErr := lint.Check("script", []byte(source), opts)
	if parseErr != nil || lintErr != nil {
		return
	}
	for _, finding := range before.Findings {
		// Where nothing else is known, any sure mistake is a lead.
		isLead := d.Cause == job.CauseUnknown && finding.Severity == lint.Error
		if (isLead || slices.Contains(w.rules, finding.Rule)) && len(d.Findings) < maxFindings {
			d.Findings = append(d.Findings, finding)
		}
	}
	// A script that sbatch --wrap has made is no file of the owner's.
	if strings.Contains(s.Line(2), "created by sbatch --wrap") {
		return
	}
	edits := d.repairs(s, opts)
	if len(edits) == 0 {
		edits = d.cure(j, f, s)
	}
	if j.State == job.Completed && !stopsOnError(s) {
		d.Fix = strings.TrimSpace(d.Fix + " With set -e below its directives, the script would stop at a failed command, and the job would show as failed.")
	}
	if len(edits) > 0 && addsNoError(before, edit.Apply(s, edits), opts) {
		d.Edits = edits
	}
}

var errexit = text.Pattern(`^\s*(?:set|#!\S+) +(?:-\w*e|-o errexit)`)

func stopsOnError(s *script.Script) bool { return slices.ContainsFunc(s.Lines, errexit().MatchString) }

// repairs are the linter's certain ones, on the lines of the findings.
func (d *Diagnosis) repairs(s *script.Script, opts lint.Options) (edits []job.Edit) {
	fixed, err := lint.Fix([]byte(edit.Apply(s, nil)), opts)
	lines := strings.Split(strings.TrimSuffix(string(fixed), "\n"), "\n")
	if err != nil || len(lines) != len(s.Lines) {
		return nil
	}
	for i, after := range lines {
		isFound := slices.ContainsFunc(d.Findings, func(f lint.Finding) bool { return f.Line == i+1 })
		// A repair that moves lines cannot be taken in part.
		if isFound && !slices.Contains(s.Lines, after) {
			edits = append(edits, job.Edit{Line: i + 1, Before: s.Lines[i], After: after})
		}
	}
	return edits
}

var (
	condaActivate = text.Pattern(`^(\s*)(conda activate\b.*)`)
	container     = text.Pattern(`\b(?:apptainer|singularity) +(?:exec|run)\b`)
	oneChunk      = text.Pattern(`^#PBS +-l *select=\d+(?::\w+=\w+)*`)
	oneNode       = text.Pattern(`^#PBS +-l *nodes=\d+(?::ppn=\d+)?`)
)

// cure returns the edit for a failure whose remedy is certain.
func (d *Diagnosis) cure(j *job.Job, f job.Failure, s *script.Script) []job.Edit {
	has := func(rule string) bool {
		return slices.ContainsFunc(d.Findings, func(finding lint.Finding) bool { return finding.Rule == rule })
	}
	lacksGPU := f.Signature == "no-gpu" && j.GPUs == 0 && s.Submission.Request.GPUs == 0
	switch {
	case f.Signature == "conda-hook":
		return replaceFirst(s, condaActivate().ReplaceAllString, `${1}eval "$$(conda shell.bash hook)" && ${2}`)
	case f.Signature == "module-command" && (s.Line(1) == "#!/bin/bash" || s.Line(1) == "#!/bin/sh"):
		return []job.Edit{{Line: 1, Before: s.Line(1), After: "#!/bin/bash -l"}}
	case has("missing-workdir"):
		d.Fix = "PBS starts a job in your home folder. Put the new line below the last #PBS line."
		return []job.Edit{{After: `cd "$PBS_O_WORKDIR"`}}
	case has("directive-after-command"):
		return nil // A new directive might be put where it is ignored too.
	case lacksGPU && s.Submission.Dialect == directive.Slurm:
		return []job.Edit{{After: "#SBATCH --gres=gpu:1"}}
	case lacksGPU && s.Submission.Dialect == directive.PBS:
		return replaceFirst(s, oneChunk().ReplaceAllString, "${0}:ngpus=1")
	case lacksGPU:
		return replaceFirst(s, oneNode().ReplaceAllString, "${0}:gpus=1")
	case f.Signature == "no-gpu" && !s.Mentions("--nv") && !s.Mentions("--rocm"):
		return replaceFirst(s, container().ReplaceAllString, "${0} --nv")
	}
	return nil
}

func replaceFirst(s *script.Script, replace func(line, with string) string, with string) []job.Edit {
	for i, line := range s.Lines {
		isComment := strings.HasPrefix(strings.TrimSpace(line), "#") && !strings.HasPrefix(line, "#PBS")
		if after := replace(line, with); after != line && !isComment {
			return []job.Edit{{Line: i + 1, Before: line, After: after}}
		}
	}
	return nil
}

// addsNoError lints the script as edited.
func addsNoError(before lint.Report, edited string, opts lint.Options) bool {
	after, err := lint.Check("script", []byte(edited), opts)
	return err == nil && !slices.ContainsFunc(after.Findings, func(f lint.Finding) bool {
		return f.Severity == lint.Error && !slices.ContainsFunc(before.Findings, func(old lint.Finding) bool { return old.Rule == f.Rule })
	})
}
