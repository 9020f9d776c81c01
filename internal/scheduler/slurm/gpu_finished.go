package slurm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
)

// gpuSetup is how a cluster accounts for its GPUs.
type gpuSetup struct {
	// untrackedNodes have a kind of GPU that accounting does not record.
	untrackedNodes map[string]bool
	keepsScripts   bool
	read           time.Time
}

// gpuKindsOf returns the kinds that a cluster has, and those of them that accounting leaves out.
func gpuKindsOf(config record) (present, untracked []string) {
	tracked := strings.Split(config["AccountingStorageTRES"], ",")
	for _, kind := range strings.Split(config["GresTypes"], ",") {
		if !slices.Contains(gpuKinds, kind) {
			continue
		}
		present = append(present, kind)
		if !slices.Contains(tracked, "gres/"+kind) {
			untracked = append(untracked, kind)
		}
	}
	return present, untracked
}

// currentGPUSetup asks the controller once an hour, and gives up soon: sacct works without it.
func (c *Cluster) currentGPUSetup(ctx context.Context) gpuSetup {
	if setup := c.gpuSetup.Load(); setup != nil && time.Since(setup.read) < time.Hour {
		return *setup
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	config, err := c.config(ctx)
	if err != nil {
		return gpuSetup{}
	}
	setup := gpuSetup{untrackedNodes: map[string]bool{}, keepsScripts: strings.Contains(config["AccountingStoreFlags"], "job_script"), read: time.Now()}
	if _, untracked := gpuKindsOf(config); len(untracked) > 0 {
		out, err := c.run(ctx, "sinfo", []string{"--all", "--Node", "--noheader", "--format=%N|%G|"})
		if err != nil {
			return gpuSetup{}
		}
		rows, _ := records("sinfo", out.Stdout, "|", []string{"Name", "Gres"})
		for _, row := range rows {
			if slices.ContainsFunc(untracked, func(kind string) bool { return strings.Contains(","+row["Gres"], ","+kind+":") }) {
				setup.untrackedNodes[row["Name"]] = true
			}
		}
	}
	c.gpuSetup.Store(&setup)
	return setup
}

// The limits of looking up finished jobs' requests.
const (
	gpuLookUpTimeout = 10 * time.Second
	gpuLookUpBatch   = 2000
	maxGPUScripts    = 50
	// controllerMemory is well above the default MinJobAge.
	controllerMemory = time.Hour
)

// addRequestedGPUs finds the GPUs of finished jobs where accounting records none: in the controller,
// which remembers a job for some minutes, and else in its command line and script.
func (c *Cluster) addRequestedGPUs(ctx context.Context, jobs []job.Job) {
	isCandidate := func(j job.Job) bool { return j.GPUs == 0 && len(j.Nodes) > 0 && !j.End.IsZero() }
	if !slices.ContainsFunc(jobs, isCandidate) {
		return
	}
	setup := c.currentGPUSetup(ctx)
	var candidates []*job.Job
	for i, j := range jobs {
		if isCandidate(j) && slices.ContainsFunc(j.Nodes, func(node string) bool { return setup.untrackedNodes[node] }) {
			candidates = append(candidates, &jobs[i])
		}
	}
	slices.SortStableFunc(candidates, func(a, b *job.Job) int { return b.End.Compare(a.End) })
	ctx, cancel := context.WithTimeout(ctx, gpuLookUpTimeout)
	defer cancel()
	scripts := map[string]string{}
	for batch := range slices.Chunk(candidates, gpuLookUpBatch) {
		batch = c.addGPUsFromController(ctx, batch)
		lines := c.submitLines(ctx, batch)
		for _, j := range batch {
			submission := j.User + " " + cmp.Or(j.Array(), j.ID)
			_, isAsked := scripts[submission]
			mayHaveScript := setup.keepsScripts && !j.Interactive
			if mayHaveScript && !isAsked && len(scripts) < maxGPUScripts {
				scripts[submission], _ = c.stored(ctx, *j, "--batch-script")
			}
			*j = submittedGPURequest(lines[runKey(j.Serial, j.Start)], scripts[submission]).addTo(*j)
		}
	}
}

func runKey(serial int64, start time.Time) string { return fmt.Sprint(serial, "@", start.Unix()) }

func serialsOption(jobs []*job.Job) string {
	serials := map[string]bool{}
	for _, j := range jobs {
		serials[strconv.FormatInt(j.Serial, 10)] = true
	}
	return "--jobs=" + strings.Join(slices.Sorted(maps.Keys(serials)), ",")
}

// addGPUsFromController returns the jobs that the controller has forgotten.
func (c *Cluster) addGPUsFromController(ctx context.Context, jobs []*job.Job) (rest []*job.Job) {
	now, _ := c.TimeAt(time.Now())
	recent := slices.DeleteFunc(slices.Clone(jobs), func(j *job.Job) bool { return now.Sub(j.End) > controllerMemory })
	if len(recent) == 0 {
		return jobs
	}
	ctx, cancel := context.WithTimeout(ctx, gpuLookUpTimeout/2)
	defer cancel()
	rows, _, _ := c.queue(ctx, queueFields, "--states=all", serialsOption(recent))
	remembered := map[string]record{}
	for _, row := range rows {
		remembered[runKey(int64(number(row["JobID"])), parseTime(row["StartTime"]))] = row
	}
	for _, j := range jobs {
		if row, ok := remembered[runKey(j.Serial, j.Start)]; ok {
			*j = queuedGPURequest(row).addTo(*j)
		} else {
			rest = append(rest, j)
		}
	}
	return rest
}

var submitLineFields = strings.Fields("JobIDRaw Start SubmitLine")

// submitLines returns the jobs' command lines by runKey, as far as accounting answers.
func (c *Cluster) submitLines(ctx context.Context, jobs []*job.Job) map[string]string {
	if len(jobs) == 0 {
		return nil
	}
	delimiter := c.delimiter()
	out, _ := c.run(ctx, "sacct", []string{
		"--noheader", "--parsable", "--duplicates", "--allocations", "--allusers", "--delimiter=" + delimiter,
		"--format=" + strings.Join(submitLineFields, ","), serialsOption(jobs),
	})
	rows, _ := records("sacct", out.Stdout, delimiter, submitLineFields)
	lines := map[string]string{}
	for _, row := range rows {
		lines[runKey(int64(number(row["JobIDRaw"])), parseTime(row["Start"]))] = row["SubmitLine"]
	}
	return lines
}
