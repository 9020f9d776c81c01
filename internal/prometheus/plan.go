package prometheus

import (
	"cmp"
	"slices"
)

// Times are Unix seconds. A step is named by its end, which is a multiple of its length, so
// that one query serves many jobs. Only steps that lie within a job's own run are read: that
// keeps out other runs under the same id.

// resolution is how often a query is evaluated within a step.
const resolution = 30

const fineStep = 60

// minSteps to a run let its phases show.
const minSteps = 10

// steps are the lengths of a step. The middle of a long run is read in long ones.
var steps = []int64{fineStep, 8 * fineStep, 64 * fineStep}

func roundDown(t, step int64) int64 { return t - t%step }
func roundUp(t, step int64) int64   { return roundDown(t+step-1, step) }

// span is a period of one attempt, in whole steps.
type span struct {
	attempt        *attempt
	from, to, step int64
}

// split covers a period with spans, oldest first. It ends in fine steps, so that recent use shows.
func split(whole span) []span {
	level := 0
	for level+1 < len(steps) && whole.to-whole.from >= minSteps*steps[level+1] {
		level++
	}
	return appendSpans(nil, whole, level, 2*fineStep)
}

func appendSpans(spans []span, s span, level int, fineEnd int64) []span {
	if s.from >= s.to {
		return spans
	}
	s.step = steps[level]
	if level == 0 {
		return append(spans, s)
	}
	middle := span{s.attempt, roundUp(s.from, s.step), roundDown(s.to-fineEnd, s.step), s.step}
	if middle.from >= middle.to {
		return appendSpans(spans, s, level-1, fineEnd)
	}
	spans = appendSpans(spans, span{attempt: s.attempt, from: s.from, to: middle.from}, level-1, 0)
	spans = append(spans, middle)
	return appendSpans(spans, span{attempt: s.attempt, from: middle.to, to: s.to}, level-1, fineEnd)
}

// samples is about how many Prometheus evaluates for a span.
func (s span) samples() int64 { return (s.to - s.from) / resolution * int64(len(s.attempt.nodes)) }

// rounds divides the work into parts that are each worth having if time runs out. What
// was read lately goes first: it is cheap, and keeps a long catch-up from starving it.
func rounds(periods []span) (all [][]span) {
	const maxJobs, maxSamples = 2500, 1_000_000
	slices.SortStableFunc(periods, func(a, b span) int { return cmp.Compare(b.from, a.from) })
	var samples int64
	first := 0
	for i, s := range periods {
		if i > first && (i-first == maxJobs || samples+s.samples() > maxSamples) {
			all = append(all, periods[first:i])
			first = i
			samples = 0
		}
		samples += s.samples()
	}
	if first < len(periods) {
		all = append(all, periods[first:])
	}
	return all
}

// batch is the spans that one query reads.
type batch struct {
	from, to, step int64
	spans          []span
}

// batches joins spans of the same step, as long as little is read that nobody wants.
func batches(spans []span) (all []batch) {
	// Prometheus refuses a query of over 11,000 steps.
	const maxSteps, freeSamples = 10_000, 20_000
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(a.step, b.step), cmp.Compare(a.from, b.from)) })
	var wanted, series int64
	for _, s := range spans {
		wanted += s.samples()
		series += int64(len(s.attempt.nodes))
		if len(all) > 0 {
			last := &all[len(all)-1]
			length := max(last.to, s.to) - last.from
			if last.step == s.step && length/s.step <= maxSteps && series*length/resolution <= 2*wanted+freeSamples {
				last.to = last.from + length
				last.spans = append(last.spans, s)
				continue
			}
		}
		all = append(all, batch{s.from, s.to, s.step, []span{s}})
		wanted = s.samples()
		series = int64(len(s.attempt.nodes))
	}
	return all
}
