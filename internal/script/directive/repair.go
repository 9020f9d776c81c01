package directive

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Limits on what one header can make us hold.
const (
	maxProblems    = 200
	maxValueLength = 1 << 16
)

const typographicDashes = "–—−‐‑"

// checkValue records a refused value, if there is a fix for one. The client
// refuses it even if it is overridden later.
func (s *Submission) checkValue(o Option, fix string) {
	if fix == "" || len(s.Problems) >= maxProblems {
		return
	}
	p := Problem{
		Origin: o.Origin, Span: o.Span, Fix: fix,
		Message: fmt.Sprintf("%s refuses this: %q is not a valid value for %s", s.Dialect.Command(), text.Clip(o.Value, 40), o.Written),
	}
	switch meant := s.meantValue(o); {
	case o.Origin == Directive && HoldsShellSyntax(o.Value):
		p.Fault = Variable
		p.Fix = VariableFix(s.Dialect)
		p.Message = fmt.Sprintf("%s refuses %s: no shell reads a directive, so nothing is filled in", s.Dialect.Command(), o)
	case meant != "":
		p.Fix = "write " + o.With(meant)
		if o.ValueSpan.Line > 0 && o.Origin == Directive {
			p.Repair = &Repair{o.ValueSpan, meant}
		}
	case hiddenCharacterFix(o.Value) != "":
		p.Fix = hiddenCharacterFix(o.Value)
	case o.Value == "" || o.Value[0] == '=':
		if o.Value == "" && s.Dialect != Slurm {
			p.Message = o.Written + " has no value, so it asks for nothing"
		}
		p.Fix = fmt.Sprintf("write %s, with no other spaces or =", o.With("VALUE"))
	}
	s.Problems = append(s.Problems, p)
}

var shellSyntax = text.Pattern("\\$[{(A-Za-z_0-9]|`.*`")

// HoldsShellSyntax reports whether a value has a variable or a substitution.
func HoldsShellSyntax(value string) bool {
	return strings.ContainsAny(value, "$`") && shellSyntax().MatchString(value)
}

// VariableFix says what to do in place of a variable in a directive.
func VariableFix(d Dialect) string {
	return "write the value out, or give this option on the " + d.Command() + " command line, where your shell fills it in"
}

var (
	looseSize = text.Pattern(`(?i)^(\d{1,9}(?:\.\d+)?)([mgt])(?:i?b)?$`)
	looseTime = text.Pattern(`(?i)^(?:(\d{1,4})d(?:ays?)?)?(?:(\d{1,4}(?:\.5)?)h(?:rs?|ours?)?)?(?:(\d{1,5})m(?:ins?)?)?$`)
	dayTime   = text.Pattern(`^(\d{1,4})[-:](\d\d?):(\d\d):00$`)
)

// meantValue rewrites a size or a time whose meaning is plain, or returns "".
func (s *Submission) meantValue(o Option) string {
	if m := looseSize().FindStringSubmatch(o.Value); m != nil && strings.Contains(o.Name, "mem") {
		n, _ := strconv.ParseFloat(m[1], 64)
		mebibytes := n * float64(int(1)<<(10*strings.Index("mgt", strings.ToLower(m[2]))))
		return s.Dialect.Size(job.Bytes(math.Ceil(mebibytes)) * job.MiB)
	}
	m := looseTime().FindStringSubmatch(o.Value)
	if m == nil {
		m = dayTime().FindStringSubmatch(o.Value)
	}
	if m == nil || o.Value == "" || o.Name != "time" && o.Name != "walltime" {
		return ""
	}
	hours, _ := strconv.ParseFloat(m[2], 64)
	minutes := count(m[1])*24*60 + int(hours*60) + count(m[3])
	return fmt.Sprintf("%d:%02d:00", minutes/60, minutes%60)
}

// Size writes memory as the scheduler takes it, rounded up to a whole MiB.
func (d Dialect) Size(size job.Bytes) string {
	unit := job.MiB
	names := [2]string{"M", "mb"}
	if size%job.GiB == 0 {
		unit = job.GiB
		names = [2]string{"G", "gb"}
	}
	if d == Slurm {
		return fmt.Sprint(size.In(unit), names[0])
	}
	return fmt.Sprint(size.In(unit), names[1])
}

func hiddenCharacterFix(word string) string {
	switch {
	case strings.ContainsAny(word, typographicDashes):
		return "retype the dashes: this is a typographic dash, as word processors make"
	case strings.Contains(word, "\u00a0"):
		return "retype the space: this is a no-break space, as web pages hold"
	case strings.ContainsAny(word, "“”‘’"):
		return "retype the quotes: these are typographic ones, as word processors make"
	}
	return ""
}

// lineFixes fix a whole directive. One counts only if the client then accepts the line.
var lineFixes = []struct{ pattern, with, cause string }{
	{"\u00a0", " ", "it holds a no-break space, as web pages do"},
	{`[“”]`, `"`, "it holds typographic quotes, as word processors make"},
	{`[‘’]`, `'`, "it holds typographic quotes, as word processors make"},
	{`(\s)-?[` + typographicDashes + `]+-?([A-Za-z](?:\s|\d|$))`, "$1-$2", "it holds a typographic dash, as word processors make"},
	{`(\s)-?[` + typographicDashes + `]+-?([a-z])`, "$1--$2", "it holds a typographic dash, as word processors make"},
	{`^(#SBATCH\s+)-?([a-z][a-z-]{2,}\s*=)`, "$1--$2", "a long option needs two dashes"},
	{`^(#SBATCH\s+-[A-Za-z])\s*=\s*`, "$1 ", "a one-letter option takes no ="},
	{`^([^#]*#[^#=]*[a-z])\s*=\s*([^\s#-])`, "$1=$2", "there may be no spaces around ="},
	{`^(\s*#PBS\s+-l[^#]*),\s+([a-z]+=)`, "$1,$2", "there may be no space after a comma"},
	{`(?i)(mem[a-z-]*[= ]\d+)\s+([kmgt]b?)(\s|$)`, "$1$2$3", "there may be no space before a unit"},
}

// explainProblems gives a line that is only mistyped one problem, with its real
// cause and its repair.
func (s *Submission) explainProblems(lines []string) {
	const maxExplained, maxLineLength = 20, 1000
	var kept []Problem
	explained := map[int]bool{}
	for _, p := range s.Problems {
		number := p.Span.Line
		if explained[number] {
			continue
		}
		needsExplaining := number > 0 && p.Fault == BadOption && p.Repair == nil
		if needsExplaining && len(lines) > 1 && len(kept) < maxExplained && len(lines[number-1]) < maxLineLength {
			explained[number] = s.explain(&p, lines[number-1])
		}
		kept = append(kept, p)
	}
	s.Problems = kept
}

func (s *Submission) explain(p *Problem, line string) bool {
	options := line
	comment := ""
	cause := ""
	if at := strings.Index(line[min(len(line), len("#PBS")):], " #"); at >= 0 {
		options = line[:at+len("#PBS")]
		comment = line[at+len("#PBS"):]
	}
	if strings.Contains(options, "$(") || strings.Contains(options, "`") {
		p.Fault = Variable
		p.Fix = VariableFix(s.Dialect)
		p.Message = s.Dialect.Command() + " refuses this: no shell reads a directive, so its command is never run"
		return true
	}
	for i, r := range lineFixes {
		if fixed := lineFixPatterns()[i].ReplaceAllString(options, r.with); fixed != options {
			options = fixed
			cause = cmp.Or(cause, r.cause)
		}
	}
	if cause == "" || len(Read(Input{Dialect: s.Dialect, Lines: []string{options + comment}}).Problems) > 0 {
		return false
	}
	if strings.Contains(p.Message, " refuses ") {
		p.Message = s.Dialect.Command() + " refuses this line: " + cause
	}
	p.Fix = "write " + strings.TrimSpace(options)
	p.Repair = &Repair{text.Span{Line: p.Span.Line, End: len(line)}, options + comment}
	return true
}

var lineFixPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, r := range lineFixes {
		patterns = append(patterns, regexp.MustCompile(r.pattern))
	}
	return patterns
})
