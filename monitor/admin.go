package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

// byAdmin starts the By of an admin's command. No user's name has a blank.
const byAdmin = "an admin"

// isCommand reports whether the alert comes of jobcoach stop or cancel, which work in any mode.
func isCommand(a job.Alert) bool { return strings.HasPrefix(a.By, byAdmin) }

// Command restarts or cancels, for an admin, a job that the monitor has
// flagged as idle. Being able to write the store is what makes someone an admin. The
// admin's name is "" if it is not known.
func (m *Monitor) Command(ctx context.Context, moment time.Time, id string, action job.Action, admin string) error {
	if !m.Config.AdminCommands {
		return errors.New("this site has not set monitor.admin_commands")
	}
	now, err := m.readClock(ctx, moment)
	if err != nil {
		return err
	}
	return m.locked(ctx, now, func(ctx context.Context, p *pass) error {
		if err := p.readExemptions(ctx); err != nil {
			return err
		}
		a, err := p.flagged(ctx, id)
		if err != nil {
			return err
		}
		r := store.Restart{Alert: a.IdleAlert(now), Step: cancelling}
		r.Alert.By = byAdmin
		if admin != "" {
			r.Alert.By += " (" + admin + ")"
		}
		if action == job.Resize {
			r.Step = saving
			if err := p.checkCommand(ctx, &r); err != nil {
				return fmt.Errorf("job %s was left running: %w", id, err)
			}
		}
		p.stops = append(p.stops, r)
		if err := p.startRestarts(context.WithoutCancel(ctx)); err != nil || p.wasRestarted(&a.Job) {
			return err
		}
		if p.isRestarting(&a.Job) {
			return fmt.Errorf("job %s is not done yet; the monitor's next pass carries on", id)
		}
		return fmt.Errorf("job %s was left as it was; jobcoach why %[1]s says more", id)
	})
}

// checkCommand returns an obstacle to an admin's restart as an error.
func (p *pass) checkCommand(ctx context.Context, r *store.Restart) error {
	obstacle := decide.NeverRestarted(&r.Alert.Job)
	if obstacle.IsZero() {
		check, err := p.checkRestart(ctx, r)
		if err != nil || check.Obstacle.IsZero() {
			return err
		}
		obstacle = check.Obstacle
	}
	return errors.New(obstacle.String())
}

func (p *pass) flagged(ctx context.Context, id string) (*decide.Assessment, error) {
	running, err := p.Observer.Running(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(running.Jobs, func(j job.Job) bool { return job.ShortID(j.ID) == job.ShortID(id) })
	if i < 0 {
		return nil, fmt.Errorf("job %s is not running", id)
	}
	measured := p.jobsOf(p.Observer.Measure(ctx, running.Jobs[i:i+1]))
	p.addProfiles(ctx, measured)
	w := p.watch(&running.Jobs[i])
	if w.FirstStrike.IsZero() || p.isRestarting(&running.Jobs[i]) || len(measured) == 0 || p.Config.Exempt.Cover(running.Jobs[i]) {
		return nil, fmt.Errorf("the monitor has not flagged job %s as idle; jobcoach why %[1]s says more", id)
	}
	a := decide.Assess(measured[0], p.policyFor(&measured[0]), w.Watch, p.now)
	if !a.Job.CPU.Known || !a.Policy.IsIdle(&a.Job, a.Load) {
		return nil, fmt.Errorf("job %s no longer looks idle", id)
	}
	return &a, nil
}

// cancel is journalled like a restart, so that the owner hears of it whatever happens.
func (p *pass) cancel(ctx context.Context, r store.Restart, running bool) outcome {
	j := r.Alert.Job
	if !running || p.now.Sub(r.Alert.At) >= stopTimeout {
		return p.finish(r)
	}
	if p.stopped[j.Attempt()] {
		return shortly
	}
	p.stopped[j.Attempt()] = true
	if err := p.Controller.Cancel(ctx, j); err != nil {
		p.reportJobError(j, "cancelling it", err)
		return nextPass
	}
	return atOnce
}
