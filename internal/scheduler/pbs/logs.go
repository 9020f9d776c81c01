package pbs

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
)

// FindLogs knows a job for as long as the server keeps it. What an owner can forge in a record
// does no harm here: the paths are theirs to choose, and are read with their rights.
func (c *Cluster) FindLogs(ctx context.Context, jobs []*job.Job, _ scheduler.ScriptReader) []job.LogFiles {
	files := make([]job.LogFiles, len(jobs))
	var ids []string
	for _, j := range jobs {
		if checkIDs(j.ID) == nil {
			ids = append(ids, j.ID)
		}
	}
	if len(ids) == 0 {
		return files
	}
	if c.dialect == directive.PBS {
		ids = slices.Insert(ids, 0, "-E")
	}
	records, _ := c.qstat(ctx, true, true, ids...)
	for i, j := range jobs {
		at := slices.IndexFunc(records, func(b block) bool {
			listed := c.job(b)
			return job.ShortID(listed.ID) == job.ShortID(j.ID) && listed.User == j.User && listed.Start.Equal(j.Start)
		})
		if at >= 0 {
			files[i] = c.logFiles(j, records[at])
		}
	}
	return files
}

func (c *Cluster) logFiles(j *job.Job, b block) job.LogFiles {
	// The logs are copied from the node after the job's end.
	const copying = 2 * time.Minute
	f := job.LogFiles{Stdout: c.logPath(j, b, "o"), Stderr: c.logPath(j, b, "e"), ExitCode: j.ExitCode, WrittenBy: j.End.Add(copying)}
	switch b.attributes["Join_Path"] {
	case "oe":
		f.Stderr = f.Stdout
	case "eo":
		f.Stdout = f.Stderr
	}
	return f
}

// logPath takes "o" or "e".
func (c *Cluster) logPath(j *job.Job, b block, stream string) string {
	attribute, suffix := "Output_Path", ".OU"
	if stream == "e" {
		attribute, suffix = "Error_Path", ".ER"
	}
	file := b.attributes[attribute]
	if host, rest, ok := strings.Cut(file, ":"); ok && !strings.Contains(host, "/") {
		file = rest
	}
	_, index, _ := strings.Cut(strings.TrimSuffix(job.ShortID(j.ID), "]"), "[")
	// qsub -k leaves a log in the home folder under its default name, unless it is written directly.
	if keep := b.attributes["Keep_Files"]; strings.Contains(keep, stream) && !strings.Contains(keep, "d") {
		env, _ := c.environment(b)
		file = path.Join(env["PBS_O_HOME"], j.Name+"."+stream+cmp.Or(j.Array(), job.ShortID(j.ID))+c.taskSuffix(index))
	}
	if strings.HasSuffix(file, "/") {
		file += j.ID + suffix
	}
	if !path.IsAbs(file) {
		return ""
	}
	return strings.NewReplacer("^array_index^", index, "${PBS_JOBID}", j.ID, "$PBS_JOBID", j.ID, "${PBS_JOBNAME}", j.Name, "$PBS_JOBNAME", j.Name).Replace(file)
}

func (c *Cluster) taskSuffix(index string) string {
	switch {
	case index == "":
		return ""
	case c.dialect == directive.Torque:
		return "-" + index
	}
	return "." + index
}
