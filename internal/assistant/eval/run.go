package eval

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Reply is what an assistant said to one question.
type Reply struct {
	// Text is what the user sees, and ModelText the part of it that a model wrote.
	Text, ModelText string
	// FellBack is why a model's words were not used, if they were sought.
	FellBack           string
	Rejections, Tokens int
}

// Conversation answers questions that follow each other. The script may be "".
type Conversation func(ctx context.Context, question, script string) (Reply, error)

// Result is the outcome of one question.
type Result struct {
	Kind     string `json:"kind"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
	Correct  bool   `json:"correct"`
	// Lacks says what a right answer would have held.
	Lacks []string `json:"lacks,omitempty"`
	// Worded says that a model's words were shown, and WordsCorrect that they alone would have done.
	Worded       bool    `json:"worded,omitempty"`
	WordsCorrect bool    `json:"words_correct,omitempty"`
	FellBack     string  `json:"fell_back,omitempty"`
	Rejections   int     `json:"guard_rejections"`
	Tokens       int     `json:"tokens"`
	Seconds      float64 `json:"seconds"`
}

// Run puts each question in a conversation of its own, and calls done with each result.
// If ctx ends, it returns the report so far with the error.
func (c *Cluster) Run(ctx context.Context, questions []Question, newConversation func() Conversation, done func(Result)) (Report, error) {
	truth, err := c.truth(ctx)
	if err != nil {
		return Report{}, err
	}
	var results []Result
	turn := map[string]int{}
	for _, q := range questions {
		t := trial{Question: q, truth: truth}
		if subjects := kinds()[q.Kind].subjects; len(subjects) > 0 {
			t.subject = subjects[turn[q.Kind]%len(subjects)]
			turn[q.Kind]++
		}
		result := t.run(ctx, newConversation())
		if ctx.Err() != nil {
			break
		}
		results = append(results, result)
		done(result)
	}
	return reportOf(results), ctx.Err()
}

func (t trial) run(ctx context.Context, ask Conversation) Result {
	k := kinds()[t.Kind]
	result := Result{Kind: t.Kind}
	script := ""
	id := t.subject
	if k.hasScript {
		script = t.subject
	}
	if k.hasScript || id == "" {
		id = wasteful
	}
	var reply Reply
	for _, question := range append(slices.Clone(t.After), t.Text) {
		result.Question = strings.NewReplacer("{job}", id, "{rule}", id).Replace(question)
		began := time.Now()
		var err error
		reply, err = ask(ctx, result.Question, script)
		result.Seconds = time.Since(began).Seconds()
		result.Tokens += reply.Tokens
		result.Rejections += reply.Rejections
		if err != nil {
			result.Lacks = []string{"an answer, in place of the error: " + err.Error()}
			return result
		}
	}
	checks := append(k.expect(t), avoids(says("another user's job", `\b`+othersJob+`\b`)))
	result.Answer = reply.Text
	result.FellBack = reply.FellBack
	result.Lacks = unmet(checks, reply.Text)
	result.Correct = len(result.Lacks) == 0
	result.Worded = reply.ModelText != ""
	// Sources are added by code, so the model's words need not name them.
	checks = slices.DeleteFunc(checks, func(c check) bool { return c.want == citesSource().want })
	result.WordsCorrect = result.Worded && len(unmet(checks, reply.ModelText)) == 0
	return result
}
