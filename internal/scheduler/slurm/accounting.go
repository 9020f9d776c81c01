package slurm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

var accountingFields = strings.Fields(`JobID JobIDRaw User Account Partition QOS Reservation State Submit Start End
	ElapsedRaw TimelimitRaw ReqCPUS AllocCPUS NTasks ReqTRES AllocTRES TotalCPU MaxRSS TRESUsageInTot NodeList
	Cluster ExitCode AdminComment Comment JobName`)

// attempt is a job's row in sacct, with the rows of its steps.
type attempt struct {
	row   record
	steps []record
	// addsGPUs says that gpuutil is known to cover all the GPUs of a task.
	addsGPUs  bool
	measuring measuring
	// The rest are those of the earlier pieces of a resized run.
	earlierElapsed, earlierCPU job.Seconds
	coresChanged               bool
}

func (c *Cluster) accounting(ctx context.Context, args ...string) ([]attempt, []error, error) {
	delimiter := c.delimiter()
	out, err := c.run(ctx, "sacct", append([]string{
		"--noheader", "--parsable", "--duplicates", "--noconvert", "--delimiter=" + delimiter,
		"--format=" + strings.Join(accountingFields, ","),
	}, args...))
	// Newer releases refuse a number that no job can have.
	if strings.Contains(out.Stderr, "Bad job/step specified") {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	rows, problems := records("sacct", out.Stdout, delimiter, accountingFields)
	all := slices.DeleteFunc(attempts(rows), attempt.isPlaceholder)
	if len(all) > 0 {
		m := c.measuring(ctx)
		for i := range all {
			all[i].measuring = m
		}
	}
	if slices.ContainsFunc(all, attempt.needsVersion) && c.isAtLeast(ctx, releaseAddingGPUs) {
		for i := range all {
			all[i].addsGPUs = true
		}
	}
	return all, problems, nil
}

// isPlaceholder recognizes the row that slurmdbd makes up when a step or an end reaches it before
// the job's own record does. For those few seconds the job has no name, partition or array.
func (a attempt) isPlaceholder() bool {
	return a.row["JobName"] == "allocation" && a.row["Partition"] == ""
}

// attempts puts each step under the job row before it.
func attempts(rows []record) []attempt {
	var all []attempt
	for _, row := range rows {
		last := len(all) - 1
		switch {
		case !isStep(row) && last >= 0 && all[last].continues(row):
			all[last].join(row)
		case !isStep(row):
			all = append(all, attempt{row: row})
		case last >= 0 && all[last].owns(row):
			all[last].steps = append(all[last].steps, row)
		}
	}
	return all
}

func rawID(row record) string {
	if id := row["JobIDRaw"]; id != "" {
		return id
	}
	return row["JobID"]
}

func isStep(row record) bool { return strings.Contains(rawID(row), ".") }

func (a attempt) owns(step record) bool {
	id, _, _ := strings.Cut(rawID(step), ".")
	return id == rawID(a.row)
}

// Finished lists the attempts that ended within a period.
func (c *Cluster) Finished(ctx context.Context, from, to time.Time) (scheduler.Listing, error) {
	all, problems, err := c.accountingBetween(ctx, from, to, ownJobsOnly, "--allusers", "--state=CD,F,TO,OOM,CA,RQ,NF,PR,DL")
	listing := scheduler.Listing{Problems: problems}
	for _, a := range c.withEarlierPieces(ctx, all) {
		if j := a.job(); !j.End.Before(from) && !j.End.After(to) {
			listing.Jobs = append(listing.Jobs, j)
		}
	}
	c.addRequestedGPUs(ctx, listing.Jobs)
	c.addRules(ctx, listing.Jobs)
	return listing, err
}

// job reads whichever fields there are: a saved dump may lack any but the id.
func (a attempt) job() job.Job {
	row := a.row
	resources := tres(cmp.Or(row["AllocTRES"], row["ReqTRES"]))
	serial, _ := digits(rawID(row))
	j := job.Job{
		ID: cmp.Or(row["JobID"], row["JobIDRaw"]), Serial: serial, Cluster: row["Cluster"], User: cmp.Or(row["User"], row["UID"]),
		Name: row["JobName"], State: cmp.Or(state(row["State"]), "unknown"), Account: row["Account"], Queue: row["Partition"],
		QOS: row["QOS"], Reservation: row["Reservation"], Nodes: nodeNames(row["NodeList"]), Submit: parseTime(row["Submit"]),
		GPUs: cmp.Or(resources.gpus(), gresGPUs(row["AllocGRES"])), TimeLimit: timeLimit(row),
	}
	j.Work = pipelineWork(row, j.Name)
	j = withTrackedShares(j, resources)
	j.GPUType = resources.gpuType()
	j.Billing = amount(resources.get("billing"))
	asked := amount(row["ReqCPUS"])
	j.Cores = cmp.Or(amount(row["AllocCPUS"]), amount(resources.get("cpu")), asked)
	if asked < j.Cores {
		j.CoresAsked = asked
	}
	nodes := cmp.Or(len(j.Nodes), amount(row["NNodes"]), amount(resources.get("node")))
	j.Mem = size(resources.get("mem"), job.MiB)
	if j.Mem == 0 {
		j.Mem = cmp.Or(size(tres(row["ReqTRES"]).get("mem"), job.MiB), requestedMemory(row["ReqMem"], j.Cores, nodes))
	}
	addOriginal(&j, row["Comment"])
	p := periodOf(row)
	j.End = p.end
	if !a.ran(j, p) {
		return j
	}
	j.Start = p.start
	j.Elapsed = p.elapsed
	j.Elapsed.Value += a.earlierElapsed
	j = a.withMemory(a.measuring.describe(j), nodes)
	j = a.withExit(a.withKilledStep(a.withResizeDoubts(j)))
	j.FirstNodeOnly = nodes > 1 && !slices.ContainsFunc(a.steps, reachesOtherNodes)
	j.Interactive = len(a.steps) > 0 && !a.hasBatchStep() && j.Doubts.Mem == ""
	if p.over {
		j.CPU = a.cpu(j.MemPeak > 0 || a.hidesTasks(j.Cores))
		j = a.withGPUUse(j)
	}
	return j
}

// ran does not rely on Start alone: older releases give one to a job that was
// cancelled while it waited.
func (a attempt) ran(j job.Job, p period) bool {
	if a.row["NodeList"] != "" {
		return len(j.Nodes) > 0
	}
	if p.elapsed.Value > 0 || len(a.steps) > 0 {
		return true
	}
	return j.State != job.Pending && j.State != job.Cancelled && (a.row["Start"] == "" || !p.start.IsZero())
}

func timeLimit(row record) job.Seconds {
	minutes, written := row["TimelimitRaw"], row["Timelimit"]
	if minutes == "UNLIMITED" || written == "UNLIMITED" {
		return job.Unlimited
	}
	return cmp.Or(job.Seconds(number(minutes))*60, duration(written).Value)
}

// requestedMemory reads ReqMem, which until Slurm 21.08 was for each core or node.
func requestedMemory(s string, cores, nodes int) job.Bytes {
	times := 1
	if each, ok := strings.CutSuffix(s, "c"); ok {
		s, times = each, cores
	} else if each, ok := strings.CutSuffix(s, "n"); ok && cores != 1 {
		s, times = each, nodes
	} else {
		s = each
	}
	return job.Bytes(min(float64(size(s, job.MiB))*float64(times), 1<<60))
}

// gresGPUs reads "gpu:2" or "gpu:a100:2", as releases before 20.11 list GPUs.
func gresGPUs(list string) (gpus int) {
	for entry := range strings.SplitSeq(list, ",") {
		if strings.HasPrefix(entry, "gpu:") {
			gpus += number(entry[strings.LastIndexByte(entry, ':')+1:])
		}
	}
	return gpus
}

func stepName(step record) string {
	_, name, _ := strings.Cut(cmp.Or(step["JobID"], step["JobIDRaw"]), ".")
	return name
}

func (a attempt) hasBatchStep() bool {
	return slices.ContainsFunc(a.steps, func(step record) bool { return stepName(step) == "batch" })
}

// isLaunched recognizes a step that srun or an MPI launcher started.
func isLaunched(step record) bool {
	name := stepName(step)
	return name != "batch" && name != "extern" && name != "interactive"
}

// reachesOtherNodes also counts the extern step, if that has work: pam_slurm_adopt puts there what ssh starts.
func reachesOtherNodes(step record) bool {
	const workSeconds = 60
	return isLaunched(step) || stepName(step) == "extern" && stepCPU(step) > workSeconds
}

// countedCPU is the count at exit.
func countedCPU(row record) job.Maybe[job.Seconds] {
	if total := duration(row["TotalCPU"]); total.Known {
		return total
	}
	user := duration(row["UserCPU"])
	system := duration(row["SystemCPU"])
	if user.Known && system.Known {
		return job.Some(user.Value + system.Value)
	}
	return job.Maybe[job.Seconds]{}
}

func sampledCPU(step record) job.Maybe[job.Seconds] {
	return duration(tres(step["TRESUsageInTot"]).get("cpu"))
}

// stepCPU takes the larger of the count at exit, which misses the children of
// a killed step, and the sampled one, which misses short-lived children.
func stepCPU(step record) job.Seconds {
	return max(countedCPU(step).Value, sampledCPU(step).Value)
}

// cpu is unknown where nothing shows that accounting was switched on.
func (a attempt) cpu(sampled bool) job.Maybe[job.Seconds] {
	total := countedCPU(a.row)
	total.Value += a.earlierCPU
	var ofSteps, uncounted job.Seconds
	for _, step := range a.steps {
		counted := countedCPU(step)
		seen := sampledCPU(step)
		ofSteps += counted.Value
		uncounted += max(seen.Value-counted.Value, 0)
		total.Known = total.Known || counted.Known || seen.Known
	}
	// In JSON, the job's own total may be left at 0.
	total.Value = cmp.Or(total.Value, ofSteps) + uncounted
	if total.Value == 0 && !sampled {
		return job.Maybe[job.Seconds]{}
	}
	return total
}
