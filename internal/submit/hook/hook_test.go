package hook

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAllocationBecomesTheSbatchThatAsksForTheSame(t *testing.T) {
	for _, c := range []struct{ client, options, command, args, source string }{
		{"srun", "-l -c 8 --mpi pmix --mem=4 -W 5 -o none --part gpu", "gzip a", "-c 8 --mem=4 --part gpu", "srun -l -c 8 --mpi pmix --mem=4 -W 5 -o none --part gpu gzip a"},
		{"srun", "-n4 --pty", "/bin/bash -l", "-n4", `"$@"`},
		{"srun", "-n4 --", "bash run.sh", "-n4", "srun -n4 -- bash run.sh"},
		{"srun", "--jobid=7 -c8", "gzip a", "", ""},
		{"srun", "-n1 a : -n2", "b", "", ""},
		{"salloc", "-N2 --no-shell", "", "-N2", `"$@"`},
		{"salloc", "-n 4 mpirun -np 4 ./fit", "", "-n 4", "mpirun -np 4 ./fit"},
		{"salloc", "-n 4 --of-a-plugin value ./fit", "", "-n 4", `"$@"`},
		{"salloc", "-n4", "mpirun ./fit", "-n4", "mpirun ./fit"},
	} {
		sub := fromAllocation(c.client, strings.Fields(c.options+" "+c.command), len(strings.Fields(c.command)))
		assert.Equal(t, []string{c.args, c.source}, []string{strings.Join(sub.Args, " "), string(sub.Source)}, c.options)
	}
}

func jobSubmitAnswer(t *testing.T, settings, request string) (string, error) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("c.yaml", []byte("wrapper: {deadline: 1m}\n"+settings), 0o600))
	var out strings.Builder
	err := Call{configFile: "c.yaml"}.answer(&out, "sbatch", func(g gate) (string, error) { return g.jobSubmit(strings.NewReader(request)) })
	return out.String(), err
}

func TestJobSubmitJudgesTheRequestThatTheJobGot(t *testing.T) {
	const settings = "lint: {reject: [memory-without-unit, serial-on-many-cores, gpu-not-requested, missing-program, conflicting-options]}"
	const unset = "cpus_per_task=65534 min_nodes=4294967294 time_limit=4294967294.0 "
	for name, c := range map[string]struct{ fields, script, rule string }{
		"a slip":                   {unset + "min_mem_per_node=4", "#SBATCH --mem=4\n./fit", "memory-without-unit"},
		"the command line fixes":   {unset + "min_mem_per_node=4096", "#SBATCH --mem=4\n./fit", ""},
		"the command line wastes":  {"cpus_per_task=8", "gzip a", "serial-on-many-cores"},
		"no GPU":                   {unset, "#SBATCH -t 60\npmemd.cuda -i in", "gpu-not-requested"},
		"a GPU by an option":       {"tres_per_node=gres:gpu:a100:2", "#SBATCH -t 60\npmemd.cuda -i in", ""},
		"more GPUs by an option":   {"tres_per_job=gres/gpu=2", "#SBATCH --gpus=1\npmemd.cuda -i in", ""},
		"no path is looked at":     {unset, "/no/such/program", ""},
		"a rule that only advises": {unset, "set -e\n#SBATCH -t 5\n./fit", ""},
		"a comment overrides":      {"min_mem_per_node=4", "#SBATCH --mem=4\n# jobcoach disable=memory-without-unit\n./fit", ""},
	} {
		t.Run(name, func(t *testing.T) {
			answer, err := jobSubmitAnswer(t, settings, strings.Join(append(strings.Fields(c.fields), "script=#!/bin/bash\n"+c.script), "\x00"))
			require.NoError(t, err)
			if c.rule == "" {
				assert.Equal(t, "accepted\n", answer)
			} else {
				assert.Regexp(t, `(?s)^rejected\n.*this site rejects `+c.rule, answer)
			}
		})
	}
}

func TestBrokenSettingsRejectNothing(t *testing.T) {
	answer, err := jobSubmitAnswer(t, "lint: {reject: [memory-without-unit], disable: [nonsense]}", "script=#!/bin/sh\n#SBATCH --mem=4\ntrue")
	require.ErrorContains(t, err, "c.yaml:2")
	assert.Empty(t, answer)
}

func TestGPUsIn(t *testing.T) {
	for tres, want := range map[string]int{"gres:gpu:2": 2, "gres/gpu=3": 3, "gres/gpu:a100": 1, "gres:gpu": 1, "gres:gpu:1g.5gb:4,gres:nic:1": 4, "gres:shard:2": 0} {
		assert.Equal(t, want, gpusIn(tres), tres)
	}
}
