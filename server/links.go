package server

import (
	"net/url"
	"strconv"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/service"
)

// To is the address of a page, with pairs of parameters and values. Empty values are left out,
// and the chosen cluster is kept unless one is given.
func (v view) To(page string, pairs ...string) string {
	query := url.Values{}
	pairs = append([]string{"cluster", v.Cluster}, pairs...)
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return v.Base + page
	}
	return v.Base + page + "?" + query.Encode()
}

// Job leads to a job's last attempt, or to a whole array. The cluster may be "".
func (v view) Job(id, cluster string) string {
	return v.To("/jobs/"+url.PathEscape(id), "cluster", cluster)
}

// Attempt leads to one run of a job.
func (v view) Attempt(e entry) string { return v.AttemptAt(e.ID, e.ClusterIfSeveral(), e.Start) }

// AttemptAt takes the run's start, which is zero for one that waits.
func (v view) AttemptAt(id, cluster string, start time.Time) string {
	if start.IsZero() {
		return v.Job(id, cluster)
	}
	return v.To("/jobs/"+url.PathEscape(id), "cluster", cluster, "start", strconv.FormatInt(start.Unix(), 10))
}

// Whose is the value of the parameter user, which the caller's own pages do without.
func (v view) Whose(user string) string {
	if user == v.Caller.User {
		return ""
	}
	return user
}

// User leads an admin to a user's case, and anyone else to their own first page.
func (v view) User(name string) string {
	if !v.Caller.Admin {
		return v.To("/")
	}
	return v.To("/admin/users/" + url.PathEscape(name))
}

// Account leads an admin to the group's page, and anyone else to their own jobs in it.
func (v view) Account(name string) string {
	if !v.Caller.Admin {
		return v.To("/jobs", "account", name)
	}
	return v.To("/groups/" + url.PathEscape(name))
}

// Among lists the jobs that have a node or a queue: everyone's for an admin, and else the caller's.
func (v view) Among(parameter, name string) string {
	if !v.Caller.Admin {
		return v.To("/jobs", parameter, name)
	}
	return v.To("/jobs", "user", everyone, parameter, name)
}

const everyone = service.Everyone

// Workload leads to the runs of the same work as a job's.
func (v view) Workload(j job.Job) string {
	if !v.HasSeveral {
		j.Cluster = ""
	}
	return v.To("/workload", "job", j.ID, "cluster", j.Cluster)
}
