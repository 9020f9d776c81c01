package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/text"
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
				return a.listRules()
			}
			rule, err := lint.Explain(strings.Trim(args[0], "[]"))
			if err != nil {
				return err
			}
			if a.format == "json" {
				return a.printJSON(rule)
			}
			indent := func(example string) string {
				return "    " + strings.ReplaceAll(strings.TrimSpace(showHidden.Replace(example)), "\n", "\n    ")
			}
			fmt.Fprintf(a.stdout, "%s\n\n%s\n\nBad:\n%s\n\nGood:\n%s\n\nTo silence it in one script: # jobcoach disable=%[1]s\n",
				rule.ID, text.Wrap(rule.Why, 78), indent(rule.Bad), indent(rule.Good))
			return nil
		},
	}
}

var showHidden = strings.NewReplacer("\r", "␍", "\x00", "␀")

func (a *cli) listRules() error {
	if a.format == "json" {
		return a.printJSON(map[string]any{"rules": lint.Rules()})
	}
	for _, rule := range lint.Rules() {
		fmt.Fprintln(a.stdout, rule.ID)
	}
	return nil
}
