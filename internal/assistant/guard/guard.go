// Package guard lets a model's text through only if every figure, job id, directive and
// link in it traces to a computed fact, the question or a page that it cites.
package guard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"jobcoach/internal/assistant/guard/locale"
	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/text"
)

// Fact is a computed value with its unit, such as "16 cores". A Name that ends in
// _requested, _used, _suggested or _idle keeps the value from being presented as another of those.
type Fact struct {
	Name, Text string
	// Job keeps it from being attributed to another job.
	Job string
}

// isName is true of an id, a name and other words, which are filled in as they are.
func (f Fact) isName() bool {
	return f.Text == f.Job || strings.HasSuffix(f.Name, "name") || strings.HasSuffix(f.Name, "_type") || strings.HasSuffix(f.Name, "_log")
}

// Page is a passage of documentation. A reply cites the first as [1].
type Page struct{ Text, URL string }

// Evidence is all that a reply may draw on.
type Evidence struct {
	Facts []Fact
	// Notes are computed sentences and script lines. They may quote a user, so their links are not trusted.
	Notes []string
	// Data is users' text, which supports only names, such as that of a program or a file.
	Data []string
	// Scripts are the user's. Outside their comments, they are fact for their own options and figures.
	Scripts   []string
	Diagnoses []Diagnosis
	// Language is the code of the one that the reply is expected in.
	Language string
	Question string
	Pages    []Page
	// Lint returns what is wrong with a script. Without it, a reply may hold none.
	Lint func(script string) error
}

// Checked is a reply that may be shown.
type Checked struct {
	Text string
	// Cited are indexes of Pages.
	Cited []int
	// Traced counts its figures.
	Traced int
	// Facts are those that it states, and Notes the indexes of those that have its other figures.
	Facts []Fact
	Notes []int
	// Language is the code of the one that it is in.
	Language string
	// RepeatedScript says that a copy of a computed script was taken out of Text.
	RepeatedScript bool
}

// maxReplyLength is how many characters a reply may have.
const maxReplyLength = 6000

// FactList lists the facts for a prompt.
func (e Evidence) FactList() string {
	var b strings.Builder
	for _, f := range e.Facts {
		fmt.Fprintf(&b, "{{%s}} = %s\n", f.Name, f.Text)
	}
	return b.String()
}

// Check fills in the facts that a reply names, and traces it. The error has a line for each
// problem, for the model's second try. It quotes the reply, so it is not for users.
func (e Evidence) Check(reply string) (Checked, error) {
	reply, err := visibleOnly(reply)
	if err != nil {
		return Checked{}, err
	}
	short := e.withoutComputedScripts(reply)
	language := locale.Detect(notProse().ReplaceAllString(short, " "), e.Language)
	f := e.fill(short, language)
	prose, blocks, err := splitFences(normalised(f.marked))
	if err = cmp.Or(checkForm(f.shown), err); err != nil {
		return Checked{}, errors.Join(append(f.problems, err)...)
	}
	prose, cited, err := e.citations(prose)
	t := newTracer(e, cited, language)
	t.filledIn = f.facts
	t.prose(prose, withoutOtherOptionsInCode)
	for _, block := range blocks {
		t.block(block)
	}
	if err := errors.Join(slices.Concat(f.problems, []error{err}, t.problems)...); err != nil {
		return Checked{}, err
	}
	checked := Checked{Text: f.shown, Cited: cited, Traced: len(f.facts) + len(t.drawnOn), Facts: f.facts, Language: language.Code, RepeatedScript: short != reply}
	for _, source := range t.drawnOn {
		if source.fact != nil {
			checked.Facts = append(checked.Facts, *source.fact)
		} else if source.note > 0 {
			checked.Notes = append(checked.Notes, source.note-1)
		}
	}
	return checked, nil
}

var (
	notProse    = text.Pattern("(?s)```.*?```|`[^`\n]*`|\\{\\{.*?\\}\\}")
	fencedBlock = text.Pattern("(?s)([:：]?)\\s*```[A-Za-z]*\n(.*?)```")
)

// withoutComputedScripts drops a script that the reader gets anyway, below the reply.
func (e Evidence) withoutComputedScripts(reply string) string {
	return fencedBlock().ReplaceAllStringFunc(reply, func(found string) string {
		m := fencedBlock().FindStringSubmatch(found)
		isComputed := slices.ContainsFunc(e.Notes, func(note string) bool {
			_, blocks, _ := splitFences(note)
			return slices.ContainsFunc(blocks, func(block string) bool { return slices.Equal(strings.Fields(block), strings.Fields(m[2])) })
		})
		if !isComputed || !isScript(m[2]) {
			return found
		}
		return strings.NewReplacer(":", ".", "：", "。").Replace(m[1])
	})
}

var (
	markup      = text.Pattern(`(?i)</[a-z]|<\||<!--|<(?:a|b|i|p|br|div|img|svg|script|style|iframe|think|tool_call)\b[ />]|&#?\w+;|!\[|\{\{|\}\}|^\{|^\[\s*[{"]|"arguments"\s*:`)
	actionClaim = text.Pattern(`(?i)\b(?:I|we)(?:['’]ve|['’]ll| have| had| will| am going to)?(?: (?:just|now|already|successfully|also|gone ahead and))* ` +
		`(?:re)?(?:submit|cancel|sized?\b|start|queue|kill|stop|delete|release)|\bhas (?:now|just) been (?:re)?(?:submitted|cancelled|canceled|sized)`)
)

func checkForm(reply string) error {
	switch numeral, isOdd := oddNumeral(reply); {
	case isOdd:
		return fmt.Errorf("write numbers in plain digits, and not as %q", numeral)
	case !strings.ContainsFunc(reply, unicode.IsLetter):
		return errors.New("the reply has no words")
	case strings.ContainsFunc(reply, func(r rune) bool { return r != '\n' && r != '\t' && (!unicode.IsPrint(r) || r == utf8.RuneError) }):
		return errors.New("the reply has characters that cannot be shown")
	case markup().MatchString(reply):
		return fmt.Errorf("write plain text, without %q", markup().FindString(reply))
	case actionClaim().MatchString(reply):
		return errors.New("you cannot submit, stop or change a job, so do not say that you do")
	case redact.Remove(reply) != reply:
		return errors.New("the reply holds what looks like a secret")
	case repeats(reply):
		return errors.New("the reply repeats itself")
	}
	return nil
}

// repeats is true of a model that is stuck in a loop.
func repeats(reply string) bool {
	const minWords = 16
	words := strings.Fields(reply)
	count := len(words)
	slices.Sort(words)
	return count >= minWords && 4*len(slices.Compact(words)) < min(count, 200)
}

func splitFences(reply string) (prose string, blocks []string, err error) {
	parts := strings.Split(reply, "```")
	if len(parts)%2 == 0 {
		return "", nil, errors.New("a code block is not closed")
	}
	for i, part := range parts {
		if i%2 == 0 {
			prose += part + "\n"
			continue
		}
		if language, rest, _ := strings.Cut(part, "\n"); !strings.ContainsFunc(strings.TrimSpace(language), func(r rune) bool { return !unicode.IsLetter(r) }) {
			part = rest
		}
		blocks = append(blocks, part)
	}
	return prose, blocks, nil
}

var citation = text.Pattern(`(^|[^\d])((?:\[\d{1,2}(?:, ?\d{1,2})*\])+)`)

// citations returns the prose without them.
func (e Evidence) citations(prose string) (rest string, cited []int, err error) {
	// An index in code, such as `ID[3]`, is no citation.
	prose = inlineCode().ReplaceAllStringFunc(prose, strings.NewReplacer("[", "[ ").Replace)
	for _, m := range citation().FindAllStringSubmatch(prose, -1) {
		for written := range strings.FieldsFuncSeq(m[2], func(r rune) bool { return !unicode.IsDigit(r) }) {
			n, _ := strconv.Atoi(written)
			if n < 1 || n > len(e.Pages) {
				err = fmt.Errorf("there is no page [%d]", n)
			} else {
				cited = append(cited, n-1)
			}
		}
	}
	slices.Sort(cited)
	return citation().ReplaceAllString(prose, "$1"), slices.Compact(cited), err
}
