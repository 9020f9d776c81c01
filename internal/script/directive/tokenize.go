package directive

import (
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

// word is one argument, and where it was written.
type word struct {
	text string
	span text.Span
}

// tail returns the word from its nth byte on.
func (w word) tail(n int) word {
	if w.span.Line > 0 {
		w.span.Start = min(w.span.Start+n, w.span.End)
	}
	w.text = w.text[n:]
	return w
}

func plainWords(args []string) []word {
	words := make([]word, len(args))
	for i, arg := range args {
		words[i].text = arg
	}
	return words
}

// blanks is C's isspace: a no-break space is not among them.
const blanks = " \t\n\v\f\r"

func isBlank(c byte) bool { return strings.IndexByte(blanks, c) >= 0 }

// IsCommand reports whether a line ends the directives of a Slurm script.
func IsCommand(line string) bool {
	line = strings.TrimLeft(line, blanks)
	return line != "" && line[0] != '#'
}

// sbatchWords splits a directive line from the given byte on. Quotes group, a
// backslash escapes anything but a blank, and # ends the line even mid-word. From
// Slurm 24.05 on, a space can be escaped too.
func sbatchWords(line string, number, from int, release string) ([]word, *Problem) {
	var words []word
	for i := from; ; {
		for i < len(line) && isBlank(line[i]) {
			i++
		}
		w, problem := sbatchWord(line, number, i, release >= "24.05")
		if problem != nil || w.text == "" {
			return words, problem // sbatch also stops at an empty pair of quotes
		}
		words = append(words, w)
		i = w.span.End
	}
}

func sbatchWord(line string, number, start int, escapesSpace bool) (word, *Problem) {
	if strings.HasPrefix(line[start:], ":") {
		return word{}, &Problem{
			Span:    text.Span{Line: number, Start: start, End: start + 1},
			Message: "sbatch refuses a colon here",
			Fix:     "remove the colon",
		}
	}
	var value []byte
	var quote byte
	escaped := false
	i := start
scan:
	for ; i < len(line); i++ {
		isEscapedSpace := escapesSpace && escaped && line[i] == ' '
		if quote == 0 && isBlank(line[i]) && !isEscapedSpace {
			break
		}
		switch c := line[i]; {
		case escaped:
			escaped = false
			value = append(value, c)
		case c == '\\':
			escaped = true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && c == '#':
			break scan
		default:
			value = append(value, c)
		}
	}
	if quote != 0 {
		return word{}, &Problem{
			Span:    text.Span{Line: number, Start: start, End: i},
			Message: fmt.Sprintf("sbatch refuses this line: the quote %c is never closed", quote),
			Fix:     "close the quote, or remove it",
		}
	}
	return word{string(value), text.Span{Line: number, Start: start, End: i}}, nil
}
