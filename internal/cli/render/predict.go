package render

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Forecast says what to request next time.
func (p Printer) Forecast(v advice.Forecast) error {
	if p.AsJSON {
		return p.JSON(v)
	}
	p.forecast(v)
	return nil
}

// predicted is one row of a forecast.
type predicted struct {
	label string
	write func(float64) string
	predict.Suggestion
}

func (p Printer) forecast(f advice.Forecast) {
	rows := []predicted{
		{"Cores", func(n float64) string { return fmt.Sprintf("%.0f", n) }, f.Cores},
		{"Memory", func(n float64) string { return job.Bytes(n).String() }, f.Memory},
		{"Time", func(n float64) string { return job.Seconds(n).String() }, f.Time},
	}
	best := slices.MaxFunc(rows, func(x, y predicted) int { return len(x.Runs) - len(y.Runs) })
	isThin := !slices.ContainsFunc(rows, func(r predicted) bool { return r.Verdict != predict.Thin })
	if f.Storm != nil && !f.Recommended.HasChange() {
		fmt.Fprintln(p.Out, text.Wrap(text.Visible(diagnose.StormSentence(f.Storm)+" They do not show what it needs; one that completes will."), 80))
		fmt.Fprintln(p.Out, "Stop submitting it, and fix the cause first: jobcoach why", text.Visible(f.Storm.Example))
		return
	}
	switch {
	case !isThin:
		p.evidence(f, rows, best)
	case f.Recommended.HasChange():
		p.paragraph(fmt.Sprintf("There is too little history for %s to state a risk, which takes %d similar runs that completed. Going by %s, ask for %s.",
			f.Subject, predict.FewestRuns, text.Count(f.Recommended.Runs, "run"), f.Recommended))
	default:
		fmt.Fprintln(p.Out, text.Wrap(text.Visible(fmt.Sprintf(
			"There is too little history for %s: a prediction needs %d similar runs that completed, and there %s. Run it with room to spare, and ask again.",
			f.Subject, predict.FewestRuns, map[int]string{0: "are none", 1: "is 1", 2: "are 2"}[min(len(best.Runs)-best.Killed, 2)])), 80))
		return
	}
	for _, note := range f.Notes {
		if note != advice.ScriptLost {
			p.paragraph(note)
		}
	}
	p.linesToPaste(f)
}

func (p Printer) paragraph(words string) {
	fmt.Fprintf(p.Out, "%s\n\n", text.Wrap(text.Visible(words), 80))
}

func (p Printer) evidence(f advice.Forecast, rows []predicted, best predicted) {
	alike := map[string]string{"script": "that ran the same programs", "name": "with a similar name", "request": "with the same request"}[best.Match]
	if best.Match == "script" && !strings.Contains(f.Work, "#") {
		alike = "of " + f.Work
	}
	p.paragraph(fmt.Sprintf("This rests on the last %s %s: %s.", strings.TrimPrefix(text.Count(len(best.Runs), "run"), "1 "), alike, strings.Join(best.Runs, ", ")))
	table := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tREQUESTED\tMOST USED\tNEXT TIME\tRISK OF FALLING SHORT")
	for _, r := range rows {
		fmt.Fprintln(table, strings.Join(r.cells(len(best.Runs)-best.Killed), "\t"))
	}
	_ = table.Flush()
	fmt.Fprintln(p.Out)
	for _, r := range rows {
		if note := r.note(); note != "" {
			p.paragraph(note)
		}
	}
	if slices.ContainsFunc(rows, predicted.hasWideMargin) {
		p.paragraph("The margin is wide because a next run can need far more than these did. --risk sets the chance of falling short that you accept.")
	}
	if f.HasFigureWithoutVerdict() {
		p.paragraph("In all, ask for " + f.Recommended.String() + ".")
	}
}

func (p Printer) linesToPaste(f advice.Forecast) {
	if !f.Recommended.HasChange() {
		fmt.Fprintln(p.Out, "There is nothing to change.")
	}
	if len(f.Edits) == 0 {
		return
	}
	lead := "Its script is not known. Ask for this, and keep the rest of its request:"
	if f.HasScript {
		lead = "Paste these lines over the old ones:"
	}
	fmt.Fprintln(p.Out, lead)
	for _, edit := range f.Edits {
		switch e := edit.Visible(); {
		case e.After == "":
			fmt.Fprintf(p.Out, "# remove line %d: %s\n", e.Line, e.Before)
		case e.Before != "" && !strings.HasPrefix(e.Before, "#"):
			fmt.Fprintf(p.Out, "# and as line %d:\n%s\n", e.Line, e.After)
		default:
			fmt.Fprintln(p.Out, e.After)
		}
	}
	if f.Overridden {
		fmt.Fprintln(p.Out, "#", advice.Overridden)
	}
}

func (r predicted) cells(completed int) []string {
	cells := []string{r.label, unknown, unknown, "no change", unknown}
	if r.Asked > 0 {
		cells[1] = r.write(r.Asked)
	}
	if r.Most > 0 {
		cells[2] = r.write(r.Most)
		if r.Killed > 0 {
			cells[2] = "over " + cells[2]
		}
	}
	switch {
	case r.Amount > 0:
		cells[3], cells[4] = r.write(r.Amount), "unknown"
	case r.Verdict == predict.Thin && len(r.Runs) == 0 && completed > 0:
		cells[3] = "not measured"
	case r.Verdict == predict.Thin:
		cells[3] = "too few runs"
	}
	if r.Risk > 0 {
		cells[4] = text.Chance(r.Risk)
	}
	return cells
}

// hasWideMargin is true of a suggestion that looks like a mistake beside the use.
func (r predicted) hasWideMargin() bool {
	return r.Verdict == predict.Less && r.Most > 0 && r.Amount >= 4*r.Most
}

func (r predicted) note() string {
	what := strings.ToLower(r.label)
	switch {
	case r.Verdict == predict.More && r.Killed > 0:
		return fmt.Sprintf("%s ran out of %s, so the need is not known, and may be greater still.", text.Count(r.Killed, "run"), what)
	case r.Bolder != nil:
		return fmt.Sprintf("A smaller request for %s would save too little for its risk. With --risk 10%% it would be %s, which falls short with a chance of %s.",
			what, r.write(r.Bolder.Amount), text.Chance(r.Bolder.Risk))
	}
	return ""
}

// Backtest scores the predictor. A result may be nil.
func (p Printer) Backtest(time, memory, cores *predict.Result) error {
	if p.AsJSON {
		return p.JSON(struct {
			Time   *predict.Result `json:"time,omitempty"`
			Memory *predict.Result `json:"memory,omitempty"`
			Cores  *predict.Result `json:"cores,omitempty"`
		}{time, memory, cores})
	}
	for i, r := range []*predict.Result{time, memory, cores} {
		name := [...]string{"Time", "Memory", "Cores"}[i]
		if r == nil {
			fmt.Fprintf(p.Out, "%s: no job has both its request and its use.\n\n", name)
			continue
		}
		fmt.Fprintf(p.Out, "%s: %s, of which %.1f%% overran their own request.\n", name, text.Count(r.N, "job"), 100*r.Overran)
		table := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', tabwriter.AlignRight)
		fmt.Fprint(table, "\tSHORT\tSHORT, WEIGHTED\tWASTE REMOVED\tACCURACY\t\n")
		for _, s := range append([]predict.Baseline{{Name: "jobcoach", Score: r.Score}}, r.Baselines[:]...) {
			fmt.Fprintf(table, "%-12s\t%.1f%%\t%.1f%%\t%.0f%%\t%.0f%%\t\n", s.Name, 100*s.Short, 100*s.ShortWeighted, 100*s.WasteRemoved, 100*s.Accuracy)
		}
		_ = table.Flush()
		fmt.Fprintf(p.Out, "jobcoach suggested less for %.0f%% of them, and its stated risks add up to %.1f%% short.\n\n", 100*r.Suggested, 100*r.StatedShort)
	}
	fmt.Fprintln(p.Out, "A job is short if it fitted its own request and not the suggestion; weighted is such jobs' share of all use.")
	return nil
}
