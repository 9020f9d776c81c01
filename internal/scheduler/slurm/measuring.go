package slurm

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"jobcoach/internal/job"
)

// measuring is how a cluster's settings shape its figures. Its zero value is that of a saved history.
type measuring struct {
	isKnown bool
	// hasCache says that memory figures count the file cache.
	hasCache bool
	// doublesHugePages says that they may be up to twice the truth.
	doublesHugePages bool
	confined         job.Maybe[bool]
	// threads has the nodes whose CPUs are hardware threads, with their number in a core.
	threads map[string]int
}

func measuringOf(config record) measuring {
	m := measuring{isKnown: config["JobAcctGatherType"] != ""}
	withoutCache := strings.Contains(strings.ToLower(config["JobAcctGatherParams"]), "no_file_cache")
	m.hasCache = gathersByCgroup(config) && config["SLURM_VERSION"] >= releaseCountingCache && !withoutCache
	// Where Slurm detects the plug-in, its settings do not say which it took.
	mayUseV2 := config["SLURM_VERSION"] >= "22.05" && config["CgroupPlugin"] != "cgroup/v1"
	m.doublesHugePages = gathersByCgroup(config) && mayUseV2 && config["SLURM_VERSION"] < releaseCountingPagesOnce
	switch tasks := config["TaskPlugin"]; {
	case strings.Contains(tasks, "cgroup") && config["ConstrainCores"] == "yes":
		m.confined = job.Some(true)
	// Under task/affinity a job stays on its cores, unless its launcher binds it anew.
	case m.isKnown && !strings.Contains(tasks, "affinity"):
		m.confined = job.Some(false)
	}
	return m
}

func gathersByCgroup(config record) bool {
	return strings.HasSuffix(config["JobAcctGatherType"], "/cgroup")
}

// bound marks a job's peak where that is only an upper bound.
func (m measuring) bound(j job.Job, steps []record) job.Job {
	j.MemHasCache = j.MemPeak > 0 && m.countsCache(steps)
	if m.doublesHugePages {
		j.MemPeakFloor = j.MemPeak / 2
	}
	return j
}

// countsCache goes by the figures where the settings are unknown: soon after Slurm
// began to count the cache, it stopped giving a virtual size under cgroup v2.
func (m measuring) countsCache(steps []record) bool {
	if m.isKnown {
		return m.hasCache
	}
	lacksVirtualSize := func(step record) bool {
		usage := tres(step["TRESUsageInTot"])
		return size(usage.get("mem"), 1) > 0 && usage.get("vmem") != "" && size(usage.get("vmem"), 1) == 0
	}
	return slices.ContainsFunc(steps, lacksVirtualSize)
}

// describe adds what the settings say of a job that has started.
func (m measuring) describe(j job.Job) job.Job {
	if len(j.Nodes) == 0 {
		return j
	}
	j.Confined = m.confined
	for _, name := range j.Nodes {
		// The most threads make a job on mixed nodes look busiest.
		j.ThreadsPerCore = max(j.ThreadsPerCore, m.threads[name])
	}
	return j
}

// knownMeasuring spares the controller two questions for every listing.
type knownMeasuring struct {
	sync.Mutex
	measuring
	expires time.Time
}

// measuring keeps what it last knew if the controller does not answer, since accounting may.
func (c *Cluster) measuring(ctx context.Context) measuring {
	const timeout, keep, retry = 3 * time.Second, 10 * time.Minute, time.Minute
	known := &c.knownMeasuring
	known.Lock()
	defer known.Unlock()
	if time.Now().Before(known.expires) {
		return known.measuring
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	known.expires = time.Now().Add(retry)
	config, err := c.config(ctx)
	if err != nil {
		return known.measuring
	}
	fresh := measuringOf(config)
	fresh.threads = known.threads
	if threads, err := c.nodeThreads(ctx); err == nil {
		fresh.threads = threads
		known.expires = time.Now().Add(keep)
	}
	known.measuring = fresh
	return fresh
}

// nodeThreads leaves out a node whose CPUs setting counts cores, although it has threads.
func (c *Cluster) nodeThreads(ctx context.Context) (map[string]int, error) {
	out, err := c.run(ctx, "sinfo", []string{"--all", "--Node", "--noheader", "--format=%N|%c|%X|%Y|%Z|"})
	rows, _ := records("sinfo", out.Stdout, "|", []string{"Name", "CPUs", "Sockets", "Cores", "Threads"})
	threads := map[string]int{}
	for _, row := range rows {
		each := number(row["Threads"])
		if each > 1 && number(row["CPUs"]) == number(row["Sockets"])*number(row["Cores"])*each {
			threads[row["Name"]] = each
		}
	}
	return threads, err
}
