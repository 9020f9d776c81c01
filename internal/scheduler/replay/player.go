package replay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

// Player is a scheduler that shows one pass of a recording at a time.
type Player struct {
	scheduler.DryRun
	now  time.Time
	pass []job.Job
	// known carries what a recording need not repeat, by job id.
	known map[string]entry
}

// Passes moves the player through a recording, and yields the time of each
// pass. A line that cannot be read is yielded as an error, and skipped.
func (p *Player) Passes(name string, r io.Reader) iter.Seq2[time.Time, error] {
	return func(yield func(time.Time, error) bool) {
		p.known = map[string]entry{}
		failed := false
		for e, err := range entries(name, r) {
			if err != nil {
				failed = true
				if !yield(time.Time{}, err) {
					return
				}
				continue
			}
			if len(p.pass) > 0 && e.At.After(p.now) {
				if !yield(p.now, nil) {
					return
				}
				p.forgetEnded()
			}
			p.add(e)
		}
		if len(p.pass) > 0 {
			yield(p.now, nil)
		} else if !failed {
			yield(time.Time{}, fmt.Errorf("%s: the recording is empty", name))
		}
	}
}

func (p *Player) add(e entry) {
	before, seen := p.known[e.ID]
	if e.Start.IsZero() {
		// Time that runs backwards is a new attempt under the same id.
		e.Start = before.Start
		if !seen || before.State == job.Pending || e.Elapsed.Known && e.Elapsed.Value < before.Elapsed.Value {
			e.Start = e.At.Add(-e.Elapsed.Value.Duration())
		}
	}
	if e.State == "held" {
		e.State = job.Pending
		e.Stuck = true
		e.Waiting = cmp.Or(e.Waiting, "held")
	}
	// Use that just fills one of several nodes may be all that was measured.
	if load, measured := e.Load(); measured && len(e.Nodes) > 1 && math.Abs(load*float64(len(e.Nodes))/float64(e.Cores)-1) < 0.1 {
		e.FirstNodeOnly = true
	}
	if e.Script == "" && e.User == before.User {
		e.Script = before.Script
	}
	if seen && before.At.Equal(e.At) && before.Attempt() == e.Attempt() && before.State == e.State {
		return // a repeated line is not a second job
	}
	p.now = e.At
	p.known[e.ID] = e
	p.pass = append(p.pass, e.Job)
}

// forgetEnded keeps memory bounded by the jobs of the last days.
func (p *Player) forgetEnded() {
	const memory = 48 * time.Hour
	p.pass = nil
	for id, e := range p.known {
		if p.now.Sub(e.At) > memory {
			delete(p.known, id)
		}
	}
}

func (p *Player) where(wanted func(job.State) bool) scheduler.Listing {
	var listing scheduler.Listing
	for _, j := range p.pass {
		if wanted(j.State) {
			listing.Jobs = append(listing.Jobs, j)
		}
	}
	return listing
}

// Running returns this pass's running jobs.
func (p *Player) Running(context.Context) (scheduler.Listing, error) {
	return p.where(func(s job.State) bool { return s == job.Running }), nil
}

// Measure has nothing to add to what was recorded.
func (p *Player) Measure(_ context.Context, jobs []job.Job) scheduler.Listing {
	return scheduler.Listing{Jobs: jobs}
}

// Finished returns this pass's finished jobs.
func (p *Player) Finished(context.Context, time.Time, time.Time) (scheduler.Listing, error) {
	return p.where(job.State.Ended), nil
}

// Stuck returns this pass's jobs that were recorded as stuck.
func (p *Player) Stuck(context.Context) (scheduler.Listing, error) {
	listing := p.where(func(s job.State) bool { return s == job.Pending })
	listing.Jobs = slices.DeleteFunc(listing.Jobs, func(j job.Job) bool { return !j.Stuck })
	return listing, nil
}

// Nodes returns none: their state is recorded with each job.
func (p *Player) Nodes(context.Context) (map[string]scheduler.Node, error) { return nil, nil }

// Detail returns the recorded script. A recording holds no shape.
func (p *Player) Detail(_ context.Context, j job.Job) (job.Detail, error) {
	return job.Detail{Script: p.known[j.ID].Script}, nil
}
