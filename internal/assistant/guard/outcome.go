package guard

import (
	"regexp"
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// outcomes are what an English reply may say happened to a job, each with what the computed
// text must then hold.
var outcomes = []struct{ claim, support func() *regexp.Regexp }{
	{text.Pattern(`\b(?:was|were|got|been) (?:killed|stopped|cancelled|canceled|terminated|restarted)\b`), text.Pattern(`killed|stopped|cancel|reached its time|timed out|pre-?empt|node failed|restart|ran out|time.?out|out.of.memory`)},
	{text.Pattern(`\b(?:job|it) (?:\d\S* )?(?:has )?(?:failed|crashed)\b`), text.Pattern(`fail|killed|stopped|ran out|time.?out|out.of.memory`)},
	{text.Pattern(`\b(?:all (?:of )?(?:the|its|your) (?:\w+ )?cores (?:were|are) (?:\w+ )?(?:busy|used)|used all (?:of )?(?:the|its|your) (?:\w+ )?cores)`), text.Pattern(`(?:efficiency (?:of|is) |busy \()(?:8[5-9]|9\d|\d{3})%`)},
}

// Success is refused only against a computed state, since a mail's facts need not give one.
var (
	success      = text.Pattern(`\b(?:job|it) (?:\d\S* )?(?:has )?(?:succeeded|(?:completed|finished|ran|ended) (?:successfully|normally|fine|without (?:any )?error))`)
	finished     = text.Pattern(`\b(?:job|it) (?:\d\S* )?(?:has (?:already )?(?:finished|completed|ended)|is (?:done|finished))\b`)
	stillRunning = text.Pattern(`\bjob \d\S* (?:\S+ )?is (?:waiting|running)`)
	hasEnded     = text.Pattern(`completed|failed|killed|stopped|cancelled`)
	otherState   = text.Pattern(`\bjob \d\S* (?:\S+ )?(?:failed|was (?:stopped|killed|cancelled)|is (?:waiting|running))`)
)

const negations = " not no none neither nothing never nor wasn't didn't hasn't if when once until after before unless would could might whether or had "

// negatedClause runs to the end of its clause. Neither "it was not stopped" nor "a job can be
// stopped" may support "it was stopped".
var negatedClause = text.Pattern(`\b(?:no|not|none|never|cannot|can|could|may|will|would)\b[^.,;:\n]*`)

func (t *tracer) outcome(r tokenList) {
	if !t.isAboutJobs {
		return
	}
	sentence := strings.ToLower(strings.Join(r, " "))
	for _, o := range outcomes {
		if claim := asserted(o.claim(), sentence); claim != "" && !o.support().MatchString(negatedClause().ReplaceAllString(t.computed, "")) {
			t.refuse("the facts do not say %q", claim)
		}
	}
	isOnlyRunning := stillRunning().MatchString(t.computed) && !hasEnded().MatchString(t.computed)
	if claim := asserted(finished(), sentence); claim != "" && isOnlyRunning {
		t.refuse("you say %q, but it has not ended", claim)
	}
	if claim := asserted(success(), sentence); claim != "" && otherState().MatchString(t.computed) && !strings.Contains(t.computed, "completed") {
		t.refuse("the facts do not say %q", claim)
	}
}

// asserted returns a sentence's claim, or "" if it has none, denies it or only supposes it.
func asserted(claim *regexp.Regexp, sentence string) string {
	at := claim.FindStringIndex(sentence)
	if at == nil || slices.ContainsFunc(strings.Fields(sentence[:at[0]]), func(word string) bool { return text.InList(word, negations) }) {
		return ""
	}
	return sentence[at[0]:at[1]]
}
