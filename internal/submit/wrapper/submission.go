package wrapper

import (
	"errors"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// Submission is what a check is given.
type Submission struct {
	// Path labels the findings.
	Path   string
	Source []byte
	// Args are those of sbatch or qsub.
	Args []string
	// Wrapped says that Source is a command, and has no directives.
	Wrapped bool
	// HasNoScript says that the job runs a command, as with srun or qsub --, or a shell.
	HasNoScript bool
	// RequestOnly says that nobody knows yet what will run, as in an interactive job.
	RequestOnly bool
	// Err is why Source could not be read.
	Err error
}

// Relevant drops the findings on a command that only stands in for the user's.
func (s Submission) Relevant(findings []lint.Finding) []lint.Finding {
	return slices.DeleteFunc(findings, func(f lint.Finding) bool { return s.RequestOnly && f.Line > 0 })
}

var errUnfinished = errors.New("the script paused, or is larger than its pipe can hold; submit it as a file")

// FromCommandLine reads the script that a command line names. It is empty if that is on stdin.
func FromCommandLine(invocation directive.Invocation, args []string) Submission {
	switch {
	case invocation.Informational:
		return Submission{}
	case invocation.HasWrap:
		return Submission{Path: "--wrap", Source: []byte(invocation.Wrap), Args: args, Wrapped: true}
	case invocation.Program:
		return FromCommand("qsub", args, invocation.Command)
	case invocation.Script != "":
		source, err := script.ReadRegularFile(invocation.Script)
		return Submission{Path: invocation.Script, Source: source, Args: args, Err: err}
	}
	return Submission{}
}

// FromCommand is for a job that runs a command, or a shell for its user if there is none.
func FromCommand(label string, args, command []string) Submission {
	if len(command) == 0 {
		// No rule knows what such a command does.
		return Submission{Path: label, Source: []byte(`"$@"`), Args: args, Wrapped: true, HasNoScript: true, RequestOnly: true}
	}
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = text.ShellWord(word)
	}
	return Submission{Path: label, Source: []byte(strings.Join(words, " ")), Args: args, Wrapped: true, HasNoScript: true}
}
