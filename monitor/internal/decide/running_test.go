package decide

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
	"jobcoach/internal/script/rerun"
)

const (
	enforce       = "mode: enforce\n"
	strictEnforce = enforce + "policy: strict\n"
)

var (
	overdueWarning = Warning{At: ago(35), Delivered: ago(30), Grace: 1800}
	fullPass       = Pass{Stops: MaxStopsPerPass}
)

func TestRunning(t *testing.T) {
	consent := func(j *job.Job, _ *Watch) { j.Answer = job.Consent }
	// Unless a case says otherwise, the job is an hour old, uses 2 of 16 cores, and has had strikes for 30 minutes.
	for name, c := range map[string]struct {
		settings string
		minutes  int
		load     float64
		change   func(*job.Job, *Watch)
		state    RunningState
		pass     Pass
		step     Step
		reason   job.ReasonCode
	}{
		"unmeasured":                 {change: func(j *job.Job, _ *Watch) { j.CPU.Known = false }, reason: job.ReasonUnmeasured},
		"young":                      {minutes: 29, reason: job.ReasonTooYoung},
		"first sample":               {change: func(_ *job.Job, w *Watch) { *w = Watch{} }, reason: job.ReasonNeedsSecondSample},
		"half used":                  {load: 8, reason: job.ReasonBusy},
		"busy lately":                {change: func(_ *job.Job, w *Watch) { w.CPU -= 300 * 10 }, reason: job.ReasonBusy},
		"most jobs idle":             {pass: Pass{TooManyIdle: true}, reason: job.ReasonTooManyIdle},
		"busy nodes":                 {change: func(j *job.Job, _ *Watch) { j.Hosts.Load = job.Some(15.0) }, reason: job.ReasonNodesBusy},
		"notify":                     {settings: "mode: notify", step: Advise},
		"kept":                       {state: RunningState{IsKept: true}, reason: job.ReasonKept},
		"unwarned":                   {step: CheckRestart},
		"no time for scripts":        {pass: Pass{OutOfTime: true}},
		"undelivered":                {state: RunningState{Warning: Warning{At: ago(50)}}, reason: job.ReasonWarningUndelivered},
		"in grace":                   {state: RunningState{Warning: Warning{At: ago(50), Delivered: ago(29)}}, reason: job.ReasonInGrace},
		"a longer grace promised":    {settings: enforce + "strike_gap: 5m", state: RunningState{Warning: Warning{At: ago(20), Delivered: ago(20), Grace: 1800}}, reason: job.ReasonInGrace},
		"asked":                      {state: RunningState{Warning: Warning{At: ago(50), Consent: JobNeedsConsent}}, reason: job.ReasonAwaitingConsent},
		"site no longer asks":        {state: RunningState{Warning: Warning{At: ago(50), Consent: SiteNeedsConsent}}, step: CheckRestart},
		"overdue":                    {state: RunningState{Warning: overdueWarning}, step: CheckRestart},
		"overdue in a full pass":     {state: RunningState{Warning: overdueWarning}, pass: fullPass, reason: job.ReasonTooManyStops},
		"settled":                    {state: RunningState{IsSettled: true}, step: Settled},
		"old":                        {minutes: 121, step: LeaveRunning, reason: job.ReasonTooOld},
		"restarted before":           {state: RunningState{WasRestarted: true}, step: LeaveRunning, reason: job.ReasonRestartedBefore},
		"strict, first strike":       {settings: strictEnforce, change: func(_ *job.Job, w *Watch) { w.FirstStrike = ago(9) }, reason: job.ReasonFirstStrike},
		"strict, 3 cores unused":     {settings: strictEnforce, load: 13, step: CheckRestart},
		"consent waives age":         {minutes: 600, change: consent, state: RunningState{WasRestarted: true}, step: CheckRestart},
		"consent during start-up":    {minutes: 4, change: consent, reason: job.ReasonTooYoungToResize},
		"consent never waives a GPU": {change: func(j *job.Job, _ *Watch) { j.Answer, j.GPUs = job.Consent, 1 }, step: LeaveRunning, reason: job.ReasonUsesGPU},
	} {
		t.Run(name, func(t *testing.T) {
			j := runningJob(cmp.Or(c.minutes, 60), cmp.Or(c.load, 2))
			w := steadyWatch(j)
			w.FirstStrike = ago(30)
			if c.change != nil {
				c.change(&j, &w)
			}
			a := assess(t, cmp.Or(c.settings, enforce), j, w)
			d := Running(a, c.state, c.pass, now)
			assert.Equal(t, c.step, d.Step)
			assert.Equal(t, c.reason, d.Reason.Code)
			if !a.NeedsState() {
				assert.Equal(t, d, Running(a, RunningState{IsKept: true, IsSettled: true, Warning: overdueWarning}, c.pass, now))
			}
		})
	}
}

func TestAfterCheck(t *testing.T) {
	doubt := rerun.Verdict{Doubt: "line 3 runs ./fit"}
	for name, c := range map[string]struct {
		settings string
		minutes  int
		warning  Warning
		answer   job.Answer
		verdict  rerun.Verdict
		step     Step
		reason   job.ReasonCode
	}{
		"proof warns first":            {step: Warn},
		"proof restarts after grace":   {warning: overdueWarning, step: Restart},
		"too old by the deadline":      {minutes: 100, step: LeaveRunning, reason: job.ReasonSoonTooOld},
		"a request has no deadline":    {minutes: 100, verdict: doubt, step: Warn},
		"silence is not consent":       {warning: overdueWarning, verdict: doubt, step: LeaveRunning, reason: job.ReasonNotRepeatable},
		"the site wants consent":       {settings: enforce + "require_consent: true", warning: overdueWarning, step: LeaveRunning, reason: job.ReasonSiteNeedsConsent},
		"the script consents":          {warning: overdueWarning, verdict: rerun.Verdict{Consent: true, Danger: "appends"}, step: Restart},
		"the script refuses":           {verdict: rerun.Verdict{Refusal: true}, step: LeaveRunning, reason: job.ReasonScriptRefuses},
		"the owner overrides a script": {answer: job.Consent, verdict: rerun.Verdict{Refusal: true}, step: Restart},
		"nobody overrides a break":     {answer: job.Consent, verdict: rerun.Verdict{Obstacle: "-t 16"}, step: LeaveRunning, reason: job.ReasonScriptWouldBreak},
		"strict accepts a doubt":       {settings: strictEnforce, verdict: doubt, step: Restart},
		"strict leaves a danger":       {settings: strictEnforce, verdict: rerun.Verdict{Danger: "appends"}, step: LeaveRunning, reason: job.ReasonNotRepeatable},
	} {
		t.Run(name, func(t *testing.T) {
			j := runningJob(cmp.Or(c.minutes, 60), 2)
			j.Answer = c.answer
			w := steadyWatch(j)
			w.FirstStrike = ago(30)
			a := assess(t, cmp.Or(c.settings, enforce), j, w)
			d := Running(a, RunningState{Warning: c.warning}, Pass{}, now)
			assert.Equal(t, CheckRestart, d.Step)
			d = AfterCheck(a, d, CheckScript(job.Alert{By: d.By}, a.Policy, c.verdict))
			assert.Equal(t, c.step, d.Step)
			assert.Equal(t, c.reason, d.Reason.Code)
		})
	}
}

func TestIdleRatio(t *testing.T) {
	for ratio, isImplausible := range map[IdleRatio]bool{{19, 19}: false, {10, 20}: false, {11, 20}: true} {
		assert.Equal(t, isImplausible, ratio.IsImplausible(), "%+v", ratio)
	}
}

func TestGPUs(t *testing.T) {
	const cancels = enforce + "gpu_cancel: true"
	warned := func(minutes int) Warning { return Warning{At: ago(minutes), Delivered: ago(minutes), Grace: 3600} }
	for name, c := range map[string]struct {
		settings    string
		idleMinutes job.Seconds
		worked      bool
		state       GPUState
		pass        Pass
		step        Step
	}{
		"not idle for long":       {idleMinutes: 59},
		"a pause after some work": {idleMinutes: 200, worked: true},
		"the site only mails":     {settings: enforce, idleMinutes: 60, step: Advise},
		"kept":                    {idleMinutes: 60, state: GPUState{IsKept: true}, step: Advise},
		"unwarned":                {idleMinutes: 60, step: Warn},
		"undelivered":             {idleMinutes: 300, state: GPUState{Warning: Warning{At: ago(200)}}},
		"near the deadline":       {idleMinutes: 110, state: GPUState{Warning: warned(50)}, step: Remind},
		"reminder undelivered":    {idleMinutes: 120, state: GPUState{Warning: warned(60), Reminder: Warning{At: ago(10)}}},
		"worked since":            {idleMinutes: 240, worked: true, state: GPUState{Warning: warned(300)}, step: Warn},
		"overdue":                 {idleMinutes: 120, state: GPUState{Warning: warned(60)}, step: Cancel},
		"overdue in a full pass":  {idleMinutes: 120, state: GPUState{Warning: warned(60)}, pass: fullPass},
		"settled":                 {idleMinutes: 120, state: GPUState{Warning: warned(60), IsSettled: true}, step: Settled},
	} {
		t.Run(name, func(t *testing.T) {
			j := runningJob(600, 16)
			j.GPUs = 2
			j.Profile = &job.Profile{GPUIdle: c.idleMinutes * 60, GPUWorked: c.worked}
			step, _ := GPUs(assess(t, cmp.Or(c.settings, cancels), j, Watch{}), c.state, c.pass, now)
			assert.Equal(t, c.step, step)
		})
	}
}

func TestWhyOutdated(t *testing.T) {
	warning := job.Alert{Advice: job.Advice{Kind: job.CPUUnder, SuggestedCores: 2}, At: ago(10), Grace: 1800}
	for want, c := range map[job.ReasonCode]struct {
		settings string
		job      job.Job
	}{
		"":                        {enforce, runningJob(60, 2)},
		job.ReasonRunEnded:        {enforce, job.Job{}},
		job.ReasonNotEnforcing:    {"mode: notify", runningJob(60, 2)},
		job.ReasonNowExempt:       {enforce + "exempt: {users: [alice]}", runningJob(60, 2)},
		job.ReasonBecameBusy:      {enforce, runningJob(60, 12)},
		job.ReasonUsesMoreCores:   {enforce, runningJob(60, 4)},
		job.ReasonNowNeedsConsent: {enforce + "require_consent: true", runningJob(60, 2)},
		job.ReasonSoonTooOld:      {enforce, runningJob(100, 2)},
	} {
		state := UnsentState{IsCurrent: true, Watch: steadyWatch(c.job)}
		assert.Equal(t, want, WhyOutdated(warning, c.job, PolicyFor(siteOf(t, c.settings), &c.job), state, now).Code)
	}
}
