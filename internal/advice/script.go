package advice

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/edit"
	"jobcoach/lint"
)

// knownScript is the result of one look-up.
type knownScript struct {
	isLookedUp bool
	// script is nil if it is lost.
	script *script.Script
}

// script returns the job's script, or else the last that is kept of a run of the same name, or nil.
func (e *evaluation) script() *script.Script {
	if e.ownScript.isLookedUp {
		return e.ownScript.script
	}
	s := e.parse(e.scripts(e.workload.Job))
	for _, run := range slices.Backward(e.workload.Runs) {
		if s == nil && run.Name == e.Job.Name && run.Script != "" {
			s = e.parse(e.scripts(*run))
			break
		}
	}
	e.ownScript = knownScript{true, s}
	return s
}

func (e *evaluation) parse(d job.Detail) *script.Script {
	s, _ := e.policy.Parse(d) // What is no script is as good as lost.
	return s
}

// Parse reads a script with the site's own options and programs.
func (p Policy) Parse(d job.Detail) (*script.Script, error) {
	how := script.Submitted{Dialect: directive.Dialect(d.Scheduler), Hint: p.Scheduler}
	if p.Site != nil {
		how.Plugins = p.Site.Additions.Options
		how.Apps = p.Site.Additions.Applications
	}
	return script.Parse([]byte(d.Script), how)
}

// checkOtherNodes believes a first node's figures where the script starts nothing on the others.
func (e *evaluation) checkOtherNodes() {
	if !e.Job.FirstNodeOnly || e.Job.StaysOnFirstNode || !e.parse(e.scripts(e.Job)).StaysOnFirstNode() {
		return
	}
	e.setWorkload(e.workload.Map(func(run *job.Job) *job.Job {
		if run.ID != e.Job.ID && (run.Array() == "" || run.Array() != e.Job.Array()) {
			return run
		}
		believed := *run
		believed.StaysOnFirstNode = true
		return &believed
	}))
}

// applyScript drops the figures that the script shows to be wrong.
func (e *evaluation) applyScript() {
	if e.Time > e.Job.TimeLimit && e.Job.TimeLimit > 0 && e.script().IsChain() {
		e.Time = 0
		e.Labels.Time = Fits
	}
	if !e.hasFewerCores() {
		return
	}
	e.Parallelism = e.script().Parallelism()
	if e.Job.State == job.Running || !e.isNew() || len(e.workload.Runs) == 0 {
		return
	}
	before := e.parse(e.scripts(*e.latest)).Parallelism()
	cannotUseMore := job.WholeCores(e.PeakCores) <= e.Parallelism && e.Parallelism <= e.Cores
	switch {
	case !cannotUseMore && e.hasMoreCoresThanBusyRuns():
		e.note("Its runs had fewer cores and used them, so they do not show how many it can use. Run it once, and ask again.")
		e.Cores = 0
	case NowUsesCores(e.Parallelism, before, e.PeakCores):
		e.note("Its runs left cores idle, but the script now puts %d to work. Run it once, and ask again.", e.Parallelism)
		e.Cores = 0
	}
}

// dropUnevenCut drops a cut that sharing the cores evenly would undo, and that would so be advised for ever.
func (e *evaluation) dropUnevenCut() {
	if !e.hasFewerCores() || e.script() == nil {
		return
	}
	if e.edit(e.script()).Made.Cores < e.Job.CoresChosen() {
		return
	}
	e.Cores, e.Nodes = 0, 0
	if e.Labels.Cores == TooMuch {
		e.note("It leaves cores idle, but too few to take one from each of its tasks or nodes.")
	}
}

// NowUsesCores reports whether a script was changed to use the cores that its runs left idle.
// It takes the script's Parallelism now and before, and the most cores that a run kept busy.
func NowUsesCores(now, before int, peak float64) bool {
	if before == 0 {
		return now > 1 && peak <= serialLoad // Only serial runs show what a lost script did.
	}
	wasHeldBack := before == 1 || peak >= Standard.CoresBelow*float64(before)
	return now > before && now > job.WholeCores(peak) && wasHeldBack
}

// What is said beside edits.
const (
	// ScriptLost goes with new lines, which would do nothing above an older one.
	ScriptLost = "Its script is not known: where it sets these already, change the values there and keep the rest."
	// Overridden is said because a change to the script may then do nothing.
	Overridden = "Its request was not that of the script: check the options that you gave when you submitted it."
)

func (e *evaluation) addEdits() {
	if !e.HasChange() {
		return
	}
	e.Pipeline = e.findPipeline()
	if e.Pipeline.Engine != "" {
		e.notePipelineChange()
		return
	}
	s := e.script()
	e.HasScript = s != nil
	if e.HasScript {
		e.Overridden = e.Job.ID != "" && edit.IsOverridden(s, e.withoutQueuesCores(s))
	} else {
		s = edit.StandIn(e.policy.Scheduler, e.Job)
	}
	result := e.checkedEdits(s)
	e.Edits = result.Edits
	e.Notes = append(e.Notes, result.Notes...)
	if e.HasScript || len(e.Edits) == 0 {
		return
	}
	for i, line := range e.Edits {
		e.Edits[i] = job.Edit{After: line.After}
	}
	e.Notes = append(e.Notes, ScriptLost)
}

// checkedEdits gives no line that the scheduler would refuse, or that does not make the request.
func (e *evaluation) checkedEdits(s *script.Script) edit.Result {
	result := e.edit(s)
	problem, warnings := e.check(s, result)
	if problem != "" {
		if repaired := e.withRepairs(s, result.Edits); repaired != nil {
			result = e.edit(repaired)
			result.Edits = withOriginals(result.Edits, s, repaired)
			problem, warnings = e.check(s, result)
		}
	}
	if problem != "" {
		return edit.Result{Notes: []string{"Make that change by hand. Changing the request's lines alone would not do: " + problem + "."}}
	}
	result.Notes = append(result.Notes, warnings...)
	return result
}

func (e *evaluation) lintOptions(s *script.Script) lint.Options {
	return lint.Options{Scheduler: string(s.Submission.Dialect), Site: e.siteOfJob(s)}
}

// check lints the script as edited. What was wrong before, on a line that stays, is not held against the edits.
func (e *evaluation) check(s *script.Script, result edit.Result) (problem string, warnings []string) {
	if len(result.Edits) == 0 {
		return "", nil
	}
	before, _ := lint.Check("", []byte(edit.Apply(s, nil)), e.lintOptions(s)) // If this fails, so does the next.
	after, err := lint.Check("", []byte(edit.Apply(s, result.Edits)), e.lintOptions(s))
	if err != nil {
		return err.Error(), nil
	}
	for _, finding := range after.Findings {
		isNew := !slices.ContainsFunc(before.Findings, func(old lint.Finding) bool { return old.Rule == finding.Rule })
		switch {
		case finding.Severity == lint.Error && (isNew || isEdited(s, result.Edits, finding.Line)):
			return finding.Message, nil
		case finding.Severity == lint.Warning && isNew && e.HasScript:
			warnings = append(warnings, "After that change, "+finding.Message+"; "+finding.Fix+".")
		}
	}
	return shortfall(after.Request, result.Made), warnings
}

// isEdited takes the number of a line of the edited script.
func isEdited(s *script.Script, edits []job.Edit, line int) bool {
	added := 0
	for _, one := range edits {
		if one.Line == 0 {
			added++
		}
	}
	if end := edit.HeaderEnd(s); line > end+added {
		line -= added
	} else if line > end {
		return true
	}
	return line > 0 && slices.ContainsFunc(edits, func(one job.Edit) bool { return one.Line == line })
}

// shortfall says where a request is below what it was meant to be, or is "".
func shortfall(got lint.Request, want job.Recommended) string {
	switch {
	case got.MemBytes > 0 && job.Bytes(got.MemBytes) < want.Mem:
		return "it would get only " + job.Bytes(got.MemBytes).String() + " of memory"
	case want.Time > 0 && job.Seconds(got.TimeSeconds) < want.Time:
		return "it would not get that time"
	case got.Cores > 0 && got.Cores < want.Cores:
		return "it would get too few cores"
	}
	return ""
}

// withRepairs returns the script with the linter's certain repairs on the edited lines, or nil if there are none.
func (e *evaluation) withRepairs(s *script.Script, edits []job.Edit) *script.Script {
	fixed, err := lint.Fix([]byte(edit.Apply(s, nil)), e.lintOptions(s))
	lines := strings.Split(strings.TrimSuffix(string(fixed), "\n"), "\n")
	if err != nil || len(lines) != len(s.Lines) {
		return nil
	}
	var repairs []job.Edit
	for _, one := range edits {
		if one.Line > 0 && lines[one.Line-1] != one.Before {
			repairs = append(repairs, job.Edit{Line: one.Line, After: lines[one.Line-1]})
		}
	}
	if repairs == nil {
		return nil
	}
	return e.parse(job.Detail{Script: edit.Apply(s, repairs), Scheduler: string(s.Submission.Dialect)})
}

// withOriginals turns edits of a repaired script into edits of the script as its owner has it.
func withOriginals(edits []job.Edit, original, repaired *script.Script) []job.Edit {
	var all []job.Edit
	for i, line := range repaired.Lines {
		if at := slices.IndexFunc(edits, func(one job.Edit) bool { return one.Line == i+1 }); at >= 0 {
			line = edits[at].After
		}
		if line != original.Lines[i] {
			all = append(all, job.Edit{Line: i + 1, Before: original.Lines[i], After: line})
		}
	}
	return append(all, slices.DeleteFunc(edits, func(one job.Edit) bool { return one.Line > 0 })...)
}
