package router

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Names knows what one user's jobs can be called: by their whole name or rule, by words of those, or by a program that they run.
type Names struct {
	labels map[label]*wording
	// whole has each name without its separators, and parts has the words of names and programs.
	whole, parts map[string]bool
	// clusters are by their name in lower case.
	clusters map[string]string
}

// label is all that a job can be called by.
type label struct{ name, title, work string }

type wording struct{ whole, nameWords, programWords []string }

func labelOf(j *job.Job) label { return label{j.Name, j.Title(), j.Work} }

// NewNames reads some jobs.
func NewNames(jobs []*job.Job) *Names {
	n := &Names{labels: map[label]*wording{}, whole: map[string]bool{}, parts: map[string]bool{}, clusters: map[string]string{}}
	for _, j := range jobs {
		n.clusters[strings.ToLower(j.Cluster)] = j.Cluster
		l := labelOf(j)
		if n.labels[l] != nil {
			continue
		}
		w := l.wording()
		n.labels[l] = w
		for _, whole := range w.whole {
			n.whole[whole] = true
		}
		for _, word := range slices.Concat(w.nameWords, w.programWords) {
			n.parts[word] = true
		}
	}
	return n
}

// programsByCommand has those that people do not call by their command.
var programsByCommand = map[string]string{"gmx": "gromacs", "lmp": "lammps", "rscript": "r", "pw": "espresso", "pmemd": "amber", "torchrun": "pytorch"}

func (l label) wording() *wording {
	w := &wording{nameWords: wordsOf(l.title + " " + l.name)}
	for _, name := range []string{l.title, l.name, strings.TrimSuffix(l.name, path.Ext(l.name))} {
		if whole := strings.Join(wordsOf(name), ""); whole != "" {
			w.whole = append(w.whole, whole)
		}
	}
	if job.PipelineOfWork(l.work).Engine != "" {
		return w
	}
	programs, _, _ := strings.Cut(l.work, "#")
	for _, word := range wordsOf(programs) {
		w.programWords = append(w.programWords, word)
		if known := programsByCommand[word]; known != "" {
			w.programWords = append(w.programWords, known)
		}
	}
	return w
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func wordsOf(name string) []string { return strings.FieldsFunc(strings.ToLower(name), isSeparator) }

// Match is how closely a name fits.
type Match int

// The matches, the closest last.
const (
	NoMatch Match = iota
	ByProgram
	ByWords
	ByWholeName
)

func (w *wording) match(words []string) Match {
	hasAll := func(own []string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(own, word) })
	}
	switch {
	case len(words) == 0:
		return NoMatch
	case slices.Contains(w.whole, strings.Join(words, "")):
		return ByWholeName
	case hasAll(w.nameWords):
		return ByWords
	case hasAll(slices.Concat(w.nameWords, w.programWords)):
		return ByProgram
	}
	return NoMatch
}

func (n *Names) closest(words []string) (best Match) {
	for _, w := range n.labels {
		best = max(best, w.match(words))
	}
	return best
}

func (n *Names) isPipeline(name string) bool {
	for l, w := range n.labels {
		if l.title != l.name && w.match(wordsOf(name)) != NoMatch {
			return true
		}
	}
	return false
}

// Keep returns the jobs that a name fits most closely. They must be among those that were read.
func (n *Names) Keep(name string, jobs []*job.Job) (kept []*job.Job, _ Match) {
	words := wordsOf(name)
	best := n.closest(words)
	fits := map[label]bool{}
	for l, w := range n.labels {
		fits[l] = best != NoMatch && w.match(words) == best
	}
	for _, j := range jobs {
		if fits[labelOf(j)] {
			kept = append(kept, j)
		}
	}
	return kept, best
}

// near returns the name that a word is a slip for or another form of, as "assembly" is of assemble.
func (n *Names) near(word string) string {
	const minLength, maxCandidates = 5, 5000
	if len(word) < minLength || len(n.parts) > maxCandidates {
		return ""
	}
	candidates := slices.Sorted(maps.Keys(n.whole))
	candidates = append(candidates, slices.Sorted(maps.Keys(n.parts))...)
	candidates = slices.DeleteFunc(candidates, func(name string) bool { return name[0] != word[0] || isOrdinary(name) || hasDigit(name) })
	for _, name := range candidates {
		if sharesStem(word, name) {
			return name
		}
	}
	if name, found := text.Nearest(word, candidates); found && !hasDigit(word) && (len(word) > 7 || sameLetters(word, name)) {
		return name
	}
	return ""
}

// spanning returns a name that begins with one word, and goes on with the start of another.
func (n *Names) spanning(first, second string) string {
	const minLetters, minSpeltOut = 3, 6
	// As md is of "molecular dynamics".
	if initials := first[:1] + second[:1]; n.whole[initials] && min(len(first), len(second)) >= minSpeltOut && !isEveryday(first) {
		return initials
	}
	for length := len(second); length >= minLetters && len(first) >= minLetters; length-- {
		for _, name := range []string{first + second[:length], first + second[:length] + "e"} {
			if n.whole[name] || n.parts[name] {
				return name
			}
		}
	}
	return ""
}

func sharesStem(word, name string) bool {
	const minStem = 4
	stem := strings.TrimSuffix(name, "e")
	ending, begins := strings.CutPrefix(word, stem)
	isForm := begins && text.InList(ending, " s es y ies ing ings ment ments er ers ation ations ")
	isShortForm := len(word) > 5 && strings.HasPrefix(name, word)
	return len(stem) >= minStem && (isForm || isShortForm)
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }
