package docsearch

import (
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	source "github.com/yuin/goldmark/text"

	"jobcoach/internal/text"
)

var (
	frontMatter = text.Pattern(`(?s)\A---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*\n`)
	scriptStart = text.Pattern(`(?m)^\s*#(!|SBATCH|PBS)`)
	htmlComment = text.Pattern(`(?s)<!--.*?(-->|\z)`)
)

// markdownSections reads Markdown or plain text. Tags stay, since in these pages they are
// mostly placeholders, such as <jobid>.
func markdownSections(page string) []section {
	r := markdownReader{page: []byte(strings.Map(plainSpace, page))}
	if matter := frontMatter().FindSubmatch(r.page); matter != nil {
		r.page = r.page[len(matter[0]):]
		var fields struct{ Title string }
		if yaml.Unmarshal(matter[1], &fields) == nil {
			r.heading(0, fields.Title)
		}
	}
	r.blocks(goldmark.DefaultParser().Parse(source.NewReader(r.page)))
	r.flush()
	return r.sections
}

type markdownReader struct {
	outline
	page []byte
	// inScript is set within a script that has no fence, whose comments are not headings.
	inScript bool
}

func (r *markdownReader) blocks(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n.HasBlankPreviousLines() && n != parent.FirstChild() {
			r.inScript = false
			r.body.WriteString("\n")
		}
		r.block(n)
	}
}

func (r *markdownReader) block(n ast.Node) {
	lines := string(n.Lines().Value(r.page))
	switch n := n.(type) {
	case *ast.Heading:
		if r.inScript {
			r.body.WriteString(strings.Repeat("#", n.Level) + " " + lines + "\n")
		} else {
			r.heading(n.Level, r.inline(n))
		}
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		r.body.WriteString(lines + "\n")
	case *ast.HTMLBlock:
		if n.HasClosure() {
			lines += string(n.ClosureLine.Value(r.page))
		}
		r.body.WriteString(htmlComment().ReplaceAllString(lines, ""))
	case *ast.Paragraph, *ast.TextBlock:
		r.inScript = r.inScript || scriptStart().MatchString(lines)
		if !r.inScript {
			lines = r.inline(n)
		}
		r.body.WriteString(lines + "\n")
	case *ast.ListItem:
		r.body.WriteString("- ")
		r.blocks(n)
	default:
		r.blocks(n)
	}
}

func (r *markdownReader) inline(parent ast.Node) string {
	var b strings.Builder
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		switch n := child.(type) {
		case *ast.Text:
			b.Write(n.Value(r.page))
			if n.SoftLineBreak() || n.HardLineBreak() {
				b.WriteByte('\n')
			}
		case *ast.CodeSpan:
			b.WriteString("`" + r.inline(n) + "`")
		case *ast.Emphasis:
			// The marks may be those of a glob.
			mark := strings.Repeat(string(r.page[n.Pos()]), n.Level)
			b.WriteString(mark + r.inline(n) + mark)
		case *ast.Link:
			label := r.inline(n)
			b.WriteString(label + linkSuffix(label, string(n.Destination)))
		case *ast.AutoLink:
			b.Write(n.Label(r.page))
		case *ast.RawHTML:
			b.WriteString(htmlComment().ReplaceAllString(string(n.Segments.Value(r.page)), ""))
		default:
			b.WriteString(r.inline(n))
		}
	}
	return b.String()
}

// linkSuffix is what follows a link's words. A relative one means nothing away from its page.
func linkSuffix(label, target string) string {
	shown, isMail := strings.CutPrefix(target, "mailto:")
	isWeb := strings.HasPrefix(target, "https://") || strings.HasPrefix(target, "http://")
	if !isMail && !isWeb || strings.TrimSpace(label) == shown {
		return ""
	}
	return " (" + shown + ")"
}
