package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"jobcoach/internal/job"
)

// Cluster is one whose monitor has used the store.
type Cluster struct {
	Name string `json:"name"`
	// IsFirst says that it has the records that name no cluster, such as those of v0.1.
	IsFirst bool `json:"first,omitempty"`
	// Machines are where its monitors last ran, so that one can start while its scheduler is down.
	Machines []string `json:"machines,omitempty"`
}

// ClusterRecords lists them by name.
const ClusterRecords Bucket[Cluster] = "clusters"

// Clusters are those of one store, in the order of their names.
type Clusters []Cluster

// ReadClusters returns none for a store in which no monitor has named its cluster.
func ReadClusters(ctx context.Context, db Buckets) (all Clusters, _ error) {
	records, err := ClusterRecords.All(ctx, db)
	for _, name := range slices.Sorted(maps.Keys(records)) {
		all = append(all, records[name])
	}
	return all, err
}

// Find returns a cluster by name. One that is not listed has no record of a monitor.
func (all Clusters) Find(name string) (_ Cluster, isListed bool) {
	for _, c := range all {
		if c.Name == name {
			return c, true
		}
	}
	return Cluster{Name: name}, false
}

// OfMachine returns the cluster that a machine has watched, if that is only one.
func (all Clusters) OfMachine(machine string) (_ Cluster, isKnown bool) {
	watched := slices.DeleteFunc(slices.Clone(all), func(c Cluster) bool { return !slices.Contains(c.Machines, machine) })
	if len(watched) != 1 {
		return Cluster{}, false
	}
	return watched[0], true
}

// Names lists their names.
func (all Clusters) Names() (names []string) {
	for _, c := range all {
		names = append(names, c.Name)
	}
	return names
}

// Owns reports whether a cluster looks after the jobs that name another, or none. The
// first does so for all that have no monitor, such as itself under an earlier name.
func (all Clusters) Owns(c Cluster, jobsCluster string) bool {
	_, hasMonitor := all.Find(jobsCluster)
	return jobsCluster == c.Name || c.IsFirst && !hasMonitor
}

// LookUpCluster returns the place that a cluster has in a store, or would be given.
func LookUpCluster(ctx context.Context, db Store, name string) (Cluster, error) {
	all, err := ReadClusters(ctx, db)
	c, isListed := all.Find(name)
	if err != nil || isListed || slices.ContainsFunc(all, func(other Cluster) bool { return other.IsFirst }) {
		return c, err
	}
	owner, err := ownerOfUnnamed(ctx, db, all)
	c.IsFirst = owner == "" || owner == name
	return c, err
}

// ownerOfUnnamed finds the cluster that a monitor of v0.1 watched, or returns "". Only the
// finished jobs in its log say so. Any other cluster would apply its open restarts to the wrong jobs.
func ownerOfUnnamed(ctx context.Context, db LogReader, listed Clusters) (string, error) {
	const day = 24 * time.Hour
	for _, period := range []time.Duration{time.Hour, day, 30 * day, 100 * 365 * day} {
		log, err := db.Log(ctx, LogQuery{Since: time.Now().Add(-period)})
		if err != nil {
			return "", err
		}
		for _, a := range slices.Backward(log) {
			if _, isListed := listed.Find(a.Job.Cluster); a.Job.Cluster != "" && !isListed {
				return a.Job.Cluster, nil
			}
		}
	}
	return "", nil
}

// joiningLock can be no cluster's name.
const joiningLock = ".joining"

// JoinCluster lists a cluster in a store, with the machine that watches it.
func JoinCluster(ctx context.Context, db Store, name, machine string) (Cluster, error) {
	const maxMachines, lockTimeout = 16, 30 * time.Second
	if err := job.CheckClusterName(name); err != nil {
		return Cluster{}, err
	}
	c, err := ClusterRecords.Get(ctx, db, name)
	if err != nil || slices.Contains(c.Machines, machine) {
		return c, err
	}
	// Two monitors that start at once must not both be the first.
	waiting, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lease, err := db.LockNamed(waiting, joiningLock)
	if err != nil {
		return c, fmt.Errorf("adding the cluster %s to the store: %w", name, err)
	}
	defer lease.Release()
	ctx = lease.Bind(ctx)
	if c, err = LookUpCluster(ctx, db, name); err != nil {
		return c, err
	}
	c.Machines = append(c.Machines[max(len(c.Machines)-maxMachines+1, 0):], machine)
	var b Batch
	ClusterRecords.Put(&b, name, c)
	return c, db.Apply(ctx, b)
}
