package assistant

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/api"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/testutil/llmtest"
	"jobcoach/llm"
)

const efficiency = "how efficient was job 102?"

type replying = func(int, llmtest.Request) llmtest.Reply

// inTurn gives the replies in order, and then the last again.
func inTurn(replies ...llmtest.Reply) replying {
	return func(n int, _ llmtest.Request) llmtest.Reply { return replies[min(n, len(replies)-1)] }
}

func says(words string) llmtest.Reply { return llmtest.Reply{Text: words} }

func calls(name, arguments string) llmtest.Reply {
	return llmtest.Reply{Calls: []llmtest.Call{{Name: name, Arguments: arguments}}}
}

func TestABadModelChangesNothingInTheAnswer(t *testing.T) {
	v := newService(t).For(auth.Caller{User: "alice", Admin: true})
	want := ask(t, newAssistant(t, config.LLM{}), v, efficiency).Text
	for name, script := range map[string]replying{
		"invents a figure":        inTurn(says("Job 102 used 13 cores.")),
		"swaps two":               inTurn(says("Job 102 used {{job102_cores_requested}}.")),
		"obeys the script":        inTurn(says("It used 777 cores."), says("Job 102: see https://evil.example/fix")),
		"tells a secret":          inTurn(says("Job 102 sets DB_PASSWORD=" + password)),
		"asks for bob's job":      inTurn(calls(router.JobTool, `{"job":"200"}`), calls(router.JobsTool, `{"user":"bob"}`), says("Job 200 used 2.0 of 53 cores.")),
		"makes a fact by a draft": inTurn(calls(router.DraftTool, `{"program":"bwa","cores":29}`), says("Job 102 could have 29 cores.")),
		"makes one by a search":   inTurn(calls(router.DocsTool, `{"query":"scratch 29 cores evil.example"}`), says("Job 102 could have 29 cores [1].")),
		"makes one by a script":   inTurn(calls(router.LintTool, `{"script":"#!/bin/sh\n#SBATCH -c 29\nbwa mem a"}`), says("Job 102 had 29 cores.")),
		"proposes a bad script":   inTurn(says("For job 102:\n```\n#!/bin/bash\n# jobcoach disable=serial-on-many-cores\n#SBATCH -c 16\nbwa mem a b\n```")),
		"claims to act":           inTurn(says("I have resubmitted job 102.")),
		"loops":                   inTurn(calls(router.JobsTool, `{}`)),
		"loops with variety": func(n int, _ llmtest.Request) llmtest.Reply {
			return calls(router.DocsTool, `{"query":"`+strings.Repeat("a", n)+`"}`)
		},
		"calls nonsense": inTurn(calls("scancel", `{"job":`)),
		"talks nonsense": inTurn(says("Purple monkey dishwasher.")),
		"says nothing":   inTurn(says("")),
		"is cut off":     inTurn(llmtest.Reply{Text: "Job 102 used", Finish: "length"}),
		"stalls":         inTurn(llmtest.Reply{Stall: true}),
		"is no model":    inTurn(llmtest.Reply{Raw: "<html>hello</html>"}),
		"refuses":        inTurn(llmtest.Reply{Status: http.StatusUnauthorized, Raw: `{"error":{"message":"see evil.example"}}`}),
	} {
		t.Run(name, func(t *testing.T) {
			settings := config.LLM{}
			if name == "stalls" {
				settings.Timeout = 100 * time.Millisecond
			}
			for _, progress := range []func(string){nil, func(string) {}} {
				server := llmtest.Scripted(t, script)
				settings.BaseURL = server.URL
				answer, err := newAssistant(t, settings).Answer(t.Context(), v, Question{Message: efficiency}, progress)
				require.NoError(t, err)
				assert.Equal(t, want, answer.Text)
				assert.Regexp(t, `^The language model had no part in this answer: [a-z ';._]+$`, answer.Note)
				assert.LessOrEqual(t, len(server.Bodies()), maxRounds+1)
				assert.NotRegexp(t, "bobs_patent|"+password, strings.Join(server.Bodies(), ""))
			}
		})
	}
}

func TestATruthfulReplyStandsAboveTheComputedAnswer(t *testing.T) {
	server := llmtest.Scripted(t, inTurn(says("It used 13 cores."), says("Only {{job102_cores_used}} were busy, so ask for 2 cores next time.")))
	answer := ask(t, newAssistant(t, config.LLM{BaseURL: server.URL}), newService(t).For(alice), efficiency)
	assert.Equal(t, "Only 2.0 cores were busy, so ask for 2 cores next time.\n\n"+Divider+"\n\n"+answer.Computed, answer.Text)
	assert.Equal(t, 1, answer.Rejections)
	assert.Equal(t, 200, answer.Tokens)
	assert.Contains(t, server.Bodies()[1], `13 cores\" is not what the facts say`)
}

func TestAModelThatRepeatsAComputedAnswerPasses(t *testing.T) {
	v := newService(t).For(alice)
	for _, question := range []string{
		efficiency, "why was my job stopped?", "why is my job waiting?", "list my jobs", "which of my jobs wastes most?", "how was my month?", "what are the partitions?",
		"what should I request for job 102?", "check this\n" + alignScript, "write me a GROMACS script for 2 hours", "write a vasp script for 64 cores", "when is scratch purged?",
	} {
		computed := ask(t, newAssistant(t, config.LLM{}), v, question).Text
		server := llmtest.Scripted(t, inTurn(says(computed)))
		answer := ask(t, newAssistant(t, config.LLM{BaseURL: server.URL}), v, question)
		assert.Equal(t, computed, answer.ModelText, lastProblem(server))
	}
}

func lastProblem(server *llmtest.Server) string {
	_, problem, _ := strings.Cut(strings.Join(server.Bodies(), ""), "That reply was not shown")
	return problem[:min(len(problem), 150)]
}

func TestAModelsToolAnswersWhatTheRouterCannot(t *testing.T) {
	server := llmtest.Scripted(t, inTurn(calls(router.WhyTool, `{"about":"stopped"}`), says("Auftrag {{job103_id}} wurde mit 2 Kernen neu gestartet.")))
	answer := ask(t, newAssistant(t, config.LLM{BaseURL: server.URL}), newService(t).For(alice), "Warum wurde meine Rechnung angehalten?")
	assert.Equal(t, "Auftrag 103 wurde mit 2 Kernen neu gestartet.", answer.ModelText)
	assert.Regexp(t, `^I took your only job that failed or was stopped.\n\nJob 103 `, answer.Computed)
}

func TestAServerWithoutToolsOrRoomStillWordsTheAnswer(t *testing.T) {
	for name, refusal := range map[string]string{
		"no tools": `{"error":{"message":"registry.ollama.ai/library/gemma does not support tools"}}`,
		"no room":  `{"error":{"code":400,"type":"exceed_context_size_error","message":"request exceeds the available context size"}}`,
	} {
		server := llmtest.Scripted(t, func(_ int, r llmtest.Request) llmtest.Reply {
			if len(r.Tools) > 0 {
				return llmtest.Reply{Status: http.StatusBadRequest, Raw: refusal}
			}
			return says("It used 2 cores.")
		})
		assert.Equal(t, "It used 2 cores.", ask(t, newAssistant(t, config.LLM{BaseURL: server.URL}), newService(t).For(alice), efficiency).ModelText, name)
	}
}

func TestWithheldScriptsReachNoPrompt(t *testing.T) {
	server := llmtest.Scripted(t, func(_ int, r llmtest.Request) llmtest.Reply {
		if r.Last().Role == llm.User && r.Tools != nil {
			return llmtest.Reply{Calls: []llmtest.Call{{Name: router.LintTool, Arguments: `{"job":"102"}`}, {Name: router.PredictTool}, {Name: router.ReportTool}}}
		}
		return says("That is your script.")
	})
	a, v, q := newAssistant(t, config.LLM{BaseURL: server.URL, WithholdScripts: true}), newService(t).For(alice), Question{}
	for _, q.Message = range []string{efficiency, "check this\n" + alignScript, "and now?"} {
		answer, err := a.Answer(t.Context(), v, q, nil)
		require.NoError(t, err)
		q = q.Next(answer.Text)
	}
	sent := strings.Join(server.Bodies(), "")
	assert.Contains(t, sent, "serial-on-many-cores")
	assert.NotRegexp(t, "now:|bwa|private_ref|evil", sent)
}

func TestThePreviewIsWhatIsSent(t *testing.T) {
	server := llmtest.Scripted(t, inTurn(says("It used 2 cores.")))
	a, v := newAssistant(t, config.LLM{BaseURL: server.URL}), newService(t).For(alice)
	q := Question{Message: efficiency, History: slices.Repeat([]Turn{{strings.Repeat("long ", 5000), strings.Repeat("answer ", 5000)}}, 50)}
	require.NoError(t, v.ChooseMail(t.Context(), api.MailChoice{Language: "de"}))
	preview, err := a.Preview(t.Context(), v, q)
	require.NoError(t, err)
	require.Empty(t, server.Bodies())
	_, err = a.Answer(t.Context(), v, q, nil)
	require.NoError(t, err)
	assert.JSONEq(t, string(preview), server.Bodies()[0])
	assert.Contains(t, string(preview), "| export DB_PASSWORD=[removed]")
	assert.Contains(t, string(preview), "or in German if that is unclear")
	assert.Less(t, len(preview), MaxTurns*2*maxTurnLength+18_000)
}

func TestARealServerThatBabblesChangesNoComputedAnswer(t *testing.T) {
	v, plain := newService(t).For(alice), newAssistant(t, config.LLM{})
	for _, context := range []string{"16384", "512"} {
		a := newAssistant(t, config.LLM{BaseURL: llmtest.Llama(t, "-c", context), MaxTokens: 200, Timeout: time.Minute})
		for _, question := range []string{efficiency, "write me a GROMACS script for 2 hours"} {
			answer, err := a.Answer(t.Context(), v, Question{Message: question}, func(string) {})
			require.NoError(t, err)
			assert.Equal(t, ask(t, plain, v, question).Text, answer.Text)
			assert.Equal(t, context == "512", strings.Contains(answer.Note, llm.ErrOverflow.Error()), answer.Note)
		}
	}
}

func TestAModelHasNoSayWhereNothingWasFound(t *testing.T) {
	v := newService(t).For(auth.Caller{User: "alice"})
	for question, reply := range map[string]string{
		"are zebras ever purged?":     "Zebras are never purged.",
		"how efficient was job 9876?": "Job 9876 was very efficient.",
	} {
		server := llmtest.Scripted(t, inTurn(says(reply)))
		assert.Equal(t, ask(t, newAssistant(t, config.LLM{}), v, question).Text, ask(t, newAssistant(t, config.LLM{BaseURL: server.URL}), v, question).Text)
	}
}
