package pending

import (
	"slices"
	"strings"
)

// FairShare is a job's points for it, where those are what ranks it low.
type FairShare struct {
	Points float64 `json:"points"`
	Most   float64 `json:"most"`
	// Ahead is the median of other users' jobs that rank higher, where those can be seen.
	Ahead float64 `json:"ahead,omitempty"`
}

// explainPriority names the factor in which the job is furthest behind.
func (a *adviser) explainPriority() {
	if !a.Priority.Known {
		return
	}
	p := a.Priority.Value
	own, ahead := p.Own, p.Ahead.Value
	type gap struct {
		points float64
		words  string
	}
	gaps := []gap{
		{ahead.Age - own.Age, "they have waited longer"}, {ahead.Size - own.Size, "this site favours their size"},
		{ahead.Queue - own.Queue, "of their partition"}, {ahead.QOS - own.QOS, "of their QOS"},
	}
	widest := slices.MaxFunc(gaps, func(x, y gap) int { return int(x.points - y.points) })
	const lowShare = 0.5
	isBehind := p.Ahead.Known && ahead.FairShare-own.FairShare > max(widest.points, 0)
	isLowAlone := !p.Ahead.Known && slices.Contains(a.Hidden, "jobs") && own.FairShare < lowShare*p.MostFairShare
	switch {
	case isBehind || isLowAlone:
		a.explainFairShare(FairShare{Points: own.FairShare, Most: p.MostFairShare, Ahead: ahead.FairShare})
	case p.Ahead.Known && widest.points > 0:
		a.explain("Other users' jobs rank higher mainly because %s.", widest.words)
	}
}

func (a *adviser) explainFairShare(share FairShare) {
	a.advice.FairShare = &share
	format, args := "Your fair share is low: it gives this job %.0f of %.0f possible points of priority", []any{share.Points, share.Most}
	if share.Ahead > 0 {
		format, args = format+", against %.0f for a typical job ahead of it", append(args, share.Ahead)
	}
	format += ". That comes of what you and your account have reserved lately, whether it was used or not."
	if halfLife := a.Priority.Value.HalfLife; halfLife > 0 {
		format, args = format+" Past use counts half as much after %s.", append(args, halfLife)
	}
	a.explain(format+" sshare shows the figures.", args...)
}

var hiddenWords = map[string]string{
	"jobs":         "other users' jobs, and so how many are ahead and which nodes are promised to them",
	"nodes":        "the nodes, and so what is free",
	"partitions":   "the partitions' limits and nodes",
	"reservations": "the reservations that you may not use, and so any maintenance",
	"usage":        "what others hold of a shared limit",
}

// explainHidden says which facts the answer lacks.
func (a *adviser) explainHidden() {
	var hidden []string
	for _, what := range a.Hidden {
		if words := hiddenWords[what]; words != "" {
			hidden = append(hidden, words)
			a.advice.Hidden = append(a.advice.Hidden, what)
		}
	}
	if len(hidden) > 0 {
		a.explain("This site hides (PrivateData): %s.", strings.Join(hidden, "; "))
	}
}
