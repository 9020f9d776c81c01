package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPrometheusSettingsThatCannotWorkAreNamed(t *testing.T) {
	const url = "http://prometheus:9090"
	dcgm := []string{"dcgm"}
	for want, c := range map[string]Prometheus{
		"url is missing":         {Exporters: dcgm},
		"set exporters":          {URL: url},
		`exporters has "nvidia"`: {URL: url, Exporters: []string{"nvidia"}},
		"plain address":          {URL: "http://me:hunter2@prometheus", Exporters: dcgm},
		"user needs token_file":  {URL: url, Exporters: dcgm, User: "me"},
		"node_label":             {URL: url, Exporters: dcgm, NodeLabel: "host name"},
		"without braces":         {URL: url, Exporters: dcgm, Selector: `{job="nodes"}`},
	} {
		err := c.Check()
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
	assert.NoError(t, (&Prometheus{URL: url, Exporters: dcgm, Selector: `job="GPU nodes", site=~"a|b"`}).Check())
	assert.ErrorContains(t, (&PrometheusQueries{GPU: "up"}).Check(), "$ids")
}
