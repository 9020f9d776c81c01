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
		"invents a cause":         inTurn(says("Job 102 ran out of memory."), says("Job 102 ist wegen Speichermangel abgebrochen.")),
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
	const plainScript = "#!/bin/bash\n#SBATCH --cpus-per-task=16\n#SBATCH --mem=32\n#SBATCH --time=24:00:00\nbwa mem ref.fa reads.fq\n"
	v := newService(t).For(alice)
	for _, question := range []string{
		efficiency, "why was my job stopped?", "why is my job waiting?", "list my jobs", "which of my jobs wastes most?", "how was my month?", "what are the partitions?",
		"what should I request for job 102?", "check this\n" + alignScript, "write me a GROMACS script for 2 hours", "write a vasp script for 64 cores", "when is scratch purged?",
		"fix this\n" + plainScript, "convert this to PBS\n" + plainScript, "compare 101 and 102", "what did my jobs cost?", "what should I change?", "why did I get a warning?",
	} {
		computed := ask(t, newAssistant(t, config.LLM{}), v, question).Text
		server := llmtest.Scripted(t, inTurn(says(computed)))
		answer := ask(t, newAssistant(t, config.LLM{BaseURL: server.URL}), v, question)
		assert.NotEmpty(t, answer.ModelText, lastProblem(server))
		assert.Zero(t, answer.Rejections, question)
		assert.Equal(t, strings.Count(computed, "\n#!/"), strings.Count(answer.Text, "\n#!/"), "a script is shown once")
	}
}

func lastProblem(server *llmtest.Server) string {
	_, problem, _ := strings.Cut(strings.Join(server.Bodies(), ""), "That reply was not shown")
	return problem[:min(len(problem), 400)]
}

func TestAModelsToolAnswersWhatTheRouterCannot(t *testing.T) {
	server := llmtest.Scripted(t, inTurn(calls(router.WhyTool, `{"about":"stopped"}`), says("Auftrag {{job103_id}} wurde mit 2 Kernen neu gestartet.")))
	answer := ask(t, newAssistant(t, config.LLM{BaseURL: server.URL}), newService(t).For(alice), "Warum wurde meine Rechnung angehalten?")
	assert.Equal(t, "Auftrag 103 wurde mit 2 Kernen neu gestartet.", answer.ModelText)
	assert.Regexp(t, `^I took your only job that failed or was stopped.\n\nJob 103 `, answer.Computed)
}

func TestOnlyTheResultsThatTheWordsUseAreShown(t *testing.T) {
	v := newService(t).For(alice)
	for name, c := range map[string]struct {
		question string
		replies  []llmtest.Reply
		// once must be in the computed part exactly once, and absent not at all.
		once   []string
		absent string
	}{
		"a routed answer that was replaced": {efficiency, []llmtest.Reply{calls(router.JobTool, `{"job":"101"}`), says("Job {{job101_id}} used {{job101_cores_used}}.")}, []string{"Job 101 "}, "Job 102 "},
		"a call that was not used":          {efficiency, []llmtest.Reply{calls(router.LimitsTool, `{}`), says("It used {{job102_cores_used}}.")}, []string{"Job 102 "}, "128 GiB"},
		"both used":                         {efficiency, []llmtest.Reply{calls(router.JobTool, `{"job":"101"}`), says("Job 101 used {{job101_cores_used}}. Job 102 used {{job102_cores_used}}.")}, []string{"Job 101 ", "Job 102 "}, "128 GiB"},
		"the same job, by its id":           {"how efficient was my last align job?", []llmtest.Reply{calls(router.JobTool, `{"job":"102"}`), says("It used {{job102_cores_used}}.")}, []string{"I took your ", "Job 102 "}, "128 GiB"},
		"a guess that was replaced":         {"hoe ging mijn job?", []llmtest.Reply{calls(router.JobTool, `{"job":"101"}`), says("Job {{job101_id}} used {{job101_cores_used}} on line 3.")}, []string{"Job 101 "}, cannotTell},
		"a fix beside a prediction":         {"fix the script of job 102", []llmtest.Reply{calls(router.JobTool, `{"job":"101"}`), says("Job {{job101_id}} used {{job101_cores_used}}.")}, []string{"Job 101 ", "#!/"}, "128 GiB"},
		"a script without a figure":         {efficiency, []llmtest.Reply{calls(router.DraftTool, `{"program":"bwa"}`), says("Job 102 can start from the script below.")}, []string{"#!/", "Job 102 "}, "128 GiB"},
	} {
		answer := ask(t, newAssistant(t, config.LLM{BaseURL: llmtest.Scripted(t, inTurn(c.replies...)).URL}), v, c.question)
		require.NotEmpty(t, answer.ModelText, name)
		for _, words := range c.once {
			assert.Equal(t, 1, strings.Count(answer.Computed, words), "%s: %q in %s", name, words, answer.Computed)
		}
		assert.NotContains(t, answer.Computed, c.absent, name)
	}
}

func TestTwoResultsDoNotShareAPlaceholder(t *testing.T) {
	server := llmtest.Scripted(t, inTurn(calls(router.JobsTool, `{"about":"waiting"}`), says("You have {{call1_count}} in the queue, and {{count}} in all.")))
	answer := ask(t, newAssistant(t, config.LLM{BaseURL: server.URL}), newService(t).For(alice), "list my jobs")
	assert.Equal(t, "You have 1 job in the queue, and 11 jobs in all.", answer.ModelText)
}

func TestFactsAreInTheLanguageOfTheReply(t *testing.T) {
	server := llmtest.Scripted(t, inTurn(says("Der Job hat nur {{job102_cores_used}} von {{job102_cores_requested}} genutzt.")))
	answer := ask(t, newAssistant(t, config.LLM{BaseURL: server.URL}), newService(t).For(alice), efficiency)
	assert.Regexp(t, `^Der Job hat nur 2,0 Kerne von \d+ Kernen genutzt\.$`, answer.ModelText)
}

func TestOnlyAdminsAreOfferedTheCluster(t *testing.T) {
	for _, isAdmin := range []bool{false, true} {
		body, err := newAssistant(t, config.LLM{}).Preview(t.Context(), newService(t).For(auth.Caller{User: "alice", Admin: isAdmin}), Question{Message: efficiency})
		require.NoError(t, err)
		assert.Equal(t, isAdmin, strings.Contains(string(body), router.ClusterTool))
		_, tools, _ := strings.Cut(string(body), `"tools":`)
		assert.Less(t, len(tools), 10_000)
	}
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
