package slurm

import (
	"cmp"
	"context"
	"slices"
	"time"

	"jobcoach/internal/job"
)

// pipelineWork names the rule of a job that Snakemake submitted, from whichever fields a row has.
func pipelineWork(row record, name string) string {
	byComment := job.PipelineInComment(name, row["Comment"])
	return cmp.Or(job.PipelineInScript(row["SubmitLine"]).Work(), byComment.Work())
}

// addRules finds the rules of Snakemake's jobs in their command lines. Accounting keeps those
// always, and comments only with AccountingStoreFlags=job_comment.
func (c *Cluster) addRules(ctx context.Context, jobs []job.Job) {
	const timeout, batchSize = 10 * time.Second, 2000
	var nameless []*job.Job
	for i := range slices.Backward(jobs) {
		if j := &jobs[i]; j.Work == "" && !j.Start.IsZero() && job.IsRunID(j.Name) {
			nameless = append(nameless, j)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for batch := range slices.Chunk(nameless, batchSize) {
		lines := c.submitLines(ctx, batch)
		for _, j := range batch {
			j.Work = job.PipelineInScript(lines[runKey(j.Serial, j.Start)]).Work()
		}
	}
}
