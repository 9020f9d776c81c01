package llm

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/testutil/llmtest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func emptyStore(t *testing.T) store.Store {
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// answersLeft asks new questions until the budget refuses one.
func answersLeft(t *testing.T, client *Client, user string) int {
	for n := range 100 {
		request := question(fmt.Sprint(n, time.Now()))
		request.User = user
		if _, err := client.Complete(t.Context(), request); err != nil {
			require.ErrorIs(t, err, ErrBudget)
			return n
		}
	}
	return -1
}

// oneRequest is a little more than is reserved for a short question.
const oneRequest = 1750

func TestBudgetIsPerUserAndOutlivesTheProcess(t *testing.T) {
	db, settings := emptyStore(t), config.LLM{BaseURL: answering(t, llmtest.Reply{Text: "ok", Tokens: 1000}).URL, DailyTokens: oneRequest + 2000}
	for _, want := range []int{3, 0} {
		client, err := New(settings, db)
		require.NoError(t, err)
		assert.Equal(t, want, answersLeft(t, client, "alice"))
		assert.Equal(t, want, answersLeft(t, client, "bob"))
	}
}

func TestWhatCannotBeCountedIsNotSent(t *testing.T) {
	broken, server := emptyStore(t), answering(t, llmtest.Reply{Text: "ok"})
	require.NoError(t, broken.Close())
	client, err := New(config.LLM{BaseURL: server.URL}, broken)
	require.NoError(t, err)
	_, err = client.Complete(t.Context(), question("Hello"))
	assert.ErrorContains(t, err, "counting the model's tokens")
	_, err = connect(t, config.LLM{BaseURL: server.URL, DailyTokens: 300}).Complete(t.Context(), question("Hello"))
	assert.ErrorContains(t, err, "llm.daily_tokens is 300")
	assert.Empty(t, server.Bodies())
}

func TestAnUnknownCostIsTheMostThatItCanBe(t *testing.T) {
	for name, c := range map[string]struct {
		reply llmtest.Reply
		sent  int
	}{
		"no usage": {llmtest.Reply{Status: 200, Raw: `{"choices":[{"message":{"content":"ok"}}]}`}, 2}, "a timeout": {llmtest.Reply{Stall: true}, 2},
		"a lost connection": {llmtest.Reply{}, 2}, "a gateway's timeout": {llmtest.Reply{Status: 504}, 2}, "a refusal is free": {llmtest.Reply{Status: 400}, 5},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, server := onClock(t, config.LLM{DailyTokens: 2 * oneRequest}, func(int) llmtest.Reply { return c.reply })
			for i := range 5 {
				_, _ = client.Complete(t.Context(), question(fmt.Sprint(i)))
				time.Sleep(cooldown)
			}
			assert.Len(t, server.asked, c.sent, name)
		})
	}
}

// The server bills the worst case, a token for each byte and a full reply, also for requests that it then fails.
func TestReplicasTogetherStayWithinTheBudget(t *testing.T) {
	const limit = 20_000
	var billed atomic.Int64
	server := llmtest.Scripted(t, func(n int, r llmtest.Request) llmtest.Reply {
		cost := len(r.Body) + defaultMaxTokens
		billed.Add(int64(cost))
		return []llmtest.Reply{{Text: "ok", Tokens: cost}, {Text: "ok", Tokens: cost}, {Status: 504}}[n%3]
	})
	db := emptyStore(t)
	var all sync.WaitGroup
	for replica := range 4 {
		client, err := New(config.LLM{BaseURL: server.URL, DailyTokens: limit}, db)
		require.NoError(t, err)
		for asker := range 10 {
			all.Go(func() {
				request := question(fmt.Sprint(replica, asker))
				request.Tools = []Tool{jobTool}
				_, _ = client.Complete(t.Context(), request)
			})
		}
	}
	all.Wait()
	assert.LessOrEqual(t, billed.Load(), int64(limit))
	assert.Greater(t, billed.Load(), int64(limit/3))
}

func TestReasoningBeyondTheLimitIsReservedNextTime(t *testing.T) {
	const cost, limit = 3000, 14_000
	client := connect(t, config.LLM{BaseURL: answering(t, llmtest.Reply{Text: "ok", Tokens: cost}).URL, DailyTokens: limit})
	assert.Equal(t, limit/cost, answersLeft(t, client, "alice"))
}

func TestANewDayStartsAfresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		costly := llmtest.Reply{Status: 200, Raw: `{"choices":[{"message":{"content":"ok"}}],"usage":{"total_tokens":1000}}`}
		client, _ := onClock(t, config.LLM{DailyTokens: oneRequest + 1000}, func(int) llmtest.Reply { return costly })
		client.budget.db = emptyStore(t)
		assert.Equal(t, []int{2, 2}, []int{answersLeft(t, client, "alice"), answersLeft(t, client, "bob")})
		time.Sleep(24 * time.Hour)
		assert.Equal(t, 2, answersLeft(t, client, "alice"))
		records, err := spending.All(t.Context(), client.budget.db)
		require.NoError(t, err)
		assert.Equal(t, map[string]spent{"alice/" + client.budget.id: {"2000-01-02", 2000}}, records)
	})
}
