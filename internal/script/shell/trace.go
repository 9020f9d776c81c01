// Package shell works out what a shell script would run, without running it.
// What it cannot resolve stays marked as unknown.
package shell

import (
	"path"
	"strconv"
	"strings"

	"jobcoach/internal/text"
)

// Unknown stands in a Word for text that only running the script would give.
const Unknown = "\x00"

// Word is an argument or a variable's value, after expansion.
type Word struct {
	Text string
	// Span is where the word stands. Source is where its value was spelled
	// out, which differs if it came through a variable.
	Span, Source text.Span
	// Given says that the value derives from a variable in Options.Given.
	Given bool
	// Single says that the word is one item even if it is unknown: it is quoted,
	// a pattern of files, or the variable of a loop.
	Single bool
	// Variable names the variable that starts the word. Outside says that the
	// script never set it, and gives it no default.
	Variable string
	Outside  bool
}

// Known reports whether the whole word was resolved.
func (w Word) Known() bool { return !strings.Contains(w.Text, Unknown) }

// Int returns the word as a whole number.
func (w Word) Int() (int, bool) {
	n, err := strconv.ParseInt(w.Text, 10, 32)
	return int(n), err == nil
}

// Base returns the last element of a path, or "" if that is unknown.
func (w Word) Base() string {
	if base := path.Base(w.Text); !strings.Contains(base, Unknown) {
		return base
	}
	return ""
}

// From returns the word from its nth byte on, such as the value of "-t8".
func (w Word) From(n int) Word {
	spelledHere := w.Source == w.Span && w.Span.End-w.Span.Start == len(w.Text)
	w.Text = w.Text[n:]
	if spelledHere {
		w.Source.Start += n
	}
	return w
}

// Call is one simple command, builtins included. A function's body appears at
// each place that calls it.
type Call struct {
	Args []Word
	// Env holds those of Options.Watched that the command inherits.
	Env       map[string]Word
	Redirects []Redirect
	// Hook marks an eval that only sets up conda or the like.
	Hook bool
	// Tried marks a command whose failure the script allows for, as before || true.
	Tried bool
	// Dir is the working directory, where that is followed.
	Dir string
	// GuardsUntil is set in a symbolic trace. Where the command's status is tested, it chooses
	// the calls after it and before this index.
	GuardsUntil int
	// FollowedUntil is set where the command runs shell code that was traced too. The calls
	// after it and before this index are that code's.
	FollowedUntil int
	Context
}

// Redirect is a file that a command reads or writes, or a here-document.
type Redirect struct {
	// Word is the file's name, or the text of a here-document.
	Word        Word
	Write, Here bool
	// Keeps says that a write leaves what the file held, as >> and <> do.
	Keeps bool
	// Stderr says that it is for errors alone.
	Stderr bool
}

// Context says how a command is reached.
type Context struct {
	// Pipeline, Job and Subshell are each shared by the commands of one pipeline,
	// background job or subshell, and are 0 outside any.
	Pipeline, Job, Subshell int
	Conditional             bool
	// Captured is set within $(...).
	Captured bool
	// Rounds counts the times that loops repeat the command: 0 outside any, or
	// manyRounds.
	Rounds int
	// Endless is set within a while or until loop, which has no known length.
	Endless bool
	// Branch is set in a symbolic trace. A command is reached only by way of the earlier
	// ones whose Branch is a prefix of its own.
	Branch string
}

// manyRounds is a number of rounds that only running the script would tell.
const manyRounds = -1

// Read is one use of a variable that the script has not set itself.
type Read struct {
	Name string
	Span text.Span
	// By is the command that it is an argument of, "=" for an assignment, "test"
	// for any test, and "<<" for a here-document. Into is the variable assigned.
	By, Into string
	// Empty says that the variable is surely unset.
	Empty      bool
	Defaulted  bool
	Arithmetic bool
	// AfterSource says that a file that we cannot see may have set it.
	AfterSource bool
	Context
}

// Unexported is a use, in a new shell, of a variable that the calling shell has set but not exported.
type Unexported struct {
	Name      string
	Read, Set text.Span
	// Call is the index of the next call.
	Call int
}

// Bashism is syntax that a plain POSIX shell lacks.
type Bashism struct {
	Span text.Span
	What string
}

// SyntaxError is the first place that the shell could not read.
type SyntaxError struct {
	Span    text.Span
	Message string
}

// Trace is what a script would do.
type Trace struct {
	Calls      []Call
	Reads      []Read
	Unexported []Unexported
	// Declared holds the arguments of export and similar builtins that are not spelled as a name or an assignment.
	Declared []Word
	// Sequences holds, for each task of an array, its index and then each number that is computed from it.
	Sequences [][]int
	Picks     []Pick
	// Bashism is the first one, if there is any.
	Bashism Bashism
	// Complete is false if part of the script could not be followed.
	Complete bool
	// Limits describes each limit that kept something from being followed.
	Limits []string
	Error  *SyntaxError
	// CalledErrors holds the first syntax error of each called script that has one.
	CalledErrors []SyntaxError
	// Exits says that the last call is an exit that is always reached.
	Exits bool
	// ReadTo is the last line known to be read correctly. Quoted holds the lines
	// up to there that start within a string or a here-document.
	ReadTo int
	Quoted map[int]bool
}

// Options say what a script finds when it starts.
type Options struct {
	// Given are exported variables. An empty value means surely unset.
	Given map[string]string
	// Known are other variables whose value is known.
	Known map[string]string
	// Arguments are the script's own, or nil if they are unknown.
	Arguments []string
	// Indexes are those of an array's tasks, for which Index stands.
	Indexes []int
	// Watched names the variables to report with each call.
	Watched []string
	// Symbolic serves a reader that follows files. Unknown values can be told apart, cd is
	// followed, and the lists of for loops and the tests of [[ ]] become calls.
	Symbolic bool
	// Open returns the shell code that a call runs, which is then traced in its place. With it,
	// cd and the items of arrays are followed.
	Open func(call Call, earlier []Call) (Called, bool)
	// IsUnset reports whether the job surely inherits no such variable, so that a default applies.
	IsUnset func(name string) bool
}
