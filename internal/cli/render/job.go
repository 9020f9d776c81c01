package render

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/advice"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Job writes a job with its advice, or the list of an array's tasks.
func (p Printer) Job(d api.JobDetails) error {
	if len(d.Tasks) > 0 {
		list := p.JobList(false)
		for _, task := range d.Tasks {
			if err := list.Add(task); err != nil {
				return err
			}
		}
		list.recommended = d.Job.Recommended
		if err := list.Close(); err != nil || p.AsJSON {
			return err
		}
		p.advice(d)
		return nil
	}
	if p.AsJSON {
		return p.JSON(d.Job)
	}
	p.job(d.Job.Job, d.Attempts, d.Job.ClusterIfSeveral())
	p.charge(d.Job)
	p.advice(d)
	return nil
}

func (p Printer) job(j job.Job, attempts int, cluster string) {
	fmt.Fprint(p.Out, "Job ", text.Visible(j.ID), onCluster(cluster))
	if j.Name != "" {
		fmt.Fprintf(p.Out, " (%s)", text.Clip(text.Visible(j.Name), 60))
	}
	if j.User != "" {
		fmt.Fprint(p.Out, " of ", text.Visible(j.User))
	}
	fmt.Fprint(p.Out, ": ", text.Visible(strings.ReplaceAll(string(j.State), "_", " ")))
	if len(j.Nodes) > 0 {
		fmt.Fprintf(p.Out, " on %s", text.Clip(text.Visible(strings.Join(j.Nodes, ",")), 40))
	}
	if class := j.Class(); class != "" {
		fmt.Fprintf(p.Out, ", class %s", strings.Replace(strings.ToUpper(class), "MIXED", "mixed", 1))
	}
	if attempts > 1 {
		fmt.Fprintf(p.Out, ", attempt %d", attempts)
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "\n\n\tREQUESTED\tUSED\tSHARE\n")
	u := useOf(j)
	for _, row := range []struct {
		label string
		use   use
	}{{"Cores", u.cores}, {"Memory", u.memory}, {"Time", u.time}} {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.label, row.use.requested, row.use.used, row.use.share)
	}
	if j.GPUs > 0 {
		used, share := unknown, unknown
		if busy := j.GPUsUsed; busy.Known {
			used = fmt.Sprintf("%.2f", busy.Value)
			share = fmt.Sprintf("%.0f%%", 100*busy.Value/float64(j.GPUs))
		}
		requested := fmt.Sprint(j.GPUs)
		if j.SharesGPUs {
			requested = "part of " + requested
		}
		fmt.Fprintf(table, "GPUs\t%s\t%s\t%s\n", requested, used, share)
	}
	_ = table.Flush()
	p.gpuDevices(j)
	for _, note := range j.UseNotes() {
		fmt.Fprintf(p.Out, "\n%s\n", text.Wrap(text.Visible(note), 100))
	}
}

func (p Printer) advice(d api.JobDetails) {
	indent := ""
	if len(d.Advice) > 0 {
		fmt.Fprintf(p.Out, "\n%s %s.\n%s", advice.Lead(d.Job.Job), d.Job.Recommended, job.EditsText(d.Advice[0].Edits))
		indent = "  "
	} else if len(d.Notes) > 0 {
		fmt.Fprintln(p.Out)
	}
	for _, note := range d.Notes {
		fmt.Fprintln(p.Out, indent+strings.ReplaceAll(text.Wrap(text.Visible(note), 98), "\n", "\n"+indent))
	}
	if len(d.Advice) > 0 && d.Advice[0].Overridden {
		fmt.Fprintln(p.Out, indent+advice.Overridden)
	}
}

// Answered says what will become of each job.
func (p Printer) Answered(answer job.Answer, ids []string, cluster, outcome string) error {
	if p.AsJSON {
		return p.JSON(map[string]any{"answer": answer, "jobs": ids})
	}
	for _, id := range ids {
		fmt.Fprintln(p.Out, text.Wrap("Job "+text.Visible(id)+onCluster(cluster)+" "+outcome+".", 100))
	}
	return nil
}
