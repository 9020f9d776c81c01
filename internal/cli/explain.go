package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/lint"
)

func (a *cli) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "explain [RULE]",
		Short:   "Say why a rule matters, with a bad and a good example",
		Example: "  jobcoach explain serial-on-many-cores\n  jobcoach explain    list the rules",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
			for _, rule := range lint.Rules() {
				ids = append(ids, rule.ID)
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.print().Rules()
			}
			rule, err := lint.Explain(strings.Trim(args[0], "[]"))
			if err != nil {
				return err
			}
			return a.print().Rule(rule)
		},
	}
}
