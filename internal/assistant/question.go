package assistant

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// The limits on a question, in characters without its script, and on a conversation.
const (
	MaxQuestionLength = 4000
	MaxTurns          = 6
	maxTurnLength     = 2000
)

// Question is a message, and the conversation before it. Nothing is kept between questions.
type Question struct {
	// Message may hold a script, in a code block or from its #! line on.
	Message string `json:"message"`
	// Script is one that the question is about, and ScriptName its file.
	Script     string `json:"script,omitempty"`
	ScriptName string `json:"script_name,omitempty"`
	History    []Turn `json:"history,omitempty"`
}

// Turn is an earlier question and its answer.
type Turn struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// Words is the message without its script.
func (q Question) Words() string {
	words, _ := splitScript(q.Message)
	return words
}

// Next is the conversation after an answer, within the limits, with the script that it is about.
func (q Question) Next(answer string) Question {
	words, script := splitScript(q.Message)
	next := Question{Script: q.Script, ScriptName: q.ScriptName, History: trimHistory(append(slices.Clone(q.History), Turn{words, answer}))}
	if script != "" {
		next.Script = script
		next.ScriptName = ""
	}
	return next
}

func trimHistory(history []Turn) []Turn {
	history = slices.Clone(history[max(len(history)-MaxTurns, 0):])
	for i, turn := range history {
		words, _ := splitScript(turn.Question)
		history[i] = Turn{text.Clip(words, maxTurnLength), text.Clip(turn.Answer, maxTurnLength)}
	}
	return history
}

// validate moves a script out of the message, and refuses what is beyond the limits.
func (q Question) validate() (Question, error) {
	words, pasted := splitScript(q.Message)
	q.Message = words
	q.Script = cmp.Or(pasted, q.Script)
	q.History = trimHistory(q.History)
	switch length := utf8.RuneCountInString(words); {
	case length > MaxQuestionLength:
		return q, fmt.Errorf("%w: a question may have %d characters besides its script, and this has %d", service.ErrInvalid, MaxQuestionLength, length)
	case len(q.Script) > service.MaxScriptSize:
		return q, fmt.Errorf("%w: a script may have %s", service.ErrInvalid, job.Bytes(service.MaxScriptSize))
	case words == "" && q.Script == "":
		return q, fmt.Errorf("%w: the question is empty", service.ErrInvalid)
	}
	return q, nil
}

var (
	fenced           = text.Pattern("(?s)```[a-z]*[ \t]*\n(.*?)(?:\n[ \t]*```|$)")
	scriptStart      = text.Pattern(`#!\s?/|(?m)^[ \t]*#(?:SBATCH|PBS)\b.*\n`)
	trailingQuestion = text.Pattern(`\n\n([^#\n$=]+\?)\s*$`)
)

func splitScript(message string) (words, script string) {
	message = strings.ReplaceAll(strings.TrimPrefix(message, "\ufeff"), "\r\n", "\n")
	if at := fenced().FindStringSubmatchIndex(message); at != nil {
		return strings.TrimSpace(message[:at[0]] + " " + message[at[1]:]), strings.TrimRight(message[at[2]:at[3]], "\n") + "\n"
	}
	at := scriptStart().FindStringIndex(message)
	if at == nil || !strings.Contains(strings.TrimSpace(message[at[0]:]), "\n") {
		return strings.TrimSpace(message), ""
	}
	words = message[:at[0]]
	script = message[at[0]:]
	if after := trailingQuestion().FindStringSubmatchIndex(script); after != nil {
		words = words + " " + script[after[2]:after[3]]
		script = script[:after[0]]
	}
	return strings.TrimSpace(words), strings.TrimRight(script, "\n") + "\n"
}
