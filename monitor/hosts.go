package monitor

import (
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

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
