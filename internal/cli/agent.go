package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/agent"
	"jobcoach/internal/text"
)

func (a *cli) agentCommand() *cobra.Command {
	var once bool
	var name string
	cmd := &cobra.Command{
		Use:     "agent",
		Short:   "Measure the jobs on this compute node, and report to the server",
		Example: "  jobcoach agent --once",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.settings()
			if err != nil {
				return err
			}
			sampler, err := newSampler(name)
			if err != nil {
				return err
			}
			sampler.Disk = cmp.Or(settings.Agent.Disk, sampler.Disk)
			if once {
				return a.printMeasurement(cmd.Context(), sampler)
			}
			if server, err := url.Parse(settings.Server.URL); err != nil || server.Host == "" || server.Scheme != "http" && server.Scheme != "https" {
				return errors.New("set server.url to where jobcoach serve is reached, such as http://head:8080; or try --once")
			}
			token, err := settings.Agent.Token()
			if err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			interval := cmp.Or(settings.Agent.Interval, agent.DefaultInterval)
			fmt.Fprintf(a.stderr, "jobcoach: reporting on %s to %s every %s\n", sampler.Node, settings.Server.URL, interval)
			agent.Run(ctx, sampler, &agent.Courier{URL: settings.Server.URL, Token: token}, interval, a.warn)
			return nil
		},
	}
	cmd.Flags().BoolVar(&once, "once", false, "print one measurement, over two seconds, and exit")
	cmd.Flags().StringVar(&name, "node", "", "the scheduler's `NAME` for this node, if it is not the short host name")
	return cmd
}

func newSampler(name string) (*agent.Sampler, error) {
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	named := agent.Report{Health: agent.Health{Node: cmp.Or(name, host), At: time.Now()}}
	if err := named.Check(named.At); err != nil {
		return nil, fmt.Errorf("--node: %w", err)
	}
	return agent.NewSampler("/", named.Node)
}

func measureOnce(ctx context.Context, sampler *agent.Sampler) (agent.Report, error) {
	if _, err := sampler.Sample(ctx); err != nil {
		return agent.Report{}, err
	}
	time.Sleep(2 * time.Second)
	return sampler.Sample(ctx)
}

func (a *cli) printMeasurement(ctx context.Context, sampler *agent.Sampler) error {
	report, err := measureOnce(ctx, sampler)
	switch {
	case err != nil:
		return err
	case a.format == "json":
		return a.printJSON(report)
	case len(report.Jobs) == 0:
		fmt.Fprintf(a.stdout, "No job runs on %s.\n", report.Node)
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "JOB\tTHREADS\tCORES USED\tCORES WANTED\tMEMORY\tGPUS USED\tPROGRAM")
	for _, use := range report.Jobs {
		memory, gpus := unknown, unknown
		if use.Mem > 0 {
			memory = use.Mem.String()
		}
		if use.GPUs.Known {
			gpus = fmt.Sprintf("%.2f", use.GPUs.Value)
		}
		fmt.Fprintf(table, "%s\t%d\t%.1f\t%.1f\t%s\t%s\t%s\n", use.ID, use.Threads, use.Used, use.Wanted, memory, gpus, cmp.Or(text.Visible(use.Program), unknown))
	}
	return table.Flush()
}
