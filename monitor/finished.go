package monitor

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
	"jobcoach/store"
)

// rememberJudged outlasts the overlap between two listings of finished jobs.
const rememberJudged = 6 * time.Hour

func (p *pass) judgeFinished(ctx context.Context, seen observation) {
	jobs := slices.DeleteFunc(seen.finished, func(j job.Job) bool { return !p.firstTime(p.key("judged", j.Attempt()), rememberJudged) })
	for _, j := range jobs {
		p.noteArrayNeeds(j)
	}
	goesOn := map[string]bool{}
	if slices.ContainsFunc(jobs, func(j job.Job) bool { return j.Array() != "" }) {
		for _, j := range slices.Concat(seen.measured, seen.unmeasured) {
			goesOn[j.Array()] = j.Array() != ""
		}
	}
	for _, j := range jobs {
		watch := p.state.Watches[j.Attempt()]
		p.batch.Watches.Delete(j.Attempt())
		p.note(j, &store.Watch{}, p.judgeOneFinished(ctx, j, watch.PeakLoad, goesOn[j.Array()] || j.Array() != "" && !seen.listed))
	}
}

// judgeOneFinished returns its reason, if it raises no alert.
func (p *pass) judgeOneFinished(ctx context.Context, j job.Job, peak float64, arrayGoesOn bool) string {
	by := policyFor(p.Config, j)
	switch {
	case p.judgeRerun(j):
		return ""
	case p.Config.Exempt.Cover(j):
		return "it ended, and is exempt"
	case j.Elapsed.Value < by.MinRuntime || !j.Elapsed.Known:
		return "it ended too soon to be judged"
	}
	reason := "it ended, and its request fitted"
	if !j.CPU.Known {
		reason = "it ended, and its use was not measured"
	}
	changes := slices.Concat(p.adviceFor(j, by), p.timeAdvice(ctx, j, by), p.gpuAdvice(j, by), chainAdvice(j, by))
	if nodes, spread := advice.FewerNodes(j); spread {
		changes = append(changes, job.Advice{Kind: job.Fragmented, SuggestedNodes: nodes})
	}
	told, resized := false, false
	toldOfCores, _ := p.subjectKey("told/"+string(job.CPUUnder), j)
	for _, one := range changes {
		a := job.Alert{Advice: p.asRepeat(one, j), At: p.now, Job: j}
		if one.SuggestedCores > 0 {
			a.PeakLoad = peak
		}
		switch {
		case arrayGoesOn && (one.Kind == job.MemUnder || one.Kind == job.TimeUnder):
			// Quick tasks end first, and their size would kill the rest.
			reason = "it ended, but other tasks of its array may need more"
		case one.Kind == job.Fragmented && (resized || p.has(toldOfCores)):
			// Its lines would contradict those just given.
		case (one.Kind == job.CPUUnder || one.Kind == job.CPUSerial) && !p.reachesFloor(&a, by):
			reason = "it ended, and wasted too little to write about"
		case p.tell(ctx, a):
			told = true
			resized = resized || one.SuggestedCores > 0 || one.SuggestedMem > 0
		default:
			reason = "it ended, and this advice was raised before"
		}
	}
	if told {
		return ""
	}
	return reason
}

// timeAdvice speaks of a limit that was hit, or that several like jobs in a row
// came nowhere near.
func (p *pass) timeAdvice(ctx context.Context, j job.Job, by policy) []job.Advice {
	const leastSpare = 4 * 3600
	if j.TimeLimit <= 0 || isInteractive(p.Config, j) {
		return nil
	}
	if j.State == job.Timeout {
		detail, _ := p.Observer.Detail(ctx, j)
		if s, _ := advice.ScriptOf(detail); advice.IsChain(s) {
			return nil
		}
		return []job.Advice{{Kind: job.TimeOut, SuggestedTime: measure.Time(j.TimeLimit)}}
	}
	key := p.key("time", j.User, fmt.Sprint(int64(j.TimeLimit)), j.Name)
	row, _ := p.mark(key)
	switch {
	case j.State != job.Completed || j.TimeLimit-j.Elapsed.Value < leastSpare && row.Count == 0:
		return nil
	case float64(j.Elapsed.Value) >= by.timeBelow*float64(j.TimeLimit):
		row = store.Mark{Value: float64(j.Elapsed.Value)}
	default:
		row.Value = max(row.Value, float64(j.Elapsed.Value))
		row.Count++
	}
	row.At = p.now
	row.Expires = p.now.Add(rememberArray)
	p.putMark(key, row)
	isDue := row.Count%by.timeJobs == 0
	longest := row.Value
	if j.Array() != "" {
		mostKey, _ := p.subjectKey("most/time", j)
		most, _ := p.mark(mostKey)
		isDue = true
		longest = max(longest, most.Value)
	}
	if suggested := measure.Time(job.Seconds(longest)); row.Count >= by.timeJobs && isDue && j.TimeLimit-suggested >= leastSpare {
		return []job.Advice{{Kind: job.TimeUnder, SuggestedTime: suggested}}
	}
	return nil
}

// asRepeat renames advice about a limit that a like job has run into before.
func (p *pass) asRepeat(a job.Advice, j job.Job) job.Advice {
	limit := fmt.Sprint(int64(j.TimeLimit), "s")
	if a.Kind == job.MemOver && j.State == job.OutOfMemory {
		limit = fmt.Sprint(int64(j.Mem), "B")
	} else if a.Kind != job.TimeOut {
		return a
	}
	key := p.key("failed", j.User, limit, j.Name)
	// The tasks of one array fail together, not again.
	array, _ := strconv.ParseFloat(j.Array(), 64)
	if before, failed := p.mark(key); failed && (array == 0 || before.Value != array) {
		a.Kind = job.RepeatFailure
		return a
	}
	p.putMark(key, store.Mark{At: p.now, Expires: p.now.Add(rememberArray), Value: array})
	return a
}

// noteArrayNeeds keeps the most that any task of an array has used.
func (p *pass) noteArrayNeeds(j job.Job) {
	if j.Array() == "" {
		return
	}
	memory := j.MemNeed()
	if j.State == job.OutOfMemory {
		memory = max(memory, j.Mem)
	}
	need, _ := j.Need()
	for what, used := range map[string]float64{"load": need, "memory": float64(memory), "time": float64(j.Elapsed.Value)} {
		key, remember := p.subjectKey("most/"+what, j)
		if most, _ := p.mark(key); used > most.Value {
			p.putMark(key, store.Mark{At: p.now, Expires: p.now.Add(remember), Value: used})
		}
	}
}

// adviceFor sizes an array by its most demanding task, since all tasks share
// one request.
func (p *pass) adviceFor(j job.Job, by policy) []job.Advice {
	if j.Array() != "" && len(by.Finished(j)) > 0 {
		loadKey, _ := p.subjectKey("most/load", j)
		memoryKey, _ := p.subjectKey("most/memory", j)
		if most, _ := p.mark(loadKey); j.CPU.Known && most.Value > loadOf(j) {
			j.CPU.Value = job.Seconds(most.Value) * j.Elapsed.Value
		}
		most, _ := p.mark(memoryKey)
		if j.MemPeak > 0 {
			j.MemPeak = max(j.MemPeak, job.Bytes(most.Value))
		}
	}
	return by.Finished(j)
}

// reachesFloor adds a job's waste to that of its array, or of its like in this
// digest, and reports whether the sum is worth a word.
func (p *pass) reachesFloor(a *job.Alert, by policy) bool {
	lost := measure.LostCoreHours(a.Job)
	if by.LostCoreHours == 0 {
		return true
	}
	key, remember := p.subjectKey("lost", a.Job)
	expires := p.now.Add(remember)
	if a.Job.Array() == "" {
		key = p.key("lost", a.Job.User, "named", a.Job.Name)
		expires = nextDigest(p.Config, p.now)
	}
	sum, _ := p.mark(key)
	sum = store.Mark{At: p.now, Expires: expires, Value: sum.Value + lost, Count: sum.Count + 1}
	p.putMark(key, sum)
	if lost < by.LostCoreHours {
		a.Like = sum.Count
	}
	return sum.Value >= by.LostCoreHours
}
