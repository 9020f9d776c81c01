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
}

const hour, gib = time.Hour, job.GiB

var routines = []routine{
	{User, "genomics", "align", "module load bwa\nbwa mem ref.fa reads.fq > aligned.sam", 16, 0, 32 * gib, 24 * hour, 1, 6 * gib, 5 * hour, 40 * hour, []string{"bash", "bwa"}, 0},
	{User, "genomics", "assemble", "spades.py -t $SLURM_CPUS_PER_TASK -1 a.fq -2 b.fq -o out", 8, 0, 120 * gib, 12 * hour, 7.2, 21 * gib, 7 * hour, 90 * hour, []string{"bash", "python3", "spades-core"}, 0},
	{User, "genomics", "plot", "Rscript figures.R", 1, 0, 4 * gib, 2 * hour, 0.95, 3 * gib, hour, 70 * hour, []string{"bash", "R"}, 0},
	{"bob", "chemistry", "md", "gmx mdrun -nt $SLURM_CPUS_PER_TASK -deffnm run", 32, 0, 16 * gib, 24 * hour, 31, 11 * gib, 18 * hour, 30 * hour, []string{"bash", "gmx"}, 0},
	{"carol", "physics", "scan", "python3 scan.py --grid 400", 24, 0, 16 * gib, 12 * hour, 1, 9 * gib, 6 * hour, 26 * hour, []string{"bash", "python3"}, 26 * day},
	{"dave", "physics", "relax", "export OMP_NUM_THREADS=4\n./relax in.dat", 32, 0, 24 * gib, 16 * hour, 3.9, 14 * gib, 9 * hour, 36 * hour, []string{"bash", "relax"}, 0},
	{"erin", "vision", "train", "python3 train.py --epochs 40", 8, 2, 64 * gib, 24 * hour, 2.5, 40 * gib, 14 * hour, 60 * hour, []string{"bash", "python3"}, 0},
	{"frank", "climate", "ensemble", "./model --member $1", 16, 0, 32 * gib, 8 * hour, 15.5, 20 * gib, 8 * hour, 30 * hour, []string{"bash", "model"}, 0},
	{"grace", "genomics", "call", "bcftools mpileup -f ref.fa a.bam | bcftools call -mv", 2, 0, 96 * gib, 10 * hour, 1.6, 4 * gib, 6 * hour, 20 * hour, []string{"bash", "bcftools"}, 0},
	{"heidi", "climate", "regrid", "cdo -P $SLURM_CPUS_PER_TASK remapbil,grid in.nc out.nc", 8, 0, 24 * gib, 6 * hour, 7.4, 17 * gib, 3 * hour, 22 * hour, []string{"bash", "cdo"}, 0},
}

// planned is a job as it will have ended.
type planned struct {
	job.Job
	routine
}

func (p planned) script() string {
	source := fmt.Sprintf("#!/bin/bash\n#SBATCH --job-name=%s\n#SBATCH --cpus-per-task=%d\n#SBATCH --mem=%dG\n#SBATCH --time=%d:00:00\n", p.name, p.Cores, p.mem/gib, p.limit/hour)
	if p.gpus > 0 {
		source += fmt.Sprintf("#SBATCH --gpus=%d\n", p.gpus)
	}
	return source + "\n" + p.body + "\n"
}

// plan gives the same jobs around any moment: months before it, and a month after. Each
// user's first routine is 90 minutes into a run.
func plan(now time.Time) (all []planned) {
	random := rand.New(rand.NewPCG(1, 2))
	vary := func() float64 { return 0.85 + 0.3*random.Float64() }
	for i, r := range routines {
		current := now.Add(-90 * time.Minute)
		if i > 0 && routines[i-1].user == r.user {
			current = now.Add(-r.every / 2)
		}
		for n := -int(150 * day / r.every); n < int(30*day/r.every); n++ {
			start := current.Add(time.Duration(n) * r.every).Add(time.Duration(float64(min(n*n, 1)) * (vary() - 1) * float64(r.every))).Truncate(time.Second)
			j := job.Job{
				Cluster: clusterName, User: r.user, Account: r.account, Name: r.name, State: job.Completed, Queue: "batch", Nodes: []string{fmt.Sprint("n", 1+i%(nodes-1))},
				Submit: start.Add(-10 * time.Minute), Start: start, Cores: r.cores, GPUs: r.gpus, Mem: r.mem, TimeLimit: job.Seconds(r.limit.Seconds()),
				MemPeak: job.Bytes(vary() * float64(r.peak)),
			}
			takes := time.Duration(vary() * float64(r.takes)).Truncate(time.Second)
			if takes > r.limit {
				takes, j.State = r.limit, job.Timeout
			}
			if r.fixedAgo > 0 && start.After(now.Add(-r.fixedAgo)) {
				j.Cores = job.WholeCores(r.load)
			}
			if r.gpus > 0 {
				j.Queue, j.Nodes, j.GPUsUsed = "gpu", []string{fmt.Sprint("n", nodes)}, job.Some(0.3*vary())
			}
			j.End, j.Elapsed, j.CPU = start.Add(takes), job.Some(job.Seconds(takes.Seconds())), job.Some(job.Seconds(takes.Seconds()*r.load*min(vary()+0.1, 1)))
			all = append(all, planned{j, r})
		}
	}
	slices.SortStableFunc(all, func(a, b planned) int { return a.Start.Compare(b.Start) })
	for i := range all {
		all[i].Serial = int64(41000 + i)
		all[i].ID = fmt.Sprint(all[i].Serial)
	}
	return all
}

// at returns the job as it is at a time after its start.
func (p planned) at(now time.Time) job.Job {
	j := p.Job
	elapsed := job.Seconds(now.Sub(j.Start).Seconds())
	if now.Before(j.End) {
		j.State = job.Running
		j.End = time.Time{}
		j.CPU.Value = j.CPU.Value * elapsed / j.Elapsed.Value
		j.Elapsed.Value = elapsed
	}
	return j
}

// timeline is what an agent would have seen by a time: a set-up on one core, then the work.
func (p planned) timeline(now time.Time) job.Timeline {
	const points, setUp = 24, 2
	j := p.at(now)
	load, _ := j.Load()
	t := job.Timeline{Job: j.ID, Node: j.Node()}
	for i := range points {
		used := load * (0.94 + 0.06*float64(i%3))
		if i < setUp {
			used = min(used, 0.6)
		}
		t.Points = append(t.Points, job.Point{
			End: j.Start.Add((j.Elapsed.Value * job.Seconds(i+1) / points).Duration()), Span: j.Elapsed.Value / points, Used: used, Wanted: used,
			Mem: j.MemPeak * job.Bytes(min(4+i, 16)) / 16, Program: p.programs[len(p.programs)-1], BusyThreads: job.WholeCores(used),
			GPUs: j.GPUsUsed,
		})
	}
	for depth, program := range p.programs {
		t.Tree = append(t.Tree, job.Process{Depth: depth, Program: program, Threads: 1})
	}
	worker := &t.Tree[len(t.Tree)-1]
	worker.Threads, worker.BusyThreads, worker.Wanted = job.WholeCores(load)+1, job.WholeCores(load), load
	return t
}
