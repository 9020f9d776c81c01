package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/emit"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/api"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

type engineFlag job.Engine

func (e *engineFlag) UnmarshalText(written []byte) error {
	*e = engineFlag(written)
	if engine := job.Engine(written); engine != job.Snakemake && engine != job.Nextflow {
		return errors.New("use snakemake or nextflow")
	}
	return nil
}

func (a *cli) workloadsCommand() *cobra.Command {
	var history historyFlags
	var days uint16
	var engine engineFlag
	cmd := &cobra.Command{
		Use:     "workloads [NAME]",
		Short:   "Say what each of your scripts, arrays, rules and processes should ask for",
		Example: "  jobcoach workloads\n  jobcoach workloads --emit nextflow > jobcoach.config",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.withService(&history.from, func(ctx context.Context, s api.Service, args []string) error {
			q := api.WorkloadsQuery{User: history.user, Kind: workload.Kind(engine), Days: int(days), Risk: history.writtenRisk()}
			if len(args) > 0 {
				q.Name = args[0]
			}
			list, err := s.Workloads(ctx, q)
			if err != nil {
				return err
			}
			if engine != "" {
				return a.emit(job.Engine(engine), list, noWorkloads(q, history.from))
			}
			if len(list.Workloads) == 0 && a.format != "json" {
				fmt.Fprintf(a.stderr, "There is %s.\n", noWorkloads(q, history.from))
				return nil
			}
			return a.print().Workloads(list, q.Name != "")
		}),
	}
	history.addTo(cmd)
	cmd.Flags().Uint16Var(&days, "days", api.WorkloadDays, "look back `N` days")
	cmd.Flags().Var(textFlag{&engine, "ENGINE"}, "emit", "print a profile for snakemake, or a config file for nextflow, that makes the changes")
	cmd.MarkFlagsMutuallyExclusive("from", "days")
	return cmd
}

func noWorkloads(q api.WorkloadsQuery, from string) string {
	what := "no workload"
	if q.Kind != "" {
		what = "no job of " + job.Engine(q.Kind).Title()
	}
	if q.Name != "" {
		what += fmt.Sprintf(" with %q in its name", text.Clip(q.Name, 60))
	}
	if from != "" {
		return what + " in that file"
	}
	return fmt.Sprintf("%s in the last %s; --days looks further back", what, text.Count(q.Days, "day"))
}

// emit prints nothing where there is nothing to set, since an engine may refuse an empty file.
func (a *cli) emit(engine job.Engine, list api.Workloads, ifEmpty string) error {
	if len(list.Workloads) == 0 {
		return errors.New("there is " + ifEmpty)
	}
	var rules []emit.Rule
	for _, w := range list.Workloads {
		if w.Rule != nil {
			rules = append(rules, *w.Rule)
		}
		changesHardware := w.Recommended.GPUs+w.Recommended.Nodes > 0 || w.Recommended.GPUType != ""
		needsHand := changesHardware || w.Rule == nil && w.Recommended.HasChange()
		if needsHand {
			fmt.Fprintf(a.stderr, "Change %s by hand: it should ask for %s.\n", text.Visible(w.Name), w.Recommended)
		}
	}
	if len(rules) == 0 {
		fmt.Fprintf(a.stderr, "There is nothing to set for %s.\n", engine.Title())
		return nil
	}
	file, err := emit.File(engine, rules)
	fmt.Fprint(a.stdout, file)
	return err
}
