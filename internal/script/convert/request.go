package convert

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// Request is what a script asks for, in terms that are the same for every scheduler.
// Zero means that it is left to the scheduler.
type Request struct {
	Cores       int   `json:"cores"`
	Nodes       int   `json:"nodes,omitempty"`
	Tasks       int   `json:"tasks,omitempty"`
	MemBytes    int64 `json:"mem_bytes,omitempty"`
	TimeSeconds int64 `json:"time_seconds,omitempty"`
	GPUs        int   `json:"gpus,omitempty"`
	ArrayTasks  int   `json:"array_tasks,omitempty"`
	ArrayAtOnce int   `json:"array_at_once,omitempty"`
	// MemPerNodeBytes is set where no total follows, as the number of nodes is open.
	MemPerNodeBytes int64 `json:"mem_per_node_bytes,omitempty"`
}

// RequestOf reads what a script asks of a scheduler.
func RequestOf(source string, d directive.Dialect) Request {
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n")
	return requestOf(directive.Read(directive.Input{Dialect: d, Lines: strings.Split(source, "\n")}))
}

func requestOf(s *directive.Submission) Request {
	r := s.Request
	asked := Request{
		Cores: max(r.Cores, 1), Nodes: r.NodeCount(), Tasks: r.Tasks, MemBytes: int64(r.Mem), TimeSeconds: int64(r.Time),
		GPUs: r.GPUs, ArrayTasks: s.Array().Tasks, ArrayAtOnce: atOnce(s),
	}
	if r.Mem == 0 {
		asked.MemPerNodeBytes = int64(r.MemPerNode)
	}
	if mayShareNodes(s) {
		asked.Nodes = 0
	}
	// ppn counts cores, which may be for ranks or for threads.
	if s.Has("ppn") {
		asked.Tasks = 0
	}
	return asked
}

// Amount is one part of a request, in words.
type Amount struct {
	// Name is such as "memory", and Text such as "32 GiB".
	Name, Text string
}

// Amounts lists the parts that are asked for.
func (r Request) Amounts() (amounts []Amount) {
	add := func(isAsked bool, name string, value any) {
		if isAsked {
			amounts = append(amounts, Amount{name, fmt.Sprint(value)})
		}
	}
	add(true, "cores", text.Count(r.Cores, "core"))
	add(r.Nodes > 0, "nodes", text.Count(r.Nodes, "node"))
	add(r.Tasks > 1, "tasks", text.Count(r.Tasks, "task"))
	add(r.MemBytes > 0, "memory", job.Bytes(r.MemBytes))
	add(r.MemPerNodeBytes > 0, "memory", fmt.Sprint(job.Bytes(r.MemPerNodeBytes), " per node"))
	add(r.TimeSeconds != 0, "time", job.Seconds(r.TimeSeconds))
	add(r.GPUs > 0, "gpus", text.Count(r.GPUs, "GPU"))
	add(r.ArrayTasks > 0, "array", text.Count(r.ArrayTasks, "array task"))
	add(r.ArrayAtOnce > 0, "at_once", fmt.Sprint(r.ArrayAtOnce, " at once"))
	return amounts
}

func (r Request) String() string {
	var parts []string
	for _, amount := range r.Amounts() {
		parts = append(parts, amount.Text)
	}
	return strings.Join(parts, ", ")
}

// changesTo names the parts that differ by more than Slurm's rounding to minutes and MiB.
func (r Request) changesTo(after Request) (names []string) {
	add := func(differs bool, name string) {
		if differs {
			names = append(names, name)
		}
	}
	isRounded := func(before, after, step int64) bool {
		return before == after || before > 0 && after > before && after-before < step
	}
	add(r.Cores != after.Cores, "cores")
	add(r.Nodes*after.Nodes > 0 && r.Nodes != after.Nodes, "nodes")
	add(r.Tasks*after.Tasks > 0 && r.Tasks != after.Tasks, "tasks")
	add(!isRounded(r.MemBytes, after.MemBytes, int64(job.MiB)*int64(r.Cores)) || r.MemPerNodeBytes != after.MemPerNodeBytes, "memory")
	add(!isRounded(r.TimeSeconds, after.TimeSeconds, 60), "time")
	add(r.GPUs != after.GPUs, "GPUs")
	add(r.ArrayTasks != after.ArrayTasks || r.ArrayAtOnce != after.ArrayAtOnce, "array")
	return names
}

// verify reads the new script as its scheduler will, so that no slip of the conversion passes in silence.
func (c *converter) verify(before Request, converted string) Request {
	read := directive.Read(directive.Input{Dialect: c.to, Lines: strings.Split(converted, "\n")})
	after := requestOf(read)
	changes := before.changesTo(after)
	indexes := func(s *directive.Submission) []int { return slices.Sorted(slices.Values(s.Array().Indexes())) }
	if len(changes) == 0 && !slices.Equal(indexes(c.Submission), indexes(read)) {
		changes = []string{"array"}
	}
	if len(changes) > 0 {
		c.differs(0, "the new request differs in its %s", strings.Join(changes, " and "))
	}
	for _, p := range read.Problems {
		c.differs(0, "on line %d of the new script, %s", p.Span.Line, p.Message)
	}
	return after
}
