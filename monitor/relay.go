package monitor

import (
	"context"
	"errors"
	"fmt"

	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler"
	"jobcoach/store"
)

// answerer is a Controller that really changes jobs, unlike that of a dry run.
type answerer interface {
	Answer(ctx context.Context, j job.Job, answer job.Answer, by string) error
}

// relayAnswers hands the scheduler the answers that another cluster's server has taken.
func (p *pass) relayAnswers(ctx context.Context) {
	var err error
	if p.relayed, err = store.Answers.All(ctx, p.Store); err != nil {
		p.Logger.Error("reading the owners' answers", logging.Error(err))
		return
	}
	live, canAnswer := p.Monitor.Controller.(answerer)
	if !canAnswer {
		return
	}
	for key, relayed := range p.relayed {
		err := p.relay(ctx, live, relayed)
		if err == nil {
			err = p.deleteRelayed(ctx, key, relayed)
		}
		if err != nil {
			p.reportJobError(relayed.Job, "recording its owner's answer", err)
		}
	}
}

// relay does nothing for an attempt that is over: its id may be another job's by now.
func (p *pass) relay(ctx context.Context, live answerer, r store.RelayedAnswer) error {
	now, err := p.Controller.Status(ctx, r.Job)
	if errors.Is(err, scheduler.ErrUnknownJob) || err == nil && !isSameAttempt(r.Job, now) {
		return nil
	} else if err != nil {
		return err
	}
	return store.WithLease(ctx, func(ctx context.Context) error { return live.Answer(ctx, now.Job, r.Answer, r.By) })
}

func (p *pass) deleteRelayed(ctx context.Context, key string, relayed store.RelayedAnswer) error {
	newer, err := takeUnlessChanged(ctx, p.Store, store.Answers, key, relayed)
	if newer.Answer != "" {
		p.relayed[key] = newer
	}
	return err
}

// takeUnlessChanged removes an answer. It spares, and returns, one that its owner has changed meanwhile.
func takeUnlessChanged(ctx context.Context, db store.Store, bucket store.Bucket[store.RelayedAnswer], key string, relayed store.RelayedAnswer) (store.RelayedAnswer, error) {
	taken, err := bucket.Take(ctx, db, key)
	if err != nil || taken.Answer == "" || taken.At.Equal(relayed.At) {
		return store.RelayedAnswer{}, err
	}
	var b store.Batch
	bucket.Put(&b, key, taken)
	return taken, db.Apply(ctx, b)
}

// addRelayed lets an answer count even if the scheduler has not taken it.
func (p *pass) addRelayed(jobs []job.Job) {
	for i := 0; i < len(jobs) && len(p.relayed) > 0; i++ {
		if relayed, isAnswered := p.relayed[jobs[i].Attempt()]; isAnswered {
			relayed.ApplyTo(&jobs[i])
		}
	}
}

// hasRelayedKeep looks once more, right before a stop.
func (p *pass) hasRelayedKeep(ctx context.Context, j job.Job) bool {
	relayed, _ := store.Answers.Get(ctx, p.Store, j.Attempt()) // A store that is down takes no answer either.
	return relayed.Answer == job.Keep
}

// describe stores the cluster's limits and nodes for the other clusters' servers, if there are any.
func (p *pass) describe(ctx context.Context) error {
	clusters, err := store.ReadClusters(ctx, p.Store)
	if err != nil || len(clusters) < 2 {
		return err
	}
	policy := p.Policy()
	d := store.Description{At: p.now}
	if policy.Site != nil && policy.Scheduler != "" {
		d.Limits = policy.Site.Limits
		d.Limits.Scheduler = policy.Scheduler
	}
	if live, ok := p.Observer.(scheduler.Snapshotter); ok {
		snapshot, _ := live.Snapshot(ctx) // The pass has reported a scheduler that is down.
		d.Nodes, d.Queues = snapshot.Nodes, snapshot.Queues
	}
	var b store.Batch
	store.Descriptions.Put(&b, store.DescriptionKey, d)
	if err := p.Store.Apply(ctx, b); err != nil {
		return fmt.Errorf("describing the cluster: %w", err)
	}
	return nil
}

// nameIfShared is the cluster's name where reports must give it, and else "".
func (p *pass) nameIfShared(ctx context.Context) (string, error) {
	clusters, err := store.ReadClusters(ctx, p.Store)
	if len(clusters) < 2 {
		return "", err
	}
	return p.naming.Cluster, err
}
