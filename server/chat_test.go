package server

import (
	"encoding/json"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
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

func TestThePageCarriesAConversationAndShowsTextAsText(t *testing.T) {
	s := demoSite(t)
	post := func(message, db string) *httptest.ResponseRecorder {
		return s.ask("POST /ask", url.Values{"message": {message}, "kept": {db}}.Encode(), s.bearer(alice))
	}
	first := post("<script>x</script> how efficient is job "+s.warned+"?", "").Body.String()
	assert.NotContains(t, first, "<script>")
	assert.Contains(t, first, "Reading the job&#39;s record…")
	db := html.UnescapeString(regexp.MustCompile(`name="kept" value="([^"]*)"`).FindStringSubmatch(first)[1])
	require.True(t, json.Valid([]byte(db)))
	assert.Contains(t, post("and what should I request next time?", db).Body.String(), "the next run of job "+s.warned)

	long := post(strings.Repeat("why ", 2000), db)
	assert.Equal(t, http.StatusBadRequest, long.Code)
	assert.Contains(t, long.Body.String(), "a question may have 4000 characters")
	assert.Contains(t, long.Body.String(), "1 earlier question", "the conversation is not lost")
	assert.Equal(t, http.StatusBadRequest, post("hello", "{").Code)
}
