package locale

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"jobcoach/internal/text"
)

var (
	amount = text.Pattern(`\bline (\d+)|\b(\d[\d,]*(?:\.\d+)?)(%| [KMGT]iB\b(?:-hours?)?| (?:core-hour|GPU-hour|core|job|run|(?:array )?task|node|GPU)s?\b| (?:d|h|min|s)\b)`)
	// The few words of a fact become signs, which need no grammar.
	signs = strings.NewReplacer("over ", "> ", "under ", "< ", "about ", "≈ ", "at least ", "≥ ", "at most ", "≤ ",
		" busy, memory ", ", ", " busy", "", " of ", " / ", "from ", "", " to ", " – ", "unlimited", "∞")
	formNames    = map[plural.Form]string{plural.One: "one", plural.Two: "two", plural.Few: "few", plural.Many: "many"}
	germanDative = text.Pattern(`(?i)\b(?:von|mit|bei|nach|aus|zu|seit|den|\w*(?:seinen|ihren|deinen|allen))(?: (?:nur|etwa|rund|je|angeforderten|reservierten))* \**$`)
	germanPlural = strings.NewReplacer("Kerne", "Kernen", "Tage", "Tagen", "Läufe", "Läufen")
)

// Write gives a computed figure, such as "1,259 core-hours" or "5 h 3 min", this language's units
// and number format. before is the text that leads up to it.
func (l *Locale) Write(figure, before string) string {
	if l.Code == "en" {
		return figure
	}
	if figure == "untouched" {
		figure = "0%"
	}
	written := amount().ReplaceAllStringFunc(signs.Replace(figure), func(found string) string {
		m := amount().FindStringSubmatch(found)
		if m[1] != "" {
			return strings.Replace(l.nouns["line"][0], "#", m[1], 1)
		}
		return l.amount(strings.ReplaceAll(m[2], ",", ""), strings.TrimPrefix(strings.TrimSpace(m[3]), "array "))
	})
	if l.Code == "de" && germanDative().MatchString(before) {
		written = germanPlural.Replace(written)
	}
	return strings.Replace(written, " per node", " / "+strings.Trim(l.nouns["node"][0], "# "), 1)
}

func (l *Locale) amount(digits, unit string) string {
	value, _ := strconv.ParseFloat(digits, 64)
	_, decimals, _ := strings.Cut(digits, ".")
	printer := message.NewPrinter(l.tag)
	if unit == "%" {
		return plainText(printer.Sprint(number.Percent(value/100, number.Scale(len(decimals)))))
	}
	written := plainText(printer.Sprint(number.Decimal(value, number.Scale(len(decimals)))))
	if unit != "s" {
		unit = strings.TrimSuffix(unit, "s")
	}
	forms := l.nouns[unit]
	if forms == nil {
		return written + " " + unit
	}
	fraction, _ := strconv.Atoi(decimals)
	form := plural.Cardinal.MatchPlural(l.tag, int(value)%10_000_000, len(decimals), len(strings.TrimRight(decimals, "0")), fraction, fraction)
	noun := forms[len(forms)-1]
	if i := slices.Index(l.forms, formNames[form]); i >= 0 && i < len(forms) {
		noun = forms[i]
	}
	if strings.Contains(noun, "#") {
		return strings.Replace(noun, "#", written, 1)
	}
	return written + " " + noun
}

// plainText leaves out the marks that a terminal would show escaped.
var plainText = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u200e", "", "\u200f", "", "\u061c", "").Replace
