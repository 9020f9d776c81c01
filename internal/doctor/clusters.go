package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/store"
)

const clustersCheck check.Check = "clusters"

// chooseCluster narrows the store to this machine's cluster, and says which others it has.
func (d *Doctor) chooseCluster(ctx context.Context) []check.Finding {
	if d.ClusterName == nil {
		return nil
	}
	name := d.ClusterName(ctx)
	listed, err := store.ReadClusters(ctx, d.db)
	if err != nil || name == "" {
		return nil // The checks of the store and the scheduler say why.
	}
	own, err := store.LookUpCluster(ctx, d.db, name)
	if err != nil {
		return nil
	}
	var found []check.Finding
	for _, other := range listed {
		if other.Name != name {
			found = append(found, examineOther(ctx, store.ForCluster(d.db, other), other.Name, name))
		}
	}
	if !own.IsFirst {
		found = append(found, examineUnclaimed(ctx, d.db, listed)...)
	}
	d.db = store.ForCluster(d.db, own)
	return found
}

func examineOther(ctx context.Context, db store.Store, name, own string) check.Finding {
	const silentAfter = 24 * time.Hour
	status, _ := metrics.Health(ctx, db)
	if time.Since(status.LastPass) > silentAfter {
		return clustersCheck.Warns(fmt.Sprintf("the store also has the cluster %s, whose monitor has made no pass for a day, so its mail and restarts wait", name),
			fmt.Sprintf("start its monitor; if %s is this cluster's old name, set cluster: %[1]s", name))
	}
	ago := job.Seconds(time.Since(status.LastPass).Seconds())
	return clustersCheck.Passes("this is %s; the store also has %s, whose own monitor made a pass %s ago", own, name, ago)
}

// examineUnclaimed finds the restarts of v0.1 that wait for their own cluster's monitor.
func examineUnclaimed(ctx context.Context, db store.Store, listed store.Clusters) []check.Finding {
	for _, c := range listed {
		if c.IsFirst {
			return nil
		}
	}
	state, _ := store.ForCluster(db, store.Cluster{IsFirst: true}).Load(ctx)
	var ids []string
	for _, r := range state.Restarts {
		ids = append(ids, r.Alert.Job.ID)
	}
	if len(ids) == 0 {
		return nil
	}
	return []check.Finding{clustersCheck.Warns("an earlier release left restarts open on another cluster, of the jobs "+strings.Join(ids, ", "),
		"upgrade and start that cluster's monitor, which finishes them")}
}
