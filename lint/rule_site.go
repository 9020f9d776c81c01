package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

var siteLimit = rule{
	id: "site-limit",
	why: `A request above or below the limits of a queue or QOS, or one that no kind of node can hold, is refused or waits for
		ever, as does one above what a user's or an account's jobs may hold together. Memory above MaxMemPerCPU is paid for in cores. The rule needs the site's limits, from a site file or from the
		scheduler, and names the queues that would fit.`,
	bad:   "#SBATCH --partition=short --time=3-0\n./run",
	good:  "#SBATCH --partition=long --time=3-0\n./run",
	check: checkLimits,
}

// misfit is one way in which a request is too large or too small.
type misfit struct {
	option directive.Option
	reason string
	// qos is set where the limit is not the queue's own.
	qos      string
	isTooLow bool
}

func (m misfit) direction() string {
	if m.isTooLow {
		return "ask for more"
	}
	return "ask for less"
}

func checkLimits(s *analysis) []Finding {
	limits := s.site.Limits
	if s.isForElsewhere() {
		return nil
	}
	if f, ok := s.checkQOSName(); ok {
		return []Finding{f}
	}
	if f, ok := s.checkSharedLimits(); ok {
		return []Finding{f}
	}
	names := slices.Sorted(maps.Keys(limits.Queues))
	fitting := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.misfitIn(name) != nil })
	chosen := strings.FieldsFunc(s.Request.Queue, func(r rune) bool { return r == ',' })
	if len(chosen) == 0 {
		chosen = s.possibleQueues()
	}
	if len(chosen) == 0 {
		chosen = []string{""} // Its QOS may have limits all the same.
	}
	for _, name := range chosen {
		// A PBS reservation is a queue that comes and goes.
		mayBeReservation := !s.isSlurm() && strings.Trim(name[min(1, len(name)):], "0123456789") == ""
		if _, known := limits.Queues[name]; !known && len(names) > 0 && !limits.RoutesJobs && !mayBeReservation {
			return []Finding{s.unknownQueue(name, names, fitting)}
		}
		if s.misfitIn(name) == nil {
			return s.checkMemoryPerCore()
		}
	}
	m := s.misfitIn(chosen[0])
	holder := "queue " + chosen[0]
	fix := "no queue fits; " + m.direction()
	if len(fitting) > 0 {
		fix = m.direction() + ", or use a queue that fits: " + text.Clip(strings.Join(fitting, ", "), 100)
	}
	if m.qos != "" {
		holder = "QOS " + m.qos
		fix = m.direction() + ", or use another QOS"
	}
	at := cmp.Or(m.option, s.First("qos", "partition"))
	return []Finding{newFinding(Error, at.Span, holder+" "+m.reason, fix)}
}

func (s *analysis) unknownQueue(name string, names, fitting []string) Finding {
	fix := "no queue fits; ask for less"
	if len(fitting) > 0 {
		fix = "use a queue that fits: " + text.Clip(strings.Join(fitting, ", "), 100)
	}
	if near, ok := text.Nearest(name, names); ok {
		fix = "did you mean " + near + "?"
	}
	return newFinding(Error, s.Options["partition"].Span, fmt.Sprintf("there is no queue %q", text.Clip(name, 40)), fix)
}

func (s *analysis) checkQOSName() (Finding, bool) {
	o := s.Options["qos"]
	all := s.site.Limits.QOS
	_, known := all[strings.ToLower(o.Value)]
	if known || o.Name == "" || len(all) == 0 || s.hasOpenQOS() {
		return Finding{}, false
	}
	return newFinding(Error, o.Span, fmt.Sprintf("there is no QOS %q", text.Clip(o.Value, 40)),
		"choose from "+text.Clip(strings.Join(slices.Sorted(maps.Keys(all)), ", "), 100)), true
}

// misfitIn returns nil if the job can run in a queue.
func (s *analysis) misfitIn(name string) *misfit {
	q := s.limitsIn(name)
	m := cmp.Or(s.misfitOfSize(q), s.belowQOSNodes(name), s.misfitOfNodes(q))
	if m == nil {
		return nil
	}
	// A limit of the job's own QOS goes with it to any queue.
	named := cmp.Or(s.Options["qos"].Value, s.defaultQOS())
	qosAlone := site.Queue{WholeNodes: q.WholeNodes}.Under(s.site.Limits.QOS[strings.ToLower(named)])
	if own := cmp.Or(s.misfitOfSize(qosAlone), s.belowQOSNodes("")); named != "" && own != nil && own.reason == m.reason {
		m.qos = named
	}
	return m
}

func (s *analysis) misfitOfSize(q site.Queue) *misfit {
	return cmp.Or(s.aboveMaximums(q), s.aboveMaximumsPerNode(q), s.belowMinimums(q))
}

var memoryOptions = []string{"mem", "mem-per-cpu", "mem-per-gpu", "pmem"}

func (s *analysis) aboveMaximums(q site.Queue) *misfit {
	r := s.Request
	above := func(o directive.Option, limit, asked any) *misfit {
		return &misfit{option: o, reason: fmt.Sprintf("allows at most %v, and the job asks for %v", limit, asked)}
	}
	switch {
	case q.MaxTime > 0 && (r.Time == job.Unlimited || r.Time.Duration() > q.MaxTime) && !s.Has("time-min"):
		return above(s.First("time", "walltime"), job.Seconds(q.MaxTime.Seconds()), r.Time)
	case q.MaxCPUTime > 0 && s.CPUTime().Duration() > q.MaxCPUTime:
		return above(s.Options["-l cput"], job.Seconds(q.MaxCPUTime.Seconds()).String()+" of CPU time", s.CPUTime())
	case q.MaxNodes > 0 && r.Nodes > q.MaxNodes:
		return above(s.First("nodes", "select"), text.Count(q.MaxNodes, "node"), r.Nodes)
	case q.MaxCores > 0 && r.Cores > q.MaxCores:
		return above(s.First(directive.CoreOptions...), text.Count(q.MaxCores, "core"), r.Cores)
	case q.MaxMem > 0 && r.Mem > q.MaxMem:
		return above(s.First(memoryOptions...), q.MaxMem, r.Mem)
	case q.MaxGPUs > 0 && r.GPUs > q.MaxGPUs:
		return above(s.First(gpuOptions...), text.Count(q.MaxGPUs, "GPU"), r.GPUs)
	}
	return nil
}

// belowMinimums needs to be sure of a request, since whatever it misses makes that look too small.
func (s *analysis) belowMinimums(q site.Queue) *misfit {
	hasMinimum := q.MinTime > 0 || q.MinMem > 0 || q.MinNodes+q.MinCores+q.MinGPUs > 0
	if !hasMinimum || !s.isAsIntended(slices.Concat(coreOptions, gpuOptions, memoryOptions)...) {
		return nil
	}
	r := s.Request
	isWhole := q.WholeNodes || s.Has("exclusive")
	// qsub leaves what a job does not ask for to the queue's defaults.
	knowsCores := !r.CoresOpen && !isWhole && (s.isSlurm() || r.Cores > 0)
	cores := max(r.Cores, 1, q.CoresForMem(r.Mem, max(r.Nodes, 1)))
	knowsMem := r.Mem > 0 && len(s.Chunks) <= 1 && (knowsCores || r.MemPerCore == 0)
	asksForNoGPU := r.GPUs == 0 && s.isSlurm()
	knowsGPUs := !isWhole && (asksForNoGPU || r.GPUs > 0 && r.NodeCount() > 0)
	switch {
	case r.Nodes > 0 && r.Nodes < q.MinNodes:
		return below(s.First("nodes", "select"), text.Count(q.MinNodes, "node"), r.Nodes)
	case knowsCores && cores < q.MinCores:
		return below(s.First(directive.CoreOptions...), text.Count(q.MinCores, "core"), cores)
	case knowsMem && r.Mem < q.MinMem:
		return below(s.First(memoryOptions...), q.MinMem, r.Mem)
	case knowsGPUs && r.GPUs < q.MinGPUs:
		return below(s.First(gpuOptions...), text.Count(q.MinGPUs, "GPU"), r.GPUs)
	case r.Time > 0 && r.Time.Duration() < q.MinTime:
		return below(s.First("time", "walltime"), job.Seconds(q.MinTime.Seconds()), r.Time)
	}
	return nil
}

func below(o directive.Option, limit, asked any) *misfit {
	return &misfit{option: o, reason: fmt.Sprintf("takes no job of under %v, and this one asks for %v", limit, asked), isTooLow: true}
}

// belowQOSNodes is for a job that gives no count of nodes. A partition raises that to its minimum, but a QOS does not.
func (s *analysis) belowQOSNodes(queue string) *misfit {
	fewest := s.qosIn(queue).MinNodes
	isRaised := s.site.Limits.Queues[queue].MinNodes >= fewest
	if fewest <= 1 || isRaised || s.Request.NodeCount() != 1 || !s.isAsIntended(coreOptions...) {
		return nil
	}
	return below(s.First("nodes"), text.Count(fewest, "node"), 1)
}

// checkMemoryPerCore reports the cores that Slurm adds under MaxMemPerCPU.
func (s *analysis) checkMemoryPerCore() []Finding {
	q, r := s.queue(), s.Request
	cores := s.coresWithMemory()
	if cores <= max(r.Cores, 1) || !s.isAsIntended(slices.Concat(coreOptions, memoryOptions)...) {
		return nil
	}
	message := fmt.Sprintf("its queue gives at most %s with each core, so Slurm gives the job %d cores, not %d", q.MaxMemPerCore, cores, max(r.Cores, 1))
	// From 23.11 sbatch exports the cores of a task in a second variable, which keeps the old count.
	usesSrun := slices.ContainsFunc(s.Runs, func(run script.Run) bool { return run.Launch != nil && run.Launch.Name == "srun" })
	isOlder := s.site.Limits.SlurmVersion != "" && s.site.Limits.SlurmVersion < "23.11"
	breaksSrun := usesSrun && s.Has("cpus-per-task") && !isOlder
	if breaksSrun {
		message += ", and srun may refuse the two counts of cores that it then finds"
	}
	fix := fmt.Sprintf("ask for those cores and use them, or for at most %s", q.MaxMemPerCore*job.Bytes(max(r.Cores, 1)))
	if r.MemPerCore > 0 {
		ratio := cores / max(r.Cores, 1)
		fix = fmt.Sprintf("write --cpus-per-task=%d and --mem-per-cpu=%s, or ask for less memory",
			ratio*max(r.CoresPerTask, 1), s.Dialect.Size(r.MemPerCore/job.Bytes(ratio)))
	}
	// Ranks have no use for the added cores, where threads may.
	idlesRanks := usesSrun && r.Tasks > 1 && r.MemPerCore > 0
	return []Finding{newFinding(noteIf(!breaksSrun && !idlesRanks, Warning), s.First(memoryOptions...).Span, message, fix)}
}
