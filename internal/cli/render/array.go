package render

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"jobcoach/internal/advice/array"
	"jobcoach/internal/api"
	"jobcoach/internal/text"
)

// array writes an array's summary, with its one recommendation.
func (p Printer) array(d api.JobDetails) {
	s, task := d.Array, d.Job
	fmt.Fprint(p.Out, "Array ", text.Visible(s.ID), text.OnCluster(task.ClusterIfSeveral()), nameAndOwner(task.Job), " has ", s.Counts(), ".\n")
	table := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "\nA TASK\tREQUESTED\tMEDIAN\tMOST\n")
	for _, row := range s.Rows(task.Job) {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.Resource, cmp.Or(row.Requested, unknown), cmp.Or(row.Median, unknown), cmp.Or(row.Most, unknown))
	}
	_ = table.Flush()
	p.failedTasks(s)
	if len(s.Failures) > 0 {
		fmt.Fprintln(p.Out, "For what their logs say, run: jobcoach why", text.Visible(s.ID))
	}
	if sentence := s.OutlierSentence(); sentence != "" {
		fmt.Fprintf(p.Out, "\n%s\n", text.Wrap(sentence, 100))
	}
	p.advice(d)
	p.rerun(s, len(d.Advice) > 0)
	if sizes := s.TwoSizes; sizes != nil {
		fmt.Fprintf(p.Out, "\n%s\n", text.Wrap(sizes.Offer(), 100))
		for _, size := range []array.Size{sizes.Small, sizes.Large} {
			fmt.Fprintf(p.Out, "  %s:\n    %s\n", size, pasteable(cmp.Or(size.Options, size.Tasks)))
		}
	}
}

func (p Printer) whyArray(why api.Why) {
	s := why.Array
	p.failedTasks(s)
	if len(s.Failures) == 0 {
		return
	}
	if hasFailed(why) {
		fmt.Fprintf(p.Out, "\nTask %s, for example:\n", text.Visible(s.Failures[0].Example))
		why.State = "" // The summary has not said how this task ended.
		p.failure(why)
	}
	if len(s.Failures) > 1 || !hasFailed(why) {
		fmt.Fprintf(p.Out, "\nFor one task's log and what to do, run: jobcoach why %s\n", text.ShellWord(text.Visible(s.Failures[len(s.Failures)-1].Example)))
	}
	p.rerun(s, false)
}

func (p Printer) failedTasks(s *array.Summary) {
	if len(s.Failures) == 0 {
		return
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "\nFAILED\tWHY\tTASKS\n")
	for _, f := range s.Failures {
		fmt.Fprintf(table, "%d\t%s\t%s\n", f.Count, f.Label(), text.Visible(f.FewTasks()))
	}
	_ = table.Flush()
}

func (p Printer) rerun(s *array.Summary, hasAdvice bool) {
	if s.Rerun == "" {
		return
	}
	first := "fix the cause"
	if hasAdvice {
		first += ", change the request"
	}
	how := "submit the script with"
	if strings.HasPrefix(s.Rerun, "for ") {
		how = "run"
	}
	fmt.Fprintf(p.Out, "\nTo run the %s again, %s and %s:\n  %s\n", text.Count(s.FailedCount(), "failed task"), first, how, pasteable(s.Rerun))
	if s.RerunDoubt != "" {
		p.notes([]string{s.RerunDoubt}, "  ")
	}
	if s.Cancelled != "" {
		fmt.Fprintf(p.Out, "  That leaves out the cancelled tasks: %s\n", pasteable(s.Cancelled))
	}
}

// pasteable never cuts a list, which would then be pasted with tasks missing.
func pasteable(line string) string {
	const maxLength = 2000
	if len(line) > maxLength {
		return "(too long to show; it is in the output of --format json)"
	}
	return text.Visible(line)
}
