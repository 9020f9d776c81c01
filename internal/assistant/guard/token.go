package guard

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"jobcoach/internal/text"
)

// normalised writes digits and letters in their plain forms.
func normalised(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '’':
			return '\''
		case r == '٫':
			return '.'
		case r == '٬':
			return ','
		case r == '٪':
			return '%'
		case r == '‐' || r == '−':
			return '-'
		case r > unicode.MaxASCII && unicode.IsDigit(r):
			// Each script's digits stand in a row from its zero.
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		}
		return r
	}, norm.NFKC.String(s))
}

var (
	sentenceEnd = text.Pattern(`[.!?;]+(?:\s+|$)|[\n。।]`)
	listMarker  = text.Pattern(`(?m)^[ \t#*]*(?:[Ss]tep )?\d{1,2}[.):][* ]`)
	gluedUnits  = text.Pattern(`(\d(?:d|h|m|min))(\d)`)
	tokenForm   = text.Pattern(`\x{F8FF}\d+|--?[A-Za-z][\w-]*(?:=(?:[^\s,)"'\p{Han}\p{Hiragana}\p{Hangul}、]|,\w)*)?` +
		`|\d{4}-\d\d(?:-\d\d)?\b|(?:\d+-)?\d+:\d\d(?::\d\d)?|\d+(?:_\d+|\[\d*\])|\d+(?:[.,]\d+)*-?` +
		`|[\p{Latin}_$][\p{Latin}\w${}]*(?:[-./'+][\p{Latin}\w]+)*(?:=[^\s,)"']+)?|(?:\p{Cyrillic}'|[^\PL\p{Latin}]|\pM)+|\S`)
	withoutEmphasis = strings.NewReplacer("*", "", "`", "", "e.g.", "say", "z. B.", "etwa", "z.B.", "etwa", "p. ex.", "comme", "p. ej.", "como", "approx.", "about", " ca.", " about", " vs.", " vs", "Std.", "Std", "Min.", "Min")
)

// sentences splits a text without links into lists of words, numbers, options and marks.
func sentences(s string) (all [][]string) {
	s = withoutEmphasis.Replace(listMarker().ReplaceAllString(s, ""))
	s = gluedUnits().ReplaceAllString(gluedUnits().ReplaceAllString(s, "$1 $2"), "$1 $2")
	for _, sentence := range sentenceEnd().Split(s, -1) {
		var tokens []string
		for _, token := range tokenForm().FindAllString(sentence, -1) {
			if token[0] != '-' && !strings.ContainsAny(token, "0123456789=./") {
				tokens = append(tokens, strings.FieldsFunc(token, func(r rune) bool { return r == '-' })...)
			} else {
				tokens = append(tokens, token)
			}
		}
		all = append(all, tokens)
	}
	return all
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// tokenList is a sentence's tokens. An index out of range reads as "".
type tokenList []string

func (r tokenList) raw(i int) string {
	if i < 0 || i >= len(r) {
		return ""
	}
	return r[i]
}

func (r tokenList) at(i int) string { return strings.ToLower(r.raw(i)) }
