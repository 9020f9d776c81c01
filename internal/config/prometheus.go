package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/text"
)

// Exporters are those that have ready queries.
var Exporters = []string{"jobstats", "cgroup", "dcgm"}

// Prometheus is the prometheus section of the settings. Without URL none is asked.
type Prometheus struct {
	URL string `yaml:"url"`
	// Exporters choose the queries. Where two give the same figure, the later one does.
	Exporters []string `yaml:"exporters"`
	// Queries replace those of the exporters.
	Queries PrometheusQueries `yaml:"queries"`
	// Selector is label matchers that every query adds.
	Selector string `yaml:"selector"`
	// Cluster is the value of this cluster's cluster label, if that is not its name.
	Cluster   string `yaml:"cluster"`
	NodeLabel string `yaml:"node_label"`
	// TokenFile holds a bearer token, or User's password.
	TokenFile string        `yaml:"token_file" path:"true"`
	User      string        `yaml:"user"`
	Timeout   time.Duration `yaml:"timeout"`
	// MonitorOnly keeps users' commands from asking.
	MonitorOnly bool `yaml:"monitor_only"`
}

// PrometheusQueries are PromQL for what a job uses at an instant.
type PrometheusQueries struct {
	Cores  string `yaml:"cores"`
	Memory string `yaml:"memory"`
	GPU    string `yaml:"gpu"`
	// GPUMemory and GPUMemoryTotal are in bytes, with the labels that GPU has.
	GPUMemory      string `yaml:"gpu_memory"`
	GPUMemoryTotal string `yaml:"gpu_memory_total"`
}

// Check refuses a query that would read all jobs for each one.
func (q *PrometheusQueries) Check() error {
	for _, query := range []string{q.Cores, q.Memory, q.GPU, q.GPUMemory, q.GPUMemoryTotal} {
		if query != "" && !strings.Contains(query, "$ids") {
			return errors.New(`each query must pick its jobs with $ids, as in my_metric{jobid=~"$ids"}`)
		}
	}
	return nil
}

var (
	labelName     = text.Pattern(`^[A-Za-z_]\w*$`)
	labelMatchers = text.Pattern(`^(\s*[A-Za-z_]\w*\s*(=|!=|=~|!~)\s*"([^"\\]|\\.)*"\s*(,|$))+$`)
)

// Check refuses settings that could give no figure.
func (c *Prometheus) Check() error {
	for _, name := range c.Exporters {
		if !slices.Contains(Exporters, name) {
			return fmt.Errorf("exporters has %q; choose from %s", text.Clip(name, 40), strings.Join(Exporters, ", "))
		}
	}
	hasQueries := len(c.Exporters) > 0 || c.Queries != PrometheusQueries{}
	switch {
	case c.URL == "" && hasQueries:
		return errors.New("url is missing; set it to an address such as http://prometheus:9090")
	case c.URL != "" && !hasQueries:
		return fmt.Errorf("set exporters to those that you run, out of %s; or write queries", strings.Join(Exporters, ", "))
	case strings.ContainsAny(c.URL, "@?#"):
		return errors.New("url must be a plain address; put a password or token in token_file")
	case c.User != "" && c.TokenFile == "":
		return errors.New("user needs token_file, which then holds its password")
	case c.NodeLabel != "" && !labelName().MatchString(c.NodeLabel):
		return errors.New("node_label must be a label's name, such as hostname")
	case c.Selector != "" && !labelMatchers().MatchString(c.Selector):
		return errors.New(`selector must be label matchers without braces, such as job="nodes", site="north"`)
	case c.Timeout > 2*time.Minute:
		return errors.New("timeout must be at most 2m, since a pass waits for it")
	}
	return checkURL("url", c.URL, "http://prometheus:9090")
}
