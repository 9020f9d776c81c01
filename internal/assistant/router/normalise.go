package router

import (
	"strings"

	"jobcoach/internal/text"
)

// keywords are what typos are corrected to, and similar words that must stay as they are.
var keywords = strings.Fields(`efficient efficiency inefficient utilization memory pending waiting wasting wasted stopped killed cancelled restarted requeued
	request requested requests recommend partition partitions script scripts report summary summarize monthly walltime runtime maximum running warning writing
	working started starting skipped filled called resources mistakes limits submit submitted cluster testing casting pasting sending ending spending wanting
	failed failing failure crashed compare compute maintenance fairshare previous pipeline expensive longest happened usually convert snakemake nextflow`)

var longWord = text.Pattern(`\b[a-z]{5,}\b`)

var german = text.Pattern(` (?:mein(?:e[mnrs]?)?|ich|wie|warum|welche[mnrs]?|nicht|ist|sind) `)

var shorthand = strings.NewReplacer(" y ", " why ", " wat ", " what ", " wht ", " what ", " u ", " you ", " prev ", " previous ", " b4 ", " before ", " abt ", " about ", " wats ", " whats ")

// lower has a question in lower case, without apostrophes and shorthand.
func lower(question string) string {
	words := strings.Fields(strings.NewReplacer("’", "", "'", "").Replace(strings.ToLower(question)))
	spaced := " " + strings.Join(words, " ") + " "
	if german().MatchString(spaced) {
		spaced = strings.ReplaceAll(spaced, " die ", " the ") // No job died.
	}
	return strings.TrimSpace(shorthand.Replace(spaced))
}

func correctTypos(question string) string {
	return longWord().ReplaceAllStringFunc(question, func(word string) string {
		if near, ok := text.Nearest(word, keywords); ok && isSlip(word, near) {
			return near
		}
		return word
	})
}

func isSlip(word, keyword string) bool {
	// A long word may have a wrong letter, but "spreading" is no slip for "spending".
	isLongAndAlike := len(word) > 8 && word[:3] == keyword[:3]
	return keyword[0] == word[0] && (isLongAndAlike || sameLetters(word, keyword)) && !isEveryday(word)
}

// sameLetters is true where letters were swapped, doubled or dropped, but none was changed.
func sameLetters(a, b string) bool {
	return len(a) <= len(b)+1 && len(b) <= len(a)+1 && strings.Trim(a, b) == ""
}
