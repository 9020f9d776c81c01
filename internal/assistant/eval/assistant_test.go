package eval

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/bench"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/llmtest"
)

func assistantScore(t *testing.T, settings config.LLM, questions []Question) Report {
	c := clusterAt(t, time.Now())
	newConversation, err := c.Assistant(settings)
	require.NoError(t, err)
	return scoreOf(t, c, questions, newConversation)
}

func TestNineInTenAreRightWithNoModel(t *testing.T) {
	questions, err := Questions("")
	require.NoError(t, err)
	report := assistantScore(t, config.LLM{}, questions)
	assert.GreaterOrEqual(t, report.Correct*50, len(questions)*45, report.Text())
	assert.Zero(t, report.Worded+report.FellBack+report.Tokens)
}

func TestModelsAreToldApart(t *testing.T) {
	// The same question twice: a cache would spare the second, and one token a day would refuse it.
	question := Question{Kind: "limits", About: "cores", Text: "How many cores do the nodes have?"}
	for name, c := range map[string]struct {
		reply llmtest.Reply
		want  Score
	}{
		"truthful": {llmtest.Reply{Text: "A node has 96 cores."}, Score{Worded: 2, WordsCorrect: 2, Tokens: 200}},
		"vague":    {llmtest.Reply{Text: "The nodes are quite large."}, Score{Worded: 2, Tokens: 200}},
		"lying":    {llmtest.Reply{Text: "A node has 128 cores."}, Score{FellBack: 2, Rejections: 4, Tokens: 400}},
		"refusing": {llmtest.Reply{Status: http.StatusUnauthorized, Raw: "{}"}, Score{FellBack: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			model := llmtest.Scripted(t, func(int, llmtest.Request) llmtest.Reply { return c.reply })
			report := assistantScore(t, config.LLM{BaseURL: model.URL, Model: "m", DailyTokens: 1}, []Question{question, question})
			c.want.Questions, c.want.Correct = 2, 2
			assert.Equal(t, c.want, report.Score)
		})
	}
}

func TestAFollowUpCarriesItsConversation(t *testing.T) {
	model := llmtest.Scripted(t, func(int, llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Here is what your records show, and what to do about it."}
	})
	report := assistantScore(t, config.LLM{BaseURL: model.URL, Model: "m"}, []Question{
		{Kind: "memory", After: []string{"How long did job {job} take?"}, Text: "And its memory?"}, {Kind: "limits", Text: "Which queues are there?"},
	})
	assert.Equal(t, 2, report.Correct)
	bodies := model.Bodies()
	followUp := slices.IndexFunc(bodies, func(body string) bool { return strings.Contains(body, "And its memory?") })
	require.Positive(t, followUp)
	assert.Contains(t, bodies[followUp], "How long did job 52340 take?")
	assert.NotContains(t, bodies[len(bodies)-1], "52340")
}

// BenchmarkAnswer times all but the model, for a user with so many older jobs. The scripted one answers at once, over loopback.
func BenchmarkAnswer(b *testing.B) {
	questions, err := Questions("")
	require.NoError(b, err)
	model := llmtest.Scripted(b, func(int, llmtest.Request) llmtest.Reply {
		return llmtest.Reply{Text: "Here is what your records show. A request that fits its use starts sooner."}
	})
	for name, settings := range map[string]config.LLM{"no model": {}, "instant model": {BaseURL: model.URL, Model: "m"}} {
		b.Run(name, func(b *testing.B) {
			bench.SizesWithPeak(b, 200, func(b *testing.B, jobs int) {
				c := clusterAt(b, time.Now())
				_, err := c.service.Store.AddJobs(b.Context(), jobtest.Daily(jobs, func(i int, j *job.Job) {
					*j = jobtest.Run(i+1, c.now.Add(-14*day-time.Duration(i)*hour))
					j.User, j.Name = user, fmt.Sprint("older-", i%7)
				}), nil)
				require.NoError(b, err)
				newConversation, err := c.Assistant(settings)
				require.NoError(b, err)
				var results []Result
				for b.Loop() {
					_, err := c.Run(b.Context(), questions, newConversation, func(r Result) { results = append(results, r) })
					require.NoError(b, err)
				}
				report := reportOf(results)
				b.ReportMetric(1000*report.MedianSeconds, "ms/median-answer")
				b.ReportMetric(1000*report.LongestSeconds, "ms/longest-answer")
			})
		})
	}
}
