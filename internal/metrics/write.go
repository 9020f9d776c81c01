package metrics

import (
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// ContentType is that of what Write writes. Prometheus 3 refuses a scrape without it.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// Write writes nothing if the store cannot be read. It leaves out what is not known.
// Where the store has several clusters, each sample names its own.
func Write(ctx context.Context, w io.Writer, db store.Store, now time.Time) error {
	clusters, err := store.ReadClusters(ctx, db)
	if err != nil {
		return err
	}
	if len(clusters) == 0 {
		clusters = store.Clusters{{IsFirst: true}}
	}
	var p exposition
	for _, c := range clusters {
		if len(clusters) > 1 {
			p.cluster = c.Name
		}
		if err := p.addCluster(ctx, store.ForCluster(db, c), now); err != nil {
			return err
		}
	}
	return p.writeTo(w)
}

func (p *exposition) addCluster(ctx context.Context, db store.Buckets, now time.Time) error {
	passes, mail, err := readBoth(ctx, db)
	if err != nil {
		return err
	}
	p.passes(passes, now)
	if passes.Scheduler == up {
		p.running(passes.Queues)
	}
	p.finished(passes)
	p.actions(passes)
	p.mail(mail)
	return nil
}

func (p *exposition) passes(r monitorRecord, now time.Time) {
	if !r.LastPass.IsZero() {
		p.single("last_pass_timestamp_seconds", "When the last pass began in which the scheduler answered.", float64(r.LastPass.Unix()))
		p.single("last_pass_age_seconds", "The time since that pass.", max(now.Sub(r.LastPass), 0).Truncate(time.Second).Seconds())
	}
	p.serverUp("scheduler_up", "Whether the scheduler answered in the last pass.", r.Scheduler)
}

func (p *exposition) serverUp(name, help string, r serverState) {
	if r != "" {
		p.single(name, help, map[serverState]float64{up: 1, down: 0}[r])
	}
}

// resources name each part of a request as an amount, and as an amount held over time.
var resources = [...]struct {
	noun, amount, held string
	of                 func(usage) share
}{
	{"cores", "cores", "core_seconds", func(u usage) share { return u.Cores }},
	{"memory", "memory_bytes", "memory_byte_seconds", func(u usage) share { return u.Memory }},
	{"GPUs", "gpus", "gpu_seconds", func(u usage) share { return u.GPUs }},
}

func (p *exposition) running(all queues) {
	labels := slices.Sorted(maps.Keys(all))
	p.family("running_jobs", "Running jobs at the last pass.")
	for _, label := range labels {
		p.sample(float64(all[label].Jobs), "queue", label)
	}
	for _, r := range resources {
		p.family("running_requested_"+r.amount, "The "+r.noun+" that running jobs requested, by whether their use was measured.")
		for _, label := range labels {
			p.requested(label, r.of(all[label].Running))
		}
		p.family("running_used_"+r.amount, "The "+r.noun+" that measured running jobs use, up to each job's request.")
		for _, label := range labels {
			p.sample(r.of(all[label].Running).Used, "queue", label)
		}
	}
}

func (p *exposition) requested(queue string, s share) {
	p.sample(s.Measured, "queue", queue, "measured", "true")
	p.sample(s.Unmeasured, "queue", queue, "measured", "false")
}

func (p *exposition) finished(record monitorRecord) {
	p.family("finished_jobs_total", "Attempts that the monitor saw end.")
	for _, state := range []job.State{job.Completed, job.Failed, job.Timeout, job.OutOfMemory, job.Cancelled, otherState} {
		p.sample(float64(record.Finished[string(state)]), "state", string(state))
	}
	labels := slices.Sorted(maps.Keys(record.Queues))
	for _, r := range resources {
		p.family("finished_requested_"+r.held+"_total", "The "+r.noun+" that finished jobs requested, times their length, by whether their use was measured.")
		for _, label := range labels {
			p.requested(label, r.of(record.Queues[label].Finished))
		}
		p.family("finished_wasted_"+r.held+"_total", "The "+r.noun+" that measured finished jobs left unused, times their length.")
		for _, label := range labels {
			p.sample(r.of(record.Queues[label].Finished).Unused, "queue", label)
		}
	}
}

// actions start at zero, or increase() would miss the first of each.
func (p *exposition) actions(r monitorRecord) {
	p.family("alerts_total", "Alerts that the monitor raised about jobs.")
	for _, kind := range job.Kinds {
		for _, action := range []job.Action{job.NoAction, job.Mail, job.Warn, job.Resize, job.Cancel, job.Change, job.Restore} {
			p.sample(float64(r.Alerts[alertKey(kind, action)]), "kind", string(kind), "action", string(action))
		}
	}
	p.family("restarts_total", "Jobs that the monitor stopped, by what became of them.")
	for _, outcome := range []string{resized, sameSize, cancelled} {
		p.sample(float64(r.Restarts[outcome]), "outcome", outcome)
	}
	p.single("restarts_underway", "Restarts that have begun, and have yet to release their job.", float64(r.Underway))
}

func (p *exposition) mail(r mailRecord) {
	p.single("mail_sent_total", "Mails that were handed over.", float64(r.Sent))
	p.single("mail_refused_total", "Mails that were refused for good, and set aside.", float64(r.Refused))
	if r.OutboxSeen {
		p.single("mail_outbox_messages", "Mails that wait to be delivered.", float64(r.Outbox))
	}
	p.serverUp("mail_server_up", "Whether the mail server answered when it was last tried.", r.Server)
}
