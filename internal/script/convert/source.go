package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
)

// dialectOf tells which scheduler a script is for. One with two headers is taken for the target's kind.
func dialectOf(s *script.Script, to directive.Dialect) directive.Dialect {
	header := s.Lines[:cmp.Or(s.Submission.FirstCommand, len(s.Lines))]
	has := func(d directive.Dialect) bool {
		return slices.ContainsFunc(header, func(line string) bool { return markerOf(d, line) != "" })
	}
	switch {
	case has(directive.Slurm) && (to == directive.Slurm || !has(directive.PBS)):
		return directive.Slurm
	case has(directive.PBS), s.Mentions("$PBS_", "${PBS_") && !s.Mentions("SLURM_"):
		return kindOfPBS(s)
	case s.Mentions("SLURM_", "srun "), hasLine(s.Lines, "#SBATCH -"):
		return directive.Slurm
	case hasLine(s.Lines, "#PBS -"):
		return kindOfPBS(s)
	}
	return ""
}

func hasLine(lines []string, start string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, start) })
}

// whyNoDialect says what is wrong with a script that shows none of our schedulers.
func whyNoDialect(s *script.Script) error {
	for _, other := range [][2]string{{"#$ -", "Grid Engine"}, {"#BSUB ", "LSF"}, {"#OAR ", "OAR"}, {"#COBALT ", "Cobalt"}, {"#FLUX:", "Flux"}} {
		if hasLine(s.Lines, other[0]) {
			return fmt.Errorf("this script is for %s, and only those for Slurm, PBS and Torque can be converted", other[1])
		}
	}
	return errors.New("it has no #SBATCH or #PBS line, so it does not show which scheduler it is for; jobcoach convert --scheduler NAME says so")
}

// kindOfPBS lets the body's variables decide what the directives leave open.
func kindOfPBS(s *script.Script) directive.Dialect {
	read := directive.Read(directive.Input{Lines: s.Lines, AnyPBS: true})
	switch {
	case read.Guessed && s.Mentions("PBS_ARRAYID", "PBS_NUM_", "PBS_NP"):
		return directive.Torque
	case read.Guessed && s.Mentions("PBS_ARRAY_INDEX"):
		return directive.PBS
	}
	return read.Dialect
}

// markerOf returns the start of a line up to the end of its marker, or "" if the line is no directive.
func markerOf(d directive.Dialect, line string) string {
	if d == directive.Slurm {
		return directive.SbatchPrefix(line)
	}
	if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t\v\f\r"), d.Marker()); ok {
		return line[:len(line)-len(rest)]
	}
	return ""
}

// directivesIn maps the first line of each directive that the scheduler reads to its last.
func directivesIn(d directive.Dialect, lines []string, firstCommand int) map[int]int {
	groups := map[int]int{}
	for number := 1; number < cmp.Or(firstCommand, len(lines)+1); number++ {
		if markerOf(d, lines[number-1]) == "" {
			continue
		}
		first := number
		for d != directive.Slurm && number < len(lines) && strings.HasSuffix(lines[number-1], `\`) {
			number++
		}
		groups[first] = number
	}
	return groups
}

// startOf returns the first line of the directive that a line is part of.
func (c *converter) startOf(line int) int { return cmp.Or(c.starts[line], line) }

func (c *converter) findDirectives() {
	c.directives = directivesIn(c.from, c.original, c.Submission.FirstCommand)
	c.starts = map[int]int{}
	for first, last := range c.directives {
		for number := first + 1; number <= last; number++ {
			c.starts[number] = first
		}
	}
}

// readAccepted reads the script without the directives that its own scheduler refuses, since they have no meaning to carry over.
func (c *converter) readAccepted() (err error) {
	const maxRounds = 10
	lines := slices.Clone(c.original)
	for range maxRounds {
		// Only the script's own kind of directive is converted.
		var args []string
		if c.from == directive.Slurm {
			args = []string{"--ignore-pbs"}
		}
		if c.Script, err = script.Parse([]byte(strings.Join(lines, "\n")+"\n"), script.Submitted{Dialect: c.from, Args: args}); err != nil {
			return err
		}
		c.findDirectives()
		if !c.setAsideRefused(lines) {
			c.options = maps.Clone(c.Submission.Options)
			maps.DeleteFunc(c.options, func(_ string, o directive.Option) bool { return o.Origin != directive.Directive })
			return nil
		}
	}
	return errors.New("too many of its directives are wrong; see what jobcoach lint says")
}

// setAsideRefused blanks such directives in lines, and reports whether there were any.
func (c *converter) setAsideRefused(lines []string) (found bool) {
	groups := c.directives
	setAside := func(first int) {
		for number := first; number <= groups[first]; number++ {
			lines[number-1] = "#"
			c.written[first] = append(c.written[first], notConverted+c.original[number-1])
			found = true
		}
	}
	for _, p := range c.Submission.Problems {
		first := c.startOf(p.Span.Line)
		isComment := strings.HasPrefix(c.Line(p.Span.Line)[min(p.Span.Start, len(c.Line(p.Span.Line))):], "#")
		switch {
		case isComment || c.written[first] != nil:
		case p.Fault == directive.Conflict:
			c.differs(first, "%s; check that the new lines ask for what you meant", p.Message)
		default:
			c.differs(first, "not converted, since %s; %s", p.Message, p.Fix)
			setAside(first)
		}
	}
	if found || !c.Submission.Heterogeneous {
		return found
	}
	isLaterPart := false
	for _, first := range slices.Sorted(maps.Keys(groups)) {
		words := strings.Fields(strings.ToLower(lines[first-1][len(markerOf(c.from, lines[first-1])):]))
		if !isLaterPart && len(words) > 0 && (words[0] == "hetjob" || words[0] == "packjob") {
			isLaterPart = true
			c.differs(first, "only the first part of a heterogeneous job is converted")
		}
		if isLaterPart && c.written[first] == nil {
			setAside(first)
		}
	}
	return found
}

// newShebang is for a script without a #! line, which only qsub accepts.
func (c *converter) newShebang() []string {
	shell, _, _ := strings.Cut(c.Submission.Options["shell"].Value, "@")
	switch {
	case c.to != directive.Slurm:
		return nil
	case strings.HasPrefix(shell, "/"):
		return []string{"#!" + shell}
	case c.IsBash():
		return []string{"#!/bin/bash"}
	}
	c.differs(1, "sbatch needs a first line that names the script's shell, such as #!/bin/tcsh")
	return nil
}

// disarm keeps a line that had no effect from having one under the new scheduler.
func (c *converter) disarm(number int, line string) string {
	first := c.Submission.FirstCommand
	inHeader := first == 0 || number < first
	isPBS := markerOf(directive.PBS, line) != ""
	switch {
	case c.Trace.Quoted[number]:
		if isPBS && c.to == directive.Slurm && !slices.Contains(c.written[0], "#SBATCH --ignore-pbs") {
			c.write(0, "--ignore-pbs")
			c.note(number, "sbatch would take this line for the job's own directive, so it is given --ignore-pbs")
		}
	case !inHeader && markerOf(c.from, line) != "":
		c.note(number, "not converted: %s ignored this directive, as it follows a command; jobcoach fix can move it first", c.from.Command())
		return notConverted + line
	case c.from == directive.Slurm && (isPBS || strings.HasPrefix(line, "#BSUB")):
		c.differs(number, "not converted: sbatch read this line too, but only #SBATCH lines are carried over")
		return notConverted + line
	case inHeader && c.to == directive.Slurm && (markerOf(c.to, line) != "" || strings.HasPrefix(line, "#BSUB")):
		c.note(number, "not converted: qsub ignored this line, and sbatch would not")
		return notConverted + line
	case inHeader && c.to == directive.Slurm && strings.HasPrefix(line, ":"):
		c.note(number, "this line is now a comment, since sbatch would stop reading directives at it")
		return "# " + line
	}
	return line
}
