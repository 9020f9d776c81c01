package docsearch

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"jobcoach/internal/text"
)

const (
	maxQuestion = 2000 // Characters; the rest is not searched.
	maxTerms    = 32

	// minCoverage is the share of a question's weight that a passage must hold.
	minCoverage, minRuleCoverage = 0.5, 0.65
	// minTitledCoverage is enough where the title has two of the question's words.
	minTitledCoverage = 0.35
	// bodyWeight is what a word counts for where only the text has it, and not the title.
	bodyWeight = 0.7
	// siteBonus lets a site's page win over ours, which cannot know its rules.
	siteBonus = 1.25
	// nearBest is how close to the best a further passage must score.
	nearBest = 0.75
)

type match struct {
	id     int
	weight float64 // Of the question's words that it holds.
	// terms counts the question's words that it holds, and titleTerms the telling ones in its title.
	terms, titleTerms int
	bm25              float64
	score             float64
}

// Search returns the best passages first, and none if the pages do not seem to
// hold the answer. Any text is a safe question.
func (x *Index) Search(question string, limit int) []Passage {
	defer runtime.KeepAlive(x)
	question = text.Clip(question, maxQuestion)
	ids := x.namedRules(question)
	if len(ids) == 0 {
		ids = x.rank(question)
	}
	var found []Passage
	for _, id := range ids {
		p := x.entries[id].Passage
		// A site may keep both a page's source and its HTML.
		if len(found) < limit && !slices.ContainsFunc(found, func(other Passage) bool { return other.Text == p.Text }) {
			found = append(found, p)
		}
	}
	return found
}

// IsTopic reports whether a heading of the site's pages or of the guide has a word, in any form.
func (x *Index) IsTopic(word string) bool {
	defer runtime.KeepAlive(x)
	isInHeading := func(hit match) bool { return hit.weight == 1 && x.entries[hit.id].origin != fromRule }
	return slices.ContainsFunc(terms(word), func(term string) bool { return slices.ContainsFunc(x.lookUp(term), isInHeading) })
}

func (x *Index) namedRules(question string) (ids []int) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(question), func(r rune) bool { return !unicode.IsLetter(r) && r != '-' && r != '_' }) {
		if id, ok := x.rules[strings.Trim(strings.ReplaceAll(word, "_", "-"), "-")]; ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// rank goes by the share of the question that a passage holds, with rare words
// weighing most. BM25 alone would always name a winner, so it only breaks ties.
func (x *Index) rank(question string) []int {
	matches := map[int]*match{}
	total := 0.0
	topical := false
	for _, term := range terms(question) {
		hits := x.lookUp(term)
		if len(hits) == 0 && len(term) >= 5 {
			if corrected, ok := text.Nearest(term, x.headings); ok && corrected[0] == term[0] {
				hits = x.lookUp(corrected)
			}
		}
		weight := math.Log(1 + float64(len(x.entries))/float64(len(hits)+2))
		if text.InList(term, genericWords) {
			weight = min(weight, 0.7)
		} else {
			topical = true
		}
		total += weight
		for _, hit := range hits {
			if matches[hit.id] == nil {
				matches[hit.id] = &match{id: hit.id}
			}
			matches[hit.id].weight += weight * hit.weight
			matches[hit.id].terms++
			if hit.weight == 1 && !text.InList(term, genericWords) {
				matches[hit.id].titleTerms++
			}
			matches[hit.id].bm25 += hit.bm25
		}
	}
	if !topical {
		return nil
	}
	return x.best(matches, total, tokenize(question))
}

func (x *Index) best(matches map[int]*match, total float64, asked []string) (ids []int) {
	var candidates []*match
	for _, m := range matches {
		e := x.entries[m.id]
		// The rules' pages are many, so one of them shares a word with almost any question.
		isChanceRule := e.origin == fromRule && (m.terms < 2 || m.weight < minRuleCoverage*total)
		isNamedByTitle := m.titleTerms >= 2 && m.weight >= minTitledCoverage*total
		if m.weight < minCoverage*total && !isNamedByTitle || isChanceRule {
			continue
		}
		m.score = m.weight/total + 0.1*m.bm25/(m.bm25+total) + 0.15*titleOverlap(e.Title, asked)
		switch e.origin {
		case fromSite:
			m.score *= siteBonus
		case fromRule:
			// A rule is about one mistake; the guide answers the general question.
			m.score /= siteBonus
		}
		candidates = append(candidates, m)
	}
	slices.SortFunc(candidates, func(a, b *match) int { return cmp.Or(cmp.Compare(b.score, a.score), a.id-b.id) })
	for _, m := range candidates {
		if m.score >= nearBest*candidates[0].score {
			ids = append(ids, m.id)
		}
	}
	return ids
}

// titleOverlap is the share of a title's words, fillers too, that begin a word of the
// question or are begun by one. It tells "how much memory" from "memory".
func titleOverlap(title string, asked []string) float64 {
	all := tokenize(title)
	matched := 0
	for _, word := range all {
		if slices.ContainsFunc(asked, func(a string) bool {
			return a == word || min(len(a), len(word)) > 3 && (strings.HasPrefix(a, word) || strings.HasPrefix(word, a))
		}) {
			matched++
		}
	}
	return float64(matched) / float64(max(len(all), 1))
}

// terms are a question's distinct words, less fillers and bare numbers.
func terms(question string) (list []string) {
	for _, word := range tokenize(question) {
		known := func(term string) bool { return term == word || slices.Contains(synonyms()[term], word) }
		if len(list) < maxTerms && !stopWords()[word] && !unicode.IsDigit([]rune(word)[0]) && !slices.ContainsFunc(list, known) {
			list = append(list, word)
		}
	}
	return list
}

// lookUp finds a word or its synonyms. A word holds only letters and digits, so
// in quotes it cannot be taken for the index's query language.
func (x *Index) lookUp(word string) (hits []match) {
	query := `"` + strings.Join(append([]string{word}, synonyms()[word]...), `" OR "`) + `"`
	rows, err := x.db.Query(`SELECT rowid, -bm25(passages, 3, 1), bm25(passages, 1, 0) < 0 FROM passages WHERE passages MATCH ?`, query)
	if err != nil {
		return nil
	}
	defer rows.Close()
	for rows.Next() {
		hit := match{weight: bodyWeight}
		inTitle := false
		if rows.Scan(&hit.id, &hit.bm25, &inTitle) != nil {
			return nil
		}
		if inTitle {
			hit.weight = 1
		}
		hits = append(hits, hit)
	}
	if rows.Err() != nil {
		return nil
	}
	return hits
}
