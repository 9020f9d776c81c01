package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/text"
)

// showsGPUs is true of a run whose devices were each measured, and that got as far as its main work.
func (e *evaluation) showsGPUs(run *job.Job) bool {
	mayNotHaveBegun := run.State != job.Completed && run.Elapsed.Value < e.thresholds.MinRuntime
	return len(run.GPUDevices) > 0 && e.thresholds.isLongEnough(run) && !mayNotHaveBegun
}

// gpusNeeded returns the GPUs that a run touched, with each node counted as the fullest.
// A mean shows only the least that it can have touched.
func gpusNeeded(run *job.Job) int {
	touched := map[string]int{}
	most := 0
	for _, d := range run.GPUDevices {
		if d.IsTouched() {
			touched[d.Node]++
			most = max(most, touched[d.Node])
		}
	}
	return max(most*max(len(run.Nodes), 1), int(math.Ceil(run.GPUsUsed.Value-0.005)))
}

// sizeGPUs drops only devices that no run touched. A low mean is no reason: it may be spread over them all.
func (e *evaluation) sizeGPUs() int {
	if e.Job.WholeGPUs() < 2 {
		return 0
	}
	needed, had := 1, 0
	for _, run := range e.evidence() {
		needed = max(needed, gpusNeeded(run))
		if e.showsGPUs(run) {
			had = max(had, run.GPUs)
		}
	}
	nodes := e.nodesNow()
	needed = job.CeilDiv(needed, nodes) * nodes
	// Runs that used all their GPUs do not show that more would be idle.
	if needed >= min(had, e.Job.GPUs) {
		return 0
	}
	if e.nowStartsMoreOnGPUs(needed / nodes) {
		e.note("Its runs left GPUs untouched, but the script now starts work on more. Run it once, and ask again.")
		return 0
	}
	return needed
}

// nowStartsMoreOnGPUs reports whether a script that has not run yet has gained a launcher, or a greater count.
func (e *evaluation) nowStartsMoreOnGPUs(touched int) bool {
	if !e.isNew() || e.Job.State == job.Running {
		return false
	}
	now, _ := e.script().GPUStart()
	before, _ := e.parse(e.scripts(*e.latest)).GPUStart()
	if now.Flag == "" || now.Count.Known && now.Count.N <= touched {
		return false
	}
	return before.Flag == "" || before.Count.Known != now.Count.Known || before.Count.N != now.Count.N
}

// lastGPURun returns the job, or else the last run that shows its devices, or nil.
func (e *evaluation) lastGPURun() *job.Job {
	if e.showsGPUs(&e.Job) {
		return &e.Job
	}
	at := slices.IndexFunc(e.recent, e.showsGPUs)
	if at < 0 {
		return nil
	}
	return e.recent[at]
}

// explainGPUs says what the devices show, and how else they could be put to work.
func (e *evaluation) explainGPUs() {
	run := e.lastGPURun()
	switch {
	case e.IsKeptByQueue(job.GPUUnder):
	case e.GPUs > 0:
		e.explainFewerGPUs(run)
	case e.Labels.GPUs != TooMuch:
	case run == nil && e.Job.GPUs > 1 && len(e.Job.GPUDevices) == 0:
		e.note("Its GPU use was low, but only the sum over its %d GPUs was measured, so fewer may not do. Run nvidia-smi in the job to see whether some are untouched.", e.Job.GPUs)
	case run == nil:
		e.note(lowGPUUse)
	case run.UntouchedGPUs() == len(run.GPUDevices):
		e.note(noGPUUse)
	case idleNodes(run) > 0:
		e.note("It touched no GPU on %d of its %d nodes. Start it on each node, as srun does, or ask for %s.",
			idleNodes(run), len(run.Nodes), text.Count(len(run.Nodes)-idleNodes(run), "node"))
	case run.UntouchedGPUs() > 0:
		e.note("It left %s untouched, but other runs of the same work, or its other nodes, used as many as it asks for.", text.Count(run.UntouchedGPUs(), "GPU"))
	case holdingOnly(run) > 0:
		e.note("On %s it held memory and did no work. They stay, since it may need that memory. %s", text.Count(holdingOnly(run), "GPU"), reservedMemory)
	default:
		e.note(lowGPUUse)
	}
	if e.gpuTypeNote != "" {
		e.note("%s", e.gpuTypeNote)
	}
}

const (
	lowGPUUse      = "Its GPU use was low. A GPU most often waits for its data: more loader processes or larger batches can keep it busy."
	noGPUUse       = "It did no work on any GPU. Check that the program is built for one and told to use it; if it needs none, ask for none."
	reservedMemory = "TensorFlow and JAX reserve most of a GPU's memory whatever they need: " +
		"one run with TF_FORCE_GPU_ALLOW_GROWTH=true or XLA_PYTHON_CLIENT_PREALLOCATE=false shows the real need."
)

func (e *evaluation) explainFewerGPUs(run *job.Job) {
	if run == nil {
		return
	}
	touched := len(run.GPUDevices) - run.UntouchedGPUs()
	if touched == 0 {
		e.note(noGPUUse)
		return
	}
	words := fmt.Sprintf("It touched only %d of its %d GPUs.", touched, len(run.GPUDevices))
	if slices.ContainsFunc(run.GPUDevices, func(d job.GPUDevice) bool { return !d.MemPeak.Known }) {
		words += " Their memory was not measured: keep any that only hold data."
	}
	e.note("%s", strings.TrimSpace(words+" "+e.howToUseAllGPUs(touched)))
}

// howToUseAllGPUs names the launcher or the count that would put the rest to work, or is "".
func (e *evaluation) howToUseAllGPUs(touched int) string {
	s := e.script()
	nodes := e.nodesNow()
	each := e.Job.GPUs / nodes
	start, isKnown := s.GPUStart()
	lead := fmt.Sprintf("To use all %d instead, keep them and their cores, and ", e.Job.GPUs)
	line := start.Run.Program.Span.Line
	code, hasCode := pythonFile(start)
	switch {
	case isKnown && s.Trace.Calls[start.Run.Call].Env[script.GPUsVariable].Text != "":
		return fmt.Sprintf("%sleave %s as the scheduler sets it: line %d sees only the GPUs that it names.", lead, script.GPUsVariable, line)
	case start.Count.Known && start.Count.N < each:
		return fmt.Sprintf("%sgive the command on line %d %s %d.", lead, line, start.Flag, each)
	case start.Count.Known && touched <= nodes, isKnown && start.Run.Launch != nil && s.Submission.Request.Ranks() >= e.Job.GPUs:
		return lead + "have each of its processes pick its own device, by LOCAL_RANK or SLURM_LOCALID: they now share one."
	case start.Flag != "":
		return fmt.Sprintf("%scheck that the command on line %d gets %s %d.", lead, line, start.Flag, each)
	case isKnown && start.Run.App.GPU == apps.NeedsOneGPU:
		return start.Run.Name + " cannot use a second."
	case hasCode && nodes == 1:
		return fmt.Sprintf("%sstart a process for each on line %d: torchrun --standalone --nproc_per_node=%d %s. "+
			"That helps only if the code is written for it, as with PyTorch's DistributedDataParallel.", lead, line, each, text.Clip(code, 60))
	}
	return lead + "start a process for each, as torchrun or srun does. That helps only if the program is written for it."
}

func pythonFile(start script.GPUStart) (name string, found bool) {
	if !strings.HasPrefix(start.Run.Name, "python") {
		return "", false
	}
	code, _ := start.Run.Code()
	return code.Base(), strings.HasSuffix(code.Base(), ".py")
}

// idleNodes counts the nodes on which a run touched no GPU.
func idleNodes(run *job.Job) int {
	isUsed := map[string]bool{}
	for _, d := range run.GPUDevices {
		if d.IsTouched() {
			isUsed[d.Node] = true
		}
	}
	return max(len(run.Nodes)-len(isUsed), 0)
}

// holdingOnly counts the devices that held data and never worked.
func holdingOnly(run *job.Job) (count int) {
	for _, d := range run.GPUDevices {
		if d.Busy == 0 && d.HoldsData() {
			count++
		}
	}
	return count
}

// gpuType is "" where neither accounting nor the script names one.
func (e *evaluation) gpuType() string {
	if e.Job.GPUType != "" {
		return e.Job.GPUType
	}
	return e.script().GPUType()
}

// explainStranding speaks only where the request is to shrink: cores and memory that a job uses are no one's fault.
func (e *evaluation) explainStranding() {
	cutsMem := e.Mem > 0 && e.Mem < e.Job.Mem
	if e.Job.WholeGPUs() == 0 || !e.hasFewerCores() && !cutsMem {
		return
	}
	nodes := e.nodesNow()
	held := e.needOn(nodes)
	held.Cores = job.CeilDiv(e.Job.Cores, nodes)
	held.Mem = e.Job.Mem / job.Bytes(nodes)
	held.GPUs = job.CeilDiv(e.Job.GPUs, nodes)
	stranded := e.queue().Stranded(held, e.gpuType())
	var taken, share []string
	if stranded.ByCores && e.hasFewerCores() {
		taken = append(taken, text.Count(held.Cores, "core"))
		share = append(share, text.Count(stranded.CoresOfOneGPU, "core"))
	}
	if stranded.ByMem && cutsMem {
		taken = append(taken, held.Mem.String())
		share = append(share, stranded.MemOfOneGPU.String())
	}
	if stranded.GPUs == 0 || taken == nil {
		return
	}
	e.hasGPUNote = true
	e.note("Holding %s with %s leaves too little for %d more of the node's %d GPUs, which may then stand idle. A GPU's share there is %s.",
		strings.Join(taken, " and "), text.Count(held.GPUs, "GPU"), stranded.GPUs, stranded.Node.GPUs, strings.Join(share, " and "))
}

// nextGPUs is how many the next run should have.
func (e *evaluation) nextGPUs() int { return cmp.Or(e.GPUs, e.Job.GPUs) }
