package advice

import (
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/job"
)

// Forecast is a recommendation as jobcoach predict gives it.
type Forecast struct {
	// Subject is the path or the id that was asked about.
	Subject string `json:"subject"`
	Work    string `json:"work,omitempty"`
	predict.Prediction
	Recommended job.Recommended `json:"recommended,omitzero"`
	HasScript   bool            `json:"has_script"`
	Edits       []job.Edit      `json:"edits"`
	// Directives are the lines of Edits, to paste.
	Directives []string `json:"directives"`
	Notes      []string `json:"notes,omitempty"`
	// Overridden says that the job's request was not the one in its script.
	Overridden bool `json:"overridden,omitempty"`
	// Storm is set while the workload only fails.
	Storm *job.Storm `json:"storm,omitempty"`
}

// Forecast names the recommendation after what was asked about.
func (r *Recommendation) Forecast(subject string) Forecast {
	f := Forecast{
		Subject: subject, Work: r.Job.Work, Prediction: r.Evidence, Recommended: r.Recommended, HasScript: r.HasScript,
		Edits: append([]job.Edit{}, r.Edits...), Directives: []string{}, Notes: r.Notes, Overridden: r.Overridden, Storm: r.Storm,
	}
	for _, edit := range r.Edits {
		if edit.After != "" {
			f.Directives = append(f.Directives, edit.After)
		}
	}
	return f
}

// HasFigureWithoutVerdict reports whether the recommendation says more than the three suggestions do.
func (f Forecast) HasFigureWithoutVerdict() bool {
	suggested := job.Recommended{Cores: int(f.Cores.Amount), Mem: job.Bytes(f.Memory.Amount), Time: job.Seconds(f.Time.Amount), Runs: f.Recommended.Runs}
	return f.Recommended != suggested
}
