package directive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"jobcoach/internal/text"
)

const (
	qsubValued = `begin/a account/A checkpoint/c prefix/C error/e join/j keep/k resources/l mail-type/m mail-user/M
		job-name/N output/o priority/p partition/q rerun/r shell/S user/u variables/v attributes/W`
	qsubFlags = `foreground/f hold/h interactive/I export-all/V x11/X quiet/z`
)

var qsubOptions = sync.OnceValue(func() map[Dialect]*optionTable {
	table := func(valued, flags string) *optionTable {
		t := newOptionTable("qsub")
		t.add(qsubValued+" "+valued, needsValue, false)
		t.add(qsubFlags+" "+flags, noValue, false)
		t.long = map[string]optionSpec{"version": {name: "version"}, "help": {name: "help"}, "about": {name: "help"}}
		return t
	}
	return map[Dialect]*optionTable{
		PBS: table("array/J project/P remove/R", "gui/G"),
		Torque: table("retry/b chdir/d root/D arguments/F idle-slots/i proxy-job/J kill-delay/K numa/L proxy-user/P "+
			"array/t prologue/T workdir/w", "epilogue/E exclusive/n execute/x"),
	}
})

// parseQsubArgs reads qsub's arguments. Only Torque takes options after the script.
func parseQsubArgs(dialect Dialect, args []string) Invocation {
	g := getopt{table: qsubOptions()[dialect], origin: CommandLine, rest: plainWords(args)}
	var inv Invocation
	for g.run(); len(g.rest) > 0; g.run() {
		if g.sawDashes && dialect == PBS {
			// "qsub -- PROGRAM ARGS" runs a program with no script.
			inv.Program = true
			inv.Command = args[len(args)-len(g.rest):]
			break
		}
		if inv.Script == "" {
			inv.Script = g.rest[0].text
		} else {
			g.refuse(g.rest[0], "a script takes no arguments here", "pass values with -v NAME=VALUE")
			break
		}
		g.rest = g.rest[1:]
		if dialect == PBS && len(g.rest) > 0 {
			g.refuse(g.rest[0], "nothing may follow the script's name", "put options before the script, and pass values with -v NAME=VALUE")
			break
		}
	}
	if inv.Script == "-" {
		inv.Script = ""
	}
	inv.options = g.options
	inv.problems = g.problems
	inv.Understood = len(g.problems) == 0
	for _, o := range g.options {
		inv.Informational = inv.Informational || o.Name == "version" || o.Name == "help"
		inv.Program = inv.Program || o.Name == "interactive" && inv.Script == ""
	}
	return inv
}

func readQsub(dialect Dialect, in Input) *Submission {
	inv := parseQsubArgs(dialect, in.Args)
	s := &Submission{Dialect: dialect, Marker: cmp.Or(in.Env["PBS_DPREFIX"], "#PBS"), Options: map[string]Option{}}
	for _, o := range inv.options {
		if o.Name == "prefix" {
			s.Marker = o.Value
		}
	}
	for i := 0; i < len(in.Lines) && len(s.Problems) < maxProblems; i++ {
		line := in.Lines[i]
		indent := len(line) - len(strings.TrimLeft(line, blanks))
		if s.Marker != "" && strings.HasPrefix(line[indent:], s.Marker) {
			words, last, problem := qsubWords(in.Lines, i, indent+len(s.Marker))
			i = last
			if problem != nil {
				s.Problems = append(s.Problems, *problem)
			}
			s.applyQsub(s.qsubDirective(words, line))
		} else if IsCommand(line) && !strings.HasPrefix(line, ":") {
			s.FirstCommand = i + 1
			break
		}
	}
	s.applyQsub(inv.options)
	s.Problems = append(s.Problems, inv.problems...)
	s.Request = s.qsubRequest()
	s.checkQsubConflicts()
	s.explainProblems(in.Lines)
	return s
}

// qsubWords splits a directive, which a final backslash continues on the next
// line. A # means nothing special. It returns the index of the last line used.
func qsubWords(lines []string, index, from int) (words []word, last int, problem *Problem) {
	var value []byte
	var quote byte
	var span text.Span
	end := func() {
		if span.Line > 0 {
			words = append(words, word{string(value), span})
		}
		value = nil
		span = text.Span{}
	}
	for i := from; i < len(lines[index]); i++ {
		line := lines[index]
		c := line[i]
		if c == '\\' && i == len(line)-1 && index+1 < len(lines) {
			index++
			i = -1
			continue
		}
		if quote == 0 && isBlank(c) {
			end()
			continue
		}
		if span.Line == 0 {
			span = text.Span{Line: index + 1, Start: i}
		}
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && c == '\\' && i+1 < len(line):
			i++
			value = append(value, line[i])
		default:
			value = append(value, c)
		}
		if span.Line == index+1 {
			span.End = i + 1
		}
	}
	if quote != 0 {
		return nil, index, &Problem{
			Span: span, Message: fmt.Sprintf("qsub refuses this line: the quote %c is never closed", quote),
			Fix: "close the quote; qsub also reads quotes in a comment, so give that a line of its own",
		}
	}
	end()
	return words, index, nil
}

// qsubDirective reads one directive. PBS refuses any stray word; Torque passes
// over it, which is a mistake only if it was meant to ask for something.
func (s *Submission) qsubDirective(words []word, line string) []Option {
	if at := slices.IndexFunc(words, func(w word) bool { return strings.HasPrefix(w.text, "#") }); at >= 0 {
		comment := words[at].span
		if s.Dialect == PBS {
			s.Problems = append(s.Problems, trailingComment(comment, words[0].span, line))
		}
		words = words[:at]
	}
	g := getopt{table: qsubOptions()[s.Dialect], rest: words}
	for g.run(); len(g.rest) > 0 && len(g.problems) == 0; g.run() {
		stray := g.rest[0]
		cause := fmt.Sprintf("%q is not an option", text.Clip(stray.text, 40))
		if s.Dialect == PBS {
			g.refuse(stray, cause, qsubStrayFix(stray.text))
		} else if strings.Contains(stray.text, "=") || strings.ContainsAny(stray.text, typographicDashes) {
			g.problems = append(g.problems, Problem{Span: stray.span, Message: "qsub ignores this: " + cause, Fix: qsubStrayFix(stray.text)})
		}
		g.rest = g.rest[1:]
	}
	if g.sawDashes && s.Dialect == PBS && len(g.problems) == 0 {
		g.refuse(words[len(words)-1], "-- has no place in a directive", "remove it")
	}
	for i, p := range g.problems {
		if strings.HasSuffix(p.Message, "no option -t") {
			g.problems[i].Fix = "-t is Torque's way to ask for an array; PBS has -J, as in -J 1-10, and $PBS_ARRAY_INDEX"
		} else if strings.HasSuffix(p.Message, "no option -d") {
			g.problems[i].Fix = "-d is Torque's; with PBS, cd to the folder in the script"
		}
	}
	s.Problems = append(s.Problems, g.problems...)
	return g.options
}

func trailingComment(comment, first text.Span, line string) Problem {
	p := Problem{
		Span:    text.Span{Line: comment.Line, Start: comment.Start, End: len(line)},
		Message: "qsub refuses this: it takes a comment after a directive for more options",
		Fix:     "put the comment on a line of its own",
	}
	if comment.Line == first.Line && comment.Start < len(line) && !strings.HasSuffix(line, `\`) {
		p.Repair = &Repair{
			text.Span{Line: comment.Line, End: len(line)},
			"# " + strings.TrimLeft(line[comment.Start:], "# ") + "\n" + strings.TrimRight(line[:comment.Start], blanks),
		}
	}
	return p
}

func qsubStrayFix(stray string) string {
	if fix := hiddenCharacterFix(stray); fix != "" {
		return fix
	}
	return "leave no spaces around = or after a comma, and put -l before resources"
}

func (s *Submission) applyQsub(options []Option) {
	for _, o := range options {
		s.Given++
		switch o.Name {
		case "resources":
			for _, resource := range s.splitList(o) {
				s.applyResource(resource)
			}
		case "attributes":
			s.applyAttributes(o)
		default:
			s.checkValue(o, qsubCheck(s.Dialect, o))
			s.Options[o.Name] = o
		}
	}
}

// applyAttributes picks the dependencies out of -W, whose values hold commas too.
func (s *Submission) applyAttributes(list Option) {
	if !strings.Contains(list.Value, "=") {
		s.checkValue(list, "write -W NAME=VALUE")
		return
	}
	var name string
	for _, part := range cut(list, ",") {
		if key, _, ok := strings.Cut(part.Value, "="); ok {
			name = cmp.Or(map[string]string{"depend": "dependency"}[key], "-W "+key)
			s.Options[name] = named(part, name)
			s.checkValue(s.Options[name], qsubValues[name].check(s.Options[name].Value))
		} else if o, ok := s.Options[name]; ok && len(o.Value) < maxValueLength {
			o.Value += "," + part.Value
			s.Options[name] = o
		}
	}
	if o, ok := s.Options["dependency"]; ok && o.Span.Line == list.Span.Line && o.Origin == list.Origin {
		s.checkValue(o, qsubCheck(s.Dialect, o))
	}
}

// cut splits an option's value, and keeps the place of each piece where the
// value stands in the line just as it reads.
func cut(o Option, separator string) []Option {
	var pieces []Option
	at := o.ValueSpan.Start
	width := o.ValueSpan.End - o.ValueSpan.Start
	if width == len(o.Value)+len(`""`) {
		at++
	}
	for value := range strings.SplitSeq(o.Value, separator) {
		piece := o
		piece.Value = value
		if o.ValueSpan.Line > 0 && (width == len(o.Value) || width == len(o.Value)+len(`""`)) {
			piece.Span = text.Span{Line: o.ValueSpan.Line, Start: at, End: at + len(value)}
			piece.ValueSpan = piece.Span
		} else {
			piece.ValueSpan = text.Span{}
		}
		pieces = append(pieces, piece)
		at = at + len(value) + len(separator)
	}
	return pieces
}

// named turns a piece that reads KEY=VALUE into an option.
func named(piece Option, name string) Option {
	piece.Written, piece.Value, _ = strings.Cut(piece.Value, "=")
	piece.Name = cmp.Or(name, strings.ToLower(piece.Written))
	if piece.ValueSpan.Line > 0 {
		piece.ValueSpan.Start = piece.ValueSpan.End - len(piece.Value)
	}
	return piece
}

func (s *Submission) splitList(list Option) []Option {
	var resources []Option
	pieces := cut(list, ",")
	for i, piece := range pieces {
		if piece.Value != "" && piece.Value[0] != '=' {
			resources = append(resources, named(piece, ""))
		} else if i < len(pieces)-1 || i == 0 || s.Dialect == PBS {
			s.checkValue(list, "write resources as NAME=VALUE, with one comma between them")
			break
		}
	}
	return resources
}
