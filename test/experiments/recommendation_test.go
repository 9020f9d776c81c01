package experiments

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler/accounting"
)

var traceFile = flag.String("trace", "", "a saved history, for Recommendation")

// score is that of jobcoach backtest, for one resource.
type score struct{ jobs, short, waste, removed float64 }

func (s *score) add(asked, used, recommended, weight float64) {
	if asked <= 0 || used <= 0 {
		return
	}
	recommended = min(cmp.Or(recommended, asked), asked)
	s.jobs++
	s.waste += max(asked-used, 0) * weight
	if used <= recommended {
		s.removed += (asked - recommended) * weight
	} else if used <= asked {
		s.short++
	}
}

func (s score) String() string {
	return fmt.Sprintf("%.0f jobs, %.2f%% short, %.0f%% of the waste removed", s.jobs, 100*s.short/max(s.jobs, 1), 100*s.removed/max(s.waste, 1))
}

// BenchmarkRecommendation scores the whole recommendation, where jobcoach backtest scores the predictor
// within it. It takes every tenth of a log's first 60,000 jobs, and has no score of the cluster.
func BenchmarkRecommendation(b *testing.B) {
	const maxJobs, every = 60_000, 10
	file, err := os.Open(*traceFile)
	require.NoError(b, err, "name a log with -trace")
	defer file.Close()
	var jobs []job.Job
	byUser := map[string][]job.Job{}
	require.NoError(b, accounting.Read(file, *traceFile, func(j job.Job) error {
		if len(jobs) < maxJobs && workload.HasRun(&j) && j.User != "" {
			jobs = append(jobs, j)
			byUser[j.User] = append(byUser[j.User], j)
		}
		return nil
	}, func(error) {}))
	for _, own := range byUser {
		slices.SortStableFunc(own, func(x, y job.Job) int { return x.End.Compare(y.End) })
	}

	var seconds, memory score
	for i, j := range jobs {
		if i%every != 0 || j.State != job.Completed {
			continue
		}
		ended, _ := slices.BinarySearchFunc(byUser[j.User], j.Submit, func(past job.Job, t time.Time) int { return past.End.Compare(t) })
		next := job.Job{Name: j.Name, Submit: j.Submit, Cores: j.CoresChosen(), Mem: j.Mem, TimeLimit: j.TimeLimit}
		r := advice.Evaluate(advice.Policy{}, workload.Of(next, byUser[j.User][:ended]), func(job.Job) job.Detail { return job.Detail{} })
		seconds.add(float64(j.TimeLimit), float64(j.Elapsed.Value), float64(r.Time), float64(j.Cores))
		memory.add(float64(j.Mem), float64(j.MemPeak), float64(r.Mem), float64(j.Elapsed.Value))
	}
	fmt.Printf("time: %s\nmemory: %s\n", seconds, memory)
	b.ReportMetric(0, "ns/op")
}
