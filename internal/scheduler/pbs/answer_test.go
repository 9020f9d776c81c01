package pbs

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/testutil/property"
)

func (w *watched) read(j *fakeJob) job.Job {
	now, err := w.cluster("root").Status(w.t.Context(), job.Job{ID: j.id})
	require.NoError(w.t, err)
	return now.Job
}

func (w *watched) answer(user string, j *fakeJob, answer job.Answer) error {
	return w.cluster(user).Answer(w.t.Context(), w.read(j), answer, user)
}

func TestKeepLeavesTheNameAlone(t *testing.T) {
	w := watch(t)
	j := w.submit("alice", idleJob)
	require.NoError(t, w.answer("alice", j, job.Consent))
	require.NoError(t, w.answer("alice", j, job.Keep))
	w.passes(4)
	assert.Len(t, j.starts, 1)
	assert.Equal(t, "work.sh", j.name)
}

func TestResizeRestartsUnderTheOldName(t *testing.T) {
	w := watch(t)
	j := w.submit("alice", idleJob)
	require.ErrorContains(t, w.answer("bob", j, job.Consent), "Unauthorized")
	require.NoError(t, w.answer("alice", j, job.Consent))
	w.passes(1)
	assert.Len(t, j.starts, 2)
	assert.Equal(t, "work.sh", j.name)
}

func TestResizeNeverMakesAJobRerunnable(t *testing.T) {
	w := watch(t)
	marked, kept := w.submit("alice", "-r n "+idleJob), w.submit("alice", idleJob)
	require.NoError(t, w.answer("alice", kept, job.Keep))
	for _, j := range []*fakeJob{marked, kept} {
		require.ErrorContains(t, w.answer("alice", j, job.Consent), "qalter -r y "+j.id)
		w.passes(4)
		assert.True(t, j.noRerun)
		assert.Len(t, j.starts, 1)
	}
}

func TestAnAnswerSaysWhoGaveIt(t *testing.T) {
	for _, answer := range []job.Answer{job.Keep, job.Consent} {
		w := watch(t)
		own, admins := w.submit("alice", idleJob), w.submit("alice", idleJob)
		require.NoError(t, w.answer("alice", own, answer))
		require.NoError(t, w.answer("coach", admins, answer))
		assert.Empty(t, w.read(own).AnsweredBy)
		now := w.read(admins)
		assert.Equal(t, []any{answer, "coach", "work.sh"}, []any{now.Answer, now.AnsweredBy, now.Name})
	}
}

func TestAnyUsersNameSurvivesInAJobName(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		by := rapid.StringN(1, 20, -1).Draw(t, "by")
		j := job.Job{Name: "a.sh", Start: time.Unix(1800000000, 0).UTC()}
		j.Name = markedName(j, job.Consent, by)
		require.Regexp(t, `^[\w.+-]+$`, j.Name, "what OpenPBS takes in a name")
		readAnswer(&j)
		require.Equal(t, []any{"a.sh", job.Consent, by}, []any{j.Name, j.Answer, j.AnsweredBy})
	})
}

func TestTorqueAnswersForANameThatStartsWithADigit(t *testing.T) {
	j := job.Job{ID: "7.srv", User: "alice", Name: "01_align.sh", Start: time.Unix(1800000000, 0)}
	want := []string{
		"qalter -r n 7.srv",
		fmt.Sprintf("qalter -W Job_Name=01_align.sh.jobcoach-resize-%d 7.srv", j.Start.Unix()),
		"qalter -W Job_Name=01_align.sh 7.srv",
		"qrls -h o 7.srv",
	}
	accepted := map[string]string{"qstat -f -t 7.srv": "Job Id: 7.srv\n    Job_Name = 01_align.sh.jobcoach-resize-1800000000\n"}
	for _, line := range want {
		accepted[line] = ""
	}
	c, calls := recorded(directive.Torque, accepted)
	require.NoError(t, c.Answer(t.Context(), j, job.Keep, "alice"))
	require.NoError(t, c.Answer(t.Context(), j, job.Consent, "alice"))
	require.NoError(t, c.Release(t.Context(), j))
	assert.Subset(t, *calls, want)
}
