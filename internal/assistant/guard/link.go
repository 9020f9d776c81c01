package guard

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/publicsuffix"

	"jobcoach/internal/text"
)

var (
	linkLike = text.Pattern(`(?i)(?:[a-z][a-z0-9+]*:)?//[^\s<>"'` + "`" + `)\]]+|\b(?:mailto|javascript|data|tel):[^\s)]+|\]\([^)]*\)|` +
		`(?:[\pL\d_.+-]+@)?[\pL\d][\pL\d-]*(?:(?:\.|\[\.\]|\(\.\))[\pL\d][\pL\d-]*)+(?::\d+)?(?:[/?][^\s<>"'` + "`" + `)\]]*)?`)
	// nextflowSize looks like a host under .gb.
	nextflowSize = text.Pattern(`^\d+(?:\.\d+)?\.[KMGT]B$`)
	methodCall   = text.Pattern(`^[\w.]+\.(?:to|fit|map|run|save|read|open|next|call|zero|data)$`)
	plainName    = text.Pattern(`^[A-Za-z][\w.+-]{0,39}$`)
)

// fileExtensions are also top-level domains, but in our replies they end files.
var fileExtensions = strings.Fields("sh py pl in md rs cc so zip ps mk ml am ac gz nf run map tab java pm pt save")

func isLink(word string) bool {
	if nextflowSize().MatchString(word) {
		return false
	}
	if strings.Contains(word, "//") || strings.ContainsAny(word, "@]") || !strings.Contains(word, ".") {
		return true
	}
	host, _, hasPath := strings.Cut(strings.ReplaceAll(strings.ToLower(word), "?", "/"), "/")
	host, afterColon, _ := strings.Cut(host, ":")
	if strings.Contains(afterColon, ".") {
		return true
	}
	if strings.Trim(host, "0123456789.") == "" {
		return strings.Count(host, ".") == 3
	}
	extension := host[strings.LastIndexByte(host, '.')+1:]
	if _, isDomain := publicsuffix.PublicSuffix("x." + extension); isDomain {
		return hasPath || !slices.Contains(fileExtensions, extension) || strings.HasPrefix(host, "www.")
	}
	return slices.Contains([]string{"example", "test", "invalid", "local", "internal", "localhost", "lan"}, extension) || utf8.RuneCountInString(extension) > 1 && extension[0] >= 0x80
}

// takeLinks returns a text's links, and the text without them.
func takeLinks(s string) (rest string, links []string) {
	rest = linkLike().ReplaceAllStringFunc(s, func(found string) string {
		link := strings.TrimRight(found, ".,;:!?*")
		if !isLink(link) || methodCall().MatchString(link) && strings.Contains(s, link+"(") {
			return found
		}
		if target, isMarkdown := strings.CutPrefix(link, "]("); isMarkdown {
			links = append(links, strings.TrimSuffix(target, ")"))
			return " "
		}
		links = append(links, link)
		return " " + found[len(link):]
	})
	return rest, links
}

// PlainName reports whether a name that a user chose is one word, and so can carry no
// instruction, figure or link.
func PlainName(name string) bool {
	return plainName().MatchString(name) && !hasLink(name)
}

// hasLink reports whether a text holds anything that a terminal or a mail reader would link.
func hasLink(s string) bool {
	_, links := takeLinks(s)
	return len(links) > 0
}
