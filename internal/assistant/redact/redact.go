// Package redact takes passwords, tokens and keys out of text that is about to
// leave the machine. It goes by names and shapes, so a secret with neither stays.
package redact

import (
	"encoding/json"
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// Mark stands where a secret was.
const Mark = "[removed]"

// Remove replaces each secret with Mark. Lines keep their numbers, and a second
// call changes nothing.
func Remove(s string) string {
	// A removal can uncover another, by taking away a quote. Real text settles at once.
	const maxRounds = 8
	lines := strings.Split(s, "\n")
	for range maxRounds {
		before := slices.Clone(lines)
		emptyKeyBlocks(lines)
		emptyHereDocuments(lines)
		for i, line := range lines {
			lines[i] = fromLine(line)
		}
		if slices.Equal(lines, before) {
			return strings.Join(lines, "\n")
		}
	}
	return Mark + strings.Repeat("\n", len(lines)-1)
}

const jsonString = `"(?:[^"\\]|\\.)*"`

var jsonMember = text.Pattern(`(?:(` + jsonString + `)\s*:\s*)?(` + jsonString + `)`)

// RemoveFromJSON is Remove for each string of a valid JSON document, which stays valid.
func RemoveFromJSON(document string) string {
	return replace(jsonMember(), document, func(groups []string) string {
		var value string
		_ = json.Unmarshal([]byte(groups[2]), &value) // A string of a valid document.
		cleaned := Remove(value)
		if isSecret(strings.Trim(groups[1], `"`), value) {
			cleaned = Mark
		}
		if cleaned == value {
			return groups[2]
		}
		quoted, _ := json.Marshal(cleaned)
		return string(quoted)
	})
}
