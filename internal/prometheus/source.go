// Package prometheus reads jobs' cores, memory and GPUs from the exporters that a site already runs.
package prometheus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

const (
	defaultTimeout = 10 * time.Second
	// pauseAfterFailure keeps a server that hangs from being waited for several times in a pass.
	pauseAfterFailure = time.Minute
	// forgetAfter is how long an attempt is kept that nobody asks about.
	forgetAfter = time.Hour
	// minRun is the seconds below which a job has too few samples.
	minRun = 5 * 60
)

// Source remembers what it has read, so that each call asks only for the time since the last.
// It is safe for concurrent use.
type Source struct {
	config  config.Prometheus
	queries [figureCount]string

	mutex       sync.Mutex
	attempts    map[attemptKey]*attempt
	pausedUntil time.Time
}

type attemptKey struct {
	id, node string
	start    int64
}

// New does not contact the server.
func New(c config.Prometheus) *Source {
	return &Source{config: c, queries: queriesOf(c), attempts: map[attemptKey]*attempt{}}
}

// AddUse adds to running and finished jobs what Prometheus has seen of them. After an
// error they have what could be read, in this call or earlier ones.
func (s *Source) AddUse(ctx context.Context, jobs []job.Job, now time.Time) error {
	attempts, unread, isPaused := s.plan(jobs, now)
	var err error
	if !isPaused {
		err = s.readAll(ctx, unread, now)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i, a := range attempts {
		if a != nil {
			a.addTo(&jobs[i], now)
		}
	}
	return err
}

// plan returns each job's attempt, or nil, and the periods that each figure still lacks.
func (s *Source) plan(jobs []job.Job, now time.Time) (attempts []*attempt, unread [figureCount][]span, isPaused bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	attempts = make([]*attempt, len(jobs))
	for i := range jobs {
		j := &jobs[i]
		from, to, ok := readablePeriod(j, now)
		if !ok {
			continue
		}
		a := s.attemptOf(j)
		a.asked = now
		attempts[i] = a
		for f, query := range s.queries {
			// A finished job may have had GPUs that accounting does not record.
			hasNoGPU := figure(f).isOfDevice() && j.GPUs == 0 && (j.State == job.Running || figure(f) != gpu)
			if from := max(from, a.until[f]); query != "" && !hasNoGPU && from < to {
				unread[f] = append(unread[f], span{attempt: a, from: from, to: to})
			}
		}
	}
	maps.DeleteFunc(s.attempts, func(_ attemptKey, a *attempt) bool { return now.Sub(a.asked) > forgetAfter })
	return attempts, unread, now.Before(s.pausedUntil)
}

var nodeID = text.Pattern(`^\d{1,12}(\[\d{1,10}\])?$`)

// readablePeriod leaves out the start, when a series may still show an earlier run, and the
// present, which may not be scraped yet.
func readablePeriod(j *job.Job, now time.Time) (from, to int64, ok bool) {
	isTimed := !j.Start.IsZero() && (j.State == job.Running || !j.End.IsZero())
	if !isTimed || len(j.Nodes) == 0 || !nodeID().MatchString(j.NodeID()) {
		return 0, 0, false
	}
	to = roundDown(now.Unix()-resolution, fineStep)
	end := now.Unix()
	if !j.End.IsZero() {
		end = j.End.Unix()
		to = min(to, roundDown(end+resolution-1, fineStep))
	}
	return roundUp(j.Start.Unix()+resolution, fineStep), to, end-j.Start.Unix() >= minRun
}

func (s *Source) attemptOf(j *job.Job) *attempt {
	key := attemptKey{j.NodeID(), j.Node(), j.Start.Unix()}
	a := s.attempts[key]
	if a == nil || !slices.Equal(a.nodes, j.Nodes) {
		a = s.newAttempt(j)
		s.attempts[key] = a
	}
	return a
}

func (s *Source) newAttempt(j *job.Job) *attempt {
	return &attempt{id: j.NodeID(), cluster: cmp.Or(s.config.Cluster, j.Cluster), nodes: j.Nodes}
}

// readAll reads the figures side by side, so that one bad query costs only its own.
func (s *Source) readAll(ctx context.Context, unread [figureCount][]span, now time.Time) error {
	c, err := newClient(s.config)
	if err != nil {
		return err
	}
	timeout := cmp.Or(s.config.Timeout, defaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var failures [figureCount]error
	var hasAnswered atomic.Bool
	var reading sync.WaitGroup
	for f := range figureCount {
		reading.Go(func() {
			for _, round := range rounds(unread[f]) {
				if err := s.readRound(limited, c, f, round, now); err != nil {
					failures[f] = fmt.Errorf("reading %s from Prometheus: %w", f, err)
					return
				}
				hasAnswered.Store(true)
			}
		})
	}
	reading.Wait()
	err = cmp.Or(failures[:]...)
	if err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	if !hasAnswered.Load() {
		s.mutex.Lock()
		s.pausedUntil = now.Add(pauseAfterFailure)
		s.mutex.Unlock()
	}
	if limited.Err() != nil {
		return fmt.Errorf("%s did not answer for every job in time; prometheus.timeout is %s", c.url, timeout)
	}
	return err
}

// readRound keeps all of a round or nothing, so that a failure leaves no gap behind.
func (s *Source) readRound(ctx context.Context, c client, f figure, periods []span, now time.Time) error {
	var spans []span
	for _, period := range periods {
		spans = append(spans, split(period)...)
	}
	all := batches(spans)
	found := make([][]readings, len(all))
	fetching, ctx := errgroup.WithContext(ctx)
	fetching.SetLimit(2)
	for i, b := range all {
		fetching.Go(func() (err error) {
			found[i], err = c.fetch(ctx, f, s.queries[f], b)
			return err
		})
	}
	if err := fetching.Wait(); err != nil {
		return err
	}
	inOrder := slices.Concat(found...)
	slices.SortFunc(inOrder, func(a, b readings) int { return cmp.Compare(a.steps[0].end, b.steps[0].end) })
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, r := range inOrder {
		r.attempt.add(f, r)
	}
	for _, period := range periods {
		period.attempt.markRead(f, period.to, now.Unix())
	}
	return nil
}
