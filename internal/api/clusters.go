package api

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"jobcoach/internal/job"
)

// AllClusters is Slurm's word for every cluster.
const AllClusters = "all"

// maxClusters bounds one choice.
const maxClusters = 32

// ClusterChoice says which clusters a question is about. The zero value suits a site with one.
type ClusterChoice struct {
	// Named are those of -M. With none, lists and reports have every cluster's jobs.
	Named []string
	// Home is the one that the caller works on, which an id or a script means if none is named.
	Home string
}

// ParseClusters reads a list as Slurm's -M does.
func ParseClusters(written string) (names []string, _ error) {
	if written == "" {
		return nil, nil
	}
	for name := range strings.SplitSeq(written, ",") {
		name = strings.TrimSpace(name)
		if err := job.CheckClusterName(name); err != nil {
			return nil, err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		if len(names) > maxClusters {
			return nil, errors.New("a list may have 32 clusters; write all for every one")
		}
	}
	return names, nil
}

// ReadClusterChoice reads the parameters that every route takes.
func ReadClusterChoice(query url.Values) (c ClusterChoice, err error) {
	c.Home = query.Get("default_cluster")
	if c.Home != "" {
		if err := job.CheckClusterName(c.Home); err != nil {
			return c, err
		}
	}
	c.Named, err = ParseClusters(query.Get("cluster"))
	return c, err
}

func (c ClusterChoice) addTo(address *url.URL) {
	query := address.Query()
	if len(c.Named) > 0 {
		query.Set("cluster", strings.Join(c.Named, ","))
	}
	if c.Home != "" {
		query.Set("default_cluster", c.Home)
	}
	address.RawQuery = query.Encode()
}
