package accounting

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/property"
)

func names(jobs []job.Job) (all []string) {
	for _, j := range jobs {
		all = append(all, j.Name)
	}
	return all
}

func TestAnyOrderDelimiterAndName(t *testing.T) {
	printed := [][]string{
		{"JobID", "JobName", "User", "State", "Start", "Elapsed", "AllocTRES", "TotalCPU", "MaxRSS", "NTasks"},
		{"7_1", "", "alice", "COMPLETED", "2026-03-04T09:00:00", "01:00:00", "cpu=4,mem=8G,node=1", "02:00:00", "", ""},
		{"7_1.batch", "batch", "", "COMPLETED", "2026-03-04T09:00:00", "01:00:00", "cpu=4,mem=8G,node=1", "02:00:00", "2G", "1"},
		{"8", "", "bob", "CANCELLED by 0", "None", "00:00:00", "cpu=1,mem=1G", "00:00:00", "", ""},
	}
	property.Check(t, func(t *rapid.T) {
		order := rapid.Permutation([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}).Draw(t, "order")
		delimiter := rapid.SampledFrom([]string{"|", ",", "\t", ";", "^|^", "||"}).Draw(t, "delimiter")
		closing := rapid.SampledFrom([]string{"", delimiter}).Draw(t, "closing")
		name := func() string {
			joints := []string{delimiter, " ", "\n"}
			if delimiter == "," {
				joints = joints[:2] // a list's commas can make half a row look whole
			}
			joint := rapid.SampledFrom(joints).Draw(t, "joint")
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"cut", "é", "x y"}), 1, 4).Draw(t, "words"), joint)
		}
		printed[1][1], printed[3][1] = name(), name()
		var table strings.Builder
		for _, row := range printed {
			var fields []string
			for _, i := range order {
				fields = append(fields, row[i])
			}
			table.WriteString(strings.Join(fields, delimiter) + closing + "\n")
		}
		jobs, skipped, err := read(table.String())
		require.NoError(t, err)
		require.Equal(t, "7_1 completed cores=4 elapsed=3600 cpu=7200 mem=8 GiB peak=2 GiB; 8 cancelled cores=1 mem=1 GiB", digest(jobs))
		require.Equal(t, []string{printed[1][1], printed[3][1], "alice", "bob"}, append(names(jobs), jobs[0].User, jobs[1].User))
		atAnEnd := order[0] == 1 || order[9] == 1 && closing == ""
		for _, cause := range skipped {
			require.True(t, atAnEnd && strings.HasSuffix(cause, errMaybeName.Error()), cause)
		}
	})
}

func TestOneBadLineLosesNoOtherJob(t *testing.T) {
	lines := slices.Collect(strings.Lines(file(t, "../slurm/testdata/sacct.txt")))
	want := digest(readAll(t, strings.Join(lines, "")))
	property.Check(t, func(t *rapid.T) {
		place := rapid.IntRange(1, len(lines)).Draw(t, "place")
		bad := rapid.SampledFrom([]string{"sacct: error: slurmdbd: timed out\n", lines[3][:40] + "\n", strings.Replace(lines[3], "|53|", "|soon|", 1)}).Draw(t, "bad")
		jobs, skipped, err := read(strings.Join(slices.Insert(slices.Clone(lines), place, bad), ""))
		require.NoError(t, err)
		require.Equal(t, want, digest(jobs))
		require.Len(t, skipped, 1)
		require.Contains(t, skipped[0], fmt.Sprintf("f:%d: ", place+1))
	})
}

func TestBadRowsAreNamed(t *testing.T) {
	jobs, skipped, err := read(rows("JobID|State|Elapsed|MaxRSS / 9.batch|FAILED|01:00|1G / 1|REQUEUED|01:00| / 1.batch|FAILED|01:00|1G / " +
		"1|FAILED|1 hour| / 1.batch|FAILED|01:00|9G / 2|FAILED / x|FAILED|01:00| / 3|FAILED|01:00|"))
	require.NoError(t, err)
	assert.Equal(t, "1 requeued elapsed=60 peak=1 GiB; 3 failed elapsed=60", digest(jobs))
	assert.Equal(t, []string{
		"f:2: this step does not follow its job; keep the rows in the order in which sacct prints them",
		`f:5: Elapsed is "1 hour", which is not a duration such as 1-02:30:00`,
		"f:7: 2 fields, where the header has 4",
		`f:8: JobID is "x", which is not a job id`,
	}, skipped)
}

func TestJoinedDumps(t *testing.T) {
	jobs := readAll(t, rows("JobID|State|JobName / 1|FAILED|a /  / $ sacct -p / \ufeffState|NCPUS|JobID| / TIMEOUT|2|2|")+fixedSample)
	assert.Equal(t, "1 failed; 2 timeout cores=2", digest(jobs[:2]))
	assert.Equal(t, readAll(t, fixedSample), jobs[2:])
}

func TestSpreadsheets(t *testing.T) {
	jobs := readAll(t, rows(`,Job ID,JobName,AllocTRES,State / 0,1,"say ""a,b""","cpu=2,mem=1G",FAILED / ,,,, / 1,2,"two`+"\n"+`lines",,FAILED`))
	assert.Equal(t, "1 failed cores=2 mem=1 GiB; 2 failed", digest(jobs))
	assert.Equal(t, []string{`say "a,b"`, "two\nlines"}, names(jobs))
}

func TestOtherTextMayHoldTheDelimiterToo(t *testing.T) {
	jobs := readAll(t, rows("JobID|Constraints|State|JobName|NCPUS|SubmitLine / 1|amd|intel|FAILED|a|b|4|sbatch --wrap cat|wc"))
	assert.Equal(t, "1 failed cores=4", digest(jobs))
	assert.Equal(t, []string{"a|b"}, names(jobs))
}

func TestCommasInANameAndInLists(t *testing.T) {
	j := readAll(t, rows("JobID,JobName,Account,Partition,State,ReqTRES,AllocTRES,NodeList / 1,a,b,lab,short,FAILED,cpu=1,mem=1G,cpu=2,mem=2G,n[1,3],gpu1"))[0]
	assert.Equal(t, []any{"a,b", "lab", "short", 2, []string{"n1", "n3", "gpu1"}}, []any{j.Name, j.Account, j.Queue, j.Cores, j.Nodes})
}

const fixedSample = `JobID           JobName  Partition      State TimelimitR     NTasks     MaxRSS  AllocTRES 
------------ ---------- ---------- ---------- ---------- ---------- ---------- ---------- 
15715316          a b c      short OUT_OF_ME+         10                       cpu=2,mem+ 
15715316.ba+      batch            OUT_OF_ME+                     1    524288K cpu=2,mem+ 
15715316.ex+     extern             COMPLETED                     1          0 cpu=2,mem+ 
15715317_100 long_name+      short CANCELLED+ Partition+                       billing=1+ 
15715317_10+      batch             CANCELLED                     1      2048K            
15715317_10+    python3             CANCELLED                     2      2048K            
15715318      two lines      short     FAILED          1                                  
15715319           hét      short     FAILED          1                                  
`

func TestFixedWidths(t *testing.T) {
	jobs := readAll(t, strings.Replace(fixedSample, "two lines", "two\nlines", 1))
	assert.Equal(t, "15715316 out_of_memory cores=2 limit=600 peak=512 MiB; 15715317_100 cancelled peak=4 MiB; 15715318 failed limit=60; 15715319 failed limit=60", digest(jobs))
	assert.Equal(t, []string{"a b c", "long_name+", "two\nlines", "hét"}, names(jobs))
	assert.False(t, jobs[0].Interactive, "ba+ is the batch step")
}

func TestACutIDIsNotTakenForAnother(t *testing.T) {
	jobs, skipped, err := read(rows("JobID      State MaxRSS / ------ --------- ------ / 7_1000    FAILED / 7_100+    FAILED / 7_100+    FAILED     9G"))
	require.NoError(t, err)
	assert.Equal(t, "7_1000 failed", digest(jobs))
	assert.Equal(t, []string{"f:4: " + errCutID.Error()}, skipped)

	jobs = readAll(t, rows("JobID  JobIDRaw MaxRSS / ------ -------- ------ / 7_100+ 12 / 7_100+ 12.batch     9G"))
	assert.Equal(t, "12 unknown peak=9 GiB", digest(jobs))
}
