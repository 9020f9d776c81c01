package demo

import (
	"fmt"
	"math/rand/v2"
	"time"

	"jobcoach/internal/job"
)

// occasions are the jobs beside the routines: arrays, pipelines, GPUs, failures, a restart and a wait.
// Each inner list is one submission, and so has one id.
func occasions(now time.Time) (all [][]planned) {
	random := rand.New(rand.NewPCG(3, 4))
	all = append(all, array(random, now.Add(-9*day), false), array(random, now.Add(-3*day), true), restarted(random, now))
	var single []planned
	single = append(single, pipelines(random, now.Add(-6*day))...)
	for _, ago := range []time.Duration{12 * day, 5 * day, 30 * hour} {
		single = append(single, finetune.run(random, now.Add(-ago), nodes))
	}
	single = append(single, missingPackage(random, now.Add(-26*hour)), missingPackage(random, now.Add(-25*hour)), waiting(random, now))
	for _, p := range single {
		all = append(all, []planned{p})
	}
	return all
}

var finetune = routine{
	user: User, account: "genomics", name: "finetune", body: "python3 finetune.py --model esm2", cores: 4, gpus: 4, mem: 48 * gib, limit: 8 * hour,
	load: 3.2, peak: 36 * gib, takes: 6 * hour, programs: []string{"bash", "python3"},
}

// array has a few tasks that need far more memory than the rest, if it has outliers.
func array(random *rand.Rand, start time.Time, hasOutliers bool) (tasks []planned) {
	const count = 24
	fit := routine{
		user: User, account: "genomics", name: "fit-samples", body: "Rscript fit.R $SLURM_ARRAY_TASK_ID", directive: fmt.Sprint("--array=1-", count),
		cores: 4, mem: 8 * gib, limit: 4 * hour, load: 1, peak: 3 * gib, takes: 2 * hour, programs: []string{"bash", "R"},
	}
	for index := 1; index <= count; index++ {
		p := fit.run(random, start.Add(time.Duration(index)*time.Minute), 1+index%(nodes-1))
		p.Submit, p.index = start.Truncate(time.Second), index
		if hasOutliers && (index == 4 || index == 9) {
			p.State, p.MemPeak = job.OutOfMemory, p.Mem
		}
		tasks = append(tasks, p)
	}
	return tasks
}

// pipelines are a run of Snakemake's and one of Nextflow's, known by the names that they give to jobs.
func pipelines(random *rand.Rand, start time.Time) (steps []planned) {
	const samples = 8
	for stage, r := range []routine{
		{user: User, name: "snakejob.trim.%d.sh", cores: 8, mem: 32 * gib, limit: 4 * hour, load: 1.8, peak: 2 * gib, takes: hour},
		{user: User, name: "snakejob.count.%d.sh", cores: 4, mem: 64 * gib, limit: 4 * hour, load: 3.7, peak: 9 * gib, takes: 2 * hour},
		{user: "grace", name: "nf-NFCORE_SAREK_MARKDUPLICATES_(sample%d)", cores: 6, mem: 36 * gib, limit: 8 * hour, load: 1.2, peak: 20 * gib, takes: 3 * hour},
	} {
		r.account, r.programs = "genomics", []string{"bash", "python3"}
		for sample := 1; sample <= samples; sample++ {
			p := r.run(random, start.Add(time.Duration(stage)*3*hour+time.Duration(sample)*time.Minute), 1+sample%(nodes-1))
			p.Name = fmt.Sprintf(r.name, sample)
			steps = append(steps, p)
		}
	}
	return steps
}

func missingPackage(random *rand.Rand, start time.Time) planned {
	heatmap := routine{
		user: User, account: "genomics", name: "heatmap", body: "module load R\nRscript heatmap.R", cores: 1, mem: 4 * gib, limit: hour,
		load: 0.8, peak: gib / 8, takes: 9 * time.Second, programs: []string{"bash", "R"},
	}
	p := heatmap.run(random, start, 2)
	p.State, p.ExitCode = job.Failed, 1
	p.Failure = &job.Failure{
		Cause: job.CauseMissingPackage, Signature: "r-package", Subject: "pheatmap", Log: "/home/alice/rnaseq/heatmap.log",
		Evidence: []string{"Error in library(pheatmap) : there is no package called ‘pheatmap’", "Execution halted"},
	}
	return p
}

// restarted is a job whose owner agrees to its warning, so that the monitor's next pass stops it. It then runs on one core.
func restarted(random *rand.Rand, now time.Time) []planned {
	const stoppedAgo = 100 * time.Minute
	index := routine{
		user: User, account: "genomics", name: "index", body: "module load bwa\nbwa index ref.fa", cores: 16, mem: 8 * gib, limit: 3 * hour,
		load: 1, peak: 5 * gib, takes: 90 * time.Minute, programs: []string{"bash", "bwa"},
	}
	first := index.run(random, now.Add(-stoppedAgo-70*time.Minute), 3)
	first.endAfter(70*time.Minute + 5*time.Second)
	first.State, first.consentsAt = "requeued", now.Add(-stoppedAgo-5*time.Minute)
	second := index.run(random, first.End.Add(2*time.Minute), 5)
	second.endAfter(index.takes)
	second.Cores, second.Restarts, second.Submit = 1, 1, first.End
	return []planned{first, second}
}

// waiting starts long after anyone has looked at the demo.
func waiting(random *rand.Rand, now time.Time) planned {
	p := finetune.run(random, now.Add(2*day), nodes)
	p.Submit = now.Add(-3 * hour).Truncate(time.Second)
	return p
}
