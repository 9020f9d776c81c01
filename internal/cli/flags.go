package cli

import (
	"encoding"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/config"
)

type format string

// These formats are for the commands that have them as an annotation.
const (
	csvFormat   format = "csv"
	sarifFormat format = "sarif"
)

func (f *format) UnmarshalText(text []byte) error {
	*f = format(text)
	if !slices.Contains([]format{"text", "json", csvFormat, sarifFormat}, *f) {
		return errors.New("use text or json")
	}
	return nil
}

// textFlag lets a flag be checked as the setting of the same type is.
type textFlag struct {
	value       encoding.TextUnmarshaler
	placeholder string
}

func (f textFlag) Set(s string) error { return f.value.UnmarshalText([]byte(s)) }

func (f textFlag) String() string { return "" }

func (f textFlag) Type() string { return f.placeholder }

// oneJobID names what is missing, where cobra would only count.
func oneJobID(cmd *cobra.Command, args []string) error { return exactlyOne("job id", cmd, args) }

func oneScript(cmd *cobra.Command, args []string) error { return exactlyOne("script", cmd, args) }

func exactlyOne(what string, cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one %s, as in: %s", what, strings.TrimSpace(strings.SplitN(cmd.Example, "\n", 2)[0]))
	}
	return nil
}

func addFromFlag(cmd *cobra.Command, from *string) {
	cmd.Flags().StringVar(from, "from", "", "read the saved history in `FILE`, in place of the server, the store and the scheduler; - is stdin")
}

// historyFlags say whose history to read, and where.
type historyFlags struct {
	from, user string
	risk       config.Risk
}

func (f *historyFlags) addTo(cmd *cobra.Command) {
	addFromFlag(cmd, &f.from)
	cmd.Flags().StringVar(&f.user, "user", "", "read the jobs of `NAME`")
	cmd.Flags().Var(textFlag{&f.risk, "CHANCE"}, "risk", riskUsage)
}

// writtenRisk is "" where the site's own is to hold.
func (f historyFlags) writtenRisk() string {
	if f.risk == 0 {
		return ""
	}
	return fmt.Sprint(float64(f.risk))
}

const riskUsage = "take the smallest request that falls short with at most this chance, such as 5%"
