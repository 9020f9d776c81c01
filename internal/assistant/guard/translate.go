package guard

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"jobcoach/internal/assistant/guard/locale"
	"jobcoach/internal/text"
)

// The tracer reads numbers and units in English, so those of other languages are translated first.

const (
	hanNumeral  = `[〇零一二两兩三四五六七八九十百千万萬壹贰叁肆伍陆柒捌玖拾佰仟]+`
	thaiNumeral = `(?:หนึ่ง|เอ็ด|สอง|ยี่|สาม|สี่|ห้า|หก|เจ็ด|แปด|เก้า|สิบ|ร้อย|พัน|หมื่น)+`
	counter     = `(?:个|個の?|つの|台の?|件の?|基の?|块|张|개의?)?`
)

// unspacedUnits are those of languages that put no space after a word. The longer of two comes first.
var unspacedUnits = [][2]string{
	{`核时|核小时|核心小时|コア時間|코어 ?시간|คอร์-ชั่วโมง`, "core hours"}, {`GPU ?(?:小时|時間|시간)`, "GPU hours"}, {`GiB ?(?:小时|時間|시간)`, "GiB hours"},
	{`(?:CPU ?)?(?:核心|核|コア|코어)|คอร์`, "cores"}, {`小时|小時|時間|시간|ชั่วโมง`, "hours"}, {`分钟|分鐘|分間|분|นาที`, "minutes"}, {`秒|초|วินาที`, "seconds"},
	{`天|日間|วัน`, "days"}, {`节点|節點|ノード|노드|โหนด`, "nodes"}, {`作业|ジョブ`, "jobs"}, {`任务|タスク`, "tasks"}, {`倍|배|เท่า`, "times"},
	{`パーセント|퍼센트|เปอร์เซ็นต์`, "%"}, {`ギガ`, "GiB"},
}

var (
	unspacedAmount = sync.OnceValue(func() func(string) []string {
		var groups []string
		for _, pair := range unspacedUnits {
			groups = append(groups, "("+pair[0]+")")
		}
		return text.Pattern(`^ ?` + counter + ` ?(?:` + strings.Join(groups, "|") + `|([A-Za-z%]))`)().FindStringSubmatch
	})
	unspacedNumber = text.Pattern(`(百分之)?(\d+(?:[.,]\d+)*|` + hanNumeral + `|` + thaiNumeral + `)`)
	hoursMinutes   = text.Pattern(`(hours +\d+) ?分`)
	perCent        = text.Pattern(`(?i)\b(?:pour cent|por ciento|por cento|per cento)\b`)
	spacedDigits   = text.Pattern(`(^|[^\w.,:-])(\d{1,3}) (\d{3})\b`)
	romanNumeral   = text.Pattern(`^M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})$`)
)

// translated splits a text into sentences whose numbers and units can be read.
func translated(s string, language *locale.Locale) (all [][]string) {
	s = hoursMinutes().ReplaceAllString(spacedOut(perCent().ReplaceAllString(s, "%")), "$1 minutes ")
	if language.Code != "en" {
		s = spacedDigits().ReplaceAllString(s, "$1$2,$3")
	}
	for _, tokens := range sentences(s) {
		if language.Code != "en" {
			tokens = translatedWords(tokens, language)
		}
		for i, token := range tokens {
			isUnit := len(tokenList(tokens).raw(i+1)) > 1 && units()[tokenList(tokens).at(i+1)].unit != plain
			isNumeral := len(token) > 1 || token == "V" || token == "X"
			if isUnit && isNumeral && romanNumeral().MatchString(token) {
				tokens[i] = fmt.Sprint(wordMark, romanValue(token))
			}
		}
		all = append(all, tokens)
	}
	return all
}

func romanValue(numeral string) (total int) {
	values := map[rune]int{'I': 1, 'V': 5, 'X': 10, 'L': 50, 'C': 100, 'D': 500, 'M': 1000}
	last := 0
	for _, letter := range numeral {
		total += values[letter]
		if last < values[letter] {
			total -= 2 * last
		}
		last = values[letter]
	}
	return total
}

// spacedOut rewrites the amounts of Chinese, Japanese, Korean and Thai.
func spacedOut(s string) string {
	var b strings.Builder
	for {
		m := unspacedNumber().FindStringSubmatchIndex(s)
		if m == nil {
			return b.String() + s
		}
		b.WriteString(s[:m[0]])
		number, isShare := s[m[4]:m[5]], m[2] >= 0
		s = s[m[1]:]
		amount := unspacedAmount()(s)
		if !isDigit(number[0]) {
			number = numeralInDigits(number, amount != nil || isShare)
		}
		b.WriteString(number)
		if isShare {
			b.WriteString("% ")
		} else if i := slices.IndexFunc(amount[min(1, len(amount)):], func(group string) bool { return group != "" }); i >= 0 && i < len(unspacedUnits) {
			b.WriteString(" " + unspacedUnits[i][1] + " ")
			s = s[len(amount[0]):]
		} else if i >= 0 && strings.ContainsFunc(amount[0], func(r rune) bool { return r > unicode.MaxASCII }) {
			b.WriteString(" ")
			s = s[len(amount[0])-1:]
		}
	}
}

// numeralInDigits leaves alone what is as often part of a word, unless a unit follows.
func numeralInDigits(numeral string, hasUnit bool) string {
	language := locale.Of("zh")
	if unicode.Is(unicode.Thai, []rune(numeral)[0]) {
		language = locale.Of("th")
	}
	parts := language.Parts(numeral)
	if !hasUnit && (len(parts) == 1 || text.InList(numeral, " 万一 千万 万万 一一 ")) {
		return numeral
	}
	if len(parts) == 0 || len(parts) > 1 && slices.Max(parts) < 10 {
		// It is spelt digit by digit, or is too long to read.
		return " " + strings.NewReplacer(" ", "", "[", "", "]", "").Replace(fmt.Sprint(parts)) + " "
	}
	return fmt.Sprintf(" %s%.0f ", wordMark, language.Value(parts))
}

func translatedWords(r tokenList, language *locale.Locale) (tokens []string) {
	for i := 0; i < len(r); i++ {
		parts := language.Parts(r.at(i))
		if parts == nil || slices.Max(parts) == 0 {
			tokens = append(tokens, translatedUnit(r[i], language)...)
			continue
		}
		for {
			step := 1
			if slices.Equal(language.Parts(r.at(i+1)), []float64{0}) {
				step = 2
			}
			// "Two and three" are two numbers, and "thirty and two" is one.
			next := language.Parts(r.at(i + step))
			if next == nil || slices.Max(next) == 0 || max(slices.Max(parts), slices.Max(next)) < 10 {
				break
			}
			parts = append(parts, next...)
			i += step
		}
		if value := language.Value(parts); value == 1 {
			tokens = append(tokens, r[i]) // It is as often an article.
		} else {
			tokens = append(tokens, fmt.Sprintf("%s%.0f", wordMark, value))
		}
	}
	return tokens
}

func translatedUnit(word string, language *locale.Locale) []string {
	for unit, english := range map[string]string{"core": "cores", "core-hour": "core hours", "GPU-hour": "GPU hours", "node": "nodes", "d": "days", "h": "hours", "min": "minutes", "s": "seconds"} {
		if slices.ContainsFunc(language.Nouns(unit), func(noun string) bool { return strings.EqualFold(noun, word) }) {
			return strings.Fields(english)
		}
	}
	return []string{word}
}

// oddNumeral returns one such as ², ½ or Ⅻ, whose plain form would run into the digits beside it.
func oddNumeral(s string) (rune, bool) {
	for _, r := range s {
		if r != '〇' && unicode.In(r, unicode.No, unicode.Nl) {
			return r, true
		}
	}
	return 0, false
}
