package mail

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
)

// A digest is to fit one screen: it gives entries in full for about so many lines, and then a line each.
const (
	maxDigestEntries = 12
	maxDetailedLines = 28
)

// Digest returns one alert for each workload, the costliest first.
func Digest(alerts []job.Alert) []job.Alert {
	if len(alerts) == 1 {
		return alerts
	}
	jobs := make([]job.Job, len(alerts))
	for i, a := range alerts {
		jobs[i] = a.Job
	}
	index := workload.NewIndex(jobs)
	var groups []*group
	for _, a := range alerts {
		key := index.Key(&a.Job)
		at := slices.IndexFunc(groups, func(g *group) bool { return g.key == key && isSameEntry(a, g.lead) })
		if at < 0 {
			at = len(groups)
			groups = append(groups, &group{key: key, lead: a, kinds: map[job.Kind]int{}})
		}
		groups[at].add(a)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.waste, a.waste) })
	leads := make([]job.Alert, len(groups))
	for i, g := range groups {
		leads[i] = g.lead
		leads[i].Like = g.like
	}
	return showEveryKind(leads)
}

// group is the alerts that share an entry.
type group struct {
	key   workload.Key
	lead  job.Alert
	kinds map[job.Kind]int
	like  int
	waste float64
}

func (g *group) add(a job.Alert) {
	g.kinds[a.Kind]++
	g.like = max(g.like, a.Like, g.kinds[a.Kind])
	g.waste = max(g.waste, a.Waste)
	if isBetterLead(a, g.lead) {
		g.lead = a
	}
}

// partsOfRequest are the kinds that one recommendation answers, the most pressing first.
var partsOfRequest = []job.Kind{
	job.RepeatFailure, job.MemOver, job.TimeOut, job.TooShort, job.GPUUnder, job.CPUSerial, job.CPUUnder, job.CPUOver,
	job.MemUnder, job.Fragmented, job.TimeUnder,
}

func isPartOfRequest(a job.Alert) bool {
	return slices.Contains(partsOfRequest, a.Kind) && a.Recommended.HasChange() && a.Lately == 0
}

// isSameEntry takes two alerts of one workload. Jobs that asked for different amounts may have different lines to change.
func isSameEntry(a, b job.Alert) bool {
	hasSameRequest := a.Job.Cores == b.Job.Cores && a.Job.Mem == b.Job.Mem
	hasSameScript := a.Job.Title() == b.Job.Title() || slices.Equal(a.Edits, b.Edits)
	if !hasSameScript || !hasSameRequest && a.Job.Pipeline().Rule == "" {
		return false
	}
	if isPartOfRequest(a) && isPartOfRequest(b) {
		return true
	}
	hasSameAdvice := a.Kind == b.Kind && (a.SuggestedTime > 0) == (b.SuggestedTime > 0) && (a.Lately > 0) == (b.Lately > 0)
	return hasSameAdvice && a.Job.Waiting == b.Job.Waiting
}

// isBetterLead prefers a figure that was renewed for the digest, and then the one that is safe for every job.
func isBetterLead(a, lead job.Alert) bool {
	if a.Job.State.Ended() != lead.Job.State.Ended() && isPartOfRequest(a) {
		return a.Job.State.Ended()
	}
	if a.Kind != lead.Kind {
		return slices.Index(partsOfRequest, a.Kind) < slices.Index(partsOfRequest, lead.Kind)
	}
	needsMore := a.SuggestedCores > lead.SuggestedCores || a.SuggestedMem > lead.SuggestedMem
	return needsMore || a.SuggestedTime > lead.SuggestedTime || a.SuggestedNodes > lead.SuggestedNodes
}

// showEveryKind keeps the order, but makes room for the kinds that a long digest would
// leave out, since sending it starts the pause before the same advice.
func showEveryKind(alerts []job.Alert) []job.Alert {
	spare := maxDigestEntries
	counted := map[job.Kind]bool{}
	for _, a := range alerts {
		if !counted[a.Kind] {
			counted[a.Kind] = true
			spare--
		}
	}
	var listed, leftOut []job.Alert
	seen := map[job.Kind]bool{}
	for _, a := range alerts {
		switch {
		case !seen[a.Kind]:
			seen[a.Kind] = true
			listed = append(listed, a)
		case spare > 0:
			spare--
			listed = append(listed, a)
		default:
			leftOut = append(leftOut, a)
		}
	}
	return append(listed, leftOut...)
}

// shorten marks the entries that get only their subject. The first is always whole.
func shorten(entries []Entry) {
	lines := 0
	for i := range entries {
		e := &entries[i]
		e.Number = i + 1
		lines += 2 + 2*len(e.Edits) + min(len(e.MonitorURL), 1)
		for _, paragraph := range slices.Concat(e.Summary, []string{e.Recommended, e.Instead}) {
			if paragraph != "" {
				lines += 1 + strings.Count(indent(paragraph), "\n")
			}
		}
		e.IsBrief = i > 0 && lines > maxDetailedLines
	}
}
