package locale

import "jobcoach/internal/text"

// Parts splits a number word such as "vierundsechzig" or "六十四" into its values. It returns nil
// for any other word, and a single 0 for one that only joins two numbers.
func (l *Locale) Parts(word string) []float64 {
	const maxBytes = 60
	if value, isNumber := l.numbers[word]; isNumber {
		return []float64{value}
	}
	if word == "" || len(word) > maxBytes || l.Code == "en" {
		return nil
	}
	// parts[i] are those of the word's first i bytes.
	parts := map[int][]float64{0: {}}
	for end := 1; end <= len(word); end++ {
		for start := range end {
			value, isNumber := l.numbers[word[start:end]]
			if before := parts[start]; before != nil && isNumber && parts[end] == nil {
				parts[end] = append(before[:len(before):len(before)], value)
			}
		}
	}
	return parts[len(word)]
}

// teen stands in the table for a word that adds ten to the one before it.
const teen = 10.5

// Value adds up a number's parts.
func (l *Locale) Value(parts []float64) float64 {
	var total, group, last float64
	// These write sixty as six tens.
	countsTens := text.InList(l.Code, " zh ja th vi id ")
	for _, n := range parts {
		switch {
		case n == teen:
			group += 10
		case n >= 1000:
			total += max(group, 1) * n
			group = 0
		case n == 100:
			group = max(group, 1) * n
		case n == 10 && countsTens && last > 0 && last < 10, n == 20 && last == 4 && l.Code == "fr":
			group += last*n - last
		default:
			group += n
		}
		last = n
	}
	return total + group
}
