package experiments

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"
)

// compression makes a second of the run stand for a minute.
const compression = 60

// The policy is standard, with its minutes as seconds.
const gainSettings = `store: jobcoach.db
mail: {url: "file:mail"}
monitor: {mode: enforce, schedule: "@every 5s", min_runtime: 30s, strike_gap: 30s, restart_until: 120s, ignore_node_load: true}
`

// jobSpec is a made-up job. All sleep; needs is the cores that it stands for keeping busy.
type jobSpec struct {
	arrives, lasts time.Duration
	asks, needs    int
}

// generateJobs asks for more than the 96 cores can do while it arrives. One job in four is a
// serial program on 4 to 16 cores. The others are too narrow for the monitor to call idle.
func generateJobs(random *rand.Rand) []jobSpec {
	specs := make([]jobSpec, 80)
	for i := range specs {
		o := jobSpec{arrives: time.Duration(i) * 1500 * time.Millisecond, lasts: time.Duration(30*math.Pow(8, random.Float64())) * time.Second}
		o.asks, o.needs = 4*(1+random.IntN(4)), 1
		if i%4 != 0 {
			o.asks = 1 + random.IntN(3)
			o.needs = o.asks
		}
		specs[i] = o
	}
	return specs
}

// jobResult is an order with the attempts that Slurm made of it.
type jobResult struct {
	jobSpec
	attempts []attempt
}

// BenchmarkGain runs one workload without the monitor and with it.
func BenchmarkGain(b *testing.B) {
	c, specs := newCluster(b), generateJobs(rand.New(rand.NewPCG(*seed, 3)))
	without := c.runJobs(specs)
	c.write("config.yaml", gainSettings)
	c.daemon("monitor")
	with := c.runJobs(specs)

	restarted := func(i int) bool { return len(with[i].attempts) > 1 }
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nseed %d, a second as a minute\twithout\twith\n", *seed)
	row := func(name string, measure func([]jobResult) float64) {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\n", name, measure(without), measure(with))
	}
	for _, group := range []struct {
		name string
		has  func(int) bool
	}{
		{"well-sized", func(i int) bool { return specs[i].asks == specs[i].needs }},
		{"restarted", restarted},
		{"over-sized, not restarted", func(i int) bool { return specs[i].asks > specs[i].needs && !restarted(i) }},
		{"in all", func(int) bool { return true }},
	} {
		minutes := func(jobs []jobResult, of func(jobResult) time.Duration) (values []float64) {
			for i, j := range jobs {
				if group.has(i) {
					values = append(values, compression*of(j).Minutes())
				}
			}
			return values
		}
		name := fmt.Sprintf("%d %s: ", len(minutes(with, jobResult.wait)), group.name)
		row(name+"mean wait, min", func(jobs []jobResult) float64 { return mean(minutes(jobs, jobResult.wait)) })
		row(name+"95th percentile", func(jobs []jobResult) float64 { return percentile(minutes(jobs, jobResult.wait), 95) })
		row(name+"mean time to the result", func(jobs []jobResult) float64 { return mean(minutes(jobs, jobResult.turnaround)) })
	}
	row("reserved core-hours", coreHours(func(_ jobSpec, a attempt) int { return a.cores }))
	row("idle reserved core-hours", coreHours(func(o jobSpec, a attempt) int { return a.cores - o.needs }))
	row("core-hours of work thrown away", coreHours(func(o jobSpec, a attempt) int {
		if a.state == "REQUEUED" {
			return o.needs
		}
		return 0
	}))
	row("makespan, min", makespan)
	require.NoError(b, table.Flush())
	require.True(b, slices.ContainsFunc(with, func(j jobResult) bool { return len(j.attempts) > 1 }), "no job was restarted")
	b.ReportMetric(0, "ns/op")
}

// runJobs submits each order at its time, and returns when all have completed.
func (c *cluster) runJobs(specs []jobSpec) []jobResult {
	begun, ids := time.Now(), make([]string, len(specs))
	for i, o := range specs {
		time.Sleep(time.Until(begun.Add(o.arrives)))
		lasts := fmt.Sprint(o.lasts.Seconds())
		ids[i] = c.must(c.asAlice("sbatch", "--parsable", fmt.Sprint("--cpus-per-task=", o.asks), "--mem=1G",
			fmt.Sprint("--time=", math.Ceil(1.5*o.lasts.Minutes())), "load.sh", lasts, lasts, "0"))
	}
	for queued := ids; len(queued) > 0; time.Sleep(2 * time.Second) {
		var err error
		queued, err = c.queued()
		require.NoError(c.b, err)
		require.Less(c.b, time.Since(begun), 20*time.Minute, "these jobs have not ended: %v", queued)
	}
	accounts, jobs := c.awaitAccounts(0), make([]jobResult, len(specs))
	for i, id := range ids {
		jobs[i] = jobResult{specs[i], accounts[id]}
		require.NotEmpty(c.b, accounts[id], "job %s", id)
		require.Equal(c.b, "COMPLETED", accounts[id][len(accounts[id])-1].state, "job %s", id)
	}
	return jobs
}

func (j jobResult) end() time.Time { return j.attempts[len(j.attempts)-1].end }

func (j jobResult) turnaround() time.Duration { return j.end().Sub(j.attempts[0].submit) }

// wait is all the time that the job did not run, also after a restart.
func (j jobResult) wait() time.Duration {
	wait := j.turnaround()
	for _, a := range j.attempts {
		wait -= a.elapsed()
	}
	return wait
}

func coreHours(cores func(jobSpec, attempt) int) func([]jobResult) float64 {
	return func(jobs []jobResult) (sum float64) {
		for _, j := range jobs {
			for _, a := range j.attempts {
				sum += compression * float64(cores(j.jobSpec, a)) * a.elapsed().Hours()
			}
		}
		return sum
	}
}

func makespan(jobs []jobResult) float64 {
	last := slices.MaxFunc(jobs, func(a, b jobResult) int { return a.end().Compare(b.end()) })
	return compression * last.end().Sub(jobs[0].attempts[0].submit).Minutes()
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value / float64(len(values))
	}
	return sum
}
