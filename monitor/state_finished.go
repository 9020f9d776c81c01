package monitor

import (
	"cmp"
	"strconv"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/monitor/internal/decide"
	"jobcoach/store"
)

func (s *state) wasJudged(j *job.Job) bool { return s.hasMark(s.key("judged", j.Attempt())) }

func (s *state) firstJudgement(j *job.Job) bool {
	return s.touch(s.key("judged", j.Attempt()), judgedTTL)
}

func (s *state) firstCount(j *job.Job) bool { return s.touch(s.key("counted", j.Attempt()), judgedTTL) }

// firstStorm is true once for as long as a workload keeps failing for a cause. The steps of a
// pipeline fail together, so an owner also hears of each cause at most once a day.
func (s *state) firstStorm(j *job.Job, cause job.Cause) bool {
	isNew := s.touch(s.key("storm", j.User, string(cause), kinOf(j).family), arrayTTL)
	return isNew && s.setIfAbsent(s.key("storm", j.User, string(cause)), day)
}

// totalsKeys name the parts of a job's decide.Totals.
type totalsKeys struct{ shortRuns, waste, gpuWeek, timedOut, outOfMemory string }

func (s *state) totalsKeys(j *job.Job) totalsKeys {
	timeLimit := strconv.FormatInt(int64(j.TimeLimit), 10)
	keys := totalsKeys{
		shortRuns:   s.key("time", j.User, timeLimit, j.Title()),
		waste:       s.key("lost", j.User, "named", j.Title()),
		gpuWeek:     s.key("gpu-hours", j.User),
		timedOut:    s.key("failed", j.User, timeLimit+"s", j.Title()),
		outOfMemory: s.key("failed", j.User, strconv.FormatInt(int64(j.Mem), 10)+"B", j.Title()),
	}
	if j.Array() != "" {
		keys.waste, _ = s.subjectKey("lost", j)
	}
	return keys
}

func (s *state) totals(j *job.Job) (t decide.Totals) {
	keys := s.totalsKeys(j)
	if m, ok := s.mark(keys.shortRuns); ok {
		t.ShortRuns = job.Some(m.Count)
	}
	if m, ok := s.mark(keys.waste); ok {
		t.Waste = job.Some(decide.Waste{CoreHours: m.Value, Jobs: m.Count})
	}
	if m, ok := s.mark(keys.gpuWeek); ok {
		t.GPUWeek = job.Some(decide.GPUWeek{Start: m.At, Hours: m.Value})
	}
	t.TimedOut = s.limitHit(keys.timedOut)
	t.OutOfMemory = s.limitHit(keys.outOfMemory)
	return t
}

// putTotals writes the parts that are known.
func (s *state) putTotals(j *job.Job, t decide.Totals) {
	if t == (decide.Totals{}) {
		return
	}
	keys := s.totalsKeys(j)
	if t.ShortRuns.Known {
		s.putMark(keys.shortRuns, store.Mark{At: s.now, Expires: s.now.Add(arrayTTL), Count: t.ShortRuns.Value})
	}
	if t.Waste.Known {
		m := store.Mark{At: s.now, Expires: s.now.Add(arrayTTL), Value: t.Waste.Value.CoreHours, Count: t.Waste.Value.Jobs}
		if j.Array() == "" {
			m.Expires = decide.NextDigest(s.site, s.now)
		}
		s.putMark(keys.waste, m)
	}
	if t.GPUWeek.Known {
		week := t.GPUWeek.Value
		s.putMark(keys.gpuWeek, store.Mark{At: week.Start, Expires: week.Start.Add(7 * day), Value: week.Hours})
	}
	s.putLimitHit(keys.timedOut, t.TimedOut)
	s.putLimitHit(keys.outOfMemory, t.OutOfMemory)
}

// limitHit's mark holds the array's id as a number, or 0.
func (s *state) limitHit(key string) (hit job.Maybe[decide.LimitHit]) {
	m, exists := s.mark(key)
	hit.Known = exists
	if m.Value != 0 {
		hit.Value.Array = strconv.FormatFloat(m.Value, 'f', 0, 64)
	}
	return hit
}

func (s *state) putLimitHit(key string, hit job.Maybe[decide.LimitHit]) {
	if hit.Known {
		array, _ := strconv.ParseFloat(hit.Value.Array, 64) // "" gives 0
		s.putMark(key, store.Mark{At: s.now, Expires: s.now.Add(arrayTTL), Value: array})
	}
}

// A flood's mark counts an array's short tasks, or a day's short jobs of one work. Its value is 1 once their owner is told.
func (s *state) floodKey(j *job.Job) string {
	return s.key("flood", j.User, cmp.Or(j.Array(), workload.FamilyOf(j)))
}

func (s *state) countShortJob(j *job.Job) (count int, wasTold bool) {
	m, exists := s.mark(s.floodKey(j))
	if !exists {
		m = store.Mark{At: s.now, Expires: s.now.Add(day)}
	}
	m.Count++
	s.putMark(s.floodKey(j), m)
	return m.Count, m.Value > 0
}

func (s *state) markFloodTold(j *job.Job) {
	m, _ := s.mark(s.floodKey(j))
	m.Value = 1
	s.putMark(s.floodKey(j), m)
}
