package lsp

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// content is a file's text, with its lines as an editor and as the linter count them.
// The two differ at a lone carriage return and at a byte-order mark.
type content struct {
	text string
	// editorLines and linterLines hold the offset of each line's start.
	editorLines, linterLines []int
}

func newContent(text string) content {
	c := content{text: text, editorLines: []int{0}, linterLines: []int{0}}
	if strings.HasPrefix(text, byteOrderMark) {
		c.linterLines[0] = len(byteOrderMark)
	}
	hasNewline := strings.Contains(text, "\n")
	for i := range len(text) {
		isLoneReturn := text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n")
		if text[i] == '\n' || isLoneReturn {
			c.editorLines = append(c.editorLines, i+1)
		}
		if text[i] == '\n' || isLoneReturn && !hasNewline {
			c.linterLines = append(c.linterLines, i+1)
		}
	}
	return c
}

// line returns one of the editor's lines without its ending, or "" beyond the last.
func (c content) line(number int) string {
	if number < 0 || number >= len(c.editorLines) {
		return ""
	}
	rest := c.text[c.editorLines[number]:]
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		return rest[:end]
	}
	return rest
}

func (c content) positionAt(offset int) position {
	line := sort.SearchInts(c.editorLines, offset+1) - 1
	return position{line, utf16Length(c.text[c.editorLines[line]:offset])}
}

// fromLinter converts a line and a column in characters, both from 1.
func (c content) fromLinter(line, column int) position {
	if line > len(c.linterLines) {
		return c.positionAt(len(c.text))
	}
	offset := c.linterLines[max(line, 1)-1]
	for ; column > 1 && offset < len(c.text) && c.text[offset] != '\n'; column-- {
		_, size := utf8.DecodeRuneInString(c.text[offset:])
		offset += size
	}
	return c.positionAt(offset)
}

func (c content) wholeLine(number int) textRange {
	return textRange{position{number, 0}, position{number, utf16Length(c.line(number))}}
}

func utf16Length(s string) (units int) {
	for _, r := range s {
		units += utf16.RuneLen(r)
	}
	return units
}

// byteIndex finds an editor's column in a line.
func byteIndex(line string, character int) int {
	for i, r := range line {
		character -= utf16.RuneLen(r)
		if character < 0 {
			return i
		}
	}
	return len(line)
}
