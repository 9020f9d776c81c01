// Package slurm reads and restarts jobs through Slurm's own commands.
package slurm

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync/atomic"

	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
)

// Cluster is the Slurm that the commands on PATH talk to.
type Cluster struct {
	runner proc.Runner
	// delimiter is new for each query. Slurm prints job names raw, so any
	// delimiter known in advance would let a name imitate a record.
	delimiter func() string
	// peer names the cluster where it is not this machine's own.
	peer string
	// asUID is for tests, which may run as root.
	asUID int
	// clock is nil until the monitor has read it.
	clock atomic.Pointer[clockReading]
	// gpuSetup is nil until a finished job without GPUs was read.
	gpuSetup       atomic.Pointer[gpuSetup]
	knownMeasuring knownMeasuring
}

var _ scheduler.Cluster = (*Cluster)(nil)

// New returns the cluster without contacting it.
func New() *Cluster {
	return &Cluster{runner: proc.Run, delimiter: func() string { return "~" + rand.Text() + "~" }}
}

// run keeps the user's own display settings away from what we parse.
func (c *Cluster) run(ctx context.Context, name string, args []string, env ...string) (proc.Output, error) {
	out, err := c.runner(ctx, proc.Command{
		Name: name, Args: c.withPeer(name, args),
		Unset: []string{"SQUEUE_", "SACCT_", "SSTAT_", "SCONTROL_", "SINFO_", "SCANCEL_", "SPRIO_", "SSHARE_", "SLURM_CLUSTERS=", "SLURM_TIME_FORMAT="},
		Env:   append(env, "SLURM_TIME_FORMAT=%s"),
	})
	return out, explainRefusal(err)
}

var jobID = text.Pattern(`^\d{1,10}([_+]\d{1,10})?$`)

// checkIDs keeps lists, ranges and options from reaching a command as an id.
func checkIDs(ids ...string) error {
	for _, id := range ids {
		if !jobID().MatchString(id) {
			return fmt.Errorf("%q is not a Slurm job id; those look like 1234, or 1234_7 for an array task", text.Clip(id, 40))
		}
	}
	return nil
}

// record is one row of a listing, by field name.
type record map[string]string

// records splits output in which the delimiter follows every field, the last
// one too. A field may hold newlines, even as its first character.
func records(program, output, delimiter string, fields []string) (rows []record, problems []error) {
	values := strings.Split(output, delimiter)
	for len(values) > 1 {
		// A newline right after a delimiter is where we pick up after a bad record.
		length := len(fields)
		if len(values) <= length || !startsRecord(values[length], len(values) == length+1) {
			length = 1
			for !startsRecord(values[length], len(values) == length+1) {
				length++
			}
			problems = append(problems, fmt.Errorf("skipped a record of %s with %d fields in place of %d: %q",
				program, length, len(fields), text.Clip(strings.TrimSpace(strings.Join(values[:length], "|")), 60)))
		} else {
			row := make(record, length)
			for i, name := range fields {
				row[name] = values[i]
			}
			row[fields[0]] = values[0][strings.LastIndexByte(values[0], '\n')+1:]
			rows = append(rows, row)
		}
		values = values[length:]
	}
	if rest := strings.TrimSpace(values[0]); rest != "" {
		problems = append(problems, fmt.Errorf("%s printed something that is not a record: %q", program, text.Clip(rest, 60)))
	}
	return rows, problems
}

func startsRecord(value string, last bool) bool { return last || strings.HasPrefix(value, "\n") }
