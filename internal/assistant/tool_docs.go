package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/assistant/docsearch"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/text"
)

// Source is a page that an answer draws on.
type Source struct {
	// Number is how the answer cites it.
	Number int    `json:"number"`
	Title  string `json:"title"`
	Source string `json:"source"`
	URL    string `json:"url,omitempty"`
}

func sourceOf(number int, p docsearch.Passage) Source {
	return Source{number, p.Title, p.Source, p.URL}
}

func (s Source) String() string {
	return text.Visible(strings.TrimSpace(fmt.Sprintf("[%d] %s (%s) %s", s.Number, s.Title, s.Source, s.URL)))
}

const notInDocs = "The documentation that I have does not hold the answer."

func (q *questionState) docs(_ context.Context, args router.Arguments) (*result, error) {
	const maxShown = 2
	index, err := q.OpenDocs()
	if err != nil {
		return nil, err
	}
	r := &result{isGuess: true}
	for _, p := range index.Search(text.Clip(args.Query, MaxQuestionLength), maxShown) {
		if args.SkipsRules && p.IsRule() {
			continue
		}
		// Numbers continue across searches, so that a citation names one page.
		if !slices.Contains(q.pages, p) {
			q.pages = append(q.pages, p)
		}
		source := sourceOf(slices.Index(q.pages, p)+1, p)
		r.sources = append(r.sources, source)
		r.parts = append(r.parts, part{text: source.String() + ":\n" + unwrapLines(p.Text)})
	}
	r.isEmpty = r.sources == nil
	if r.isEmpty {
		r.say(notInDocs)
	}
	return r, nil
}

// addGuide is for a newcomer, whose question no job of theirs can answer yet.
func (q *questionState) addGuide(ctx context.Context, r *result) {
	if pages, err := q.docs(ctx, router.Arguments{Query: q.question.Message}); err == nil && !pages.isEmpty {
		r.append(pages)
	}
}

var brokenLine = text.Pattern("([^\n|]{60})\n([\\pL`(])")

// unwrapLines joins the lines of a passage's paragraphs, and ends a code block that it was cut in.
func unwrapLines(passage string) string {
	parts := strings.Split(passage, fence)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = brokenLine().ReplaceAllString(parts[i], "$1 $2")
	}
	if len(parts)%2 == 0 {
		return strings.Join(parts, fence) + "\n" + fence
	}
	return strings.Join(parts, fence)
}
