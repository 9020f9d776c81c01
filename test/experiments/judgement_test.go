// Package experiments holds the long runs on real Slurm, as benchmarks: docs/testing.md lists them.
//
// BenchmarkJudgement repeats the experiment of Piyoungkorn et al. (ISGC 2019):
// sixty jobs of six real programs, of which a third ask for too few cores and a
// third for too many. It needs root, the Slurm sandbox and the programs:
//
//	go test ./test/experiments -run '^$' -bench Judgement -benchtime 1x -timeout 30m
//
// An agent knows jobs by number, so no other sandbox on the machine may run
// jobs with the same numbers meanwhile.
package experiments

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/store/backend"
)

// outcome is what was measured of a trial.
type outcome struct {
	trial
	id string
	// load is the scheduler's mean, and used and wanted are the agent's.
	load, used, wanted float64
	// peak is jobcoach's own measure, shown to explain its verdict.
	peak float64
	// threads is the most that were seen at once, without the launcher's.
	threads int
	alert   verdict
}

// tolerance is the paper's, for the mean load.
const tolerance = 0.2

var methods = []struct {
	name  string
	judge func(outcome) verdict
}{
	{"jobcoach", func(o outcome) verdict { return o.alert }},
	{"by-load", func(o outcome) verdict { return compare(o.load, o.cores, tolerance) }},
	// A machine with fewer real cores than its jobs want caps their load. This is
	// the load that they would have on a node to themselves.
	{"by-wanted", func(o outcome) verdict { return compare(o.wanted, o.cores, tolerance) }},
	{"by-threads", func(o outcome) verdict { return compare(float64(o.threads), o.cores, 0) }},
}

// BenchmarkJudgement reports how many of the sixty jobs each method judges rightly.
func BenchmarkJudgement(b *testing.B) {
	var commands []string
	for _, p := range programs {
		commands = append(commands, p.commands...)
	}
	requireTools(b, commands...)
	c, trials := newCluster(b), plan()
	c.preparePrograms()
	c.watch()
	ids := c.run(trials)
	outcomes := make([]outcome, len(trials))
	for i, id := range ids {
		outcomes[i] = outcome{trial: trials[i], id: id, load: c.load(id), alert: right}
	}
	alerts := c.alerts()
	db, err := backend.Open(b.Context(), filepath.Join(c.admin, "jobcoach.db"))
	require.NoError(b, err)
	defer db.Close()
	timelines, err := db.Timelines(b.Context(), ids)
	require.NoError(b, err)
	for i, id := range ids {
		require.Len(b, timelines[id], 1, "the timelines of job %s", id)
		outcomes[i].read(timelines[id][0])
		if said, ok := alerts[id]; ok {
			outcomes[i].alert = said
		}
	}
	report(b, outcomes)
}

// alerts makes one pass of the monitor, and returns what it says of cores.
func (c *cluster) alerts() map[string]verdict {
	meaning := map[job.Kind]verdict{job.CPUOver: tooFew, job.CPUUnder: tooMany, job.CPUSerial: tooMany}
	said := map[string]verdict{}
	for line := range strings.Lines(c.must(c.jobcoach("monitor", "--once", "--format", "json"))) {
		var alert struct {
			Job  string
			Kind job.Kind
		}
		require.NoError(c.b, json.Unmarshal([]byte(line), &alert))
		if v, ok := meaning[alert.Kind]; ok {
			said[alert.Job] = v
		}
	}
	return said
}

func (o *outcome) read(t job.Timeline) {
	var span job.Seconds
	for _, p := range t.Points {
		span += p.Span
	}
	for _, p := range t.Points {
		share := float64(p.Span / span)
		o.used, o.wanted, o.threads = o.used+share*p.Used, o.wanted+share*p.Wanted, max(o.threads, p.Threads-o.launcher)
	}
	whole := job.Job{Elapsed: job.Some(span)}
	o.peak, _ = whole.WithTimelines([]job.Timeline{t}, t.Points[0].End).Need()
}

// report prints its table, since the log of a benchmark is cut at ten lines.
func report(b *testing.B, outcomes []outcome) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "job\tprogram\tstart\twidth\tcores\tload\tused\twanted\tpeak\tthreads\ttruth")
	for _, m := range methods {
		fmt.Fprint(table, "\t", m.name)
	}
	all, slow, slowJobs := map[string]int{}, map[string]int{}, 0
	for _, o := range outcomes {
		fmt.Fprintf(table, "\n%s\t%s\t%s\t%d\t%d\t%.2f\t%.2f\t%.2f\t%.2f\t%d\t%s",
			o.id, o.name, o.start, o.width, o.cores, o.load, o.used, o.wanted, o.peak, o.threads, o.truth())
		isSlow := o.start != "prompt"
		if isSlow {
			slowJobs++
		}
		for _, m := range methods {
			if said := m.judge(o); said != o.truth() {
				fmt.Fprint(table, "\tWRONG:", said)
				continue
			}
			fmt.Fprint(table, "\tok")
			all[m.name]++
			if isSlow {
				slow[m.name]++
			}
		}
	}
	fmt.Fprintln(table)
	require.NoError(b, table.Flush())
	for _, m := range methods {
		fmt.Printf("%-10s  %2d of %d right; %2d of the %d with a slow start\n", m.name, all[m.name], len(outcomes), slow[m.name], slowJobs)
		b.ReportMetric(float64(all[m.name]), m.name+"/60")
	}
	b.ReportMetric(0, "ns/op")
}
