package cli

import (
	"encoding/json"
	"fmt"

	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

func (a *cli) alertPrinter(dryRun bool) func(job.Alert) {
	return func(alert job.Alert) {
		if a.format == "json" {
			_ = json.NewEncoder(a.stdout).Encode(service.DecisionOf(alert, dryRun).Line)
			return
		}
		fmt.Fprintln(a.stdout, text.Visible(fmt.Sprintf("%s  job %s  %s  %s", alert.At.Format("2006-01-02 15:04"), alert.Job.ID, alert.Job.User, service.DecisionOf(alert, dryRun).Text)))
	}
}
