package guard

import (
	"math"
	"strconv"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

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
	case r.at(i) == "an" && r.at(i+1) == "hour" && r.at(i-1) == "for":
		return figure{unit: duration, value: 3600, written: 1, step: 3600, from: i, to: i + 2, inWords: true}, true
	case r.at(i) == "half" && text.InList(next, " a an "):
		unitInfo := units()[r.at(i+2)]
		return figure{unit: duration, value: unitInfo.scale / 2, from: i, to: i + 3, hedged: true}, unitInfo.unit == duration
	case next == "," && !text.InList(r.at(i-1), " a one two three four nine ") && r.at(i) != "half":
		return f, false // An ordinal, as in "Third, ask for less".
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
	isBare := !f.inWords && !known
	switch {
	case isBare && text.InList(before, " line lines zeile ligne línea "), !f.inWords && r.at(f.from-1) == "line":
		// The word after "line 8" is a verb, as in "line 8 runs".
		f.unit = line
	case isBare && text.InList(before, " job jobs jobid trabajo ") && f.step == 1 && r.at(f.to) != "of":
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
