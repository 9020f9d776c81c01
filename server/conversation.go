package server

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/assistant"
	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/text"
	"jobcoach/store"
)

// conversation is kept in the store, so that Back, a reload and another replica all show it.
type conversation struct {
	Cluster string `json:"cluster,omitempty"`
	Turns   []turn `json:"turns"`
	// Script is the one that was last pasted.
	Script string `json:"script,omitempty"`
}

type turn struct {
	Question string           `json:"question"`
	Answer   assistant.Answer `json:"answer"`
}

// Earlier has all turns but the last.
func (c conversation) Earlier() []turn { return c.Turns[:max(len(c.Turns)-1, 0)] }

// Last is empty before the first question.
func (c conversation) Last() []turn { return c.Turns[max(len(c.Turns)-1, 0):] }

func (c conversation) question(message string) assistant.Question {
	q := assistant.Question{Message: message, Script: c.Script}
	for _, t := range c.Turns {
		q.History = append(q.History, assistant.Turn{Question: t.Question, Answer: t.Answer.Text})
	}
	return q
}

// with stores no secret that can be recognised, and drops the oldest turns beyond its limits.
func (c conversation) with(q assistant.Question, answer assistant.Answer) conversation {
	const maxTurns, maxBytes = 20, 1 << 20
	answer.Computed, answer.ModelText = "", ""
	c.Turns = append(c.Turns, turn{redact.Remove(q.Words()), answer})
	c.Script = redact.Remove(q.Next("").Script)
	size := 0
	for i, t := range slices.Backward(c.Turns) {
		size += len(t.Question) + len(t.Answer.Text)
		if i < len(c.Turns)-1 && (size > maxBytes || len(c.Turns)-i > maxTurns) {
			c.Turns = c.Turns[i+1:]
			break
		}
	}
	return c
}

// conversationKey keeps an admin's answers from the session that a mailed link gives them.
func conversationKey(c echo.Context) string {
	if callerOf(c).Admin {
		return "admin " + callerOf(c).User
	}
	return "user " + callerOf(c).User
}

// conversation begins anew on another cluster, where the ids mean other jobs.
func (s *Server) conversation(c echo.Context) (conversation, error) {
	fresh := conversation{Cluster: c.QueryParam("cluster")}
	stored, err := store.Conversations.Get(ctxOf(c), s.Store, conversationKey(c))
	if err != nil || time.Since(stored.At) > store.ConversationsKept {
		return fresh, err
	}
	kept, err := text.FromJSON[conversation](stored.Content)
	if err != nil || kept.Cluster != fresh.Cluster {
		return fresh, nil //nolint:nilerr // One that cannot be read is over.
	}
	return kept, nil
}

func (s *Server) saveConversation(c echo.Context, kept conversation) error {
	content, err := json.Marshal(kept)
	var b store.Batch
	store.Conversations.Put(&b, conversationKey(c), store.Conversation{At: time.Now(), Content: content})
	return cmp.Or(err, s.Store.Apply(ctxOf(c), b))
}

func (s *Server) endConversation(c echo.Context) error {
	var b store.Batch
	store.Conversations.Delete(&b, conversationKey(c))
	return s.Store.Apply(ctxOf(c), b)
}
