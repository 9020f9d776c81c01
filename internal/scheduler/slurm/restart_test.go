package slurm

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
)

// detailWith asks about a job that has run for an hour of its two. The answers are by a word of
// the command line; any others are fields of squeue.
func detailWith(t *testing.T, answers record) job.Detail {
	row := record{"JobID": "7", "JobArrayID": "7", "State": "RUNNING", "OverSubscribe": "OK", "Deadline": "N/A", "MinTime": "0:00"}
	maps.Copy(row, answers)
	all := record{"qos": "normal||||\n", "--env-vars": "Environment used for 7\n---\nA=b=c\n", "node": "NodeName=n1 State=MIXED RealMemory=4096\n"}
	maps.Copy(all, answers)
	c := ofRelease("22.05", row)
	plain := c.runner
	c.runner = func(ctx context.Context, asked proc.Command) (proc.Output, error) {
		if i := slices.IndexFunc(asked.Args, func(arg string) bool { return all[arg] != "" }); i >= 0 && all[asked.Args[i]] == "down" {
			return proc.Output{}, errors.New("down")
		} else if i >= 0 {
			return proc.Output{Stdout: all[asked.Args[i]]}, nil
		}
		return plain(ctx, asked)
	}
	d, err := c.Detail(t.Context(), job.Job{
		ID: "7", State: job.Running, Queue: "short", QOS: "normal", Nodes: []string{"n1"}, Reservation: answers["Reservation"],
		Start: time.Unix(1_800_000_000, 0), Elapsed: job.Some[job.Seconds](3600), TimeLimit: 7200,
	})
	require.NoError(t, err)
	return d
}

func TestWhatKeepsAJobFromStartingAgain(t *testing.T) {
	// A new run would end at 1800010800, and has half an hour more to start.
	reservation := func(nodes, start, end string) string {
		return "ReservationName=r StartTime=" + start + " EndTime=" + end + " Nodes=" + nodes + "\n"
	}
	for _, c := range []struct {
		answers record
		want    string
	}{
		{record{}, ""},
		{record{"tres-per-node": "gres:gpu:1"}, "GPU"},
		{record{"tres-per-job": "gres/gpu:a100:2"}, "GPU"},
		{record{"tres-per-node": "gres/shard:1"}, "GPU"},
		{record{"tres-per-task": "cpu=8,gres/mps=50"}, "GPU"},
		{record{"tres-per-task": "cpu=8", "tres-per-node": "gres/tmpdisk:9"}, ""},
		{record{"batch_script": scrontabHeader + "\nbackup\n"}, "scrontab"},
		{record{"Deadline": "1800090000"}, "deadline"},
		{record{"BurstBuffer": "#DW stage_in"}, "burst buffer"},
		{record{"partition": "PartitionName=short State=DRAIN"}, "takes no jobs"},
		{record{"partition": "PartitionName=short State=UP MaxTime=01:00:00"}, "than its partition now allows"},
		{record{"partition": "PartitionName=short State=UP MaxTime=UNLIMITED"}, ""},
		{record{"partition": "PartitionName=short MaxTime=01:00:00", "qos": "normal|||PartitionTimeLimit|\n"}, ""},
		{record{"partition": "PartitionName=short QoS=brief", "qos": "normal||||\nbrief||01:00:00||\n"}, "than its QOS now allows"},
		{record{"config": "SelectType = select/linear\n"}, "whole nodes"},
		{record{"config": "SelectTypeParameters = CR_SOCKET_MEMORY\n"}, "whole sockets"},
		{record{"node": "NodeName=n1 State=MIXED+DRAIN"}, "takes no new jobs"},
		{record{"reservation": reservation("n[1-3]", "1800012000", "1800300000")}, "the end of the reservation r"},
		{record{"reservation": reservation("n[1-3]", "1800013000", "1800300000")}, ""},
		{record{"reservation": reservation("n2", "1800012000", "1800300000")}, ""},
		{record{"reservation": reservation("n1", "1700000000", "1800003000")}, ""},
		{record{"Reservation": "r", "reservation": reservation("n1", "1700000000", "1800012000")}, "within its reservation"},
		{record{"Reservation": "r", "reservation": reservation("n1", "1700000000", "1800300000")}, ""},
	} {
		obstacle := detailWith(t, c.answers).Obstacle
		assert.Contains(t, obstacle, c.want, c.answers)
		assert.Equal(t, c.want == "", obstacle == "", "%v: %s", c.answers, obstacle)
	}
}

func TestTheLeastSizeComesFromPartitionQOSAndNodeList(t *testing.T) {
	for want, answers := range map[[2]int]record{
		{0, 2}: {"partition": "PartitionName=short MinNodes=2"},
		{0, 3}: {"ReqNodes": "n[1-3]"},
		{4, 0}: {"qos": "normal|cpu=4|||\nother|cpu=9|||\n"},
		{8, 2}: {"partition": "PartitionName=short QoS=wide", "qos": "normal|cpu=4|||\nwide|cpu=8,node=2|||\n"},
	} {
		d := detailWith(t, answers)
		assert.Equal(t, want, [2]int{d.MinCores, d.MinNodes})
	}
}

func TestAFactThatIsNotShownIsNamed(t *testing.T) {
	known := detailWith(t, nil)
	assert.Equal(t, []any{map[string]string{"A": "b=c"}, ""}, []any{known.Env, known.Unchecked})

	notStored := detailWith(t, record{"--env-vars": "Environment used for 7\n---\nNONE\n"})
	assert.Contains(t, notStored.Unchecked, "variables")
	assert.False(t, notStored.AskAgain)

	assert.True(t, detailWith(t, record{"--env-vars": "down", "config": "AccountingStoreFlags = job_env\n"}).AskAgain)
	assert.Contains(t, detailWith(t, record{"qos": "down"}).Unchecked, "QOS")
}

func TestReleasesThatKeepTheOldCoresInTheEnvironment(t *testing.T) {
	exported := map[string]string{tresPerTaskVariable: "cpu=8"}
	for version, want := range map[string]string{
		"22.05.8": "exported", "23.11.0": "exported unknown", "24.05.10": "exported unknown", "24.11.0": "exported unknown", "24.11.1": "",
		"24.11.10": "", "25.05.0-0rc1": "exported unknown", "25.11.1": "exported unknown", "25.11.2": "", "26.05.3": "",
	} {
		assert.Equal(t, strings.Contains(want, "exported"), keepsTRESPerTask(version, exported), version)
		assert.Equal(t, strings.Contains(want, "unknown"), keepsTRESPerTask(version, nil), version)
		assert.False(t, keepsTRESPerTask(version, map[string]string{tresPerTaskVariable: "gres/tmp=1"}), version)
	}
}

func TestAnAnswerCarriesWhoGaveIt(t *testing.T) {
	j := job.Job{ID: "7", User: "alice", Start: time.Unix(1_800_000_000, 0)}
	for by, want := range map[string]string{"alice": "", "bob": "bob", `ad\j.doe@example.edu`: `ad\j.doe@example.edu`, "an admin": ""} {
		var comment string
		c := ofRelease("22.05", record{"JobArrayID": "7", "Comment": "mine jobcoach:keep:1800000000:carol"})
		plain := c.runner
		c.runner = func(ctx context.Context, asked proc.Command) (proc.Output, error) {
			comment = strings.TrimPrefix(asked.Args[len(asked.Args)-1], "Comment=")
			return plain(ctx, asked)
		}
		require.NoError(t, c.Answer(t.Context(), j, job.Consent, by))
		answer, got := answerIn(comment, j)
		assert.Equal(t, []any{job.Consent, want}, []any{answer, got})
		assert.Regexp(t, `^mine jobcoach:resize:1800000000\S*$`, comment)
	}
}
