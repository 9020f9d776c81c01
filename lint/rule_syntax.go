package lint

import (
	"fmt"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var shellSyntaxError = rule{
	id: "shell-syntax-error",
	why: `The scheduler does not read the shell code. The job waits its turn, runs up to the mistake
		and then stops. A mistake inside ${ } or $(( )) fails only its own command.`,
	bad:   "for f in *.dat; do\n  ./run \"$f\"",
	good:  "for f in *.dat; do\n  ./run \"$f\"\ndone",
	check: checkSyntax,
}

const (
	jobStops     = "the job will stop here with a shell syntax error: "
	commandFails = "this command will fail: "
)

func checkSyntax(s *analysis) []Finding {
	// With neither a #! line nor a directive, the file may be in any language.
	if !s.IsBash() || s.Interpreter == "" && s.Given == 0 {
		return nil
	}
	if s.Trace.Error != nil {
		return []Finding{s.explainSyntax(*s.Trace.Error)}
	}
	// The parser takes a stray else for the name of a program.
	for _, call := range s.Trace.Calls {
		if first := call.Args[0]; first.Text == "else" && s.written(first) == "else" {
			return []Finding{newFinding(Error, first.Span, jobStops+"this else belongs to no if", "look above for a fi that comes too early")}
		}
	}
	return s.syntaxOfCalledScripts()
}

func (s *analysis) syntaxOfCalledScripts() (findings []Finding) {
	for _, e := range s.Trace.CalledErrors {
		f := s.explainSyntax(e)
		// A caller without set -e goes on.
		f.Message = strings.Replace(f.Message, "the job will stop", "this script will stop", 1)
		findings = append(findings, f)
	}
	return findings
}

// plainSyntax puts the parser's messages in a newcomer's words. The first match counts.
var plainSyntax = []struct{ parser, message, fix string }{
	{`without closing quote .'`, jobStops + "this quote is never closed", "add the closing ', or put double quotes around text that holds an apostrophe"},
	{`without closing quote .(.)`, jobStops + "this quote is never closed", "add the closing $1"},
	{`expansion operator: "\\n"`, jobStops + "this $${ is never closed", "add the }"},
	{"without matching `(.+)` with `(.+)`", jobStops + "this $1 is never closed", "add the $2"},
	{"^`(\\w+)` statement must end with `(\\w+)`", jobStops + "this $1 has no $2", "add $2 where it ends; each $1 needs its own"},
	{"^`(for|if|elif|while|until) .* followed by `(do|then)`", jobStops + "this $1 has no $2", "write $2 after a semicolon, or at the start of the next line"},
	{"^`fi` can only", jobStops + "the shell does not expect fi here", "look above for an if without then, a loop without done, or one fi too many"},
	{"^`done` can only", jobStops + "the shell does not expect done here", "look above for a loop without do, an if without fi, or one done too many"},
	{"^`then` can only", jobStops + "this then belongs to no if", "write if before the test"},
	{"^`do` can only", jobStops + "this do belongs to no loop", "start the loop with for or while"},
	{"^`for foo` must", jobStops + "this for has no in", "write for NAME in LIST; do"},
	{"^`(then|do|else)` must be followed by a statement", jobStops + "no command follows this $1", "a comment is not enough: write true there, or remove the block"},
	{"^`(\\|\\|?|&&)` can only immediately follow", jobStops + "no command comes before this $1", "move the $1 to the end of the command above"},
	{"^`;` can only immediately follow", jobStops + "no command comes before this semicolon", "remove it; & ends a command by itself"},
	{"encountered `\\(`|^`foo\\(`", jobStops + "the shell does not expect a ( here",
		"quote text that holds brackets, and put Python or R code in a file of its own"},
	{"encountered `\\)`", jobStops + "this ) closes nothing", "quote it; in a case, end the branch above with ;;"},
	{"^`for` must be followed by a literal", commandFails + "for needs the name of a variable", "write the name without a $$"},
	{`floating point arithmetic`, commandFails + "bash computes only with whole numbers", "write x * 3 / 2 for x * 1.5, or use awk"},
	{`parameter (expansion|name)`, commandFails + "bash cannot read this $${ }", "put only the variable's name in the braces, as in $${name}.txt"},
	{`followed by an expression|ternary operator`, commandFails + "the arithmetic here is incomplete", "give each operator its numbers"},
}

var unendedDocument = text.Pattern("^unclosed here-document [`\"](.*)[`\"]$")

func (s *analysis) explainSyntax(e shell.SyntaxError) Finding {
	if written, span := s.placeholderAt(e.Span); written != "" {
		return newFinding(Error, span, jobStops+written+" is a placeholder, which the shell takes for a redirection", placeholderFix)
	}
	if m := unendedDocument().FindStringSubmatch(e.Message); m != nil {
		return s.unendedHereDocument(e.Span, m[1])
	}
	for _, plain := range plainSyntax {
		pattern := text.Pattern(plain.parser)()
		if m := pattern.FindStringSubmatchIndex(e.Message); m != nil {
			filled := func(words string) string { return string(pattern.ExpandString(nil, words, e.Message, m)) }
			return newFinding(Error, e.Span, filled(plain.message), filled(plain.fix))
		}
	}
	return newFinding(Error, e.Span, jobStops+e.Message, "look for an unclosed quote, bracket, if or loop; bash -n checks a script without running it")
}

// unendedHereDocument is not an error to bash, which feeds it the rest of the script.
func (s *analysis) unendedHereDocument(start text.Span, end string) Finding {
	for number := start.Line + 1; number <= s.LastLineOfFile(start.Line); number++ {
		if strings.Trim(s.Line(number), " \t'\";") == end {
			return newFinding(Error, s.wholeLine(number),
				fmt.Sprintf("this does not end the here-document of %s, so the rest of the script is taken for its text", s.lineName(start.Line)),
				fmt.Sprintf("write %s alone on the line, with no space or quote before or after it", end))
		}
	}
	return newFinding(Warning, start, "this here-document never ends, so the rest of the script is taken for its text",
		fmt.Sprintf("end it with a line that holds only %s", end))
}
