package transfer

import (
	"context"
	"fmt"

	"jobcoach/store"
)

// Carried is what must outlive the replaced store.
type Carried struct {
	// Restarts are open, and the jobs that they hold would never be released.
	Restarts map[string]store.Restart
	// Clusters say whose they are.
	Clusters store.Clusters
	Revoked  map[string]store.Token
}

// AddTo also ends every sign-in, since a sign-out or a spent link leaves no record.
func (c Carried) AddTo(ctx context.Context, to store.Store) error {
	tokens, err := store.Tokens.All(ctx, to)
	if err != nil {
		return err
	}
	b := store.Batch{Restarts: store.ChangesOf(c.Restarts)}
	restored, err := store.ReadClusters(ctx, to)
	if err != nil {
		return err
	}
	if err := c.checkClusters(restored); err != nil {
		return err
	}
	for _, cluster := range c.Clusters {
		if _, isListed := restored.Find(cluster.Name); !isListed && len(c.Restarts) > 0 {
			store.ClusterRecords.Put(&b, cluster.Name, cluster)
		}
	}
	for key, token := range tokens {
		if token.Kind != store.APIToken {
			store.Tokens.Delete(&b, key)
		}
	}
	for key, token := range c.Revoked {
		store.Tokens.Delete(&b, key)
		store.RevokedTokens.Put(&b, key, token)
	}
	return to.Apply(ctx, b)
}

// checkClusters refuses to carry restarts into a store where their keys would be another cluster's.
func (c Carried) checkClusters(restored store.Clusters) error {
	for _, old := range c.Clusters {
		for _, other := range restored {
			hasMoved := old.Name == other.Name && old.IsFirst != other.IsFirst
			isReplaced := old.Name != other.Name && old.IsFirst && other.IsFirst
			if len(c.Restarts) > 0 && (hasMoved || isReplaced) {
				return fmt.Errorf("nothing was changed, since restarts are under way, and the backup is of another store than that of %s; "+
					"let the monitor finish them first", old.Name)
			}
		}
	}
	return nil
}
