// Package directive reads a submission as the scheduler's own client does:
// directives, environment and command line, merged into one request.
package directive

import (
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Origin says where an option was given.
type Origin int

// The origins, from the weakest to the strongest.
const (
	Directive Origin = iota
	// Translated is another scheduler's directive, which sbatch also reads.
	Translated
	Environment
	CommandLine
)

// Option is one option, or one PBS resource, as it was given.
type Option struct {
	// Name is the long name, however it was written. Options of qsub have the
	// names of their counterparts in sbatch.
	Name string
	// Written is the option without its value, such as "-c" or "--cpus-per-t".
	Written string
	Value   string
	Origin  Origin
	// Span covers the option and its value, ValueSpan the value alone.
	Span, ValueSpan text.Span
}

// With writes the option the way its author did, with another value.
func (o Option) With(value any) string {
	if len(o.Written) == len("-c") && strings.HasPrefix(o.Written, "-") {
		return fmt.Sprint(o.Written, " ", value)
	}
	return fmt.Sprint(o.Written, "=", value)
}

func (o Option) String() string { return o.With(text.Clip(o.Value, 60)) }

// Fault is the kind of a Problem.
type Fault int

// The faults.
const (
	BadOption Fault = iota
	// UnknownOption may be one that a site's plug-in defines.
	UnknownOption
	// Variable is shell syntax in a directive, where no shell reads it.
	Variable
	Conflict
)

// Problem is something that the client refuses or would misread.
type Problem struct {
	Fault   Fault
	Origin  Origin
	Span    text.Span
	Message string
	Fix     string
	// Repair is a change that is certain to be what was meant.
	Repair *Repair
}

// Repair replaces a span.
type Repair struct {
	Span text.Span
	With string
}

// Request is what a submission asks for. Zero means not asked for, or unknown.
// The nodes of PBS are chunks, which may share a host.
type Request struct {
	Nodes, Tasks, TasksPerNode, CoresPerTask int
	// Cores and GPUs count the whole job.
	Cores, GPUs            int
	MemPerNode, MemPerCore job.Bytes
	// Mem counts the whole job, where that follows.
	Mem         job.Bytes
	Time        job.Seconds
	Queue, Name string
	// CoresOpen says that the job may get more cores than Cores, as with
	// whole nodes or a site's default per GPU.
	CoresOpen bool
	// FirstNodeCores is set where nodes may differ, as PBS chunks do.
	FirstNodeCores int
	// Packed says that all chunks are placed on one host.
	Packed bool
}

// NodeCount returns how many nodes the job gets, or 0 if the scheduler will choose.
func (r Request) NodeCount() int {
	switch {
	case r.Packed:
		return 1
	case r.Nodes > 0:
		return r.Nodes
	case r.Tasks <= 1:
		return 1
	case r.TasksPerNode > 0:
		return (r.Tasks + r.TasksPerNode - 1) / r.TasksPerNode
	}
	return 0
}

// OneNode reports whether the job is sure to run on a single node.
func (r Request) OneNode() bool { return r.NodeCount() == 1 }

// Ranks returns how many copies a launcher starts if it is given no number.
func (r Request) Ranks() int { return max(r.Tasks, r.Nodes, 1) }

// MaxCoresOnNode returns the most cores that the script's own node can have.
func (r Request) MaxCoresOnNode() int {
	cores := max(r.Cores, 1)
	perTask := max(r.CoresPerTask, 1)
	switch {
	case r.OneNode():
		return cores
	case r.FirstNodeCores > 0:
		return r.FirstNodeCores
	case r.TasksPerNode > 0:
		return min(cores, r.TasksPerNode*perTask)
	case r.Nodes > 1:
		return max(cores-(r.Nodes-1)*perTask, 1)
	}
	return cores
}

// MemOnNode returns the most memory that the script's own node can have, or 0.
func (r Request) MemOnNode() job.Bytes {
	switch {
	case r.OneNode() && r.Mem > 0:
		return r.Mem
	case r.MemPerNode > 0:
		return r.MemPerNode
	case r.CoresOpen:
		return 0
	}
	return times(r.MemPerCore, r.MaxCoresOnNode())
}

// Submission is everything that the client reads before it contacts the
// scheduler. Of a heterogeneous job it holds the first part.
type Submission struct {
	// Limits describes each limit that kept directives from being read.
	Limits  []string
	Dialect Dialect
	// Guessed says that the script could as well be for the other kind of PBS.
	Guessed bool
	// Marker is what starts a directive.
	Marker  string
	Request Request
	// Chunks are the parts of a request to PBS or Torque.
	Chunks []Chunk
	// Options holds the option in force under each name.
	Options map[string]Option
	// Given counts the options read, including overridden ones.
	Given    int
	Problems []Problem
	// Overridden holds directives that a repeat silently beat: the last wins in Slurm,
	// and the first in PBS.
	Overridden []Option
	// FirstCommand is the line at which the client stops reading directives,
	// or 0 if it reads to the end.
	FirstCommand  int
	Heterogeneous bool
}

// Has reports whether any of the named options is in force.
func (s *Submission) Has(names ...string) bool { return s.First(names...).Name != "" }

// First returns the first of the named options that is in force.
func (s *Submission) First(names ...string) Option {
	for _, name := range names {
		if o, ok := s.Options[name]; ok {
			return o
		}
	}
	return Option{}
}

func (s *Submission) value(name string) string { return s.Options[name].Value }

func (s *Submission) conflict(o Option, message, fix string) {
	s.Problems = append(s.Problems, Problem{Fault: Conflict, Origin: o.Origin, Span: o.Span, Message: message, Fix: fix})
}

// CoreOptions are the options that set a job's cores, the most specific first.
var CoreOptions = []string{
	"cpus-per-task", "ncpus", "ppn", "procs", "ntasks-per-node", "ntasks", "nodes", "select", "mincpus",
}

// Input is a submission before it is read.
type Input struct {
	// Dialect is "" to detect it, and Hint then settles a script that has no directive.
	Dialect, Hint Dialect
	// AnyPBS limits detection to the two kinds of PBS.
	AnyPBS bool
	Lines  []string
	Args   []string
	Env    map[string]string
	// Plugins are the long options that a site has added to sbatch. One that
	// takes a value ends in =.
	Plugins []string
	// SlurmVersion is "" where it is unknown, and the oldest release is then followed.
	SlurmVersion string
}

// Read merges a script's directives with the environment and the command line.
func Read(in Input) *Submission {
	cut := firstLineBeyondLimit(in.Lines)
	if cut == 0 {
		return read(in)
	}
	in.Lines = in.Lines[:cut-1]
	s := read(in)
	if s.FirstCommand == 0 {
		s.Limits = append(s.Limits, fmt.Sprintf("directives beyond the first %s were not read", job.Bytes(maxDirectiveBytes)))
		s.Problems = append(s.Problems, Problem{
			Fault: UnknownOption, Span: text.Span{Line: cut, End: 1}, Fix: "shorten the directives",
			Message: fmt.Sprintf("from here on the directives pass the limit of %s, and are not checked", job.Bytes(maxDirectiveBytes)),
		})
	}
	return s
}

const maxDirectiveBytes = 256 << 10

func firstLineBeyondLimit(lines []string) int {
	total := 0
	continued := false
	for i, line := range lines {
		line = strings.TrimLeft(line, blanks)
		if continued || len(line) > 1 && line[0] == '#' && strings.ContainsAny(line[1:2], "SPB") {
			total += len(line)
			continued = strings.HasSuffix(line, `\`)
		}
		if total > maxDirectiveBytes {
			return i + 1
		}
	}
	return 0
}

func read(in Input) *Submission {
	dialect, sure := in.Dialect, true
	if dialect == "" {
		dialect, sure = detect(in)
	}
	if dialect == Slurm {
		return readSbatch(in)
	}
	s := readQsub(dialect, in)
	if !sure && len(s.Problems) > 0 {
		if other := readQsub(dialect.otherPBS(), in); len(other.Problems) < len(s.Problems) {
			s = other
		}
	}
	s.Guessed = !sure
	return s
}

// ReadLine reads the rest of a line that was meant as a directive. It returns
// nothing unless the client would accept it.
func (s *Submission) ReadLine(rest string) []Option {
	var options []Option
	line := Read(Input{Dialect: s.Dialect, Lines: []string{s.Dialect.Marker() + " " + rest}})
	for _, p := range line.Problems {
		if p.Fault != Conflict {
			return nil
		}
	}
	for _, o := range line.Options {
		options = append(options, o)
	}
	return options
}

// RequestOf returns the request for a shape's nodes, tasks and cores.
func RequestOf(s job.Shape) Request {
	return Request{
		Nodes: s.Nodes, Tasks: s.Tasks, TasksPerNode: s.TasksPerNode, CoresPerTask: s.CoresPerTask, Cores: s.Cores(),
		FirstNodeCores: s.Cores() / max(s.Nodes, 1),
	}
}
