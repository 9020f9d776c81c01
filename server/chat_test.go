package server

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/api"
	"jobcoach/internal/assistant"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/testutil/llmtest"
	"jobcoach/llm"
	"jobcoach/store"
)

func newAssistant(t testing.TB, modelURL string) *assistant.Assistant {
	config := config.LLM{BaseURL: modelURL}
	model, err := llm.New(config, nil)
	require.NoError(t, err)
	a, err := assistant.New(config, model, func(error) {})
	require.NoError(t, err)
	return a
}

func TestProgressArrivesWhileTheModelThinksAndHoldsNoneOfItsWords(t *testing.T) {
	s, heard := demoSite(t), make(chan struct{})
	s.Assistant = newAssistant(t, llmtest.Scripted(t, func(int, llmtest.Request) llmtest.Reply {
		<-heard
		return llmtest.Reply{Text: "Your job used 999 cores."}
	}).URL)
	web := httptest.NewServer(s.Handler())
	defer web.Close()
	var steps []string
	c := api.Client{URL: web.URL, Token: s.issue(auth.Bearer, alice), Progress: func(doing string) {
		steps = append(steps, doing)
		if len(steps) == 2 {
			close(heard)
		}
	}}
	var answer assistant.Answer
	require.NoError(t, c.Call(t.Context(), http.MethodPost, "/chat", assistant.Question{Message: "how efficient is job " + s.warned}, &answer))
	assert.Equal(t, []string{"Reading the job's record", "Asking the language model", "The language model is writing"}, steps[:3])
	assert.Contains(t, answer.Text, "of its 16 cores busy")
	assert.NotContains(t, answer.Text+answer.Note+strings.Join(steps, ""), "999")

	err := c.Call(t.Context(), http.MethodPost, "/chat", assistant.Question{Message: strings.Repeat("why ", 2000)}, &answer)
	assert.ErrorContains(t, err, "a question may have 4000 characters")
}

func TestThePageKeepsAConversationAndShowsTextAsText(t *testing.T) {
	s := demoSite(t)
	cookie := s.cookie(alice)
	post := func(form url.Values) *httptest.ResponseRecorder {
		return s.ask("POST /ask", form.Encode(), cookie, "Sec-Fetch-Site: same-origin")
	}
	page := func() string { return s.ask("GET /ask", "", cookie).Body.String() }
	asked := post(url.Values{"message": {"<script>x</script> how efficient is it? API_KEY=hunter2hunter2x9"}, "job": {s.warned}})
	assert.Equal(t, http.StatusSeeOther, asked.Code)
	assert.NotContains(t, page(), "<script>")
	assert.NotContains(t, page(), "hunter2")
	assert.Contains(t, page(), `Job <a href="/jobs/`+s.warned+`">`+s.warned+"</a> (align) is running")
	post(url.Values{"message": {"and what should I request next time?"}})
	assert.Contains(t, page(), `the next run of job <a href="/jobs/`+s.warned)
	for _, other := range []auth.Caller{{User: "bob"}, {User: alice.User, Admin: true}} {
		assert.NotContains(t, s.ask("GET /ask", "", s.bearer(other)).Body.String(), s.warned)
	}

	long := post(url.Values{"message": {strings.Repeat("why ", 2000)}})
	assert.Equal(t, http.StatusBadRequest, long.Code)
	assert.Contains(t, long.Body.String(), "a question may have 4000 characters")
	assert.Contains(t, long.Body.String(), "1 earlier question", "the conversation is not lost")
	for range 25 {
		post(url.Values{"message": {"help"}})
	}
	assert.Contains(t, page(), "19 earlier questions")
	post(url.Values{"new": {"yes"}})
	assert.NotContains(t, page(), "earlier question")

	post(url.Values{"message": {"help"}})
	s.ask("POST /signout", "", cookie, "Sec-Fetch-Site: same-origin")
	left, err := store.Conversations.All(t.Context(), s.Store)
	require.NoError(t, err)
	assert.Empty(t, left)
}
