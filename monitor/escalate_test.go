package monitor

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/script/rerun"
)

const (
	shownScript   = "#!/bin/bash\nbwa mem ref.fa reads.fq > out.sam\n"
	unknownScript = "#!/bin/bash\n./analyse in > out\n"
	unsafeScript  = "#!/bin/bash\n./analyse in >> out\n"
	consenting    = "# jobcoach restart=yes\n"
)

// firstWord says how the owner first heard of a job.
func (s *site) firstWord() string {
	switch a := s.alerts[0]; {
	case a.AskConsent:
		return "asked"
	case a.Action == job.Mail:
		return "left"
	default:
		return string(a.Action) + " on " + string(a.Rerun.Basis)
	}
}

func TestSilenceAllowsARestartOnlyOnProofOrConsent(t *testing.T) {
	const needsConsent = standardEnforce + "require_consent: true"
	for _, c := range []struct {
		yaml, script, word string
		stops              int
	}{
		{standardEnforce, shownScript, "warn on proof", 1},
		{standardEnforce, unknownScript, "asked", 0},
		{standardEnforce, unsafeScript, "asked", 0},
		{standardEnforce, unsafeScript + consenting, "warn on script", 1},
		{standardEnforce, shownScript + "# jobcoach restart=no\n", "left", 0},
		{standardEnforce + "warn_first: false", unknownScript, "left", 0},
		{strictEnforce, shownScript, "resize on proof", 1},
		{strictEnforce, unknownScript, "resize on no_danger_seen", 1},
		{strictEnforce, unsafeScript, "left", 0},
		{strictEnforce, unsafeScript + consenting, "resize on script", 1},
		{needsConsent, shownScript, "asked", 0},
		{needsConsent, unknownScript + consenting, "warn on script", 1},
	} {
		s := newSite(t, c.yaml)
		j := s.start("1", 16, 2)
		j.script = c.script
		s.runFor(180)
		assert.Equal(t, []any{c.word, c.stops}, []any{s.firstWord(), j.stops}, c)
		if c.stops == 0 {
			assert.Len(t, s.alerts, 1, c)
			j.Answer = job.Consent
			s.runFor(5)
			assert.Equal(t, 1, j.stops, c)
		}
	}
}

func TestAFactThatCannotBeHadNeedsConsent(t *testing.T) {
	for _, yaml := range []string{standardEnforce, strictEnforce} {
		s := newSite(t, yaml)
		s.Inspect = func(context.Context, job.Job, job.Detail, job.Shape) (rerun.Verdict, error) {
			return rerun.Verdict{Unchecked: "no environment"}, nil
		}
		j := s.start("1", 16, 2)
		s.runFor(180)
		assert.Zero(t, j.stops)
		assert.Equal(t, "no environment", s.alerts[0].Rerun.Doubt)
	}
}

func TestAProofThatLapsesCallsTheRestartOff(t *testing.T) {
	s := newSite(t, standardEnforce)
	j := s.start("1", 16, 2)
	j.script = shownScript
	s.runFor(40)
	j.script = unsafeScript
	s.runFor(60)
	assert.Zero(t, j.stops)
	require.Len(t, s.mails, 2)
	assert.Contains(t, s.mails[1].Alerts[0].Reason, "appends to out")
}

func TestWhoeverWasAskedIsNotStoppedUnderANewPolicy(t *testing.T) {
	s := newSite(t, standardEnforce)
	j := s.start("1", 16, 2)
	j.script = unknownScript
	s.runFor(40)
	s.Config.Policy = config.Strict
	s.runFor(60)
	assert.Zero(t, j.stops)
}

func TestAStopNamesWhoAskedForIt(t *testing.T) {
	s := newSite(t, standardEnforce+"admin_commands: true")
	own, clicked, _ := s.start("1", 16, 2), s.start("2", 16, 2), s.start("3", 16, 2)
	s.runFor(35)
	own.Answer, clicked.Answer, clicked.AnsweredBy = job.Consent, job.Consent, "bob"
	s.runFor(5)
	require.NoError(t, s.Command(t.Context(), s.now, "3", job.Resize, "carol"))
	by := map[string]string{}
	for _, a := range s.alerts {
		by[a.Job.ID] = a.By
	}
	assert.Equal(t, map[string]string{"1": "its owner", "2": "bob", "3": "an admin (carol)"}, by)
}
