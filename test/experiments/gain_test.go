package experiments

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"
)

// compression makes a second of the run stand for a minute.
const compression = 60

// The policy is standard, with its minutes as seconds, and so its 4 core-hours as 4 core-minutes.
const gainSettings = `store: jobcoach.db
mail: {url: "file:mail"}
monitor: {mode: enforce, schedule: "@every 5s", min_runtime: 30s, strike_gap: 30s, restart_until: 120s, lost_core_hours: 0.067, ignore_node_load: true}
`

// jobSpec is a made-up job. All sleep; needs is the cores that it stands for keeping busy.
type jobSpec struct {
	arrives, lasts time.Duration
	asks, needs    int
	// tasks has how long each task of an array lasts, and lasts is then the longest.
	tasks []time.Duration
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

// generateArrays has three arrays of a serial program on 4 to 16 cores, each of its own work, so
// that none has a history. Their tasks last from 30 minutes to 2 hours. Sixty well-sized jobs arrive beside them.
func generateArrays(random *rand.Rand) []jobSpec {
	specs := slices.DeleteFunc(generateJobs(random), func(o jobSpec) bool { return o.asks > o.needs })
	for i := range 3 {
		o := jobSpec{arrives: time.Duration(i) * 40 * time.Second, asks: 4 * (1 + random.IntN(4)), needs: 1, tasks: make([]time.Duration, 60)}
		for task := range o.tasks {
			o.tasks[task] = time.Duration(30*math.Pow(4, random.Float64())) * time.Second
		}
		o.lasts = slices.Max(o.tasks)
		specs = append(specs, o)
	}
	slices.SortStableFunc(specs, func(a, b jobSpec) int { return cmp.Compare(a.arrives, b.arrives) })
	return specs
}

// jobResult is a job or a task, with the attempts that Slurm made of it.
type jobResult struct {
	jobSpec
	attempts []attempt
}

var gainWorkload = flag.String("workload", "arrays", "of scripts/gain: arrays or jobs")

// BenchmarkGain runs one workload without the monitor and with it.
func BenchmarkGain(b *testing.B) {
	generate := map[string]func(*rand.Rand) []jobSpec{"arrays": generateArrays, "jobs": generateJobs}[*gainWorkload]
	require.NotNil(b, generate, "-workload is arrays or jobs")
	c, specs := newCluster(b), generate(rand.New(rand.NewPCG(*seed, 3)))
	without := c.runJobs(specs)
	c.write("config.yaml", gainSettings)
	c.daemon("monitor")
	with := c.runJobs(specs)

	restarted := func(i int) bool { return len(with[i].attempts) > 1 }
	changed := func(i int) bool { return with[i].attempts[0].cores < with[i].asks }
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s, seed %d, a second as a minute\twithout\twith\n", *gainWorkload, *seed)
	row := func(name string, measure func([]jobResult) float64) {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\n", name, measure(without), measure(with))
	}
	for _, group := range []struct {
		name string
		has  func(int) bool
	}{
		{"well-sized", func(i int) bool { return with[i].asks == with[i].needs }},
		{"restarted", restarted},
		{"changed while waiting", changed},
		{"over-sized, left as they were", func(i int) bool { return with[i].asks > with[i].needs && !restarted(i) && !changed(i) }},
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
		if len(minutes(with, jobResult.wait)) == 0 {
			continue
		}
		name := fmt.Sprintf("%d %s: ", len(minutes(with, jobResult.wait)), group.name)
		row(name+"mean wait, min", func(jobs []jobResult) float64 { return mean(minutes(jobs, jobResult.wait)) })
		row(name+"95th percentile", func(jobs []jobResult) float64 { return percentile(minutes(jobs, jobResult.wait), 95) })
		row(name+"mean time to the result", func(jobs []jobResult) float64 { return mean(minutes(jobs, jobResult.turnaround)) })
	}
	if *gainWorkload == "arrays" {
		row("mean time to a whole array's result", meanArrayTurnaround)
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
	for _, j := range with {
		require.False(b, len(j.tasks) > 0 && len(j.attempts) > 1, "a task was restarted with neither proof nor consent")
	}
	require.True(b, slices.ContainsFunc(with, func(j jobResult) bool { return j.attempts[len(j.attempts)-1].cores < j.asks }), "no job was made smaller")
	b.ReportMetric(0, "ns/op")
}

// runJobs submits each order at its time, and returns when all have completed.
func (c *cluster) runJobs(specs []jobSpec) []jobResult {
	begun, ids := time.Now(), make([]string, len(specs))
	for i, o := range specs {
		time.Sleep(time.Until(begun.Add(o.arrives)))
		request := []string{"--parsable", fmt.Sprint("--cpus-per-task=", o.asks), "--mem=1G", fmt.Sprint("--time=", math.Ceil(1.5*o.lasts.Minutes()))}
		ids[i] = c.must(c.asAlice("sbatch", append(request, c.scriptOf(o)...)...))
	}
	for queued := ids; len(queued) > 0; time.Sleep(2 * time.Second) {
		var err error
		queued, err = c.queued()
		require.NoError(c.b, err)
		require.Less(c.b, time.Since(begun), 40*time.Minute, "these jobs have not ended: %v", queued)
	}
	accounts := c.awaitAccounts(0)
	var jobs []jobResult
	for i, o := range specs {
		for task := range max(len(o.tasks), 1) {
			id := ids[i]
			if len(o.tasks) > 0 {
				id += fmt.Sprint("_", task+1)
			}
			require.NotEmpty(c.b, accounts[id], "job %s", id)
			require.Equal(c.b, "COMPLETED", accounts[id][len(accounts[id])-1].state, "job %s", id)
			jobs = append(jobs, jobResult{o, accounts[id]})
		}
	}
	return jobs
}

// scriptOf returns sbatch's last arguments. Each array runs a program of a new name, so that no earlier
// run tells the monitor its size. That is a user's own code, which is never restarted without consent.
func (c *cluster) scriptOf(o jobSpec) []string {
	if len(o.tasks) == 0 {
		lasts := fmt.Sprint(o.lasts.Seconds())
		return []string{"load.sh", lasts, lasts, "0"}
	}
	c.arrays++
	name := fmt.Sprintf("sweep-%c", 'a'+c.arrays-1)
	var lengths []string
	for _, length := range o.tasks {
		lengths = append(lengths, fmt.Sprint(length.Seconds()))
	}
	program := c.write(name, fmt.Sprintf("#!/bin/bash\nlengths=(0 %s)\nsleep \"${lengths[$1]}\"\necho done >>%s.$1\n", strings.Join(lengths, " "), name))
	script := c.write(name+".sh", fmt.Sprintf("#!/bin/bash\n%s \"$SLURM_ARRAY_TASK_ID\"\n", program))
	return []string{fmt.Sprint("--array=1-", len(o.tasks)), script}
}

func meanArrayTurnaround(jobs []jobResult) float64 {
	longest := map[time.Duration]float64{}
	for _, j := range jobs {
		if len(j.tasks) > 0 {
			longest[j.arrives] = max(longest[j.arrives], compression*j.turnaround().Minutes())
		}
	}
	return mean(slices.Collect(maps.Values(longest)))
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
