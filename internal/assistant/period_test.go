package assistant

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func TestAQuestionAboutCertainDaysGetsTheirJobs(t *testing.T) {
	// The index is never closed, so it must not belong to the bubble.
	a := newAssistant(t, config.LLM{})
	_, err := a.OpenDocs()
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		wednesday := time.Date(2026, 4, 1, 12, 0, 0, 0, time.Local)
		time.Sleep(time.Until(wednesday))
		run := func(id, daysAgo int, state job.State) job.Job {
			j := jobtest.Run(id, wednesday.AddDate(0, 0, -daysAgo).Add(-3*time.Hour))
			j.State = state
			return j
		}
		db, err := backend.NewMemory(t.Context(), store.State{})
		require.NoError(t, err)
		defer db.Close()
		_, err = db.AddJobs(t.Context(), []job.Job{run(301, 7, job.Timeout), run(302, 6, job.Completed), run(303, 1, job.Completed), run(304, 0, job.Failed)}, nil)
		require.NoError(t, err)
		d := newService(t)
		d.Store, d.Live = db, waitingJobs{}

		q := Question{}
		for _, turn := range [][2]string{
			{"how efficient was yesterday's job?", `^I took your only job that ran on 2026-03-31\.\n\nJob 303 `},
			{"and today?", `\n\nJob 304 `},
			{"why was my job killed last week?", `\n\nJob 301 `},
			{"did any of my jobs fail yesterday?", "^None of your jobs failed on 2026-03-31. The latest job that failed is job 304"},
			{"did anything fail today", `^You have 1 job that failed on 2026-04-01.\n\nJob 304 `},
			{"how many core hours did I use last week?", `^You have 2 jobs that ran from 2026-03-23 to 2026-03-29: .* They reserved 64 core-hours\. In all, the jobs used 8(\.0)? core-hours`},
			{"what about yesterday", `^You have 1 job that ran on 2026-03-31[^\n]*\n\n- Job 303[^\n]*$`},
			{"how efficient were my gromacs jobs in the last 3 days?", "^None of your jobs is called gromacs. You have 2 jobs that ran from 2026-03-29 to 2026-04-01"},
			{"which of last week's jobs wasted most?", `(?s)^You have 2 jobs.*the worst first`},
			{"what did I run on Monday?", "^None of your jobs ran on 2026-03-30. "},
			{"is the canteen open today?", "^" + notInDocs},
		} {
			q.Message = turn[0]
			answer, err := a.Answer(t.Context(), d.For(alice), q, nil)
			require.NoError(t, err)
			assert.Regexp(t, turn[1], answer.Text, turn[0])
			q = q.Next(answer.Text)
		}
	})
}

func TestFailuresAreListedAndWaitingArraysFound(t *testing.T) {
	run := func(id int, state job.State) job.Job {
		j := jobtest.Run(id, time.Now().Add(time.Duration(id-310)*time.Hour))
		j.State = state
		return j
	}
	array := job.Job{ID: "305_[1-4%2]", User: "alice", State: job.Pending, Waiting: "Priority", Submit: time.Now()}
	a, d := newAssistant(t, config.LLM{}), newService(t)
	d.Live = waitingJobs{jobs: []job.Job{run(301, job.Failed), run(302, job.Timeout), run(303, job.Completed), array}}
	for question, want := range map[string]string{
		"did any of my jobs fail": `(?s)2 jobs that failed.*job 302 .*job 301 `,
		"list my failed jobs":     `(?s)job 302 .*job 301 `,
		"why is my job waiting":   `(?s)Job 305_.*Priority`,
	} {
		assert.Regexp(t, want, ask(t, a, d.For(alice), question).Text, question)
	}
}
