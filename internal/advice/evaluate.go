package advice

import (
	"cmp"
	"fmt"
	"slices"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// Scripts returns a job's script, or an empty one if it is lost.
type Scripts func(job.Job) job.Detail

// Evaluate returns the one request that a workload's next run should make.
// It asks for scripts only where there is something to change.
func Evaluate(p Policy, w *workload.Workload, scripts Scripts) Recommendation {
	e := newEvaluation(p, w, scripts)
	if e.findStorm() {
		return e.Recommendation
	}
	e.Cores = e.sizeCores()
	e.Mem = job.Bytes(e.sizeLimit(memoryLimit))
	e.Time = job.Seconds(e.sizeLimit(timeLimit))
	e.GPUs = e.sizeGPUs()
	e.applyScript()
	e.Nodes = e.sizeNodes()
	e.holdFullestChunk()
	e.fitQueue()
	e.dropUnevenCut()
	e.allowLongerRun()
	e.raiseCPUTime()
	e.adviseBundling()
	e.applySiteLimits()
	e.chooseGPUType()
	e.explain()
	e.showMeasuredMemory()
	e.addEdits()
	return e.Recommendation
}

// evaluation builds a Recommendation.
type evaluation struct {
	Recommendation
	policy     Policy
	thresholds Thresholds
	workload   *workload.Workload
	scripts    Scripts
	// latest is the run that was submitted last. current has its request, unless a new job asks for more.
	// The workload is sized once, against current, so that each of its jobs is told the same.
	latest  *job.Job
	current job.Job
	// Any figure holds the recent runs, and a smaller request also those of the last month.
	recent, month []*job.Job
	ownScript     knownScript
	// gpuTypeNote waits for explain, which adds its own notes only where there are none.
	gpuTypeNote string
}

func newEvaluation(p Policy, w *workload.Workload, scripts Scripts) *evaluation {
	p = p.onCluster(w.Job.Cluster)
	e := &evaluation{policy: p, scripts: scripts}
	e.setWorkload(w.Map(p.WithThreads))
	e.checkOtherNodes()
	e.current = *e.latest
	if e.isNew() {
		e.inheritRequest()
	} else if e.Job.UnitsPerCore() != e.current.UnitsPerCore() {
		// On nodes with other hardware threads, the latest request is in other units.
		e.current.Cores, e.current.CoresAsked = e.Job.Cores, e.Job.CoresAsked
		e.current.ThreadsPerCore = e.Job.ThreadsPerCore
	}
	e.Pipeline = e.Job.Pipeline()
	e.thresholds = p.For(&e.Job)
	e.Labels = p.LabelSoFar(&e.Job)
	e.Runs = len(e.recent)
	e.predict()
	return e
}

func (e *evaluation) setWorkload(w *workload.Workload) {
	e.workload = w
	e.Job = w.Job
	e.latest = w.Latest()
	e.recent = w.Recent()
	e.month = w.LastMonth()
}

// isNew is true of a script, and of a job that has not ended: either may be larger than any run so far.
func (e *evaluation) isNew() bool { return !workload.HasRun(&e.Job) }

// inheritRequest takes what a script leaves to the scheduler to be what its last run was given.
func (e *evaluation) inheritRequest() {
	j, last := &e.Job, e.latest
	if j.Cores == 0 {
		j.Cores = last.CoresChosen()
	}
	j.Queue = cmp.Or(j.Queue, last.Queue)
	if j.Mem == 0 {
		j.Mem = cmp.Or(e.memoryOnLastNodes(), e.defaultMemory(), last.Mem)
	}
	j.TimeLimit = cmp.Or(j.TimeLimit, last.TimeLimit)
	if j.Nodes == nil && j.CoresChosen() == last.CoresChosen() {
		j.Nodes, j.Hosts = last.Nodes, last.Hosts
	}
	e.current.Cores = max(j.CoresChosen(), last.CoresChosen())
	e.current.CoresAsked = 0
	e.current.ThreadsPerCore = last.UnitsPerCore()
	if j.ThreadsPerCore == 0 {
		j.ThreadsPerCore = last.UnitsPerCore()
	}
	e.current.Mem = max(j.Mem, last.Mem)
	e.current.TimeLimit = max(j.TimeLimit, last.TimeLimit)
}

// memoryOnLastNodes is the total of a script that gives the memory of a node, but not how many nodes.
func (e *evaluation) memoryOnLastNodes() job.Bytes {
	if e.Job.ID != "" || e.script() == nil {
		return 0
	}
	nodes := max(len(e.latest.Nodes), 1)
	coresEach := job.CeilDiv(max(e.latest.CoresChosen(), 1), nodes)
	nodes = min(nodes, job.CeilDiv(max(e.Job.CoresChosen(), 1), coresEach))
	return e.script().Submission.Request.MemPerNode * job.Bytes(nodes)
}

func (e *evaluation) predict() {
	next := e.current
	next.Work = cmp.Or(next.WorkKey(), e.Job.Work)
	history := predict.HistoryOf(e.workload.History(predict.MaxRunsOfKind, predict.MaxJobs), e.policy.Calibration)
	e.Evidence = history.Predict(next, e.policy.Risk)
	isNamed := next.Work != "" || workload.FamilyOf(&next) != ""
	for _, s := range e.suggestions() {
		// Runs that merely share the request count only for a workload that has none of its own.
		if s.Match == "request" && isNamed && len(e.recent) > 0 {
			*s = predict.Suggestion{Verdict: predict.Thin, Asked: s.Asked}
		}
	}
}

func (e *evaluation) suggestions() []*predict.Suggestion {
	return []*predict.Suggestion{&e.Evidence.Cores, &e.Evidence.Memory, &e.Evidence.Time}
}

// evidence returns each run that bounds a figure, some of them twice.
func (e *evaluation) evidence() []*job.Job {
	if len(e.recent) >= len(e.workload.Runs) && e.Job.State != job.Running {
		return e.recent // A large array is often all there is.
	}
	return slices.Concat(e.recent, e.month)
}

// isSameSubmission is true of a job, its other attempts, and the tasks of its array.
func isSameSubmission(a, b *job.Job) bool {
	return workload.SubmissionOf(a) == workload.SubmissionOf(b)
}

func (e *evaluation) note(format string, args ...any) {
	e.Notes = append(e.Notes, fmt.Sprintf(format, args...))
}
