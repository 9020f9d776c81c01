package owner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/script/rerun"
	"jobcoach/lint"
)

// InspectCommand is the hidden subcommand that Inspect runs as the owner.
const InspectCommand = "inspect-restart"

// inspection is the question that Inspect asks.
type inspection struct {
	rerun.Job
	// Login has the owner's HOME and USER.
	Login []string
}

// Inspect judges a restart by the script and by the job's files, which a copy of this program
// looks at once it has become the owner. Without root they stay unchecked.
func Inspect(ctx context.Context, j job.Job, d job.Detail, to job.Shape) (rerun.Verdict, error) {
	question := inspection{Job: rerun.Of(j, d, to)}
	rights, err := proc.RightsOf(ctx, proc.Run, j.User)
	if errors.Is(err, proc.ErrNotRoot) || d.Dir == "" {
		question.Detail.Unchecked = cmp.Or(d.Unchecked, "the monitor cannot look at its files")
		return question.answer(), nil
	} else if err != nil {
		return rerun.Verdict{}, err
	}
	home, err := homeOf(ctx, j.User)
	if err != nil {
		return rerun.Verdict{}, err
	}
	question.OnDisk = true
	question.Login = []string{"HOME=" + home, "USER=" + j.User}
	input, err := json.Marshal(question)
	if err != nil {
		return rerun.Verdict{}, err
	}
	// This name works even where the owner cannot reach our folder.
	self := "/proc/self/exe"
	out, err := proc.Run(ctx, proc.Command{Name: self, Args: []string{InspectCommand}, As: rights, Stdin: string(input), Timeout: timeout})
	if err != nil {
		return rerun.Verdict{}, fmt.Errorf("checking its files as %s: %w", j.User, err)
	}
	var verdict rerun.Verdict
	err = json.Unmarshal([]byte(out.Stdout), &verdict)
	return verdict, err
}

// Serve is the other end of Inspect.
func Serve(input io.Reader, output io.Writer) error {
	var question inspection
	if err := json.NewDecoder(input).Decode(&question); err != nil {
		return err
	}
	return json.NewEncoder(output).Encode(question.answer())
}

func (q inspection) answer() rerun.Verdict {
	verdict := rerun.Check(q.Job)
	verdict.Obstacle = cmp.Or(q.obstacle(), verdict.Obstacle)
	return verdict
}

// dir is "" where files cannot be looked at.
func (q inspection) dir() string {
	if !q.OnDisk {
		return ""
	}
	return q.Detail.Dir
}

var (
	fileRules = []string{"missing-program", "missing-file", "permission-denied"}
	sizeRules = []string{"threads-exceed-cores", "ranks-mismatch", "application-misuse", "launcher-misuse", "memory-flag-exceeds-request"}
)

// obstacle lints the script at both sizes. A missing file counts, and so does
// any mistake that only the smaller size brings.
func (q inspection) obstacle() string {
	if info, err := os.Stat(q.dir()); q.dir() != "" && (err != nil || !info.IsDir()) {
		return "its folder " + q.dir() + " is gone, or cannot be seen from where the monitor runs"
	}
	before := q.findings(q.Detail.Shape)
	for _, f := range q.findings(q.To) {
		isNew := !slices.ContainsFunc(before, func(old lint.Finding) bool { return old.Rule == f.Rule && old.Path == f.Path && old.Line == f.Line })
		if f.Severity != lint.Note && (slices.Contains(fileRules, f.Rule) || slices.Contains(sizeRules, f.Rule) && isNew) {
			return fmt.Sprintf("a new start would go wrong at line %d of %s: %s", f.Line, cmp.Or(f.Path, "its script"), f.Message)
		}
	}
	return ""
}

func (q inspection) findings(s job.Shape) []lint.Finding {
	opts := lint.Options{Scheduler: q.Detail.Scheduler, Dir: q.dir(), Env: q.Login, Restarting: true}
	nodes := max(s.Nodes, 1)
	perNode := s.Cores() / max(s.Nodes, 1)
	switch q.Detail.Scheduler {
	case "slurm":
		opts.Args = []string{fmt.Sprint("--nodes=", nodes), fmt.Sprint("--ntasks=", s.Tasks), fmt.Sprint("--cpus-per-task=", s.CoresPerTask)}
		if s.TasksPerNode > 0 {
			opts.Args = append(opts.Args, fmt.Sprint("--ntasks-per-node=", s.TasksPerNode))
		}
		if q.dir() != "" {
			opts.Args = append(opts.Args, "--chdir="+q.dir()) // Slurm has already applied the script's own
		}
	case "pbs":
		opts.Args = []string{fmt.Sprintf("-lselect=%d:ncpus=%d:mpiprocs=%d,ncpus=%d", nodes, perNode, s.Tasks/nodes, s.Cores())}
	case "torque":
		opts.Args = []string{fmt.Sprintf("-lnodes=%d:ppn=%d", nodes, perNode)}
	}
	report, _ := lint.Check("script", []byte(q.Detail.Script), opts)
	return report.Findings
}
