package pbs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
)

var errUneven = errors.New("its nodes are not all asked for alike")

// spec is one kind of chunk or node: a count, and parts such as "ncpus=8".
type spec struct {
	count string
	parts []string
}

func parseSpec(s string) spec {
	parts := strings.Split(s, ":")
	if strings.Contains(parts[0], "=") {
		return spec{"1", parts}
	}
	return spec{parts[0], parts[1:]}
}

func (s spec) index(name string) int {
	return slices.IndexFunc(s.parts, func(part string) bool { return strings.HasPrefix(strings.ToLower(part), name+"=") })
}

func (s spec) get(name string) string {
	if i := s.index(name); i >= 0 {
		return s.parts[i][len(name)+1:]
	}
	return ""
}

func (s *spec) set(name string, value any) {
	if i := s.index(name); i >= 0 {
		s.parts[i] = fmt.Sprint(name, "=", value)
	} else {
		s.parts = append(s.parts, fmt.Sprint(name, "=", value))
	}
}

func (s spec) String() string { return strings.Join(append([]string{s.count}, s.parts...), ":") }

func (c *Cluster) shape(a map[string]string) (job.Shape, error) {
	if c.dialect == directive.Torque {
		return torqueShape(a)
	}
	native := a["Resource_List.select"]
	chunk := parseSpec(native)
	s := job.Shape{Native: native, Nodes: number(chunk.count), TasksPerNode: number(chunk.get("mpiprocs")), MemPerNode: size(chunk.get("mem"))}
	// A queue's default is given to each chunk, so merged chunks would lose it.
	s.MemPerNode = cmp.Or(s.MemPerNode, size(parseSpec(a["schedselect"]).get("mem")))
	cores := number(chunk.get("ncpus"))
	ranks := max(s.TasksPerNode, 1)
	if s.Nodes == 0 || cores == 0 || cores%ranks != 0 || strings.Contains(native, "+") {
		return job.Shape{Native: native}, errUneven
	}
	s.Tasks = s.Nodes * ranks
	s.CoresPerTask = cores / ranks
	return s, nil
}

// torqueShape counts a node as one task. Its mem is for the whole job, and needs
// no change.
func torqueShape(a map[string]string) (job.Shape, error) {
	native := a["Resource_List.nodes"]
	nodes := parseSpec(native)
	count := max(number(nodes.count), 1) // it may be a host's name
	if native == "" || strings.Contains(native, "+") {
		return job.Shape{Native: native}, errUneven
	}
	return job.Shape{
		Native: native, Nodes: count, Tasks: count, CoresPerTask: max(number(nodes.get("ppn")), 1), MemPerCore: size(a["Resource_List.pmem"]),
	}, nil
}

// resources formats a shape as the old request with its counts changed. A select
// is replaced whole, so whatever were left out would be lost; and qalter -l
// ncpus corrupts a job that was submitted with nodes.
func (c *Cluster) resources(to job.Shape) string {
	s := parseSpec(to.Native)
	if max(number(s.count), 1) != to.Nodes {
		s.count = strconv.Itoa(to.Nodes)
	}
	cores := to.Cores() / to.Nodes
	if c.dialect == directive.Torque {
		s.set("ppn", cores)
		if to.Mem() == 0 {
			return "nodes=" + s.String()
		}
		return fmt.Sprintf("nodes=%s,pmem=%dkb", s, (to.Mem() / job.Bytes(to.Cores())).In(job.KiB))
	}
	s.set("ncpus", cores)
	if to.TasksPerNode > 0 {
		s.set("mpiprocs", to.TasksPerNode)
	}
	// OMP_NUM_THREADS follows ompthreads, not ncpus.
	if old := parseSpec(to.Native); old.get("ompthreads") != "" && number(old.get("ncpus")) != cores {
		s.set("ompthreads", min(number(old.get("ompthreads")), to.CoresPerTask))
	}
	if each := to.Mem() / job.Bytes(to.Nodes); each != size(s.get("mem")) {
		s.set("mem", fmt.Sprint(each.In(job.KiB), "kb"))
	}
	return "select=" + s.String()
}
