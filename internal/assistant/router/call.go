package router

import "encoding/json"

// The tools' names.
const (
	JobTool     = "job_efficiency"
	WhyTool     = "why_job"
	JobsTool    = "list_jobs"
	PredictTool = "predict_request"
	LintTool    = "check_script"
	FixTool     = "fix_script"
	ConvertTool = "convert_script"
	DraftTool   = "draft_script"
	ReportTool  = "monthly_report"
	LimitsTool  = "site_limits"
	DocsTool    = "search_docs"
)

// The values of Arguments.About, which picks the job for a question without an id.
const (
	AboutWaiting = "waiting"
	AboutStopped = "stopped"
)

// The values of Arguments.Order.
const (
	ByNewest = "newest"
	ByWaste  = "most_waste"
)

// Call is the tool call that answers a question.
type Call struct {
	// Tool is "" if the user asks us to submit, change or cancel a job.
	Tool string
	Args Arguments
	// Period narrows the jobs from which one is picked or listed.
	Period Period
	// topic is the job that the conversation is about.
	topic JobID
}

// Arguments are those of all tools, whether the router or a model chose them.
type Arguments struct {
	Job        JobID   `json:"job"`
	Script     string  `json:"script"`
	To         string  `json:"to"`
	About      string  `json:"about"`
	Order      string  `json:"order"`
	Month      string  `json:"month"`
	Query      string  `json:"query"`
	Program    string  `json:"program"`
	Minutes    float64 `json:"minutes"`
	Cores      int     `json:"cores"`
	Memory     float64 `json:"memory_gib"`
	GPUs       int     `json:"gpus"`
	Nodes      int     `json:"nodes"`
	ArrayTasks int     `json:"array_tasks"`

	MemoryIsPerCore bool `json:"-"`
}

// JobID is a job's id, as a user or a model wrote it.
type JobID string

// UnmarshalJSON also takes a number, which models often write.
func (id *JobID) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*id = JobID(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}
