package report

import (
	"cmp"

	"jobcoach/internal/job"
)

// byCluster adds up a month's jobs by the cluster that they name.
type byCluster map[string]*Usage

func (b byCluster) add(jobs []job.Job, in meter) {
	for i := range jobs {
		j := &jobs[i]
		if in.part(j) == 0 {
			continue
		}
		if b[j.Cluster] == nil {
			b[j.Cluster] = &Usage{Name: j.Cluster}
		}
		b[j.Cluster].add(j, in)
	}
}

// rows is nil unless the jobs name several.
func (b byCluster) rows() []Usage {
	named := len(b)
	if b[""] != nil {
		named--
	}
	if named < 2 {
		return nil
	}
	return ranked(b)
}

// queueKey tells apart the queues that have one name on several clusters.
type queueKey struct{ cluster, name string }

func queueRows(queues map[queueKey]*Usage, namesCluster bool, merged map[string]*Usage) []Usage {
	if !namesCluster {
		return ranked(merged)
	}
	named := map[string]*Usage{}
	for key, usage := range queues {
		row := *usage
		row.Name = cmp.Or(key.name, unknown) + "@" + cmp.Or(key.cluster, unknown)
		named[row.Name] = &row
	}
	return ranked(named)
}

func (h Heading) clusterLists() []usageList {
	if len(h.Clusters) == 0 {
		return nil
	}
	return []usageList{{"cluster", h.Clusters}}
}

// where follows the subject of a title.
func (h Heading) where() string {
	if h.OnCluster == "" {
		return ""
	}
	return " on " + shown(h.OnCluster)
}

func (c Cluster) subject() string {
	switch {
	case len(c.Clusters) > 0:
		return "The clusters"
	case c.OnCluster != "":
		return "The cluster " + shown(c.OnCluster)
	}
	return "The cluster"
}
