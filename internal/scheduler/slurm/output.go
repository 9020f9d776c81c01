package slurm

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/text"
)

const copyTimeout = 2 * time.Minute

// SaveOutput copies the logs, which Slurm empties when a job restarts. Where
// the main log cannot be copied, the restarted job gets a new one; Slurm cannot
// do that for a separate error log, so that is an error.
func (c *Cluster) SaveOutput(ctx context.Context, j job.Job, earlier job.SavedOutput) (job.SavedOutput, error) {
	if len(earlier.Copies) > 0 || earlier.Left != "" {
		for _, file := range earlier.Copies {
			if err := c.copyAsOwner(ctx, j, file); err != nil {
				return earlier, err
			}
		}
		return earlier, nil
	}
	row, err := c.queueRow(ctx, j.ID)
	if err != nil {
		return earlier, err
	}
	var saved job.SavedOutput
	stdout, stderr := logPaths(row)
	if stderr != stdout && !isDevice(stderr) {
		file := job.OutputCopy{From: stderr, To: renamed(stderr, "before-restart-"+j.ID)}
		if err := c.copyAsOwner(ctx, j, file); err != nil {
			return saved, fmt.Errorf("a restart would empty its error log, which cannot be copied: %w", err)
		}
		saved.Copies = append(saved.Copies, file)
	}
	if !isDevice(stdout) {
		file := job.OutputCopy{From: stdout, To: renamed(stdout, "before-restart-"+j.ID)}
		if c.copyAsOwner(ctx, j, file) == nil {
			saved.Copies = append([]job.OutputCopy{file}, saved.Copies...)
		} else {
			saved.Left = stdout
			saved.Redirect = renamed(stdout, "after-restart-"+j.ID)
		}
	}
	return saved, nil
}

// copyAsOwner never uses our own rights: the owner chose the path, and could
// have made it a link to anything.
func (c *Cluster) copyAsOwner(ctx context.Context, j job.Job, file job.OutputCopy) error {
	owner, err := proc.RightsOf(ctx, c.runner, j.User)
	if err != nil {
		return err
	}
	// Copying a pipe or a device might never end.
	if _, err := c.runner(ctx, proc.Command{Name: "test", Args: []string{"-f", file.From}, As: owner}); err != nil {
		return fmt.Errorf("%s is not a file that %s can see from this machine", file.From, j.User)
	}
	_, err = c.runner(ctx, proc.Command{
		Name: "cp", Args: []string{"-p", "--", file.From, file.To}, As: owner, Timeout: copyTimeout,
	})
	return err
}

func isDevice(file string) bool {
	return strings.HasPrefix(file, "/dev/") && !strings.HasPrefix(file, "/dev/shm/")
}

// renamed turns run.out into run.LABEL.out.
func renamed(file, label string) string {
	extension := path.Ext(file)
	return strings.TrimSuffix(file, extension) + "." + label + extension
}

// logPaths finds both logs. From 24.05 on, squeue leaves out one that the job did not name.
func logPaths(row record) (stdout, stderr string) {
	out := cmp.Or(name(row["STDOUT"]), "slurm-"+row["JobArrayID"]+".out")
	return logPath(row, out), logPath(row, cmp.Or(name(row["STDERR"]), out))
}

var logPattern = text.Pattern(`%(\d*)([%AabJjNnrstux])`)

// logPath fills in a log's name as slurmstepd does.
func logPath(row record, pattern string) string {
	array, task, isTask := strings.Cut(row["JobArrayID"], "_")
	// squeue shows the default log of an array task as that of a plain job.
	if isTask && pattern == path.Join(row["WorkDir"], "slurm-"+row["JobID"]+".out") {
		return path.Join(row["WorkDir"], "slurm-"+row["JobArrayID"]+".out")
	}
	if !isTask {
		const noTask = "4294967294"
		array, task = row["JobID"], noTask
	}
	host, _, _ := strings.Cut(row["BatchHost"], ".")
	numbers := map[string]string{
		"A": array, "a": task, "b": task[len(task)-1:], "J": row["JobID"], "j": row["JobID"], "n": "0", "r": row["RestartCnt"], "t": "0",
	}
	words := map[string]string{"%": "%", "N": host, "s": "batch", "u": row["UserName"], "x": row["Name"]}

	file := strings.ReplaceAll(pattern, `\`, "")
	if file == pattern {
		file = logPattern().ReplaceAllStringFunc(pattern, func(symbol string) string {
			m := logPattern().FindStringSubmatch(symbol)
			if digits, ok := numbers[m[2]]; ok {
				const widest = 10
				return strings.Repeat("0", max(min(number(m[1]), widest)-len(digits), 0)) + digits
			}
			return words[m[2]]
		})
	}
	file = cmp.Or(file, "/dev/null")
	if !path.IsAbs(file) {
		file = path.Join(row["WorkDir"], file)
	}
	return file
}
