package render

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/array"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Job writes a job with its advice, or an array's summary after any tasks that were read.
func (p Printer) Job(d api.JobDetails) error {
	if p.AsJSON {
		return p.JSON(jobJSON(d))
	}
	if len(d.Tasks) > 0 {
		list := p.JobList(false)
		for _, task := range d.Tasks {
			if err := list.Add(task); err != nil {
				return err
			}
		}
		if err := list.Close(); err != nil {
			return err
		}
	}
	switch {
	case d.Array != nil && len(d.Tasks) > 0:
		fmt.Fprintln(p.Out)
		p.array(d)
	case d.Array != nil:
		p.array(d)
	case len(d.Tasks) > 0:
		p.advice(d)
	default:
		p.job(d.Job.Job, d.Attempts, d.Job.ClusterIfSeveral())
		p.charge(d.Job)
		p.jobFailure(d)
		p.advice(d)
	}
	return nil
}

func jobJSON(d api.JobDetails) any {
	type parts struct {
		Jobs        []profile.Entry `json:"jobs"`
		Recommended job.Recommended `json:"recommended,omitzero"`
		Array       *array.Summary  `json:"array,omitempty"`
	}
	if len(d.Tasks) > 0 {
		return parts{d.Tasks, d.Job.Recommended, d.Array}
	}
	return d.Job
}

// Jobs writes several, each as Job does.
func (p Printer) Jobs(all []api.JobDetails) error {
	if p.AsJSON {
		listed := []any{}
		for _, d := range all {
			listed = append(listed, jobJSON(d))
		}
		return p.JSON(map[string]any{"jobs": listed})
	}
	for i, d := range all {
		if i > 0 {
			fmt.Fprintln(p.Out)
		}
		if err := p.Job(d); err != nil {
			return err
		}
	}
	return nil
}

func nameAndOwner(j job.Job) (written string) {
	if j.Name != "" {
		written += " (" + text.Clip(text.Visible(j.Title()), 60) + ")"
	}
	if j.User != "" {
		written += " of " + text.Visible(j.User)
	}
	return written
}

func (p Printer) job(j job.Job, attempts int, cluster string) {
	fmt.Fprint(p.Out, "Job ", text.Visible(j.ID), text.OnCluster(cluster), nameAndOwner(j))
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
	if len(d.Advice) > 0 && d.Job.Recommended.HasChange() {
		fmt.Fprintf(p.Out, "\n%s %s.\n%s", advice.Lead(d.Job.Job), d.Job.Recommended, job.EditsText(d.Advice[0].Edits))
		indent = "  "
	} else if len(d.Notes) > 0 {
		fmt.Fprintln(p.Out)
	}
	p.notes(d.Notes, indent)
	if len(d.Advice) > 0 && d.Advice[0].Overridden {
		fmt.Fprintln(p.Out, indent+advice.Overridden)
	}
}

func (p Printer) notes(notes []string, indent string) {
	for _, note := range notes {
		fmt.Fprintln(p.Out, indent+strings.ReplaceAll(text.Wrap(text.Visible(note), 98), "\n", "\n"+indent))
	}
}
