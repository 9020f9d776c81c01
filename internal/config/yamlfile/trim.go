package yamlfile

import (
	"slices"
	"strings"
)

// longSection is the most of an unwanted section that Trim keeps, in bytes without comments.
const longSection = 512

// Trim empties the long top-level sections other than the wanted ones, which would take time to parse.
// The short ones stay, so that their mistakes are still found, and every line keeps its number.
func Trim(source string, wanted []string) string {
	var trimmed strings.Builder
	for _, s := range splitSections(source) {
		isWanted := s.key == "" || slices.Contains(wanted, s.key)
		if isWanted || !isLong(s.text) || mayHaveAnchor(s.text) {
			trimmed.WriteString(s.text)
		} else {
			trimmed.WriteString(s.key + ":" + strings.Repeat("\n", strings.Count(s.text, "\n")))
		}
	}
	return strings.TrimRight(trimmed.String(), "\n") + "\n"
}

func isLong(section string) bool {
	size := 0
	for line := range strings.Lines(section) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			size += len(line)
		}
		if size > longSection {
			return true
		}
	}
	return false
}

func mayHaveAnchor(section string) bool {
	return strings.Contains(section, "&") && slices.ContainsFunc([]string{" &", "[&", "{&", ",&"}, func(start string) bool {
		return strings.Contains(section, start)
	})
}
