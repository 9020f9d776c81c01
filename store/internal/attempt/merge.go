// Package attempt packs past jobs, and merges the records of one run, for both backends.
package attempt

import (
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
)

// Stored is a past job's record under its key. The key's id is the job's short one;
// a twin, whose key is taken by a job of another cluster, has id@cluster.
type Stored struct {
	User, ID       string
	Started, Ended int64
	Record         string
}

// IDRange picks the attempts under an id that started within a period.
type IDRange struct {
	ID       string
	From, To int64
}

// Finder returns the attempts in the ranges, or else their twins.
type Finder func(ranges []IDRange, twins bool) ([]Stored, error)

// Changes are the writes that add jobs to the history. Removals come first.
type Changes struct {
	Remove, Put []Stored
	Added       int
}

// entry is an attempt during a merge.
type entry struct {
	Stored
	// before is how it is stored, and is nil for a new one.
	before *Stored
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

func attemptID(j *job.Job) string { return WithoutZeros(job.ShortID(j.ID)) }

func withoutCluster(keyID string) string {
	id, _, _ := strings.Cut(keyID, "@")
	return id
}

// Plan finds the stored attempt that each job is another record of. With verbatim,
// as for a copy, every job is added as it is.
func Plan(jobs []job.Job, find Finder, verbatim bool) (Changes, error) {
	m := &merger{byDay: make(map[idAndDay][]*entry, len(jobs))}
	if err := m.load(jobs, find); err != nil {
		return Changes{}, err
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

func (m *merger) load(jobs []job.Job, find Finder) error {
	var ranges []IDRange
	places := make(map[string]int, len(jobs))
	for i := range jobs {
		id := attemptID(&jobs[i])
		started := keyTime(&jobs[i]).Unix()
		r := IDRange{id, started - secondsPerDay, started + secondsPerDay}
		if at, isListed := places[id]; isListed {
			ranges[at] = IDRange{id, min(ranges[at].From, r.From), max(ranges[at].To, r.To)}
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
	var contested []IDRange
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

func (m *merger) addStored(stored []Stored) {
	for i, a := range stored {
		e := &entry{Stored: a, before: &stored[i], job: new(job.Job)}
		if Unpack([]byte(a.Record), e.job) != nil {
			e.job = nil
		}
		m.index(e)
	}
}

func (m *merger) index(e *entry) {
	key := idAndDay{withoutCluster(e.ID), e.Started / secondsPerDay}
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
		case e.isRemoved || e.Started != started:
		case e.job == nil && e.User == j.User && first == nil:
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
	if string(m.buffer) == e.Record {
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
	e := &entry{job: j, isMatched: true, Stored: Stored{
		User: j.User, ID: attemptID(j), Started: keyTime(j).Unix(), Ended: j.End.Unix(), Record: string(m.buffer),
	}}
	hasSameKey := func(other *entry) bool {
		return !other.isRemoved && other.ID == e.ID && other.Started == e.Started && other.User == e.User
	}
	for slices.ContainsFunc(m.startedOnDayOf(j, 0), hasSameKey) {
		e.ID += "@" + WithoutZeros(j.Cluster)
	}
	m.index(e)
	return e
}

func (m *merger) changes() (c Changes) {
	for _, e := range m.entries {
		isUnchanged := !e.isRemoved && e.before != nil && *e.before == e.Stored
		if isUnchanged {
			continue
		}
		if e.before != nil {
			c.Remove = append(c.Remove, *e.before)
		}
		if !e.isRemoved {
			c.Put = append(c.Put, e.Stored)
		}
		if !e.isRemoved && e.before == nil {
			c.Added++
		}
	}
	return c
}
