package diagnose

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
)

// role is what a message says about the end of a job.
type role int

const (
	// fatal ends the program that prints it.
	fatal role = iota
	// generic is fatal too, but the lines around it may name a better cause.
	generic
	// soft is the failure of one command, after which a script often goes on unharmed.
	soft
	// verdict is the scheduler's word.
	verdict
	// echo reports that something else has failed. Its cause counts only if nothing shows more.
	echo
	// retry says that the work which has just failed is tried again.
	retry
	// harmless looks like an error and is none.
	harmless
)

// signature is one message by which a cause is known.
type signature struct {
	// id is stored with a job, so it must stay. Several patterns may share one.
	id    string
	cause job.Cause
	role  role
	// pattern is matched against each line. Its first group that matches is the subject.
	pattern string
	// inWarning says that it counts even on a line that calls itself a warning.
	inWarning bool
	// needsMemory says that a larger request is sure to be the cure.
	needsMemory bool
}

// catalog finds the first signature that matches a line. Trying every pattern on every line would
// take seconds, so a pattern is tried only where the line has a text that it requires.
type catalog struct {
	signatures []signature
	patterns   []func() *regexp.Regexp
	// cues go by their first bytes. uncued are the signatures without any.
	cues   map[[cueLength]byte][]cue
	uncued []int
}

const cueLength = 3

type cue struct {
	text      string
	signature int
}

var builtIn = sync.OnceValue(func() *catalog {
	return newCatalog(slices.Concat(harmlessLines, schedulerSignatures, limitSignatures, softwareSignatures, hardwareSignatures,
		launchSignatures, fileSignatures, crashSignatures, exceptionSignatures, echoSignatures))
})

// siteID names a site's signature by its pattern, which survives a change of order.
func siteID(s site.Signature) string { return "site:" + s.Pattern }

func siteCatalog(added []site.Signature) *catalog {
	var signatures []signature
	for _, s := range added {
		own := signature{id: siteID(s), cause: s.Cause, pattern: s.Pattern, inWarning: true}
		if s.Harmless {
			own.role = harmless
		}
		signatures = append(signatures, own)
	}
	return newCatalog(signatures)
}

func newCatalog(signatures []signature) *catalog {
	c := &catalog{signatures: signatures, cues: map[[cueLength]byte][]cue{}}
	for i, s := range signatures {
		c.patterns = append(c.patterns, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(s.pattern) }))
		parsed, err := syntax.Parse(s.pattern, syntax.Perl)
		if err != nil {
			continue // A site's file is checked when it is read.
		}
		required := requiredTexts(parsed)
		if required == nil {
			c.uncued = append(c.uncued, i)
		}
		for _, text := range required {
			key := [cueLength]byte([]byte(text))
			c.cues[key] = append(c.cues[key], cue{text, i})
		}
	}
	return c
}

// requiredTexts returns texts in lower case, of which any match has one. It is nil if there are none.
func requiredTexts(re *syntax.Regexp) (texts []string) {
	switch re.Op {
	case syntax.OpLiteral:
		if text := strings.ToLower(string(re.Rune)); len(text) >= cueLength {
			return []string{text}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return requiredTexts(re.Sub[0])
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			some := requiredTexts(sub)
			if some == nil {
				return nil
			}
			texts = append(texts, some...)
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if some := requiredTexts(sub); shortest(some) > shortest(texts) {
				texts = some
			}
		}
	}
	return texts
}

func shortest(texts []string) (length int) {
	for i, text := range texts {
		if i == 0 || len(text) < length {
			length = len(text)
		}
	}
	return length
}

// candidates returns the signatures that may match a line, in order.
func (c *catalog) candidates(body string) []int {
	candidates := slices.Clone(c.uncued)
	lower := strings.ToLower(body)
	for at := 0; at+cueLength <= len(lower) && len(c.cues) > 0; at++ {
		for _, cue := range c.cues[[cueLength]byte{lower[at], lower[at+1], lower[at+2]}] {
			if strings.HasPrefix(lower[at:], cue.text) {
				candidates = append(candidates, cue.signature)
			}
		}
	}
	slices.Sort(candidates)
	return slices.Compact(candidates)
}

func (c *catalog) countCandidates(body string) int { return len(c.candidates(body)) - len(c.uncued) }

// match returns nil for a line that no signature has.
func (c *catalog) match(body string) (_ *signature, subject string) {
	for _, i := range c.candidates(body) {
		if groups := c.patterns[i]().FindStringSubmatch(body); groups != nil {
			first := slices.IndexFunc(groups[1:], func(group string) bool { return group != "" })
			if first >= 0 {
				subject = groups[first+1]
			}
			return &c.signatures[i], subject
		}
	}
	return nil, ""
}
