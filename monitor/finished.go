package monitor

import (
	"cmp"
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
	jobs := slices.DeleteFunc(slices.Clone(seen.finished), func(j job.Job) bool { return !p.firstTime(p.key("judged", j.Attempt()), rememberJudged) })
	// One user's jobs go together, so that their history is read once.
	firstOfUser := map[string]int{}
	for i, j := range slices.Backward(jobs) {
		firstOfUser[j.User] = i
	}
	slices.SortStableFunc(jobs, func(a, b job.Job) int { return cmp.Compare(firstOfUser[a.User], firstOfUser[b.User]) })
	for _, j := range jobs {
		watch := p.state.Watches[j.Attempt()]
		p.batch.Watches.Delete(j.Attempt())
		p.note(j, &store.Watch{}, p.judgeOneFinished(ctx, j, watch.PeakLoad, seen.listed))
	}
}

// judgeOneFinished returns its reason, if it raises no alert.
func (p *pass) judgeOneFinished(ctx context.Context, j job.Job, peak float64, runningAreKnown bool) string {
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
	isTold := false
	for _, kind := range p.kindsWorthAMail(j, by) {
		a := job.Alert{Advice: job.Advice{Kind: kind}, At: p.now, Job: j}
		lowersLimit := kind == job.MemUnder || kind == job.TimeUnder
		switch {
		case lowersLimit && j.Array() != "" && !runningAreKnown:
			reason = "it ended, but other tasks of its array may need more"
		case kind == job.CPUUnder && !p.reachesFloor(&a, by):
			reason = "it ended, and wasted too little to write about"
		default:
			silence := p.tellFinished(ctx, a, peak)
			isTold = isTold || silence == ""
			reason = cmp.Or(silence, reason)
		}
	}
	if chain, isDue := chainAdvice(j, by); isDue && p.tell(ctx, job.Alert{Advice: chain, At: p.now, Job: j}) {
		return ""
	}
	if isTold {
		return ""
	}
	return reason
}

// kindsWorthAMail holds a job's labels against the floors of a mail.
func (p *pass) kindsWorthAMail(j job.Job, by policy) (kinds []job.Kind) {
	labels := p.Policy().Label(&j)
	add := func(kind job.Kind, isWorth bool) {
		if isWorth {
			kinds = append(kinds, kind)
		}
	}
	hasTimeLimit := j.TimeLimit > 0 && !p.Config.IsInteractive(&j)
	add(job.CPUUnder, labels.Cores == advice.TooMuch)
	add(job.CPUOver, labels.Cores == advice.TooLittle)
	add(job.MemUnder, labels.Memory == advice.TooMuch && j.Mem-j.MemNeed() > by.UnusedMem)
	add(job.MemOver, labels.Memory == advice.TooLittle && j.Mem > 0)
	add(job.TimeOut, hasTimeLimit && labels.Time == advice.TooLittle)
	add(job.TimeUnder, hasTimeLimit && p.endsRowOfShortRuns(j, labels.Time, by))
	add(job.GPUUnder, labels.GPUs == advice.TooMuch && p.reachesGPUFloor(j, by))
	add(job.Fragmented, advice.IsFragmented(&j, j.Hosts.Cores) && j.GPUs == 0)
	return kinds
}

// tellFinished gives an alert the figure of its workload. It returns why it was not raised, or "".
func (p *pass) tellFinished(ctx context.Context, a job.Alert, peak float64) string {
	const raisedBefore = "it ended, and this advice was raised before"
	kind := a.Kind
	a.Advice = p.asRepeat(a.Advice, a.Job)
	if key, _ := p.toldKey(a); p.has(key) {
		p.firstTelling(a)
		return raisedBefore
	}
	r := p.recommend(ctx, a.Job)
	part, hasFigure := partOf(r, kind)
	// A kill and an idle GPU are worth a word even where no request would help.
	needsFigure := kind != job.GPUUnder && (r.Labels.Of(kind) != advice.TooLittle || kind == job.CPUOver)
	switch {
	case hasFigure || !needsFigure:
	case kind == job.Fragmented || kind == job.TimeOut:
		return "it ended, and its request fitted"
	case a.Job.Array() != "":
		return "it ended, but other tasks of its array may need more"
	default:
		return "it ended, but other runs of the same work may need its request"
	}
	if a.Kind == job.RepeatFailure {
		part.Kind = a.Kind
	}
	if part.SuggestedCores > 0 {
		part.PeakLoad = peak
	}
	a.Advice = part
	if !p.tell(ctx, a) {
		return raisedBefore
	}
	return ""
}

// endsRowOfShortRuns counts the similar jobs in a row that came nowhere near their limit.
func (p *pass) endsRowOfShortRuns(j job.Job, fit advice.Fit, by policy) bool {
	const minSpare = 4 * 3600
	key := p.key("time", j.User, fmt.Sprint(int64(j.TimeLimit)), j.Name)
	row, _ := p.mark(key)
	isShort := fit == advice.TooMuch && j.TimeLimit-j.Elapsed.Value >= minSpare
	if j.State != job.Completed || !isShort && row.Count == 0 {
		return false
	}
	row.Count++
	if !isShort {
		row.Count = 0
	}
	p.putMark(key, store.Mark{At: p.now, Expires: p.now.Add(rememberArray), Count: row.Count})
	return row.Count >= by.timeJobs && (row.Count%by.timeJobs == 0 || j.Array() != "")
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
