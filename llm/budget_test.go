package llm

import (
	"errors"
	"fmt"
	"sync"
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

func TestBudgetIsPerUserAndOutlivesTheProcess(t *testing.T) {
	db, settings := emptyStore(t), config.LLM{BaseURL: answering(t, llmtest.Reply{Text: "ok", Tokens: 100}).URL, DailyTokens: 300}
	for _, want := range []int{3, 0} {
		client, err := New(settings, db)
		require.NoError(t, err)
		assert.Equal(t, want, answersLeft(t, client, "alice"))
		assert.Equal(t, want, answersLeft(t, client, "bob"))
	}
}

func TestBudgetHoldsWithoutUsageOrAStore(t *testing.T) {
	broken := emptyStore(t)
	require.NoError(t, broken.Close())
	for _, db := range []store.Store{nil, broken} {
		client, err := New(config.LLM{BaseURL: answering(t, llmtest.Reply{Text: "ok", Tokens: -1}).URL, DailyTokens: 300}, db)
		require.NoError(t, err)
		assert.InDelta(t, 5, answersLeft(t, client, "alice"), 2)
	}
}

func TestBudgetCountsRequestsInFlight(t *testing.T) {
	const askers = 20
	var settled, all sync.WaitGroup
	settled.Add(askers)
	// No reply comes until every request has either arrived or been refused.
	server := llmtest.Scripted(t, func(int, llmtest.Request) llmtest.Reply {
		settled.Done()
		settled.Wait()
		return llmtest.Reply{Text: "ok"}
	})
	db := emptyStore(t)
	for range askers {
		client, err := New(config.LLM{BaseURL: server.URL, DailyTokens: 3000}, db)
		require.NoError(t, err)
		all.Go(func() {
			if _, err := client.Complete(t.Context(), question("Hello")); errors.Is(err, ErrBudget) {
				settled.Done()
			}
		})
	}
	all.Wait()
	assert.Len(t, server.Bodies(), 3)
}

func TestANewDayStartsAfresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := onClock(t, config.LLM{DailyTokens: 200}, func(int) llmtest.Reply { return fine })
		client.budget.db = emptyStore(t)
		assert.Equal(t, []int{2, 2}, []int{answersLeft(t, client, "alice"), answersLeft(t, client, "bob")})
		time.Sleep(24 * time.Hour)
		assert.Equal(t, 2, answersLeft(t, client, "alice"))
		records, err := spending.All(t.Context(), client.budget.db)
		require.NoError(t, err)
		assert.Equal(t, map[string]spent{"alice": {"2000-01-02", 200}}, records)
	})
}
