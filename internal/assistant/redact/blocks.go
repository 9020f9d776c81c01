package redact

import (
	"strings"

	"jobcoach/internal/text"
)

var (
	keyStart = text.Pattern(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`)
	keyLine  = text.Pattern(`^[\s#>"']*(?:[A-Za-z0-9+/=]*|\[removed\]|(?:Proc-Type|DEK-Info|Version|Comment): .*)(?:\\n)?[\s"'\\+,]*$`)

	hereDocument = text.Pattern(`(?:^|[^<])<<-?\s*['"\\]?([A-Za-z_]\w*)`)
	// secretSink is a file or a program that takes nothing but secrets.
	secretSink = text.Pattern(`(?i)` + secretSinkPattern)
)

const secretSinkPattern = `\.(?:netrc|pgpass|s3cfg|pem|key)\b|\bid_(?:rsa|dsa|ecdsa|ed25519)(?:$|[^.\w])|` +
	`(?:^|[^a-z])(?:credentials?|secrets?|passw(?:or)?ds?|passphrase|token|api_?key)(?:$|[^a-z])|\b(?:kinit|chpasswd|sudo -S)\b`

// emptyKeyBlocks handles private keys that span lines, also those whose end was cut off.
func emptyKeyBlocks(lines []string) {
	inside := false
	for i, line := range lines {
		if inside {
			if before, after, ends := strings.Cut(line, "-----END "); ends {
				lines[i] = blank(before) + "-----END " + after
				inside = false
			} else if keyLine().MatchString(line) {
				lines[i] = blank(line)
			} else {
				inside = false
			}
		}
		if strings.Contains(line, "-----BEGIN ") && keyStart().MatchString(line) {
			inside = strings.LastIndex(line, "-----END ") < strings.LastIndex(line, "-----BEGIN ")
		}
	}
}

// emptyHereDocuments handles those that are fed to a file or program for secrets.
func emptyHereDocuments(lines []string) {
	end := ""
	for i, line := range lines {
		switch trimmed := strings.TrimSpace(line); {
		case end != "" && trimmed == end:
			end = ""
		case end != "" && !isReference(trimmed):
			lines[i] = blank(line)
		case end == "" && strings.Contains(line, "<<") && !strings.HasPrefix(trimmed, "#"):
			if found := hereDocument().FindStringSubmatch(line); found != nil && secretSink().MatchString(line) {
				end = found[1]
			}
		}
	}
}

func blank(line string) string {
	if strings.TrimSpace(line) == "" {
		return line
	}
	return Mark
}
