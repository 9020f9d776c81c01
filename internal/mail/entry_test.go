package mail

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

func TestUseAboveTheRequestIsNoNegativeAmount(t *testing.T) {
	standard, strict := &Renderer{}, &Renderer{Policy: config.Strict}
	over := typical(job.MemOver)
	assert.Equal(t, "none: it went 512 MiB over", standard.entry(over, time.Now()).Unused)
	assert.Equal(t, "none: it wanted 1 core more", standard.entry(typical(job.CPUOver), time.Now()).Unused)
	over.Job.State = job.OutOfMemory
	assert.Equal(t, ranOut, strict.entry(over, time.Now()).Unused)
}

func TestAJobThatPassedItsCPUTimeIsToldOfThatLimit(t *testing.T) {
	a := typical(job.TimeOut)
	a.Job.TimeLimit, a.Job.CPULimit = 10*3600, a.Job.CPU.Value
	a.Advice = job.Advice{Kind: job.TimeOut, SuggestedCPUTime: 3 * 3600}
	e := (&Renderer{}).entry(a, time.Now())
	assert.Contains(t, e.Facts, fact{"CPU time limit", "2 h"})
	assert.Contains(t, e.Facts, fact{"Suggested", "3 h"})
}
