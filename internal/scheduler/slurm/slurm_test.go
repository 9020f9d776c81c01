package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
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

// table reads rows under a header, with | between the fields.
func table(content string) (rows []record) {
	lines := strings.Split(strings.TrimSpace(content), "\n")
	header := strings.Split(lines[0], "|")
	for _, line := range lines[1:] {
		row := record{}
		for i, value := range strings.SplitN(strings.TrimSpace(line), "|", len(header)) {
			row[header[i]] = value
		}
		rows = append(rows, row)
	}
	return rows
}

func capture(t testing.TB, name string) []record {
	content, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return table(string(content))
}

const testDelimiter = "~token~"

func printed(rows []record, fields []string, delimiter string) proc.Output {
	var out strings.Builder
	for _, row := range rows {
		for _, field := range fields {
			out.WriteString(row[field] + delimiter)
		}
		out.WriteString("\n")
	}
	return proc.Output{Stdout: out.String()}
}

// recorded is a cluster whose commands print the given output, or fail.
func recorded(outputs map[string]proc.Output) *Cluster {
	return &Cluster{
		delimiter: func() string { return testDelimiter },
		runner: func(_ context.Context, c proc.Command) (proc.Output, error) {
			if out, ok := outputs[c.Name]; ok {
				return out, nil
			}
			return proc.Output{}, errors.New(c.Name + " is down")
		},
	}
}

func summary(j job.Job) string {
	cpu := "?"
	if j.CPU.Known {
		cpu = fmt.Sprintf("%.3f", float64(j.CPU.Value))
	}
	return fmt.Sprintf("%s %s cores=%d gpus=%d cpu=%s mem=%dM peak=%dK", j.ID, j.State, j.Cores, j.GPUs, cpu, j.Mem/job.MiB, j.MemPeak/job.KiB)
}

func TestCapturedAccounting(t *testing.T) {
	c := recorded(map[string]proc.Output{"sacct": printed(capture(t, "sacct.txt"), accountingFields, testDelimiter)})
	listing, err := c.Jobs(t.Context(), scheduler.Query{IDs: []string{"225"}})
	require.NoError(t, err)
	var got []string
	for _, j := range listing.Jobs {
		got = append(got, summary(j))
	}
	assert.Equal(t, []string{
		"225 timeout cores=2 gpus=0 cpu=0.001 mem=1024M peak=3204K",
		"226 completed cores=8 gpus=0 cpu=3.021 mem=16384M peak=111896K",
		"227 completed cores=1 gpus=0 cpu=30.036 mem=256M peak=214292K",
		"228 completed cores=4 gpus=0 cpu=6.098 mem=2000M peak=277824K",
		"229_1 completed cores=2 gpus=0 cpu=0.003 mem=1024M peak=3144K",
		"229_2 completed cores=2 gpus=0 cpu=0.003 mem=1024M peak=3260K",
		"229_3 completed cores=2 gpus=0 cpu=0.004 mem=1024M peak=3252K",
		"229_4 completed cores=2 gpus=0 cpu=0.003 mem=1024M peak=3072K",
		"230 failed cores=1 gpus=0 cpu=0.002 mem=2048M peak=0K",
		"231 cancelled cores=4 gpus=0 cpu=? mem=8192M peak=0K",
		"232 requeued cores=8 gpus=0 cpu=0.001 mem=4096M peak=3280K",
		"232 completed cores=2 gpus=0 cpu=0.003 mem=4096M peak=3304K",
		"233 completed cores=4 gpus=2 cpu=0.003 mem=32768M peak=3304K",
	}, got)
	assert.Equal(t, "cut|sort", listing.Jobs[8].Name)
	assert.Equal(t, []string{"n2", "n3"}, listing.Jobs[3].Nodes)
}

func TestAccountingTraps(t *testing.T) {
	const header = "JobID|JobIDRaw|State|Start|End|NodeList|AllocCPUS|AllocTRES|NTasks|TotalCPU|MaxRSS|TRESUsageInTot\n"
	for want, rows := range map[string]string{
		"1 completed cores=4 gpus=0 cpu=? mem=0M peak=0K": `1|1|COMPLETED|1|9|n1|4|||00:00:00||
			1.batch|1.batch|COMPLETED|1|9|n1|4||1|00:00:00||`,
		"2 completed cores=6 gpus=2 cpu=183600.000 mem=24576M peak=18874368K": `2|2|COMPLETED|1|9|n1|6|mem=24G,gres/gpu=2,gres/gpu:a100=2||2-03:00:00||
			2.0|2.0|COMPLETED|1|9|n1|6||6|2-03:00:00|3G|`,
		"3 timeout cores=4 gpus=0 cpu=7200.010 mem=0M peak=1024K": `3|3|TIMEOUT|1|9|n1|4|gres/gpumem=30G||00:00.020||
			3.batch|3.batch|CANCELLED|1|9|n1|4||1|00:00.010|1M|cpu=02:00:00,mem=1M`,
		"4 completed cores=4 gpus=0 cpu=1.000 mem=8192M peak=8388608K": `4|4|COMPLETED|1|9|n1|4|mem=8G||00:01.000||
			4.batch|4.batch|COMPLETED|1|9|n1|4||1|00:01.000||mem=5G
			4.0|4.0|COMPLETED|2|9|n1|4||1|00:00:00||mem=7G`,
	} {
		assert.Equal(t, want, summary(attempts(table(header + rows))[0].job()))
	}
}

func TestLiveUseAddsFinishedSteps(t *testing.T) {
	past := capture(t, "sacct-running.txt")
	past[0]["NodeList"] = "n[2-3]"
	running := job.Job{ID: "228", Serial: 228, State: job.Running, Start: parseTime("1798172661"), Elapsed: job.Some[job.Seconds](3000)}
	steps := capture(t, "sstat.txt")
	measure := func(live []record, sacct bool) scheduler.Listing {
		outputs := map[string]proc.Output{"sstat": printed(live, sstatFields, "|")}
		if sacct {
			outputs["sacct"] = printed(past, accountingFields, testDelimiter)
		}
		return recorded(outputs).Measure(t.Context(), []job.Job{running})
	}
	assert.Equal(t, "228 running cores=0 gpus=0 cpu=5.023 mem=0M peak=290212K", summary(measure(steps, true).Jobs[0]))

	silentStep := slices.DeleteFunc(slices.Clone(steps), func(r record) bool { return r["JobID"] == "228.1" })
	assert.False(t, measure(silentStep, true).Jobs[0].CPU.Known, "a step did not answer")
	assert.False(t, measure(nil, true).Jobs[0].CPU.Known, "sstat exits 0 when it fails")
	withoutAccounting := measure(steps, false)
	assert.Empty(t, withoutAccounting.Jobs)
	assert.ErrorContains(t, withoutAccounting.Problems[0], "sacct is down")
}

func TestNoNameCanForgeARecord(t *testing.T) {
	fields := []string{"ID", "Name"}
	property.Check(t, func(t *rapid.T) {
		var rows []record
		for i, name := range rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune("a|\n\x1f~ 7")))).Draw(t, "names") {
			rows = append(rows, record{"ID": fmt.Sprint(i), "Name": name})
		}
		got, problems := records("squeue", printed(rows, fields, testDelimiter).Stdout, testDelimiter, fields)
		assert.Empty(t, problems)
		assert.Equal(t, rows, got)
	})
}

func TestABadRecordHidesNoOther(t *testing.T) {
	rows, problems := records("sacct", "warning\n1|a|\n2|\n3|c|d|\n4|e|\n5", "|", []string{"ID", "Name"})
	assert.Equal(t, []record{{"ID": "1", "Name": "a"}, {"ID": "4", "Name": "e"}}, rows)
	assert.Len(t, problems, 3)
}

func TestNodeNames(t *testing.T) {
	assert.Equal(t, []string{"a08", "a09", "a10", "a12", "b", "r1n3", "r2n3"}, nodeNames("a[08-10,12],b,r[1-2]n[3]"))
	assert.Len(t, nodeNames("n[1-2000000000]"), maxNodes)
}

func TestLogPath(t *testing.T) {
	plain := record{"JobID": "12", "JobArrayID": "12", "WorkDir": "/w", "UserName": "alice", "Name": "fit", "BatchHost": "n1.example.edu"}
	task := record{"JobID": "15", "JobArrayID": "12_3", "WorkDir": "/w"}
	assert.Equal(t, "/w/alice/fit-00012.n1.%.%q", logPath(plain, "%u/%x-%5j.%N.%%.%q"))
	assert.Equal(t, "/x/%j", logPath(plain, `/x/\%j`))
	assert.Equal(t, "/w/12.03.15", logPath(task, "/w/%A.%2a.%j"))
	assert.Equal(t, "/w/slurm-12_3.out", logPath(task, "/w/slurm-15.out"))
}

func TestOnlyIDsReachACommand(t *testing.T) {
	for _, id := range []string{"", "1,2", "--all", "1_[1-3]", "1 2", "1\n"} {
		assert.ErrorContains(t, recorded(nil).Stop(t.Context(), job.Job{ID: id}), "not a Slurm job id")
	}
}

func FuzzOutput(f *testing.F) {
	f.Add(printed(capture(f, "sacct.txt")[:9], accountingFields, "|").Stdout)
	f.Add(printed([]record{{"JobID": "1", "NodeList": "n[1-3]", "tres-alloc": "mem=1G", "TimeUsed": "1:00"}}, queueFields, "|").Stdout)
	f.Fuzz(func(t *testing.T, output string) {
		var jobs []job.Job
		rows, _ := records("sacct", output, "|", accountingFields)
		for _, a := range attempts(rows) {
			jobs = append(jobs, a.job())
		}
		rows, _ = records("squeue", output, "|", queueFields)
		for _, row := range rows {
			jobs = append(jobs, queuedJob(row))
		}
		for _, j := range jobs {
			require.True(t, j.Cores >= 0 && j.Mem >= 0 && j.MemPeak >= 0 && j.CPU.Value >= 0, summary(j))
		}
	})
}
