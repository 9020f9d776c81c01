package slurm

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/testutil/property"
)

func jobstats(summary string) string {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(summary))
	_ = w.Close()
	return "JS1:" + base64.StdEncoding.EncodeToString(zipped.Bytes())
}

func summaryOf(nodes string) string { return `{"gpus":2,"total_time":1000,"nodes":{` + nodes + `}}` }

var (
	twoGPUs     = job.Job{GPUs: 2, Elapsed: job.Some[job.Seconds](1000)}
	goodSummary = summaryOf(`"a":{"cpus":4,"total_time":57.5,"gpu_utilization":{"1":98.6}},"b":{"gpu_utilization":{"1":20}}`)
	noFigure    job.Maybe[float64]
)

func TestGPUUseInAccounting(t *testing.T) {
	for name, c := range map[string]struct {
		// steps are "name seconds tasks gpuutil".
		steps, version string
		row            record
		want           job.Maybe[float64]
	}{
		"a sum over GPUs":          {steps: "batch 1000 1 150", want: job.Some(1.5)},
		"weighted by time":         {steps: "batch 1000 1 0;extern 1000 1 N/A;0 250 2 200;1 500 2 50", want: job.Some(0.75)},
		"peaks that overlap":       {steps: "0 1000 2 200;1 1000 2 200", want: job.Some(2.0)},
		"one GPU of two":           {steps: "batch 1000 1 40", version: "slurm 24.05.1", want: job.Some(0.4)},
		"maybe only the last GPU":  {steps: "batch 1000 1 40", version: "slurm-wlm 23.11.4"},
		"zero, as without NVML":    {steps: "batch 1000 1 0"},
		"a step without a figure":  {steps: "0 500 2 10;1 500 2 N/A"},
		"steps too short to see":   {steps: "0 100 2 10;1 50 2 0;2 50 2 0;3 50 2 0"},
		"the first node only":      {steps: "batch 1000 1 150", row: record{"NodeList": "n[1-2]"}},
		"still running":            {steps: "batch 1000 1 150", row: record{"End": "Unknown"}},
		"no GPUs":                  {steps: "batch 1000 1 150", row: record{"AllocTRES": "cpu=1"}},
		"MIG":                      {steps: "batch 1000 1 150", row: record{"AllocTRES": "gres/gpu:1g.10gb=2,gres/gpu=2", "AdminComment": jobstats(goodSummary)}},
		"Jobstats first":           {steps: "batch 1000 1 200", row: record{"AdminComment": jobstats(goodSummary)}, want: job.Some(1.186)},
		"Jobstats that is no help": {steps: "batch 1000 1 200", row: record{"AdminComment": "JS1:None"}, want: job.Some(2.0)},
	} {
		rows := table("JobID|JobIDRaw|State|Start|End|ElapsedRaw|NodeList|AllocTRES\n1|1|COMPLETED|1|1001|1000|n1|gres/gpu:a100=2,gres/gpu=2")
		for field, value := range c.row {
			rows[0][field] = value
		}
		for step := range strings.SplitSeq(c.steps, ";") {
			f := strings.Fields(step)
			rows = append(rows, record{"JobID": "1." + f[0], "JobIDRaw": "1." + f[0], "ElapsedRaw": f[1], "NTasks": f[2], "TRESUsageInTot": "gres/gpumem=0,gres/gpuutil=" + f[3]})
		}
		cluster := recorded(nil)
		cluster.runner = func(_ context.Context, run proc.Command) (proc.Output, error) {
			switch {
			case run.Name != "sacct":
				return proc.Output{}, nil
			case slices.Contains(run.Args, "--version"):
				return proc.Output{Stdout: c.version}, nil
			}
			return printed(rows, accountingFields, testDelimiter), nil
		}
		listing, err := cluster.Jobs(t.Context(), scheduler.Query{IDs: []string{"1"}})
		require.NoError(t, err, name)
		assert.Equal(t, c.want, listing.Jobs[0].GPUsUsed, name)
	}
}

func gpusByJobstats(comment string, j job.Job) job.Maybe[float64] {
	return jobstatsOf(comment, j).gpusUsed(j)
}

func TestJobstatsThatProvesNothing(t *testing.T) {
	both := func(percent string) string {
		return jobstats(summaryOf(`"a":{"gpu_utilization":{"0":0,"1":` + percent + `}}`))
	}
	assert.Equal(t, job.Some(0.0), gpusByJobstats(both("0"), twoGPUs))
	for i, comment := range []string{
		"", "a note", "JS1:", "JS1:Short", "JS1:None", jobstats("null"), jobstats(goodSummary + "x"),
		both("null"), both("NaN"), both(`"N/A"`), both("-1"), both("101"),
		jobstats(summaryOf(`"a":{"gpu_used_memory":{"0":1,"1":1}}`)),
		jobstats(summaryOf(`"a":{"gpu_utilization":{"0":0}},"b":{}`)),
		jobstats(strings.Replace(goodSummary, "1000", "5000", 1)),
		jobstats(goodSummary + strings.Repeat(" ", maxJobstatsSize)),
	} {
		assert.Equal(t, noFigure, gpusByJobstats(comment, twoGPUs), i)
	}
}

func TestDamageNeverChangesAJobstatsFigure(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var nodes []string
		total := 0
		for i, permille := range rapid.SliceOfN(rapid.IntRange(0, 1000), 1, 16).Draw(t, "use") {
			nodes, total = append(nodes, fmt.Sprintf(`"n%d":{"gpu_utilization":{"0":%.1f}}`, i, float64(permille)/10)), total+permille
		}
		j, want := job.Job{GPUs: len(nodes), Elapsed: twoGPUs.Elapsed}, job.Some(float64(total)/1000)
		comment := []byte(jobstats(summaryOf(strings.Join(nodes, ","))))
		require.Equal(t, want, gpusByJobstats(string(comment), j))

		at := rapid.IntRange(0, len(comment)-1).Draw(t, "at")
		require.Contains(t, []job.Maybe[float64]{want, noFigure}, gpusByJobstats(string(comment[:at]), j))
		comment[at] = rapid.Byte().Draw(t, "damage")
		require.Contains(t, []job.Maybe[float64]{want, noFigure}, gpusByJobstats(string(comment), j))
	})
}

func FuzzJobstats(f *testing.F) {
	f.Add(goodSummary)
	f.Add(jobstats(goodSummary))
	f.Add("JS1:Short")
	f.Fuzz(func(t *testing.T, input string) {
		// Packing the input too gets it past the checksum.
		for _, comment := range []string{input, jobstats(input)} {
			used := gpusByJobstats(comment, twoGPUs)
			require.True(t, used.Value >= 0 && used.Value <= 2, used)
			for _, d := range (attempt{row: record{"AdminComment": comment}}).withGPUUse(twoGPUs).GPUDevices {
				require.True(t, d.Busy >= 0 && d.Busy <= 1 && d.MemPeak.Value >= 0 && d.MemTotal >= 0, d)
			}
		}
	})
}

func TestJobstatsGivesEachDevice(t *testing.T) {
	summary := summaryOf(`"n10":{"gpu_utilization":{"3":0},"gpu_used_memory":{"3":-1}},` +
		`"n9":{"gpu_utilization":{"1":98.6},"gpu_used_memory":{"1":6442450944},"gpu_total_memory":{"1":85899345920}}`)
	j := attempt{row: record{"AdminComment": jobstats(summary)}}.withGPUUse(twoGPUs)
	require.Equal(t, []job.GPUDevice{
		{Node: "n9", ID: "1", Busy: 0.986, MemPeak: job.Some(6 * job.GiB), MemTotal: 80 * job.GiB}, {Node: "n10", ID: "3"},
	}, j.GPUDevices)
}

func TestTheTypeAndBillingOfAJob(t *testing.T) {
	for list, want := range map[string]string{"gres/gpu:a100=2,gres/gpu=2": "a100", "gres/gpu=2": "", "gres/gpu:a100=1,gres/gpu:t4=1": ""} {
		j := attempt{row: record{"JobID": "1", "AllocTRES": "billing=1.50K,cpu=4," + list}}.job()
		require.Equal(t, want, j.GPUType)
		require.Equal(t, 1536, j.Billing)
	}
}
