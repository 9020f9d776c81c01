package docsearch

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// htmlSections keeps what a reader sees of a page's own content.
func htmlSections(page string) ([]section, error) {
	document, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return nil, err
	}
	var r htmlReader
	content := document
	for n := range document.Descendants() {
		switch {
		case n.DataAtom == atom.Title && n.Namespace == "" && n.FirstChild != nil:
			r.heading(0, n.FirstChild.Data)
		case content == document && (n.DataAtom == atom.Main || attribute(n, "role") == "main") && isVisible(n):
			content = n
		}
	}
	r.read(content)
	r.flush()
	return r.sections, nil
}

type htmlReader struct {
	outline
	preformatted bool
	spaceDue     bool
}

func (r *htmlReader) read(n *html.Node) {
	if n.Type == html.TextNode {
		r.write(n.Data)
		return
	}
	if isHidden(n) {
		return
	}
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		var title htmlReader
		title.children(n)
		r.heading(int(n.Data[1]-'0'), title.body.String())
	case atom.Pre:
		r.breakLine("\n")
		was := r.preformatted
		r.preformatted = true
		r.children(n)
		r.preformatted = was
		r.breakLine("\n\n")
	case atom.P, atom.Table, atom.Ul, atom.Ol, atom.Dl, atom.Blockquote:
		r.breakLine("\n")
		r.children(n)
		r.breakLine("\n\n")
	case atom.Div, atom.Section, atom.Article, atom.Tr, atom.Dt, atom.Dd, atom.Summary, atom.Caption, atom.Br, atom.Hr, atom.Li:
		r.breakLine("\n")
		r.children(n)
		r.breakLine("\n")
	case atom.Td, atom.Th:
		if !r.atLineStart() {
			r.write(" | ")
		}
		r.children(n)
	case atom.A:
		start := r.body.Len()
		r.children(n)
		if r.body.Len() > start {
			r.write(linkSuffix(r.body.String()[start:], attribute(n, "href")))
		}
	default:
		r.children(n)
	}
}

func (r *htmlReader) children(n *html.Node) {
	for child := range n.ChildNodes() {
		r.read(child)
	}
}

func (r *htmlReader) atLineStart() bool {
	return r.body.Len() == 0 || strings.HasSuffix(r.body.String(), "\n")
}

func (r *htmlReader) breakLine(gap string) {
	for r.body.Len() > 0 && !strings.HasSuffix(r.body.String(), gap) {
		r.body.WriteByte('\n')
	}
}

func (r *htmlReader) write(s string) {
	if r.preformatted {
		r.body.WriteString(s)
		return
	}
	for _, c := range s {
		if strings.ContainsRune(" \t\n\f", c) {
			r.spaceDue = true
			continue
		}
		if r.spaceDue && !r.atLineStart() {
			r.body.WriteByte(' ')
		}
		r.spaceDue = false
		r.body.WriteRune(c)
	}
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func isVisible(n *html.Node) bool {
	for ; n != nil; n = n.Parent {
		if isHidden(n) {
			return false
		}
	}
	return true
}

// isHidden is true of code, navigation and hidden elements. Style sheets are not read.
func isHidden(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Nav, atom.Footer, atom.Iframe,
		atom.Svg, atom.Button, atom.Select, atom.Textarea, atom.Object, atom.Noembed, atom.Noframes:
		return true
	}
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool {
		value := strings.Fields(strings.ToLower(a.Val))
		switch a.Key {
		case "hidden":
			return true
		case "aria-hidden":
			return slices.Contains(value, "true")
		case "style":
			style := strings.Join(value, "")
			return strings.Contains(style, "display:none") || strings.Contains(style, "visibility:hidden")
		case "role", "class", "id":
			return slices.ContainsFunc(value, func(name string) bool {
				return slices.Contains([]string{"navigation", "nav", "navbar", "breadcrumb", "breadcrumbs", "toc", "headerlink", "hidden", "d-none", "sr-only"}, name)
			})
		}
		return false
	})
}
