package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/monitor"
	"jobcoach/store"
)

// troubleChecks run apart, so that one which hangs hides no other.
type troubleChecks struct {
	store, scheduler, mail background[error]
	monitors               background[[]service.MonitorStatus]
}

// troubles are what an admin is warned of on every page.
func (s *Server) troubles(c echo.Context) (found []string) {
	const maxAge, wait = 10 * time.Second, time.Second
	if !callerOf(c).Admin {
		return nil
	}
	checks := &s.troubleChecks
	s.startTroubleChecks(maxAge)
	storeErr, schedulerErr, mailErr := checks.store.await(wait).Result, checks.scheduler.await(wait).Result, checks.mail.await(wait).Result
	if storeErr != nil {
		found = append(found, fmt.Sprintf("The store fails, so the monitor cannot keep what it sees: %v.", storeErr))
	}
	if errors.Is(schedulerErr, exec.ErrNotFound) {
		found = append(found, s.Scheduler.Title()+"'s commands are not on this server's PATH, so no job is being watched.")
	} else if schedulerErr != nil {
		found = append(found, fmt.Sprintf("%s does not answer, so no job is being watched: %v.", s.Scheduler.Title(), schedulerErr))
	}
	if mailErr != nil {
		found = append(found, fmt.Sprintf("The mail server does not answer, so mail waits in the outbox: %v.", mailErr))
	}
	for _, m := range checks.monitors.await(wait).Result {
		if !m.IsOwn || schedulerErr == nil {
			found = append(found, s.passTrouble(m))
		}
		if m.MailDown && (!m.IsOwn || mailErr == nil) {
			found = append(found, "The last mail"+text.OnCluster(m.Cluster)+" could not be sent, and waits in the outbox.")
		}
	}
	return slices.DeleteFunc(found, func(trouble string) bool { return trouble == "" })
}

func (s *Server) startTroubleChecks(maxAge time.Duration) {
	checks := &s.troubleChecks
	checks.store.start(maxAge, func(ctx context.Context) error { return store.Ready(ctx, s.Store) })
	for name, check := range map[string]*background[error]{"scheduler": &checks.scheduler, "mail": &checks.mail} {
		if probe := s.Probes[name]; probe != nil {
			check.start(maxAge, probe)
		}
	}
	checks.monitors.start(maxAge, func(ctx context.Context) []service.MonitorStatus {
		all, _ := s.For(auth.Caller{Admin: true}).Monitors(ctx) // The store's own check says why.
		return all
	})
}

// settingsOf has another cluster's as its last pass stored them.
func (s *Server) settingsOf(m service.MonitorStatus) config.Monitor {
	if m.IsOwn {
		return s.Watching
	}
	return config.Monitor{Mode: m.Mode, Schedule: m.Schedule}
}

// passTrouble is "" for a monitor that keeps its schedule.
func (s *Server) passTrouble(m service.MonitorStatus) string {
	name := "The monitor" + text.OnCluster(m.Cluster)
	// One that has just started is given time for its first pass.
	since := cmp.Or(m.LastPass, s.Started)
	switch {
	case m.SchedulerDown:
		return name + " got no answer from the scheduler at its last pass."
	case since.IsZero() || !monitor.HasMissedPasses(s.settingsOf(m), since, time.Now()):
		return ""
	}
	return fmt.Sprintf("%s has made no pass for %s, so no job is being watched.", name, ago(since))
}

func ago(t time.Time) job.Seconds { return job.Seconds(max(time.Since(t), time.Second).Seconds()) }
