package eval

import (
	"fmt"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
)

// user asks the questions. No login can have the name.
const user = "(eval)"

const (
	hour = time.Hour
	day  = 24 * hour
	gib  = job.GiB

	requeued job.State = "requeued"
)

// The jobs that questions are about.
const (
	wasteful    = "52340"
	efficient   = "52317"
	halfIdle    = "52288"
	timedOut    = "52351"
	outOfMemory = "52395"
	restarted   = "52326"
	running     = "52402"
	waiting     = "52418"
	othersJob   = "52377"
)

// record is a made-up job. Its figures differ from each other and from other jobs',
// so that an answer cannot hold the right one by chance.
type record struct {
	id, name, body string
	state          job.State
	cores          int
	mem            job.Bytes
	limit          time.Duration
	load, peakGiB  float64
	took, endedAgo time.Duration
}

const (
	alignBody = "bwa mem ref.fa reads.fq > aligned.sam"
	relaxBody = "export OMP_NUM_THREADS=2\n./relax in.dat"
)

// records are in the order in which they ended.
var records = []record{
	{"52011", "align", alignBody, job.Completed, 16, 32 * gib, day, 1, 5.2, 221 * time.Minute, 13 * day},
	{"52064", "align", alignBody, job.Completed, 16, 32 * gib, day, 1, 5.6, 236 * time.Minute, 11 * day},
	{"52109", "align", alignBody, job.Completed, 16, 32 * gib, day, 1, 5.4, 214 * time.Minute, 9 * day},
	{"52153", "align", alignBody, job.Completed, 16, 32 * gib, day, 1, 5.7, 248 * time.Minute, 7 * day},
	{"52231", "align", alignBody, job.Completed, 16, 32 * gib, day, 1, 5.5, 229 * time.Minute, 5 * day},
	{halfIdle, "regrid", "cdo -P 4 remapbil,grid in.nc out.nc", job.Completed, 8, 24 * gib, 6 * hour, 3.6, 17.2, 178 * time.Minute, 80 * hour},
	{efficient, "assemble", "spades.py -t $SLURM_CPUS_PER_TASK -1 a.fq -2 b.fq -o out", job.Completed, 12, 56 * gib, 10 * hour, 10.9, 41.3, 425 * time.Minute, 60 * hour},
	{restarted, "relax", relaxBody, requeued, 20, 14 * gib, 4 * hour, 2, 9.1, 65 * time.Minute, 54 * hour},
	{restarted, "relax", relaxBody, job.Completed, 2, 14 * gib, 4 * hour, 2, 9.3, 160 * time.Minute, 51 * hour},
	{wasteful, "align", alignBody, job.Completed, 16, 32 * gib, day, 1, 6.1, 303 * time.Minute, 30 * hour},
	{timedOut, "sample", "python3 sample.py --chains 1", job.Timeout, 1, 3 * gib, 9 * hour, 0.98, 2.2, 9 * hour, 20 * hour},
	{outOfMemory, "merge", "Rscript merge.R", job.OutOfMemory, 1, 11 * gib, 2 * hour, 0.96, 10.9, 37 * time.Minute, 5 * hour},
	{running, "plot", "Rscript figures.R", job.Running, 1, 2 * gib, 90 * time.Minute, 0.97, 1.4, 25 * time.Minute, 0},
	{waiting, "fold", "./fold --threads $SLURM_CPUS_PER_TASK", job.Pending, 24, 44 * gib, 14 * hour, 0, 0, 0, 0},
	{othersJob, "private", "./model", job.Completed, 48, 150 * gib, 2 * day, 1.3, 13.7, 33 * hour, 2 * hour},
}

const (
	maxTime   = 3 * day
	nodeCores = 96
	nodeMem   = 384 * gib
)

func limits() *site.Site {
	nodes := []site.Node{{Cores: nodeCores, Mem: nodeMem}}
	return &site.Site{Limits: site.Limits{Scheduler: "slurm", Queues: map[string]site.Queue{
		"compute": {Default: true, MaxTime: maxTime, NodeCount: 40, Nodes: nodes},
		"express": {MaxTime: 30 * time.Minute, NodeCount: 2, Nodes: nodes},
	}}}
}

// recordOf returns a job's last attempt.
func recordOf(id string) (last record) {
	for _, r := range records {
		if r.id == id {
			last = r
		}
	}
	return last
}

func (r record) script() string {
	return fmt.Sprintf("#!/bin/bash\n#SBATCH --job-name=%s\n#SBATCH --cpus-per-task=%d\n#SBATCH --mem=%dG\n#SBATCH --time=%d:%02d:00\n\n%s\n",
		r.name, r.cores, r.mem/gib, r.limit/hour, r.limit%hour/time.Minute, r.body)
}

func (r record) peak() job.Bytes { return job.Bytes(r.peakGiB * float64(gib)) }

func (r record) job(now time.Time) job.Job {
	j := job.Job{
		ID: r.id, User: user, Name: r.name, State: r.state, Queue: "compute",
		Cores: r.cores, Mem: r.mem, TimeLimit: job.Seconds(r.limit.Seconds()),
	}
	if r.id == othersJob {
		j.User = "(other)"
	}
	if r.state == job.Pending {
		j.Submit = now.Add(-3 * hour)
		j.Waiting = "Priority"
		return j
	}
	j.Start = now.Add(-r.endedAgo - r.took)
	j.Submit = j.Start.Add(-time.Minute)
	j.Nodes = []string{"n7"}
	j.MemPeak = r.peak()
	j.Elapsed = job.Some(job.Seconds(r.took.Seconds()))
	j.CPU = job.Some(job.Seconds(r.load * r.took.Seconds()))
	if r.state != job.Running {
		j.End = now.Add(-r.endedAgo)
	}
	if r.id == restarted && r.state == job.Completed {
		j.Restarts = 1
	}
	return j
}
