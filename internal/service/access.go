package service

import (
	"time"

	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/store"
)

// Session is the service as one caller sees it. What they may see is decided in this file.
type Session struct {
	*Service
	caller auth.Caller
	// isCommand says that the caller typed the question, and that it is put with their own rights.
	isCommand bool
	choice    api.ClusterChoice
	scope
	// knownArray is one whose tasks a history need not have.
	knownArray string
	// runStart is that of the run which is asked about, or zero.
	runStart time.Time
	// These hide the service's own, and are those of the cluster that is being asked.
	Store     store.Store
	Live      Live
	Scheduler directive.Dialect
	Site      func() *site.Site
}

var _ api.Service = Session{}

// For begins the session of a caller who has signed in, or whom a model speaks for.
func (s *Service) For(caller auth.Caller) Session {
	return Session{Service: s, caller: caller, Store: s.Store, Live: s.Live, Scheduler: s.Scheduler, Site: s.Site}
}

// ForCommand begins a session for Local.User. It hides nothing: the scheduler and the
// store's permissions already decide what this process can read.
func (s *Service) ForCommand() Session {
	session := s.For(auth.Caller{User: s.Local.User, Admin: true})
	session.isCommand = true
	return session
}

// User is the caller's name.
func (s Session) User() string { return s.caller.User }

// AsUser gives up an admin's rights.
func (s Session) AsUser() Session { return s.For(auth.Caller{User: s.caller.User}).On(s.choice) }

// subject returns whose records a caller gets who asks for a user's; "" is their own.
func (s Session) subject(user string) (string, error) {
	if user == "" || user == api.Self || user == s.caller.User {
		return s.caller.User, nil
	}
	return user, s.requireAdmin()
}

// everyone is "" for a caller who may see all users' jobs, and else their own name.
func (s Session) everyone() string {
	if s.caller.Admin {
		return ""
	}
	return s.caller.User
}

func (s Session) maySee(j job.Job) bool { return s.caller.Admin || j.User == s.caller.User }

func (s Session) requireAdmin() error {
	if !s.caller.Admin {
		return ErrForbidden
	}
	return nil
}

// isAdmin is for the questions whose answer depends on who asks, also in a command.
func (s Session) isAdmin() bool {
	if s.isCommand {
		return s.Local.IsAdmin
	}
	return s.caller.Admin
}

// readsEveryJob is true of a command that has a file, or the site's own store, to read as it likes.
func (s Session) readsEveryJob() bool {
	return s.isCommand && (s.File != nil || s.StoreErr == nil && s.Local.StoreIsKeptUp)
}
