package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
)

// chunk is some equal shares of a node. Its sizes are for each of count.
type chunk struct {
	count, cores, ranks, gpus int
	mem                       job.Bytes
}

// layout is a job's cores, memory and GPUs, whichever scheduler they were asked of.
type layout struct {
	chunks []chunk
	// threads is what PBS put in OMP_NUM_THREADS, where the script may rely on that.
	threads    int
	memPerCore job.Bytes
	// isSized says that the script asks for cores or nodes, and isFree that its chunks may be on any nodes.
	isSized, isFree, isExclusive bool
	// features and hosts choose among the nodes.
	features, hosts []string
	// line is where the request is written. Memory, GPUs and placement keep a line of their own, if they had one.
	line, memLine, gpuLine, placeLine int
}

func (l layout) sum(of func(chunk) int) (total int) {
	for _, c := range l.chunks {
		total += c.count * of(c)
	}
	return total
}

func (l layout) count() int { return l.sum(func(chunk) int { return 1 }) }
func (l layout) cores() int { return l.sum(func(c chunk) int { return c.cores }) }
func (l layout) ranks() int { return l.sum(func(c chunk) int { return c.ranks }) }
func (l layout) gpus() int  { return l.sum(func(c chunk) int { return c.gpus }) }
func (l layout) mem() job.Bytes {
	return job.Bytes(l.sum(func(c chunk) int { return int(c.mem) }))
}

func (l layout) coresPerRank() int { return max(l.chunks[0].cores/l.chunks[0].ranks, 1) }

func (l layout) all(holds func(chunk) bool) bool {
	return !slices.ContainsFunc(l.chunks, func(c chunk) bool { return !holds(c) })
}

func (c *converter) convertLayout() {
	if c.from == directive.Slurm {
		c.readSlurmLayout()
	} else {
		c.readQsubLayout()
	}
	l := &c.layout
	l.line = cmp.Or(l.line, l.gpuLine, l.memLine, l.placeLine)
	l.memLine, l.gpuLine, l.placeLine = cmp.Or(l.memLine, l.line), cmp.Or(l.gpuLine, l.line), cmp.Or(l.placeLine, l.line)
	switch c.to {
	case directive.Slurm:
		c.writeSlurmLayout()
	case directive.PBS:
		c.writeSelect()
	case directive.Torque:
		c.writeNodes()
	}
}

// takeLine takes some options, and returns the first line that holds one, or 0.
func (c *converter) takeLine(names ...string) (line int) {
	for _, name := range names {
		if o, ok := c.take(name); ok {
			line = min(cmp.Or(line, o.Span.Line), o.Span.Line)
		}
	}
	return line
}

// mayShareNodes is true of chunks of one rank that are meant to go wherever there is room, as Slurm's --ntasks do.
func mayShareNodes(s *directive.Submission) bool {
	place := s.Options["-l place"].Value
	if s.Dialect != directive.PBS || !s.Has("-l select") || len(s.Chunks) != 1 {
		return false
	}
	only := s.Chunks[0]
	isPlaced := strings.Contains(place, "scatter") || strings.Contains(place, "pack")
	isSmall := only.Cores == 1 && only.GPUs == 0 && s.Has("ncpus")
	areTasks := only.Count > 1 && only.Ranks <= 1
	return areTasks && !isPlaced && (isSmall || strings.Contains(place, "free"))
}

func (c *converter) readQsubLayout() {
	s, l := c.Submission, &c.layout
	// A resource is also listed under its plain name, for the rules' sake.
	maps.DeleteFunc(c.options, func(name string, o directive.Option) bool {
		return !strings.HasPrefix(o.Written, "-") && !strings.HasPrefix(name, "-") && name != "dependency"
	})
	l.isFree = mayShareNodes(s)
	for _, one := range s.Chunks {
		l.add(chunk{one.Count, max(one.Cores, 1), one.Ranks, one.GPUs, one.Mem})
		l.threads = cmp.Or(l.threads, one.Threads)
	}
	if len(l.chunks) == 0 && s.Has("procs") {
		l.chunks, l.isFree = []chunk{{count: max(s.Request.Cores, 1), cores: 1, ranks: 1}}, true
		c.layout.line = c.takeLine("-l procs")
	} else if len(l.chunks) == 0 {
		l.chunks = []chunk{{count: 1, cores: 1, ranks: s.Request.Tasks}}
	}
	c.readNodeChoice()
	l.line = cmp.Or(c.takeLine("-l select", "-l nodes", "-l ncpus", "-l mpiprocs"), l.line)
	l.isSized = l.line > 0
	l.gpuLine = c.takeLine("-l ngpus", "-l gpus")
	c.readJobWide()
	c.readPlacement()
	c.chooseRanks()
	c.noteOpenCores()
}

// add merges a chunk into the last, if they are alike.
func (l *layout) add(next chunk) {
	if n := len(l.chunks); n > 0 {
		last := l.chunks[n-1]
		last.count = next.count
		if last == next {
			l.chunks[n-1].count += next.count
			return
		}
	}
	l.chunks = append(l.chunks, next)
}

// readJobWide shares out what is asked for the job as a whole.
func (c *converter) readJobWide() {
	s, l := c.Submission, &c.layout
	count := l.count()
	l.memLine = c.takeLine("-l mem")
	hasTotal := l.memLine > 0
	if c.from == directive.Torque && hasTotal {
		if o, ok := c.take("-l pmem"); ok {
			c.drop(o, "mem already gives the job's memory")
		}
	} else if c.from == directive.Torque {
		l.memLine, l.memPerCore = c.takeLine("-l pmem"), s.Request.MemPerCore.RoundUp(job.MiB)
	}
	for i := range l.chunks {
		one := &l.chunks[i]
		if s.Has("-l ncpus") {
			one.cores = max(divideUp(s.Request.Cores, count), 1)
		}
		if l.gpuLine > 0 {
			one.gpus = divideUp(s.Request.GPUs, count)
		}
		if hasTotal {
			one.mem = job.Bytes(divideUp(int(s.Request.Mem), count))
		}
		one.mem = cmp.Or(one.mem.RoundUp(job.MiB), l.memPerCore*job.Bytes(one.cores))
	}
}

func (c *converter) readPlacement() {
	l := &c.layout
	if policy := c.options["-l naccesspolicy"].Value; strings.EqualFold(policy, "singlejob") || c.Submission.Has("exclusive") {
		l.placeLine, l.isExclusive = c.takeLine("-l naccesspolicy", "exclusive"), true
	}
	place, ok := c.take("-l place")
	if !ok {
		return
	}
	l.placeLine, l.isExclusive = place.Span.Line, l.isExclusive || strings.Contains(place.Value, "excl")
	if strings.Contains(place.Value, "group=") {
		c.lose(place, "its group cannot be carried over")
	}
	if c.Submission.Request.Packed && l.count() > 1 {
		l.chunks = []chunk{{1, l.cores(), l.sum(func(one chunk) int { return max(one.ranks, 1) }), l.gpus(), l.mem()}}
	}
}

// chooseRanks decides, from what the script runs, whether cores are for ranks or for threads where the request does not say.
func (c *converter) chooseRanks() {
	l := &c.layout
	isOpen := l.ranks() == 0
	isForThreads := c.Submission.Has("ppn") && l.count() == 1 && c.usesOnlyThreads()
	isForRanks := isOpen && l.threads == 0 && l.cores() > l.count() && c.launchesOnEveryCore()
	for i := range l.chunks {
		one := &l.chunks[i]
		switch {
		case isForRanks:
			one.ranks = one.cores
		case isForThreads || one.ranks == 0:
			one.ranks = 1
		}
		one.ranks = min(one.ranks, one.cores)
	}
	if isForRanks {
		c.note(l.line, "the request gives no number of ranks, and the script starts MPI, so it now asks for a rank on each core")
	}
	if c.from == directive.PBS && l.ranks() > 1 && l.coresPerRank() > 1 {
		l.threads = cmp.Or(l.threads, l.coresPerRank())
	}
}

// usesOnlyThreads is false where anything may start ranks, as a program that we do not know can.
func (c *converter) usesOnlyThreads() bool {
	mayStartRanks := slices.ContainsFunc(c.Runs, func(run script.Run) bool {
		isUnknown := run.Is(apps.Unlisted, apps.Opaque) && !c.Mentions(script.OpenMPVariable)
		return run.Launch != nil || run.Is(apps.MPI, apps.SelfLaunching) || isUnknown
	})
	return len(c.Runs) > 0 && !mayStartRanks && !c.Mentions("mpirun", "mpiexec", "pbsdsh", "PBS_NODEFILE")
}

func (c *converter) launchesOnEveryCore() bool {
	return slices.ContainsFunc(c.Runs, func(run script.Run) bool {
		if run.Launch == nil || script.LauncherOf(run) != nil {
			return false
		}
		if ranks := run.Launch.Ranks; ranks.Known && ranks.By != "" {
			return ranks.N > c.layout.count()
		}
		return run.Threads.N <= 1
	})
}

func divideUp(total, parts int) int { return (total + parts - 1) / parts }
