package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Idle lists the running jobs that are idle, and says how many could not be judged.
func (p Printer) Idle(list api.IdleJobs) error {
	if p.AsJSON {
		return p.JSON(list)
	}
	if len(list.Jobs) > 0 {
		p.idleTable(list)
	}
	_, err := fmt.Fprintln(p.Out, text.Wrap(idleSummary(list), 100))
	return err
}

func (p Printer) idleTable(list api.IdleJobs) {
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	hasColumn := []bool{true, list.Jobs[0].SeveralClusters, list.User == "", true, slices.ContainsFunc(list.Jobs, func(j api.IdleJob) bool { return j.GPUs > 0 }), true, true}
	write := func(cells ...string) {
		var shown []string
		for i, cell := range cells {
			if hasColumn[i] {
				shown = append(shown, text.Visible(cmp.Or(cell, unknown)))
			}
		}
		fmt.Fprintln(table, strings.Join(shown, "\t"))
	}
	write("JOB", "CLUSTER", "USER", "IDLE CORES", "IDLE GPUS", "ELAPSED", "NAME")
	for _, j := range list.Jobs {
		write(j.ID, j.Cluster, j.User, idleCell(j.Idle.Cores, j.CoresChosen(), j.Idle.CoresFor, j.Job), idleCell(j.Idle.GPUs, j.GPUs, j.Idle.GPUsFor, j.Job),
			j.Elapsed.Value.String(), text.Clip(j.ListedName(), 30))
	}
	_ = table.Flush()
	fmt.Fprintln(p.Out)
}

func idleCell(idle, held int, since job.Seconds, j job.Job) string {
	if idle == 0 {
		return ""
	}
	cell := fmt.Sprintf("%d of %d", idle, held)
	if since > 0 && since < 0.9*j.Elapsed.Value {
		cell += " for " + since.String()
	}
	return cell
}

func idleSummary(list api.IdleJobs) string {
	whose := ""
	if list.User != "" {
		whose = " of " + text.Visible(list.User)
	}
	if list.Running == 0 {
		return "No job" + whose + " is running."
	}
	summary := fmt.Sprintf("Idle now: %d of %s%s", len(list.Jobs), text.Count(list.Running, "running job"), whose)
	var idle job.Recommended
	for _, j := range list.Jobs {
		idle.Cores += j.Idle.Cores
		idle.GPUs += j.Idle.GPUs
	}
	if idle.HasChange() {
		summary += ", with " + idle.String() + " unused"
	}
	summary += "."
	var unjudged []string
	for _, part := range []struct {
		count int
		why   string
	}{{list.TooYoung, "started too lately"}, {list.Unmeasured, "not measured"}, {list.Exempt, "exempt"}} {
		if part.count > 0 {
			unjudged = append(unjudged, fmt.Sprint(part.count, " ", part.why))
		}
	}
	if unjudged != nil {
		summary += " Not judged: " + strings.Join(unjudged, ", ") + "."
	}
	if len(list.NodesBusy) > 0 {
		summary += " Idle by the scheduler's count, but on busy nodes, so perhaps at work unseen: " + text.Clip(text.Visible(strings.Join(list.NodesBusy, ", ")), 100) + "."
	}
	if list.GPUsUnmeasured > 0 {
		summary += " The GPUs of " + text.Count(list.GPUsUnmeasured, "job") + " were not measured."
	}
	if len(list.Jobs) > 0 {
		summary += " jobcoach job ID says what to change."
	}
	return summary
}
