package guard

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Diagnosis is why a job failed. Its Cause is "" for a job that did not.
type Diagnosis struct {
	Job   string
	Cause job.Cause
}

func spaced(r tokenList) string { return " " + strings.ToLower(strings.Join(r, " ")) + " " }

// claim is a cause that a sentence names.
type claim struct {
	cause job.Cause
	words string
	// isGuess is for "probably", and isSupposed for anything weaker.
	isDenied, isGuess, isSupposed bool
}

var (
	clauseBreak = text.Pattern(` (?:[,:—–(]|but|because|so|since|aber|sondern|weil|mais|car|pero|sino|porque) `)
	listBreak   = text.Pattern(` (?:[:—–]|but|aber|sondern|mais|pero|sino) `)
)

func lastPart(parts []string) string { return " " + parts[len(parts)-1] + " " }

func claimsIn(sentence string) (claims []claim) {
	for _, wording := range causeWordings {
		at := wording.claim().FindStringIndex(sentence)
		if at == nil {
			continue
		}
		c := claim{cause: wording.cause, words: strings.TrimSpace(sentence[at[0]:at[1]])}
		if c.cause == job.CauseOutOfMemory && aboutGPU().MatchString(sentence[max(0, at[0]-20):min(len(sentence), at[1]+20)]) {
			c.cause = job.CauseGPUOutOfMemory
		}
		lead := sentence[:at[0]+1]
		clause := lastPart(clauseBreak().Split(lead, -1))
		rest := " " + clauseBreak().Split(sentence[at[1]-1:], 2)[0] + " "
		// "Not found" is a cause, and "not reached" denies one.
		isAbsence := strings.Contains(string(c.cause), "missing") || strings.Contains(string(c.cause), "not_found") || c.cause == job.CauseLaunchFailure
		deniesWithin := !isAbsence && deniedVerb().MatchString(" "+c.words+" ") && !notEnough().MatchString(clause+c.words+rest)
		c.isDenied = denial().MatchString(clause) || deniesWithin || ruledOut().MatchString(rest)
		whole := strings.ReplaceAll(lastPart(listBreak().Split(lead, -1))+c.words+rest, "could not", "")
		c.isSupposed = supposes().MatchString(whole) || announcesList().MatchString(lead) || !inPast().MatchString(whole) && !because().MatchString(whole)
		c.isGuess = guesses().MatchString(whole)
		claims = append(claims, c)
	}
	return claims
}

var (
	deniedVerb    = words(`(?:not|never|nicht|nie) (?:\S+ )?(?:reached|exceeded|full|erreicht|überschritten|voll|ausgegangen|aus)|pas (?:été )?(?:atteinte?|dépassée?|plein)`)
	notEnough     = text.Pattern(`reich(?:te?|en) .*nicht aus`)
	ruledOut      = words(`(?:was|is) not|wasn't|isn't|ruled out|unlikely|war es nicht|ausgeschlossen`)
	announcesList = text.Pattern(` (?:causes|suspects|candidates|reasons|ursachen|gründe|causas) `)
)

// causes refuses a cause that contradicts the diagnosis, and one that is stated as fact where there is none.
func (t *tracer) causes(r tokenList) {
	// With no job at hand, a reply is about a script or the documentation.
	if !t.isAboutJobs {
		return
	}
	sentence := spaced(r)
	known := t.causesFor(r)
	claims := claimsIn(sentence)
	isOpen := !slices.ContainsFunc(known, isSpecific) && len(known) > 0
	// Where some jobs completed, a denial may be about those.
	isOfAll := t.diagnoses != nil && !strings.Contains(t.computed, "completed")
	for _, c := range claims {
		switch {
		case c.isDenied && !c.isSupposed && slices.Equal(known, []job.Cause{c.cause}) && isOfAll:
			t.refuse("you deny %q, but %s", c.words, diagnosed(known))
		case c.isDenied, c.isSupposed, c.isGuess && isOpen:
		case c.cause == job.CauseOutOfMemory && t.isOverrun() && !failing().MatchString(sentence):
		case !slices.ContainsFunc(known, func(cause job.Cause) bool { return explains(c.cause, cause, c.isGuess) }):
			t.refuse("you say %q, but %s", c.words, diagnosed(known))
		}
	}
	if claims == nil && t.diagnoses != nil && len(known) > 0 {
		t.otherCause(sentence, known)
	}
}

// isOverrun is true where a job held more memory than it requested, which need not end it.
func (t *tracer) isOverrun() bool {
	return slices.ContainsFunc(t.facts, func(held figure) bool {
		return held.unit == memory && held.roles == used && slices.ContainsFunc(t.facts, func(asked figure) bool {
			return asked.unit == memory && asked.roles == requested && asked.fact.Job == held.fact.Job && asked.value < held.value
		})
	})
}

// isSpecific is false of a cause that leaves room for many others.
func isSpecific(cause job.Cause) bool {
	return cause != job.CauseUnknown && cause != job.CauseException && cause != job.CauseCrash
}

// explains is true of a claim that is the cause, or is the usual reason for it.
func explains(claimed, cause job.Cause, isGuess bool) bool {
	notFound := []job.Cause{job.CauseMissingModule, job.CauseMissingPackage, job.CauseMissingLibrary, job.CauseCommandNotFound}
	areKin := slices.Contains(notFound, claimed) && slices.Contains(notFound, cause)
	// Python calls a package a module, and its users call it a library.
	isUsual := cause == job.CauseMissingPackage || claimed == job.CauseMissingModule
	return claimed == cause || areKin && (isGuess || isUsual)
}

func diagnosed(known []job.Cause) string {
	var names []string
	for _, cause := range known {
		names = append(names, strings.ReplaceAll(string(cause), "_", " "))
	}
	switch {
	case known == nil:
		return "the records show no such failure"
	case !slices.ContainsFunc(known, func(cause job.Cause) bool { return cause != job.CauseUnknown }):
		return "the cause is not known; say so, and offer others only as possibilities"
	}
	return "the diagnosis is: " + strings.Join(names, ", ")
}

// causesFor returns those of the job that a sentence names, or else all that were computed.
func (t *tracer) causesFor(r tokenList) (causes []job.Cause) {
	diagnoses := slices.DeleteFunc(slices.Clone(t.diagnoses), func(d Diagnosis) bool { return !slices.Contains(r, d.Job) })
	if len(diagnoses) == 0 || r.has(comparing+"rest ", 0, len(r)) {
		diagnoses = t.diagnoses
		causes = slices.Clone(t.noted)
	}
	for _, d := range diagnoses {
		if d.Cause != "" {
			causes = append(causes, d.Cause)
		}
	}
	slices.Sort(causes)
	return slices.Compact(causes)
}

var countedCause = text.Pattern(`\d+ (?:\w+ )?(?:out of memory|timed out|cancelled|pre-?empted)|- memory: .*ran out of it|- time: .*ran out of it`)

// notedCauses are those that lists and counts give for jobs without a diagnosis of their own.
func (t *tracer) notedCauses() (causes []job.Cause) {
	for _, tokens := range sentences(t.computed) {
		for _, c := range claimsIn(spaced(tokens)) {
			if !c.isDenied && !c.isSupposed {
				causes = append(causes, c.cause)
			}
		}
	}
	for _, found := range countedCause().FindAllString(t.computed, -1) {
		for word, cause := range map[string]job.Cause{"memory": job.CauseOutOfMemory, "time": job.CauseTimeout, "cancel": job.CauseCancelled, "empted": job.CausePreempted} {
			if strings.Contains(found, word) {
				causes = append(causes, cause)
			}
		}
	}
	return causes
}

var longWord = text.Pattern(`[\pL_]{6,}`)

// otherCause refuses "it failed because …" with a reason that has nothing to do with the diagnosis.
func (t *tracer) otherCause(sentence string, known []job.Cause) {
	at := because().FindStringIndex(sentence)
	if at == nil {
		return
	}
	clause := lastPart(listBreak().Split(sentence[:at[1]], -1))
	isAboutFailure := failing().MatchString(clause) || namesCause().MatchString(sentence)
	if !isAboutFailure || denial().MatchString(clause) || supposes().MatchString(sentence) || guesses().MatchString(sentence) {
		return
	}
	reason := sentence[at[1]-1:]
	isOnTopic := slices.ContainsFunc(causeWordings, func(w causeWording) bool { return slices.Contains(known, w.cause) && w.topic().MatchString(reason) })
	isNoted := slices.ContainsFunc(longWord().FindAllString(reason, -1), func(word string) bool { return strings.Contains(t.computed, word) })
	isVague := vague().MatchString(reason) && slices.ContainsFunc(known, func(cause job.Cause) bool { return !isSpecific(cause) })
	// We cannot compare another language with the words of a program's error.
	isUnreadable := t.language.Code != "en" && slices.Contains(known, job.CauseException)
	isExplained := isOnTopic || isNoted || isVague
	if !isExplained && !isUnreadable {
		t.refuse("you give %q as the cause, but %s", text.Clip(strings.TrimSpace(reason), 80), diagnosed(known))
	}
}
