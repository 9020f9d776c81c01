package lint

import (
	"fmt"
	"strings"
)

// Markdown explains the rule with its two examples, for editors and code hosts.
func (r Rule) Markdown() string {
	hidden := strings.NewReplacer("\r", "␍", "\x00", "␀")
	markup := strings.NewReplacer("*", `\*`, "<", `\<`, "`", "\\`", `\`, `\\`)
	return fmt.Sprintf("**%s**\n\n%s\n\nBad:\n```sh\n%s```\nGood:\n```sh\n%s```\nTo silence it: `# jobcoach disable=%[1]s`",
		r.ID, markup.Replace(r.Why), hidden.Replace(r.Bad), hidden.Replace(r.Good))
}
