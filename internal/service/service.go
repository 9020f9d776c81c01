// Package service is the one implementation of api.Service, over a store, a scheduler or a
// file. Commands, routes, pages and the assistant all ask it.
package service

import (
	"context"
	"io"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service/importer"
	"jobcoach/internal/site"
	"jobcoach/store"
)

// Live is what is asked of the scheduler.
type Live interface {
	scheduler.History
	scheduler.Snapshotter
	scheduler.Waiter
}

// Service holds what the answers come from.
type Service struct {
	// Store has every cluster's records.
	Store store.Store
	// StoreErr says why there is no real store. Store is then an empty one in memory.
	StoreErr error
	// Live is nil beside a File, which is loaded into Store when it is first needed.
	Live Live
	File *importer.File
	// Own names Live's cluster. It may be nil, and its name "" while the scheduler is down.
	Own func(context.Context) job.Naming
	// Peers reaches other clusters' schedulers. It is nil on a server, which reads what their monitors store.
	Peers scheduler.Peers
	// Local is nil on a server.
	Local *Local

	Scheduler directive.Dialect
	// SchedulerIsGuess says that nothing shows the jobs to be that scheduler's.
	SchedulerIsGuess bool
	// Site returns the cluster's limits and additions, and Disable the rules to leave out.
	Site    func() *site.Site
	Disable []string
	Risk    predict.Risk
	// Monitor has the site's thresholds.
	Monitor config.Monitor
	// ReadLogs sets the Failure of jobs of Live's cluster. It may be nil.
	ReadLogs func(context.Context, []*job.Job)
	Prices   config.Prices
	// Accounts names their leaders.
	Accounts map[string]config.Account
	Mailer   Mailer
	// Warn hears of the faults that an answer does without. It may be nil.
	Warn func(error)

	clusterReports clusterCache
	loaded         loadedFile
	lists          listState
	coordinators   coordinators
}

// Local is what a user's own process adds. No monitor need fill its store, so the
// scheduler is asked for past jobs too.
type Local struct {
	// User runs the process. The scheduler is asked by UID, as a static binary cannot look up names in LDAP.
	User string
	UID  int
	// StoreIsKeptUp lets the store stand alone for a user who has jobs in it.
	StoreIsKeptUp bool
	// StoreName is for messages.
	StoreName string
	// AddWork adds what User's submissions ran to their jobs.
	AddWork func([]job.Job)
	// NewScratch makes a store in memory.
	NewScratch func(context.Context) (store.Store, error)
	// Note tells the user why an answer is empty.
	Note func(string)
	// Progress is a terminal, or nil.
	Progress io.Writer
	// IsAdmin is true for root, and for those whom the settings name.
	IsAdmin bool
}

func (s *Service) warn(err error) {
	if err != nil && s.Warn != nil {
		s.Warn(err)
	}
}

// storeIsEnough reports whether a store that has some of the wanted jobs has them all.
func (s *Service) storeIsEnough() bool { return s.Local == nil || s.Local.StoreIsKeptUp }

// Thresholds is the part of the policy that labels a job.
func (s Session) Thresholds() advice.Policy {
	policy := advice.Policy{Monitor: &s.Monitor, Prices: &s.Prices}
	// One cluster's nodes say nothing of the threads that another's have.
	if len(s.members) <= 1 {
		policy.Site = s.Site()
	}
	if s.File != nil {
		policy.SiteCluster = s.Site().Limits.Cluster // A file may have any cluster's jobs.
	}
	return policy
}

// entryOf adds a job's labels.
func (s Session) entryOf(j job.Job) profile.Entry {
	entry := profile.Labelled(s.Thresholds(), j)
	entry.SeveralClusters = s.several
	return entry
}
