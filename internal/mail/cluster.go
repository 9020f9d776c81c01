package mail

import (
	"net/url"
	"slices"

	"jobcoach/internal/job"
)

// A site with several clusters has a job of most ids on each. So its mail names the
// cluster, and its commands work from any of them. Elsewhere the cluster is "".

func (e *Entry) nameCluster(cluster string) {
	if cluster == "" {
		return
	}
	e.Facts = slices.Insert(e.Facts, min(1, len(e.Facts)), fact{"Cluster", shown(cluster)})
	for _, commands := range [][]fact{e.Commands, e.Answers} {
		for i := range commands {
			commands[i].Value = job.CommandOn(cluster, commands[i].Value)
		}
	}
}

func withCluster(subject, cluster string) string {
	if cluster == "" {
		return subject
	}
	return "[" + shown(cluster) + "] " + subject
}

func jobPage(id, cluster string) string {
	if cluster == "" {
		return "/jobs/" + id
	}
	return "/jobs/" + id + "?cluster=" + url.QueryEscape(cluster)
}
