package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/report"
)

// dateFlags are --since and --until.
type dateFlags struct{ since, until dateFlag }

func (f *dateFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(textFlag{&f.since, "DATE"}, "since", "begin with this day, month or year, or at a time such as 2026-03-04T09:00")
	cmd.Flags().Var(textFlag{&f.until, "DATE"}, "until", "end with this day, month or year, or at this time")
}

// period is as a Service takes it, or "".
func (f *dateFlags) period() string {
	if cmp.Or(f.since.written, f.until.written) == "" {
		return ""
	}
	return f.since.written + ".." + f.until.written
}

type dateFlag struct {
	report.Period
	written string
}

func (f *dateFlag) UnmarshalText(written []byte) (err error) {
	f.written = string(written)
	f.Period, err = report.ParseDate(f.written, time.Now())
	return err
}
