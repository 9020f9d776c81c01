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

// Page is a passage of documentation. A reply cites the first as [1].
type Page struct{ Text, URL string }

// Evidence is all that a reply may draw on.
type Evidence struct {
	Facts []Fact
	// Notes are computed sentences and script lines. They may quote a user, so their links are not trusted.
	Notes []string
	// Data is users' text, which supports only names, such as that of a program or a file.
	Data     []string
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

// Check fills in the facts that a reply names, and traces it. The error says what is
// wrong, for the model's second try. It quotes the reply, so it is not for users.
func (e Evidence) Check(reply string) (Checked, error) {
	filled, err := e.fill(reply)
	if err = cmp.Or(err, checkForm(filled)); err != nil {
		return Checked{}, err
	}
	prose, blocks, err := splitFences(normalised(filled))
	if err != nil {
		return Checked{}, err
	}
	prose, cited, err := e.citations(prose)
	if err != nil {
		return Checked{}, err
	}
	t := newTracer(e, cited)
	err = t.prose(prose)
	for _, block := range blocks {
		err = cmp.Or(err, t.block(block))
	}
	if err != nil {
		return Checked{}, err
	}
	return Checked{filled, cited, t.traced}, nil
}

var placeholder = text.Pattern(`\{\{\s*\.?([\w.]+)\s*\}\}|\$?\{([a-z]+_[a-z_0-9]+)\}`)

func (e Evidence) fill(reply string) (filled string, err error) {
	if !utf8.ValidString(reply) || utf8.RuneCountInString(reply) > maxReplyLength {
		return "", errors.New("the reply is too long, or is not text")
	}
	// What cannot be seen could split a figure or a link for us, and not for the reader.
	reply = strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			return -1
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, reply)
	filled = placeholder().ReplaceAllStringFunc(reply, func(found string) string {
		if found[0] == '$' {
			return found
		}
		m := placeholder().FindStringSubmatch(found)
		i := slices.IndexFunc(e.Facts, func(f Fact) bool { return f.Name == m[1]+m[2] })
		if i < 0 {
			err = fmt.Errorf("there is no fact %s", text.Clip(found, 60))
			return found
		}
		return e.Facts[i].Text
	})
	return strings.TrimSpace(doubledUnit().ReplaceAllString(filled, "$1$2$3")), err
}

// Models like to write the unit after a fact that has one.
var doubledUnit = text.Pattern(`(\d cores?) (?:CPU )?cores?\b|(\d [KMGT]iB) [KMGT]i?B\b|(\d%) ?%`)

var (
	markup      = text.Pattern(`(?i)</[a-z]|<\||<!--|<(?:a|b|i|p|br|div|img|svg|script|style|iframe|think|tool_call)\b[ />]|&#?\w+;|!\[|\{\{|\}\}|^\{|^\[\s*[{"]|"arguments"\s*:`)
	actionClaim = text.Pattern(`(?i)\b(?:I|we)(?:['’]ve|['’]ll| have| had| will| am going to)?(?: (?:just|now|already|successfully|also|gone ahead and))* ` +
		`(?:re)?(?:submit|cancel|sized?\b|start|queue|kill|stop|delete|release)|\bhas (?:now|just) been (?:re)?(?:submitted|cancelled|canceled|sized)`)
)

func checkForm(reply string) error {
	switch {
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
	for _, m := range citation().FindAllStringSubmatch(prose, -1) {
		for written := range strings.FieldsFuncSeq(m[2], func(r rune) bool { return !unicode.IsDigit(r) }) {
			n, _ := strconv.Atoi(written)
			if n < 1 || n > len(e.Pages) {
				return "", nil, fmt.Errorf("there is no page [%d]", n)
			}
			cited = append(cited, n-1)
		}
	}
	slices.Sort(cited)
	return citation().ReplaceAllString(prose, "$1"), slices.Compact(cited), nil
}
