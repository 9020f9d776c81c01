package cli

import (
	"context"
	"fmt"
	"strings"

	"jobcoach/internal/advice/pending"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// standing returns a job as it is now, with advice if it waits.
func (a *cli) standing(ctx context.Context, settings config.Config, id string) (job.Job, *pending.Advice, error) {
	c := cluster(settings)
	return service.Standing(ctx, c, dialect(settings), a.queuePolicy(settings), id, func() (job.Job, error) {
		jobs, err := a.find(ctx, c, id)
		if err != nil {
			return job.Job{}, err
		}
		return jobs[len(jobs)-1], nil
	})
}

// queuePolicy does without a site file that cannot be read.
func (a *cli) queuePolicy(settings config.Config) site.Policy {
	here := &site.Site{}
	if file := settings.Lint.Site; file != "" {
		if loaded, err := site.Load(file); err != nil {
			a.warn(err)
		} else {
			here = loaded
		}
	}
	here.Add(settings.Lint.Additions)
	return here.Additions.Policy
}

func (a *cli) printWaiting(changes pending.Advice) {
	const width = 88
	if changes.Tasks > 1 {
		fmt.Fprintf(a.stdout, "%d tasks of its array wait alike. The advice is for one; a command changes them all.\n", changes.Tasks)
	}
	for _, paragraph := range changes.Explanation {
		fmt.Fprintf(a.stdout, "\n%s\n", text.Wrap(text.Visible(paragraph), width))
	}
	if len(changes.Remedies) > 0 {
		fmt.Fprintln(a.stdout, "\nWhat you can do:")
	}
	for _, remedy := range changes.Remedies {
		fmt.Fprintf(a.stdout, "\n- %s\n", strings.ReplaceAll(text.Wrap(text.Visible(remedy.Text), width-2), "\n", "\n  "))
		if remedy.Command != "" {
			fmt.Fprintf(a.stdout, "      %s\n", text.Visible(remedy.Command))
		}
	}
}
