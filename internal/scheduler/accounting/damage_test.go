package accounting

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
)

var twoMPIJobs = [][]string{
	{"JobID", "JobIDRaw", "JobName", "User", "State", "Start", "End", "AllocCPUS", "NTasks", "TotalCPU", "MaxRSS"},
	{"501", "501", "solve", "alice", "COMPLETED", "2026-12-01T09:00:17", "2026-12-01T11:00:17", "16", "", "15:00:00", ""},
	{"501.batch", "501.batch", "batch", "", "COMPLETED", "2026-12-01T09:00:17", "2026-12-01T11:00:17", "16", "1", "00:00.020", "10692K"},
	{"501.0", "501.0", "solver", "", "COMPLETED", "2026-12-01T09:00:18", "2026-12-01T11:00:17", "16", "16", "15:00:00", "7340032K"},
	{"502_1", "503", "solve", "bob", "COMPLETED", "2026-12-02T09:00:17", "2026-12-02T11:00:17", "32", "", "15:00:00", ""},
	{"502_1.batch", "503.batch", "batch", "", "COMPLETED", "2026-12-02T09:00:17", "2026-12-02T11:00:17", "32", "1", "00:00.020", "10692K"},
	{"502_1.0", "503.0", "solver", "", "COMPLETED", "2026-12-02T09:00:18", "2026-12-02T11:00:17", "32", "32", "15:00:00", "1048576K"},
}

// drawTable prints twoMPIJobs with its columns in any order. change may alter each value.
func drawTable(t *rapid.T, delimiter string) func(change func(row, column int, value string) string) string {
	order := rapid.Permutation([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}).Draw(t, "order")
	closing := rapid.SampledFrom([]string{"", delimiter}).Draw(t, "closing")
	return func(change func(row, column int, value string) string) string {
		var table strings.Builder
		for row, values := range twoMPIJobs {
			var fields []string
			for _, column := range order {
				fields = append(fields, change(row, column, values[column]))
			}
			table.WriteString(strings.Join(fields, delimiter) + closing + "\n")
		}
		return table.String()
	}
}

func unchanged(_, _ int, value string) string { return value }

// requireNoWrongFigure allows a job to lack a figure, but not to have another.
func requireNoWrongFigure(t require.TestingT, whole, cut []job.Job) {
	require.LessOrEqual(t, len(cut), len(whole))
	for i, j := range cut {
		want := whole[i]
		require.Equal(t, want.ID, j.ID)
		require.Contains(t, []job.Bytes{0, want.MemPeak}, j.MemPeak)
		require.Contains(t, []job.Bytes{0, want.Mem}, j.Mem)
		require.Contains(t, []job.Seconds{0, want.CPU.Value}, j.CPU.Value)
		require.Contains(t, []int{0, want.Cores}, j.Cores)
		require.True(t, strings.HasPrefix(want.User, strings.TrimSuffix(j.User, "+")), j.User)
	}
}

func TestATableCutAnywhereGivesNoWrongFigure(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		table := drawTable(t, "|")(unchanged)
		whole := readAll(t, table)
		// A cut near the end of a line leaves a row that looks whole.
		lines := strings.SplitAfter(table, "\n")
		end := len(strings.Join(lines[:rapid.IntRange(2, len(twoMPIJobs)).Draw(t, "line")], ""))
		anywhere := rapid.IntRange(len(lines[0]), len(table)).Draw(t, "length")
		for _, length := range []int{anywhere, end, end - 1, end - 2, end - 3, end - 4} {
			jobs, skipped, _ := read(table[:length])
			requireNoWrongFigure(t, whole, jobs)
			hasSteps := strings.Count(table[:length], "\n")%3 == 0 || strings.Count(table[:length-1], "\n")%3 == 0
			if len(jobs) > 0 && jobs[len(jobs)-1].MemPeak == 0 && hasSteps {
				require.NotEmpty(t, skipped, table[:length])
			}
		}
	})
}

func TestOtherFormatsCutInALineGiveNoWrongFigure(t *testing.T) {
	const fixed = `JobID             State   TotalCPU     MaxRSS 
------------ ---------- ---------- ---------- 
7             COMPLETED   10:00:00            
7.batch       COMPLETED  00:00.020     10692K 
7.0           COMPLETED   10:00:00   7340032K 
`
	const qstat = "Job Id: 9.srv\n    Job_Owner = bob@login\n    job_state = F\n    Resource_List.ncpus = 16\n    resources_used.mem = 123456kb\n"
	for _, content := range []string{fixed, qstat, torqueLog} {
		whole := readAll(t, content)
		for length := range len(content) {
			jobs, _, _ := read(content[:length])
			requireNoWrongFigure(t, whole, jobs)
		}
	}
}

func TestASkippedStepLeavesItsJobsUseUnknown(t *testing.T) {
	jobs, skipped, err := read(rows("JobID|State|NTasks|MaxRSS / 1|FAILED|| / 1.batch|FAILED|1|10M / 1.0|FAILED|8|7,3E+06 / 2|FAILED|| / 2.batch|FAILED|1|1G"))
	require.NoError(t, err)
	assert.Equal(t, "1 failed; 2 failed peak=1 GiB", digest(jobs))
	require.Len(t, skipped, 1)
	assert.Regexp(t, `^f:4: MaxRSS is .*; the use of job 1 is unknown$`, skipped[0])
}

func TestASpreadsheetsNumbersAreStepsAgain(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		render := drawTable(t, rapid.SampledFrom([]string{",", ";", "\t", "|"}).Draw(t, "delimiter"))
		saved := render(func(_, _ int, value string) string {
			if strings.Trim(value, "0123456789") == "." {
				return strings.TrimSuffix(value, ".0")
			}
			return value
		})
		require.Equal(t, readAll(t, render(unchanged)), readAll(t, saved))
	})
	for table, want := range map[string]string{
		"JobID,JobName,State / 1,a,FAILED / 1,srun,FAILED":                                  "1 failed",
		"JobID,State,Start,End / 1,FAILED,10,40 / 1,FAILED,11,40":                           "1 failed elapsed=30",
		"JobID,State,Start,End / 1,REQUEUED,10,40 / 1,FAILED,40,50":                         "1 requeued elapsed=30; 1 failed elapsed=10",
		"JobID,User,JobName,State / 1,ann,a,FAILED / 1,bob,b,FAILED":                        "1 failed; 1 failed",
		"JobID,User,State,NTasks,MaxRSS / 1,ann,FAILED,, / 1,,FAILED,2,1G / 1,ann,FAILED,,": "1 failed peak=2 GiB; 1 failed",
	} {
		assert.Equal(t, want, digest(readAll(t, rows(table))), table)
	}
}

func TestAStepWithoutItsDotIsNoJobWhenItsJobIsSkipped(t *testing.T) {
	jobs, skipped, err := read(rows("JobID,User,State,NCPUS / 1,ann,FAILED,#N/A / 1.batch,,FAILED,2 / 1,,FAILED,2 / 2,ann,FAILED,2"))
	require.NoError(t, err)
	assert.Equal(t, "2 failed cores=2", digest(jobs))
	assert.Len(t, skipped, 1)
}

func TestANameThatImitatesRecordsMakesNoJob(t *testing.T) {
	const nameColumn = 2
	property.Check(t, func(t *rapid.T) {
		render := drawTable(t, "|")
		want := readAll(t, render(unchanged))
		forged := strings.SplitAfter(strings.NewReplacer("501", "999", "alice", "eve").Replace(render(unchanged)), "\n")
		imitation := strings.Join(forged[1:rapid.IntRange(2, 4).Draw(t, "rows")], "")
		victim := rapid.SampledFrom([]int{1, 4}).Draw(t, "row")
		table := render(func(row, column int, value string) string {
			if row == victim && column == nameColumn {
				return "x\n" + imitation + "y"
			}
			return value
		})
		jobs, skipped, err := read(table)
		require.NoError(t, err)
		require.NotEmpty(t, skipped)
		if strings.HasPrefix(table, "JobName") {
			return // The imitation then comes before the job's own values, and cannot be told.
		}
		require.Equal(t, digest(want), digest(jobs), table)
		require.Equal(t, []string{"alice", "bob"}, []string{jobs[0].User, jobs[1].User})
	})
}

func TestSortedRowsAreNoImitation(t *testing.T) {
	jobs, skipped, err := read(rows("JobID|State|JobName / 1|FAILED|a / 2|FAILED|b / 1.batch|FAILED|batch / 3|FAILED|c / 2.batch|FAILED|batch"))
	require.NoError(t, err)
	assert.Equal(t, "1 failed; 2 failed; 3 failed", digest(jobs))
	assert.Len(t, skipped, 2)
}

func TestTimesWithoutSecondsOrWithAFraction(t *testing.T) {
	for _, written := range []string{"2026-03-04 09:00", "2026-03-04T09:00", "2026/03/04 9:00", "2026-03-04 9:00:00", "2026-03-04 09:00:00.000"} {
		j := readAll(t, rows("JobID|Start|Elapsed / 1|"+written+"|01:00:00"))[0]
		assert.Equal(t, "03-04 08:00", j.Start.Format("01-02 15:04"), written)
		assert.True(t, j.ZoneAssumed)
	}
}
