package prometheus

import (
	"slices"
	"time"

	"jobcoach/internal/job"
)

// course is the cores that a job used on one node. Past its first while, fine steps are gathered
// into longer ones, as if they had been read so: a point for each minute would slow every pass.
type course struct {
	timeline job.Timeline
	// gathered follows the timeline, and latest follows that. Either may be empty.
	gathered, latest job.Point
}

// add takes the next step, after so many seconds of others.
func (c *course) add(r reading, seen int64) {
	const longStep = 8 * fineStep
	before := c.latest
	c.latest = job.Point{End: time.Unix(r.end, 0), Span: job.Seconds(r.seen), Used: r.value, Wanted: r.high}
	g := &c.gathered
	follows := before.End.Sub(g.End) == before.Span.Duration()
	if follows && seen > minSteps*longStep && g.Span+before.Span <= longStep {
		g.Used = (g.Used*float64(g.Span) + before.Used*float64(before.Span)) / float64(g.Span+before.Span)
		g.Wanted = max(g.Wanted, before.Wanted)
		g.Span += before.Span
		g.End = before.End
		return
	}
	if g.Span > 0 {
		c.timeline.Add(*g)
	}
	c.gathered = before
}

func (c *course) asTimeline(node string) job.Timeline {
	points := slices.Concat(c.timeline.Points, []job.Point{c.gathered, c.latest})
	return job.Timeline{Node: node, Points: slices.DeleteFunc(points, func(p job.Point) bool { return p.Span == 0 })}
}
