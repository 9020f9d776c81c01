package pending

import (
	"fmt"
	"math"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// command picks the scheduler's own syntax, and puts the job in place of {id}.
func (a *adviser) command(slurm, pbs string) string {
	if a.Dialect != directive.Slurm {
		slurm = pbs
	}
	return strings.Replace(slurm, "{id}", text.ShellWord(a.Target), 1)
}

// roundDown returns a limit that reads well: whole minutes, and from an hour
// on multiples of five, and from a day on whole hours.
func roundDown(length job.Seconds) job.Seconds {
	step := 60.0
	if length >= 24*3600 {
		step = 3600
	} else if length >= 3600 {
		step = 300
	}
	return job.Seconds(math.Floor(float64(length)/step) * step)
}

// isShorter reports whether a limit is less than the job's own.
func (a *adviser) isShorter(limit job.Seconds) bool {
	return limit > 0 && !math.IsInf(float64(limit), 1) && (a.Job.TimeLimit == job.Unlimited || limit < a.Job.TimeLimit)
}

// isWorthOffering keeps minutes from being offered to a job that asks for days.
func (a *adviser) isWorthOffering(limit job.Seconds) bool {
	return a.isShorter(limit) && (limit >= 3600 || a.Job.TimeLimit > 0 && limit >= a.Job.TimeLimit/10)
}

func clock(limit job.Seconds) string {
	n := int64(limit)
	return fmt.Sprintf("%d:%02d:%02d", n/3600, n/60%60, n%60)
}

// shorter is a lower time limit; gain completes "A time limit of 2 h …".
func (a *adviser) shorter(limit job.Seconds, gain string) Remedy {
	caveat := "Do this only if the job really finishes in that time: it is killed at its limit"
	if a.Dialect == directive.Slurm {
		caveat += ", and only an admin can raise that again"
	}
	return Remedy{
		Kind: "shorter", TimeLimit: limit, Text: fmt.Sprintf("A time limit of %s %s. %s.", limit, gain, caveat),
		Command: a.command("scontrol update JobId={id} TimeLimit="+clock(limit), "qalter -l walltime="+clock(limit)+" {id}"),
	}
}

var chunkCores = text.Pattern(`\bncpus=\d+`)

// smaller is fewer cores, for the job's own time if limit is 0. Only a job of
// one task is changed in place: Slurm leaves SLURM_NTASKS as it was, and srun fails.
func (a *adviser) smaller(cores int, limit job.Seconds, gain string) Remedy {
	r := Remedy{Kind: "smaller", Cores: cores, TimeLimit: limit}
	slurm := fmt.Sprintf("scontrol update JobId={id} CPUsPerTask=%d NumCPUs=%[1]d MinCPUsNode=%[1]d", cores)
	if a.Job.Mem > 0 {
		slurm += fmt.Sprint(" MinMemoryNode=", a.Job.Mem.In(job.MiB))
	}
	pbs := "select=" + chunkCores().ReplaceAllString(a.Shape.Native, fmt.Sprint("ncpus=", cores))
	length := a.Job.TimeLimit
	if limit > 0 {
		slurm = slurm + " TimeLimit=" + clock(limit)
		pbs = pbs + ",walltime=" + clock(limit)
		length = limit
	}
	inPlace := a.Shape.Tasks == 1 && !a.WholeNodes && a.Dialect != directive.Torque && !strings.Contains(a.Shape.Native, "ompthreads")
	// A new job goes to the back of the queue, where more jobs are ahead of it.
	if !inPlace && gain == startsAtOnce {
		gain = fitsNow
	}
	size := text.Count(cores, "core")
	if a.WholeNodes {
		r.Cores = 0
		size = text.Count(max(cores/a.coresOnNode(), 1), "whole node")
	} else if a.Shape.Nodes > 1 && gain == fitsNow && !a.spreads() {
		size += " on " + text.Count(cores/a.coresOnNode(), "node")
	}
	r.Text = fmt.Sprintf("A request of %s for %s %s. Do this only if the job really finishes in that time on so few cores",
		size, length, gain)
	if inPlace {
		r.Text += ", and its script fixes no larger count of threads. Its memory stays the same."
		if a.KeepsOldCores {
			r.Text += " If its script uses srun, submit it again instead: this release of Slurm would tell srun the old cores."
		}
		r.Command = a.command(slurm, "qalter -l "+text.ShellWord(pbs)+" {id}")
	} else {
		r.Text += ". Change its script, submit that, and cancel this job."
	}
	return r
}

// wholeTasks rounds cores down to what a job of several tasks can be cut to.
func (a *adviser) wholeTasks(cores int) int {
	if each := a.Shape.CoresPerTask; a.Shape.Tasks > 1 && each > 0 {
		return cores / each * each
	}
	return cores
}
