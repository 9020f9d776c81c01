package scheduler

import (
	"context"
	"os"
	"strings"
)

// Peers is a Cluster whose commands also reach others, as Slurm's do with -M.
type Peers interface {
	// PeerNames lists them, with itself.
	PeerNames(ctx context.Context) ([]string, error)
	// Peer returns one without contacting it.
	Peer(name string) Cluster
}

// Private is a Cluster that may hide other users' jobs, and says nothing when it does.
type Private interface {
	// HidesJobs is false in doubt.
	HidesJobs(ctx context.Context) bool
}

// Machine is the same for the processes whose scheduler commands reach the same cluster.
func Machine() string {
	host, _ := os.Hostname()
	return strings.Join([]string{host, os.Getenv("SLURM_CONF"), os.Getenv("PBS_SERVER"), os.Getenv("PBS_DEFAULT"), os.Getenv("PBS_CONF_FILE")}, "\n")
}
