package app

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/cache"
)

// askName returns the name of this machine's cluster: that of the settings, or else the scheduler's.
func (a *App) askName(ctx context.Context) (job.Naming, error) {
	if chosen := a.Settings.Cluster; chosen != "" {
		return job.Naming{Cluster: string(chosen), IsChosen: true}, nil
	}
	name, err := a.Cluster().Name(ctx)
	if err != nil {
		return job.Naming{}, err
	}
	if err := job.CheckClusterName(name); err != nil {
		return job.Naming{}, fmt.Errorf("%w; set cluster in the settings", err)
	}
	return job.Naming{Cluster: name}, nil
}

// ownCluster is askName for a command, which goes by the last answer while the scheduler is down.
func (a *App) ownCluster(ctx context.Context) job.Naming {
	a.namingOnce.Do(func() {
		const timeout = 2 * time.Second
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		var err error
		a.naming, err = a.askName(ctx)
		file, noCache := cache.For("cluster")
		if noCache != nil || a.naming.IsChosen {
			return
		}
		if err != nil {
			a.naming.Cluster = cache.Read[string](file)
		} else if file.Age() > time.Hour || cache.Read[string](file) != a.naming.Cluster {
			_ = file.Write(a.naming.Cluster) // It is only missed while the scheduler is down.
		}
	})
	return a.naming
}

// nodesCluster asks until the scheduler has answered once.
func (a *App) nodesCluster() func(context.Context) string {
	const timeout, pause = time.Second, time.Minute
	var own job.Naming
	var asked time.Time
	return func(ctx context.Context) string {
		if own.Cluster == "" && time.Since(asked) > pause {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			own, _ = a.askName(ctx) // A server with one cluster needs no name, and any other says so.
			asked = time.Now()
		}
		return own.Cluster
	}
}

// ChooseClusters takes the value of -M. Without one, SLURM_CLUSTERS counts, as for Slurm's
// own commands, unless the jobs come from a file.
func (a *App) ChooseClusters(option string, readsFile bool) (err error) {
	source := "--clusters"
	if option == "" && !readsFile && a.dialect() == directive.Slurm {
		source = "SLURM_CLUSTERS"
		option = os.Getenv(source)
	}
	if a.Clusters, err = api.ParseClusters(option); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}

// isOwn reports whether a name that the user chose is that of this machine's cluster.
func (a *App) isOwn(ctx context.Context, name string) bool {
	return strings.EqualFold(name, a.ownCluster(ctx).Cluster)
}

// requireOwnCluster is for what only a cluster's own monitor may do.
func (a *App) requireOwnCluster(ctx context.Context) error {
	if len(a.Clusters) == 0 || len(a.Clusters) == 1 && a.isOwn(ctx, a.Clusters[0]) {
		return nil
	}
	return fmt.Errorf("nothing was done: -M or SLURM_CLUSTERS names %s, and this works only on this machine's own cluster; run it where that one's monitor runs",
		strings.Join(a.Clusters, ","))
}

// namedScheduler is a scheduler that is asked directly.
type namedScheduler struct {
	scheduler.Cluster
	naming job.Naming
}

// chosenSchedulers returns those of -M, or else this machine's.
func (a *App) chosenSchedulers(ctx context.Context) (chosen []namedScheduler, _ error) {
	own := namedScheduler{a.Cluster(), a.ownCluster(ctx)}
	if a.requireOwnCluster(ctx) == nil {
		return []namedScheduler{own}, nil
	}
	peers, hasPeers := own.Cluster.(scheduler.Peers)
	if !hasPeers {
		return nil, a.requireOwnCluster(ctx)
	}
	known, err := peers.PeerNames(ctx)
	if err != nil {
		return nil, err
	}
	names := a.Clusters
	if slices.Contains(names, api.AllClusters) {
		names = known
	}
	for _, name := range names {
		name = strings.ToLower(name)
		switch {
		case a.isOwn(ctx, name):
			chosen = append(chosen, own)
		case slices.Contains(known, name):
			chosen = append(chosen, namedScheduler{peers.Peer(name), job.Naming{Cluster: name}})
		default:
			return nil, fmt.Errorf("no cluster %s is known here, only %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}
