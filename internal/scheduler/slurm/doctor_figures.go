package slurm

import (
	"context"
	"strings"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/text"
)

// The checks of what a cluster's figures show.
const (
	memoryCheck  check.Check = "memory"
	coresCheck   check.Check = "cores"
	threadsCheck check.Check = "threads"
	killsCheck   check.Check = "kills"
	ranksCheck   check.Check = "ranks"
)

// releaseWithoutCache can leave the file cache out again.
const releaseWithoutCache = "25.11"

func (c *Cluster) examineFigures(ctx context.Context, config record) []check.Finding {
	m := measuringOf(config)
	return []check.Finding{examineMemory(config, m), examineKills(config), examineCores(config, m), c.examineThreads(ctx), examineRanks(config)}
}

func examineMemory(config record, m measuring) check.Finding {
	const withoutSlurm = "run jobcoach agent on the nodes, or set prometheus.url"
	const problem = "Slurm counts the file cache as a job's memory, so its figure is only an upper bound, and a job that reads or writes much gets no advice on memory from it"
	switch {
	case m.hasCache && config["SLURM_VERSION"] >= releaseWithoutCache:
		return memoryCheck.Limits(problem, "add no_file_cache to JobAcctGatherParams in slurm.conf, or "+withoutSlurm)
	case m.hasCache:
		return memoryCheck.Limits(problem, withoutSlurm)
	case m.doublesHugePages:
		return memoryCheck.Limits("under cgroup v2 this Slurm counts huge pages twice, so a job's memory is shown as an upper bound, up to twice its need",
			"upgrade Slurm to "+releaseCountingPagesOnce+", or "+withoutSlurm)
	case gathersByCgroup(config):
		return memoryCheck.Passes("a job's memory is sampled from its cgroup, without the file cache")
	}
	return memoryCheck.Limits("a job's memory is the sum of its processes', so what they share counts several times",
		"set JobAcctGatherType=jobacct_gather/cgroup in slurm.conf, or run jobcoach agent on the nodes")
}

func examineKills(config record) check.Finding {
	if strings.Contains(config["TaskPlugin"], "cgroup") && config["ConstrainRAMSpace"] == "yes" {
		return killsCheck.Passes("a job or step that outgrows its memory is killed, and that is seen")
	}
	return killsCheck.Limits("jobs are not confined to their memory, so one that outgrows it is seen only if a sample catches it",
		"add task/cgroup to TaskPlugin in slurm.conf, and set ConstrainRAMSpace=yes in cgroup.conf")
}

func examineCores(config record, m measuring) check.Finding {
	switch {
	case !gathersByCgroup(config):
		return coresCheck.Limits("detached and short-lived processes go uncounted, so a busy job can look idle",
			"set ProctrackType=proctrack/cgroup and JobAcctGatherType=jobacct_gather/cgroup in slurm.conf, or run jobcoach agent on the nodes")
	case !m.confined.Known || m.confined.Value:
		return coresCheck.Limits("all of a job's processes are counted, but it is bound to its cores, so Slurm cannot show that it wants more",
			"run jobcoach agent on the nodes")
	}
	return coresCheck.Passes("all of a job's processes are counted, also beyond its request")
}

func (c *Cluster) examineThreads(ctx context.Context) check.Finding {
	threads, err := c.nodeThreads(ctx)
	switch {
	case err != nil:
		return threadsCheck.Warns("the nodes cannot be listed, so a job with one worker on each core of two threads would look half idle",
			"let this user run sinfo, or give threads_per_core in the site file")
	case len(threads) > 0:
		return threadsCheck.Passes("Slurm counts hardware threads as CPUs on %s; jobs there are judged in physical cores", text.Count(len(threads), "node"))
	}
	return threadsCheck.Passes("no node counts hardware threads as CPUs")
}

func examineRanks(config record) check.Finding {
	if strings.Contains(config["PrologFlags"], "Contain") {
		return ranksCheck.Passes("work that ssh starts on a job's other nodes is counted, if those use pam_slurm_adopt")
	}
	return ranksCheck.Limits("work that ssh starts on a job's other nodes is not counted, so the use of such a job is unknown",
		"set PrologFlags=Contain in slurm.conf, and use pam_slurm_adopt on the nodes")
}
