package directive

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/text"
)

func parseSbatchArgs(table *optionTable, args []string) Invocation {
	g := getopt{table: table, origin: CommandLine, rest: plainWords(args)}
	g.run()
	inv := Invocation{options: slices.Clone(g.options)}
	for len(g.rest) > 0 && g.rest[0].text == ":" {
		inv.heterogeneous = true
		g.rest = g.rest[1:]
		g.run()
	}
	// What follows the script belongs to the script.
	if len(g.rest) > 0 {
		inv.Script = g.rest[0].text
		inv.ScriptArgs = args[len(args)-len(g.rest)+1:]
	}
	inv.problems = g.problems
	inv.Understood = len(g.problems) == 0
	for _, o := range g.options {
		switch o.Name {
		case "wrap":
			inv.Wrap, inv.HasWrap = o.Value, true
		case "help", "usage", "version", "autocomplete":
			inv.Informational = true
		}
	}
	return inv
}

// readSbatch lets the environment beat the directives, and the command line both.
func readSbatch(in Input) *Submission {
	table := sbatchOptions().with(in.Plugins)
	inv := parseSbatchArgs(table, in.Args)
	s := &Submission{Dialect: Slurm, Marker: "#SBATCH", Options: map[string]Option{}, Heterogeneous: inv.heterogeneous}
	for i, part := range s.sbatchParts(in.Lines, in.SlurmVersion) {
		options, problems := directiveOptions(table, part)
		s.Problems = append(s.Problems, problems...)
		if i == 0 {
			s.applySbatch(options)
		} else if len(s.Problems) < maxProblems {
			s.Heterogeneous = true
			s.checkSbatch(options)
			s.checkMemoryAcrossParts(options)
		}
	}

	var outer []Option
	for _, v := range sbatchVariables {
		if value, ok := in.Env[v[0]]; ok {
			outer = append(outer, Option{Name: v[1], Written: v[0], Value: value, Origin: Environment})
		}
	}
	outer = append(outer, inv.options...)
	if !s.Has("ignore-pbs") && !slices.ContainsFunc(outer, func(o Option) bool { return o.Name == "ignore-pbs" }) {
		s.applySbatch(translateForeign(in.Lines))
	}
	s.applySbatch(outer)
	s.Problems = append(s.Problems, inv.problems...)
	if inv.HasWrap && (inv.Script != "" || in.Lines != nil) {
		s.conflict(s.Options["wrap"], "sbatch refuses --wrap together with a script", "give one or the other")
	}
	s.Request = s.sbatchRequest()
	s.checkSbatchConflicts(in.SlurmVersion)
	s.explainProblems(in.Lines)
	return s
}

// sbatchParts returns the words of the directives, which form one argument
// list for each part of a heterogeneous job.
func (s *Submission) sbatchParts(lines []string, release string) [][]word {
	parts := [][]word{nil}
	for i, line := range lines {
		prefix := SbatchPrefix(line)
		if prefix == "" {
			if IsCommand(line) {
				s.FirstCommand = i + 1
				break
			}
			continue
		}
		words, problem := sbatchWords(line, i+1, len(prefix), release)
		if problem != nil {
			s.Problems = append(s.Problems, *problem)
		}
		if len(words) > 0 && isSeparator(words[0].text) {
			parts = append(parts, nil)
			words = words[1:]
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], words...)
	}
	return parts
}

// SbatchPrefix returns the marker that makes a line a directive, or "".
func SbatchPrefix(line string) string {
	for _, prefix := range []string{"#SBATCH", "#SLURM"} {
		if strings.HasPrefix(line, prefix) {
			return prefix
		}
	}
	return ""
}

func isSeparator(s string) bool {
	return strings.EqualFold(s, "hetjob") || strings.EqualFold(s, "packjob")
}

// directiveOptions reads options from directives, where any operand is fatal.
func directiveOptions(table *optionTable, words []word) ([]Option, []Problem) {
	g := getopt{table: table, rest: words}
	for g.run(); len(g.rest) > 0 && len(g.problems) < maxProblems; g.run() {
		stray := g.rest[0]
		if n := len(g.problems); n == 0 || g.problems[n-1].Span.Line != stray.span.Line {
			g.refuse(stray, fmt.Sprintf("%q is not an option", text.Clip(stray.text, 40)), strayFix(stray, g.options))
		}
		for len(g.rest) > 0 && g.rest[0].span.Line == stray.span.Line {
			g.rest = g.rest[1:]
		}
	}
	return g.options, g.problems
}

func (s *Submission) checkSbatch(options []Option) {
	for _, o := range options {
		// Of another scheduler's directives, only what shapes the request is judged.
		if _, optional := sbatchValues[o.Name]; o.Origin != Translated || !optional && o.Name != "array" {
			s.checkValue(o, sbatchCheck(o))
		}
		if o.Origin != Directive || len(s.Problems) >= maxProblems {
			continue
		}
		if o.ValueSpan.Line > o.Span.Line && strings.HasPrefix(o.Value, "-") && sbatchCheck(o) == "" {
			s.Problems = append(s.Problems, Problem{
				Span: o.Span, Fix: "give it a value, or remove it",
				Message: fmt.Sprintf("%s has no value, so it takes the next directive, %s, for one", o.Written, text.Clip(o.Value, 40)),
			})
		} else if fix := hiddenCharacterFix(strings.Trim(o.Value, typographicDashes)); fix != "" && namesSomething[o.Name] && sbatchCheck(o) == "" {
			s.Problems = append(s.Problems, Problem{Span: o.Span, Fix: fix, Message: fmt.Sprintf("Slurm will not find %s", o)})
		} else if p, found := strayInName(o); found {
			s.Problems = append(s.Problems, p)
		}
	}
}

var namesSomething = map[string]bool{"partition": true, "account": true, "qos": true, "constraint": true, "reservation": true}

// singleValued are the options of a job's size and place of which a repeat replaces the value.
var singleValued = strings.Fields("time partition nodes ntasks ntasks-per-node cpus-per-task mem mem-per-cpu array")

func (s *Submission) applySbatch(options []Option) {
	s.checkSbatch(options)
	for _, o := range options {
		earlier := s.Options[o.Name]
		overrides := o.Origin == Directive && earlier.Origin == Directive && earlier.Name != "" && earlier.Value != o.Value
		if overrides && slices.Contains(singleValued, o.Name) && len(s.Overridden) < maxProblems {
			s.Overridden = append(s.Overridden, earlier)
		}
		s.Options[o.Name] = o
		s.Given++
	}
}
