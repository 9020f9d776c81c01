package guard

import (
	"math"
	"strings"
)

// derived returns the simple sums that a writer cannot help doing: "4 times as much", "a quarter of",
// "the other seven cores", and all the tasks that failed.
func derived(f figure, facts []figure) (all []figure) {
	failed := figure{unit: tasks}
	for _, whole := range facts {
		if strings.Contains(whole.fact.Name, "_tasks_") && whole.roles == 0 {
			failed.value += whole.value
			failed.written = failed.value
		}
		for _, part := range facts {
			isPair := whole.unit == part.unit && whole.fact.Job == part.fact.Job && whole.roles&(requested|suggested) != 0
			if isPair && part.roles&^(requested|whole.roles) != 0 && min(part.value, whole.value) > 0 {
				all = append(all, ofPair(f, whole, part)...)
			}
		}
	}
	if failed.value > 0 {
		all = append(all, failed)
	}
	return all
}

func ofPair(f, whole, part figure) []figure {
	const tolerance = 0.12
	switch {
	case f.unit == ratio && part.roles != idle && math.Abs(whole.value/part.value-f.value) <= tolerance*f.value:
		return []figure{{unit: ratio, value: f.value, fact: whole.fact}}
	case f.isChange && part.roles != idle:
		return []figure{
			{unit: percent, value: 100 * math.Abs(part.value/whole.value-1), fact: whole.fact},
			{unit: percent, value: 100 * math.Abs(whole.value/part.value-1), fact: whole.fact},
		}
	case whole.roles != requested:
	case f.unit == percent && f.inWords:
		return []figure{{unit: percent, value: 100 * part.value / whole.value, roles: part.roles, about: whole.about, fact: whole.fact}}
	case part.roles == used && (whole.unit == cores || whole.unit == gpus):
		rest := whole.value - part.value
		return []figure{{unit: whole.unit, value: rest, written: rest, roles: idle, fact: whole.fact}}
	}
	return nil
}

// notedShares returns what "1.9 of 4 GPUs" in a note comes to, for a fraction in words.
func (t *tracer) notedShares(f figure) (all []figure) {
	for i := 1; i < len(t.notes) && f.unit == percent && f.inWords; i++ {
		part, whole := t.notes[i-1], t.notes[i]
		isNext := whole.from > part.to && whole.from-part.to <= 2
		if part.unit == whole.unit && whole.roles == requested && isNext && part.value < whole.value {
			share := figure{unit: percent, value: 100 * part.value / whole.value, roles: used, about: []unit{whole.unit}, note: whole.note}
			rest := share
			rest.value = 100 - share.value
			rest.roles = idle
			all = append(all, share, rest)
		}
	}
	return all
}
