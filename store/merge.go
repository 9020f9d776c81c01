package store

import (
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
)

// attempt is a past job's record under its key. The key's id is the job's short one;
// a twin, whose key is taken by a job of another cluster, has id@cluster.
type attempt struct {
	user, id       string
	started, ended int64
	record         string
}

// idRange picks the attempts under an id that started within a period.
type idRange struct {
	id       string
	from, to int64
}

// attemptFinder returns the attempts in the ranges, or else their twins.
type attemptFinder func(ranges []idRange, twins bool) ([]attempt, error)

// historyChanges are the writes that add jobs to the history. Removals come first.
type historyChanges struct {
	remove, put []attempt
	added       int
}

// entry is an attempt during a merge.
type entry struct {
	attempt
	// before is how it is stored, and is nil for a new one.
	before *attempt
	// job is nil if the stored record is damaged.
	job *job.Job
	// isMatched says that a job of this batch has claimed it.
	isMatched, isRemoved bool
}

// merger works out how jobs change the history, for both backends.
type merger struct {
	entries []*entry
	// byDay keeps the search short for a job that runs every minute under one id.
	byDay  map[idAndDay][]*entry
	buffer []byte
}

type idAndDay struct {
	id  string
	day int64
}

const secondsPerDay = int64(24 * time.Hour / time.Second)

func attemptID(j *job.Job) string { return withoutZeros(job.ShortID(j.ID)) }

func withoutCluster(keyID string) string {
	id, _, _ := strings.Cut(keyID, "@")
	return id
}

// planMerge finds the stored attempt that each job is another record of. With verbatim,
// as for a copy, every job is added as it is.
func planMerge(jobs []job.Job, find attemptFinder, verbatim bool) (historyChanges, error) {
	m := &merger{byDay: make(map[idAndDay][]*entry, len(jobs))}
	if err := m.load(jobs, find); err != nil {
		return historyChanges{}, err
	}
	// Exact matches come first, so that a shifted job cannot take what is another's.
	var unmatched []*job.Job
	for i := range jobs {
		j := &jobs[i]
		if verbatim {
			m.add(j)
		} else if !m.mergeExact(j) {
			unmatched = append(unmatched, j)
		}
	}
	for _, j := range unmatched {
		if !m.mergeExact(j) && !m.mergeShifted(j) {
			m.add(j)
		}
	}
	return m.changes(), nil
}

func (m *merger) load(jobs []job.Job, find attemptFinder) error {
	var ranges []idRange
	places := make(map[string]int, len(jobs))
	for i := range jobs {
		id := attemptID(&jobs[i])
		started := keyTime(&jobs[i]).Unix()
		r := idRange{id, started - secondsPerDay, started + secondsPerDay}
		if at, isListed := places[id]; isListed {
			ranges[at] = idRange{id, min(ranges[at].from, r.from), max(ranges[at].to, r.to)}
		} else {
			places[id] = len(ranges)
			ranges = append(ranges, r)
		}
	}
	stored, err := find(ranges, false)
	if err != nil {
		return err
	}
	m.addStored(stored)

	// Twins are rare, so they are looked for only where another cluster has the id.
	var contested []idRange
	for i := range jobs {
		j := &jobs[i]
		at, isOpen := places[attemptID(j)]
		isForeign := func(e *entry) bool { return e.job == nil || e.job.Cluster != j.Cluster }
		if isOpen && slices.ContainsFunc(m.startedOnDayOf(j, 0), isForeign) {
			contested = append(contested, ranges[at])
			delete(places, attemptID(j))
		}
	}
	twins, err := find(contested, true)
	m.addStored(twins)
	return err
}

func (m *merger) addStored(stored []attempt) {
	for i, a := range stored {
		e := &entry{attempt: a, before: &stored[i], job: new(job.Job)}
		if unpack([]byte(a.record), e.job) != nil {
			e.job = nil
		}
		m.index(e)
	}
}

func (m *merger) index(e *entry) {
	key := idAndDay{withoutCluster(e.id), e.started / secondsPerDay}
	m.entries = append(m.entries, e)
	m.byDay[key] = append(m.byDay[key], e)
}

func (m *merger) startedOnDayOf(j *job.Job, daysLater int64) []*entry {
	return m.byDay[idAndDay{attemptID(j), keyTime(j).Unix()/secondsPerDay + daysLater}]
}

// mergeExact also joins records that were stored apart, such as under a clipped name and a full one.
func (m *merger) mergeExact(j *job.Job) (found bool) {
	started := keyTime(j).Unix()
	var first *entry
	for _, e := range m.startedOnDayOf(j, 0) {
		switch {
		case e.isRemoved || e.started != started:
		case e.job == nil && e.user == j.User && first == nil:
			first = m.replace(e, j) // A damaged record is replaced.
		case e.job == nil || !mayBeSameJob(e.job, j):
		case first == nil:
			first = m.mergeInto(e, j)
		case mayBeSameJob(e.job, first.job):
			e.isRemoved = true
			first = m.mergeInto(first, e.job)
		}
	}
	return first != nil
}

// mergeShifted never joins two jobs of one batch: they have one clock, so they are two runs.
func (m *merger) mergeShifted(j *job.Job) (found bool) {
	var nearest *entry
	for daysLater := int64(-1); daysLater <= 1; daysLater++ {
		for _, e := range m.startedOnDayOf(j, daysLater) {
			isFree := !e.isMatched && !e.isRemoved && e.job != nil
			if !isFree || !isSameRunShifted(e.job, j) || !mayBeSameJob(e.job, j) {
				continue
			}
			if nearest == nil || zoneShift(e.job, j).Abs() < zoneShift(nearest.job, j).Abs() {
				nearest = e
			}
		}
	}
	if nearest != nil {
		m.mergeInto(nearest, j)
	}
	return nearest != nil
}

func (m *merger) mergeInto(e *entry, j *job.Job) *entry {
	e.isMatched = true
	m.buffer = pack(m.buffer[:0], j)
	if string(m.buffer) == e.record {
		return e
	}
	return m.replace(e, new(combine(*e.job, *j)))
}

// replace gives the record a new entry, since its key may have changed.
func (m *merger) replace(old *entry, j *job.Job) *entry {
	old.isRemoved = true
	e := m.add(j)
	e.before, old.before = old.before, nil
	return e
}

func (m *merger) add(j *job.Job) *entry {
	m.buffer = pack(m.buffer[:0], j)
	e := &entry{job: j, isMatched: true, attempt: attempt{
		user: j.User, id: attemptID(j), started: keyTime(j).Unix(), ended: j.End.Unix(), record: string(m.buffer),
	}}
	hasSameKey := func(other *entry) bool {
		return !other.isRemoved && other.id == e.id && other.started == e.started && other.user == e.user
	}
	for slices.ContainsFunc(m.startedOnDayOf(j, 0), hasSameKey) {
		e.id += "@" + withoutZeros(j.Cluster)
	}
	m.index(e)
	return e
}

func (m *merger) changes() (c historyChanges) {
	for _, e := range m.entries {
		isUnchanged := !e.isRemoved && e.before != nil && *e.before == e.attempt
		if isUnchanged {
			continue
		}
		if e.before != nil {
			c.remove = append(c.remove, *e.before)
		}
		if !e.isRemoved {
			c.put = append(c.put, e.attempt)
		}
		if !e.isRemoved && e.before == nil {
			c.added++
		}
	}
	return c
}
