package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// totals add up a list of jobs, each with all of its run.
type totals struct {
	report.Usage
	// Name hides that of Usage.
	Name     string            `json:"name,omitempty"`
	States   map[job.State]int `json:"states"`
	Currency string            `json:"currency,omitempty"`

	withoutCost int
}

func (t *totals) add(e *profile.Entry) {
	t.AddWhole(&e.Job, e.Cost)
	t.States[e.State]++
	if !e.Cost.Known && e.Elapsed.Value > 0 {
		t.withoutCost++
	}
	t.Currency = cmp.Or(t.Currency, e.Currency)
	if t.Cost.Known {
		t.Unpriced = t.withoutCost
	}
}

func (t *totals) String() string {
	byCount := func(a, b job.State) int { return cmp.Or(cmp.Compare(t.States[b], t.States[a]), cmp.Compare(a, b)) }
	var states []string
	for _, state := range slices.SortedFunc(maps.Keys(t.States), byCount) {
		states = append(states, report.Figure(float64(t.States[state]))+" "+text.Visible(strings.ReplaceAll(string(state), "_", " ")))
	}
	held := heldHours(t.CoreHours, t.Cores, "core-hours")
	if t.GPUHours > 0 {
		held += " and " + heldHours(t.GPUHours, t.GPUs, "GPU-hours")
	}
	lines := []string{fmt.Sprintf("Total: %s (%s).", report.Count(t.Jobs, "job"), strings.Join(states, ", ")), "Held: " + held + "."}
	if charge := t.ChargeSentence(text.Visible(t.Currency)); charge != "" {
		lines = append(lines, charge)
	}
	return strings.Join(lines, "\n")
}

func heldHours(hours float64, measured report.Share, unit string) string {
	held := report.Figure(hours) + " " + unit
	if measured.Requested == 0 {
		return held
	}
	return held + " (" + report.Figure(measured.Unused()) + " idle)"
}

// WithTotals ends the list with its totals. Call it before the first job.
func (l *JobList) WithTotals() { l.totals = &totals{States: map[job.State]int{}} }

// WithCharges adds columns on what each job held and cost. Call it before the first job.
func (l *JobList) WithCharges() { l.withCharges = true }

// charges are a job's cells in those columns, or for nil their headings.
func (l *JobList) charges(e *profile.Entry) string {
	switch {
	case !l.withCharges:
		return ""
	case e == nil:
		return "CORE-HOURS\tGPU-HOURS\tBILLING\tCOST\t"
	}
	var cells strings.Builder
	for _, held := range []int{e.Cores, e.WholeGPUs(), e.Billing} {
		cell := unknown
		if held > 0 && e.Elapsed.Known {
			cell = report.Figure(e.Hours(held))
		}
		cells.WriteString(cell + "\t")
	}
	if !e.Cost.Known {
		return cells.String() + unknown + "\t"
	}
	return cells.String() + report.Money(e.Cost.Value, text.Visible(e.Currency)) + "\t"
}

// charge says what one job was charged, where that is more than its cores and time show.
func (p Printer) charge(e profile.Entry) {
	if sentence := report.JobCharge(&e.Job, e.Cost, e.Currency); sentence != "" {
		fmt.Fprintf(p.Out, "\n%s\n", text.Visible(sentence))
	}
}
