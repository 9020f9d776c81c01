package docsearch

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"jobcoach/internal/text"
)

const (
	maxPassage = 900 // Characters.
	maxTitle   = 200
)

// section is the text under one heading.
type section struct{ title, body string }

// outline collects a page's sections. Each is titled with the headings above it,
// since "Limits" means little without "GPU nodes".
type outline struct {
	sections []section
	path     [7]string // By level; 0 is a title given apart from the text.
	body     strings.Builder
}

func (o *outline) heading(level int, title string) {
	o.flush()
	if level == 1 {
		o.path[0] = ""
	}
	o.path[level] = text.Clip(strings.Join(strings.Fields(title), " "), maxTitle)
	clear(o.path[level+1:])
}

func (o *outline) flush() {
	if body := o.body.String(); strings.TrimSpace(body) != "" {
		var titles []string
		for _, title := range o.path {
			if title != "" {
				titles = append(titles, title)
			}
		}
		o.sections = append(o.sections, section{strings.Join(titles, ": "), body})
	}
	o.body.Reset()
}

func plainSpace(r rune) rune {
	switch {
	case r == '\u00ad', r >= '\u200b' && r <= '\u200d', r == '\ufeff':
		return -1
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}

func oneLine(s string) string { return text.Visible(strings.Map(plainSpace, s)) }

// sanitize escapes each line for a terminal, and collapses blank lines.
func sanitize(body string) string {
	var b strings.Builder
	blank := true
	for line := range strings.SplitSeq(body, "\n") {
		line = strings.TrimRight(oneLine(line), " ")
		if line != "" || !blank {
			b.WriteString(line)
			b.WriteByte('\n')
		}
		blank = line == ""
	}
	return strings.TrimRight(b.String(), "\n")
}

// split cuts a body into passages, at the largest break that leaves a fair piece.
func split(body string) []string {
	var pieces []string
	for body != "" {
		end := 0
		for count := 0; end < len(body) && count < maxPassage; count++ {
			_, size := utf8.DecodeRuneInString(body[end:])
			end += size
		}
		if end < len(body) {
			for _, gap := range []string{"\n\n", "\n", ". ", " "} {
				if at := strings.LastIndex(body[:end], gap); at > end/3 {
					end = at + len(gap)
					break
				}
			}
		}
		if piece := strings.TrimRight(body[:end], " \n"); piece != "" {
			pieces = append(pieces, piece)
		}
		body = strings.TrimLeft(body[end:], "\n")
	}
	return pieces
}
