package slurm

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
)

var (
	queuedLogFields   = strings.Fields("JobID JobArrayID UserName StartTime RestartCnt exit_code BatchHost WorkDir STDOUT STDERR Name")
	recordedLogFields = strings.Fields("JobIDRaw User Start ExitCode WorkDir SubmitLine")
)

// ioError is what Slurm records in the signal's place for a job whose log it could not open.
const ioError = 53

// FindLogs asks the controller, which forgets a job minutes after its end, and then accounting.
func (c *Cluster) FindLogs(ctx context.Context, jobs []*job.Job, readScript scheduler.ScriptReader) []job.LogFiles {
	remembered := c.rememberedRows(ctx, jobs)
	forgotten := slices.DeleteFunc(slices.Clone(jobs), func(j *job.Job) bool { return remembered[runKey(j.Serial, j.Start)] != nil })
	recorded := c.recordedRows(ctx, forgotten)
	submissions := map[string]record{}
	files := make([]job.LogFiles, len(jobs))
	for i, j := range jobs {
		key := runKey(j.Serial, j.Start)
		row, isRemembered := remembered[key]
		if !isRemembered && recorded[key] != nil {
			// The tasks of an array share their script and options.
			id := cmp.Or(j.Array(), j.ID)
			if submissions[id] == nil {
				submissions[id] = c.logOptions(ctx, j, recorded[key], readScript)
			}
			row = asQueued(j, recorded[key], submissions[id])
		}
		if row == nil || row["UserName"] != j.User {
			continue
		}
		f := &files[i]
		f.Stdout, f.Stderr = logPaths(row)
		const clockSkew = 10 * time.Second
		end := j.End
		if end.IsZero() {
			end = j.Start.Add(time.Duration(j.Elapsed.Value) * time.Second) // Accounting has yet to hear of it.
		}
		f.WrittenBy = end.Add(clockSkew)
		// The controller has the status as wait(2) gives it.
		status := number(row["exit_code"])
		f.WasNotOpened = status&0x7f == ioError || recorded[key]["ExitCode"] == fmt.Sprint("0:", ioError)
		if status&0xff == 0 {
			f.ExitCode = status >> 8 & 0xff
		}
	}
	return files
}

func (c *Cluster) rememberedRows(ctx context.Context, jobs []*job.Job) map[string]record {
	// A controller that is down must leave time for accounting.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	rows, _, _ := c.queue(ctx, queuedLogFields, "--states=all", "--array", serialsOption(jobs))
	byRun := map[string]record{}
	for _, row := range rows {
		byRun[runKey(int64(number(row["JobID"])), parseTime(row["StartTime"]))] = row
	}
	return byRun
}

func (c *Cluster) recordedRows(ctx context.Context, jobs []*job.Job) map[string]record {
	if len(jobs) == 0 {
		return nil
	}
	fields := recordedLogFields
	if c.isAtLeast(ctx, releaseRecordingLogs) {
		fields = slices.Concat(fields, []string{"StdOut", "StdErr"})
	}
	delimiter := c.delimiter()
	out, _ := c.run(ctx, "sacct", []string{
		"--noheader", "--parsable", "--duplicates", "--allocations", "--allusers", "--delimiter=" + delimiter,
		"--format=" + strings.Join(fields, ","), serialsOption(jobs),
	})
	rows, _ := records("sacct", out.Stdout, delimiter, fields)
	byRun := map[string]record{}
	for _, row := range rows {
		if row["WorkDir"] != "" {
			byRun[runKey(int64(number(row["JobIDRaw"])), parseTime(row["Start"]))] = row
		}
	}
	return byRun
}

// logOptions returns a job's --output and --error: from accounting, or else from its command line and script.
func (c *Cluster) logOptions(ctx context.Context, j *job.Job, row record, readScript scheduler.ScriptReader) record {
	if row["StdOut"] != "" {
		return record{"STDOUT": row["StdOut"], "STDERR": row["StdErr"]}
	}
	args := submitArgs(row["SubmitLine"])
	source, _ := c.stored(ctx, *j, "--batch-script")
	if file := directive.ParseArgs(directive.Slurm, args, nil).Script; file != "" && !strings.HasPrefix(source, "#!") {
		if !path.IsAbs(file) {
			file = path.Join(row["WorkDir"], file)
		}
		source = readScript(j, file)
	}
	s := directive.Read(directive.Input{Dialect: directive.Slurm, Args: args, Lines: strings.Split(source, "\n")})
	return record{"STDOUT": s.Options["output"].Value, "STDERR": s.Options["error"].Value}
}

// asQueued makes the row that the controller had.
func asQueued(j *job.Job, recorded, options record) record {
	id := j.ID
	if j.Array() == "" {
		id = recorded["JobIDRaw"]
	}
	return record{
		"JobID": recorded["JobIDRaw"], "JobArrayID": id, "UserName": recorded["User"], "Name": j.Name, "BatchHost": j.Node(),
		"RestartCnt": fmt.Sprint(j.Restarts), "WorkDir": recorded["WorkDir"], "STDOUT": options["STDOUT"], "STDERR": options["STDERR"],
	}
}
