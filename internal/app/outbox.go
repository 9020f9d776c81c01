package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/service"
	"jobcoach/monitor"
	"jobcoach/store"
)

// RetryMail puts refused mail back, all of it if no id is given, and sends the outbox. It
// returns what became of each message.
func (a *App) RetryMail(ctx context.Context, ids []string, onAlert func(job.Alert)) (entries []api.OutboxEntry, _ error) {
	if _, err := a.openExisting(ctx); err != nil {
		return nil, err
	}
	if err := a.requireOwnCluster(ctx); err != nil {
		return nil, err
	}
	if a.Settings.Mail.URL.Scheme == "" {
		return nil, errors.New("this sends mail, so the settings need mail.url")
	}
	a.Settings.LLM.Mails = new(false) // Nobody is there to wait for a model.
	err := a.withMonitor(ctx, MonitorOptions{OnAlert: onAlert}, a.cachedSite(nil), func(m *monitor.Monitor, _ *watchedCluster) (err error) {
		entries, err = a.retryMail(ctx, m, ids)
		return err
	})
	return entries, err
}

func (a *App) retryMail(ctx context.Context, m *monitor.Monitor, ids []string) ([]api.OutboxEntry, error) {
	m.Logger = logging.Plain(a.Fail)
	tried, err := m.RetryMail(ctx, ids)
	if err != nil {
		return nil, err
	}
	left, err := service.Unsent(ctx, m.Store)
	if err != nil {
		return nil, err
	}
	sent := job.Sent
	if m.AdminsOnly {
		sent = job.SentToAdmins
	}
	entries := entriesOf(tried, sent)
	for i, entry := range entries {
		at := slices.IndexFunc(left, func(unsent api.OutboxEntry) bool { return unsent.ID == entry.ID })
		if at >= 0 {
			entries[i] = left[at]
		}
	}
	if slices.ContainsFunc(tried, store.Message.IsWarning) {
		a.Warn(errors.New("a warning goes at the monitor's next pass, if it is still true then"))
	}
	return entries, nil
}

// entriesOf describes messages that have left the outbox.
func entriesOf(messages []store.Message, state job.DeliveryState) []api.OutboxEntry {
	entries := []api.OutboxEntry{}
	for _, m := range messages {
		m.Error = ""
		m.Refused = ""
		m.Address = ""
		entry := service.OutboxEntryOf(m)
		entry.State = state
		entries = append(entries, entry)
	}
	return entries
}

// DropMail deletes unsent mail, or all that was refused if no id is given.
func (a *App) DropMail(ctx context.Context, ids []string) ([]api.OutboxEntry, error) {
	db, err := a.openExisting(ctx)
	if err != nil {
		return nil, err
	}
	own, err := a.chosenPart(ctx, db)
	if err != nil {
		return nil, err
	}
	m := &monitor.Monitor{Store: own, Logger: a.logger()}
	dropped, err := m.DropMail(ctx, ids)
	return entriesOf(dropped, job.Dropped), err
}

// chosenPart returns one cluster's part of a store: that of -M, the only one, or else this machine's.
func (a *App) chosenPart(ctx context.Context, db store.Store) (store.Store, error) {
	listed, err := store.ReadClusters(ctx, db)
	if err != nil || len(a.Clusters) == 0 && len(listed) < 2 {
		return db, err
	}
	name := strings.Join(a.Clusters, ",")
	if name == "" {
		name = a.ownCluster(ctx).Cluster
	}
	cluster, isListed := listed.Find(name)
	if !isListed {
		return nil, fmt.Errorf("name one of the store's clusters with -M: %s", strings.Join(listed.Names(), ", "))
	}
	return store.ForCluster(db, cluster), nil
}
