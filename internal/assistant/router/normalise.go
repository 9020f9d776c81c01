package router

import (
	"strings"

	"jobcoach/internal/text"
)

// keywords are what typos are corrected to, and similar words that must stay as they are.
var keywords = strings.Fields(`efficient efficiency inefficient utilization memory pending waiting wasting wasted stopped killed cancelled restarted requeued
	request requested requests recommend partition partitions script scripts report summary summarize monthly walltime runtime maximum running warning writing
	working started starting skipped filled called resources mistakes limits submit submitted cluster testing casting pasting sending ending spending wanting`)

var longWord = text.Pattern(`\b[a-z]{6,}\b`)

// normalise lower-cases a question and corrects its typos.
func normalise(question string) string {
	question = strings.Join(strings.Fields(strings.NewReplacer("’", "", "'", "").Replace(strings.ToLower(question))), " ")
	return longWord().ReplaceAllStringFunc(question, func(word string) string {
		if near, ok := text.Nearest(word, keywords); ok && near[0] == word[0] && (len(word) > 8 || sameLetters(word, near)) {
			return near
		}
		return word
	})
}

// sameLetters is true where letters were swapped, doubled or dropped, but none was changed.
func sameLetters(a, b string) bool {
	return len(a) <= len(b)+1 && len(b) <= len(a)+1 && strings.Trim(a, b) == ""
}
