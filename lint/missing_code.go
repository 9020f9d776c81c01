package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/code"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
	"jobcoach/lint/internal/disk"
)

// missingCode finds what neededFiles passes over: code that R sources, code that a branch calls,
// and code behind a path whose start is unknown.
func (s *analysis) missingCode() (findings []Finding) {
	const maxLines = 2000
	if s.opts.Restarting || len(s.Lines) > maxLines || s.runsInContainer() || s.Has("clusters") {
		return nil
	}
	for _, run := range s.Runs[:min(len(s.Runs), maxCodeReads)] {
		if run.Enclosed || run.Call >= len(s.history().dirs) || s.Trace.Calls[run.Call].Tried {
			continue
		}
		findings = append(findings, s.missingSource(run)...)
		for _, u := range s.usesOf(run) {
			isCode := u.need == sourcing || u.need == running && code.LanguageOf(u.word.Text) != ""
			switch {
			case !isCode || u.word.Base() == "" || s.isNamedElsewhere(u.word):
			case s.pathOf(u.word.Text, run.Call) == "" || s.isOfOtherMachine(u.word, run):
				findings = append(findings, s.missingByItsEnd(u.word, run)...)
			case run.Conditional && !path.IsAbs(u.word.Text) && path.Ext(u.word.Text) != ".sh":
				findings = append(findings, s.missingAt(u.word, run)...)
			}
		}
	}
	return findings
}

// missingSource returns the first, at which R stops. Code that is not where the script says is another mistake.
func (s *analysis) missingSource(run script.Run) []Finding {
	entry, _ := s.EntryOf(run)
	for _, sourced := range s.modelOf(run).Sourced {
		findings := s.missingAt(shell.Word{Text: sourced.What, Span: sourced.At}, run)
		if findings != nil && (entry.File.Text == "" || s.exists(entry.File.Text, run)) {
			return findings
		}
	}
	return nil
}

func (s *analysis) missingAt(name shell.Word, run script.Run) []Finding {
	file, sure := s.lookFor(use{name, sourcing}, run.Call)
	if !sure || file.entry.State != disk.Missing {
		return nil
	}
	f := s.missingFileFinding(file)
	if run.Conditional {
		f.Severity = Warning
	}
	return []Finding{f}
}

// isNamedElsewhere is true of a file that the script may test for, or make.
func (s *analysis) isNamedElsewhere(file shell.Word) bool {
	for _, line := range s.ShellLines {
		if !strings.Contains(line, file.Base()) && (file.Variable == "" || !strings.Contains(line, file.Variable)) {
			continue
		}
		isTestOrWrite := containsAny(line, "-f ", "-e ", "-s ", "-x ", "-r ") && containsAny(line, "[ ", "test ") || strings.Contains(line, "<<")
		if isTestOrWrite {
			return true
		}
	}
	return false
}

// isOfOtherMachine is true where a script is checked away from its cluster, as in an editor.
func (s *analysis) isOfOtherMachine(name shell.Word, run script.Run) bool {
	entry := s.disk.Stat(s.pathOf(name.Text, run.Call))
	isHome := entry.At == s.env["HOME"] || strings.Count(entry.At, "/") <= 2
	return entry.State == disk.Missing && isHome && !strings.HasPrefix(entry.At, s.opts.Dir+"/")
}

// missingByItsEnd needs the last two folders of the path to be in the project, and to hold other code of that language.
func (s *analysis) missingByItsEnd(name shell.Word, run script.Run) []Finding {
	const fewestFolders = 2
	call := s.Trace.Calls[run.Call]
	if s.Called.Find(name, call.Dir) != nil || s.history().firstCreator < run.Call || s.history().wasNamed(name.Text, run.Call) {
		return nil
	}
	whole := name.Text
	if !path.IsAbs(whole) && !strings.HasPrefix(whole, shell.Unknown) {
		whole = call.Dir + "/" + whole
	}
	folders := strings.Split(path.Dir(whole[strings.LastIndex(whole, shell.Unknown)+1:]), "/")[1:]
	for ; len(folders) >= fewestFolders && !slices.Contains(folders, ".."); folders = folders[1:] {
		folder := path.Join(s.opts.Dir, path.Join(folders...))
		names, _ := s.disk.List(folder)
		file := path.Join(folder, name.Base())
		hasItsKind := slices.ContainsFunc(names, func(other string) bool { return path.Ext(other) == path.Ext(file) })
		if hasItsKind && s.disk.Stat(file).State == disk.Missing {
			fix := "check its name"
			if meant, isNear := text.Nearest(name.Base(), names); isNear {
				fix += "; that folder has " + meant
			}
			return []Finding{newFinding(Warning, name.Span, fmt.Sprintf("the file %s does not exist, if this path leads there", file), fix)}
		}
	}
	return nil
}

// nearNameFix names a neighbour of the missing part of a path that is spelt nearly alike.
func (s *analysis) nearNameFix(file neededFile) string {
	if file.need != sourcing {
		return ""
	}
	names, _ := s.disk.List(path.Dir(file.entry.At))
	if meant, isNear := text.Nearest(path.Base(file.entry.At), names); isNear {
		return "check the path; that folder has " + meant
	}
	return ""
}
