package report

import (
	"cmp"
	"slices"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
)

// Month is one user's report.
type Month struct {
	User string `json:"user"`
	Heading
	// Changes are those that would save most, the greatest first.
	Changes []Change        `json:"changes"`
	Profile profile.Profile `json:"profile"`
}

// Change is advice for a kind of job, on the script of its last run.
type Change struct {
	job.Advice
	Last job.Job `json:"last_job"`
	// Jobs counts the month's like jobs with that request, and Most is their greatest use.
	Jobs int     `json:"jobs"`
	Most float64 `json:"most_used"`
	// Saving is in core-hours, or for less memory in GiB-hours, for a shorter limit in
	// hours of limit, and for idle GPUs in GPU-hours.
	Saving float64 `json:"saving"`
	// Risk is known where the predictor stands behind the advice.
	Risk float64 `json:"risk,omitempty"`

	rank float64
}

// Setting is what a report needs besides the jobs.
type Setting struct {
	// Month is its start, in the zone whose months count.
	Month, Now time.Time
	Prior      profile.Prior
	Risk       predict.Risk
	// Detail finds a job's script. It is asked about a few jobs only.
	Detail func(job.Job) job.Detail
}

const changesShown = 3

// ForUser takes a user's jobs since Since(month), in the order in which they ended.
func ForUser(user string, jobs []job.Job, s Setting) Month {
	t := newTrend(s.Month)
	t.add(jobs)
	m := Month{User: user, Heading: t.heading(s.Now), Changes: []Change{}, Profile: profile.Count(jobs, asOf(s.Month, s.Now)).Profile(s.Prior)}
	var changes []Change
	kinds := costliestKinds(jobs, spanOf(s.Month))
	history := historyOf(kinds, jobs)
	for _, k := range kinds {
		changes = append(changes, k.changes(history, s)...)
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.rank, a.rank) })
	for _, c := range changes {
		if len(m.Changes) == changesShown {
			break
		}
		detail := s.Detail(c.Last)
		script, lost := advice.ScriptOf(detail)
		if advice.IsChain(script) && c.Kind != job.TimeUnder {
			c.SuggestedTime = 0
			if c.Kind == job.TimeOut {
				continue
			}
		}
		both := c.SuggestedCores > 0 && c.SuggestedTime > 0
		switch {
		case lost != nil && both:
			c.Edits, c.Instead = advice.Directives(directive.Dialect(detail.Scheduler), c.Last, c.Advice), advice.ScriptLost
		case lost != nil:
			c.Advice = advice.WithDirectives(c.Advice, c.Last, directive.Dialect(detail.Scheduler))
		default:
			c.Advice = advice.WithEdits(c.Advice, c.Last, detail)
			if both {
				c.Edits = advice.Rewrite(script, c.Last, c.Advice)
			}
		}
		c.Last.Nodes = nil // a wide job has thousands
		m.Changes = append(m.Changes, c)
	}
	return m
}

// likeness is equal for jobs that count as runs of one script.
type likeness struct{ work, name string }

// likenesses go by the name where they can, since the work is known of only some runs.
type likenesses map[string]string

func (families likenesses) of(j *job.Job) likeness {
	family, known := families[j.Name]
	if !known {
		family = workload.Family(j.Name)
		families[j.Name] = family
	}
	if family != "" {
		return likeness{name: family}
	}
	return likeness{work: j.Work}
}

type request struct {
	cores, gpus int
	mem         job.Bytes
	limit       job.Seconds
}

func requestOf(j *job.Job) request { return request{j.CoresChosen(), j.GPUs, j.Mem, j.TimeLimit} }

// kind is the runs of one script, or of one request where nothing names the script.
type kind struct {
	runs []*job.Job
	// last may be of a later month, and shows what the script asks for now.
	last *job.Job
	loss float64
}

func costliestKinds(jobs []job.Job, in span) []*kind {
	const considered = 12
	type key struct {
		likeness
		request
	}
	families := likenesses{}
	byKey := map[key]*kind{}
	var kinds []*kind
	for i := range jobs {
		j := &jobs[i]
		if j.End.Before(in.from) || j.Start.IsZero() {
			continue
		}
		id := key{likeness: families.of(j)}
		if id.likeness == (likeness{}) {
			id.request = requestOf(j)
		}
		k := byKey[id]
		if k == nil {
			k = &kind{last: j}
			byKey[id] = k
			kinds = append(kinds, k)
		}
		if !submitted(j).Before(submitted(k.last)) {
			k.last = j
		}
		if in.part(j) > 0 {
			k.runs = append(k.runs, j)
			for _, loss := range profile.Label(j).Losses(j) {
				k.loss += loss
			}
		}
	}
	kinds = slices.DeleteFunc(kinds, func(k *kind) bool { return k.loss == 0 })
	slices.SortStableFunc(kinds, func(a, b *kind) int { return cmp.Compare(b.loss, a.loss) })
	return kinds[:min(len(kinds), considered)]
}
