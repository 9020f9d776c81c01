package cli

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	gomail "github.com/wneessen/go-mail"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/lint"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

var (
	//go:embed demo/align.sh
	demoScript string
	//go:embed demo/day.jsonl
	demoRecording string
)

// story is what the real linter, monitor and mail code made of the demo's day.
type story struct {
	Files  []lint.Report  `json:"files"`
	Alerts []service.Line `json:"alerts"`
	Mails  []demoMail     `json:"mails"`

	alerts []job.Alert
}

type demoMail struct {
	Subject string `json:"subject"`
	Text    string `json:"text"`
}

func (a *cli) demoCommand() *cobra.Command {
	var serve bool
	var address string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the whole story on a built-in recording",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if serve {
				return a.serveDemo(cmd.Context(), address)
			}
			s, err := a.runDemo(cmd.Context())
			if err != nil {
				return err
			}
			if a.format == "json" {
				return a.printJSON(s)
			}
			a.tell(s)
			return nil
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "show the pages, with months of made-up jobs, until Ctrl-C")
	cmd.Flags().StringVar(&address, "listen", "", "serve on `ADDRESS`, in place of "+config.DefaultListen)
	return cmd
}

func (a *cli) runDemo(ctx context.Context) (*story, error) {
	report, err := lint.Check("align.sh", []byte(demoScript), lint.Options{})
	if err != nil {
		return nil, err
	}
	s := &story{Files: []lint.Report{report}}
	m := &monitor.Monitor{
		Config:   config.Monitor{Mode: "enforce", Policy: "strict"},
		Troubled: a.warn,
		OnAlert: func(alert job.Alert) {
			s.alerts, s.Alerts = append(s.alerts, alert), append(s.Alerts, service.DecisionOf(alert, false).Line)
		},
	}
	if m.Store, err = backend.NewMemory(ctx, store.State{}); err != nil {
		return nil, err
	}
	defer m.Store.Close()
	keep := func(_ context.Context, _ string, message *gomail.Msg) error {
		plain, err := message.GetParts()[0].GetContent()
		s.Mails = append(s.Mails, demoMail{message.GetGenHeader(gomail.HeaderSubject)[0], string(plain)})
		return err
	}
	return s, a.play(ctx, m, config.Config{}, monitorFlags{replay: "demo"}, keep, strings.NewReader(demoRecording))
}

func (a *cli) tell(s *story) {
	section := func(title, lead string) { fmt.Fprintf(a.stdout, "== %s ==\n\n%s\n\n", title, lead) }
	quote := func(prefix, passage string) {
		for line := range strings.Lines(strings.TrimSpace(passage) + "\n") {
			fmt.Fprintln(a.stdout, strings.TrimRight(prefix+line, " \n"))
		}
		fmt.Fprintln(a.stdout)
	}

	section("Before the job", "A user runs sbatch on this script:")
	quote("    ", demoScript)
	fmt.Fprint(a.stdout, "jobcoach says what is wrong, and submits it all the same:\n\n")
	quote("    ", s.Files[0].Text())

	stop := s.alerts[0]
	load, _ := stop.Job.Load()
	section("While it runs", fmt.Sprintf("This site has switched on enforcement, with the strict policy. After %s,\n"+
		"job %s keeps %.1f of its %d cores busy, for the second look in a row. The monitor\n"+
		"stops it, restarts it under the same id (%s), and writes:",
		stop.Job.Elapsed.Value, stop.Job.ID, load, stop.Job.Cores, stop.Change(stop.Job)))
	opening, _, _ := strings.Cut(s.Mails[0].Text, "Its use against its request")
	quote("  | ", "Subject: "+s.Mails[0].Subject+"\n\n"+opening)

	section("After the day's jobs", "Jobs that asked for the right amount hear nothing. These mails went out:")
	for i, alert := range s.alerts {
		fmt.Fprintf(a.stdout, "  %-17s  %s\n", alert.Change(alert.Job), s.Mails[i].Subject)
	}
	fmt.Fprint(a.stdout, "\nThe day was a made-up recording; the linter, monitor and mails were the real ones.\n"+
		"Now try a script of your own: jobcoach lint job.sh\n")
}
