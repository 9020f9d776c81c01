package lint

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var shellTypo = rule{
	id: "shell-slip",
	why: `Some typos pass bash -n and fail only when the line runs: spaces around the = of an assignment, a $ before the
		name that is set, no space inside [ ], a dash or a quote from a word processor, and a comment in another language's style.
		So do a variable that is used under another name or before it is set, and arguments that mv, cp, cd or mktemp refuse.
		A > or | that is kept in a variable is passed on as an argument.`,
	bad:   "THREADS = 8\n./run \"$THREADS\"",
	good:  "THREADS=8\n./run \"$THREADS\"",
	check: (*analysis).shellTypos,
}

func (s *analysis) shellTypos() []Finding {
	return s.typoFindings.get(func() (findings []Finding) {
		// After a syntax error, or in prose, every other line would be one.
		if !s.IsBash() || s.Trace.Error != nil || s.Interpreter == "" && s.Given == 0 {
			return nil
		}
		for i, call := range s.Trace.Calls {
			for _, find := range []func(int, shell.Call) (Finding, bool){s.typoInAssignment, s.typoInTest, s.typoInCommand, s.pastedTypography, s.misusedCommand, s.copiedFolder, s.operatorInVariable} {
				if f, ok := find(i, call); ok && len(findings) < maxFindingsPerRule {
					findings = append(findings, f)
					break
				}
			}
		}
		return slices.Concat(findings, s.typosInExports(), s.slipsInOwnVariables())
	})
}

var (
	variableName = text.Pattern(`^[A-Za-z_]\w*$`)
	setByValue   = text.Pattern(`^\$\{?([A-Za-z_]\w*)\}?=`)
	oftenEmptied = text.Pattern(`^(IFS|LANG|LC_\w+|TZ|DISPLAY|LD_\w+|PYTHON\w+|\w+_VISIBLE_DEVICES|\w*FLAGS|\w+_(proxy|PROXY))$`)
	emptySetting = text.Pattern(`^\s*([A-Za-z_]\w*)=\s+$`)
)

func (s *analysis) typoInAssignment(_ int, call shell.Call) (Finding, bool) {
	first := call.Args[0]
	written := s.written(first)
	if strings.HasPrefix(written, "$") && first.Span.Line > 0 {
		if m := setByValue().FindStringSubmatch(written); m != nil {
			f := newFinding(Error, first.Span, fmt.Sprintf("with the $, this does not set %s: the shell takes it for a command", m[1]), "drop the $")
			return s.replacing(f, first.Span, m[0], m[1]+"="), true
		}
	}
	looksLikeAssignment := strings.HasPrefix(firstWord(call.Args[1:]), "=") && variableName().MatchString(written)
	if looksLikeAssignment && s.isUnlisted(first) && (s.written(call.Args[1]) == "=" || s.isRead(written)) {
		return s.withoutSpaces(newFinding(Error, first.Span, fmt.Sprintf("with a space before the =, this does not set %s: the shell takes it for a command", written),
			"remove the spaces around the =")), true
	}
	// "NAME= command" does run a command with the variable empty.
	if before := s.before(first); len(call.Args) == 1 && strings.Contains(before, "= ") && s.isUnlisted(first) && !strings.HasPrefix(written, "./") {
		if m := emptySetting().FindStringSubmatch(before); m != nil && s.isRead(m[1]) && !oftenEmptied().MatchString(m[1]) {
			return s.withoutSpaces(newFinding(Error, first.Span, fmt.Sprintf("with a space after the =, this does not set %s: the shell takes its value for a command", m[1]),
				"remove the space after the =")), true
		}
	}
	return Finding{}, false
}

func (s *analysis) isUnlisted(program shell.Word) bool {
	name, app := apps.With(s.site.Additions.Applications).Find(program.Base(), "")
	return name == "" || app.Names == nil
}

// isRead reports whether the script is seen to read a variable.
func (s *analysis) isRead(variable string) bool {
	return s.readNames.get(func() map[string]bool {
		names := map[string]bool{}
		for _, read := range s.Trace.Reads {
			names[read.Name] = true
		}
		for _, call := range s.Trace.Calls {
			for _, arg := range call.Args {
				names[arg.Variable] = true
			}
		}
		return names
	})[variable]
}

func (s *analysis) typosInExports() (findings []Finding) {
	for _, word := range s.Trace.Declared[:min(len(s.Trace.Declared), maxCallsChecked)] {
		written := s.written(word)
		name, _, _ := strings.Cut(word.Text, "=")
		m := setByValue().FindStringSubmatch(written)
		switch {
		case variableName().MatchString(strings.TrimSuffix(name, "+")), len(findings) > 0 && findings[len(findings)-1].span.Line == word.Span.Line:
		case m != nil && (word.Outside && m[1] == strings.ToUpper(m[1]) || !strings.Contains(name, shell.Unknown)):
			findings = append(findings, newFinding(Error, word.Span, fmt.Sprintf("with the $, this does not set %s", m[1]), "drop the $"))
		case strings.HasSuffix(word.Variable, "PATH") && strings.Trim(written, `"${}`) == word.Variable:
			// Such a variable is usually exported already.
			findings = append(findings, newFinding(Warning, word.Span,
				fmt.Sprintf("this fails, since it takes the value of %s for a name", word.Variable), "drop the $"))
		case strings.HasPrefix(written, "=") || word.Variable == "" && strings.IndexAny(name, "/0123456789") == 0:
			findings = append(findings, newFinding(Error, word.Span, fmt.Sprintf("this fails, since %s is not a variable name", written),
				"write NAME=value without spaces, and quote a value that has some"))
		}
	}
	return findings
}

var joinedTests = text.Pattern(`^[^][]*\s(&&|\|\|)\s[^][]*\s\]`)

func (s *analysis) typoInTest(_ int, call shell.Call) (Finding, bool) {
	first := call.Args[0]
	last := call.Args[len(call.Args)-1]
	const fix = "put a space after [ and before ]"
	isUnclosed := first.Text == "[" && last.Text != "]"
	switch written := s.written(first); {
	case isUnclosed && joinedTests().MatchString(s.after(last.Span)):
		return newFinding(Error, last.Span,
			"this test fails whatever is true, since && and || end it before its ]", "give each test its own [ ], or use [[ ]]"), true
	case isUnclosed && len(call.Args) > 1 && (last.Known() || strings.HasSuffix(s.written(last), "]")):
		return newFinding(Error, last.Span, "this test fails whatever is true, since it has no ] of its own", fix), true
	case strings.HasPrefix(written, "[") && written != "[" && strings.HasSuffix(s.written(last), "]"):
		return newFinding(Error, first.Span, fmt.Sprintf("this is not a test: the shell looks for a command named %s", written), fix), true
	}
	return Finding{}, false
}

var gluedCommand = text.Pattern(`^(echo|cd|mkdir)(?:["'$]|\.\.)`)

func (s *analysis) typoInCommand(i int, call shell.Call) (Finding, bool) {
	first := call.Args[0]
	written := s.written(first)
	second := firstWord(call.Args[1:])
	notFound := func(severity Severity, fix string) (Finding, bool) {
		return newFinding(severity, first.Span, fmt.Sprintf("the shell takes %s for a command, which fails", written), fix), true
	}
	respelled := func(severity Severity, meant string) (Finding, bool) {
		f, _ := notFound(severity, "write "+meant)
		return s.replacing(f, first.Span, written, meant), true
	}
	switch {
	case strings.HasPrefix(written, "'''") || strings.HasPrefix(written, `"""`):
		// It does keep the lines from running, so it harms only the exit status.
		return newFinding(noteIf(i < len(s.Trace.Calls)-1 && !s.Mentions("set -e"), Warning), first.Span,
			"three quotes start no comment: the shell fails to run this text as a command, and can end the job as failed", "start each line with #"), true
	case slices.Contains([]string{"//", "///", "/*", "%", "%%"}, written):
		return notFound(Warning, "start a comment with #")
	case s.isProse(call):
		return notFound(Warning, "start a comment with #")
	case strings.Contains(strings.Trim(written, "\u00a0"), "\u00a0") && !strings.ContainsAny(written, `"'\`):
		f := newFinding(Error, first.Span, "a no-break space, as web pages hold, joins these words into one command, which fails", "retype the spaces")
		return s.replacing(f, first.Span, written, strings.ReplaceAll(written, "\u00a0", " ")), true
	case written == "~" && second == "":
		return notFound(Warning, "remove this line, which an editor shows after the end of a file")
	case written == "$" && second != "":
		return notFound(Error, "drop the prompt's $")
	case written == "EOF":
		return notFound(Warning, "remove it, since no here-document is open")
	case gluedCommand().MatchString(written):
		return notFound(errorIf(!strings.HasPrefix(written, "echo")), "put a space after "+gluedCommand().FindStringSubmatch(written)[1])
	case second != "" && slices.Contains([]string{"Export", "EXPORT", "Source", "Echo", "Cd", "Mkdir"}, written):
		return respelled(errorIf(written != "Echo"), strings.ToLower(written))
	case written == "load" && second == "module":
		return notFound(Error, "write module load")
	case second == "load" || second == "purge":
		if _, near := text.Nearest(strings.ToLower(written), []string{"module"}); near && written != "module" {
			return respelled(Error, "module")
		}
	}
	return Finding{}, false
}

var sentence = text.Pattern(`^\s*[A-Z][a-z]+(?: [A-Za-z]+,?){4,}[.:]?\s*$`)

// isProse is true of a line that is a plain sentence, where its # was lost.
func (s *analysis) isProse(call shell.Call) bool {
	const fewestWords = 5
	if len(call.Args) < fewestWords || !sentence().MatchString(s.lineStart(call.Args[0].Span.Line)) {
		return false
	}
	isSmallWord := func(arg shell.Word) bool {
		return slices.Contains(strings.Fields("a an the of to for in on with and is are that this from"), arg.Text)
	}
	return s.isUnlisted(call.Args[0]) && slices.ContainsFunc(call.Args[1:], isSmallWord)
}

func firstWord(args []shell.Word) string {
	if len(args) == 0 {
		return ""
	}
	return args[0].Text
}

var pastedOption = text.Pattern(`^-?[–—−]-?[A-Za-z]`)

func (s *analysis) pastedTypography(_ int, call shell.Call) (Finding, bool) {
	if slices.Contains([]string{"echo", "printf", ":"}, command(call)) {
		return Finding{}, false
	}
	for _, arg := range call.Args {
		if first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(arg.Text, "-")); first < utf8.RuneSelf {
			continue
		}
		switch written := s.written(arg); {
		case pastedOption().MatchString(written):
			return newFinding(Error, arg.Span, "this starts with a typographic dash, so it is not read as an option", "type the dash again, as - or --"), true
		case strings.HasPrefix(written, "“") || strings.HasPrefix(written, "‘") || strings.HasPrefix(written, "”"):
			return newFinding(Warning, arg.Span, "a typographic quote does not quote, and becomes part of the argument", `type it again, as " or '`), true
		}
	}
	return Finding{}, false
}
