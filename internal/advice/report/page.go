package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/mattn/go-runewidth"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Page is a report as text, which a terminal and a mail lay out. Users' text in it
// has been made visible.
type Page struct {
	Title    string
	Sections []Section
}

// Section shows its parts in this order.
type Section struct {
	Heading    string
	Paragraphs []string
	// Table begins with its headings. All columns but the first hold figures.
	Table [][]string
	Chart []Bar
	Edits []job.Edit
	Notes []string

	// The rest is for pages. Names go with the table's rows below its headings, and are whole.
	Names []Name
	// Mentions are those in the paragraphs and notes.
	Mentions []Name
	// MoreRows counts those that the table leaves out, which is then all that its notes say.
	MoreRows int
}

// NameOfRow takes the number of a row of the table, whose headings are row 0.
func (s Section) NameOfRow(row int) Name { return s.Names[row-1] }

// Name is something that a page can link to.
type Name struct {
	// Of is job, workload, user, account, queue, class or cluster.
	Of string
	// Value is as its owner wrote it. A job's is its id, and Cluster is then the job's.
	Value, Cluster string
}

// Shown is how a paragraph has the name.
func (n Name) Shown() string { return shown(n.Value) }

// Bar is a month's core-hours, in percent of the largest month's.
type Bar struct {
	Label, Value           string
	Used, Idle, Unmeasured float64
}

// Rest is the room that a bar leaves.
func (b Bar) Rest() float64 { return max(100-b.Used-b.Idle-b.Unmeasured, 0) }

const lineWidth = 76

// Text lays a page out for a terminal or a plain mail.
func (p Page) Text() string {
	var blocks []string
	add := func(block string) {
		if block != "" {
			blocks = append(blocks, strings.TrimSuffix(block, "\n"))
		}
	}
	add(p.Title + "\n" + strings.Repeat("=", runewidth.StringWidth(p.Title)))
	for _, s := range p.Sections {
		if s.Heading != "" {
			add(s.Heading + "\n" + strings.Repeat("-", min(runewidth.StringWidth(s.Heading), lineWidth)))
		}
		for _, paragraph := range s.Paragraphs {
			add(text.Wrap(paragraph, lineWidth))
		}
		add(tableText(s.Table))
		add(chartText(s.Chart))
		add(job.EditsText(s.Edits))
		for _, note := range s.Notes {
			add(text.Wrap(note, lineWidth))
		}
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

func tableText(rows [][]string) string {
	var b strings.Builder
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell))
		}
	}
	for _, row := range rows {
		b.WriteString("  " + runewidth.FillRight(row[0], widths[0]))
		for i, cell := range row[1:] {
			b.WriteString(runewidth.FillLeft(cell, widths[i+1]+3))
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func chartText(bars []Bar) string {
	const width = 30
	var b strings.Builder
	for _, bar := range bars {
		// Rounding the edges, not the parts, keeps a bar's length true.
		edge := func(percent float64) int { return int(math.Round(percent * width / 100)) }
		used := edge(bar.Used)
		idle := edge(bar.Used + bar.Idle)
		all := edge(bar.Used + bar.Idle + bar.Unmeasured)
		drawn := strings.Repeat("#", used) + strings.Repeat(".", idle-used) + strings.Repeat("?", all-idle)
		fmt.Fprintf(&b, "  %s  %-*s  %s\n", bar.Label, width, drawn, bar.Value)
	}
	if len(bars) > 0 {
		b.WriteString("            # used   . idle   ? not measured\n")
	}
	return b.String()
}
