package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

const (
	// A GPU is too large for work that fills under maxGPUMemShare of it, and keeps it busy for under maxGPUBusy of the time.
	maxGPUMemShare, maxGPUBusy = 1.0 / 3, 0.75
	// A smaller type has at most this share of the memory.
	smallerGPUShare = 0.6
	// A device has a little less memory than its name says, and a peak may fall between two samples.
	usableGPUMem, gpuMemMargin = 0.9, 1.2
	// maxSlowdown is the most that a type may stretch a run and be recommended. A slower one is only mentioned.
	maxSlowdown = 2
	// slowdownMargin allows for the estimate's roughness.
	slowdownMargin = 1.25
)

// gpuLoad is the most that the runs asked of one device.
type gpuLoad struct {
	busy float64
	// total is the memory of the smallest device that they ran on.
	peak, total job.Bytes
}

// gpuLoadOf returns false unless each of the run's touched devices has its memory and its size.
func gpuLoadOf(run *job.Job) (load gpuLoad, isKnown bool) {
	for _, d := range run.GPUDevices {
		if !d.IsTouched() {
			continue
		}
		if !d.MemPeak.Known || d.MemTotal == 0 {
			return load, false
		}
		load = gpuLoad{max(load.busy, d.Busy), max(load.peak, d.MemPeak.Value), site.Tightest(load.total, d.MemTotal)}
	}
	return load, load.peak > 0
}

// gpuLoad returns false unless a run completed and showed it. Any other run may have needed more memory, or more time.
func (e *evaluation) gpuLoad() (most gpuLoad, isKnown bool) {
	for _, run := range e.evidence() {
		load, isMeasured := gpuLoadOf(run)
		most = gpuLoad{max(most.busy, load.busy), max(most.peak, load.peak), site.Tightest(most.total, load.total)}
		isKnown = isKnown || isMeasured && run.State == job.Completed && e.showsGPUs(run)
	}
	for _, run := range e.recent {
		_, isMeasured := gpuLoadOf(run)
		// A failure that was not measured may have been for want of GPU memory.
		if run.State == job.Timeout || run.State == job.Failed && !isMeasured {
			return most, false
		}
	}
	return most, isKnown && !e.workload.HasTasksLeft
}

// slowdown estimates how many times as long a run takes on another type. Only its busy time stretches.
// Without speeds from the site, a device is taken to be as much slower as it is smaller.
func (e *evaluation) slowdown(run *job.Job, name string) float64 {
	load, isKnown := gpuLoadOf(run)
	limits := &e.policy.Site.Limits
	to := limits.GPUType(name)
	if !isKnown || to.Mem == 0 || name == run.GPUType {
		return 1
	}
	speed := float64(to.Mem) / float64(load.total)
	from := limits.GPUType(run.GPUType)
	switch {
	case to.Speed > 0 && from.Speed > 0:
		speed = to.Speed / from.Speed
	case speed > usableGPUMem:
		return 1
	case site.SliceShare(name) > 0 && site.SliceShare(run.GPUType) == 0:
		speed = min(speed, site.SliceShare(name))
	}
	return max(1+load.busy*(1/speed-1), 1)
}

// gpuOffer is a smaller type that would hold the work.
type gpuOffer struct {
	name, queue string
	mem         job.Bytes
	slowdown    float64
	// time is the limit that the slower runs need, or 0 if none is slower.
	time job.Seconds
}

func (e *evaluation) offerOf(name string) gpuOffer {
	offer := gpuOffer{name: name, mem: e.policy.Site.Limits.GPUType(name).Mem, slowdown: 1}
	var longest, slowest job.Seconds
	for _, run := range e.evidence() {
		slowdown := e.slowdown(run, name)
		longest = max(longest, run.Elapsed.Value)
		if slowdown > 1 {
			offer.slowdown = max(offer.slowdown, slowdown)
			slowest = max(slowest, run.Elapsed.Value*job.Seconds(slowdown*slowdownMargin))
		}
	}
	if slowest > 0 {
		forFewerCores := max(e.longestOn(cmp.Or(e.Cores, e.Job.CoresChosen()))-longest, 0)
		offer.time = roundUpTime(slowest + forFewerCores)
	}
	return offer
}

// smallerGPUs lists the types that hold a peak, in each queue that would take the rest of the request.
func (e *evaluation) smallerGPUs(peak, present job.Bytes) (offers []gpuOffer) {
	limits := &e.policy.Site.Limits
	need := e.needOn(e.nodesNow())
	for _, queue := range slices.Sorted(maps.Keys(limits.Queues)) {
		q := limits.For(queue, e.qosName())
		for _, name := range gpuTypesHolding(q, need) {
			mem := float64(limits.GPUType(name).Mem)
			isRightSize := usableGPUMem*mem >= gpuMemMargin*float64(peak) && mem <= smallerGPUShare*float64(present)
			// A process can use only one slice.
			if !isRightSize || site.SliceShare(name) > 0 && e.nextGPUs() > 1 {
				continue
			}
			offer := e.offerOf(name)
			offer.queue = queue
			if q.MaxTime == 0 || max(offer.time, cmp.Or(e.Time, e.Job.TimeLimit)).Duration() <= q.MaxTime {
				offers = append(offers, offer)
			}
		}
	}
	return offers
}

func gpuTypesHolding(q site.Queue, need site.Node) (names []string) {
	if q.WholeNodes || q.MinGPUs > need.GPUs || q.MinCores > need.Cores {
		return nil
	}
	for _, n := range q.UsableNodes() {
		if n.Holds(need) {
			names = append(names, n.GPUTypes...)
		}
	}
	return names
}

// memoryFraction matches the settings by which a program takes a share of whatever device it gets.
var memoryFraction = text.Pattern(`(?i)mem_fraction|gpu.memory.utilization|memory_fraction`)

// chooseGPUType recommends the smallest type of the job's queue that holds its memory and does not slow it much.
// Another queue may be closed to its owner, so a type there is only mentioned.
func (e *evaluation) chooseGPUType() {
	if e.policy.Site == nil || e.Job.WholeGPUs() == 0 || e.Bundle.Size > 0 {
		return
	}
	load, isKnown := e.gpuLoad()
	if load.total == 0 {
		return
	}
	present := load.total
	if named := e.policy.Site.Limits.GPUType(e.gpuType()).Mem; named > 0 && float64(named) <= smallerGPUShare*float64(present) {
		e.allowSlowerGPU(e.offerOf(e.gpuType())) // It has moved to a smaller type since those runs.
		return
	}
	if !isKnown || load.busy >= maxGPUBusy || e.script().Matches(memoryFraction()) {
		return
	}
	if float64(load.peak) > maxGPUMemShare*float64(present) {
		e.explainFullGPU(load)
		return
	}
	offers := e.smallerGPUs(load.peak, present)
	if len(offers) == 0 {
		return
	}
	best := slices.MinFunc(offers, e.betterOffer)
	lead := fmt.Sprintf("It used at most %s of its GPU's %s", load.peak, present)
	e.hasGPUNote = true
	if best.queue != e.queueName() || best.slowdown > maxSlowdown {
		e.gpuTypeNote = fmt.Sprintf("%s, so it would also fit on %s, %s. If that suits you, try one run with --partition=%s --gres=gpu:%s:%d%s.",
			lead, best.describe(), best.pace(), best.queue, best.name, e.nextGPUs()/e.nodesNow(), e.timeOption(best))
		return
	}
	e.GPUType = best.name
	e.allowSlowerGPU(best)
	e.gpuTypeNote = fmt.Sprintf("%s, so it fits on %s, %s.", lead, best.describe(), best.pace())
}

// betterOffer prefers a type that is fast enough, then the job's own queue, then the smallest. Of slow ones it takes the fastest.
func (e *evaluation) betterOffer(a, b gpuOffer) int {
	elsewhere := func(o gpuOffer) int {
		if o.queue == e.queueName() {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(max(a.slowdown, maxSlowdown), max(b.slowdown, maxSlowdown)), cmp.Compare(elsewhere(a), elsewhere(b)), cmp.Compare(a.mem, b.mem))
}

func (o gpuOffer) describe() string {
	if site.SliceShare(o.name) > 0 {
		return "a " + o.name + " slice"
	}
	return fmt.Sprintf("the type %s (%s)", o.name, o.mem)
}

func (o gpuOffer) pace() string {
	if o.slowdown < 1.05 {
		return "where it should take about as long"
	}
	return fmt.Sprintf("where it may take %.1f times as long", o.slowdown)
}

func (e *evaluation) timeOption(o gpuOffer) string {
	limit := cmp.Or(e.Time, e.Job.TimeLimit)
	if limit <= 0 || o.time <= limit {
		return ""
	}
	minutes := int(o.time / 60)
	return fmt.Sprintf(" --time=%d:%02d:00", minutes/60, minutes%60)
}

// allowSlowerGPU keeps the time limit from being sized by runs on a faster device.
func (e *evaluation) allowSlowerGPU(o gpuOffer) {
	limit := e.Job.TimeLimit
	switch {
	case e.Time >= o.time, e.Time == 0 && (limit <= 0 || limit >= o.time):
	case limit > 0 && o.time > limit && e.GPUType != "":
		e.Time = o.time
		e.isTimeForSlowerGPU = true
		e.isTimeForFewerCores = false
	case e.Time > limit && limit > 0:
	case limit <= 0 || o.time < worthwhileShare*limit:
		e.Time = o.time
	default:
		e.Time = 0
	}
}

// explainFullGPU is for a GPU that is little used and nearly full, where the site has a smaller one.
func (e *evaluation) explainFullGPU(load gpuLoad) {
	const reservedShare = 0.7
	looksReserved := float64(load.peak) >= reservedShare*float64(load.total)
	if looksReserved && e.Labels.GPUs == TooMuch && holdingOnly(&e.Job) == 0 && len(e.smallerGPUs(0, load.total)) > 0 {
		e.gpuTypeNote = "Its GPU's memory was nearly full, so no smaller GPU is advised. " + reservedMemory
	}
}
