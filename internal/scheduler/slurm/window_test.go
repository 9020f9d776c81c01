package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/proc"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/testutil/property"
)

// limitedDatabase answers as slurmdbd does under MaxQueryTimeRange, which it may keep to itself.
func limitedDatabase(rows []record, limit int64, tellsLimit bool) *Cluster {
	bound := func(args []string, option string) int64 {
		at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, option+"=uts") })
		seconds, _ := strconv.ParseInt(strings.TrimPrefix(args[at], option+"=uts"), 10, 64)
		return seconds
	}
	c := recorded(nil)
	c.runner = func(_ context.Context, command proc.Command) (proc.Output, error) {
		if command.Name == "sacctmgr" && tellsLimit {
			return proc.Output{Stdout: fmt.Sprintf("SlurmDBD configuration:\nMaxQueryTimeRange      = %02d:%02d:00\n", limit/3600, limit/60%60)}, nil
		} else if command.Name != "sacct" || len(command.Args) == 1 {
			return proc.Output{}, errors.New("refused")
		}
		from, to := bound(command.Args, "--starttime"), bound(command.Args, "--endtime")
		if to-from+1 > limit {
			return proc.Output{}, errors.New("sacct failed: sacct: error: Too wide of a date range in query")
		}
		within := slices.DeleteFunc(slices.Clone(rows), func(row record) bool { return int64(number(row["End"])) < from || int64(number(row["Start"])) >= to })
		return printed(within, accountingFields, testDelimiter), nil
	}
	return c
}

const windowStart = 1_790_000_000

func windowQuery(seconds int64) scheduler.Query {
	return scheduler.Query{User: "alice", Since: time.Unix(windowStart, 0), Until: time.Unix(windowStart+seconds, 0), Ended: true}
}

func TestAPeriodInPiecesHasEachAttemptOnce(t *testing.T) {
	const length = 3 * 24 * 3600
	property.Check(t, func(t *rapid.T) {
		var rows []record
		var want []string
		for i := range rapid.IntRange(0, 8).Draw(t, "attempts") {
			start := windowStart + rapid.IntRange(0, length/10-1).Draw(t, "start")*10 + i
			end := start + rapid.IntRange(0, length).Draw(t, "length")
			id := strconv.Itoa(1 + i/2)
			rows = append(rows, record{"JobID": id, "JobIDRaw": id, "State": "COMPLETED", "Submit": fmt.Sprint(start), "Start": fmt.Sprint(start), "End": fmt.Sprint(end)})
			want = append(want, fmt.Sprint(id, "@", start))
		}
		c := limitedDatabase(rows, 60*rapid.Int64Range(120, 5000).Draw(t, "minutes"), rapid.Bool().Draw(t, "tells"))
		listing, err := c.Jobs(context.Background(), windowQuery(length))
		require.NoError(t, err)
		var got []string
		for _, j := range listing.Jobs {
			got = append(got, j.Attempt())
		}
		assert.ElementsMatch(t, want, got)
		assert.Empty(t, listing.Problems)
	})
}

func TestATinyLimitGivesTheLatestJobsAndSaysWhatIsMissing(t *testing.T) {
	const length = 90 * 24 * 3600
	at := fmt.Sprint(windowStart + length - 100)
	c := limitedDatabase([]record{{"JobID": "1", "State": "COMPLETED", "Start": at, "End": at}}, 600, true)
	listing, err := c.Jobs(t.Context(), windowQuery(length))
	require.NoError(t, err)
	assert.Len(t, listing.Jobs, 1)
	assert.ErrorContains(t, errors.Join(listing.Problems...), "are left out: MaxQueryTimeRange")
}

func TestTheTwoHalfHoursOfAClockChangeAreTwoWindows(t *testing.T) {
	first := time.Date(2026, 10, 25, 2, 30, 0, 0, time.FixedZone("CEST", 2*3600))
	second := time.Date(2026, 10, 25, 2, 30, 0, 0, time.FixedZone("CET", 3600))
	assert.Equal(t, []string{"uts1792888200", "uts1792891800", "uts1000000"}, []string{timestamp(first), timestamp(second), timestamp(time.Time{})})
}

func TestAPeerIsNamedInEachCommandAndNeverMeasuredHere(t *testing.T) {
	c := recorded(nil)
	var calls []string
	c.runner = func(_ context.Context, command proc.Command) (proc.Output, error) {
		calls = append(calls, command.Name+" "+command.Args[0])
		if command.Name == "squeue" {
			return printed([]record{{"JobID": "1", "JobArrayID": "1", "State": "RUNNING"}}, queueFields, testDelimiter), nil
		}
		return proc.Output{}, nil
	}
	listing, err := c.Peer("oak").Jobs(t.Context(), scheduler.Query{IDs: []string{"1"}})
	require.NoError(t, err)
	require.NoError(t, c.Peer("oak").Release(t.Context(), listing.Jobs[0]))
	assert.Equal(t, []string{"sacct --clusters=oak", "squeue --clusters=oak", "scontrol --clusters=oak"}, calls)
}

func TestAJobThatMayBeHiddenIsNotCalledMissing(t *testing.T) {
	for level, isMissing := range map[string]bool{"None": false, "Operator": true} {
		c := recorded(map[string]proc.Output{
			"squeue": {}, "sacct": {}, "scontrol": {Stdout: "PrivateData = jobs\n"}, "id": {Stdout: "alice\n"}, "sacctmgr": {Stdout: "alice|" + level + "|\n"},
		})
		c.asUID = 1001
		assert.Equal(t, isMissing, c.NoSuchJob(t.Context(), "7"), level)
	}
}

func TestDoctorSaysNothingOfAccessUnlessItIsLimited(t *testing.T) {
	open := record{"PrivateData": "none", "ClusterName": "elm", "MaxQueryTimeRange": "UNLIMITED"}
	assert.Empty(t, slices.Concat(examineQueryLimit(open), examinePrivacy(open, open, check.Needs{}), examinePeers(open, []string{"elm"})))
	assert.Equal(t, check.OK, examineQueryLimit(record{"MaxQueryTimeRange": "7-00:00:00"})[0].Status)
	assert.Contains(t, examineQueryLimit(record{"MaxQueryTimeRange": "01:00:00"})[0].Detail, "only their last 41 days")
	assert.Equal(t, check.Failed, examinePrivacy(open, record{"PrivateData": "jobs"}, check.Needs{User: "coach", Acts: true})[1].Status)
}
