package eval

import (
	"cmp"
	"context"
	"math"

	"jobcoach/internal/assistant"
	"jobcoach/internal/assistant/docsearch"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/llm"
)

// Assistant returns how to begin a conversation with the real assistant, under a site's
// settings for its model and prompts, but on the cluster's own jobs and pages.
func (c *Cluster) Assistant(settings config.LLM) (newConversation func() Conversation, err error) {
	settings.DailyTokens = math.MaxInt32
	if _, err := llm.New(settings, nil); err != nil {
		return nil, err
	}
	shared, err := assistant.New(settings, nil, nil)
	if err != nil {
		return nil, err
	}
	shared.OpenDocs = func() (*docsearch.Index, error) { return c.pages, nil }
	session := c.service.For(auth.Caller{User: user})
	return func() Conversation {
		var conversation assistant.Question
		var problem string
		a := *shared
		a.Warn = func(err error) { problem = err.Error() }
		return func(ctx context.Context, question, script string) (_ Reply, err error) {
			// A new client has nothing in its cache, and no open circuit breaker from an earlier failure.
			if a.Model, err = llm.New(settings, nil); err != nil {
				return Reply{}, err
			}
			conversation.Message = question
			conversation.Script = script
			problem = ""
			answer, err := a.Answer(ctx, session, conversation, nil)
			conversation = conversation.Next(answer.Text)
			reply := Reply{Text: answer.Text, ModelText: answer.ModelText, Rejections: answer.Rejections, Tokens: answer.Tokens}
			if answer.Note != "" {
				reply.FellBack = cmp.Or(problem, answer.Note)
			}
			return reply, err
		}
	}, nil
}
