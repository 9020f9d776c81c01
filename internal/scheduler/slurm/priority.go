package slurm

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

var priorityFields = strings.Fields("JobID User Total FairShare Age Size Partition QOS")

// priorityOf compares a job's points with those of the other users' jobs that rank above it in its partition.
func (c *Cluster) priorityOf(ctx context.Context, j job.Job, config record) (p job.Maybe[scheduler.Priority]) {
	weight := number(config["PriorityWeightFairShare"])
	if config["PriorityType"] != "priority/multifactor" || weight == 0 {
		return p
	}
	out, _ := c.run(ctx, "sprio", []string{"--noheader", "--partition=" + firstQueue(j), "--format=%i|%u|%Y|%F|%A|%J|%P|%Q|"}) // It only adds to the answer.
	rows, _ := records("sprio", out.Stdout, "|", priorityFields)
	// The tasks that wait as one have their array's number.
	at := slices.IndexFunc(rows, func(row record) bool { return points(row["JobID"]) == float64(j.Serial) })
	if at < 0 {
		return p
	}
	own := rows[at]
	p = job.Some(scheduler.Priority{Own: factorsOf([]record{own}), MostFairShare: float64(weight), HalfLife: duration(config["PriorityDecayHalfLife"]).Value})
	ahead := slices.DeleteFunc(rows, func(row record) bool {
		return row["User"] == own["User"] || points(row["Total"]) <= points(own["Total"])
	})
	if len(ahead) > 0 {
		p.Value.Ahead = job.Some(factorsOf(ahead))
	}
	return p
}

func points(s string) float64 {
	n, _ := strconv.ParseUint(strings.TrimSpace(s), 10, 40) // What is no number counts for nothing.
	return float64(n)
}

// factorsOf returns the medians.
func factorsOf(rows []record) scheduler.Factors {
	median := func(field string) float64 {
		values := make([]float64, len(rows))
		for i, row := range rows {
			values[i] = points(row[field])
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return scheduler.Factors{FairShare: median("FairShare"), Age: median("Age"), Size: median("Size"), Queue: median("Partition"), QOS: median("QOS")}
}
