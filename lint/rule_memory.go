package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

var memoryWithoutUnit = rule{
	id: "memory-without-unit",
	why: `A bare number is megabytes to Slurm and bytes to PBS, never gigabytes. The job is killed as soon as it
		starts to work. From 100 up, a bare number for Slurm is taken as meant.`,
	bad:   "#SBATCH --mem=16\n./run",
	good:  "#SBATCH --mem=16G\n./run",
	check: checkMemoryUnits,
}

func checkMemoryUnits(s *analysis) (findings []Finding) {
	for _, name := range []string{"mem", "mem-per-cpu", "mem-per-gpu", "pmem", "-l vmem"} {
		o := s.Options[name]
		n, err := strconv.Atoi(o.Value)
		switch {
		case err != nil || n <= 0 || o.Origin == directive.Translated:
		case detachedUnit().MatchString(s.after(o.ValueSpan)):
			findings = append(findings, s.unitAfterSpace(o)...)
		case n < 100 || !s.isSlurm() && n < 1<<20:
			unit := "bytes"
			meant := job.Bytes(n) * job.GiB
			if s.isSlurm() {
				unit = "MiB"
			} else if n >= 1000 {
				meant = job.Bytes(n) * job.MiB
			}
			f := newFinding(Error, o.Span, fmt.Sprintf("%s asks for only %d %s, since it has no unit", o, n, unit), "write "+o.With(s.Dialect.Size(meant)))
			// Do not repair to GiB if that is a lot for each core, or if a comment on the line says MB.
			if isTotal := name != "mem-per-cpu" && name != "pmem"; n < 100 && (isTotal || n <= 16) && !megabytes().MatchString(s.after(o.ValueSpan)) {
				f = f.repairedBy(o.ValueSpan, s.Dialect.Size(meant))
			}
			findings = append(findings, f)
		}
	}
	return findings
}

var megabytes = text.Pattern(`(?i)(\b|\d)(mi?b\b|megabyte)`)

var detachedUnit = text.Pattern(`(?i)^\s+([kmgt]i?b?)(\s|$)`)

// unitAfterSpace is for a client that takes the unit for a stray word without refusing it.
func (s *analysis) unitAfterSpace(o directive.Option) []Finding {
	if s.hasProblemOn(o.Span.Line) {
		return nil
	}
	m := detachedUnit().FindStringSubmatchIndex(s.after(o.ValueSpan))
	gap := text.Span{Line: o.Span.Line, Start: o.ValueSpan.End, End: o.ValueSpan.End + m[2]}
	return []Finding{newFinding(Error, o.Span, fmt.Sprintf("%s has no unit, since a space comes before it", o), "remove the space").repairedBy(gap, "")}
}

var memoryScope = rule{
	id: "memory-scope",
	why: `--mem-per-cpu and pmem count for each core, --mem for each node, and mem in select for each chunk. A total
		written there is multiplied into a request that few nodes can meet. --mem=0 takes all of a node's memory.`,
	bad:   "#SBATCH --cpus-per-task=32\n#SBATCH --mem-per-cpu=64G\n./run",
	good:  "#SBATCH --cpus-per-task=32\n#SBATCH --mem=64G\n./run",
	check: checkMemoryScope,
}

func checkMemoryScope(s *analysis) []Finding {
	const largeShare, largeNode = 16 * job.GiB, 512 * job.GiB
	r := s.Request
	usesPartOfNode := !s.mayGetMoreCores() && r.OneNode() && r.Cores < 16
	if o := s.Options["mem"]; s.isSlurm() && o.Value == "0" && usesPartOfNode {
		return []Finding{newFinding(Note, o.Span, "--mem=0 takes all of a node's memory, so no other job can use its idle cores",
			"ask for the memory that the job needs")}
	}
	o := s.First("mem-per-cpu", "pmem")
	each := r.MemPerCore
	count := r.MaxCoresOnNode()
	unit := "core"
	if s.Dialect == directive.PBS && r.FirstNodeCores == 1 {
		o = s.Options["mem"]
		each = r.MemPerNode
		count = r.Nodes
		unit = "chunk"
	}
	// Tasks that may each have a node are not short of memory on one.
	spread := r.NodeCount() == 0 && r.Tasks > 1
	total := each * job.Bytes(min(count, 1024))
	isModest := each < largeShare || count < 4 || total < largeNode
	if isModest || spread && each < 2*largeShare || containsAny(s.placement(), "scatter", "mem", "large", "big", "fat", "huge", "smp") {
		return nil
	}
	for _, node := range s.queue().Nodes {
		if node.Mem >= total {
			return nil
		}
	}
	fix := "--mem=" + s.Dialect.Size(each)
	if !s.isSlurm() || !r.OneNode() {
		fix = o.With(s.Dialect.Size(each / job.Bytes(count)))
	}
	return []Finding{newFinding(Warning, o.Span, fmt.Sprintf("%s is for each %s, so %s get %s", o, unit, text.Count(count, unit), total),
		fmt.Sprintf("for %s in all, write %s", each, fix))}
}

var memoryFlagExceedsRequest = rule{
	id: "memory-flag-exceeds-request",
	why: `A program that is told it may fill all of the job's memory needs more than that, for its code and
		buffers, and is killed late in the run. Give Java about 75%. samtools sort takes its -m for each thread.
		A job that asks for no memory gets a default, which is seldom over a few GiB for each core.`,
	bad:   "#SBATCH --mem=16G\njava -Xmx16g -jar tool.jar",
	good:  "#SBATCH --mem=16G\njava -Xmx12g -jar tool.jar",
	check: checkMemoryFlags,
}

var (
	flagSize = text.Pattern(`(?i)^(\d{1,15}(?:\.\d+)?)(?:([kmgt])i?b?)?$`)
	javaHeap = text.Pattern(`-Xmx(\d+[kKmMgGtT]?)(?:\s|$)`)
)

func sizeOf(value string, bare job.Bytes) job.Bytes {
	m := flagSize().FindStringSubmatch(value)
	if m == nil {
		return 0
	}
	n, _ := strconv.ParseFloat(m[1], 64)
	if m[2] != "" {
		bare = job.KiB << (10 * strings.Index("kmgt", strings.ToLower(m[2])))
	}
	return job.Bytes(min(n*float64(bare), 1<<50))
}

// heapOf finds -Xmx among a run's arguments, else in Java's variables.
func (s *analysis) heapOf(run script.Run) (heap job.Bytes, at shell.Word, written string) {
	words := run.Args
	if run.Program.Base() == "java" || slices.Contains([]string{"gatk", "picard", "trimmomatic"}, run.Name) {
		env := s.Trace.Calls[run.Call].Env
		words = slices.Concat([]shell.Word{env["JAVA_TOOL_OPTIONS"]}, run.Args, []shell.Word{env["_JAVA_OPTIONS"]})
	}
	for _, word := range words {
		if strings.Contains(word.Text, "-Xmx") {
			heap = 0
			at = word
			written = ""
			if m := javaHeap().FindStringSubmatch(word.Text); m != nil {
				heap = sizeOf(m[1], 1)
				written = "-Xmx" + m[1]
			}
		}
	}
	return heap, at, written
}

// heapFor leaves Java a quarter of the memory for all that is not its heap.
func heapFor(memory job.Bytes) string {
	heap := memory * 3 / 4
	if heap%job.GiB == 0 || heap > 8*job.GiB {
		return fmt.Sprintf("%dg", heap/job.GiB)
	}
	return fmt.Sprintf("%dm", heap/job.MiB)
}

// plainMemoryFlags mean the program's memory whichever program takes them. Only a value with a unit counts.
var plainMemoryFlags = strings.Fields("--memory --mem --max-memory --max_memory --max-mem --max_mem --memory-limit --ram")

// memoryFlagOf returns the flag that tells a run how much memory to fill, and the threads that each take that much.
func memoryFlagOf(run script.Run) (flag script.Count, each job.Bytes, threads int) {
	flag, _ = script.Flag(run.Args, run.App.MemoryFlags...)
	each = sizeOf(flag.Word.Text, max(run.App.MemoryUnit, 1))
	// A program that is told of a queue asks for that memory in jobs of its own.
	if run.App.MemoryFlags == nil && run.Is(apps.Unlisted, apps.Threaded) && !maySubmitJobs(run) {
		flag, _ = script.Flag(run.Args, plainMemoryFlags...)
		each = sizeOf(flag.Word.Text, 0)
	}
	if run.App.MemoryPerThread && run.Threads.Known {
		return flag, each, min(max(run.Threads.N, 1), 1024)
	}
	return flag, each, 1
}

func maySubmitJobs(run script.Run) bool {
	return slices.ContainsFunc(run.Args, func(arg shell.Word) bool {
		return strings.HasPrefix(arg.Text, "-") && containsAny(arg.Text, "partition", "queue", "slurm", "cluster", "account", "grid", "jobmode", "time")
	})
}

// isMemoryBudget is true of a flag that may count all of a program's memory, and so may equal the request.
func isMemoryBudget(run script.Run) bool { return run.App.MemoryFlags == nil || run.App.MemoryIsTotal }

func checkMemoryFlags(s *analysis) (findings []Finding) {
	have := s.memOnNode()
	if !s.isAsIntended("mem", "mem-per-cpu", "pmem", "select") {
		return nil
	}
	if have < 100*job.MiB {
		return s.memoryLeftToDefault()
	}
	for _, run := range s.Runs {
		if heap, at, written := s.heapOf(run); heap >= have {
			findings = append(findings, newFinding(Warning, at.Span,
				fmt.Sprintf("%s lets Java's heap alone grow to %s, and the job has %s", written, heap, have),
				fmt.Sprintf("write -Xmx%s, or ask for %s", heapFor(have), (heap*4/3).RoundUp(job.GiB))))
		}
		flag, each, threads := memoryFlagOf(run)
		if need := each * job.Bytes(threads); need > have || need == have && !isMemoryBudget(run) {
			message := fmt.Sprintf("%s %s lets %s fill %s", flag.By, flag.Word.Text, run.Name, need)
			if threads > 1 {
				message += fmt.Sprintf(" (%d threads of %s each)", threads, each)
			}
			findings = append(findings, newFinding(Warning, flag.Word.Span, fmt.Sprintf("%s, and the job has %s", message, have),
				fmt.Sprintf("lower it to about %s, or ask for more memory", have*3/4/job.Bytes(threads))))
		}
	}
	return append(findings, s.inputMemory(have)...)
}

var timeTooShort = rule{
	id: "time-too-short",
	why: `Two fields are minutes and seconds, not hours and minutes. One number is minutes to Slurm and seconds to PBS.
		The rule reports the numbers that people mean as hours, such as 4, 12 and 24, and not in debugging queues.`,
	bad:   "#SBATCH --time=24:00\n./run",
	good:  "#SBATCH --time=24:00:00\n./run",
	check: checkTime,
}

func checkTime(s *analysis) []Finding {
	o := s.First("time", "walltime")
	lead, twoFields := strings.CutSuffix(o.Value, ":00")
	n, err := strconv.Atoi(lead)
	if err != nil || n <= 0 || o.Origin == directive.Translated || containsAny(s.placement(), "debug", "dev", "test", "express", "short", "quick") {
		return nil
	}
	likeHours := slices.Contains([]int{12, 24, 36, 48, 72, 96, 168}, n)
	switch {
	case likeHours, twoFields && (n == 4 || n == 6 || n == 8), !twoFields && !s.isSlurm() && n < 200:
		return []Finding{newFinding(Warning, o.Span, fmt.Sprintf("%s means %s", o, s.Request.Time),
			fmt.Sprintf("for %s, write %s", text.Count(n, "hour"), o.With(fmt.Sprintf("%d:00:00", n))))}
	}
	return nil
}
