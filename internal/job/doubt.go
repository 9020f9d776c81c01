package job

import "cmp"

// Doubts say why a job's CPU time or memory is unknown although the scheduler gave a figure.
type Doubts struct {
	CPU Doubt `json:"cpu,omitempty"`
	Mem Doubt `json:"memory,omitempty"`
}

// Doubt is a reason not to believe a figure. The codes are stored and published.
type Doubt string

// The doubts.
const (
	DoubtImpossible    Doubt = "impossible"
	DoubtFirstNodeOnly Doubt = "first_node_only"
	DoubtEscaped       Doubt = "escaped"
	DoubtKilled        Doubt = "killed"
	DoubtResized       Doubt = "resized"
)

// doubtReasons complete "… is unknown, because".
var doubtReasons = map[Doubt]string{
	DoubtImpossible:    "the scheduler recorded more than its cores or nodes can give",
	DoubtFirstNodeOnly: "only its first node was measured: the others were idle, or their work was started in a way that the scheduler cannot count",
	DoubtEscaped:       "the scheduler saw no program at work: it either only waited, or ran detached or in a container's daemon, where it is not counted",
	DoubtKilled:        "the scheduler often misses the programs of a job that it kills",
	DoubtResized:       "it was resized while it ran, and the scheduler's record covers only a part of it",
}

// Sentences say which figures are unknown, and why.
func (d Doubts) Sentences() (sentences []string) {
	add := func(figure string, doubt Doubt) {
		if doubt != "" {
			sentences = append(sentences, "Its use of "+figure+" is unknown, because "+cmp.Or(doubtReasons[doubt], "it is in doubt")+".")
		}
	}
	if d.CPU == d.Mem {
		add("cores and memory", d.CPU)
		return sentences
	}
	add("cores", d.CPU)
	add("memory", d.Mem)
	return sentences
}

// Where a job's nodes are not known, they are taken to be the largest in common use.
const (
	largestNodeCores = 512
	largestNodeMem   = 64 * TiB
)

// CPUDoubt says why the CPU time cannot be believed, if it cannot.
func (j *Job) CPUDoubt() Doubt {
	const uncountedLoad = 0.05
	wasKilled := j.State == Timeout || j.State == Cancelled
	switch {
	case j.Doubts.CPU != "" || !j.CPU.Known || j.Elapsed.Value <= 0:
		return j.Doubts.CPU
	case j.CPU.Value > j.mostCPU():
		return DoubtImpossible
	case j.Profile != nil:
		return ""
	case j.isPartlyMeasured():
		return DoubtFirstNodeOnly
	case wasKilled && j.CPU.Value < uncountedLoad*j.Elapsed.Value:
		return DoubtKilled
	case j.showsNoProgram():
		return DoubtEscaped
	}
	return ""
}

// MemDoubt says why the peak of memory cannot be believed, if it cannot.
func (j *Job) MemDoubt() Doubt {
	switch {
	case j.Doubts.Mem != "" || j.MemPeak == 0:
		return j.Doubts.Mem
	case j.MemPeak > j.Mem && !j.MemIsUpperBound() && j.MemPeak/Bytes(j.mostNodes()) > cmp.Or(j.Hosts.Mem*2, largestNodeMem):
		return DoubtImpossible
	case j.isPartlyMeasured():
		return DoubtFirstNodeOnly
	case j.showsNoProgram():
		return DoubtEscaped
	}
	return ""
}

// mostNodes allows for a record that does not list them.
func (j *Job) mostNodes() int { return cmp.Or(len(j.Nodes), j.Cores, 1) }

// mostCPU allows for times in whole seconds, and for a node that has twice the threads that its scheduler counts.
func (j *Job) mostCPU() Seconds {
	const slackSeconds, slackShare = 10, 1.1
	cores := max(cmp.Or(2*j.Hosts.Cores, largestNodeCores)*max(len(j.Nodes), 1), j.Cores)
	if j.Confined.Value && j.Cores > 0 {
		cores = j.Cores
		if j.ThreadsPerCore <= 1 {
			cores *= 2
		}
	}
	return slackShare * Seconds(cores) * (j.Elapsed.Value + slackSeconds)
}

// isPartlyMeasured is false where the script, or the nodes' own load, shows that the others are idle.
func (j *Job) isPartlyMeasured() bool {
	if !j.FirstNodeOnly || j.StaysOnFirstNode {
		return false
	}
	load, _ := j.Load()
	return !j.Hosts.Load.Known || j.Hosts.Load.Value >= load+1
}

// showsNoProgram recognizes a batch job that completed with no more use than a shell's.
// Under cgroups a job cannot leave its processes uncounted, except through a daemon.
func (j *Job) showsNoProgram() bool {
	const longRun, shellLoad, shellMemory = 600, 0.005, 32 * MiB
	if j.State != Completed || j.Interactive || j.Profile != nil || j.Elapsed.Value < longRun {
		return false
	}
	return j.CPU.Known && j.CPU.Value < shellLoad*j.Elapsed.Value && j.MemPeak > 0 && j.MemPeak < shellMemory
}

// WithoutDoubtfulUse drops the figures that cannot be believed, and says why.
func (j Job) WithoutDoubtfulUse() Job {
	j.Doubts = Doubts{CPU: j.CPUDoubt(), Mem: j.MemDoubt()}
	if j.Doubts.CPU != "" {
		j.CPU = Maybe[Seconds]{}
	}
	if j.Doubts.Mem != "" {
		j.MemPeak = 0
		j.MemUneven = 0
		j.VMemPeak = 0
		j.MemHasCache = false
	}
	return j
}
