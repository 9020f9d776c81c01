package guard

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// figure is a number as a text states it.
type figure struct {
	unit
	// value is in bytes or seconds where it has such a unit, and written is the bare number.
	value, written float64
	// step is the size of its last digit.
	step float64
	text string
	// from and to are its tokens.
	from, to int
	// inWords is set for "two", and isOption for the value of a directive.
	inWords, isOption, hedged bool
	// isChange is for "50% more".
	isChange bool
	// bound is 1 for "over", and -1 for "under".
	bound int
	roles role
	// about are the resources that a share can be of.
	about []unit
	// fact is set for a fact's figure, and note counts from 1 for a note's. isOld is for a line that a note replaces.
	fact  *Fact
	note  int
	isOld bool
}

// figuresIn reads a sentence's figures, and what it says of each.
func figuresIn(r tokenList) (found []figure) {
	for i := 0; i < len(r); i++ {
		read := optionFigures(r, i)
		if f, ok := r.number(i); ok {
			read = []figure{r.withUnit(f)}
		} else if f, ok := r.fraction(i); ok {
			read = []figure{f}
		}
		for _, f := range read {
			i = f.to - 1
			if last := len(found) - 1; last >= 0 && r.continues(found[last], f) {
				found[last].value += f.value
				found[last].step = f.step
				found[last].to = f.to
				continue
			}
			found = append(found, f)
		}
	}
	for i := len(found) - 1; i >= 0; i-- {
		f := &found[i]
		if i+1 < len(found) && f.unit == plain && found[i+1].written > 0 && r.joins(*f, found[i+1]) {
			f.takeUnit(found[i+1])
		}
		f.text = cmp.Or(f.text, strings.Join(r[f.from:f.to], " "))
		r.hedge(f)
	}
	for i := 1; i < len(found); i++ {
		if r.contrasts(found[i-1], found[i]) {
			found[i].takeUnit(found[i-1])
		}
	}
	r.assignRoles(found)
	return found
}

func (f *figure) takeUnit(from figure) {
	scale := from.value / from.written
	f.unit = from.unit
	f.value *= scale
	f.step *= scale
}

// contrasts is true of the 16 in "1 core, not 16".
func (r tokenList) contrasts(first, second figure) bool {
	between := strings.ToLower(strings.Join(r[first.to:max(first.to, second.from)], " "))
	hasUnit := first.written > 0 && first.unit != jobID && first.unit != line
	return hasUnit && second.unit == plain && slices.Contains([]string{", not", "instead of", "rather than", "statt"}, between)
}

// continues is true of the "3 min" after "5 h".
func (r tokenList) continues(first, second figure) bool {
	adjacent := second.from == first.to || second.from == first.to+1 && text.InList(r.at(first.to), " and und et y ")
	bothDurations := first.unit == duration && second.unit == duration
	return adjacent && bothDurations && second.value < first.step && !first.isOption
}

// joins is true where two numbers share a unit, as in "1 of 16 cores".
func (r tokenList) joins(first, second figure) bool {
	for _, word := range r[first.to:max(second.from, first.to)] {
		word = strings.ToLower(word)
		if !text.InList(word, " of out to or / – - → > von sur de ") && !text.InList(word, determiners) {
			return false
		}
	}
	return second.unit != jobID && second.unit != line && second.unit != literal
}

var (
	thousands = text.Pattern(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	// No figure of ours has three decimals.
	dottedThousands = text.Pattern(`^[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`)
	taskID          = text.Pattern(`^\d+[_\[]`)
)

func (r tokenList) number(i int) (figure, bool) {
	token, inWords := strings.CutPrefix(strings.TrimSuffix(r[i], "-"), wordMark)
	f := figure{from: i, to: i + 1, step: 1, inWords: inWords}
	switch {
	case token == "" || !isDigit(token[0]):
		return r.numberInWords(i)
	case taskID().MatchString(token):
		f.unit, f.text = jobID, token
	case strings.Contains(token, ":"):
		seconds, _ := directive.SlurmTime(token)
		f.unit = duration
		f.value = float64(seconds)
		f.text = token
	default:
		digits := strings.ReplaceAll(token, ",", ".")
		if thousands().MatchString(token) {
			digits = strings.ReplaceAll(token, ",", "")
		} else if dottedThousands().MatchString(token) {
			digits = strings.NewReplacer(".", "", ",", ".").Replace(token)
		}
		_, decimals, _ := strings.Cut(digits, ".")
		value, err := strconv.ParseFloat(digits, 64)
		f.value = value
		f.written = value
		f.step = math.Pow10(-len(decimals))
		if err != nil {
			f.unit, f.text = literal, token
		}
	}
	return f, true
}

func (r tokenList) numberInWords(i int) (figure, bool) {
	f := figure{from: i, to: i, step: 1, inWords: true}
	for ; ; f.to++ {
		n, ok := numberWords()[r.at(f.to)]
		switch {
		case !ok, f.to > i && n < 100 && (f.value < 20 || n > f.value):
			_, isFraction := fractions[r.at(f.to)]
			f.written = f.value
			return f, f.to > i && !isFraction
		case n >= 100:
			f.value = max(f.value, 1) * n
		default:
			f.value += n
		}
	}
}

func (r tokenList) fraction(i int) (figure, bool) {
	const tolerance = 10
	f := figure{unit: percent, from: i, to: i + 1, step: tolerance, hedged: true, inWords: true}
	parts, isFraction := fractions[r.at(i)]
	switch next := r.at(i + 1); {
	case r.at(i) == "twice":
		f.unit = ratio
		f.value = 2
		f.step = 0
		return f, next == "as" || next == "what" || text.InList(next, determiners)
	case r.at(i) == "half" && text.InList(next, " a an "):
		unitInfo := units()[r.at(i+2)]
		return figure{unit: duration, value: unitInfo.scale / 2, from: i, to: i + 3, hedged: true}, unitInfo.unit == duration
	case !isFraction, next != "of" && next != "" && next != "," && !text.InList(next, determiners):
		return f, false
	}
	if text.InList(r.at(i-1), " a one two three four nine ") {
		f.from--
	}
	f.value = 100 * max(numberWords()[r.at(i-1)], 1) / parts
	return f, true
}

func (r tokenList) withUnit(f figure) figure {
	if f.unit != plain {
		return f
	}
	at := f.to
	if text.InList(r.at(at), betweenNumberAndUnit) {
		at++
	}
	unitInfo, known := units()[r.at(at)]
	switch next := units()[r.at(at+1)]; {
	case r.raw(at) == "M":
		unitInfo = units()["mib"]
	case text.InList(r.at(at), " per pour por ") && text.InList(r.at(at+1), " cent ciento "):
		unitInfo = scaled{percent, 1}
		known = true
		at++
	case next == scaled{duration, 3600} && (unitInfo.unit == cores || unitInfo.unit == memory || unitInfo.unit == gpus):
		unitInfo = scaled{map[unit]unit{cores: coreHours, memory: sizeHours, gpus: gpuHours}[unitInfo.unit], 1}
		at++
	case unitInfo.unit == duration && r.namesCores(at+1) && r.at(at+1) != "cpu":
		unitInfo = scaled{coreHours, 1}
		at++
	}
	before := r.at(f.from - 1)
	if text.InList(before, " # : id ") {
		before = r.at(f.from - 2)
	}
	switch {
	case !f.inWords && !known && text.InList(before, " line lines zeile ligne línea "):
		f.unit = line
	case !f.inWords && !known && text.InList(before, " job jobs jobid trabajo ") && f.step == 1 && r.at(f.to) != "of":
		f.unit, f.text = jobID, r[f.from]
	case !f.inWords && text.InList(r.raw(f.from-1), " GPU code ") && r.at(f.from-2) != "per":
		// The word after "GPU 0" or "exit code 1" is not its unit.
	case known:
		f.unit = unitInfo.unit
		f.value *= unitInfo.scale
		f.step *= unitInfo.scale
		f.to = at + 1
	case r.at(f.from-1) == ":" && units()[before].unit == cores:
		f.unit = cores
	}
	return f
}

// namesCores is true of "cores" and of "de núcleo", which turn the hours before them into core-hours.
func (r tokenList) namesCores(i int) bool {
	return units()[r.at(i)].unit == cores || r.at(i) == "de" && units()[r.at(i+1)].unit == cores
}

func (r tokenList) hedge(f *figure) {
	f.isChange = f.unit == percent && text.InList(r.at(f.to), " more less fewer longer shorter smaller larger headroom margin mehr weniger ")
	before := r.at(f.from - 1)
	if before == "than" {
		before = r.at(f.from - 2)
	}
	switch {
	case text.InList(before, hedges):
		f.hedged = true
	case text.InList(before, " over above more exceeded > über "):
		f.bound = 1
	case text.InList(before, " under below less fewer < unter "):
		f.bound = -1
	}
}

// states reports whether the figure is a fair way to write a value.
func (f figure) states(value float64) bool {
	const maxRoundingError, maxHedgedError, maxBoundError = 0.12, 0.2, 0.4
	off := math.Abs(f.value - value)
	switch {
	case off <= 1e-9*value:
		return true
	case f.isOption || f.unit == line || (f.unit == jobCount || f.unit == tasks) && !f.hedged:
		return false
	case f.bound != 0 && (value-f.value)*float64(f.bound) > 0 && off <= maxBoundError*max(value, f.value):
		return true
	case f.hedged && off <= maxHedgedError*value && (f.unit != percent || off <= 5):
		return true
	}
	// "1 core" is fair for 1.3, but "1 day" is not for 13 hours.
	return off <= f.step/2 && (off <= maxRoundingError*value || f.unit == cores || f.unit == percent)
}
