package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync/atomic"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// watchedCluster finds a monitor's place in the store. That may take several tries, since
// a monitor starts also while its scheduler or its store is down.
type watchedCluster struct {
	db  store.Store
	ask func(context.Context) (job.Naming, error)
	// readOnly keeps a dry run from listing the cluster.
	readOnly bool
	found    atomic.Pointer[placement]
}

type placement struct {
	store.Cluster
	naming job.Naming
	// isGuess says that the scheduler has not answered yet.
	isGuess bool
}

// machineKey is hashed, since a host's name and paths are of no other use in the store.
func machineKey() string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(scheduler.Machine()))) }

// Cluster implements store.Member. A guess holds until the next identify, and so through a pass.
func (w *watchedCluster) Cluster(ctx context.Context) (store.Cluster, error) {
	if found := w.found.Load(); found != nil {
		return found.Cluster, nil
	}
	found, err := w.place(ctx)
	return found.Cluster, err
}

func (w *watchedCluster) identify(ctx context.Context) (job.Naming, error) {
	if found := w.found.Load(); found != nil && !found.isGuess {
		return found.naming, nil
	}
	found, err := w.place(ctx)
	return found.naming, err
}

// naming never waits for the scheduler: the next pass does that.
func (w *watchedCluster) naming(ctx context.Context) job.Naming {
	if found := w.found.Load(); found != nil {
		return found.naming
	}
	const timeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	found, _ := w.place(ctx)
	return found.naming
}

func (w *watchedCluster) place(ctx context.Context) (p placement, _ error) {
	listed, err := store.ReadClusters(ctx, w.db)
	if err != nil {
		return p, err
	}
	last, wasHere := listed.OfMachine(machineKey())
	asking := ctx
	if wasHere {
		const timeout = 3 * time.Second
		var cancel context.CancelFunc
		asking, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	p.naming, err = w.ask(asking)
	switch {
	case err == nil && w.readOnly:
		p.Cluster, err = store.LookUpCluster(ctx, w.db, p.naming.Cluster)
	case err == nil:
		p.Cluster, err = store.JoinCluster(ctx, w.db, p.naming.Cluster, machineKey())
	case wasHere:
		p = placement{last, job.Naming{Cluster: last.Name}, true}
		err = nil
	case len(listed) == 0:
		p = placement{Cluster: store.Cluster{IsFirst: true}, isGuess: true}
		err = nil
	default:
		err = fmt.Errorf("reaching the scheduler, for its cluster's name: %w", err)
	}
	if err != nil {
		return placement{}, err
	}
	// A slow guess must not replace what another caller has learnt meanwhile.
	if before := w.found.Load(); before == nil || before.isGuess {
		w.found.CompareAndSwap(before, &p)
	}
	return *w.found.Load(), nil
}
