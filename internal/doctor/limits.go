package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

const limitsCheck check.Check = "limits"

// limits says which limits advice and the linter keep to, and which they cannot know.
func (d *Doctor) limits(ctx context.Context) check.Finding {
	const writeThem = "write them in a site file, starting from the output of jobcoach site, and name it in lint.site"
	if written, err := site.Load(d.Settings.Lint.Site); err == nil && len(written.Limits.Queues) > 0 {
		return limitsCheck.Passes("from the site file: %s", describeLimits(written.Limits))
	}
	if d.Dialect == "" {
		return limitsCheck.Skips("there is no scheduler to ask, and no site file has any")
	}
	limits, err := d.Cluster.Limits(ctx)
	known := "from the scheduler: " + describeLimits(limits)
	switch {
	case err != nil || len(limits.Queues) == 0:
		return limitsCheck.Warns("the scheduler's limits cannot be read, so advice may be a request that it refuses", writeThem)
	case d.Dialect == directive.Slurm && len(limits.QOS) == 0:
		return limitsCheck.Warns(known+"; sacctmgr shows no QOS, so their limits are unknown", "if any QOS has limits, "+writeThem)
	case limits.RoutesJobs:
		return limitsCheck.Warns(known+"; what a submit plug-in refuses or changes is unknown", "if it sets limits or defaults, "+writeThem)
	case d.Dialect != directive.Slurm:
		return limitsCheck.Passes("%s; those of hooks, submit filters and Moab are known only from a site file", known)
	}
	return limitsCheck.Passes("%s", known)
}

// describeLimits names the kinds of limit that some queue or QOS has.
func describeLimits(limits site.Limits) string {
	queues := slices.Collect(maps.Values(limits.Queues))
	for _, qos := range limits.QOS {
		queues = append(queues, site.Queue{}.Under(qos))
	}
	var known []string
	add := func(kind string, has func(site.Queue) bool) {
		if slices.ContainsFunc(queues, has) {
			known = append(known, kind)
		}
	}
	add("kinds of node", func(q site.Queue) bool { return len(q.Nodes) > 0 })
	add("maximums", func(q site.Queue) bool {
		return q.MaxTime+q.MaxCPUTime > 0 || q.MaxMem+q.MaxMemPerNode > 0 || q.MaxNodes+q.MaxCores+q.MaxGPUs+q.MaxCoresPerNode > 0
	})
	add("minimums", func(q site.Queue) bool { return q.MinTime > 0 || q.MinMem > 0 || q.MinNodes+q.MinCores+q.MinGPUs > 0 })
	add("most memory per core", func(q site.Queue) bool { return q.MaxMemPerCore > 0 })
	add("default memory", func(q site.Queue) bool { return q.DefaultMemFor(1, 1) > 0 })
	add("whole nodes", func(q site.Queue) bool { return q.WholeNodes })
	counts := text.Count(len(limits.Queues), "queue")
	if len(limits.QOS) > 0 {
		counts += " and " + text.Count(len(limits.QOS), "QOS")
	}
	if len(known) == 0 {
		return counts + ", without limits"
	}
	return counts + ", with " + strings.Join(known, ", ")
}
