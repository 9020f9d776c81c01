package slurm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"jobcoach/internal/scheduler"
)

var _ scheduler.Peers = (*Cluster)(nil)

// Name is slurm.conf's ClusterName.
func (c *Cluster) Name(ctx context.Context) (string, error) {
	config, err := c.config(ctx)
	if err == nil && config["ClusterName"] == "" {
		err = errors.New("scontrol show config has no ClusterName")
	}
	return config["ClusterName"], err
}

// PeerNames lists the clusters of our slurmdbd.
func (c *Cluster) PeerNames(ctx context.Context) ([]string, error) {
	out, err := c.run(ctx, "sacctmgr", []string{"--noheader", "--parsable2", "show", "cluster", "format=Cluster"})
	return strings.Fields(out.Stdout), err
}

// Peer returns another cluster of our slurmdbd.
func (c *Cluster) Peer(name string) scheduler.Cluster {
	return &Cluster{runner: c.runner, delimiter: c.delimiter, asUID: c.asUID, peer: name}
}

// withPeer leaves out sacctmgr, which answers for every cluster, and sstat, which has no such option.
func (c *Cluster) withPeer(program string, args []string) []string {
	if c.peer == "" || !slices.Contains([]string{"sacct", "scancel", "scontrol", "sdiag", "sinfo", "sprio", "squeue", "sshare"}, program) {
		return args
	}
	option := "--clusters="
	if program == "sdiag" {
		option = "--cluster="
	}
	return slices.Concat([]string{option + c.peer}, args)
}

// ownJobsOnly keeps a monitor from seeing its siblings' jobs in a federation with fed_display.
const ownJobsOnly = "--local"
