package predict

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/bench"
	"jobcoach/internal/testutil/jobtest"
)

func TestScoresFollowTheirDefinitions(t *testing.T) {
	hours := []time.Duration{2, 4, 1, 12, 5}
	var p Replay
	for _, j := range jobtest.Daily(5, func(day int, j *job.Job) {
		j.TimeLimit, j.Cores, j.MemPeak = 10*hour, 1+day, 0
		jobtest.Took(j, hours[day]*time.Hour, 1)
	}) {
		if j.ID == "5" {
			j.State = job.Failed
		}
		p.Add(j)
	}
	results := p.Backtest(0)
	require.Nil(t, results[Memory])
	assert.Equal(t, 4, results[Time].N)
	assert.Equal(t, 0.25, results[Time].Overran)
	// The mean of two suggests 10, 2, 3 and 2.5 hours. The second job is short, and the last overran.
	meanOfTwo := results[Time].Baselines[3]
	assert.Equal(t, "mean 2", meanOfTwo.Name)
	assert.Equal(t, 0.25, meanOfTwo.Short)
	assert.InDelta(t, 4.0*2/(2*1+4*2+1*3+12*4), meanOfTwo.ShortWeighted, 1e-9)
	assert.InDelta(t, 7.0*3/(8*1+6*2+9*3), meanOfTwo.WasteRemoved, 1e-9)
	assert.InDelta(t, (0.2+0.5+1.0/3+2.5/12)/4, meanOfTwo.Accuracy, 1e-9)
}

func replayOf(jobs, users int) *Replay {
	var p Replay
	for j := range jobtest.Cluster(jobs, users) {
		p.Add(j)
	}
	return &p
}

func TestRegularJobsLoseMostWasteAndRarelyFallShort(t *testing.T) {
	for of, r := range replayOf(2000, 10).Backtest(0) {
		assert.Less(t, r.Short, 0.01, of)
		assert.Greater(t, r.WasteRemoved, 0.5, of)
	}
}

func TestFittingLearnsARiskThatRisesWithItsFeature(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	examples := make([]example, 2000)
	for i := range examples {
		examples[i].features[0], examples[i].features[risingFeatures], examples[i].weight = float64(i%2), 1, 1
		if random.Float64() < 0.1+0.4*float64(i%2) {
			examples[i].short = 1
		}
	}
	n := fit(examples, 300, random)
	assert.InDelta(t, 0.1, n.risk(&examples[0].features, &features{}, allUnits), 0.04)
	assert.InDelta(t, 0.5, n.risk(&examples[1].features, &features{}, allUnits), 0.04)
}

func TestTheShippedWeightsNeverLowerARiskAsItsFeaturesRise(t *testing.T) {
	for u := range units {
		assert.GreaterOrEqual(t, trained[units][u], 0.0)
		for _, weight := range trained[u][:risingFeatures] {
			assert.GreaterOrEqual(t, weight, 0.0)
		}
	}
}

func BenchmarkBacktest(b *testing.B) {
	bench.SizesWithPeak(b, 60_000, func(b *testing.B, jobs int) {
		for b.Loop() {
			replayOf(jobs, 50).Backtest(0)
		}
	})
}
