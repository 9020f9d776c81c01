package script

import (
	"path"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
)

// Variables that fix what a program uses, wherever they were set.
const (
	OpenMPVariable    = "OMP_NUM_THREADS"
	SrunCoresVariable = "SRUN_CPUS_PER_TASK"
	GPUsVariable      = "CUDA_VISIBLE_DEVICES"
	JuliaVariable     = "JULIA_NUM_THREADS"
)

// Variables that give Java its heap, and Gaussian its cores and memory.
var (
	javaVariables     = []string{"_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS"}
	gaussianVariables = []string{"GAUSS_PDEF", "GAUSS_CDEF", "GAUSS_MDEF"}
	watched           = append(append([]string{OpenMPVariable, SrunCoresVariable, GPUsVariable, JuliaVariable, "PYTHONPATH", "RANK"}, javaVariables...), gaussianVariables...)
)

// ArrayIndex stands in a word for an array task's index. It is unknown, but
// can be told from other unknown text.
const ArrayIndex = shell.Index

// FirstRank stands for a task's or node's number as the job's own shell has it, which is always 0.
// OwnRank is that number in a shell that srun has started, where each task has its own.
const (
	FirstRank = shell.Unknown + "\x02" + shell.Unknown
	OwnRank   = shell.Unknown + "\x03" + shell.Unknown
)

var rankVariables = []string{"SLURM_PROCID", "SLURM_NODEID", "SLURM_LOCALID"}

// IndexVariables hold an array task's index.
var IndexVariables = map[directive.Dialect]string{
	directive.Slurm: "SLURM_ARRAY_TASK_ID", directive.PBS: "PBS_ARRAY_INDEX", directive.Torque: "PBS_ARRAYID",
}

// givenVariables collects the scheduler's variables. A count of 0 means unknown.
type givenVariables map[string]string

func (g givenVariables) set(n int, names ...string) {
	for _, name := range names {
		g[name] = shell.Unknown
		if n > 0 {
			g[name] = strconv.Itoa(n)
		}
	}
}

// startOf returns what the script finds when it starts under a request.
func (s *Script) startOf(r directive.Request) shell.Options {
	sub := s.Submission
	g := givenVariables{IndexVariables[sub.Dialect]: ArrayIndex}
	opts := shell.Options{Given: g, Known: map[string]string{}, Watched: watched}
	switch sub.Dialect {
	case directive.Slurm:
		s.slurmVariables(g, r)
		if inv := directive.ParseArgs(directive.Slurm, s.how.Args, s.how.Plugins); len(inv.ScriptArgs) > 0 {
			opts.Arguments = inv.ScriptArgs
		}
	case directive.PBS:
		switch {
		case r.CoresOpen:
			g.set(0, "NCPUS")
		case r.CoresPerTask > 0:
			g.set(r.CoresPerTask, "NCPUS", OpenMPVariable)
		case r.Tasks == 0:
			g.set(r.MaxCoresOnNode(), "NCPUS", OpenMPVariable)
		}
	case directive.Torque:
		if !r.CoresOpen {
			g.set(r.Cores, "PBS_NP")
			g.set(r.FirstNodeCores, "PBS_NUM_PPN")
			g.set(r.Nodes, "PBS_NUM_NODES")
		}
	}
	if dir := s.how.Dir; dir != "" {
		variable := "PBS_O_WORKDIR"
		if sub.Dialect == directive.Slurm {
			variable = "SLURM_SUBMIT_DIR"
		}
		opts.Known[variable] = dir
		for _, name := range []string{"HOME", "USER"} {
			if value := s.how.Env[name]; value != "" {
				opts.Known[name] = value
			}
		}
	}
	if s.how.Follow {
		opts.Indexes = sub.Array().Indexes()
		s.followCalls(&opts, r)
	}
	if s.how.Variables != nil {
		opts.Symbolic = true
		opts.Arguments = s.how.Arguments
		delete(g, IndexVariables[sub.Dialect])
		for name, value := range s.how.Variables {
			// What follows from the request may be stale in the environment.
			if _, isGiven := g[name]; !isGiven {
				opts.Known[name] = value
			}
		}
	}
	return opts
}

// slurmVariables gives a count as empty where nothing in the request sets it.
func (s *Script) slurmVariables(g givenVariables, r directive.Request) {
	sub := s.Submission
	onNode := 0
	if r.OneNode() && !r.CoresOpen {
		onNode = r.Cores
	}
	g.set(r.CoresPerTask, "SLURM_CPUS_PER_TASK")
	g.set(r.Tasks, "SLURM_NTASKS", "SLURM_NPROCS")
	g.set(r.TasksPerNode, "SLURM_NTASKS_PER_NODE")
	g.set(r.Nodes, "SLURM_JOB_NUM_NODES", "SLURM_NNODES")
	g.set(onNode, "SLURM_CPUS_ON_NODE", "SLURM_JOB_CPUS_PER_NODE")
	g.set(int(r.MemPerNode/job.MiB), "SLURM_MEM_PER_NODE")
	g.set(int(r.MemPerCore/job.MiB), "SLURM_MEM_PER_CPU")
	for name, options := range SetBy {
		// With no option for memory, the site's default decides which of its variables is set.
		isLeftToSite := strings.HasPrefix(name, "SLURM_MEM_") && !sub.Has("mem", "mem-per-cpu")
		lacksOption := !sub.Has(options...) && sub.Given > 0 && !sub.Heterogeneous && !isLeftToSite
		hasValue := s.how.Env[name] != "" || g[name] != "" && g[name] != shell.Unknown
		if lacksOption && !hasValue {
			g[name] = ""
		}
	}
	if export := sub.Options["export"].Value; export == "" || strings.HasPrefix(strings.ToUpper(export), "ALL") {
		if threads := s.how.Env[OpenMPVariable]; threads != "" {
			g[OpenMPVariable] = threads
		}
	}
}

// SetBy lists the options of which one is needed for Slurm to set a variable.
var SetBy = map[string][]string{
	"SLURM_CPUS_PER_TASK":   {"cpus-per-task", "tres-per-task", "cpus-per-gpu"},
	"SLURM_NTASKS":          {"ntasks", "ntasks-per-node", "ntasks-per-gpu", "ntasks-per-socket", "ntasks-per-core", "gpus-per-task"},
	"SLURM_NPROCS":          {"ntasks", "ntasks-per-node", "ntasks-per-gpu", "ntasks-per-socket", "ntasks-per-core", "gpus-per-task"},
	"SLURM_NTASKS_PER_NODE": {"ntasks-per-node"},
	"SLURM_GPUS":            {"gpus"},
	"SLURM_GPUS_PER_NODE":   {"gpus-per-node"},
	"SLURM_GPUS_PER_TASK":   {"gpus-per-task", "tres-per-task"},
	"SLURM_MEM_PER_NODE":    {"mem"},
	"SLURM_MEM_PER_CPU":     {"mem-per-cpu"},
}

// StartDir returns the folder that the job starts in, or "" if that is unknown.
func (s *Script) StartDir() string {
	sub := s.Submission
	dir := s.how.Dir
	chosen := sub.First("chdir", "workdir").Value
	switch {
	case dir == "" || sub.Has("-W sandbox") || directive.HoldsShellSyntax(chosen):
		return ""
	case path.IsAbs(chosen):
		return chosen
	case chosen != "" || sub.Dialect == directive.Slurm || sub.Has("-l wd"):
		return path.Join(dir, chosen)
	}
	return s.how.Env["HOME"]
}
