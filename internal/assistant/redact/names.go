package redact

import (
	"slices"
	"strings"
	"unicode"

	"jobcoach/internal/text"
)

var (
	camel = text.Pattern(`([a-z])([A-Z])`)
	// sureName ends in a word that means nothing else.
	sureName = text.Pattern(`(?:passw(?:or)?d|passphrase|secret|api_?key|` +
		`(?:^|_)(?:secret|access|private|auth|account|licen[sc]e|encryption|signing|app|client|master)_?key(?:_id|_base)?|` +
		`(?:db|mysql|sql|ftp|smtp|mail|ssh|user|admin|root|proxy|redis|pg|my)_?(?:pass|pwd|pw)|` +
		`(?:^|_)(?:api|auth|access|refresh|session|bearer|hf|hub|github|gitlab|gh|vault|slack|bot)_?token)(?:_?\d+|_(?:prod|dev|test|value|b64))?$`)
	// likelyName also has harmless uses, as in PASS=2 and --pad_token eos.
	likelyName = text.Pattern(`(?:token|(?:^|_)(?:pass|pwd|pw|key|auth|pat|jwt|creds?|credentials?|cookie|sig|signature))(?:_?\d+)?$`)

	reference = text.Pattern("^(?:\\$(?:[A-Za-z_]\\w*|[0-9@*]|\\{[^}]*\\}?|\\(.*)|`.*|\\{\\{.*)+(?:/.*)?$")
	path      = text.Pattern(`^(?:~|\.{1,2})/|^/[a-z0-9_.-]+(?:/|$)|^[\w./-]+\.(?:txt|json|ya?ml|pem|key|env|cfg|conf|ngc|csv|tsv)$`)
	// code fetches a secret, and is none: os.environ["KEY"], getpass(), args.token.
	code = text.Pattern(`^(?:[A-Za-z_][\w.]*[(\[](?:$|["')\]])|(?:args|self|os|config|cfg|opts)\.[\w.]+)`)
)

var harmless = []string{"", "true", "false", "yes", "no", "none", "null", "nil", "on", "off", "...", "…", "-"}

func isReference(value string) bool { return reference().MatchString(value) }

// isLiteral says whether a value is the secret itself, and not a placeholder or a way to fetch it.
func isLiteral(value string) bool {
	isPlaceholder := strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">")
	if value == Mark || isPlaceholder || slices.Contains(harmless, strings.ToLower(value)) {
		return false
	}
	return !isReference(value) && !path().MatchString(value) && !code().MatchString(value)
}

// isSecret says whether a variable, option or key of this name and value gives a secret away.
func isSecret(name, value string) bool {
	name = strings.ToLower(camel().ReplaceAllString(name, "${1}_$2"))
	name = strings.Trim(strings.NewReplacer("-", "_", ".", "_").Replace(name), "_")
	switch {
	case strings.HasPrefix(name, "no_") || strings.HasPrefix(name, "ask_"):
		return false
	case sureName().MatchString(name):
		return isLiteral(value)
	case !likelyName().MatchString(name) || !isLiteral(value) || strings.Contains(value, " "):
		return false
	case strings.HasSuffix(name, "key"):
		return len(value) >= 16 && isMixed(value) && !strings.Contains(value, "$")
	}
	return len(value) >= 6 && strings.ContainsFunc(value, unicode.IsLetter) && !strings.ContainsAny(value[:1], "[<{")
}

// isMixed tells a password from a word of a sentence.
func isMixed(value string) bool {
	return len(value) >= 6 && strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsAny(strings.TrimRight(value, ".!?"), "0123456789!@#%^&*+")
}
