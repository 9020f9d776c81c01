package guard

import (
	"slices"
	"strings"

	"jobcoach/internal/text"
)

func (t *tracer) figures(s sentence) {
	figures := figuresIn(s.tokenList)
	var jobs []figure
	for _, f := range figures {
		if t.isID(s, f) {
			f.text = s.tokenList[f.from]
			jobs = append(jobs, f)
			t.drawnOn = append(t.drawnOn, figure{unit: jobID, fact: &Fact{Text: f.text, Job: f.text}})
		}
	}
	for _, f := range figures {
		switch fact := s.factAt[f.from]; {
		case fact != nil:
			t.placed(s.tokenList, f, fact, jobs)
		case t.isID(s, f), t.isLabel(f), t.isIncidental(s.tokenList, f):
		default:
			t.typed(s.tokenList, f, jobs)
		}
	}
}

// isID keeps a small job's id from vouching for an amount.
func (t *tracer) isID(s sentence, f figure) bool {
	first := s.tokenList[f.from]
	isNamed := len(first) > 3 && f.unit == tasks || text.InList(s.at(f.from-1), " job array ")
	isBare := f.unit == jobID || f.unit == plain || isNamed
	return s.factAt[f.from] == nil && isBare && t.knowsJob(first)
}

// isLabel is true of the indexes of tasks, and of a known date in another order.
func (t *tracer) isLabel(f figure) bool {
	if f.unit != plain && f.unit != literal && f.unit != jobID {
		return false
	}
	numbers := digitRun().FindAllString(f.text, -1)
	areAll := func(isKnown func(string) bool) bool {
		return numbers != nil && !slices.ContainsFunc(numbers, func(n string) bool { return !isKnown(n) })
	}
	isInDate := func(date figure) bool {
		return date.unit == literal && areAll(func(n string) bool {
			return slices.ContainsFunc(strings.Split(date.text, "-"), func(part string) bool { return part == n || part == "0"+n })
		})
	}
	return areAll(func(n string) bool { return t.indexes[n] }) || f.unit != jobID && slices.ContainsFunc(slices.Concat(t.facts, t.notes), isInDate)
}

// isIncidental is true of a number that claims nothing, as in "two changes", "one core per task",
// "a single GPU does the work" and "close to 100%".
func (t *tracer) isIncidental(r tokenList, f figure) bool {
	const maxIncidental = 12
	isEach := text.InList(r.at(f.to), " per each apiece pro je par por ") || r.at(f.to) == "for" && text.InList(r.at(f.to+1), " each every ")
	isOne := f.written == 1 && (f.inWords || isEach) && !f.isOption
	switch {
	case f.unit == plain:
		isSmall := f.inWords && f.value <= maxIncidental
		return isSmall || f.value == 0 || f.value == 1 || text.InList(r.at(f.to), " lines zeilen lignes líneas ")
	case isOne && isEach:
		return true
	case isOne, f.unit == percent && !f.inWords && (f.value == 0 || f.value == 100):
		claimed := r.plainRole(f)
		return claimed == 0 || claimed != used && !slices.ContainsFunc(t.facts, func(fact figure) bool { return fact.unit == f.unit && fact.roles == claimed })
	}
	return false
}

var roleWords = map[role]string{requested: "what was requested", used: "what was used", suggested: "what is advised", idle: "what was left idle"}

// placed checks a placeholder. Its figure is ours, so it can only be in the wrong place.
func (t *tracer) placed(r tokenList, f figure, fact *Fact, jobs []figure) {
	at := slices.IndexFunc(t.facts, func(known figure) bool { return *known.fact == *fact })
	if at < 0 {
		return
	}
	own := t.facts[at]
	isEqual := func(other figure) bool {
		return other.fact.Text == fact.Text || other.unit == own.unit && other.value == own.value
	}
	if subject := r.subjectOf(f, jobs, fact.Job); subject != "" {
		if !slices.ContainsFunc(t.facts, func(other figure) bool { return other.isOf(subject) && isEqual(other) }) {
			t.refuse("{{%s}} is of job %s, and not of job %s", fact.Name, fact.Job, subject)
		}
	}
	claimed := r.plainRole(f)
	rivals := slices.DeleteFunc(slices.Clone(t.facts), func(other figure) bool {
		isAlike := other.unit == own.unit && (own.unit != percent || slices.Equal(other.about, own.about))
		return !isAlike || other.roles != claimed || other.fact.Job != fact.Job
	})
	if claimed != 0 && own.roles != 0 && len(rivals) > 0 && !slices.ContainsFunc(rivals, isEqual) {
		t.refuse("{{%s}} is %s, and you give it as %s, which is {{%s}}", fact.Name, roleWords[own.roles], roleWords[claimed], rivals[0].fact.Name)
	}
	if resource := r.plainResource(f); own.unit == percent && resource != plain && own.about != nil && own.about[0] != resource {
		t.refuse("{{%s}} is a share of %s, and not of %s", fact.Name, own.about[0], resource)
	}
}

func (f figure) isOf(id string) bool {
	return f.fact == nil || f.fact.Job == "" || arrayOf(f.fact.Job) == arrayOf(id)
}

const comparing = " than compared unlike like versus vs against other others another before earlier previous last newer older while whereas both respectively next " +
	"als andere vorherige während que autre précédent otro anterior mientras "

// subjectOf returns the job that a sentence gives a figure to, if that is clear and is not its owner.
func (r tokenList) subjectOf(f figure, jobs []figure, owner string) string {
	const reach = 5
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(id figure) bool { return id.from > f.from })
	if len(jobs) == 0 || owner == "" {
		return ""
	}
	last := jobs[len(jobs)-1]
	isOwnerNamed := slices.ContainsFunc(jobs, func(id figure) bool { return arrayOf(id.text) == arrayOf(owner) })
	isListed := len(jobs) > 1 && last.from-jobs[len(jobs)-2].to <= 2
	switch {
	case arrayOf(last.text) == arrayOf(owner), isListed, isOwnerNamed && f.from-last.to > reach:
		return ""
	case r.has(comparing, max(0, last.from-3), f.from), r.has(" respectively ", 0, len(r)):
		return ""
	}
	return last.text
}

// typed checks a figure that the model wrote itself.
func (t *tracer) typed(r tokenList, f figure, jobs []figure) {
	isDenied := r.has(" not isn't wasn't nicht ", f.to, min(f.to+2, len(r)))
	if (isDenied || r.isSupposed(f.from)) && !f.isOption {
		f.roles = 0
	}
	same := slices.DeleteFunc(slices.Clone(t.facts), func(fact figure) bool { return !f.matches(fact) })
	facts := slices.DeleteFunc(slices.Clone(t.facts), func(fact figure) bool {
		subject := r.subjectOf(f, jobs, fact.fact.Job)
		return subject != "" && !fact.isOf(subject)
	})
	sources := t.support(f, facts, len(same) > 0, len(jobs) > 0)
	t.drawnOn = append(t.drawnOn, sources...)
	written := text.Clip(withoutMarks(f.text), 60)
	switch {
	case len(sources) > 0:
	case f.unit == jobID:
		t.refuse("there is no job %s in what you were given", written)
	case len(same) == 0 && slices.ContainsFunc(slices.Concat(t.notes, t.ofScripts, t.unverified), f.matches):
		t.refuse("%q is in what you were given, but not as what your sentence says it is", written)
	case len(same) == 0:
		t.refuse("%q is not what the facts say: nothing that you were given has that figure", written)
	case !slices.ContainsFunc(facts, f.matches):
		t.refuse("%q is of job %s, and you give it to another", written, same[0].fact.Job)
	default:
		t.refuse("%q is {{%s}}, %s, and your sentence gives it as something else", written, same[0].fact.Name, roleWords[same[0].roles])
	}
}

// support returns the evidence that has a figure, as what the sentence says it is.
func (t *tracer) support(f figure, facts []figure, isFact, namesJob bool) []figure {
	var known role
	for _, fact := range facts {
		if fact.unit == f.unit {
			known |= fact.roles
		}
	}
	roles := f.claimedRoles(known)
	having := func(all []figure, fits func(figure) bool) []figure {
		return slices.DeleteFunc(slices.Clone(all), func(other figure) bool { return !f.matches(other) || !fits(other) })
	}
	agrees := func(other figure) bool { return roles == 0 || other.roles == 0 || other.roles&roles != 0 }
	if found := having(slices.Concat(facts, derived(f, facts), t.notedShares(f)), agrees); len(found) > 0 {
		return found
	}
	// A note only repeats a fact, whose role and job are better known.
	isContradicted := f.roles != 0 && known&f.roles == f.roles
	isOtherJobs := isFact && !slices.ContainsFunc(facts, f.matches)
	found := having(t.notes, func(note figure) bool {
		isSaidSo := note.roles&roles != 0 && !isContradicted && !isOtherJobs
		isUncontested := !isFact && (agrees(note) || known == 0 && roles != used)
		isAdvisedLine := f.isOption && note.isOption && !note.isOld
		return isUncontested || isSaidSo || isAdvisedLine
	})
	if f.roles != used && f.roles != idle && (f.roles != suggested || !isContradicted) {
		found = append(found, having(t.ofScripts, func(figure) bool { return true })...)
	}
	// Only the records say what a job had, whatever the question supposes.
	claimsUse := f.roles == used && len(t.facts) > 0
	describesJob := namesJob && f.roles != 0 && f.roles&suggested == 0
	// "Yes, 16G is enough" follows from advice to ask for less.
	isEnough := f.roles == suggested && slices.ContainsFunc(facts, func(fact figure) bool { return fact.unit == f.unit && fact.roles == suggested && fact.value <= f.value })
	if isEnough || !isContradicted && !claimsUse && !describesJob {
		found = append(found, having(t.unverified, func(figure) bool { return true })...)
	}
	return found
}

// claimedRoles takes the roles for which there are facts of the figure's unit.
func (f figure) claimedRoles(known role) role {
	roles := f.roles
	switch {
	case f.unit == plain:
		return 0
	case f.isOption && roles&(requested|suggested) == 0:
		roles = requested | suggested
	case f.isOption:
		roles &= requested | suggested
	}
	// With nothing to change, the request is the advice.
	if roles&suggested != 0 && known&suggested == 0 {
		roles |= requested
	}
	return roles
}

func (f figure) matches(known figure) bool {
	switch {
	case f.text == known.text && f.unit != percent:
		return true
	case f.unit == jobID || f.unit == literal:
		return false
	case f.mayBeTimeOfDay() && known.mayBeTimeOfDay():
		return strings.TrimPrefix(f.text, "0") == strings.TrimPrefix(known.text, "0")
	case f.unit == plain:
		return known.unit != jobID && known.written > 0 && f.states(known.written)
	case f.unit == percent && len(f.about) > 0 && len(known.about) == 1 && !slices.Contains(f.about, known.about[0]):
		return false
	case known.unit == plain && (f.unit == jobCount || f.unit == tasks || f.unit == line), f.unit == tasks && known.unit == cores:
		return f.value == known.value
	case f.unit == jobCount && known.unit == tasks, f.unit == tasks && known.unit == jobCount:
		return f.states(known.value)
	}
	return f.unit == known.unit && f.states(known.value)
}
