package router

import (
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// nameMark stands in a question's text for a job's name, which may be a word such as "crash" or "stats".
const nameMark = "xname"

const (
	// neverNames cannot be told from the sentence around them.
	neverNames = " my the a an this that last next job jobs run runs it is of to in on and i sh py "
	// jobNouns follow a name.
	jobNouns = " job jobs run runs array arrays rule process step stage task tasks workload script pipeline one ones thing "
	// nameLeads come before a name.
	nameLeads = " named called rule process workload was is did does has about for of and vs versus with than compare why "
)

// token is a word of a question, and where it stands.
type token struct {
	word       string
	start, end int
}

var wordPattern = text.Pattern(`[\pL\pN]+`)

func tokensOf(lower string) (tokens []token) {
	for _, at := range wordPattern().FindAllStringIndex(lower, -1) {
		tokens = append(tokens, token{lower[at[0]:at[1]], at[0], at[1]})
	}
	return tokens
}

// mentionsIn returns the names in a question, and the question with nameMark in their place.
func (n *Names) mentionsIn(lower string) (names []string, rest string) {
	const maxNames = 4
	tokens := tokensOf(lower)
	var marked strings.Builder
	copied := 0
	for i := 0; i < len(tokens) && len(names) < maxNames; {
		name, length := n.mentionAt(lower, tokens, i)
		if length == 0 {
			i++
			continue
		}
		names = n.join(names, name)
		marked.WriteString(lower[copied:tokens[i].start] + nameMark)
		copied = tokens[i+length-1].end
		i += length
	}
	return names, marked.String() + lower[copied:]
}

// join makes one name of "the markdup step of rnaseq", and two of "align and assemble".
func (n *Names) join(names []string, name string) []string {
	for i, earlier := range names {
		switch both := earlier + " " + name; {
		case earlier == name:
			return names
		case n.closest(wordsOf(both)) != NoMatch:
			names[i] = both
			return names
		}
	}
	return append(names, name)
}

// mentionAt returns the longest name that begins at a token, and its number of tokens.
func (n *Names) mentionAt(lower string, tokens []token, at int) (name string, length int) {
	const maxWords = 12
	for length = min(maxWords, len(tokens)-at); length > 1; length-- {
		var words []string
		for _, t := range tokens[at : at+length] {
			words = append(words, t.word)
		}
		written := lower[tokens[at].start:tokens[at+length-1].end]
		isPhrase := strings.Contains(written, " ") && !slices.ContainsFunc(words, func(word string) bool { return !isOrdinary(word) })
		if n.whole[strings.Join(words, "")] && !isPhrase {
			return written, length
		}
	}
	// As in "fine-tuning" and "mark duplicates".
	if at+1 < len(tokens) && !isOrdinary(tokens[at+1].word) && !n.parts[tokens[at].word] {
		if name := n.spanning(tokens[at].word, tokens[at+1].word); name != "" {
			return name, 2
		}
	}
	if word := n.wordAt(tokens, at); word != "" {
		return word, 1
	}
	return "", 0
}

func (n *Names) wordAt(tokens []token, at int) string {
	word := tokens[at].word
	isBefore := func(list string) bool { return at+1 < len(tokens) && text.InList(tokens[at+1].word, list) }
	isAfter := func(list string) bool {
		return at == 0 && len(tokens) == 1 || at > 0 && text.InList(tokens[at-1].word, list)
	}
	isKnown := n.whole[word] || n.parts[word]
	switch {
	case text.InList(word, neverNames) || strings.Trim(word, "0123456789") == "":
	case n.whole[word] && (!isOrdinary(word) || isBefore(jobNouns) || isAfter(nameLeads)):
		return word
	case isKnown && len(word) > 2 && !isOrdinary(word):
		return word
	case isKnown && isBefore(jobNouns) && !isOrdinary(word):
		return word
	case !isKnown && !isEveryday(word):
		return n.near(word)
	}
	return ""
}

var clusterMention = text.Pattern(`\b(?:on|at|from) (?:the )?(?:cluster )?([\w.-]+)(?: cluster)?|\b([\w.-]+) cluster\b`)

// clusterIn returns one of the user's several clusters that a question names, and its other words.
func (n *Names) clusterIn(lower string) (cluster, rest string) {
	for _, m := range clusterMention().FindAllStringSubmatch(lower, -1) {
		if name := n.clusters[m[1]+m[2]]; name != "" && len(n.clusters) > 1 {
			return name, strings.Replace(lower, m[0], "", 1)
		}
	}
	return "", lower
}

const anyName = `["“` + "`" + `]?(\pL[\pL\pN_.+-]*[\pL\pN])["”` + "`" + `]?`

var (
	sureName = text.Pattern(`\b(?:jobs?|runs?|array|rule|one) (?:named|called) ` + anyName +
		`|\bwhy (?:did|does|was|is|has|were) (?:job )?` + anyName + ` (?:get |being |been |still |keep )?(?:die|dy|fail|crash|kill|stop|cancel|pending|waiting|stuck|run out|time out)` +
		`|\b(?:how (?:efficient|wasteful|good) (?:was|is|were)|what happened to|what went wrong (?:with|in)) (?:job )?` + anyName + `[ ?!.]*$`)
	likelyName = text.Pattern(`\b(?:my|the|our) (?:last |latest |\d+ )?` + anyName + ` (?:jobs?|runs?|array|rule)\b`)
)

// unknownName returns a word that stands where a job's name would. The known ones have been taken out.
func unknownName(rest string) (name string, isSure bool) {
	isName := func(word string) bool { return word != "" && !strings.Contains(word, nameMark) && !isEveryday(word) }
	if m := sureName().FindStringSubmatch(rest); m != nil && isName(m[1]+m[2]+m[3]) {
		return m[1] + m[2] + m[3], true
	}
	if m := likelyName().FindStringSubmatch(rest); m != nil && isName(m[1]) {
		return m[1], false
	}
	return "", false
}
