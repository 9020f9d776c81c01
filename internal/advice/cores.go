package advice

import (
	"cmp"
	"math"
	"slices"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/site"
)

// serialLoad is the most that a serial program keeps busy, with its helpers.
const serialLoad = 1.1

// KindForLoad names the advice for a job that keeps only so many cores busy.
func KindForLoad(load float64) job.Kind {
	if load <= serialLoad {
		return job.CPUSerial
	}
	return job.CPUUnder
}

func (e *evaluation) showsCores(run *job.Job) bool {
	return measure.ShowsCores(run) && run.State != job.OutOfMemory && e.thresholds.isLongEnough(run)
}

// isOtherTask is true of a run whose cores say nothing of the job's: it asked for more of them,
// or for another number at the same time. Too few cores only slow a job, so these need no floor.
func (e *evaluation) isOtherTask(run *job.Job) bool {
	j := &e.Job
	if j.Start.IsZero() || run.CoresChosen() == j.CoresChosen() {
		return false
	}
	beganBefore := j.End.IsZero() || workload.Submitted(run).Before(j.End)
	return run.CoresChosen() > j.CoresChosen() || beganBefore && run.End.After(workload.Submitted(j))
}

// peakCores returns the most cores that any of the runs kept busy, or 0 if none shows that.
// A run that was killed for memory shows only the least that it needed.
func (e *evaluation) peakCores(runs []*job.Job) (peak float64) {
	least := 0.0
	for _, run := range runs {
		switch {
		case e.isOtherTask(run):
		case e.showsCores(run):
			peak = max(peak, busyCores(run), math.SmallestNonzeroFloat64)
		case measure.ShowsCores(run) && e.thresholds.isLongEnough(run):
			least = max(least, busyCores(run))
		}
	}
	if peak == 0 {
		return 0
	}
	return max(peak, least)
}

// sizeCores returns 0 for no change, as do the other sizes.
func (e *evaluation) sizeCores() int {
	e.PeakCores = e.peakCores(e.evidence())
	if e.isOverloaded() {
		return job.WholeCores(e.peakCores(e.recent))
	}
	size := e.workloadCores()
	if size == 0 || e.onlyFailedEarly() {
		return 0
	}
	size = max(size, e.Job.GPUs) // It may have more GPUs than its runs had.
	if e.isWorthFewerCores(&e.Job, size) {
		return size
	}
	return 0
}

// hasMoreCoresThanBusyRuns is true where every run had fewer cores than the job, and used them.
func (e *evaluation) hasMoreCoresThanBusyRuns() bool {
	return !slices.ContainsFunc(e.workload.Runs, func(run *job.Job) bool {
		return run.CoresChosen() >= e.Job.CoresChosen() || e.showsCores(run) && Standard.coresFit(run) == TooMuch
	})
}

// isOverloaded is true where the job, the latest run, or two runs wanted more than the job's cores.
func (e *evaluation) isOverloaded() bool {
	count := 0
	for _, run := range e.recent {
		if !e.showsCores(run) || e.isOtherTask(run) || run.Cores < e.Job.CoresChosen() || e.thresholds.coresFit(run) != TooLittle {
			continue
		}
		count++
		if count > 1 || isSameSubmission(run, &e.Job) || isSameSubmission(run, e.latest) {
			return true
		}
	}
	return false
}

// onlyFailedEarly is true where no run may have reached its main work.
func (e *evaluation) onlyFailedEarly() bool {
	mayHaveWorked := func(run *job.Job) bool {
		return run.State != job.Failed || run.Elapsed.Value >= e.thresholds.MinRuntime
	}
	return len(e.recent) > 0 && !slices.ContainsFunc(e.recent, mayHaveWorked)
}

// workloadCores returns the cores that the workload should have, or 0 if that is not known.
func (e *evaluation) workloadCores() int {
	current, predicted := e.current.CoresChosen(), e.Evidence.Cores
	size := job.WholeCores(e.PeakCores)
	// By default the predictor adds little, since too few cores only slow a job.
	const maxMargin = 1.25
	switch {
	case e.PeakCores > 0 && slices.ContainsFunc(e.recent, e.isOtherTask): // The predictor cannot tell those apart.
		return e.current.CoresFor(e.PeakCores)
	case predicted.Verdict == predict.Keep && e.policy.Risk > 0:
		return max(size, current)
	case predicted.Verdict == predict.Less && (len(e.recent) == 0 || e.policy.Risk > 0 && e.PeakCores > serialLoad):
		size = max(size, int(predicted.Amount))
	case e.PeakCores == 0:
		return 0
	case predicted.Verdict == predict.Less && e.PeakCores > serialLoad:
		size = max(size, int(min(predicted.Amount, math.Ceil(maxMargin*e.PeakCores))))
	}
	size = e.current.CoresFor(float64(size))
	if e.isWorthFewerCores(&e.current, size) {
		return size
	}
	return max(size, current)
}

// isWorthFewerCores leaves a few spare cores alone, unless the policy counts them as waste.
func (e *evaluation) isWorthFewerCores(j *job.Job, request int) bool {
	const clearCut = 0.75
	asked := j.PhysicalCores()
	cores := job.CeilDiv(request, j.UnitsPerCore())
	isWaste := e.showsCores(j) && e.thresholds.coresFit(j) == TooMuch
	return cores < asked && (isWaste || float64(cores) <= clearCut*float64(asked))
}

// allowLongerRun makes room for a phase that used all the cores: a mean hides it, and fewer cores stretch it.
func (e *evaluation) allowLongerRun() {
	if e.Job.TimeLimit <= 0 && e.Time == 0 {
		return
	}
	e.keepCoresForQueuesTime()
	needed := roundUpTime(e.longestOn(cmp.Or(e.Cores, e.Job.CoresChosen())))
	limit := e.Job.TimeLimit
	switch {
	case e.Time > 0 && e.Time >= needed:
	case limit <= 0 || needed < worthwhileShare*limit:
		if e.Time > 0 {
			e.Time = needed
		}
	case needed <= limit || !e.hasFewerCores() || e.isSteadySerial() || e.script().IsChain():
		if e.Time < limit {
			e.Time = 0
		}
	default:
		e.isTimeForFewerCores = e.Time <= limit
		e.Time = needed
	}
}

// keepCoresForQueuesTime makes a smaller cut where a run on the fewest cores might outlast the queue's limit.
func (e *evaluation) keepCoresForQueuesTime() {
	allowed := job.Seconds(e.queue().MaxTime.Seconds())
	fits := func(cores int) bool { return roundUpTime(e.longestOn(cores)) <= allowed }
	isPlain := len(e.Job.Nodes) <= 1 && !e.queue().WholeNodes
	if allowed == 0 || !isPlain || !e.hasFewerCores() || fits(e.Cores) {
		return
	}
	if e.isSteadySerial() || e.script().IsChain() {
		return
	}
	for cores := e.inWholeCores(e.Cores + 1); 2*cores <= e.Job.CoresChosen(); cores = e.inWholeCores(cores + max(cores/4, 1)) {
		if fits(cores) {
			e.note("On fewer than %d cores it might outlast the %s that its queue allows.", cores, allowed)
			e.Cores = cores
			return
		}
	}
}

func (e *evaluation) hasFewerCores() bool { return e.Cores > 0 && e.Cores < e.Job.CoresChosen() }

// isSteadySerial is true where every run looks like one thread at work, which one core does not slow.
func (e *evaluation) isSteadySerial() bool {
	return !slices.ContainsFunc(e.recent, func(run *job.Job) bool {
		load, _ := run.Load()
		return e.showsCores(run) && math.Abs(load-1) > serialLoad-1
	})
}

// longestOn returns the longest that a run could take on so many cores. At worst, the time
// that those need for all its work is added to its own.
func (e *evaluation) longestOn(cores int) (longest job.Seconds) {
	for _, run := range e.recent {
		had := run.CoresChosen()
		if had <= cores || run.Profile != nil || run.State == job.Running {
			continue
		}
		took := run.Elapsed.Value
		if run.State == job.Timeout {
			took = measure.Time(max(took, job.Seconds(timeLimit.need(run))))
		}
		load, _ := run.Load()
		stretch := 1 + min(run.CoresTaken(load), load*float64(cores))/float64(cores)*(1-float64(cores)/float64(had))
		longest = max(longest, took*job.Seconds(stretch))
	}
	return longest
}

func roundUpTime(t job.Seconds) job.Seconds {
	step := 15 * 60.0
	if t > 8*3600 {
		step = 3600
	}
	return job.Seconds(math.Ceil(float64(t)/step) * step)
}

// sizeNodes follows fewer cores, or packs a job that took a small part of many nodes.
func (e *evaluation) sizeNodes() int {
	nodes := len(e.Job.Nodes)
	// GPUs come with each node, and a resized job has chosen its own.
	if nodes < 2 || e.Job.GPUs > 0 || e.Job.Doubts.CPU == job.DoubtResized {
		return 0
	}
	node := e.nodeSize()
	fewest := 1
	if node.Mem > 0 {
		fewest = max(1, int(e.NextMem().In(node.Mem)))
	}
	if e.hasFewerCores() {
		fewest = max(fewest, job.CeilDiv(e.Cores, job.CeilDiv(e.Job.Cores, nodes)))
		e.Cores = max(e.Cores, fewest)
		return onlyBelow(fewest, nodes)
	}
	if node.Cores == 0 || e.Cores > 0 || !IsFragmented(&e.Job, node.Cores) {
		return 0
	}
	fewest = max(fewest, job.CeilDiv(e.Job.Cores, node.Cores))
	return onlyBelow(fewest, nodes/2+1)
}

// IsFragmented reports whether a job took under half of each of several nodes of a size.
func IsFragmented(j *job.Job, nodeCores int) bool {
	return len(j.Nodes) > 1 && 2*j.Cores < len(j.Nodes)*nodeCores
}

func onlyBelow(size, bound int) int {
	if size < bound {
		return size
	}
	return 0
}

// nodeSize is zero where the job's nodes were not seen, and its queue has several kinds.
func (e *evaluation) nodeSize() site.Node {
	if hosts := e.Job.Hosts; hosts.Cores > 0 {
		return site.Node{Cores: hosts.Cores, Mem: hosts.Mem}
	}
	if kinds := e.queue().Nodes; len(kinds) == 1 {
		return kinds[0]
	}
	return site.Node{}
}
