package docsearch

import (
	"strings"

	"jobcoach/internal/text"
)

var (
	frontMatter  = text.Pattern(`(?s)\A---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*\n`)
	matterTitle  = text.Pattern(`(?m)^title: *["']?(.*?)["']? *$`)
	markdownLink = text.Pattern(`(!?)\[([^\[\]]*)\]\(([^()\s]*)(?: "[^"]*")?\)`)
)

// markdownSections reads Markdown or plain text. It finds only headings, code,
// comments and links: the rest reads well as it is, and a full parser would cost
// every submission its start-up time.
func markdownSections(page string) []section {
	var o outline
	if strings.HasPrefix(page, "---") {
		if matter := frontMatter().FindStringSubmatch(page); matter != nil {
			page = page[len(matter[0]):]
			if title := matterTitle().FindStringSubmatch(matter[1]); title != nil {
				o.heading(0, title[1])
			}
		}
	}
	lines := strings.Split(page, "\n")
	fence := ""
	inComment := false
	inScript := false
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		trimmed := strings.TrimSpace(line)
		if fence != "" {
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence, line = "", ""
			}
			o.body.WriteString(line + "\n")
			continue
		}
		if !inComment {
			fence = opensFence(trimmed)
			if fence != "" {
				continue
			}
		}
		line, inComment = uncomment(line, inComment)
		// Text files hold scripts without fences, whose comments are not headings.
		inScript = trimmed != "" && (inScript || strings.HasPrefix(trimmed, "#!") || strings.HasPrefix(trimmed, "#SBATCH") || strings.HasPrefix(trimmed, "#PBS"))
		if level, title := hashHeading(line); level > 0 && !inScript {
			o.heading(level, linksAsText(title))
		} else if level := underlined(lines, i); level > 0 && strings.TrimSpace(line) != "" {
			o.heading(level, linksAsText(line))
			i++
		} else {
			o.body.WriteString(linksAsText(line) + "\n")
		}
	}
	o.flush()
	return o.sections
}

func opensFence(line string) string {
	for _, mark := range []string{"`", "~"} {
		rest := strings.TrimLeft(line, mark)
		if length := len(line) - len(rest); length >= 3 && !strings.Contains(rest, "`") {
			return line[:length]
		}
	}
	return ""
}

// uncomment drops what readers of the rendered page do not see.
func uncomment(line string, inComment bool) (string, bool) {
	var kept strings.Builder
	for {
		if inComment {
			var closed bool
			if _, line, closed = strings.Cut(line, "-->"); !closed {
				return kept.String(), true
			}
		}
		var before string
		before, line, inComment = strings.Cut(line, "<!--")
		kept.WriteString(before)
		if !inComment {
			return kept.String(), false
		}
	}
}

func hashHeading(line string) (level int, title string) {
	rest := strings.TrimLeft(line, "#")
	level = len(line) - len(rest)
	if level == 0 || level > 6 || oneLine(rest) == strings.TrimLeft(oneLine(rest), " ") {
		return 0, ""
	}
	return level, strings.TrimRight(rest, "# \t")
}

// underlined returns the level of a line that stands alone above "===" or "---".
func underlined(lines []string, i int) int {
	if i+1 == len(lines) || i > 0 && strings.TrimSpace(lines[i-1]) != "" {
		return 0
	}
	under := strings.TrimSpace(lines[i+1])
	for level, mark := range []string{"=", "-"} {
		if len(under) >= 3 && strings.Trim(under, mark) == "" {
			return level + 1
		}
	}
	return 0
}

func linksAsText(line string) string {
	if !strings.Contains(line, "](") {
		return line
	}
	return markdownLink().ReplaceAllStringFunc(line, func(link string) string {
		parts := markdownLink().FindStringSubmatch(link)
		if parts[1] == "!" {
			return parts[2]
		}
		return parts[2] + address(parts[2], parts[3])
	})
}

// address is what follows a link's words. A relative one means nothing away from its page.
func address(label, target string) string {
	shown, isMail := strings.CutPrefix(target, "mailto:")
	if !isMail && !strings.HasPrefix(target, "https://") && !strings.HasPrefix(target, "http://") || strings.TrimSpace(label) == shown {
		return ""
	}
	return " (" + shown + ")"
}
