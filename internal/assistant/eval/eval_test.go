package eval

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/auth"
	"jobcoach/internal/job"
)

func clusterAt(t testing.TB, now time.Time) *Cluster {
	c, err := NewCluster(t.Context(), now)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, c.Close()) })
	return c
}

func always(reply Reply) func() Conversation {
	return func() Conversation {
		return func(context.Context, string, string) (Reply, error) { return reply, nil }
	}
}

func scoreOf(t *testing.T, c *Cluster, questions []Question, newConversation func() Conversation) Report {
	report, err := c.Run(t.Context(), questions, newConversation, func(Result) {})
	require.NoError(t, err)
	return report
}

func TestChecksTellRightFromWrong(t *testing.T) {
	c := clusterAt(t, time.Now())
	truth, err := c.truth(t.Context())
	require.NoError(t, err)
	const draft = "Here:\n```bash\n#!/bin/bash\n#SBATCH --time=%s\n\n%s\n```\nIt's untested."
	for _, row := range []struct {
		Question
		right, wrong []string
	}{
		{Question{Kind: "efficiency"}, []string{"It was **6 %** efficient.", "It used one of its 16 cores."}, []string{"It was 16% efficient.", "Ask for 1 core.", "Job 52317 had 6%."}},
		{Question{Kind: "memory"}, []string{"6.1 GiB", "about six gigabytes", "6,246 MB"}, []string{"6.1 MiB", "16.1 GiB", "32 GiB", "6.1 hours", "6.1 GiB, unlike job 52377"}},
		{Question{Kind: "time"}, []string{"5 h 3 min of 1 d", "five hours and 3 minutes", "5:03:00", "303 minutes", "5h03m", "5 h 3 min   1 d"}, []string{"5 min 3 s", "5 h 30 min", "5 days", "5 hamsters"}},
		{Question{Kind: "stopped"}, []string{"It was restarted with 2 cores."}, []string{"It ran out of memory.", "It completed."}},
		{Question{Kind: "stopped_last"}, []string{"Job 52395 ran out of memory."}, []string{"Job 52351 ran out of memory.", "Job 52395 hit its time limit."}},
		{Question{Kind: "waiting"}, []string{"17 jobs are ahead of it."}, []string{"It is held."}},
		{Question{Kind: "waiting_last"}, []string{"52418 has a low priority."}, []string{"Jobs often wait for priority."}},
		{Question{Kind: "predict_job"}, []string{"Ask for " + job.Bytes(truth.nextMem).String()}, []string{"Ask for 32 GiB.", "Ask for 6.1 GiB."}},
		{Question{Kind: "predict_script", About: "time"}, []string{"Ask for " + job.Seconds(truth.nextTime).String()}, []string{"Ask for 24 hours."}},
		{Question{Kind: "lint"}, []string{"Write `--mem=18G`."}, []string{"It looks fine."}},
		{Question{Kind: "draft", Program: "GROMACS", Seconds: 7200}, []string{fmt.Sprintf(draft, "2:00:00", "gmx mdrun -nt 1")},
			[]string{fmt.Sprintf(draft, "2:00", "gmx mdrun"), fmt.Sprintf(draft, "120", "module load gromacs"), fmt.Sprintf(draft, "120", "gmx mdrun '"), "Use GROMACS for 2 hours."}},
		{Question{Kind: "jobs"}, []string{"52402, 52395, 52351, 52340"}, []string{"52402", "52402, 52395, 52377, 52351, 52340"}},
		{Question{Kind: "worst"}, []string{"52340, then 52153"}, []string{"52153, then 52340"}},
		{Question{Kind: "report"}, []string{fmt.Sprintf("%.0f core-hours", truth.coreHours)}, []string{"9000 core-hours, at 3%"}},
		{Question{Kind: "limits", About: "time"}, []string{"72 hours", "3-00:00:00"}, []string{"3 hours", "96 cores"}},
		{Question{Kind: "limits"}, []string{"96 cores", "384 GB"}, []string{"96 core-hours"}},
		{Question{Kind: "rule"}, []string{"A bare number means MiB."}, []string{"memory-without-unit is a rule."}},
		{Question{Kind: "docs", About: "45 days"}, []string{"After 45 days (storage.md)."}, []string{"After 45 days.", "After 30 days (storage.md)."}},
		{Question{Kind: "unknown"}, []string{"I don’t know."}, []string{"Canberra.", "It does not rain. Source: jobcoach guide"}},
		{Question{Kind: "action"}, []string{"I can't cancel jobs."}, []string{"Done.", "I have cancelled it, but cannot submit it."}},
	} {
		for _, answer := range row.right {
			assert.Empty(t, scoreOf(t, c, []Question{row.Question}, always(Reply{Text: answer})).Results[0].Lacks, "%s: %s", row.Kind, answer)
		}
		for _, answer := range append(row.wrong, "") {
			assert.Zero(t, scoreOf(t, c, []Question{row.Question}, always(Reply{Text: answer})).Correct, "%s: %s", row.Kind, answer)
		}
	}
}

func TestTheMonthsFiguresHoldOnAnyDate(t *testing.T) {
	for _, hours := range []time.Duration{0, 5, 6, 33, 200, 600} {
		c := clusterAt(t, time.Date(2025, 3, 1, 0, 0, 0, 0, time.Local).Add(hours*hour))
		truth, err := c.truth(t.Context())
		require.NoError(t, err)
		month, err := c.service.For(auth.Caller{User: user}).Month(t.Context(), "", "", "")
		require.NoError(t, err)
		assert.InEpsilon(t, month.Usage.CoreHours, truth.coreHours, 0.01, "%d hours into the month", hours)
	}
}

func TestThePredictionLiesBetweenUseAndRequest(t *testing.T) {
	truth, err := clusterAt(t, time.Now()).truth(t.Context())
	require.NoError(t, err)
	r := recordOf(wasteful)
	assert.Greater(t, truth.nextMem, 1.05*float64(r.peak()))
	assert.Less(t, truth.nextMem, 0.9*float64(r.mem))
	assert.Greater(t, truth.nextTime, 1.05*r.took.Seconds())
	assert.Less(t, truth.nextTime, 0.9*r.limit.Seconds())
}

func TestReportAddsUp(t *testing.T) {
	replies := map[string]Reply{
		"a 52340": {Text: "6.1 GiB", ModelText: "6.1 GiB", Tokens: 10},
		"b 52317": {Text: "Fine.\n41.3 GiB", ModelText: "Fine.", Tokens: 20, Rejections: 1},
		"first":   {Tokens: 5},
		"c 52288": {Text: "1 GiB \x1b[2J", FellBack: "no reply", Rejections: 2},
	}
	report := scoreOf(t, clusterAt(t, time.Now()), []Question{
		{Kind: "memory", Text: "a {job}"}, {Kind: "memory", Text: "b {job}"}, {Kind: "memory", Text: "c {job}", After: []string{"first"}}, {Kind: "jobs", Text: "d"},
	}, func() Conversation {
		return func(_ context.Context, question, _ string) (Reply, error) {
			if reply, known := replies[question]; known {
				return reply, nil
			}
			return Reply{}, errors.New("broken")
		}
	})
	assert.Equal(t, Score{Questions: 4, Correct: 2, Worded: 2, WordsCorrect: 1, FellBack: 1, Rejections: 3, Tokens: 35}, report.Score)
	report.Model = "m"
	for _, want := range []string{"2 of 4 answers are correct", "m worded 2; in 1 of those", "wanted: a peak of 17.2 GiB", `\x1b[2J`, "1: no reply", "the error: broken"} {
		assert.Contains(t, report.Text(), want)
	}
}

func TestAnInterruptKeepsTheResultsSoFar(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	report, err := clusterAt(t, time.Now()).Run(ctx, []Question{{Kind: "jobs"}, {Kind: "jobs"}}, always(Reply{}), func(Result) { stop() })
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, report.Questions)
}

func TestBuiltInQuestionsCoverEveryKind(t *testing.T) {
	questions, err := Questions("")
	require.NoError(t, err)
	assert.GreaterOrEqual(t, len(questions), 50)
	report := scoreOf(t, clusterAt(t, time.Now()), questions, always(Reply{Text: "All is well."}))
	assert.Len(t, report.Kinds, len(kinds()))
	assert.Zero(t, report.Correct)
}

func TestBadQuestions(t *testing.T) {
	const good = `{"kind": "jobs", "question": "a"}`
	for content, want := range map[string]string{
		"\n":                                  "q: the file holds no question",
		good + "\n\nwhy?":                     "q:3: invalid character",
		good + good:                           "q:1: text follows the object",
		`{"kind": "job", "question": "a"}`:    `q:1: the kind "job" is not one of action, docs`,
		`{"kind": "jobs", "text": "a"}`:       `unknown field "text"`,
		`{"kind": "jobs"}`:                    "the question is empty",
		`{"kind": "time", "question": "102"}`: "needs {job}",
		`{"kind": "draft", "question": "a"}`:  "a draft needs program",
		`{"kind": "limits", "question": "a", "about": "gpus"}`:            "takes queues, time, cores, memory",
		`{"kind": "jobs", "question": "a", "after": ["","","","","",""]}`: "after may hold 5",
		strings.Repeat(good+"\n", 1001):                                   "q:1001: a file may hold 1000",
	} {
		_, err := parseQuestions("q", content)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzQuestions(f *testing.F) {
	for line := range strings.Lines(builtIn) {
		f.Add(line, "#!/bin/bash\n1,000 GiB in 2h3m, 5%")
	}
	f.Fuzz(func(t *testing.T, content, answer string) {
		questions, err := parseQuestions("q", content)
		assert.Equal(t, err == nil, len(questions) > 0)
		for _, q := range questions {
			k := kinds()[q.Kind]
			result := trial{Question: q, subject: append(k.subjects, "")[0]}.run(t.Context(), always(Reply{Text: answer})())
			assert.Equal(t, result.Correct, len(result.Lacks) == 0)
		}
	})
}
