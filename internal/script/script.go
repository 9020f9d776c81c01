// Package script turns a job script into a model: what it asks the scheduler
// for, and what it would run. It only reads; it never runs anything.
package script

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// MaxSize is the largest script that is read, which is also Slurm's default limit.
const MaxSize = 4 << 20

// ErrTooLarge refuses a script beyond MaxSize.
var ErrTooLarge = fmt.Errorf("the script is larger than the limit of %s", job.Bytes(MaxSize))

// Submitted is how a script was handed to the scheduler.
type Submitted struct {
	// Dialect, Hint, AnyPBS, Plugins and SlurmVersion are as in directive.Input.
	Dialect, Hint directive.Dialect
	AnyPBS        bool
	Plugins       []string
	SlurmVersion  string
	Args          []string
	Env           map[string]string
	// Wrapped says that the text is the value of --wrap, which /bin/sh runs.
	Wrapped bool
	// Dir is the folder that it is submitted from, where that is known.
	Dir string
	// Apps are a site's own entries.
	Apps []apps.App
	// Variables are those that a running job is known to have. With them the trace is
	// symbolic, as in shell.Options.
	Variables map[string]string
	// Arguments go with Variables, and are nil if they are unknown.
	Arguments []string
	// Follow has the shell code that the script calls traced too: that of bash -c, and with Files other scripts.
	Follow bool
	Files  Files
	// Path is the script's own, if it is known. The code that it calls is also looked for near it.
	Path string
}

// Environment turns the entries of os.Environ into a Submitted's Env.
func Environment(entries []string) map[string]string {
	env := make(map[string]string, len(entries))
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

// Script is a parsed job script.
type Script struct {
	// Lines are without their endings, and without a byte-order mark.
	Lines []string
	// HasBOM, CarriageReturn and NUL record bytes that editors hide.
	HasBOM         bool
	CarriageReturn text.Span
	NUL            text.Span
	Wrapped        bool
	// Interpreter is the name of the program on the #! line, or "".
	Interpreter string

	Submission *directive.Submission
	Trace      shell.Trace
	Runs       []Run

	// Called holds the other files that have been read.
	Called *CalledFiles

	source, code string
	mentioned    map[string]bool
	// given holds the variables that the scheduler sets.
	given map[string]string
	how   Submitted
}

// Parse reads a script. It fails only if the bytes are not a script at all.
func Parse(source []byte, how Submitted) (*Script, error) {
	s := &Script{source: string(source), Wrapped: how.Wrapped, how: how, mentioned: map[string]bool{}}
	if err := validate(s.source); err != nil {
		return nil, err
	}
	s.normalise()
	s.Lines = strings.Split(strings.TrimSuffix(s.source, "\n"), "\n")
	s.Called = newCalledFiles(how, len(s.Lines))
	s.code = strings.ToLower(withoutComments(s.Lines))
	s.Interpreter = interpreter(s.Lines[0])
	header := s.Lines
	if how.Wrapped {
		s.Interpreter = "sh"
		header = nil
	}
	s.Submission = directive.Read(directive.Input{
		Dialect: how.Dialect, Hint: how.Hint, AnyPBS: how.AnyPBS, Plugins: how.Plugins, SlurmVersion: how.SlurmVersion,
		Lines: header, Args: how.Args, Env: how.Env,
	})
	if s.Interpreter == "" {
		s.Interpreter = s.impliedInterpreter()
	}
	s.follow(s.Submission.Request)
	return s, nil
}

func validate(source string) error {
	switch {
	case len(source) > MaxSize:
		return ErrTooLarge
	case strings.TrimSpace(strings.TrimPrefix(source, "\ufeff")) == "":
		return errors.New("the script is empty")
	case strings.HasPrefix(source, "\xff\xfe"), strings.HasPrefix(source, "\xfe\xff"),
		strings.HasPrefix(source, "#\x00"), strings.HasPrefix(source, "\x00#"):
		return errors.New("the script is saved as UTF-16, which schedulers cannot read; save it as UTF-8")
	case isBinary(source):
		return errors.New("this is a binary file, not a script; write a script that runs it, or use --wrap")
	}
	return nil
}

// isBinary distinguishes a program or an archive from a script with a stray NUL.
func isBinary(source string) bool {
	head := source[:min(len(source), 1024)]
	controls := 0
	for _, c := range []byte(head) {
		if c < '\t' || c > '\r' && c < ' ' && c != '\x1b' {
			controls++
		}
	}
	return controls > 8 && controls*20 > len(head) || !strings.HasPrefix(head, "#") && strings.Contains(head, "\x00")
}

func (s *Script) normalise() {
	s.source, s.HasBOM = strings.CutPrefix(s.source, "\ufeff")
	ending := "\r\n"
	if !strings.Contains(s.source, "\n") {
		ending = "\r"
	}
	s.CarriageReturn = locate(s.source, ending)
	s.source = strings.ReplaceAll(s.source, ending, "\n")
	s.NUL = locate(s.source, "\x00")
}

func locate(source, what string) text.Span {
	before, _, found := strings.Cut(source, what)
	if !found {
		return text.Span{}
	}
	column := len(before) - strings.LastIndexByte(before, '\n') - 1
	return text.Span{Line: strings.Count(before, "\n") + 1, Start: column, End: column + 1}
}

func interpreter(firstLine string) string {
	command, ok := strings.CutPrefix(firstLine, "#!")
	if !ok {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		if name := path.Base(word); name != "env" && !strings.HasPrefix(word, "-") {
			return name
		}
	}
	return ""
}

var notShell = text.Pattern(`^\s*(setenv |foreach |endif\b|set \w+ ?= ?|import \w|library\()`)

// impliedInterpreter is for a script without a #! line, which PBS gives to the
// shell that -S names, or else to the user's own.
func (s *Script) impliedInterpreter() string {
	if named := s.Submission.Options["shell"].Value; named != "" {
		return path.Base(named)
	}
	if slices.ContainsFunc(s.Lines[:min(len(s.Lines), 500)], notShell().MatchString) {
		return "another language"
	}
	return ""
}

// IsBash reports whether the body is bash, which with no #! line is assumed.
func (s *Script) IsBash() bool {
	return s.Interpreter == "bash" || s.Interpreter == "sh" || s.Interpreter == "dash" || s.Interpreter == ""
}

// Mentions reports whether any of the words stands in a line of code, in any case, here or in a
// called shell script. It sees into strings and other languages, where the trace does not.
func (s *Script) Mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		if _, asked := s.mentioned[word]; !asked {
			lower := strings.ToLower(word)
			s.mentioned[word] = strings.Contains(s.code, lower) || s.Called.mentions(lower)
		}
		return s.mentioned[word]
	})
}

func withoutComments(lines []string) string {
	var code strings.Builder
	code.WriteByte('\n')
	for _, line := range lines {
		if directive.IsCommand(line) {
			code.WriteString(line)
			code.WriteByte('\n')
		}
	}
	return code.String()
}

// Line returns a line by its number, or "" if there is none. Those of called files follow the script's own.
func (s *Script) Line(number int) string {
	if number < 1 || number > len(s.Lines) {
		return s.Called.line(number)
	}
	return s.Lines[number-1]
}

// Under returns the script as it would run with another request.
func (s *Script) Under(r directive.Request) *Script {
	other := *s
	other.follow(r)
	return &other
}

func (s *Script) follow(r directive.Request) {
	s.Trace = shell.Trace{}
	s.Runs = nil
	// These two run most bash as it is. Where they differ, we stop following.
	if !s.IsBash() && s.Interpreter != "ksh" && s.Interpreter != "zsh" {
		return
	}
	start := s.startOf(r)
	s.given = start.Given
	s.Trace = shell.Follow(s.source, start)
	s.addRuns(0, len(s.Trace.Calls), nil, apps.With(s.how.Apps))
}
