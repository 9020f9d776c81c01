package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/service/importer"
	"jobcoach/store"
)

// importFromSchedulers returns the names of the clusters that it read.
func (a *App) importFromSchedulers(ctx context.Context, im *importer.Importer, since time.Time, owner string) (names []string, _ error) {
	chosen, err := a.chosenSchedulers(ctx)
	if err != nil {
		return nil, err
	}
	for _, live := range chosen {
		im.Naming = live.naming
		names = append(names, live.naming.Cluster)
		var source service.Live = live
		// The settings name the Prometheus of this machine's cluster alone.
		if live.naming == a.ownCluster(ctx) {
			source = a.withPrometheus(live, a.Warn)
		}
		if err := im.AddFromScheduler(ctx, source, since, owner, time.Minute); err != nil {
			return names, err
		}
	}
	return names, nil
}

// importFiles gives the jobs that name no cluster to that of -M or, in a store of several, to this machine's.
func (a *App) importFiles(ctx context.Context, im *importer.Importer, db store.Store, files []string, owner string) (names []string, _ error) {
	listed, err := store.ReadClusters(ctx, db)
	if err != nil {
		return nil, err
	}
	names = listed.Names()
	if len(a.Clusters) > 0 && !slices.Contains(a.Clusters, api.AllClusters) {
		names = a.Clusters
		im.Only = func(name string) bool { return slices.Contains(a.Clusters, name) }
	}
	if im.Only != nil && len(names) == 1 {
		im.Naming = job.Naming{Cluster: names[0]}
	} else if len(listed) > 1 {
		im.Naming = job.Naming{Cluster: a.ownCluster(ctx).Cluster}
	}
	for _, path := range files {
		if err := im.AddFile(ctx, a.File(path), owner); err != nil {
			return names, err
		}
	}
	return names, nil
}

// renewPriors renews those of the named clusters, or the store's only one.
func (a *App) renewPriors(ctx context.Context, im *importer.Importer, db store.Store, names []string) error {
	policy := advice.Policy{Monitor: &a.Settings.Monitor}
	listed, err := store.ReadClusters(ctx, db)
	if err != nil {
		return err
	}
	if len(listed) == 0 {
		return im.RenewPrior(ctx, db, policy)
	}
	for _, name := range names {
		cluster, _ := listed.Find(name)
		err = errors.Join(err, im.RenewPrior(ctx, store.ForCluster(db, cluster), policy))
	}
	return err
}
