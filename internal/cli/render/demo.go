package render

import (
	"fmt"
	"strings"

	"jobcoach/internal/app"
	"jobcoach/internal/demo"
)

// Story tells the demo's day.
func (p Printer) Story(s *app.Story) error {
	if p.AsJSON {
		return p.JSON(s)
	}
	section := func(title, lead string) { fmt.Fprintf(p.Out, "== %s ==\n\n%s\n\n", title, lead) }
	quote := func(prefix, passage string) {
		for line := range strings.Lines(strings.TrimSpace(passage) + "\n") {
			fmt.Fprintln(p.Out, strings.TrimRight(prefix+line, " \n"))
		}
		fmt.Fprintln(p.Out)
	}

	section("Before the job", "A user runs sbatch on this script:")
	quote("    ", demo.Script)
	fmt.Fprint(p.Out, "jobcoach says what is wrong, and submits it all the same:\n\n")
	quote("    ", s.Files[0].Text())

	stop := s.Raised[0]
	load, _ := stop.Job.Load()
	section("While it runs", fmt.Sprintf("This site has switched on enforcement, with the strict policy. After %s,\n"+
		"job %s keeps %.1f of its %d cores busy, for the second look in a row. The monitor\n"+
		"stops it, restarts it under the same id (%s), and writes:",
		stop.Job.Elapsed.Value, stop.Job.ID, load, stop.Job.Cores, stop.Change(stop.Job)))
	opening, _, _ := strings.Cut(s.Mails[0].Text, "Its use against its request")
	quote("  | ", "Subject: "+s.Mails[0].Subject+"\n\n"+opening)

	section("After the day's jobs", "Jobs that asked for the right amount hear nothing. These mails went out:")
	for i, alert := range s.Raised {
		fmt.Fprintf(p.Out, "  %-17s  %s\n", alert.Change(alert.Job), s.Mails[i].Subject)
	}
	fmt.Fprint(p.Out, "\nThe day was a made-up recording; the linter, monitor and mails were the real ones.\n"+
		"Now try a script of your own: jobcoach lint job.sh\n")
	return nil
}
