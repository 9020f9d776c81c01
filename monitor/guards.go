package monitor

import (
	"fmt"
	"slices"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

const (
	mostStopsPerPass = 10
	// Of this many judged jobs, it is not believable that most are idle.
	enoughToDoubt = 20
)

// brokenGauge returns an error if so many jobs look idle that the measuring is
// more likely at fault than they are.
func brokenGauge(sightings []sighting) error {
	counts := map[verdict]int{}
	for _, s := range sightings {
		counts[s.verdict]++
	}
	if judged := counts[idle] + counts[busy]; judged >= enoughToDoubt && counts[idle]*2 > judged {
		return fmt.Errorf("%d of %d judged jobs look idle, so no running job is warned or stopped; "+
			"check that the scheduler counts CPU time", counts[idle], judged)
	}
	return nil
}

// addHosts gives each job what its nodes say of it. Load that the other jobs on
// a node do not explain may be this one's: schedulers miss detached and
// short-lived processes. A job that was not measured is taken to fill its cores.
func addHosts(jobs, running []job.Job, nodes map[string]scheduler.Node) {
	if len(nodes) == 0 {
		return
	}
	share := func(j job.Job) float64 {
		if load, measured := j.Load(); measured {
			return load / float64(len(j.Nodes))
		}
		return float64(j.Cores) / float64(len(j.Nodes))
	}
	explained := map[string]float64{}
	counted := map[string]bool{}
	for _, j := range slices.Concat(jobs, running) {
		if j.State == job.Running && !counted[j.ID] {
			counted[j.ID] = true
			for _, name := range j.Nodes {
				explained[name] += share(j)
			}
		}
	}
	const noLoad = 0.5
	for i, j := range jobs {
		hosts := job.Hosts{Cores: nodes[j.Node()].Cores, Mem: nodes[j.Node()].Mem}
		for k, name := range j.Nodes {
			load := nodes[name].Load
			hosts.Load.Known = load.Known && j.State == job.Running && (k == 0 || hosts.Load.Known)
			if hosts.Load.Known {
				hosts.Load.Value += max(load.Value-explained[name]+share(j), 0)
			}
			if load.Known && load.Value < noLoad && j.State == job.Running {
				hosts.Idle = append(hosts.Idle, name)
			}
		}
		jobs[i].Hosts = hosts
	}
}

// isContradicted reports whether the load on a job's nodes would make it busy.
func isContradicted(c config.Monitor, s sighting) bool {
	load := s.job.Hosts.Load
	return !c.IgnoreNodeLoad && load.Known && load.Value-s.load >= float64(s.policy.idleCores) && !s.policy.isIdle(s.job, load.Value)
}
