package assistant

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/property"
)

func TestQuestionsAreAnsweredWithoutAModel(t *testing.T) {
	a, v := newAssistant(t, config.LLM{}), newService(t).For(alice)
	for question, want := range map[string]string{
		"how efficient was job 102?":                             "It kept 2.0 of its 16 cores busy on average, a CPU efficiency of 12%.",
		"how efficient was my restarted job":                     "Job 103 (restarted)",
		"why was my job stopped?":                                "jobcoach stopped it because it had kept only 2.0 of its 16 cores busy over 2 h. It was restarted from the top with 2 cores",
		"why is my job still pending":                            "Job 105 (next) is waiting to start. The scheduler's reason is: Priority.",
		"what should I request for this script?\n" + alignScript: "change it to:  #SBATCH --cpus-per-task=2",
		"```\n" + alignScript + "```\nis anything wrong?":        "Line 3, warning",
		"what is the longest a job can run?":                     "- gpu: at most 3 d. A node has 32 cores and 256 GiB with 4 GPUs.",
		"when is scratch purged?":                                "[1] Scratch storage (scratch.md) https://docs.example.edu/scratch",
		"who won the football":                                   notInDocs,
		"how efficient was job 200?":                             "I find no job 200 of yours.",
		"how efficient was job 104?":                             "Job 104 completed.",
		"please cancel my job":                                   "scancel ID",
		"write me a GROMACS script for 2 hours":                  "#SBATCH --time=02:00:00\n\nmodule load gromacs",
		"write a pytorch script for 2 days":                      "#SBATCH --gres=gpu:1\n#SBATCH --partition=gpu",
		"write a gromacs script for 9 days":                      "site-limit",
	} {
		answer := ask(t, a, v, question)
		assert.Contains(t, answer.Text, want, question)
		assert.NotRegexp(t, "777|888|evil|bob|"+password, answer.Text, question)
	}
}

func TestAFollowUpKeepsItsSubject(t *testing.T) {
	a, v, q := newAssistant(t, config.LLM{}), newService(t).For(alice), Question{}
	for _, turn := range [][2]string{
		{"how efficient was job 101?", "Job 101"}, {"and its memory?", "Job 101"}, {"what should I request next time?", "the next run of job 101"},
		{"and for 102?", "the next run of job 102"}, {"write me a LAMMPS script for 90 minutes", "--time=01:30:00"},
		{"make it 64 cores", "--nodes=2\n#SBATCH --ntasks-per-node=32\n#SBATCH --mem=64G\n#SBATCH --time=01:30:00"},
		{"check this\n" + alignScript, "Line 3"}, {"and what should this script request?", "For this script"},
	} {
		q.Message = turn[0]
		answer, err := a.Answer(t.Context(), v, q, nil)
		require.NoError(t, err)
		assert.Contains(t, answer.Text, turn[1], turn[0])
		q = q.Next(answer.Text)
	}
	assert.Len(t, q.History, MaxTurns)
}

func TestWhatIsBeyondTheLimitsIsRefused(t *testing.T) {
	a, v := newAssistant(t, config.LLM{}), newService(t).For(alice)
	for want, q := range map[string]Question{
		"4000 characters": {Message: strings.Repeat("é", MaxQuestionLength+1)},
		"256 KiB":         {Message: "check\n#!/bin/sh\n" + strings.Repeat("true\n", service.MaxScriptSize)},
		"empty":           {Message: " \n"},
	} {
		_, err := a.Answer(t.Context(), v, q, nil)
		require.ErrorIs(t, err, service.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

func TestEveryDraftPassesTheLinterOnEveryScheduler(t *testing.T) {
	a, d := newAssistant(t, config.LLM{}), newService(t)
	d.Site = func() *site.Site { return &site.Site{} }
	for _, d.Scheduler = range []directive.Dialect{directive.Slurm, directive.PBS, directive.Torque} {
		for _, r := range append(recipes, recipe{names: "bowtie2"}, recipe{names: "unheard"}) {
			arguments := `{"program":%q,"minutes":120}`
			if r.onGPU != "" {
				arguments = `{"program":%q,"gpus":1}`
			}
			for _, arguments := range []string{arguments, `{"program":%q,"array_tasks":20}`} {
				out, err := a.Call(t.Context(), d.For(alice), router.DraftTool, fmt.Appendf(nil, arguments, r.name()))
				require.NoError(t, err)
				assert.Contains(t, out.Text, "The linter finds nothing wrong")
			}
		}
	}
}

func TestAnotherChatbotGetsOnlyTheCallersOwnJobs(t *testing.T) {
	a, admin := newAssistant(t, config.LLM{WithholdScripts: true}), newService(t).For(auth.Caller{User: "alice", Admin: true})
	_, err := a.Call(t.Context(), admin, router.JobTool, json.RawMessage(`{"job":200}`))
	require.ErrorIs(t, err, service.ErrNotFound)
	_, err = a.Call(t.Context(), admin, router.JobsTool, json.RawMessage(`{"user":"bob"}`))
	require.ErrorContains(t, err, `list_jobs takes name, since, until, about, cause, kind, order, and not "user"`)
	out, err := a.Call(t.Context(), admin, router.JobTool, json.RawMessage(`{"job":"102"}`))
	require.NoError(t, err)
	assert.Equal(t, "16 cores", out.Facts["job102_cores_requested"])
	assert.NotContains(t, out.Text, "#SBATCH")
	assert.Contains(t, ask(t, a, admin, "how efficient was job 200?").Text, "53 cores", "an admin may type any id")
}

func TestNoAmountOverflowsADraft(t *testing.T) {
	a, v := newAssistant(t, config.LLM{}), newService(t).For(alice)
	amount := rapid.SampledFrom([]int{0, 1, 7, 1000, 999_999, 1_000_000})
	property.Check(t, func(t *rapid.T) {
		question := fmt.Sprintf("write a lammps script for %d nodes, %d cores and %d GB%s", amount.Draw(t, "nodes"), amount.Draw(t, "cores"),
			amount.Draw(t, "memory"), rapid.SampledFrom([]string{"", " per core"}).Draw(t, "each"))
		answer, err := a.Answer(t.Context(), v, Question{Message: question}, nil)
		require.NoError(t, err)
		require.Regexp(t, `^(I cannot use that|Here is a script that asks for [1-9]\d* cores?, [1-9])`, answer.Text)
		require.NotContains(t, answer.Text, "--mem=-")
	})
}

func FuzzQuestion(f *testing.F) {
	for _, seed := range []string{"how efficient was job 102?", "write a gromacs script, 2 days, 4 gpus, 1.5g", "check\n```\n#!/bin/sh\n", "report for may 2026", "my jobs in the last 3 days", "an array of 9 tasks",
		"compare my last align job with the one before", "what failed between 3 march and the 9th", "the second one", "who wasted most 2 months ago", "task 3 of restarted"} {
		f.Add(seed, "and 101?")
	}
	a, v := newAssistant(f, config.LLM{}), newService(f).For(alice)
	f.Fuzz(func(t *testing.T, first, second string) {
		answer, err := a.Answer(t.Context(), v, Question{Message: second, History: []Turn{{first, second}}}, nil)
		if err != nil {
			require.ErrorIs(t, err, service.ErrInvalid)
			return
		}
		require.NotEmpty(t, answer.Text)
		require.NotRegexp(t, "\x1b|bobs_patent completed|53 cores busy", answer.Text)
	})
}

func TestADraftHasTheAmountsThatWereAskedFor(t *testing.T) {
	a, v := newAssistant(t, config.LLM{}), newService(t).For(alice)
	for asked, want := range map[string]string{
		"for twenty four hours":                  "--time=24:00:00",
		"for forty-five minutes":                 "--time=00:45:00",
		"for fifteen minutes":                    "--time=00:15:00",
		"for half an hour":                       "--time=00:30:00",
		"for 1,5 hours":                          "--time=01:30:00",
		"with 1,500 MB":                          "--mem=1500M",
		"with 4 cores, 4 GB per core":            "--cpus-per-task=4\n#SBATCH --mem=16G",
		"with 6 cores and 2 GB a core":           "--cpus-per-task=6\n#SBATCH --mem=12G",
		"with 4 cores and 4 GB":                  "--cpus-per-task=4\n#SBATCH --mem=4G",
		"in the short queue":                     "--partition=short",
		"with a gpu, without mail":               "--gres=gpu:1",
		"as an array of 100 tasks, 2 cores each": "--cpus-per-task=2\n#SBATCH --mem=4G\n#SBATCH --time=01:00:00\n#SBATCH --array=1-100\n",
		"as a job array for twenty samples":      "--array=1-20\n\nmodule load gromacs\ncd \"task_$SLURM_ARRAY_TASK_ID\" || exit\n",
		"with array 0-499":                       "each of its 500 tasks",
		"as an array from 1 to 250":              "--array=1-250",
		"as an array of 300":                     "--array=1-300",
		"for 1000000 nodes with 1000000 GB":      "no cluster has that much memory",
		"for 2 nodes":                            "srun gmx_mpi mdrun",
	} {
		assert.Contains(t, ask(t, a, v, "write a gromacs script "+asked).Text, want, asked)
	}
}

func TestAnAnswerIsAboutWhatWasNamed(t *testing.T) {
	a, v := newAssistant(t, config.LLM{}), newService(t).For(alice)
	for question, want := range map[string]string{
		"why was my align job stopped?":                     `^None of your jobs named align failed or was stopped\. The latest, job 102 \(align\), completed`,
		"how efficient was my blast job?":                   "^None of your jobs is called blast. I could not tell which job you mean",
		"how efficient was my last job?":                    "^I took your latest job to have ended.\n\nJob 104",
		"how efficient was bob's last job?":                 "^I look up only your own jobs[^\n]*$",
		"show me last month's report":                       "^The jobs of alice",
		"compare job 101 and job 102":                       `^Job 101 \(align\) against job 102 `,
		"compare job 101 and job 200":                       `^I find no job 200 of yours`,
		"how efficient were 101 and 200":                    `^Job 101 `,
		"how efficient were 101 and 102":                    `(?s)^Job 101 .*\nJob 102 `,
		"how efficient was 97?":                             "^Job 97 ",
		"compare 96 and 97":                                 `^Job 96 \(align\) against job 97 `,
		"my last job had an efficiency of 12, is that bad?": "\n\nJob 104",
		"how do I cancel job 105?":                          "scancel 105",
		"is my job still running?":                          "1 waiting. None is running now",
		"what should I request for absent.sh?":              "^I do not have that script",
		"what should I request for this script?":            "^No script came",
		"check this script":                                 "^No script came",
		"is anything wrong with absent.sh?":                 "^I do not have that script",
	} {
		answer := ask(t, a, v, question).Text
		assert.Regexp(t, want, answer, question)
		assert.NotContains(t, answer, "53 cores", question)
	}
}

func TestAConversationTellsItsScriptFromItsJob(t *testing.T) {
	a, v := newAssistant(t, config.LLM{}), newService(t).For(alice)
	for question, want := range map[string]string{
		"what should I request for align.sh?": "^For this script", "is this job efficient?": "^Job 101", "is this job script ok?": "^I found",
	} {
		answer, err := a.Answer(t.Context(), v, Question{Message: question, Script: alignScript, History: []Turn{{Question: "how efficient was job 101?"}}}, nil)
		require.NoError(t, err)
		assert.Regexp(t, want, answer.Text, question)
	}
}
