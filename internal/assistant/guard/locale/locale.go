// Package locale tells which language a text is in, writes figures in that language, and reads its number words.
package locale

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/language"
)

//go:embed languages.txt
var table string

// Units are what a language has nouns for, in the table's order.
var Units = []string{"core", "core-hour", "GPU-hour", "GiB-hour", "job", "run", "task", "node", "GPU", "line", "d", "h", "min", "s"}

// Locale is one language.
type Locale struct {
	Code string
	tag  language.Tag
	// forms are the plural forms that each of the nouns lists.
	forms   []string
	nouns   map[string][]string
	common  []string
	numbers map[string]float64
	// script is that of its nouns.
	script *unicode.RangeTable
}

// All has English first.
var All = sync.OnceValue(func() (all []*Locale) {
	for _, entry := range strings.Split(strings.TrimSpace(table), "\n\n")[1:] {
		all = append(all, parse(strings.Split(entry, "\n")))
	}
	return all
})

func parse(lines []string) *Locale {
	head := strings.Fields(lines[0])
	l := &Locale{Code: head[0], forms: head[1:], common: strings.Fields(lines[2])[1:], nouns: map[string][]string{}, numbers: map[string]float64{}}
	// Job ids and scripts have Latin digits, so the figures beside them do too. CLDR files Norwegian under Bokmål.
	l.tag = language.Make(strings.Replace(l.Code, "no", "nb", 1) + "-u-nu-latn")
	l.script = scriptOf([]rune(l.common[0])[0])
	for i, noun := range strings.Split(strings.TrimPrefix(lines[1], "units: "), " | ") {
		l.nouns[Units[i]] = strings.Split(noun, "/")
	}
	for i, spellings := range strings.Fields(lines[3])[1:] {
		value := float64(max(i+1, (i-17)*10))
		if i == 28 {
			value = 1000
		}
		if word, written, isOther := strings.Cut(spellings, "="); isOther {
			spellings = word
			value, _ = strconv.ParseFloat(written, 64)
		}
		for word := range strings.SplitSeq(spellings, "/") {
			l.numbers[word] = value
		}
	}
	delete(l.numbers, "-")
	return l
}

// Of returns English for a code that is not known.
func Of(code string) *Locale {
	return All()[max(0, slices.IndexFunc(All(), func(l *Locale) bool { return l.Code == code }))]
}

// Nouns returns the forms of a unit's name.
func (l *Locale) Nouns(unit string) (nouns []string) {
	for _, form := range l.nouns[unit] {
		nouns = append(nouns, strings.Trim(form, "#. "))
	}
	return nouns
}

func scriptOf(r rune) *unicode.RangeTable {
	if unicode.Is(unicode.Katakana, r) {
		return unicode.Hiragana
	}
	for _, script := range []*unicode.RangeTable{
		unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Arabic, unicode.Hebrew, unicode.Devanagari,
		unicode.Bengali, unicode.Tamil, unicode.Thai, unicode.Hangul, unicode.Hiragana, unicode.Han,
	} {
		if unicode.Is(script, r) {
			return script
		}
	}
	return nil
}

// mainScript favours the others over Latin, in which every language has its commands and names.
func mainScript(s string) *unicode.RangeTable {
	const otherWeight = 5
	letters := map[*unicode.RangeTable]int{}
	main := unicode.Latin
	for _, r := range s {
		script := scriptOf(r)
		if script == unicode.Latin {
			letters[script]++
		} else if script != nil {
			letters[script] += otherWeight
		}
		if letters[script] > letters[main] {
			main = script
		}
	}
	if main == unicode.Han && letters[unicode.Hiragana] > 0 {
		return unicode.Hiragana
	}
	return main
}

// Detect goes by a text's script, and then by its common words. The expected language wins a tie.
func Detect(s, expected string) *Locale {
	script := mainScript(s)
	scores := map[*Locale]float64{Of(expected): 0.3}
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) }) {
		having := byCommonWord()[word]
		for _, l := range having {
			scores[l] += 1 / float64(len(having))
		}
	}
	var best *Locale
	for _, l := range All() {
		if l.script == script && (best == nil || scores[l] > scores[best]) {
			best = l
		}
	}
	return best
}

var byCommonWord = sync.OnceValue(func() map[string][]*Locale {
	having := map[string][]*Locale{}
	for _, l := range All() {
		for _, word := range l.common {
			having[word] = append(having[word], l)
		}
	}
	return having
})
