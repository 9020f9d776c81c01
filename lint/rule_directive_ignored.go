package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// ignoredLine is a line that was meant as a directive, but that sbatch or qsub ignores.
type ignoredLine struct {
	number  int
	marker  string
	options []directive.Option
}

// maxIgnored bounds the lines that are read as directives a second time.
const maxIgnored = 200

func (s *analysis) countIgnored(read *int) {
	*read++
	if *read == maxIgnored {
		s.reachLimit("only the first %d misplaced or misspelt directives were read", maxIgnored)
	}
}

// late returns the directives after the first command, except those that only
// repeat what is in force or are text for another script.
func (s *analysis) late() []ignoredLine {
	return s.lateLines.get(func() (late []ignoredLine) {
		read := 0
		last := s.lastLineRun()
		for number := s.FirstCommand + 1; s.FirstCommand > 0 && number <= last && read < maxIgnored; number++ {
			if number > s.Trace.ReadTo && mayOpenString(s.Line(number-1)) {
				break
			}
			rest, ok := strings.CutPrefix(strings.TrimLeft(s.Line(number), " \t"), s.Marker)
			if !ok || s.Marker == "" || s.Trace.Quoted[number] || !strings.HasPrefix(strings.TrimSpace(rest), "-") {
				continue
			}
			s.countIgnored(&read)
			if options := s.ReadLine(rest); options == nil || slices.ContainsFunc(options, s.wouldChange) {
				late = append(late, ignoredLine{number, s.Marker, options})
			}
		}
		return late
	})
}

// lastLineRun returns the line of a final exit, below which people keep old headers, or else the last line.
func (s *analysis) lastLineRun() int {
	if calls := s.Trace.Calls; len(calls) > 0 && s.Trace.Exits {
		return calls[len(calls)-1].Args[0].Span.Line
	}
	return len(s.Lines)
}

var opensBlock = text.Pattern(`^\s*(if|for|while|until|case)\s|\{\s*$`)

// isOnlySetUpBefore reports whether no work and no block come before a line.
func (s *analysis) isOnlySetUpBefore(line int) bool {
	for number := s.FirstCommand; number < line; number++ {
		if directive.IsCommand(s.Line(number)) && opensBlock().MatchString(s.lineStart(number)) {
			return false
		}
	}
	return !slices.ContainsFunc(s.Runs, func(run script.Run) bool { return run.Program.Span.Line < line })
}

func (s *analysis) wouldChange(o directive.Option) bool {
	inForce, ok := s.Options[o.Name]
	return !ok || inForce.Value != o.Value && inForce.Origin == directive.Directive
}

// mayOpenString guesses, for a language that we do not parse.
func mayOpenString(line string) bool {
	return directive.IsCommand(line) && (strings.Contains(line, "<<") ||
		strings.Count(line, `"`)%2 == 1 || strings.Count(line, "'")%2 == 1)
}

var directiveAfterCommand = rule{
	id: "directive-after-command",
	why: `The scheduler reads directives only up to the first line that is neither blank nor a comment, even
		if that is just set -e or an assignment. It ignores later ones without a word.`,
	bad:   "set -e\n#SBATCH --time=12:00:00\n./run",
	good:  "#SBATCH --time=12:00:00\nset -e\n./run",
	check: checkLateDirectives,
}

func checkLateDirectives(s *analysis) []Finding {
	late := s.late()
	first := s.FirstCommand
	if len(late) == 0 {
		return nil
	}
	what, them := "this directive", "it"
	if len(late) > 1 {
		what = fmt.Sprintf("this directive and %d more", len(late)-1)
		them = "them"
	}
	f := newFinding(Error, s.wholeLine(late[0].number),
		fmt.Sprintf("%s ignores %s: it stops reading at the first command, on line %d", s.Dialect.Command(), what, first),
		fmt.Sprintf("move %s above line %d", them, first))
	if line := s.Line(first); strings.HasPrefix(strings.TrimLeft(line, " \t"), "\u00a0") {
		f.Message = fmt.Sprintf("%s ignores %s: it takes the no-break space on line %d for a command", s.Dialect.Command(), what, first)
		f.Fix = fmt.Sprintf("delete the invisible character at the start of line %d", first)
		return []Finding{f.repairedBy(text.Span{Line: first, End: len(line) - len(strings.TrimLeft(line, " \t\u00a0"))}, "")}
	}
	// Moving is certain only if each line is part of the header, and adds a plain option.
	if !s.isOnlySetUpBefore(late[len(late)-1].number) {
		return []Finding{f}
	}
	moved := ""
	set := map[string]bool{}
	for _, line := range late {
		source := s.Line(line.number)
		repeatsOption := slices.ContainsFunc(line.options, func(o directive.Option) bool { return s.Has(o.Name) || set[o.Name] })
		isPlain := line.options != nil && source[0] == '#' && !directive.HoldsShellSyntax(source) && !strings.HasSuffix(source, `\`)
		if !isPlain || repeatsOption {
			return []Finding{f}
		}
		for _, o := range line.options {
			set[o.Name] = true
		}
		moved += source + "\n"
	}
	f = f.repairedBy(text.Span{Line: first}, moved)
	for _, line := range late {
		f = f.repairedBy(text.Span{Line: line.number, End: len(s.Line(line.number)) + 1}, "")
	}
	return []Finding{f}
}

var directiveLike = text.Pattern(`^([ \t]*(?:#!|[#$]|)([A-Za-z]{3,8}))([ \t]+-.*)$`)

// misspelt returns the header lines whose marker is nearly the right one.
func (s *analysis) misspelt() []ignoredLine {
	return s.misspeltLines.get(func() (misspelt []ignoredLine) {
		last := s.FirstCommand
		read := 0
		if last == 0 {
			last = len(s.Lines)
		}
		for number := 1; number <= last && !s.Wrapped && s.Marker == s.Dialect.Marker() && read < maxIgnored; number++ {
			line := s.Line(number)
			if directive.SbatchPrefix(line) != "" || strings.HasPrefix(strings.TrimSpace(line), "#PBS") || strings.HasPrefix(line, "# ") {
				continue
			}
			m := directiveLike().FindStringSubmatch(line)
			if m == nil || !isTypoOf(s.Marker[1:], strings.TrimSpace(m[1]), m[2]) {
				continue
			}
			s.countIgnored(&read)
			// An option that is set elsewhere was switched off here on purpose.
			if options := s.ReadLine(m[3]); slices.ContainsFunc(options, func(o directive.Option) bool { return !s.Has(o.Name) && o.Name != "wrap" }) {
				misspelt = append(misspelt, ignoredLine{number, m[1], options})
			}
		}
		return misspelt
	})
}

func isTypoOf(word, marker, letters string) bool {
	upper := strings.ToUpper(letters)
	switch {
	case marker == "sbatch":
		return false // the command itself
	case upper == word:
		return true
	case word == "PBS":
		return marker[0] == '#' && slices.Contains([]string{"PSB", "BPS", "PBD", "PBA", "PNS", "PVS", "OBS"}, upper)
	case strings.HasSuffix(upper, word) && letters != "SSBATCH":
		return false // a letter before the word switches the line off, as in #xSBATCH
	}
	_, near := text.Nearest(upper, []string{word})
	looksLikeMarker := letters == upper || upper[0] == 'S' && len(upper) >= len(word)
	return near && marker[0] == '#' && looksLikeMarker
}

var directiveMisspelt = rule{
	id: "directive-misspelt",
	why: `A line counts only if it starts with exactly #SBATCH or #PBS, and for Slurm with no indent. Anything else
		is a comment, so the job silently gets the default. ##SBATCH and # SBATCH switch a line off on purpose.`,
	bad:  "#SBTACH --mem=16G\n./run",
	good: "#SBATCH --mem=16G\n./run",
	check: func(s *analysis) (findings []Finding) {
		commentsWithBang := slices.ContainsFunc(s.Lines[1:], func(line string) bool { return strings.HasPrefix(line, "#! ") })
		for _, line := range s.misspelt() {
			span := text.Span{Line: line.number, End: len(line.marker)}
			written := strings.TrimSpace(line.marker)
			f := newFinding(Error, span, fmt.Sprintf("%s ignores this line: it starts with %s, not %s", s.Dialect.Command(), written, s.Marker),
				fmt.Sprintf("write %s, or #%[1]s to switch the line off", s.Marker))
			if written == s.Marker {
				f.Message = "sbatch ignores this line: it is indented"
				f.Fix = "remove the blanks before #SBATCH"
			}
			// Some people do switch a line off with an exclamation mark.
			if strings.HasPrefix(written, "#!") {
				f.Severity = noteIf(commentsWithBang, Error)
			} else {
				f = f.repairedBy(span, s.Marker)
			}
			findings = append(findings, f)
		}
		return findings
	},
}

// foreignLine returns the first directive in the header that is for a scheduler
// whose directives the client does not read, or 0.
func (s *analysis) foreignLine() int {
	for i, line := range s.Lines {
		if i+1 == s.FirstCommand || s.Wrapped {
			break
		}
		if strings.HasPrefix(line, "#$ -") || !s.isSlurm() && (strings.HasPrefix(line, "#SBATCH ") || strings.HasPrefix(line, "#BSUB ")) {
			return i + 1
		}
	}
	return 0
}

// isForeign reports whether the script was written for another scheduler alone.
func (s *analysis) isForeign() bool {
	for _, o := range s.Options {
		if o.Span.Line > 0 {
			return false
		}
	}
	return s.foreignLine() > 0
}

var wrongSchedulerDirective = rule{
	id: "wrong-scheduler-directive",
	why: `Each scheduler takes the directives of the others for comments, so the job runs with the default
		time, cores and memory. A script may carry both headers, and sbatch does translate #PBS lines.`,
	bad:  "#$ -l h_rt=1:00:00\n./run",
	good: "#SBATCH --time=1:00:00\n./run",
	check: func(s *analysis) []Finding {
		if !s.isForeign() {
			return nil
		}
		return []Finding{newFinding(Error, s.wholeLine(s.foreignLine()),
			fmt.Sprintf("%s ignores this header, which is for another scheduler", s.Dialect.Command()),
			"write the request as "+s.Dialect.Marker()+" lines")}
	},
}
