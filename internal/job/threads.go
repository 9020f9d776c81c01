package job

import "fmt"

// A scheduler may count each hardware thread of a core as a CPU. One worker on each core
// then shows as half the load, although it leaves nothing for another job. So use is judged
// in physical cores, and requests are written in the scheduler's units.

// UnitsPerCore returns how many of the cores in the job's request make one physical core.
// It is 1 for a job that asked for one thread on each core.
func (j *Job) UnitsPerCore() int {
	if j.ThreadsPerCore <= 1 || j.Cores <= 0 {
		return 1
	}
	return min(CeilDiv(j.CoresChosen(), CeilDiv(j.Cores, j.ThreadsPerCore)), j.ThreadsPerCore)
}

// PhysicalCores returns the cores that the owner asked for, each with all its threads.
func (j *Job) PhysicalCores() int { return CeilDiv(j.CoresChosen(), j.UnitsPerCore()) }

// CoresFor returns the request that gives each busy thread a physical core, as far as the job's
// own request allows. A serial program asks for 1, and is given a whole core.
func (j *Job) CoresFor(load float64) int {
	workers := WholeCores(load)
	if workers == 1 {
		return 1
	}
	return max(workers, min(workers*j.UnitsPerCore(), j.CoresChosen()))
}

// CoresTaken returns how much of the request a load occupies: a busy thread takes its whole core.
func (j *Job) CoresTaken(load float64) float64 {
	return max(load, min(load*float64(j.UnitsPerCore()), float64(j.CoresChosen())))
}

// SpareCores returns the physical cores that a load leaves unused.
func (j *Job) SpareCores(load float64) int { return j.PhysicalCores() - WholeCores(load) }

// CoresWord goes with PhysicalCores.
func (j *Job) CoresWord() string {
	if j.UnitsPerCore() > 1 {
		return "physical cores"
	}
	return "cores"
}

// ThreadsNote explains the job's figures, if its request counts hardware threads.
func (j *Job) ThreadsNote() string {
	if j.UnitsPerCore() == 1 || j.PhysicalCores() == 1 {
		return ""
	}
	return fmt.Sprintf("The scheduler counts each core here as %d, one for each hardware thread. So its %d are %d physical cores, and one busy thread fills one of those.",
		j.UnitsPerCore(), j.CoresChosen(), j.PhysicalCores())
}
