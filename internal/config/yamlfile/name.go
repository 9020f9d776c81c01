package yamlfile

import (
	"errors"
	"fmt"
	"os/user"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"
)

// checkName refuses what no name of a kind can be, since such an entry would silently
// match nothing. The kinds are user, account, queue, reservation, QOS, and word for
// anything else that has no spaces.
func checkName(name, kind string) error {
	isInvisible := func(r rune) bool { return !unicode.IsGraphic(r) }
	switch {
	case name == "":
		return errors.New("it is empty; write a name, or remove the entry")
	case strings.ContainsFunc(name, unicode.IsSpace), strings.ContainsAny(name, ",;|，、"):
		return errors.New("give each name its own entry, without spaces, as in [a, b]")
	case strings.ContainsFunc(name, isInvisible):
		return errors.New("it holds an invisible character; type it again")
	case strings.ContainsAny(name, "\"`“”‘’"), strings.HasPrefix(name, "'"):
		return errors.New("remove the quotes from the name")
	case kind == "word":
		return nil
	case strings.ContainsAny(name, "*?[]{}()^%~"), strings.HasPrefix(name, "$"):
		return fmt.Errorf("patterns and variables are not expanded; name each %s in full", kind)
	case strings.HasSuffix(name, "+"):
		return errors.New("a table cut this name short; write it in full")
	case strings.HasPrefix(name, "-"):
		return errors.New("put a space after the dash of a list's entry")
	case strings.ContainsAny(name[:1], "@+!&"):
		return fmt.Errorf("groups and exceptions are not supported; name each %s", kind)
	case strings.ContainsAny(name, ":=/#<>"), kind == "queue" && strings.Contains(name, "@"):
		return fmt.Errorf("write only the name of one %s", kind)
	case kind == "user":
		return checkNotUID(name)
	}
	return nil
}

// checkNotUID lets other numbers pass, which some sites use as names.
func checkNotUID(name string) error {
	if strings.Trim(name, "0123456789") != "" {
		return nil
	}
	if known, err := user.LookupId(name); err == nil && known.Uid == name && known.Username != name {
		return fmt.Errorf("that is a user id; write the name, %s", known.Username)
	}
	return nil
}

func (d *decoder) checkNameAt(node ast.Node, name, kind string) error {
	// Under PBS an account is a Unix group, such as "domain users". Quotes show that the space is meant.
	isQuoted := strings.ContainsAny(strings.TrimSpace(node.GetToken().Origin), `"'`)
	if kind == "account" && isQuoted && d.inSequence && name == strings.TrimSpace(name) {
		name = strings.ReplaceAll(name, " ", "")
	}
	return checkName(name, kind)
}
