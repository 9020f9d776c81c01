package guard

import (
	"cmp"
	"math"
	"slices"
	"strings"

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
	isCount := f.unit == jobCount || f.unit == tasks
	switch {
	case off <= 1e-9*value:
		return true
	case f.isOption || f.unit == line || isCount && !f.hedged:
		return false
	case f.bound != 0 && (value-f.value)*float64(f.bound) > 0 && off <= maxBoundError*max(value, f.value):
		return true
	case f.bound != 0 && f.unit == percent && f.inWords && (value-f.value)*float64(f.bound) > 0:
		return true // "Under half" is true of any smaller share.
	case f.hedged && off <= maxHedgedError*value && (f.unit != percent || off <= 5):
		return true
	}
	// "1 core" is fair for 1.3, but "1 day" is not for 13 hours.
	return off <= f.step/2 && (off <= maxRoundingError*value || f.unit == cores || f.unit == percent)
}

// mayBeTimeOfDay is true of 14:27, which is never rounded.
func (f figure) mayBeTimeOfDay() bool {
	return f.unit == duration && !f.isOption && strings.Count(f.text, ":") == 1
}
