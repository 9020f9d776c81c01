package slurm

import (
	"context"

	"jobcoach/internal/text"
)

// The releases from which Slurm's output has another meaning.
const (
	// Before it, memory that is gathered from cgroup v2 counts transparent huge pages twice.
	releaseCountingPagesOnce = "23.02.6"
	// From it on, memory that is gathered from cgroups counts the file cache.
	releaseCountingCache = "23.11"
	// Before it, gpuutil counted only a task's last GPU.
	releaseAddingGPUs = "24.05"
	// From it on, accounting has the names of a job's logs.
	releaseRecordingLogs = "24.05"
	// From it on, OverSubscribe is NO for most jobs, and Exclusive has its old part.
	releaseWithExclusive = "26.05"
)

var releaseNumber = text.Pattern(`\b\d\d\.\d\d\b`)

// isAtLeast asks each time, since Slurm may be upgraded under a running server.
// The question never leaves this machine.
func (c *Cluster) isAtLeast(ctx context.Context, release string) bool {
	out, _ := c.run(ctx, "sacct", []string{"--version"})
	return releaseNumber().FindString(out.Stdout) >= release
}

// exclusivity is whom a job keeps off its nodes, in the words of Slurm 26.05.
type exclusivity string

func (e exclusivity) takesWholeNodes() bool { return e == "NODE" || e == "TOPO" }
func (e exclusivity) needsOwnNodes() bool   { return e.takesWholeNodes() || e == "USER" || e == "MCS" }

// exclusivityOf needs a row with OverSubscribe. In doubt a job has whole nodes,
// which keeps it from being restarted.
func (c *Cluster) exclusivityOf(ctx context.Context, row record) exclusivity {
	if shown := row["OverSubscribe"]; shown != "NO" {
		return exclusivity(shown)
	}
	if c.isAtLeast(ctx, releaseWithExclusive) {
		if shown, found, _ := c.queueField(ctx, row["JobArrayID"], "Exclusive"); found {
			return exclusivity(shown)
		}
	}
	return "NODE"
}

// isExclusive recognizes a partition that gives each job, or each user, nodes of their own.
func isExclusive(partition record) bool {
	return partition["OverSubscribe"] == "EXCLUSIVE" || partition["ExclusiveUser"] == "YES" || partition["ExclusiveTopo"] == "YES" ||
		exclusivity(partition["Exclusive"]).needsOwnNodes()
}
