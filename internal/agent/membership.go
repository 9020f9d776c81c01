package agent

import (
	"path/filepath"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// claim names the job that a process belongs to.
type claim struct {
	id string
	// unproven says that only an environment of the user uid gives the id. Such
	// claims are kept apart, so that nobody can add to another user's job.
	unproven bool
	uid      uint64
}

// identity is what a process shows of the job that it belongs to.
type identity struct {
	samples int
	claim   claim
	cgroup  jobCgroup
	// daemon marks a scheduler's own process. It reaps a job's tasks, and is no
	// part of the job's work.
	daemon, isMom bool
	// named is the job in its environment, which anyone can write.
	named string
}

var stepTitle = text.Pattern(`^slurmstepd: \[(\d+)\.`)

func (s *Sampler) identify(p *process) {
	status, err := p.proc.NewStatus()
	if err != nil {
		return
	}
	p.uid = status.UIDs[0]
	id := &p.identity
	id.samples++
	cgroups, _ := p.proc.Cgroups()
	id.cgroup = findJobCgroup(cgroups)
	// Anyone can take a daemon's name, but not together with root's real uid.
	if isDaemon := p.uid == 0 && (p.name == "slurmstepd" || p.name == "pbs_mom") && p.runs(p.name); isDaemon {
		title, _ := p.proc.CmdLine()
		if m := stepTitle().FindStringSubmatch(strings.Join(title, " ")); m != nil {
			id.claim = claim{id: m[1]}
		}
		id.daemon = true
		id.isMom = p.name == "pbs_mom"
		return
	}
	id.daemon, id.isMom = false, false
	if id.cgroup.id != "" {
		id.claim = claim{id: id.cgroup.id}
	}
	if id.claim.id != "" {
		return
	}
	procFS := p.proc
	environment := withTimeout(s, p.pid, readTimeout, func() []string {
		entries, _ := procFS.Environ()
		return entries
	})
	for _, entry := range environment {
		if name, value, _ := strings.Cut(entry, "="); (name == "SLURM_JOB_ID" || name == "PBS_JOBID") && jobID().MatchString(job.ShortID(value)) {
			id.named = job.ShortID(value)
		}
	}
}

// runs is true also where the program cannot be seen, as it cannot by a user.
func (p *process) runs(program string) bool {
	path, _ := p.proc.Executable()
	return path == "" || strings.HasPrefix(filepath.Base(path), program)
}

// assign gives each job its processes: by cgroup, else by ancestry, else by
// session, else by environment. A process keeps the job that it was first seen in.
func assign(processes map[int]*process) map[claim][]*process {
	claimBySLUID(processes)
	inherit(processes)
	type owned struct {
		uid uint64
		key any
	}
	jobOf := map[owned]claim{}
	for _, p := range processes {
		if c := p.identity.claim; c.id != "" && !p.identity.daemon {
			jobOf[owned{p.uid, c.id}] = c
			// A session that began outside the job, with a daemon, says nothing.
			if leader := processes[p.session]; p.session > 0 && (leader == nil || leader.identity.claim == c) {
				jobOf[owned{p.uid, p.session}] = c
			}
		}
	}
	for _, p := range processes {
		if p.identity.claim.id != "" || p.identity.daemon || p.identity.samples == 0 {
			continue
		}
		if c, ok := jobOf[owned{p.uid, p.session}]; ok {
			p.identity.claim = c
		} else if c, ok := jobOf[owned{p.uid, p.identity.named}]; ok {
			p.identity.claim = c
		}
	}
	inherit(processes)
	members := map[claim][]*process{}
	for _, p := range processes {
		if c := p.identity.claim; c.id != "" {
			members[c] = append(members[c], p)
		}
	}
	return members
}

// claimBySLUID finds the job of a cgroup whose name has no job id. Each step's slurmstepd
// is in that cgroup too, and has the id in its title.
func claimBySLUID(processes map[int]*process) {
	jobOf := map[string]claim{}
	for _, p := range processes {
		if id := p.identity; id.daemon && id.claim.id != "" && id.cgroup.path != "" {
			jobOf[id.cgroup.path] = id.claim
		}
	}
	for _, p := range processes {
		if c, ok := jobOf[p.identity.cgroup.path]; ok && p.identity.cgroup.id == "" {
			p.identity.claim = c
		}
	}
}

func inherit(processes map[int]*process) {
	visited := make(map[int]bool, len(processes))
	var visit func(p *process)
	visit = func(p *process) {
		parent := processes[p.parent]
		if visited[p.pid] || p.identity.claim.id != "" || parent == nil || parent.start > p.start {
			return
		}
		visited[p.pid] = true
		visit(parent)
		p.identity.claim = parent.identity.claim
		if parent.identity.isMom && !p.identity.daemon && p.identity.named != "" {
			p.identity.claim = claim{id: p.identity.named, unproven: true, uid: p.uid}
		}
	}
	for _, p := range processes {
		visit(p)
	}
}
