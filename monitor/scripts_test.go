package monitor

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

const lateDirective = "#!/bin/bash\nset -e\n#SBATCH --time=12:00:00\n./fit\n"

// uncheckedSite mails at once, and has checked no script.
func uncheckedSite(t *testing.T, yaml string) *site {
	s := newSite(t, "mode: notify\ndigest: false\n"+yaml)
	s.WasChecked = func(context.Context, job.Job, string) bool { return false }
	return s
}

func (s *site) ranScript(id, name, script string) *fakeJob {
	j := s.finished(id, 1, 1, 0.1)
	j.Name, j.script = name, script
	return j
}

func (s *site) errorsMailed() (rules []string) {
	for _, m := range s.mails {
		for _, a := range m.Alerts {
			for _, e := range a.Errors {
				rules = append(rules, e.Rule)
			}
		}
	}
	return rules
}

func TestAWorkloadsErrorIsMailedOnce(t *testing.T) {
	s := uncheckedSite(t, "repeat_after: 0s")
	for i := range 50 {
		s.ranScript(fmt.Sprint("7_", i), "fit", lateDirective)
		s.ranScript(fmt.Sprint(100+i), fmt.Sprintf("sample-%c", 'a'+i%26), lateDirective)
	}
	s.runFor(30)
	s.now = s.now.Add(20 * day)
	s.jobs = nil
	s.ranScript("200", "fit", lateDirective+"./plot\n")
	s.runFor(5)
	require.Equal(t, []string{"directive-after-command"}, s.errorsMailed())
	assert.Equal(t, job.ScriptError{
		Rule: "directive-after-command", Line: 3, Source: "#SBATCH --time=12:00:00",
		Message: "sbatch ignores this directive: it stops reading at the first command, on line 2", Fix: "move it above line 2",
	}, s.mails[0].Alerts[0].Errors[0])

	s.ranScript("201", "fit", "#!/bin/bash\n#SBATCH --mem=4\n./fit\n").Mem = 4 * job.MiB
	s.runFor(5)
	assert.Equal(t, []string{"directive-after-command", "memory-without-unit"}, s.errorsMailed(), "another error is news")
}

func TestAnErrorThatIsHeldBackIsMailedForALaterRun(t *testing.T) {
	s := uncheckedSite(t, "repeat_after: 7d")
	s.ranScript("1", "fit", lateDirective)
	s.ranScript("2", "plot", lateDirective+"./plot\n")
	s.runFor(5)
	require.Len(t, s.errorsMailed(), 1)
	s.now = s.now.Add(8 * day)
	s.ranScript("3", "plot", lateDirective+"./plot\n")
	s.runFor(5)
	assert.Len(t, s.errorsMailed(), 2)
}

func TestScriptsThatAreNotMailed(t *testing.T) {
	for name, change := range map[string]func(*site, *fakeJob){
		"checked":   func(s *site, _ *fakeJob) { s.WasChecked = func(context.Context, job.Job, string) bool { return true } },
		"opted out": func(s *site, _ *fakeJob) { s.Frequency = func(context.Context, string) string { return "never" } },
		"disabled":  func(s *site, _ *fakeJob) { s.DisabledRules = []string{"directive-after-command"} },
		"exempt":    func(s *site, _ *fakeJob) { s.Config.Exempt.Users = []string{"alice"} },
		"cancelled": func(_ *site, j *fakeJob) { j.State = job.Cancelled },
		"silenced":  func(_ *site, j *fakeJob) { j.script += "# jobcoach disable=all\n" },
		"a warning": func(_ *site, j *fakeJob) { j.script, j.Cores = "#!/bin/bash\n#SBATCH -c 8\ngzip a\n", 8 },
		"an option replaced the directive": func(_ *site, j *fakeJob) {
			j.script = "#!/bin/bash\n#SBATCH --mem=4\n./fit\n"
		},
		"an option asked for the GPU": func(_ *site, j *fakeJob) { j.script, j.GPUs = "#!/bin/bash\npmemd.cuda -i in\n", 1 },
		"an option of qsub replaced the directive": func(_ *site, j *fakeJob) {
			j.script, j.Layout = "#PBS -l select=1:mem=4\nsleep 9\n", "select=1:mem=8gb"
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := uncheckedSite(t, "")
			change(s, s.ranScript("1", "fit", lateDirective))
			s.runFor(10)
			assert.Empty(t, s.errorsMailed())
		})
	}
}

func TestAnEnginesErrorNamesTheRuleAndNoEdit(t *testing.T) {
	s := uncheckedSite(t, "")
	for i := range 30 {
		s.ranScript(fmt.Sprint(i), fmt.Sprintf("snakejob.align.%d.sh", i), lateDirective)
	}
	s.runFor(10)
	require.Len(t, s.errorsMailed(), 1)
	a := s.mails[0].Alerts[0]
	assert.Equal(t, []string{"align", ""}, []string{a.Pipeline.Rule, a.Errors[0].Fix})
}

func TestFewScriptsAreAskedFor(t *testing.T) {
	s := uncheckedSite(t, "")
	asked := 0
	s.fault = func(call string, done bool) error {
		if call == "detail" && done {
			asked++
		}
		return nil
	}
	for i := range 1000 {
		j := s.start(fmt.Sprint(i), 1, 1)
		j.Name, j.script = "fit", "#!/bin/bash\n./fit\n"
	}
	s.runFor(15)
	assert.Equal(t, maxScriptsOfKin, asked)
}
