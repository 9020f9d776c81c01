// Package demo is a made-up cluster, for the real monitor and pages to work on.
package demo

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"jobcoach/internal/job"
)

// User has the most to see.
const User = "alice"

const (
	day         = 24 * time.Hour
	clusterName = "demo"
	nodes       = 8
)

// routine is a script that someone runs again and again.
type routine struct {
	user, account, name, body string
	cores, gpus               int
	mem                       job.Bytes
	limit                     time.Duration
	// load, peak and takes are the usual use, and every the usual time between runs.
	load         float64
	peak         job.Bytes
	takes, every time.Duration
	// programs are its process tree, from the top. fixedAgo is when it came to ask for its load.
	programs []string
	fixedAgo time.Duration
	// directive is one more option.
	directive string
}

const hour, gib = time.Hour, job.GiB

var routines = []routine{
	{User, "genomics", "align", "module load bwa\nbwa mem ref.fa reads.fq > aligned.sam", 16, 0, 32 * gib, 24 * hour, 1, 6 * gib, 5 * hour, 40 * hour, []string{"bash", "bwa"}, 0, ""},
	{User, "genomics", "assemble", "spades.py -t $SLURM_CPUS_PER_TASK -1 a.fq -2 b.fq -o out", 8, 0, 120 * gib, 12 * hour, 7.2, 21 * gib, 7 * hour, 90 * hour, []string{"bash", "python3", "spades-core"}, 0, ""},
	{User, "genomics", "plot", "Rscript figures.R", 1, 0, 4 * gib, 2 * hour, 0.95, 3 * gib, hour, 70 * hour, []string{"bash", "R"}, 0, ""},
	{"bob", "chemistry", "md", "gmx mdrun -nt $SLURM_CPUS_PER_TASK -deffnm run", 32, 0, 16 * gib, 24 * hour, 31, 11 * gib, 18 * hour, 30 * hour, []string{"bash", "gmx"}, 0, ""},
	{"carol", "physics", "scan", "python3 scan.py --grid 400", 24, 0, 16 * gib, 12 * hour, 1, 9 * gib, 6 * hour, 26 * hour, []string{"bash", "python3"}, 26 * day, ""},
	{"dave", "physics", "relax", "export OMP_NUM_THREADS=4\n./relax in.dat", 32, 0, 24 * gib, 16 * hour, 3.9, 14 * gib, 9 * hour, 36 * hour, []string{"bash", "relax"}, 0, ""},
	{"erin", "vision", "train", "python3 train.py --epochs 40", 8, 2, 64 * gib, 24 * hour, 2.5, 40 * gib, 14 * hour, 60 * hour, []string{"bash", "python3"}, 0, ""},
	{"frank", "climate", "ensemble", "./model --member $1", 16, 0, 32 * gib, 8 * hour, 15.5, 20 * gib, 8 * hour, 30 * hour, []string{"bash", "model"}, 0, ""},
	{"grace", "genomics", "call", "bcftools mpileup -f ref.fa a.bam | bcftools call -mv", 2, 0, 96 * gib, 10 * hour, 1.6, 4 * gib, 6 * hour, 20 * hour, []string{"bash", "bcftools"}, 0, ""},
	{"heidi", "climate", "regrid", "cdo -P $SLURM_CPUS_PER_TASK remapbil,grid in.nc out.nc", 8, 0, 24 * gib, 6 * hour, 7.4, 17 * gib, 3 * hour, 22 * hour, []string{"bash", "cdo"}, 0, ""},
}

// planned is a job as it will have ended.
type planned struct {
	job.Job
	routine
	// index is that of an array's task.
	index int
	// consentsAt is when its owner agrees to a restart, if ever.
	consentsAt time.Time
}

// script is "" for a job that an engine wrote.
func (p planned) script() string {
	if p.body == "" {
		return ""
	}
	cores := p.Cores
	if p.Restarts > 0 {
		cores = p.cores
	}
	source := fmt.Sprintf("#!/bin/bash\n#SBATCH --job-name=%s\n#SBATCH --cpus-per-task=%d\n#SBATCH --mem=%dG\n#SBATCH --time=%d:00:00\n", p.name, cores, p.mem/gib, p.limit/hour)
	if p.gpus > 0 {
		source += fmt.Sprintf("#SBATCH --gpus=%d\n", p.gpus)
	}
	if p.directive != "" {
		source += "#SBATCH " + p.directive + "\n"
	}
	return source + "\n" + p.body + "\n"
}

func vary(random *rand.Rand) float64 { return 0.85 + 0.3*random.Float64() }

// run plans one job on a node, which is counted from 1.
func (r routine) run(random *rand.Rand, start time.Time, node int) planned {
	start = start.Truncate(time.Second)
	p := planned{routine: r, Job: job.Job{
		Cluster: clusterName, User: r.user, Account: r.account, Name: r.name, State: job.Completed, Queue: "batch", Nodes: []string{fmt.Sprint("n", node)},
		Submit: start.Add(-10 * time.Minute), Start: start, Cores: r.cores, GPUs: r.gpus, Mem: r.mem, TimeLimit: job.Seconds(r.limit.Seconds()),
		MemPeak: job.Bytes(vary(random) * float64(r.peak)),
	}}
	takes := time.Duration(vary(random) * float64(r.takes)).Truncate(time.Second)
	if takes > r.limit {
		takes, p.State = r.limit, job.Timeout
	}
	if r.gpus > 0 {
		p.useOneGPU(min(r.load/4*vary(random), 0.95))
	}
	p.load *= min(vary(random)+0.1, 1)
	p.endAfter(takes)
	return p
}

func (p *planned) endAfter(takes time.Duration) {
	p.End = p.Start.Add(takes)
	p.Elapsed = job.Some(job.Seconds(takes.Seconds()))
	p.CPU = job.Some(job.Seconds(takes.Seconds() * p.load))
}

// useOneGPU leaves the job's other GPUs untouched.
func (p *planned) useOneGPU(busy float64) {
	p.Queue, p.Nodes, p.GPUsUsed = "gpu", []string{fmt.Sprint("n", nodes)}, job.Some(busy)
	for id := range p.gpus {
		p.GPUDevices = append(p.GPUDevices, job.GPUDevice{Node: p.Node(), ID: fmt.Sprint(id), MemPeak: job.Some[job.Bytes](0), MemTotal: 40 * gib})
	}
	p.GPUDevices[0].Busy, p.GPUDevices[0].MemPeak = busy, job.Some(31*gib)
}

// plan gives the same jobs around any moment: months before it, and a month after. Each
// user's first routine is 90 minutes into a run.
func plan(now time.Time) []planned {
	random := rand.New(rand.NewPCG(1, 2))
	submissions := occasions(now)
	for i, r := range routines {
		current := now.Add(-90 * time.Minute)
		if i > 0 && routines[i-1].user == r.user {
			current = now.Add(-r.every / 2)
		}
		for n := -int(150 * day / r.every); n < int(30*day/r.every); n++ {
			start := current.Add(time.Duration(n) * r.every).Add(time.Duration(float64(min(n*n, 1)) * (vary(random) - 1) * float64(r.every)))
			p := r.run(random, start, 1+i%(nodes-1))
			if r.fixedAgo > 0 && start.After(now.Add(-r.fixedAgo)) {
				p.Cores = job.WholeCores(r.load)
			}
			submissions = append(submissions, []planned{p})
		}
	}
	return numbered(submissions)
}

// numbered gives out ids in the order of submission.
func numbered(submissions [][]planned) (all []planned) {
	slices.SortStableFunc(submissions, func(a, b []planned) int { return a[0].Submit.Compare(b[0].Submit) })
	next := int64(41000)
	for _, jobs := range submissions {
		for _, p := range jobs {
			p.Serial, p.ID = next, fmt.Sprint(next)
			if p.index > 0 {
				p.Serial, p.ID = next+int64(p.index)-1, fmt.Sprint(next, "_", p.index)
			}
			all = append(all, p)
		}
		next = all[len(all)-1].Serial + 1
	}
	return all
}

// at returns the job as it is at a time after its submission.
func (p planned) at(now time.Time) job.Job {
	j := p.Job
	if !now.After(j.Start) {
		return job.Job{
			ID: j.ID, Serial: j.Serial, Cluster: j.Cluster, User: j.User, Account: j.Account, Name: j.Name, Queue: j.Queue, Submit: j.Submit,
			Cores: j.Cores, GPUs: j.GPUs, Mem: j.Mem, TimeLimit: j.TimeLimit, State: job.Pending, Waiting: "Priority", Answer: j.Answer,
		}
	}
	if now.Before(j.End) {
		elapsed := job.Seconds(now.Sub(j.Start).Seconds())
		j.State, j.End, j.Failure, j.ExitCode = job.Running, time.Time{}, nil, 0
		j.CPU.Value = j.CPU.Value * elapsed / j.Elapsed.Value
		j.Elapsed.Value = elapsed
	}
	if !p.consentsAt.IsZero() && now.After(p.consentsAt) {
		j.Answer = job.Consent
	}
	return j
}

// timeline is what an agent would have seen by a time: a set-up on one core, then the work.
func (p planned) timeline(now time.Time) job.Timeline {
	const points, setUp = 24, 2
	j := p.at(now)
	load, _ := j.Load()
	t := job.Timeline{Job: j.NodeID(), Node: j.Node()}
	for i := range points {
		used := load * (0.94 + 0.06*float64(i%3))
		if i < setUp {
			used = min(used, 0.6)
		}
		t.Points = append(t.Points, job.Point{
			End: j.Start.Add((j.Elapsed.Value * job.Seconds(i+1) / points).Duration()), Span: j.Elapsed.Value / points, Used: used, Wanted: used,
			Mem: j.MemPeak * job.Bytes(min(4+i, 16)) / 16, Program: p.programs[len(p.programs)-1], BusyThreads: job.WholeCores(used),
			GPUs: j.GPUsUsed, GPUDevices: devicesAt(j, used/load),
		})
	}
	for depth, program := range p.programs {
		t.Tree = append(t.Tree, job.Process{Depth: depth, Program: program, Threads: 1})
	}
	worker := &t.Tree[len(t.Tree)-1]
	worker.Threads, worker.BusyThreads, worker.Wanted = job.WholeCores(load)+1, job.WholeCores(load), load
	return t
}

// devicesAt returns a job's GPUs while it works at a share of its usual pace.
func devicesAt(j job.Job, share float64) []job.GPUDevice {
	devices := slices.Clone(j.GPUDevices)
	for i := range devices {
		devices[i].Node = ""
		devices[i].Busy = min(devices[i].Busy*share, 1)
	}
	return devices
}
