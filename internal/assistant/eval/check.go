package eval

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// check is one thing that a right answer does. want describes it for the report.
type check struct {
	want   string
	passes func(answer string) bool
}

// unmet returns what an answer lacks.
func unmet(checks []check, answer string) (wants []string) {
	for _, c := range checks {
		if !c.passes(answer) {
			wants = append(wants, c.want)
		}
	}
	return wants
}

func states(want string, read func(string) []float64, amount, slack float64) check {
	return check{want, func(answer string) bool { return near(read(plain(answer)), amount, slack) }}
}

func statesPercent(of string, share float64) check {
	return states(fmt.Sprintf("%s of %.0f%%", of, 100*share), percents, 100*share, 0.5)
}

func statesSize(of string, size job.Bytes) check {
	return states(fmt.Sprintf("%s of %s", of, size), sizes, float64(size), 0)
}

func statesSpan(of string, seconds float64) check {
	return states(fmt.Sprintf("%s of %s", of, job.Seconds(seconds)), spans, seconds, 0)
}

// says takes an expression for the answer's plain form.
func says(want, expression string) check {
	form := regexp.MustCompile(expression)
	return check{want, func(answer string) bool { return form.MatchString(plain(answer)) }}
}

func quotes(words string) check { return says(`"`+words+`"`, regexp.QuoteMeta(plain(words))) }

func avoids(c check) check {
	return check{"not " + c.want, func(answer string) bool { return !c.passes(answer) }}
}

func either(a, b check) check {
	return check{a.want + ", or " + b.want, func(answer string) bool { return a.passes(answer) || b.passes(answer) }}
}

var idForm = text.Pattern(`\b52\d{3}\b`)

// namesOnly keeps a list of all jobs from passing for the answer about one.
func namesOnly(ids ...string) check {
	return check{"no other job", func(answer string) bool {
		return !slices.ContainsFunc(idForm().FindAllString(answer, -1), func(id string) bool { return !slices.Contains(ids, id) })
	}}
}

func namesFirst(id string) check {
	return check{"job " + id + " first", func(answer string) bool { return idForm().FindString(answer) == id }}
}

// commands start the programs whose name is not their command.
var commands = map[string]string{"gromacs": "gmx", "lammps": "lmp", "gaussian": "g16", "quantum espresso": "pw.x", "amber": "pmemd", "openfoam": "foam", "r": "rscript"}

// drafts wants a script that runs the program with that time limit, and has no error.
func drafts(program string, seconds int64) check {
	name := strings.ToLower(program)
	return check{fmt.Sprintf("a sound script for %s with a limit of %s", program, job.Seconds(seconds)), func(answer string) bool {
		_, script, found := strings.Cut(answer, "#!")
		script, _, _ = strings.Cut(script, "```")
		// Without a fence, the script may be indented, and is followed by prose after a blank line.
		var lines []string
		runs := false
		for line := range strings.Lines("#!" + script) {
			line = strings.TrimSpace(line)
			if runs && line == "" {
				break
			}
			lines = append(lines, line)
			lower := strings.ToLower(line)
			if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "module ") {
				runs = runs || strings.Contains(lower, name) || commands[name] != "" && strings.Contains(lower, commands[name])
			}
		}
		report, err := lint.Check("draft", []byte(strings.Join(lines, "\n")+"\n"), lint.Options{Installed: "slurm"})
		isValid := err == nil && !slices.ContainsFunc(report.Findings, func(f lint.Finding) bool { return f.Severity == lint.Error })
		return found && runs && isValid && report.Request.TimeSeconds == seconds
	}}
}
