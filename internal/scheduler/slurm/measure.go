package slurm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

// sstatBatch keeps one call near a second, so that a time budget can be kept.
const sstatBatch = 40

var sstatFields = strings.Fields("JobID NTasks MaxRSS TRESUsageInTot")

// Measure adds up each job's live steps, from sstat, and its finished ones,
// which only sacct still knows.
func (c *Cluster) Measure(ctx context.Context, jobs []job.Job) scheduler.Listing {
	var listing scheduler.Listing
	for batch := range slices.Chunk(jobs, sstatBatch) {
		measured, problems, err := c.measure(ctx, batch)
		if ctx.Err() != nil {
			break
		}
		listing.Jobs = append(listing.Jobs, measured...)
		listing.Problems = append(listing.Problems, problems...)
		if err != nil {
			listing.Problems = append(listing.Problems, fmt.Errorf("cannot measure running jobs: %w", err))
			break
		}
	}
	return listing
}

func (c *Cluster) measure(ctx context.Context, jobs []job.Job) ([]job.Job, []error, error) {
	asked, trusted := c.TimeAt(time.Now())
	serials := make([]string, len(jobs))
	for i, j := range jobs {
		serials[i] = strconv.FormatInt(j.Serial, 10)
	}
	list := "--jobs=" + strings.Join(serials, ",")
	// sstat goes first: a step that ends between the two calls is then in both.
	out, err := c.run(ctx, "sstat", []string{
		"--allsteps", "--noheader", "--parsable", "--noconvert", "--format=" + strings.Join(sstatFields, ","), list,
	})
	if err != nil {
		return nil, nil, err
	}
	rows, problems := records("sstat", out.Stdout, "|", sstatFields)
	// sstat exits 0 whatever happens.
	if len(rows) == 0 && strings.Contains(out.Stderr, "Invalid user id") {
		return nil, nil, fmt.Errorf("sstat shows a job's use only to its owner, root and SlurmUser: %s", out.Complaint())
	}
	if strings.Contains(out.Stderr, "Unable to contact") {
		return nil, nil, fmt.Errorf("sstat failed: %s", out.Complaint())
	}
	live := map[int64][]record{}
	for _, row := range rows {
		serial, _, _ := strings.Cut(row["JobID"], ".")
		live[int64(number(serial))] = append(live[int64(number(serial))], row)
	}

	past, more, err := c.accounting(ctx, "--allusers", list)
	if err != nil {
		return nil, problems, err
	}
	recorded := map[string]attempt{}
	for _, a := range past {
		recorded[a.job().Attempt()] = a
	}
	measured := make([]job.Job, len(jobs))
	for i, j := range jobs {
		a, ok := recorded[j.Attempt()]
		a.measuring = c.measuring(ctx)
		// Accounting lags by seconds; in so young a job no step can matter yet.
		measured[i] = j
		if ok || j.Elapsed.Value < 60 {
			measured[i] = withUse(asOf(j, asked, trusted), live[j.Serial], a)
		}
	}
	return measured, append(problems, more...), nil
}

// asOf brings the elapsed time up to the moment of measuring, which in a long
// pass is well after the job was listed. The controller's time can also lower it,
// since squeue counts it by this machine's clock.
func asOf(j job.Job, now time.Time, trusted bool) job.Job {
	const maxPassSeconds = 10 * 60
	since := job.Seconds(now.Unix() - j.Start.Unix())
	if (since > j.Elapsed.Value || trusted && since > 0) && since < j.Elapsed.Value+maxPassSeconds {
		j.Elapsed = job.Some(since)
	}
	return j
}

// withUse leaves the use unknown unless every running step has answered.
func withUse(j job.Job, live []record, recorded attempt) job.Job {
	cpu := map[string]job.Seconds{}
	var physical, virtual job.Bytes
	for _, step := range live {
		p, v := stepMemory(step)
		if _, repeated := cpu[stepName(step)]; repeated || p == 0 && isLaunched(step) {
			continue
		}
		cpu[stepName(step)] = stepCPU(step)
		physical += p
		virtual += v
	}
	if physical == 0 {
		return j
	}
	for _, step := range recorded.steps {
		if _, answered := cpu[stepName(step)]; !answered && state(step["State"]) == job.Running && stepName(step) != "extern" {
			return j
		}
		cpu[stepName(step)] = max(cpu[stepName(step)], stepCPU(step))
	}
	j.CPU.Known = true
	for _, seconds := range cpu {
		j.CPU.Value += seconds
	}
	for _, step := range live {
		physical = max(physical, size(step["MaxRSS"], 1))
	}
	earlier, earlierVirtual := recorded.memoryPeak(j.Mem)
	j.MemPeak = max(physical, earlier)
	j.VMemPeak = max(virtual, earlierVirtual)
	j = recorded.measuring.bound(j, live)
	j.FirstNodeOnly = len(j.Nodes) > 1 && !slices.ContainsFunc(slices.Concat(live, recorded.steps), reachesOtherNodes)
	j.KilledStep = recorded.killedStep()
	if recorded.coresChanged {
		j.Doubts.CPU = job.DoubtResized
	}
	return j
}
