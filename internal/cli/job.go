package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

func (a *cli) jobCommand() *cobra.Command {
	var tree bool
	var from string
	cmd := &cobra.Command{
		Use:     "job ID",
		Short:   "Show what one job uses against what it asked for",
		Example: "  jobcoach job 1234",
		Args:    oneJobID,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !tree && !cmd.Flags().Changed("from") {
				if shown, err := a.showServedJob(cmd.Context(), args[0]); shown || err != nil {
					return err
				}
			}
			var history scheduler.History
			var jobs []job.Job
			var err error
			if cmd.Flags().Changed("from") {
				jobs, err = a.findInDump(from, args[0])
			} else if history, err = a.history(); err == nil {
				jobs, err = a.find(cmd.Context(), history, args[0])
			}
			if err != nil {
				return err
			}
			last := jobs[len(jobs)-1]
			if slices.ContainsFunc(jobs, func(j job.Job) bool { return job.ShortID(j.ID) != job.ShortID(last.ID) }) {
				return a.printJobs(jobs, false) // an array, or a job in several parts
			}
			if tree {
				return a.showTree(cmd.Context(), last)
			}
			if a.format == "json" {
				return a.printJSON(profile.Labelled(last))
			}
			a.printJob(last, len(jobs))
			a.printAdvice(last, a.adviceOn(cmd.Context(), history, last))
			return nil
		},
	}
	cmd.Flags().BoolVar(&tree, "tree", false, "draw its processes on this node, with their busy threads")
	cmd.Flags().StringVar(&from, "from", "", "find it in a saved history, in place of the scheduler's; `FILE` may be - for stdin")
	cmd.MarkFlagsMutuallyExclusive("from", "tree")
	return cmd
}

// showServedJob leaves an array's list of tasks to the scheduler, where there is one.
func (a *cli) showServedJob(ctx context.Context, id string) (bool, error) {
	settings, err := a.settings()
	var d service.JobDetails
	if err != nil || !a.served(ctx, settings, jobRoute(id, "/details"), nil, &d) || job.ShortID(d.Job.ID) != job.ShortID(id) && scheduler.Installed() != "" {
		return false, err
	}
	if a.format == "json" {
		return true, a.printJSON(d.Job)
	}
	a.printJob(d.Job.Job, d.Job.Restarts+1)
	a.printAdvice(d.Job.Job, d.Advice)
	return true, nil
}

func (a *cli) history() (scheduler.History, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	return cluster(settings), nil
}

// find returns the attempts under an id, of which there is at least one.
func (a *cli) find(ctx context.Context, history scheduler.History, id string) ([]job.Job, error) {
	listing, err := history.Jobs(ctx, scheduler.Query{IDs: []string{id}})
	if err != nil {
		return nil, err
	}
	for _, problem := range listing.Problems {
		a.warn(problem)
	}
	if len(listing.Jobs) == 0 {
		return nil, fmt.Errorf("job %s: %w; jobcoach jobs lists yours", id, scheduler.ErrUnknownJob)
	}
	return listing.Jobs, nil
}

func (a *cli) printJob(j job.Job, attempts int) {
	fmt.Fprint(a.stdout, "Job ", text.Visible(j.ID))
	if j.Name != "" {
		fmt.Fprintf(a.stdout, " (%s)", text.Clip(text.Visible(j.Name), 60))
	}
	if j.User != "" {
		fmt.Fprint(a.stdout, " of ", text.Visible(j.User))
	}
	fmt.Fprint(a.stdout, ": ", text.Visible(strings.ReplaceAll(string(j.State), "_", " ")))
	if len(j.Nodes) > 0 {
		fmt.Fprintf(a.stdout, " on %s", text.Clip(text.Visible(strings.Join(j.Nodes, ",")), 40))
	}
	if class := j.Class(); class != "" {
		fmt.Fprintf(a.stdout, ", class %s", strings.Replace(strings.ToUpper(class), "MIXED", "mixed", 1))
	}
	if attempts > 1 {
		fmt.Fprintf(a.stdout, ", attempt %d", attempts)
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 3, ' ', 0)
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
		fmt.Fprintf(table, "GPUs\t%d\t%s\t%s\n", j.GPUs, used, share)
	}
	_ = table.Flush()
	if j.Elapsed.Known && !j.CPU.Known {
		fmt.Fprintln(a.stdout, "\nIts use was not measured, which does not mean that it was idle.")
	} else if j.FirstNodeOnly {
		fmt.Fprintln(a.stdout, "\nOnly its first node was measured, or the others were idle.")
	}
}

// adviceOn has no script to name lines of without a history.
func (a *cli) adviceOn(ctx context.Context, history scheduler.History, j job.Job) []job.Advice {
	settings, _ := a.settings() // a file's job needs none
	return advice.Asked(j, settings.Scheduler, func() (detail job.Detail) {
		if history != nil {
			detail, _ = history.Detail(ctx, j)
		}
		return detail
	})
}

func (a *cli) printAdvice(j job.Job, changes []job.Advice) {
	for _, one := range changes {
		lead := "Next time, ask for"
		if j.State == job.Running {
			lead = "If it goes on like this, next time ask for"
		}
		fmt.Fprintf(a.stdout, "\n%s %s.\n", lead, one.Amount())
		a.printEdits(one)
	}
}

func (a *cli) printEdits(changes job.Advice) {
	fmt.Fprint(a.stdout, job.EditsText(changes.Edits))
	if changes.Instead != "" {
		fmt.Fprintln(a.stdout, " ", strings.ReplaceAll(text.Wrap(text.Visible(changes.Instead), 98), "\n", "\n  "))
	}
	if changes.Overridden {
		fmt.Fprintln(a.stdout, " ", advice.Overridden)
	}
}
