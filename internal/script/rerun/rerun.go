// Package rerun decides whether a running job's script can start again from the top, on
// fewer cores, and still end with the same files. The stop may come at any line.
package rerun

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/code"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// Job is a run that may be stopped.
type Job struct {
	ID string
	// Number is the scheduler's own, which an array task has too.
	Number string
	Start  time.Time
	Detail job.Detail
	To     job.Shape
	// OnDisk allows a look at the job's files. Only a process with the owner's rights may set it.
	OnDisk bool
}

// Of describes the restart of a job in a new shape.
func Of(j job.Job, d job.Detail, to job.Shape) Job {
	if d.Shape.Tasks == 0 {
		d.Shape = job.Shape{Nodes: to.Nodes, Tasks: to.Tasks, CoresPerTask: j.CoresChosen() / max(to.Tasks, 1)}
	}
	return Job{ID: j.ID, Number: j.NodeID(), Start: j.Start, Detail: d, To: to}
}

// Verdict holds the first finding of each severity, worded for the job's owner. With none, the
// script is shown to be repeatable.
type Verdict struct {
	// Obstacle is sure to break a new run, so not even consent allows one.
	Obstacle string
	// Danger is a step that was seen, and that goes wrong a second time.
	Danger string
	// Unchecked is a fact about the job that could not be read.
	Unchecked string
	// Doubt is something that could not be followed.
	Doubt string
	// Outputs names some of the files that the script writes.
	Outputs []string
	// Consent and Refusal say that a comment in the script allows or forbids a restart.
	Consent, Refusal bool
}

// Check treats a job with no script, as in a recording, as safe to restart.
func Check(j Job) Verdict {
	c := &checker{Job: j, read: map[string]bool{}}
	c.Unchecked = j.Detail.Unchecked
	if j.Detail.Script == "" {
		return c.Verdict
	}
	s, err := c.parse(j.Detail.Script, c.variables(), nil)
	if err != nil {
		c.Doubt = "its script could not be read"
		return c.Verdict
	}
	c.readConsent(s)
	c.follow(s, "its script")
	c.checkFiles()
	c.checkOtherTasks(s)
	c.checkDisk()
	c.Outputs = c.outputs()
	return c.Verdict
}

// checker gathers what a script does to files, and the reasons not to run it again.
type checker struct {
	Job
	Verdict
	effects []effect
	// read holds the files of code that have been looked at, and depth how far calls have led.
	read  map[string]bool
	depth int
}

// place is a line of the job's script, or of code that it calls.
type place struct {
	file string
	line int
}

func (p place) describe(format string, args ...any) string {
	return fmt.Sprintf("line %d of %s ", p.line, p.file) + fmt.Sprintf(format, args...)
}

func (c *checker) danger(at place, format string, args ...any) {
	if c.Danger == "" {
		c.Danger = at.describe(format, args...)
	}
}

func (c *checker) doubt(at place, format string, args ...any) {
	if c.Doubt == "" {
		c.Doubt = at.describe(format, args...)
	}
}

// parse follows a script under the request that the job has now.
func (c *checker) parse(source string, variables map[string]string, arguments []string) (*script.Script, error) {
	how := script.Submitted{Dialect: directive.Dialect(c.Detail.Scheduler), Env: c.Detail.Env, Variables: variables, Arguments: arguments}
	s, err := script.Parse([]byte(source), how)
	if err != nil {
		return nil, err
	}
	if c.Detail.Env == nil && c.Detail.Unchecked == "" {
		assumeOwnFiles(s, variables)
	}
	return s.Under(directive.RequestOf(c.Detail.Shape)), nil
}

// assumeOwnFiles is for a recording, which has no environment. Each variable from outside the
// script is taken to name a file of its own.
func assumeOwnFiles(s *script.Script, variables map[string]string) {
	for _, read := range s.Trace.Reads {
		if _, known := variables[read.Name]; !known && read.Name != "PWD" {
			variables[read.Name] = "/$" + read.Name
		}
	}
}

// varyingVariables differ from one run of a job to the next.
var varyingVariables = strings.Fields(`$ BASHPID RANDOM SRANDOM SECONDS EPOCHSECONDS HOSTNAME
	SLURM_RESTART_COUNT SLURMD_NODENAME SLURM_JOB_START_TIME SLURM_JOB_NODELIST SLURM_NODELIST`)

// variables returns what the script finds when it starts.
func (c *checker) variables() map[string]string {
	all := map[string]string{}
	maps.Copy(all, c.Detail.Env)
	for _, name := range varyingVariables {
		all[name] = shell.Varying
	}
	all["SLURM_JOB_ID"] = c.Number
	all["SLURM_JOBID"] = c.Number
	all["PBS_JOBID"] = c.ID
	if array, task, isTask := strings.Cut(c.ID, "_"); isTask {
		all["SLURM_ARRAY_JOB_ID"] = array
		all["SLURM_ARRAY_TASK_ID"] = task
	}
	delete(all, "PWD")
	switch {
	case c.Detail.Dir == "":
	case c.isPBS():
		all["PBS_O_WORKDIR"] = c.Detail.Dir
	default:
		all["PWD"] = c.Detail.Dir
	}
	return all
}

func (c *checker) isPBS() bool {
	dialect := directive.Dialect(c.Detail.Scheduler)
	return dialect == directive.PBS || dialect == directive.Torque
}

var consentComment = text.Pattern(`(?i)^\s*#\s*jobcoach:?\s+restart\s*[=:]\s*["']?(\w*)`)

// readConsent treats any value but yes as a refusal. A comment in a here-document belongs to another script.
func (c *checker) readConsent(s *script.Script) {
	for i, line := range s.Lines {
		m := consentComment().FindStringSubmatch(line)
		switch {
		case m == nil || s.Trace.Quoted[i+1]:
		case strings.EqualFold(m[1], "yes"):
			c.Consent = true
		default:
			c.Refusal = true
		}
	}
	c.Consent = c.Consent && !c.Refusal
}

// ForbidsChange reports whether a script refuses a restart, which keeps its waiting jobs as they are too.
func ForbidsChange(s *script.Script) bool {
	var c checker
	c.readConsent(s)
	return c.Refusal
}

// follow goes through the job's script, or one that it calls.
func (c *checker) follow(s *script.Script, file string) {
	if !s.IsBash() {
		c.doubt(place{file, 1}, "names an interpreter other than bash, which is not followed")
	}
	if len(s.Trace.Calls) == 0 && !s.IsBash() {
		c.followProgram(command{}, languageOfInterpreter(s.Interpreter), code.File{Text: strings.Join(s.Lines, "\n"), FirstLine: 1}, file, nil)
		return
	}
	if !s.Trace.Complete {
		c.doubt(place{file, s.Trace.ReadTo + 1}, "could not be followed")
	}
	for _, read := range s.Trace.Reads {
		if read.Name == "SLURM_RESTART_COUNT" {
			c.doubt(place{file, read.Span.Line}, "asks whether the job has run before")
		}
	}
	stopsAtErrors := errexitShebang().MatchString(s.Line(1)) || s.Mentions("$?")
	for i, call := range s.Trace.Calls {
		stopsAtErrors = stopsAtErrors || enablesExitOnError(call)
		c.command(command{
			Call: call, place: place{file, call.Args[0].Span.Line}, script: s, index: i, stopsAtErrors: stopsAtErrors,
		})
	}
	c.checkCores(s, file)
}

var errexitShebang = text.Pattern(`^#!.* -[a-z]*e`)

// enablesExitOnError reports whether a command that fails after this call may end the script.
func enablesExitOnError(call shell.Call) bool {
	has := func(word string) bool {
		return slices.ContainsFunc(call.Args[1:], func(arg shell.Word) bool { return strings.EqualFold(arg.Text, word) })
	}
	switch call.Args[0].Text {
	case "trap":
		return has("ERR")
	case "shopt":
		return has("errexit")
	}
	return turnsOn(call, 'e', "errexit")
}

// turnsOn reports whether a call of set switches on an option of the shell.
func turnsOn(call shell.Call, letter rune, name string) bool {
	return call.Args[0].Text == "set" && slices.ContainsFunc(call.Args[1:], func(arg shell.Word) bool {
		return arg.Text == name || strings.HasPrefix(arg.Text, "-") && strings.ContainsRune(arg.Text, letter)
	})
}
