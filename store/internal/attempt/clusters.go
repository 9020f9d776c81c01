package attempt

import (
	"slices"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// OfClusters keeps some clusters' attempts, in place. A damaged record counts as naming none.
func OfClusters(attempts []Stored, only store.ClusterFilter) []Stored {
	if only == nil {
		return attempts
	}
	return slices.DeleteFunc(attempts, func(a Stored) bool {
		var j job.Job
		if Unpack([]byte(a.Record), &j) != nil {
			j.Cluster = ""
		}
		return !only(j.Cluster)
	})
}
