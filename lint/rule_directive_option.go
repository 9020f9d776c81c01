package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

func (s *analysis) problems(faults ...directive.Fault) (findings []Finding) {
	for _, p := range s.Problems {
		// On the command line, sbatch is about to say whether the site has the option.
		if !slices.Contains(faults, p.Fault) || p.Fault == directive.UnknownOption && p.Origin != directive.Directive && s.opts.Submitting {
			continue
		}
		f := newFinding(Error, p.Span, p.Message, p.Fix)
		if p.Fault == directive.UnknownOption {
			f.Severity = Warning
		}
		if p.Repair != nil {
			f = f.repairedBy(p.Repair.Span, p.Repair.With)
		}
		findings = append(findings, f)
	}
	return findings
}

var directiveBadOption = rule{
	id: "directive-bad-option",
	why: `The scheduler refuses an unknown option, a value in the wrong form, a stray word, and the typographic
		dashes and spaces that come from pasting; it misreads -output=x, with one dash, and takes a template's <account> for a
		name. An unknown sbatch option that is near no known one is only a warning, since a plug-in may add it; sites declare theirs under lint.options.`,
	bad:  "#SBATCH --mem = 4G\n./run",
	good: "#SBATCH --mem=4G\n./run",
	check: func(s *analysis) []Finding {
		refused := s.explainPlaceholders(s.problems(directive.BadOption, directive.UnknownOption))
		return slices.Concat(refused, s.misreadOptions(), s.joinedDirectives())
	},
}

var mailTypes = strings.Fields("NONE BEGIN END FAIL REQUEUE ALL INVALID_DEPEND STAGE_OUT TIME_LIMIT TIME_LIMIT_90 TIME_LIMIT_80 TIME_LIMIT_50 ARRAY_TASKS")

// misreadOptions are those that sbatch accepts, but not as they were meant.
func (s *analysis) misreadOptions() (findings []Finding) {
	if !s.isSlurm() {
		return nil
	}
	for _, name := range []string{"output", "error", "input", "partition", "qos"} {
		o := s.Options[name]
		long, _, hasValue := strings.Cut(strings.TrimPrefix(o.Written, "-")+o.Value, "=")
		isAttached := len(o.Written) == 2 && o.ValueSpan.Start == o.Span.Start+2
		if isAttached && (long == "exclusive" || hasValue && slices.Contains([]string{name, "export", "exclude"}, long)) {
			findings = append(findings, newFinding(Warning, o.Span, fmt.Sprintf("with one dash, sbatch reads this as --%s=%s", name, o.Value), "write --"+long).
				repairedBy(text.Span{Line: o.Span.Line, Start: o.Span.Start, End: o.Span.Start}, "-"))
		}
	}
	o := s.Options["mail-type"]
	types := strings.Split(strings.ToUpper(o.Value), ",")
	isKnown := func(name string) bool { return slices.Contains(mailTypes, name) }
	if at := slices.IndexFunc(types, func(name string) bool { return name != "" && !isKnown(name) }); at >= 0 && slices.ContainsFunc(types, isKnown) {
		findings = append(findings, newFinding(Warning, o.Span, fmt.Sprintf("sbatch ignores %s, which is not a mail type", text.Clip(types[at], 40)),
			"choose from BEGIN, END, FAIL, REQUEUE, TIME_LIMIT and ALL"))
	}
	return findings
}

var directiveWithoutSize = text.Pattern(`^#SBATCH +--(time|job-name|mail-type|mail-user|output|error|account)\b(?:[^-#]|\S-)*(#.*)?$`)

// setsNoSize reports whether a line holds one option alone, which leaves the job's size as it is even if it is mistyped.
func (s *analysis) setsNoSize(line int) bool {
	return directiveWithoutSize().MatchString(s.lineStart(line)) && strings.ContainsAny(s.lineStart(line), "=")
}

// joinedDirectives finds a directive that has slipped onto the line of another, where sbatch takes it for a comment.
func (s *analysis) joinedDirectives() (findings []Finding) {
	if !s.isSlurm() {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.Options)) {
		o := s.Options[name]
		after := s.after(o.Span)
		rest, isJoined := strings.CutPrefix(strings.TrimLeft(after, " \t"), "#SBATCH ")
		// One that repeats an option is an alternative, kept as a comment.
		isNew := func(other directive.Option) bool { return !s.Has(other.Name) }
		if isJoined && o.Origin == directive.Directive && slices.ContainsFunc(s.ReadLine(rest), isNew) {
			span := text.Span{Line: o.Span.Line, Start: o.Span.End + strings.IndexByte(after, '#'), End: o.Span.End + len(after)}
			findings = append(findings, newFinding(Warning, span, "sbatch takes this second directive for a comment, and ignores it", "give it a line of its own"))
		}
	}
	return findings
}

var directiveVariable = rule{
	id: "directive-variable",
	why: `To the shell a directive is a comment, so $VAR, $(…) and ~ stay as they are written. Give such an option
		on the command line, or use Slurm's own %j, %x and %u in the names of logs.`,
	bad:   "#SBATCH --output=$HOME/%j.out\n./run",
	good:  "#SBATCH --output=%j.out\n./run",
	check: checkDirectiveVariables,
}

func checkDirectiveVariables(s *analysis) []Finding {
	findings := s.problems(directive.Variable)
	for _, name := range slices.Sorted(maps.Keys(s.Options)) {
		o := s.Options[name]
		isPath := name == "output" || name == "error" || name == "input" || name == "chdir"
		// Torque fills in paths when the job starts, and PBS passes addresses through a shell.
		expandsPaths := s.Dialect == directive.Torque || s.Guessed
		filledIn := !s.isSlurm() && (name == "mail-user" || isPath && expandsPaths)
		literal := directive.HoldsShellSyntax(o.Value) || s.isSlurm() && isPath && strings.HasPrefix(o.Value, "~")
		isFreeText := slices.Contains([]string{"comment", "wrap", "arguments", "-W stagein", "-W stageout"}, name)
		staysUnexpanded := literal && !filledIn && !isFreeText
		if o.Origin != directive.Directive || !staysUnexpanded || s.hasProblemOn(o.Span.Line) {
			continue
		}
		f := newFinding(Error, o.Span, fmt.Sprintf("%s is taken just as it is written: no shell reads a directive", o), directive.VariableFix(s.Dialect))
		if s.isSlurm() && isPath && name != "chdir" {
			f.Fix = "write the path out; Slurm fills in %j (job id), %x (name), %u (user) and %a (array index)"
		}
		findings = append(findings, f)
	}
	return findings
}

var conflictingOptions = rule{
	id: "conflicting-options",
	why: `Some options exclude each other: two kinds of memory option, counts of tasks, nodes and GPUs that do not agree, or select
		with a job-wide ncpus or mem. Where --ntasks is too small for --nodes or --ntasks-per-node, it wins. Of two values for one option, Slurm takes the last and PBS the first.`,
	bad:  "#SBATCH --mem=8G\n#SBATCH --mem-per-cpu=2G\n./run",
	good: "#SBATCH --mem=8G\n./run",
	check: func(s *analysis) []Finding {
		findings := append(s.problems(directive.Conflict), s.taskCountConflicts()...)
		for _, o := range s.Overridden {
			// -nodes=1 and -ntasks=4 are both a misread -n.
			if s.isRefused(o) || s.isRefused(s.Options[o.Name]) {
				continue
			}
			if last := s.Options[o.Name]; s.isSlurm() && last.Origin == directive.Directive && last.Value != o.Value {
				findings = append(findings, newFinding(Warning, o.Span,
					fmt.Sprintf("sbatch ignores this: %s on line %d comes last, and wins", last, last.Span.Line), "keep one of them"))
			} else if first := s.Options["-l "+o.Name]; !s.isSlurm() && first.Origin == directive.Directive {
				findings = append(findings, newFinding(noteIf(s.Guessed, Warning), o.Span,
					fmt.Sprintf("qsub ignores this: %s on line %d comes first, and wins", first, first.Span.Line), "keep one of them"))
			}
		}
		return findings
	},
}
