// Package text handles words that users wrote: showing them safely, decoding
// the files they come in, and guessing what a typo was meant to be.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Visible returns s as one line that cannot control a terminal or a mail header.
// Control characters, invisible ones and invalid bytes become escapes.
func Visible(s string) string {
	var b strings.Builder
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[i])
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
		i += size
	}
	return b.String()
}

// Clip shortens s to at most limit characters, marking the cut.
func Clip(s string, limit int) string {
	count := 0
	for i := range s {
		count++
		if count > limit {
			return s[:i] + "…"
		}
	}
	return s
}

// Count writes "1 core" or "8 cores".
func Count(n int, noun string) string {
	if n == 1 || n == -1 {
		return fmt.Sprintf("%d %s", n, noun)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// OnCluster writes " on NAME" for display, and nothing for no name.
func OnCluster(name string) string {
	if name == "" {
		return ""
	}
	return " on " + Visible(name)
}

// Nearest returns the candidate that word is most likely a typo for.
func Nearest(word string, candidates []string) (string, bool) {
	const longestWord = 64
	if len(word) > longestWord {
		return "", false
	}
	best := ""
	bestDistance := min(len(word)/3, 2) + 1
	for _, c := range candidates {
		if d := levenshtein.ComputeDistance(word, c); d < bestDistance && !swapsMeaning(word, c) {
			best, bestDistance = c, d
		}
	}
	return best, best != ""
}

// swapsMeaning is true of names such as cpu-bind and gpu-bind, which are near in spelling alone.
func swapsMeaning(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	for _, pair := range [][2]string{{"cpu", "gpu"}, {"min", "max"}} {
		inA, inB := firstOf(a, pair), firstOf(b, pair)
		if inA != "" && inB != "" && inA != inB {
			return true
		}
	}
	return false
}

// firstOf returns the word of a pair that comes first in s, or "".
func firstOf(s string, pair [2]string) string {
	for i := range len(s) {
		for _, word := range pair {
			if strings.HasPrefix(s[i:], word) {
				return word
			}
		}
	}
	return ""
}

// ShellWord quotes s, where it needs that, for a command that a user may paste.
func ShellWord(s string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+./:=@,", r)
	}
	if s != "" && strings.IndexFunc(s, func(r rune) bool { return !plain(r) }) < 0 {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Wrap breaks a paragraph into lines, never within a word.
func Wrap(paragraph string, width int) string {
	var b strings.Builder
	column := 0
	for word := range strings.FieldsSeq(paragraph) {
		length := utf8.RuneCountInString(word)
		if column > 0 && column+1+length > width {
			b.WriteByte('\n')
			column = 0
		} else if column > 0 {
			b.WriteByte(' ')
			column++
		}
		b.WriteString(word)
		column += length
	}
	return b.String()
}

// Chance writes a probability no finer than it can be known.
func Chance(p float64) string {
	if p < 0.01 {
		return "under 1%"
	}
	return fmt.Sprintf("about %.0f%%", 100*p)
}
