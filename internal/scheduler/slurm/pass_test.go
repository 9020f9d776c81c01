package slurm

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/testutil/bench"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// crowd prints what Slurm would for many running jobs, of which one in ten is idle.
type crowd struct {
	size       int
	begun, now time.Time
	calls      int
	printing   time.Duration
}

func clock(minutes int) string {
	return fmt.Sprintf("%d-%02d:%02d:00", minutes/1440, minutes/60%24, minutes%60)
}

func (c *crowd) run(_ context.Context, call proc.Command) (proc.Output, error) {
	c.calls++
	defer func(since time.Time) { c.printing += time.Since(since) }(time.Now())
	args, start := strings.Join(call.Args, " "), fmt.Sprint(c.begun.Unix())
	elapsed := int(c.now.Sub(c.begun).Minutes())
	_, list, _ := strings.Cut(args, "--jobs=")
	list, _, _ = strings.Cut(list, " ")
	var out strings.Builder
	add := func(row record, fields []string, delimiter string) {
		out.WriteString(printed([]record{row}, fields, delimiter).Stdout)
	}
	switch {
	case call.Name == "squeue" && strings.Contains(args, "RUNNING"):
		for i := range c.size {
			id := fmt.Sprint(i + 1)
			add(record{
				"JobID": id, "JobArrayID": id, "UserName": fmt.Sprint("user", i%500), "Account": "lab", "Partition": "batch", "State": "RUNNING",
				"StartTime": start, "TimeUsed": clock(elapsed), "TimeLimit": "2-00:00:00", "NumCPUs": "16", "NumTasks": "1",
				"cpus-per-task": "16", "MinMemory": "8192M", "tres-alloc": "cpu=16,mem=8192M,node=1", "NodeList": fmt.Sprint("n", i/4),
				"BatchFlag": "1", "Requeue": "1", "Name": "simulation-" + id,
			}, queueFields, testDelimiter)
		}
	case call.Name == "sdiag":
		return sdiagAt(c.now), nil
	case call.Name == "sinfo":
		for i := range c.size / 4 {
			fmt.Fprintf(&out, "n%d|64|256000|1.0|\n", i)
		}
	case call.Name == "sstat":
		for id := range strings.SplitSeq(list, ",") {
			load := map[bool]int{true: 1, false: 16}[strings.HasSuffix(id, "0")]
			add(record{"JobID": id + ".batch", "NTasks": "1", "MaxRSS": "4000000K",
				"TRESUsageInTot": "cpu=" + clock(load*elapsed) + ",mem=4000000K"}, sstatFields, "|")
		}
	case call.Name == "sacct" && list != "":
		for id := range strings.SplitSeq(list, ",") {
			for _, step := range []string{id, id + ".batch"} {
				add(record{"JobID": step, "JobIDRaw": step, "State": "RUNNING", "Start": start, "NodeList": "n1", "AllocTRES": "cpu=16,mem=8192M,node=1"}, accountingFields, testDelimiter)
			}
		}
	}
	return proc.Output{Stdout: out.String()}, nil
}

// report stores a timeline of eight points for each job.
func (c *crowd) report(b *testing.B, kept store.Store) {
	const points = 8
	span := c.now.Sub(c.begun) / points
	for first := 0; first < c.size; first += 100 {
		var batch store.Batch
		for id := first + 1; id <= first+100; id++ {
			line, load := job.Timeline{Job: fmt.Sprint(id), Node: "n1"}, map[bool]float64{true: 1, false: 16}[id%10 == 0]
			for i := range time.Duration(points) {
				line.Points = append(line.Points, job.Point{
					End: c.begun.Add((i + 1) * span), Span: job.Seconds(span.Seconds()), Used: load, Wanted: load, Threads: 18, Mem: job.GiB, Program: "gmx",
				})
			}
			batch.Timelines = append(batch.Timelines, line)
		}
		require.NoError(b, kept.Apply(b.Context(), batch))
	}
}

// BenchmarkPass times the monitor, this package's parsing and a store on disk.
// own-ms leaves out the time spent in printing Slurm's part.
func BenchmarkPass(b *testing.B) {
	for name, agents := range map[string]bool{"sstat": false, "agents": true} {
		b.Run(name, func(b *testing.B) {
			bench.SizesWithPeak(b, 10_000, func(b *testing.B, size int) { benchmarkPass(b, size, agents) })
		})
	}
}

func benchmarkPass(b *testing.B, size int, agents bool, options ...func(*crowd, *monitor.Monitor)) {
	kept, err := backend.Open(b.Context(), filepath.Join(b.TempDir(), "store.db"))
	require.NoError(b, err)
	defer kept.Close()
	c := &crowd{size: size, begun: time.Date(2026, 3, 4, 9, 0, 0, 0, time.UTC)}
	c.now = c.begun.Add(3 * time.Hour)
	alerts := 0
	m := monitor.Monitor{
		Store: kept, Observer: &Cluster{runner: c.run, delimiter: func() string { return testDelimiter }}, Controller: &scheduler.DryRun{},
		OnAlert: func(job.Alert) { alerts++ }, Logger: logging.Plain(func(err error) {
			// The crowd has no scripts.
			require.ErrorIs(b, err, scheduler.ErrUnknownJob)
		}),
	}
	for _, option := range options {
		option(c, &m)
	}
	var total, worst time.Duration
	passes := 0
	for b.Loop() {
		c.now, c.printing = c.now.Add(5*time.Minute), 0
		if agents {
			c.report(b, kept)
		}
		begun := time.Now()
		require.NoError(b, m.Pass(b.Context(), begun))
		own := time.Since(begun) - c.printing
		total, worst, passes = total+own, max(worst, own), passes+1
	}
	if passes > 1 {
		require.Equal(b, size/10, alerts)
	}
	b.ReportMetric(float64(total.Milliseconds())/float64(passes), "own-ms")
	b.ReportMetric(float64(worst.Milliseconds()), "worst-own-ms")
	b.ReportMetric(float64(c.calls)/float64(passes), "calls")
}
