package guard

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jobcoach/internal/assistant/guard/locale"
	"jobcoach/internal/text"
)

// Marks from the private-use area, which no reply may hold, tell the tracer what we put into a text.
const (
	// firstFactMark+n opens the nth fact that was filled in, and endMark closes it.
	firstFactMark = '\uE000'
	endMark       = '\uF8FE'
	// wordMark stands before the digits of a number that was written in words.
	wordMark = "\uF8FF"
)

// filled is a reply with its facts in place.
type filled struct {
	// shown has them in the reply's language, and marked as they were computed, between marks.
	shown, marked string
	facts         []Fact
	problems      []error
}

var (
	placeholder = text.Pattern(`\{\{\s*\.?([\w.]+)\s*\}\}|\$?\{([a-z]+[0-9]*_[a-z_0-9]+)\}`)
	// Models like to write the unit after a fact that has one.
	unitAfter    = text.Pattern(`^ ?(?:CPU[ -])?(%|\pL+(?:[- ]hours?\b)?)`)
	digitsBefore = text.Pattern(`\d[.,]?[*` + "`" + `]*$`)
	digitsAfter  = text.Pattern(`^[*` + "`" + `]*[.,]?\d`)
	optionBefore = text.Pattern(`(?:--[\w-]+|\b(?:ncpus|mem|walltime|ngpus|ppn))=(?:gpu:)?$`)
)

// visibleOnly drops what cannot be seen, which could split a figure or a link for us and not for the reader.
func visibleOnly(reply string) (string, error) {
	if !utf8.ValidString(reply) || utf8.RuneCountInString(reply) > maxReplyLength {
		return "", errors.New("the reply is too long, or is not text")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			return -1
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, reply), nil
}

func (e Evidence) fill(reply string, language *locale.Locale) (f filled) {
	for {
		at := placeholder().FindStringSubmatchIndex(reply)
		if at == nil {
			f.add(reply, reply)
			f.shown = strings.TrimSpace(f.shown)
			return f
		}
		found := reply[at[0]:at[1]]
		name := strings.Trim(found, "{}. \t\n")
		f.add(reply[:at[0]], reply[:at[0]])
		reply = reply[at[1]:]
		switch i := slices.IndexFunc(e.Facts, func(f Fact) bool { return f.Name == name }); {
		case found[0] == '$', i < 0 && found[1] != '{':
			f.add(found, found)
		case i < 0:
			f.problems = append(f.problems, fmt.Errorf("there is no fact %s", text.Clip(found, 60)))
		default:
			reply = f.addFact(e.Facts[i], reply, language)
		}
	}
}

func (f *filled) add(shown, marked string) {
	f.shown += shown
	f.marked += marked
}

// addFact returns what is left of the text after it.
func (f *filled) addFact(fact Fact, rest string, language *locale.Locale) string {
	mark := string(firstFactMark + rune(len(f.facts)))
	f.facts = append(f.facts, fact)
	if fact.isName() {
		f.add(fact.Text, fact.Text)
		return rest
	}
	lead := normalised(f.shown[max(0, len(f.shown)-100):])
	endsInDigit := fact.Text != "" && isDigit(fact.Text[len(fact.Text)-1])
	switch {
	case optionBefore().MatchString(lead):
		f.problems = append(f.problems, fmt.Errorf("{{%s}} is filled in as %q, which no option takes; copy the computed line", fact.Name, fact.Text))
	case digitsBefore().MatchString(lead), endsInDigit && digitsAfter().MatchString(normalised(rest)):
		f.problems = append(f.problems, fmt.Errorf("{{%s}} touches other digits, which makes a new number", fact.Name))
	}
	written := language.Write(fact.Text, lead)
	f.add(written, mark+fact.Text+string(endMark))
	if m := unitAfter().FindStringSubmatch(rest); m != nil && repeatsUnit(fact.Text, written, m[1]) {
		rest = rest[len(m[0]):]
	}
	if strings.HasSuffix(written, ".") && strings.HasPrefix(rest, ".") {
		f.shown = strings.TrimSuffix(f.shown, ".")
	}
	return rest
}

func repeatsUnit(computed, written, word string) bool {
	last := units()[strings.ToLower(computed[strings.LastIndexAny(computed, " 0123456789")+1:])]
	isSame := len(word) > 1 && last.unit != plain && last == units()[strings.ToLower(word)]
	return isSame || strings.HasSuffix(written, " "+strings.ReplaceAll(word, " ", "-")) || word == "%" && last.unit == percent
}

// sentence is a list of tokens, with the facts that were filled in at some.
type sentence struct {
	tokenList
	factAt map[int]*Fact
}

// unmarked takes the marks of facts out of a sentence.
func unmarked(tokens []string, facts []Fact) sentence {
	s := sentence{factAt: map[int]*Fact{}}
	var open *Fact
	for _, token := range tokens {
		switch mark, _ := utf8.DecodeRuneInString(token); {
		case mark == endMark:
			open = nil
		case mark >= firstFactMark && int(mark-firstFactMark) < len(facts):
			open = &facts[mark-firstFactMark]
		default:
			s.factAt[len(s.tokenList)] = open
			s.tokenList = append(s.tokenList, token)
		}
	}
	return s
}

func withoutMarks(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Co, r) {
			return -1
		}
		return r
	}, s)
}
