package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"jobcoach/internal/text"
)

// rule finds one way of writing a secret. The pattern's last group is the value.
type rule struct {
	// cues is a prefilter: the pattern runs only on a line that has one of them, in lower case.
	cues    []string
	pattern func() *regexp.Regexp
	// secret judges the unquoted value, given the first group.
	secret func(first, value string) bool
}

const (
	quoted = `"(?:[^"\\]|\\.)*"|'[^']*'`
	// shellWord is a shell word, or the rest of a line whose quote is not closed.
	shellWord = `(\$\{[^}]*\}|(?:` + quoted + `|\\.|[^\s"';&|\\])(?:"[^"\s]*"|'[^'\s]*'|\\.|[^\s"';|\\])*|["'][^\s"']+)`
	// secretName takes only what could be a secret's, so that it never swallows one inside another value.
	secretName = `([\w.-]*(?i:pass|pw|secret|token|key|auth|pat|jwt|cred|cookie|sig)[\w.-]*)`

	tokenFormats = `\b(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|hf_[A-Za-z0-9]{20,}|sk-[\w-]*[A-Za-z0-9]{20,}[\w-]*|` +
		`[sr]k_(?:live|test)_\w{16,}|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,}|nvapi-[\w-]{20,}|` +
		`npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|dckr_pat_[\w-]{20,}|hvs\.[\w-]{20,}|wandb_v1_\w{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`
)

var nameCues = []string{"pass", "pw", "secret", "token", "key", "auth", "pat", "jwt", "cred", "cookie", "sig"}

// rules are built at first use, to keep start-up fast.
var rules = sync.OnceValue(func() []rule {
	return []rule{
		{[]string{"private key"}, text.Pattern(`PRIVATE KEY(?: BLOCK)?-----((?:\\n| )*[A-Za-z0-9+/]{16}[^-"']*)`), always},
		{[]string{"gh", "github_", "glpat", "hf_", "sk-", "k_", "xox", "akia", "asia", "aiza", "ya29", "nvapi", "npm_", "pypi-", "dckr", "hvs.", "wandb_", "eyj"}, text.Pattern(tokenFormats), always},

		// URLs. An image's @sha256 is no host.
		{[]string{"://"}, text.Pattern(`://[^\s/:"']*:([^\s/"'\d][^\s"']*|[^\s/"']+)@(?:[^s]|s[^h]|sh[^a]|sha\D)`), literal},
		{[]string{"://"}, text.Pattern(`https?://([\w-]{20,})(?::[\w-]*)?@`), always},
		{[]string{"hook", "telegram"}, text.Pattern(`(?:hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/|webhook\.office\.com/|api\.telegram\.org/bot)([\w/:@-]+)`), always},
		{nameCues, text.Pattern(`[?&]` + secretName + `=([^\s&"'#)]+)`), isSecret},

		// Headers.
		{[]string{"authorization"}, text.Pattern(`(?i)authorization["']?\s*[:=]\s*["']?(?:bearer|basic|token|apikey|negotiate) +([^\s"'` + "`" + `]+)`), notPlaceholder},
		{[]string{"authorization", "bearer"}, text.Pattern(`(?i)(?:authorization["']?:\s*["']?|bearer +)([\w.~+/=-]{8,})`), mixed},
		{nameCues, text.Pattern(`(?:-H|--header)[ =]*["']` + secretName + `:\s*([^"']+)`), isSecret},

		// Names with values, in the shell and in the languages that scripts embed.
		{nameCues, text.Pattern(`\$\{` + secretName + `:?[-=]([^}]+)\}`), isSecret},
		{nameCues, text.Pattern(secretName + `=["']?\$\{\w+:?[-=]([^}]+)\}`), isSecret},
		{nameCues, text.Pattern(`[,=]` + secretName + `=([^\s,"';$]+)`), isSecret},
		{nameCues, text.Pattern(`(?:^|[^\w.?&-]|&&)` + secretName + `=` + shellWord), isSecret},
		{nameCues, text.Pattern(secretName + `["']?\]?\s*(?::|=|<-|=>)\s*(` + quoted + `)`), isSecret},
		{nameCues, text.Pattern(`^[\s#-]*` + secretName + `\s*(?::\s|\s=)\s*([^\s"']+)\s*(?:#.*)?$`), isSecret},
		{nameCues, text.Pattern(`(?:^|\s)--?` + secretName + ` +` + shellWord), isSecretOption},
		{nameCues, text.Pattern(`\b(?:setenv|configure set|config set) +` + secretName + ` +` + shellWord), isSecret},
		{nameCues, text.Pattern(`(?i)\b(?:password|passphrase|token|api[ _-]key|secret)(?: is:?|:| =) +` + shellWord), mixed},

		// Programs with ways of their own.
		{[]string{"curl", "lftp", "wget"}, text.Pattern(`\b(?:curl|lftp|wget)\b.*?\s(?:-[a-zA-Z]*[uU]|--user|--proxy-user)[ =]*["']?[^\s:,"'/]+[:,]([^\s"']+)`), literal},
		{[]string{"-u"}, text.Pattern(`^\s*(?:-u|--user) +["']?[^\s:"'/]+:([^\s"']+)`), mixed},
		{[]string{"mysql", "mariadb", "7z"}, text.Pattern(`\b(?:mysql\w*|mariadb|7za?) (?:[^|;&]*? )?-p` + shellWord), literal},
		{[]string{"sshpass"}, text.Pattern(`\bsshpass +-p *` + shellWord), literal},
		{[]string{"login", "mongo"}, text.Pattern(`\b(?:(?:docker|podman|skopeo|registry|remote|az|oc) login|mongo(?:sh|dump|restore)?) (?:[^|;&]*? )?-p +` + shellWord), literal},
		{[]string{"redis-cli"}, text.Pattern(`\bredis-cli (?:[^|;&]*? )?-a +` + shellWord), literal},
		{[]string{"zip"}, text.Pattern(`\b(?:un)?zip (?:[^|;&]*? )?-P +` + shellWord), literal},
		{[]string{"wandb", "vault", "iinit"}, text.Pattern(`\b(?:wandb login|vault login|iinit)(?: +--[\w-]+)* +` + shellWord), mixed},
		{[]string{"pass:"}, text.Pattern(`-pass(?:in|out)? +["']?(pass:[^\s"'$]+)`), literal},
		{[]string{"password"}, text.Pattern(`(?:\b(?:machine +\S+|default) +login +\S+ +|^\s*)password +([^\s"']+)\s*(?:$|["'>])`), notProse},
		{[]string{"identified by"}, text.Pattern(`(?i)identified by +(` + quoted + `)`), literal},
		{[]string{"echo", "printf"}, text.Pattern(`\b(?:echo(?: +-[ne]+)?|printf(?: +["']%s(?:\\n)?["'])?) +` + shellWord + ` *(?:>>? *\S*?|\|[^|;&]*?)(?i:` + secretSinkPattern + `)`), literal},
		{[]string{"<<<"}, text.Pattern(`(?i:` + secretSinkPattern + `)[^|;&]*<<< *` + shellWord), literal},
	}
})

func always(_, _ string) bool { return true }

func literal(_, value string) bool { return isLiteral(value) }

func mixed(_, value string) bool { return isLiteral(value) && isMixed(value) }

func notPlaceholder(_, value string) bool { return isLiteral(value) && value != "TOKEN" }

// proseWords follow an option's name in a sentence about it.
var proseWords = strings.Fields("a and are as by can file flag for from if in instead is not of option or prompt takes that the to was when which will with")

func notProse(_, value string) bool {
	return isLiteral(value) && !slices.Contains(proseWords, strings.TrimRight(value, ".,:"))
}

func isSecretOption(name, value string) bool {
	return isSecret(name, value) && notProse(name, value) && !strings.ContainsAny(value[:1], "-<>")
}

func fromLine(line string) string {
	lower := strings.ToLower(line)
	for _, r := range rules() {
		if slices.ContainsFunc(r.cues, func(cue string) bool { return strings.Contains(lower, cue) }) {
			line = replace(r.pattern(), line, r.apply)
		}
	}
	return line
}

func (r rule) apply(groups []string) string {
	written := groups[len(groups)-1]
	open, value, rest := unquote(written)
	judged := value
	if open == "'" && isMixed(value) && !strings.ContainsAny(value, "{(_") {
		// In single quotes a dollar is part of the password.
		judged = strings.TrimLeft(value, "$")
	}
	if strings.HasPrefix(value, Mark) && strings.Trim(value[len(Mark):], ",.)}]`") == "" || !r.secret(groups[1], judged) {
		return written
	}
	return open + Mark + rest
}

// unquote splits a value from its quotes, and from the brackets that close around it.
func unquote(written string) (open, value, rest string) {
	if quote := written[:1]; quote == `"` || quote == "'" {
		if end := strings.LastIndex(written, quote); end > 0 && strings.Trim(written[end+1:], ",.)}]`") == "" {
			return quote, written[1:end], written[end:]
		}
	}
	value = strings.TrimRight(written, ",)`")
	return "", value, written[len(value):]
}

// replace replaces the last group of each match by the result of with.
func replace(pattern *regexp.Regexp, s string, with func(groups []string) string) string {
	var b strings.Builder
	done := 0
	for _, at := range pattern.FindAllStringSubmatchIndex(s, -1) {
		groups := make([]string, len(at)/2)
		for i := range groups {
			if at[2*i] >= 0 {
				groups[i] = s[at[2*i]:at[2*i+1]]
			}
		}
		b.WriteString(s[done:at[len(at)-2]])
		b.WriteString(with(groups))
		done = at[len(at)-1]
	}
	if done == 0 {
		return s
	}
	return b.String() + s[done:]
}
