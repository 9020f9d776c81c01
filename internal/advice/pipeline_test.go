package advice

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/jobtest"
)

func TestAGeneratedScriptGetsNoEdits(t *testing.T) {
	const source = "#!/bin/sh\n# properties = {\"type\": \"single\", \"rule\": \"map\"}\npython3 -m snakemake --mode 2\n"
	r := evaluate(Policy{}, jobtest.Run(1, jobtest.March), nil, source)
	assert.Empty(t, r.Edits)
	assert.Contains(t, strings.Join(r.Notes, " "), "Snakemake's rule map: threads: 2, mem_mb=4096")
}

func TestARuleKeepsItsMemoryWhileItsOtherJobsRun(t *testing.T) {
	runs := jobtest.Daily(3, func(day int, j *job.Job) { j.Name = fmt.Sprintf("nf-ALIGN_(%c)", 'a'+day) })
	assert.Equal(t, 5*gib, evaluate(Policy{}, runs[0], runs, "").Mem)
	runs[2].State, runs[2].End = job.Running, time.Time{}
	assert.Zero(t, evaluate(Policy{}, runs[0], runs, "").Mem)
}

func TestRulesWithNumbersInTheirNamesStayApart(t *testing.T) {
	runs := jobtest.Daily(2, func(day int, j *job.Job) {
		j.Name = fmt.Sprintf("snakejob.step%d.%d.sh", day, day)
		j.MemPeak = job.Bytes(1+20*day) * gib
	})
	assert.Equal(t, 2*gib, evaluate(Policy{}, runs[0], runs, "").Mem)
}

func TestABundleFitsItsTimeLimit(t *testing.T) {
	flood := func(count int, limit job.Seconds) (runs []job.Job) {
		for i := range count {
			j := jobtest.Run(i+1, jobtest.March)
			j.ID, j.TimeLimit = fmt.Sprint("7_", i), limit
			jobtest.Took(&j, 10*time.Second, 1)
			runs = append(runs, j)
		}
		return runs
	}
	r := last(flood(200, 60))
	assert.Equal(t, job.Bundle{Jobs: 200, Mean: 10, Size: 50}, r.Bundle)
	assert.Equal(t, job.Seconds(900), r.Time)
	assert.NotContains(t, fmt.Sprint(r.Advice()), job.TimeOut)
	assert.Zero(t, last(flood(99, 60)).Bundle)

	runs := flood(200, 60)
	short := Policy{Site: &site.Site{Limits: site.Limits{Queues: map[string]site.Queue{"short": {MaxTime: 5 * time.Minute}}}}}
	assert.Zero(t, evaluate(short, runs[0], runs, "").Bundle)
}

func TestAnotherClustersLimitsDoNotHold(t *testing.T) {
	p := Policy{SiteCluster: "elm", Site: &site.Site{Limits: site.Limits{Queues: map[string]site.Queue{"short": {MinCores: 8}}}}}
	j := jobtest.Run(1, jobtest.March)
	assert.Equal(t, 8, evaluate(p, j, nil, "").Cores)
	j.Cluster = "oak"
	assert.Equal(t, 2, evaluate(p, j, nil, "").Cores)
}
