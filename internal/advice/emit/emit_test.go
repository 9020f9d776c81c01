package emit

import (
	"regexp"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
)

func TestAProfileIsInTheFormThatItsReleaseReads(t *testing.T) {
	rules := []Rule{{Name: "on", Cores: 2, Mem: 50 * job.GiB, MaxMem: 128 * job.GiB}, {Name: "call", Time: 5400}}
	for want, isSnakemake8 := range map[string]bool{
		`{"set-threads": ["on=2"], "set-resources": ["call:runtime=90", "on:mem_mb=51200", "on:mem_mb_per_cpu=25600"]}`: false,
		`{"retries": 2, "set-threads": {"on": 2}, "set-resources": {"call": {"runtime": "attempt * 90"},
			"on": {"mem_mb": "min(attempt * 51200, 131072)", "mem_mb_per_cpu": "min(attempt * 25600, 65536)"}}}`: true,
	} {
		rules[0].IsSnakemake8 = isSnakemake8
		file, err := File(job.Snakemake, rules)
		require.NoError(t, err)
		read, err := yaml.YAMLToJSON([]byte(file))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(read))
		assert.NotRegexp(t, `(?m)^ +on:`, file, "Python's YAML takes a bare on for true")
	}
}

func TestASelectorMatchesOnlyItsProcess(t *testing.T) {
	matches := regexp.MustCompile("^" + selector("NFCORE_RNASEQ_STAR_ALIGN") + "$").MatchString
	assert.True(t, matches("NFCORE_RNASEQ:STAR_ALIGN"))
	assert.False(t, matches("NFCORE_RNASEQ:STAR_ALIGN_IGENOMES"))
}

func TestFewerThreadsKeepTheMemory(t *testing.T) {
	p := job.Pipeline{Engine: job.Snakemake, Rule: "map"}
	r := advice.Recommendation{Recommended: job.Recommended{Cores: 2}, Job: job.Job{Cores: 16, Mem: 32 * job.GiB}}
	assert.Equal(t, &Rule{Name: "map", Cores: 2, Mem: 32 * job.GiB}, RuleOf(p, &r))
	r.Job.Nodes = []string{"n1", "n2"}
	assert.Nil(t, RuleOf(p, &r), "the cores of several nodes are no threads")
}

func TestANameFromAServerIsCheckedAgain(t *testing.T) {
	_, err := File(job.Nextflow, []Rule{{Name: "a' { } //", Cores: 1}})
	require.ErrorContains(t, err, "cannot be the name")
	_, err = File(job.Nextflow, []Rule{{Name: "A", Cores: 1}, {Name: "A", Cores: 2}})
	require.ErrorContains(t, err, "choose one, with --user or -M")
}
