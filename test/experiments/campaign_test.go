package experiments

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var (
	length   = flag.Duration("length", 30*time.Minute, "of the campaign's faults")
	onSQLite = flag.Bool("sqlite", false, "run the campaign on SQLite, in place of Redis")
)

// BenchmarkCampaign enforces under faults, and counts the harm done.
func BenchmarkCampaign(b *testing.B) {
	s := newSite(b)
	// go test's own -timeout does not cover benchmarks.
	defer time.AfterFunc(*length+15*time.Minute, func() { panic("the campaign hangs") }).Stop()
	owners := &owners{site: s, handled: map[string]handling{}}
	ctx, stop := context.WithTimeout(b.Context(), *length)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	var memory []float64
	background.Go(func() { memory = s.steady.watchMemory(ctx) })
	background.Go(func() { owners.work(ctx, rand.New(rand.NewPCG(*seed, 1))) })
	struck := s.injectFaults(ctx, rand.New(rand.NewPCG(*seed, 2)))
	background.Wait()
	tasks := owners.collect()

	t := count(tasks)
	fmt.Printf("\n%d jobs in %s, seed %d: %d restarted, %d kept by their owner, %d cancelled\n", len(tasks), *length, *seed, t.restarts, t.kept, t.cancelled)
	for _, name := range slices.Sorted(maps.Keys(struck)) {
		fmt.Printf("%-22s %3d, of which %d in the middle of a restart\n", name, struck[name].all, struck[name].aimed)
	}
	fmt.Printf("%d jobs were sent more than one stop; the longest restart took %s\n", t.repeated, t.longestRestart.Round(time.Second))
	fmt.Printf("of the jobs that were left held, their owners removed %d that had finished, and released %d\n", t.handled[removed], t.handled[released])
	t.assertNoHarm(b)
	early, late := quarter(memory, 1), quarter(memory, 3)
	fmt.Printf("the replica that lived throughout made %d of the stops; its memory by quarters was %.1f, %.1f, %.1f and %.1f MB\n",
		s.stopsBy(s.steady), quarter(memory, 0), early, quarter(memory, 2), late)

	// The first quarter is spent warming up.
	assert.LessOrEqual(b, late, 1.1*early, "memory must stay flat")
	assert.True(b, s.steady.alive(), "the long-lived replica ended")
	minutes := int(length.Minutes())
	assert.GreaterOrEqual(b, t.restarts, max(minutes, 3), "too few restarts to mean anything")
	assert.GreaterOrEqual(b, t.kept, max(minutes/10, 1), "too few answers to mean anything")
	for _, f := range s.faults() {
		assert.GreaterOrEqual(b, struck[f.name].all, max(minutes/6, 1), "too few to mean anything: %s", f.name)
	}
	b.ReportMetric(0, "ns/op")
}

// quarter returns the median of a quarter of the samples, counted from 0.
func quarter(samples []float64, which int) float64 {
	return percentile(samples[which*len(samples)/4:(which+1)*len(samples)/4], 50)
}

// percentile goes by the nearest rank.
func percentile(values []float64, percent int) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[(percent*len(values)+99)/100-1]
}
