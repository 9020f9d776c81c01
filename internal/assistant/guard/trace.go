package guard

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// tracer holds the evidence as a reply is compared with it.
type tracer struct {
	lint func(string) error
	// facts outrank notes, and both outrank the unverified figures of the question and the cited pages.
	facts, notes, unverified []figure
	options                  map[option]bool
	links, names, ids        map[string]bool
	// trusted is all but the data, as text.
	trusted string
	// computed is the facts and the notes.
	computed string
	traced   int
}

func newTracer(e Evidence, cited []int) *tracer {
	t := &tracer{lint: e.Lint, options: map[option]bool{}, links: map[string]bool{}, names: map[string]bool{}, ids: map[string]bool{}}
	for _, fact := range e.Facts {
		t.ids[fact.Job] = true
		if fact.Text == fact.Job {
			t.index(fact.Text, false)
			continue
		}
		for _, f := range t.index(fact.Text, true) {
			f.roles = roleOfName(fact.Name)
			f.job = fact.Job
			f.about = nil
			for word := range strings.SplitSeq(fact.Name, "_") {
				if resource := resourceOf(word); resource != plain {
					f.about = []unit{resource}
				}
			}
			t.facts = append(t.facts, f)
		}
	}
	for _, note := range e.Notes {
		t.notes = append(t.notes, t.index(note, false)...)
	}
	t.computed = strings.ToLower(t.trusted)
	t.unverified = t.index(e.Question, true)
	for _, i := range cited {
		t.links[e.Pages[i].URL] = true
		t.unverified = append(t.unverified, t.index(e.Pages[i].Text, true)...)
	}
	for _, f := range slices.Concat(t.notes, t.unverified) {
		t.ids[f.text] = t.ids[f.text] || f.unit == jobID
	}
	for _, data := range e.Data {
		for _, token := range tokenForm().FindAllString(data, -1) {
			t.indexName(token)
		}
	}
	return t
}

func (t *tracer) indexName(token string) {
	for part := range strings.FieldsFuncSeq(strings.ToLower(token), func(r rune) bool { return r == '=' || r == '/' }) {
		t.names[part] = true
	}
	t.names[strings.ToLower(token)] = true
}

func (t *tracer) index(source string, withLinks bool) (figures []figure) {
	rest, links := takeLinks(normalised(source))
	for _, link := range links {
		t.links[link] = t.links[link] || withLinks
	}
	t.trusted += rest + "\n"
	for _, sentence := range sentences(rest) {
		figures = append(figures, figuresIn(sentence)...)
		for i, token := range sentence {
			t.indexName(token)
			options, _ := tokenList(sentence).optionsAt(i)
			for _, o := range options {
				t.options[o] = true
				t.options[option{name: o.name}] = true
			}
		}
	}
	return figures
}

func (t *tracer) withoutLinks(s string) (string, error) {
	rest, links := takeLinks(s)
	for _, link := range links {
		if !t.links[link] || link == "" {
			return "", fmt.Errorf("the link %s is in no page that you cite", text.Clip(link, 80))
		}
	}
	return rest, nil
}

func (t *tracer) prose(s string) error {
	rest, err := t.withoutLinks(s)
	err = cmp.Or(err, t.commands(rest), t.directiveLines(rest))
	if strings.Contains(s, "#!/") && strings.Contains(s, "\n#") {
		return fmt.Errorf("a script belongs in a code block")
	}
	for _, sentence := range sentences(rest) {
		err = cmp.Or(err, t.words(sentence), t.figures(sentence), t.outcome(sentence))
	}
	return err
}

// commonNames have digits, and are no figures.
const commonNames = " python3 python2 utf-8 x86_64 g16 g09 "

// words checks a sentence's options, and its names with digits.
func (t *tracer) words(r tokenList) error {
	for i, token := range r {
		options, _ := r.optionsAt(i)
		for _, o := range options {
			if !t.allows(o) {
				return fmt.Errorf("%s is not among the computed lines", text.Clip(token, 60))
			}
		}
		word := r.at(i)
		isNameWithDigits := options == nil && !isDigit(word[0]) && strings.ContainsAny(word, "0123456789")
		if isNameWithDigits && !t.names[word] && !text.InList(word, commonNames) {
			return fmt.Errorf("%s is in none of the facts", text.Clip(token, 60))
		}
	}
	return nil
}

// allows leaves an amount to be traced as a figure.
func (t *tracer) allows(o option) bool {
	_, isAmount := o.figure()
	isDirective := strings.HasPrefix(o.name, "--") || optionUnits[o.name] != plain
	switch {
	case t.options[o]:
		return true
	case isAmount:
		return !isDirective || text.InList(o.name, plainOptions) || t.options[option{name: o.name}]
	case o.value == "" || strings.HasPrefix(o.value, "$"):
		return !isDirective || optionUnits[o.name] != plain || t.options[option{name: o.name}]
	}
	return false
}

func (t *tracer) figures(r tokenList) error {
	figures := figuresIn(r)
	var jobs []string
	for _, f := range figures {
		if t.ids[f.text] {
			jobs = append(jobs, f.text)
		}
	}
	for _, f := range figures {
		switch {
		case f.isIncidental():
		case t.ids[f.text], t.isSupported(f, jobs):
			t.traced++
		default:
			return fmt.Errorf("%q is not what the facts say", text.Clip(f.text, 60))
		}
	}
	return nil
}

// isIncidental is true of a count that claims nothing, as in "two changes" and "one core per task".
func (f figure) isIncidental() bool {
	const maxIncidental = 12
	isSmallCount := f.unit == plain && f.value <= maxIncidental
	return f.inWords && (isSmallCount || f.value == 1 && f.roles == 0)
}

// isSupported reports whether a figure is in the evidence, as what the sentence says it is.
func (t *tracer) isSupported(f figure, jobs []string) bool {
	facts := t.facts
	if len(jobs) == 1 {
		facts = slices.DeleteFunc(slices.Clone(facts), func(fact figure) bool { return fact.job != "" && fact.job != jobs[0] })
	}
	var known role
	for _, fact := range facts {
		if fact.unit == f.unit {
			known |= fact.roles
		}
	}
	roles := f.roles
	switch {
	case f.unit == plain:
		roles = 0
	case f.unit == ratio && t.isRatio(f, facts):
		return true
	case f.isOption && roles&(requested|suggested) == 0:
		roles = requested | suggested
	case f.isOption:
		roles &= requested | suggested
	}
	// With nothing to change, the request is the advice.
	if roles&suggested != 0 && known&suggested == 0 {
		roles |= requested
	}
	isFact := false
	for _, fact := range facts {
		if f.matches(fact) {
			isFact = true
			if roles == 0 || fact.roles == 0 || fact.roles&roles != 0 {
				return true
			}
		}
	}
	if isContradicted := f.roles != 0 && known&f.roles == f.roles; isContradicted {
		return false
	}
	// Only the records say what a job had, whatever the question supposes.
	claimsUse := f.roles == used && len(t.facts) > 0
	describesJob := len(jobs) > 0 && f.roles != 0 && f.roles&suggested == 0
	if !claimsUse && !describesJob && slices.ContainsFunc(t.unverified, f.matches) {
		return true
	}
	return slices.ContainsFunc(t.notes, func(note figure) bool {
		rolesAgree := roles == 0 || note.roles&roles != 0
		isUncontested := !isFact && (note.roles == 0 || known == 0 && roles != used)
		return f.matches(note) && (rolesAgree || isUncontested)
	})
}

func (f figure) matches(known figure) bool {
	switch {
	case f.text == known.text && f.unit != percent:
		return true
	case f.unit == jobID || f.unit == literal:
		return false
	case f.unit == plain:
		statesNumber := known.unit != jobID && known.written > 0 && f.states(known.written)
		return statesNumber || known.unit == literal && slices.Contains(strings.Split(known.text, "-"), f.text)
	case f.unit == percent && len(f.about) > 0 && len(known.about) == 1 && !slices.Contains(f.about, known.about[0]):
		return false
	case known.unit == plain && (f.unit == jobCount || f.unit == line):
		return f.value == known.value
	}
	return f.unit == known.unit && f.states(known.value)
}

func (t *tracer) isRatio(f figure, facts []figure) bool {
	const tolerance = 0.12
	for _, a := range facts {
		for _, b := range facts {
			isRequestAndUse := a.unit == b.unit && a.job == b.job && a.roles == requested && b.roles&(used|suggested) != 0
			if isRequestAndUse && b.value > 0 && math.Abs(a.value/b.value-f.value) <= tolerance*f.value {
				return true
			}
		}
	}
	return false
}
