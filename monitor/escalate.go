package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"jobcoach/internal/advice/resize"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/script/rerun"
	"jobcoach/store"
)

// byOwner is an alert's By where the job's owner asked. Any other user goes by name.
const byOwner = "its owner"

// escalate takes an idle job one step further: to a warning, or to a stop.
func (p *pass) escalate(ctx context.Context, s sighting) string {
	if key, _ := p.subjectKey("kept", s.job); p.has(key) {
		return "its owner chose to keep it"
	}
	warned := p.warningFor(s)
	switch warned {
	case asked:
		return "its owner has not agreed to a restart"
	case undelivered:
		return "its warning has not been delivered yet"
	case inGrace:
		return "it has until the deadline in its warning"
	}
	return p.tryRestart(ctx, s, warned, "")
}

// tryRestart warns or stops, if the job can be restarted. Whoever asks for that
// waives the limits that are there for the owner's sake.
func (p *pass) tryRestart(ctx context.Context, s sighting, warned warning, askedBy string) string {
	settled := p.key("settled", s.job.Attempt(), askedBy)
	switch {
	case p.has(settled):
		p.firstTime(settled, rememberTold)
		return ""
	case warned == overdue && len(p.stops) >= mostStopsPerPass:
		p.tellAdmins("cap", fmt.Errorf("more than %d jobs are due to be stopped; the rest wait for later passes", mostStopsPerPass))
		return "too many jobs are due to be stopped in this pass"
	case warned == unwarned && time.Now().After(p.detailsUntil):
		return "" // its turn comes in the next pass
	}
	restart := store.Restart{Alert: s.alert(p.now), Step: saving}
	restart.Alert.By = askedBy
	obstacle, err := p.planForPolicy(ctx, &restart, s, warned)
	switch {
	case errors.Is(err, errAskAgain):
		return err.Error()
	case err != nil:
		p.trouble(s.job, "checking it before a restart", err)
		return "it could not be checked"
	case obstacle != nil:
		p.leaveRunning(ctx, restart.Alert, obstacle.Error())
		return "it is not restarted, because " + obstacle.Error()
	case warned == unwarned:
		p.warn(restart.Alert, s.policy)
	default:
		p.stops = append(p.stops, restart)
	}
	return ""
}

// planForPolicy adds the policy's limits to those of the job itself.
func (p *pass) planForPolicy(ctx context.Context, r *store.Restart, s sighting, warned warning) (obstacle, err error) {
	j := s.job
	j.Interactive = p.Config.IsInteractive(&j)
	if obstacle := cannotRestart(j); obstacle != nil {
		return obstacle, nil
	}
	if r.Alert.By != "" {
		return p.plan(ctx, r)
	}
	restartedBefore := p.has(p.restartedKey(j))
	if obstacle := s.policy.forbidsRestart(j, 0, restartedBefore); obstacle != nil {
		return obstacle, nil
	}
	if obstacle, err := p.plan(ctx, r); obstacle != nil || err != nil {
		return obstacle, err
	}
	switch rerun := r.Alert.Rerun; {
	case rerun.Basis == "" && warned == overdue:
		return errors.New(cmp.Or(rerun.Doubt, "this site restarts a job only with its owner's consent")), nil
	case rerun.Basis != "" && warned == unwarned:
		return s.policy.forbidsRestart(j, s.policy.strikeGap, restartedBefore), nil
	}
	return nil, nil
}

var errAskAgain = errors.New("accounting has yet to show what a restart depends on")

// plan fills in the new shape and what is known of a second run, or returns why the job would break.
func (p *pass) plan(ctx context.Context, r *store.Restart) (obstacle, err error) {
	a := &r.Alert
	detail, err := p.Observer.Detail(ctx, a.Job)
	if err != nil {
		return nil, err
	}
	if detail.AskAgain && a.By == "" {
		return nil, errAskAgain
	}
	p.adviser.details[a.Job.Attempt()] = detail
	load := judgedLoad(*a)
	r.From = detail.Shape
	r.To, obstacle = resize.Shrink(a.Job, detail, a.SuggestedCores)
	if obstacle != nil {
		return obstacle, nil
	}
	verdict, err := p.inspect(ctx, a.Job, detail, r.To)
	switch {
	case err != nil:
		return nil, err
	case verdict.Obstacle != "":
		return errors.New(verdict.Obstacle), nil
	case verdict.Refusal && a.By == "":
		return errors.New("its script says that it is not to be restarted"), nil
	}
	a.Advice = p.recommendForRunning(ctx, a.Job, load).Complete(a.Advice)
	a.SuggestedCores = r.To.Cores()
	a.Rerun = job.Rerun{
		Doubt: cmp.Or(verdict.Danger, verdict.Unchecked, verdict.Doubt), Unsafe: verdict.Danger != "", Outputs: verdict.Outputs,
		Basis: basisFor(p.Config, a.Job, verdict),
	}
	return nil, nil
}

func (m *Monitor) inspect(ctx context.Context, j job.Job, d job.Detail, to job.Shape) (rerun.Verdict, error) {
	if m.Inspect == nil {
		return rerun.Check(rerun.Of(j, d, to)), nil
	}
	return m.Inspect(ctx, j, d, to)
}

// basisFor returns what lets a job be restarted with no answer from its owner, or "".
func basisFor(c config.Monitor, j job.Job, verdict rerun.Verdict) job.Basis {
	switch {
	case verdict.Consent:
		return job.ScriptConsent
	case c.RequireConsent || verdict.Danger != "" || verdict.Unchecked != "":
		return ""
	case verdict.Doubt == "":
		return job.Proof
	case policyFor(c, j).needsProof:
		return ""
	}
	return job.NoDangerSeen
}
