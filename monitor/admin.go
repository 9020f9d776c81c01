package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// byAdmin starts the By of an admin's command. No user's name has a blank.
const byAdmin = "an admin"

// isCommand reports whether the alert comes of jobcoach stop or cancel, which work in any mode.
func isCommand(a job.Alert) bool { return strings.HasPrefix(a.By, byAdmin) }

// tellAdmins reports a trouble at each pass, and mails it once a day by topic.
func (p *pass) tellAdmins(topic string, trouble error) {
	if p.reported[topic] {
		return
	}
	p.reported[topic] = true
	p.Troubled(trouble)
	if key := p.key("admins", topic); p.HasAdmins && !p.has(key) && p.Config.Mails() {
		p.setMark(key, day)
		p.queue(store.Message{Notice: trouble.Error()})
	}
}

// Command restarts or cancels, at an admin's word, a job that the monitor has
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
		s, err := p.flagged(ctx, id)
		if err != nil {
			return err
		}
		r := store.Restart{Alert: s.alert(now), Step: cancelling}
		r.Alert.By = byAdmin
		if admin != "" {
			r.Alert.By += " (" + admin + ")"
		}
		if action == job.Resize {
			r.Step = saving
			obstacle := cannotRestart(s.job)
			if obstacle == nil {
				obstacle, err = p.plan(ctx, &r)
			}
			if err = errors.Join(obstacle, err); err != nil {
				return fmt.Errorf("job %s was left running: %w", id, err)
			}
		}
		p.stops = append(p.stops, r)
		if err := p.startRestarts(context.WithoutCancel(ctx)); err != nil || p.has(p.restartedKey(s.job)) {
			return err
		}
		if _, open := p.state.Restarts[s.job.Attempt()]; open {
			return fmt.Errorf("job %s is not done yet; the monitor's next pass carries on", id)
		}
		return fmt.Errorf("job %s was left as it was; jobcoach why %[1]s says more", id)
	})
}

func (p *pass) flagged(ctx context.Context, id string) (sighting, error) {
	running, err := p.Observer.Running(ctx)
	if err != nil {
		return sighting{}, err
	}
	i := slices.IndexFunc(running.Jobs, func(j job.Job) bool { return job.ShortID(j.ID) == job.ShortID(id) })
	if i < 0 {
		return sighting{}, fmt.Errorf("job %s is not running", id)
	}
	measured := p.jobsOf(p.Observer.Measure(ctx, running.Jobs[i:i+1]))
	p.addProfiles(ctx, measured)
	w := p.state.Watches[running.Jobs[i].Attempt()]
	_, restarting := p.state.Restarts[running.Jobs[i].Attempt()]
	if w.FirstStrike.IsZero() || restarting || len(measured) == 0 || p.Config.Exempt.Cover(running.Jobs[i]) {
		return sighting{}, fmt.Errorf("the monitor has not flagged job %s as idle; jobcoach why %[1]s says more", id)
	}
	s := policyFor(p.Config, measured[0]).look(measured[0], w, p.now)
	if !s.job.CPU.Known || !s.policy.isIdle(s.job, s.load) {
		return s, fmt.Errorf("job %s no longer looks idle", id)
	}
	return s, nil
}

// cancel is journalled like a restart, so that the owner hears of it whatever happens.
func (p *pass) cancel(ctx context.Context, r store.Restart, running bool) outcome {
	j := r.Alert.Job
	if !running || p.now.Sub(r.Alert.At) >= stopPatience {
		return p.finish(r)
	}
	if p.stopped[j.Attempt()] {
		return shortly
	}
	p.stopped[j.Attempt()] = true
	if err := p.Controller.Cancel(ctx, j); err != nil {
		p.trouble(j, "cancelling it", err)
		return nextPass
	}
	return atOnce
}
