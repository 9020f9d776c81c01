package assistant

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/assistant/guard"
	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// result is a tool's answer as text, with the facts that a model's reply may use.
type result struct {
	parts     []part
	facts     []guard.Fact
	sources   []Source
	diagnoses []guard.Diagnosis
	// lead is the first part, where that says which job was taken.
	lead string
	// script is the one that it is about, and job the job.
	script, job string
	// isGuess says that it may not be what was asked for.
	isGuess bool
	// isJobGuessed says that nothing in the question told which job.
	isJobGuessed bool
	// isEmpty says that nothing was found, so that a model has nothing to explain.
	isEmpty bool
}

// part is a paragraph, or lines of code.
type part struct {
	text   string
	isCode bool
	// quotesScript keeps it from a model where a site withholds scripts.
	quotesScript bool
	// unquoted then stands in for it.
	unquoted string
}

func (r *result) say(format string, args ...any) {
	r.parts = append(r.parts, part{text: text.Visible(fmt.Sprintf(format, args...))})
}

// add appends to the last paragraph.
func (r *result) add(format string, args ...any) {
	r.parts[len(r.parts)-1].text += " " + text.Visible(fmt.Sprintf(format, args...))
}

// items adds a list.
func (r *result) items(lines []string) {
	var shown []string
	for _, line := range lines {
		shown = append(shown, "- "+text.Visible(line))
	}
	if len(shown) > 0 {
		r.parts = append(r.parts, part{text: strings.Join(shown, "\n")})
	}
}

func (r *result) append(other *result) {
	r.parts = append(r.parts, other.parts...)
	r.facts = append(r.facts, other.facts...)
	r.sources = append(r.sources, other.sources...)
	r.diagnoses = append(r.diagnoses, other.diagnoses...)
	r.isEmpty = r.isEmpty && other.isEmpty
	r.script = cmp.Or(r.script, other.script)
}

func (r *result) quote(words string) {
	r.parts = append(r.parts, part{text: text.Visible(words), quotesScript: true})
}

func (r *result) code(lines string, quotesScript bool) {
	var shown []string
	for line := range strings.Lines(strings.TrimRight(lines, "\n")) {
		shown = append(shown, text.Visible(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), fence, "'''")))
	}
	r.parts = append(r.parts, part{text: strings.Join(shown, "\n"), isCode: true, quotesScript: quotesScript})
}

// fact records a value under a name, and returns it as text.
func (r *result) fact(name string, value any) string {
	return r.factOf(r.job, name, value)
}

func (r *result) factOf(id, name string, value any) string {
	if id != "" {
		name = "job" + strings.NewReplacer("[", "_", "]", "", "+", "_").Replace(job.ShortID(id)) + "_" + name
	}
	f := guard.Fact{Name: name, Text: fmt.Sprint(value), Job: job.ShortID(id)}
	if !slices.Contains(r.facts, f) {
		r.facts = append(r.facts, f)
	}
	return f.Text
}

// diagnosed keeps a model from giving a job another cause.
func (r *result) diagnosed(id string, cause job.Cause) {
	r.diagnoses = append(r.diagnoses, guard.Diagnosis{Job: job.ShortID(id), Cause: cause})
}

// title is a job's id, with its name if that can be shown.
func (r *result) title(j job.Job) string {
	r.diagnosed(j.ID, j.Cause())
	title := r.factOf(j.ID, "id", job.ShortID(j.ID))
	if name := nameOf(&j); name != "" {
		title += " (" + r.factOf(j.ID, "name", name) + ")"
	}
	return title
}

var trailingComment = text.Pattern(`(?m)(\S)[ \t]+#.*$`)

// withoutComments drops a line's comment, which is no part of the change.
func withoutComments(edits []job.Edit) []job.Edit {
	edits = slices.Clone(edits)
	for i, e := range edits {
		edits[i].Before = trailingComment().ReplaceAllString(e.Before, "$1")
		edits[i].After = trailingComment().ReplaceAllString(e.After, "$1")
	}
	return edits
}

func (r *result) edits(edits []job.Edit) {
	if len(edits) > 0 {
		r.code(job.EditsText(withoutComments(edits)), slices.ContainsFunc(edits, func(e job.Edit) bool { return e.Before != "" }))
	}
}

const fence = "```"

// text is Markdown, in which each paragraph is one line.
func (r *result) text(withScripts bool) string {
	var blocks []string
	for _, p := range r.parts {
		switch {
		case p.quotesScript && !withScripts && p.unquoted == "":
		case p.quotesScript && !withScripts:
			blocks = append(blocks, p.unquoted)
		case p.isCode:
			blocks = append(blocks, fence+"\n"+p.text+"\n"+fence)
		default:
			blocks = append(blocks, p.text)
		}
	}
	return redact.Remove(strings.Join(blocks, "\n\n"))
}

// Block is a paragraph of an answer, or its lines of code.
type Block struct {
	Text   string
	IsCode bool
}

// Blocks splits an answer for a terminal or a page.
func Blocks(answer string) (blocks []Block) {
	var open Block
	flush := func(isCode bool) {
		open.Text = strings.TrimRight(open.Text, "\n")
		if open.Text != "" {
			blocks = append(blocks, open)
		}
		open = Block{IsCode: isCode}
	}
	for line := range strings.SplitSeq(answer, "\n") {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, fence):
			flush(!open.IsCode)
		case trimmed == "" && !open.IsCode:
			flush(false)
		default:
			open.Text += text.Visible(line) + "\n"
		}
	}
	flush(false)
	return blocks
}
