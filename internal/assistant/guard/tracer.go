package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/assistant/guard/locale"
	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// tracer holds the evidence as a reply is compared with it.
type tracer struct {
	lint     func(string) error
	language *locale.Locale
	// filledIn are the reply's placeholders, in its order.
	filledIn []Fact
	// facts outrank notes, and both outrank the unverified figures of the question and the cited pages.
	facts, notes, unverified []figure
	// ofScripts are the figures of the user's scripts, which say what was requested.
	ofScripts []figure
	options   map[option]bool
	// indexes are those of an array's tasks, and lines those of the scripts.
	links, names, ids, indexes, lines map[string]bool
	// scripts are the user's and the computed ones.
	scripts   []*directive.Submission
	diagnoses []Diagnosis
	// noted are the causes that the notes name.
	noted       []job.Cause
	isAboutJobs bool
	// trusted is all but users' text, computed is the facts and the notes, and scriptText has no comments.
	trusted, computed, scriptText string

	problems []error
	// drawnOn has the figures of the evidence that the reply states.
	drawnOn []figure
}

func newTracer(e Evidence, cited []int, language *locale.Locale) *tracer {
	set := func() map[string]bool { return map[string]bool{} }
	t := &tracer{
		lint: e.Lint, language: language, diagnoses: e.Diagnoses, options: map[option]bool{},
		links: set(), names: set(), ids: set(), indexes: set(), lines: set(),
	}
	for i := range e.Facts {
		t.addFact(&e.Facts[i])
	}
	for i, note := range e.Notes {
		t.addNote(i, note, strings.Join(e.Scripts, "\n"))
	}
	t.computed = strings.ToLower(t.trusted)
	t.unverified = t.index(e.Question, locale.Detect(e.Question, language.Code), true)
	for _, i := range cited {
		t.links[e.Pages[i].URL] = true
		t.unverified = append(t.unverified, t.index(e.Pages[i].Text, locale.Of("en"), true)...)
	}
	for _, f := range slices.Concat(t.notes, t.unverified) {
		if f.unit == jobID {
			t.addID(f.text)
		}
	}
	t.noted = t.notedCauses()
	isAboutScript := len(t.ids) == 0 && (t.scripts != nil || strings.Join(e.Scripts, "") != "")
	t.isAboutJobs = t.computed != "" && !isAboutScript
	for _, script := range e.Scripts {
		t.addUsersScript(script)
	}
	for _, data := range slices.Concat(e.Data, e.Scripts) {
		for _, token := range tokenForm().FindAllString(data, -1) {
			t.indexName(token)
		}
	}
	return t
}

// arrayOf returns the id of a task's array, and any other id as it is.
func arrayOf(id string) string { return (&job.Job{ID: id}).Submission() }

func (t *tracer) addID(id string) {
	t.ids[id] = true
	t.ids[arrayOf(id)] = true
	t.indexes[strings.Trim(strings.TrimPrefix(id, arrayOf(id)), "_[]")] = true
}

func (t *tracer) addFact(fact *Fact) {
	if fact.Job != "" {
		t.addID(fact.Job)
	}
	figures := t.index(fact.Text, locale.Of("en"), !fact.isName())
	if fact.isName() {
		return
	}
	for _, f := range figures {
		f.roles = roleOfName(fact.Name)
		f.fact = fact
		f.about = nil
		for word := range strings.SplitSeq(fact.Name, "_") {
			if resource := resourceOf(word); resource != plain {
				f.about = []unit{resource}
			}
		}
		t.facts = append(t.facts, f)
	}
}

var (
	oldLine   = text.Pattern(`^(?:-[^ ]|\s*line \d+ now:|It asked for)`)
	indexList = text.Pattern(`(?:\(|array=)\d+(?:[,-]\d+)*`)
	digitRun  = text.Pattern(`\d+`)
)

func (t *tracer) addNote(place int, note, usersScripts string) {
	isCode := false
	for line := range strings.Lines(note) {
		trusted := t.trusted
		isCode = isCode != strings.HasPrefix(line, "```")
		if isCode {
			// A fixed script still has its author's comments.
			line = comment().ReplaceAllString(line, "")
		}
		for _, f := range t.index(line, locale.Of("en"), false) {
			f.note = place + 1
			f.isOld = oldLine().MatchString(line)
			t.notes = append(t.notes, f)
		}
		if isCode && strings.Contains(usersScripts, strings.Trim(line, "+- \t\n")) {
			t.trusted = trusted
		}
	}
	for _, index := range digitRun().FindAllString(strings.Join(indexList().FindAllString(note, -1), " "), -1) {
		t.indexes[index] = true
	}
	_, blocks, _ := splitFences(note)
	for _, block := range blocks {
		if strings.HasPrefix(block, "#!") {
			t.addScript(block)
		}
	}
}

func (t *tracer) addScript(script string) {
	t.scripts = append(t.scripts, read(script))
	for line := range strings.Lines(normalised(script)) {
		t.lines[strings.TrimSpace(line)] = true
	}
}

// addUsersScript leaves out its comments, which say what their author likes.
func (t *tracer) addUsersScript(script string) {
	if strings.TrimSpace(script) == "" {
		return
	}
	t.addScript(script)
	trusted := t.trusted
	code := comment().ReplaceAllString(strings.ReplaceAll(script, "\n", "\n "), "")
	t.scriptText += code
	t.ofScripts = append(t.ofScripts, t.index(code, locale.Of("en"), false)...)
	t.trusted = trusted
	for _, a := range amountsOf(t.scripts[len(t.scripts)-1]) {
		t.ofScripts = append(t.ofScripts, figure{unit: a.unit, value: a.value})
	}
}

func (t *tracer) indexName(token string) {
	for part := range strings.FieldsFuncSeq(strings.ToLower(token), func(r rune) bool { return r == '=' || r == '/' }) {
		t.names[part] = true
	}
	t.names[strings.ToLower(token)] = true
}

func (t *tracer) index(source string, language *locale.Locale, withLinks bool) (figures []figure) {
	rest, links := takeLinks(normalised(withoutMarks(source)))
	for _, link := range links {
		t.links[link] = t.links[link] || withLinks
	}
	t.trusted += rest + "\n"
	for _, sentence := range translated(rest, language) {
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

// refuse notes a problem. Tracing goes on, so that a second try can mend them all.
func (t *tracer) refuse(format string, args ...any) {
	const maxProblems = 10
	problem := errors.New(withoutMarks(fmt.Sprintf(format, args...)))
	isKnown := slices.ContainsFunc(t.problems, func(known error) bool { return known.Error() == problem.Error() })
	if !isKnown && len(t.problems) < maxProblems {
		t.problems = append(t.problems, problem)
	}
}

func (t *tracer) withoutLinks(s string) string {
	rest, links := takeLinks(s)
	for _, link := range links {
		isUsersFile := !strings.ContainsAny(link, "/@") && strings.Contains(t.scriptText, link)
		if link == "" || !t.links[link] && !isUsersFile {
			t.refuse("the link %s is in no page that you cite", text.Clip(link, 80))
		}
	}
	return rest
}

// prose checks words, or a line of code. traceable leaves out of it what need not be traced.
func (t *tracer) prose(s string, traceable func(string) string) {
	rest := t.withoutLinks(s)
	t.commands(rest)
	t.directiveLines(rest)
	if strings.Contains(s, "#!/") && strings.Contains(s, "\n#") {
		t.refuse("a script belongs in a code block")
	}
	for _, tokens := range translated(traceable(rest), t.language) {
		s := unmarked(tokenList(tokens).withoutOtherOptions(), t.filledIn)
		t.words(s.tokenList)
		t.figures(s)
		t.outcome(s.tokenList)
		t.causes(s.tokenList)
	}
}
