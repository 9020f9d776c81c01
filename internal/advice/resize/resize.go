// Package resize works out the smaller shape in which a running job can start again, and
// the request that a waiting job can be given.
package resize

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// Shrink returns the shape in which a running job can restart with about that
// many cores and all its memory. An error says, to the owner, why it cannot.
func Shrink(j job.Job, d job.Detail, cores int) (job.Shape, error) {
	if d.Obstacle != "" {
		return job.Shape{}, errors.New(d.Obstacle)
	}
	s, _ := script.OfJob(d) // Without its script, the job is taken to need its tasks.
	if isSession(d, s) {
		return job.Shape{}, errors.New("it is a notebook or a desktop, whose unsaved work a restart would lose")
	}
	if j.CPUDoubt() == job.DoubtFirstNodeOnly && needsItsTasks(s) {
		return job.Shape{}, errors.New(job.ReasonFirstNodeOnly.Reason().String())
	}
	return shrink(j, d, s, cores)
}

func isSession(d job.Detail, s *script.Script) bool {
	return strings.Contains(d.Dir, onDemandFolder) || s.Matches(sessionWords())
}

func staleVariableError(d job.Detail) error {
	return fmt.Errorf("%s would keep its old cores, and srun would then refuse to start", d.StaleVariable)
}

func shrink(j job.Job, d job.Detail, s *script.Script, cores int) (job.Shape, error) {
	from := d.Shape
	if from.Tasks == 0 {
		from = assumedShape(j, s)
	}
	if from.MemPerCore > 0 {
		// Cores that were rounded up to whole ones brought their memory too.
		from.MemPerCore = max(from.MemPerCore, j.Mem/job.Bytes(from.Cores()))
	}
	to := from
	fitsOneNode := from.Nodes == 1 || d.NodeMem == 0 || from.Mem() <= d.NodeMem
	if from.Tasks > 1 && !needsItsTasks(s) && fitsOneNode {
		to.Nodes = 1
		to.Tasks = 1
		to.TasksPerNode = min(from.TasksPerNode, 1)
	}
	if to.Nodes < min(d.MinNodes, from.Nodes) {
		return to, fmt.Errorf("it cannot start with fewer than %s", text.Count(d.MinNodes, "node"))
	}
	if d.StaleVariable != "" && (needsItsTasks(s) || s.Mentions(d.StaleVariable)) {
		return to, staleVariableError(d)
	}
	if d.RanksFollowCores && needsItsTasks(s) {
		return to, errors.New("its script may start a rank on each of its cores")
	}
	if d.MinCores >= from.Cores() {
		return to, fmt.Errorf("its queue takes no job of under %s", text.Count(d.MinCores, "core"))
	}
	to.CoresPerTask = job.CeilDiv(max(cores, d.MinCores), to.Tasks)
	// As in $((SLURM_CPUS_PER_TASK - 1)), which needs two.
	for range 2 {
		if s != nil && to.Cores()+to.Tasks < from.Cores() && s.Under(directive.RequestOf(to)).LineComputingZero() > 0 {
			to.CoresPerTask++
		}
	}
	if to.Cores() >= from.Cores() && from.Tasks == 1 {
		return to, errors.New("its cores do not come from a number of cores for each task")
	}
	if to.Cores() >= from.Cores() {
		return to, fmt.Errorf("its script counts on all %d of its tasks", from.Tasks)
	}
	keepMemory(&to, from, s)

	perCore := to.Mem() / job.Bytes(to.Cores())
	if d.MaxMemPerCore > 0 && perCore > d.MaxMemPerCore {
		return to, fmt.Errorf("this queue gives at most %s of memory with each core", d.MaxMemPerCore)
	}
	return to, breaksAt(to, s, d.Env)
}

// assumedShape stands in for the scheduler's, which a recording lacks.
func assumedShape(j job.Job, s *script.Script) job.Shape {
	shape := job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: j.CoresChosen()}
	if s != nil {
		if r := s.Submission.Request; r.Tasks > 1 && j.CoresChosen()%r.Tasks == 0 {
			shape = job.Shape{Nodes: max(len(j.Nodes), 1), Tasks: r.Tasks, CoresPerTask: j.CoresChosen() / r.Tasks}
		}
	}
	shape.MemPerNode = j.Mem / job.Bytes(shape.Nodes)
	return shape
}

// onDemandFolder is where Open OnDemand keeps each session's files.
const onDemandFolder = "/batch_connect/"

var sessionWords = text.Pattern(onDemandFolder + `|\b(jupyter[ -](lab|notebook|server)|(jupyterhub|batchspawner)-singleuser|rserver|vncserver|code-server)(\s|$)`)

// needsItsTasks is true unless the script surely ignores its task count, which
// Slurm leaves stale in the environment of a changed job.
func needsItsTasks(s *script.Script) bool { return !s.StaysOnFirstNode() }

// keepMemory stops memory that was given per core from shrinking with the cores. It stays
// per core where a job that this one submits would inherit two kinds, which srun refuses.
func keepMemory(to *job.Shape, from job.Shape, s *script.Script) {
	to.MemPerNode, to.MemPerCore = 0, 0
	submitsJobs := s != nil && s.Mentions("sbatch", "snakemake", "nextflow")
	if from.MemPerCore > 0 && (to.Tasks > 1 || s.ReadsMemPerCore() || submitsJobs) {
		to.MemPerCore = (from.Mem() / job.Bytes(to.Cores())).RoundUp(job.MiB)
	} else {
		to.MemPerNode = (from.Mem() / job.Bytes(to.Nodes)).RoundUp(job.MiB)
	}
}

// breaksAt finds a count, in the script or its environment, that the smaller
// job could not serve.
func breaksAt(to job.Shape, s *script.Script, env map[string]string) error {
	if n, _ := strconv.Atoi(env[script.SrunCoresVariable]); n > to.CoresPerTask {
		return fmt.Errorf("it was submitted with %s=%d", script.SrunCoresVariable, n)
	}
	if s == nil {
		return nil
	}
	smaller := s.Under(directive.RequestOf(to))
	if line := smaller.LineComputingZero(); line > 0 {
		return fmt.Errorf("line %d of its script would compute 0 or less from %s", line, text.Count(to.Cores(), "core"))
	}
	if err := stepsNeedItsCores(smaller); err != nil {
		return err
	}
	for _, run := range smaller.Runs {
		threads := to.Cores()
		var counts []error
		if l := run.Launch; l != nil {
			counts = append(counts, exceeds(l.CoresPerRank, to.CoresPerTask), exceeds(l.Ranks, to.Cores()))
			if !l.Ranks.Known || l.Ranks.N > 1 {
				threads = to.CoresPerTask
			}
		}
		for _, err := range append(counts, exceeds(run.Threads, threads)) {
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// isSetAtSubmission is true of the script's arguments, and of variables that neither it nor the scheduler sets.
func isSetAtSubmission(w shell.Word) bool {
	if _, err := strconv.Atoi(w.Variable); err == nil {
		return true
	}
	isSchedulers := strings.HasPrefix(w.Variable, "SLURM_") || strings.HasPrefix(w.Variable, "PBS_") || w.Variable == "NCPUS"
	return w.Outside && !isSchedulers
}

func exceeds(c script.Count, cores int) error {
	switch {
	case c.By != "" && !c.Known && isSetAtSubmission(c.Word):
		return fmt.Errorf("line %d of its script takes %s from how it was submitted, which may not fit %s", c.Word.Span.Line, c.By, text.Count(cores, "core"))
	case c.By == "" || !c.Known || c.N >= 1 && c.N <= cores:
		return nil
	case c.N < 1 && !c.Word.Given:
		return nil // the program's own word for "choose for me"
	case c.Word.Source.Line == 0:
		return fmt.Errorf("it was submitted with %s=%d, which does not fit %s", c.By, c.N, text.Count(cores, "core"))
	}
	return fmt.Errorf("line %d of its script sets %s to %d, which does not fit %s",
		c.Word.Source.Line, c.By, c.N, text.Count(cores, "core"))
}
