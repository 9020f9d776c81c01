// Package lint checks a Slurm, PBS or Torque job script before it is submitted.
// It reads the directives as the scheduler does, follows the shell code without
// running it, and reports lines that are wrong or wasteful. Where it is unsure,
// it is silent.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/lint/internal/disk"
)

// Options say how the script is submitted. With the zero value, the result
// depends on the script alone.
type Options struct {
	// Scheduler is "slurm", "pbs" or "torque"; "qsub" for either of the last two;
	// or "" to go by the script.
	Scheduler string
	// Installed is the scheduler of this machine, if it has one. It decides what
	// the script leaves open.
	Installed string
	// Args are the arguments of sbatch or qsub. A script's name among them is ignored.
	Args []string
	// Env is the submitter's environment, as os.Environ returns it.
	Env []string
	// Wrapped says that the source is the value of --wrap, not a file.
	Wrapped bool
	// Submitting says that Args is the whole command line, so that an option
	// that is not there will not be given later.
	Submitting bool
	// Restarting says that the job has run before, so that whatever looks like a
	// program's input should be there.
	Restarting bool
	// Dir is the absolute folder that the script is submitted from. Only if it is
	// set are files looked at, with this process's rights.
	Dir  string
	Site *Site
	// NoSuchJob reports whether the scheduler is sure not to know a job id.
	NoSuchJob func(id string) bool
	// PastUse returns what a program that jobcoach does not know did in the submitter's earlier jobs. It may be nil.
	PastUse func(program string) PastUse
	// User submits the script. The site may know their default account and QOS.
	User string
	// Disable lists the ids of rules to leave out.
	Disable []string
}

// Site is a cluster's limits and additions. Get one from LoadSite; its fields
// are not part of this package's interface.
type Site = site.Site

// LoadSite reads a site file.
func LoadSite(path string) (*Site, error) { return site.Load(path) }

// Report is the result for one script.
type Report struct {
	Path      string    `json:"path"`
	Scheduler string    `json:"scheduler"`
	Request   Request   `json:"request"`
	Findings  []Finding `json:"findings"`
	// LimitsReached says what went unchecked because of a limit. If it is not empty,
	// the script may have mistakes that Findings lacks.
	LimitsReached []string `json:"limits_reached,omitempty"`
}

// Request is what the job asks for. Zero means not asked for, or unknown. A
// range gives its minimum, and a heterogeneous job its first part.
type Request struct {
	Nodes       int `json:"nodes,omitempty"`
	Tasks       int `json:"tasks,omitempty"`
	CPUsPerTask int `json:"cpus_per_task,omitempty"`
	// Cores, MemBytes and GPUs count the whole job.
	Cores           int   `json:"cores,omitempty"`
	MemPerNodeBytes int64 `json:"mem_per_node_bytes,omitempty"`
	MemPerCPUBytes  int64 `json:"mem_per_cpu_bytes,omitempty"`
	MemBytes        int64 `json:"mem_bytes,omitempty"`
	// TimeSeconds is -1 for no limit.
	TimeSeconds int64  `json:"time_seconds,omitempty"`
	GPUs        int    `json:"gpus,omitempty"`
	Queue       string `json:"queue,omitempty"`
	Name        string `json:"name,omitempty"`
}

// maxFindingsPerRule keeps a generated script from flooding the terminal.
const maxFindingsPerRule = 20

// Check lints one script. Path labels the report; with Options.Dir, the code that the script
// calls is also looked for near it. An error means that source is not a script: it is empty,
// binary, UTF-16, larger than 4 MiB, or another kind of file, as Identify says.
func Check(path string, source []byte, opts Options) (Report, error) {
	if err := Identify(path, source, opts); err != nil {
		return Report{}, fmt.Errorf("%s: %w", path, err)
	}
	s, err := newAnalysis(path, source, opts)
	if err != nil {
		return Report{}, fmt.Errorf("%s: %w", path, err)
	}
	report := Report{Path: path, Scheduler: string(s.Dialect), Request: publicRequest(s.Request), Findings: []Finding{}}
	for _, r := range rules {
		if slices.Contains(opts.Disable, r.id) || r.onMachine && opts.Dir == "" {
			continue
		}
		var kept []Finding
		for _, f := range s.apply(r) {
			f.Rule = r.id
			if !s.silences(f) && !slices.ContainsFunc(kept, f.repeats) {
				kept = append(kept, f.withPosition(s.Script))
			}
			if len(kept) == maxFindingsPerRule {
				s.reachLimit("%s stopped at %d findings", r.id, maxFindingsPerRule)
				break
			}
		}
		report.Findings = append(report.Findings, kept...)
	}
	report.LimitsReached = s.limitsReached()
	slices.SortStableFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.span.Line, b.span.Line), cmp.Compare(a.Column, b.Column))
	})
	return report, nil
}

func newAnalysis(path string, source []byte, opts Options) (*analysis, error) {
	s := &analysis{path: path, opts: opts, env: script.Environment(opts.Env), site: cmp.Or(opts.Site, &Site{}), disk: &disk.Disk{}}
	how := script.Submitted{
		Hint: directive.Dialect(opts.Installed), AnyPBS: opts.Scheduler == "qsub", Args: opts.Args, Env: s.env,
		Wrapped: opts.Wrapped, Dir: opts.Dir, Plugins: s.site.Additions.Options, Apps: s.site.Additions.Applications,
		SlurmVersion: s.site.Limits.SlurmVersion, Follow: true, Path: path,
	}
	if opts.Dir != "" {
		how.Files = s.disk
	}
	if opts.Scheduler != "" && !how.AnyPBS {
		if err := how.Dialect.UnmarshalText([]byte(opts.Scheduler)); err != nil {
			return nil, fmt.Errorf("scheduler %q: %w", opts.Scheduler, err)
		}
	}
	var err error
	if s.Script, err = script.Parse(source, how); err != nil {
		return nil, err
	}
	// What this machine's scheduler knows says nothing of a script for another.
	isOther := func(than directive.Dialect) bool {
		return than != "" && than.Command() != s.Script.Submission.Dialect.Command()
	}
	if isOther(s.site.Limits.Scheduler) {
		s.site = &Site{Additions: s.site.Additions}
	}
	if isOther(how.Hint) {
		s.opts.NoSuchJob = nil
	}
	s.Submission = s.Script.Submission
	s.silenced = readSilencers(s.Script)
	return s, nil
}

func publicRequest(r directive.Request) Request {
	return Request{
		Nodes: r.Nodes, Tasks: r.Tasks, CPUsPerTask: r.CoresPerTask, Cores: r.Cores,
		MemPerNodeBytes: int64(r.MemPerNode), MemPerCPUBytes: int64(r.MemPerCore), MemBytes: int64(r.Mem),
		TimeSeconds: int64(r.Time), GPUs: r.GPUs, Queue: r.Queue, Name: r.Name,
	}
}
