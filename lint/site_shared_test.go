package lint

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config/yamlfile"
)

const sharedSite = `
queues: {q: {default: true, nodes: {cores: 32, mem: 128G, gpus: 4}}, whole: {whole_nodes: true, nodes: {cores: 32}}}
qos: {normal: {}, small: {per_user: {cores: 20, gpus: 2}}, pool: {together: {cores: 200}}}
accounts: {physics: {running_core_hours: 100}, lab: {parent: faculty}, faculty: {together: {cores: 48}}}
users:
  alice: {account: physics, accounts: {physics: {default_qos: normal}}}
  bob: {account: arts, accounts: {arts: {default_qos: small}}}
  carol: {account: arts, accounts: {arts: {default_qos: normal, running_core_hours: 10, together: {mem: 64G}}}}
`

func TestAJobThatExceedsASharedLimitAloneNeverStarts(t *testing.T) {
	var site Site
	require.NoError(t, yamlfile.Parse("site.yaml", sharedSite, &site))
	// Each case has a user, their options, and a part of the one finding, or "" for none.
	for _, c := range [][3]string{
		{"", "-q small -n 24", "asks for 24 cores, and the running jobs of one user under QOS small may hold only 20 cores together, so it never starts"},
		{"", "-q small -n 20", ""},
		{"", "-q small --exclusive", "whole nodes count as 32 cores"},
		{"", "-q small --gres=gpu:3 -N 1", "may hold only 2 GPUs"},
		{"", "-n 24", ""},
		{"bob", "-n 24", "one user under QOS small"},
		{"bob", "-n 24 -q normal", ""},
		{"", "-A lab -q normal -n 64", "account faculty may hold only 48 cores"},
		{"", "-A lab -q pool -n 64", ""},
		{"carol", "--mem=100G", "user carol in account arts may hold only 64 GiB of memory"},

		{"alice", "-n 20 -t 6:00:00", "account physics may hold only 100 core-hours"},
		{"dave", "-n 20 -t 6:00:00", ""},
		{"alice", "-A arts -n 20 -t 6:00:00", ""},
		{"carol", "-n 4 -t 3:00:00", "user carol in account arts may hold only 10 core-hours"},
		{"alice", "--exclusive -t 4:00:00", "whole nodes of 32 cores in all for 4 h count as 128 core-hours"},
		{"alice", "-p whole -N 2 -t 2:00:00", "count as 128 core-hours"},
		{"alice", "--exclusive -t 3:00:00", ""},
		{"alice", "--exclusive=user -t 4:00:00", ""},
	} {
		report, err := Check("job.sh", []byte("#!/bin/bash\n#SBATCH "+c[1]+"\nsrun ./run\n"), Options{Site: &site, User: c[0]})
		require.NoError(t, err)
		var got []string
		for _, f := range report.Findings {
			if f.Rule == "site-limit" || f.Rule == "running-time-cap" {
				got = append(got, f.Message)
			}
		}
		assert.Len(t, got, min(len(c[2]), 1), c[1])
		assert.Contains(t, strings.Join(got, "\n"), c[2], c[1])
	}
}
