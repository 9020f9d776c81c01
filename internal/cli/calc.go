package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
)

func (a *cli) calcCPUCommand() *cobra.Command {
	return a.calcCommand("calccpu", "cores used", job.Job.Load, func(mean float64) (string, string, int64) {
		cores := job.WholeCores(mean)
		return strconv.Itoa(cores), "cores", int64(cores)
	})
}

func (a *cli) calcMemCommand() *cobra.Command {
	return a.calcCommand("calcmem", "peak memory", advice.PeakMemory, func(mean float64) (string, string, int64) {
		return schedulerSize(job.Bytes(mean)), "mem_bytes", int64(mean)
	})
}

// schedulerSize writes a size as both Slurm and PBS accept it. It rounds up,
// and moves to a larger unit only where that adds under a tenth.
func schedulerSize(size job.Bytes) string {
	for _, unit := range []struct {
		size job.Bytes
		name string
	}{{job.GiB, "gb"}, {job.MiB, "mb"}} {
		if size >= 10*unit.size || size >= unit.size && size%unit.size == 0 {
			return fmt.Sprint(size.In(unit.size), unit.name)
		}
	}
	return fmt.Sprint(size.In(job.KiB), "kb")
}

func (a *cli) calcCommand(name, what string, measure advice.Measure, write func(float64) (text, key string, value int64)) *cobra.Command {
	return &cobra.Command{
		Use:     name + " ID",
		Short:   "Print the mean " + what + " of a job and those just before it",
		Example: "  " + name + " 1234",
		Args:    oneJobID,
		RunE: func(cmd *cobra.Command, args []string) error {
			from, jobs, err := a.jobsDownFrom(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			mean, taken := advice.RecentMean(from, jobs, measure)
			if taken == 0 {
				return fmt.Errorf("no job to average: neither job %s nor the two before it is a measured job of %s that finished without error", from.ID, from.User)
			}
			fmt.Fprintf(a.stderr, "The mean of %s. A mean is too small for about half of all jobs, so for what to request, run: jobcoach predict %s\n",
				text.Count(taken, "job"), text.Visible(text.ShellWord(from.ID)))
			written, key, value := write(mean)
			if a.format == "json" {
				return a.printJSON(map[string]any{key: value, "jobs": taken})
			}
			fmt.Fprintln(a.stdout, written)
			return nil
		},
	}
}

// jobsDownFrom fetches, in one call, every job that a walk could visit.
func (a *cli) jobsDownFrom(ctx context.Context, id string) (job.Job, []job.Job, error) {
	history, err := a.history()
	if err != nil {
		return job.Job{}, nil, err
	}
	found, err := a.find(ctx, history, id)
	if err != nil {
		return job.Job{}, nil, err
	}
	from := slices.MaxFunc(found, func(a, b job.Job) int { return int(a.Serial - b.Serial) })
	var query scheduler.Query
	for serial := from.Serial; serial > max(from.Serial-advice.LongestWalk, 0); serial-- {
		query.IDs = append(query.IDs, strconv.FormatInt(serial, 10))
	}
	if len(query.IDs) == 0 {
		return from, nil, nil
	}
	listing, err := history.Jobs(ctx, query)
	return from, listing.Jobs, err
}
