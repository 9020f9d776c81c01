package job

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"jobcoach/internal/text"
)

var clusterName = text.Pattern(`^\w[\w.-]{0,63}$`)

// CheckClusterName keeps options, lists and separators out of commands and keys.
func CheckClusterName(name string) error {
	if !clusterName().MatchString(name) {
		return fmt.Errorf("%q is no cluster's name; those have up to 64 letters, digits, dots, dashes and underscores", text.Clip(name, 70))
	}
	return nil
}

// SameCluster allows for a record that names no cluster.
func SameCluster(a, b *Job) bool { return a.Cluster == b.Cluster || a.Cluster == "" || b.Cluster == "" }

// IsRecycled reports whether a later record under the same id is another job, and not
// another attempt. A scheduler requeues a job that has ended only while it remembers it.
func IsRecycled(earlier, later *Job) bool {
	const remembered = 24 * time.Hour
	if earlier.User != later.User || !SameCluster(earlier, later) {
		return true
	}
	submitted := later.Submit
	if submitted.IsZero() && ShortID(earlier.ID) == ShortID(later.ID) && earlier.State.Ended() {
		submitted = cmp.Or(later.Start, later.End)
	}
	return !earlier.End.IsZero() && submitted.Sub(earlier.End) > remembered
}

// CommandOn returns a command that reaches a cluster from any other. Commands without -M,
// such as those of PBS, whose ids name their server, stay as they are.
func CommandOn(cluster, command string) string {
	program, rest, _ := strings.Cut(command, " ")
	option := " -M " + text.ShellWord(cluster)
	switch {
	case cluster == "":
		return command
	case program == "jobcoach" || program == "calccpu" || program == "calcmem":
		return command + option
	case text.InList(program, " sacct sbatch scancel scontrol sinfo sprio squeue sshare "):
		return strings.TrimSpace(program + option + " " + rest)
	}
	return command
}

// Naming gives a scheduler's jobs the name of their cluster, which not every listing has.
type Naming struct {
	Cluster string
	// IsChosen says that the name is from the settings, and replaces the scheduler's own.
	IsChosen bool
}

// Apply changes the jobs in place.
func (n Naming) Apply(jobs []Job) {
	for i := range jobs {
		if jobs[i].Cluster == "" || n.IsChosen {
			jobs[i].Cluster = n.Cluster
		}
	}
}
