package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/lint"
)

type finding struct{ Rule, Severity, Message, Fix string }

func (p *person) lint(args ...string) (lint.Request, []finding) {
	var out struct {
		Files []struct {
			Request  lint.Request
			Findings []finding
		}
	}
	r := p.run(append([]string{"jobcoach", "lint", "--format", "json"}, args...)...)
	require.NoError(p.t, json.Unmarshal([]byte(r.stdout), &out), r.stderr)
	if len(out.Files) == 0 {
		return lint.Request{}, []finding{{Severity: "error", Message: r.stderr}}
	}
	return out.Files[0].Request, out.Files[0].Findings
}

func isRefusal(f finding) bool { return f.Severity == "error" && f.Rule != "missing-program" }

func TestDirectiveCasesAgainstRealSbatch(t *testing.T) {
	alice := onCluster(t, "alice")
	cases, err := os.ReadFile("../../lint/testdata/directives/slurm.jsonl")
	require.NoError(t, err)
	plain, isCaptured := alice.env, strings.Contains(alice.must("sinfo", "--version"), " 22.05")
	for line := range strings.Lines(string(cases)) {
		var c struct {
			ID       string
			Script   *string
			Args     []string
			Env      map[string]string
			Accepted bool
		}
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		if c.Script == nil {
			continue
		}
		alice.env = slices.Clone(plain)
		for name, value := range c.Env {
			alice.env = append(alice.env, name+"="+value)
		}
		alice.write("job.sh", *c.Script)
		submitted := alice.run(slices.Concat([]string{"/usr/bin/sbatch", "--hold", "--parsable"}, c.Args, []string{"job.sh"})...)
		// The cases were captured on 22.05. Another release is its own judge.
		if isCaptured {
			require.Equal(t, c.Accepted, submitted.status == 0, "%s: %s", c.ID, submitted.stderr)
		}
		request, findings := alice.lint(append([]string{"--scheduler", "slurm", "job.sh", "--"}, c.Args...)...)
		if submitted.status != 0 {
			// With the cluster's limits, all is foreseen but what only accounting or slurm.conf knows.
			unforeseen := []string{"account-not-mine", "constraint-unknown", "array-over-max", "partition-list-one-too-short"}
			assert.Equal(t, !slices.Contains(unforeseen, c.ID), slices.ContainsFunc(findings, isRefusal), "%s: %s", c.ID, submitted.stderr)
			continue
		}
		if !c.Accepted {
			assert.False(t, slices.ContainsFunc(findings, isRefusal), "%s is now accepted: %v", c.ID, findings)
		}
		id := strings.TrimSpace(submitted.stdout)
		if request.Cores > 0 && c.ID != "nodes-range" {
			assert.Equal(t, fmt.Sprint(request.Cores), alice.field(id, "NumCPUs"), c.ID)
		}
		if request.Name != "" {
			assert.Equal(t, request.Name, alice.field(id, "Name"), c.ID)
		}
	}
}

func TestLintSeesWithTheUsersOwnRights(t *testing.T) {
	alice := onCluster(t, "alice")
	require.NoError(t, os.Mkdir(filepath.Join(alice.home, "closed"), 0o700))
	require.NoError(t, os.Mkdir(filepath.Join(alice.home, "theirs"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(alice.home, "secret"), nil, 0o600))
	held := alice.submit("true", "--hold")
	alice.write("job.sh", "#!/bin/bash\n#SBATCH -o theirs/log -t 3-0 -d afterok:"+held+":60000000\ngzip < secret > theirs/out\nclosed/run\n")

	// A scheduler that answers slowly is taken to know every job.
	var findings []finding
	var said []string
	eventually(t, "an answer on the dependencies", func() bool {
		_, findings = alice.lint("job.sh")
		said = nil
		for _, f := range findings {
			said = append(said, strings.ReplaceAll(f.Message, alice.home+"/", ""))
		}
		return strings.Contains(strings.Join(said, "\n"), "there is no job")
	})
	assert.Equal(t, []string{
		"the job's log cannot be written: you may not write to theirs",
		"queue short allows at most 1 d, and the job asks for 3 d",
		"there is no job 60000000, so this one will not wait for it",
		"you may not read secret", "you may not write to theirs", "you may not enter the folder closed",
	}, said)
	assert.Equal(t, "ask for less, or use a queue that fits: long", findings[1].Fix)
}

func TestWrapperGetsLimitsInTheBackground(t *testing.T) {
	alice := onCluster(t, "alice")
	eventually(t, "the wrapper to know the limits", func() bool {
		return strings.Contains(alice.run("sbatch", "--hold", "--gres=gpu:1", "--wrap", "true").stderr, "queue short has no GPUs")
	})
	alice.write("site.yaml", alice.must("jobcoach", "site"))
	alice.write("job.sh", "#!/bin/bash\n#SBATCH -p gpu --gres=gpu:v100:1\n")
	_, findings := alice.lint("--portable", "--site", "site.yaml", "job.sh")
	require.Len(t, findings, 1)
	assert.Equal(t, "queue gpu has no GPU of type v100, only a100", findings[0].Message)
}
