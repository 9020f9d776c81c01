package assistant

import (
	"slices"
	"strings"

	"jobcoach/internal/assistant/guard"
)

// shown returns the results to put below a model's words, or in their place if it had none.
func (c *conversation) shown(checked guard.Checked) []*result {
	const maxShown = 3
	shown := c.drawnOn(checked)
	if len(shown) == 0 {
		shown = []*result{c.best(checked.Text != "")}
	}
	return withoutRepeats(shown[:min(len(shown), maxShown)], c.results[0])
}

// best is the last thing that the model found, unless it failed and the router's own answer is good.
func (c *conversation) best(hasWords bool) *result {
	routed := c.results[0]
	isRoutedWeak := routed.isGuess || routed.isEmpty
	for _, r := range slices.Backward(c.results[1:]) {
		if !r.isEmpty && !r.isGuess && (hasWords || isRoutedWeak) {
			return r
		}
	}
	return routed
}

// drawnOn returns the results that a reply needs. Of two with the same fact it takes the later, which the model asked for.
func (c *conversation) drawnOn(checked guard.Checked) (shown []*result) {
	if checked.Text == "" {
		return nil
	}
	facts := slices.Clone(checked.Facts)
	hasScript := false
	for i, r := range slices.Backward(c.results) {
		before := len(facts)
		facts = slices.DeleteFunc(facts, r.has)
		isCited := slices.ContainsFunc(r.sources, func(s Source) bool { return slices.Contains(checked.Cited, s.Number-1) })
		isQuoted := slices.Contains(checked.Notes, i) && !slices.ContainsFunc(shown, func(later *result) bool { return r.job != "" && later.job == r.job })
		// The model's own call takes the place of a router's guess at the job.
		isReplaced := i == 0 && r.isJobGuessed && len(shown) > 0
		isWanted := i > 0 || checked.RepeatedScript || len(shown) > 0
		isWantedScript := r.hasNewScript() && !hasScript && isWanted
		isUsed := len(facts) < before || isCited
		if isUsed || isQuoted && !isReplaced || isWantedScript {
			shown = slices.Insert(shown, 0, r)
			hasScript = hasScript || r.hasNewScript()
		}
	}
	return shown
}

// has is also true of the id of a job that it has facts of.
func (r *result) has(fact guard.Fact) bool {
	return slices.ContainsFunc(r.facts, func(own guard.Fact) bool { return own == fact || fact.Text == fact.Job && own.Job == fact.Job })
}

func (r *result) hasNewScript() bool {
	return slices.ContainsFunc(r.parts, func(p part) bool { return p.isCode && strings.HasPrefix(p.text, "#!") })
}

// withoutRepeats says each thing about a job once. It keeps the router's sentence on which job it took.
func withoutRepeats(results []*result, routed *result) (shown []*result) {
	for _, r := range results {
		own := *r
		own.parts = slices.DeleteFunc(slices.Clone(r.parts), func(p part) bool {
			return slices.ContainsFunc(shown, func(earlier *result) bool { return earlier.job == r.job && slices.Contains(earlier.parts, p) })
		})
		isFirstOfJob := !slices.ContainsFunc(shown, func(earlier *result) bool { return earlier.job == r.job })
		if isFirstOfJob && r.lead == "" && routed.lead != "" && r.job == routed.job {
			own.parts = slices.Insert(own.parts, 0, part{text: routed.lead})
		}
		if len(own.parts) > 0 {
			shown = append(shown, &own)
		}
	}
	return shown
}
