package router

import (
	"encoding/json"

	"jobcoach/internal/job"
)

// The tools' names.
const (
	JobTool         = "job_efficiency"
	WhyTool         = "why_job"
	JobsTool        = "list_jobs"
	FailuresTool    = "list_failures"
	WorkloadsTool   = "list_workloads"
	ArrayTool       = "array_summary"
	GPUTool         = "gpu_use"
	CompareTool     = "compare_jobs"
	CostTool        = "job_cost"
	SavingsTool     = "savings"
	WarningsTool    = "list_warnings"
	PredictTool     = "predict_request"
	LintTool        = "check_script"
	FixTool         = "fix_script"
	ConvertTool     = "convert_script"
	DraftTool       = "draft_script"
	ReportTool      = "monthly_report"
	LimitsTool      = "site_limits"
	FairShareTool   = "fair_share"
	MaintenanceTool = "next_maintenance"
	ClusterTool     = "cluster_usage"
	DocsTool        = "search_docs"
)

// The values of Subject.About.
const (
	AboutWaiting   = "waiting"
	AboutRunning   = "running"
	AboutCompleted = "completed"
	AboutFailed    = "failed"
	AboutCancelled = "cancelled"
	AboutRestarted = "restarted"
	// AboutStopped is any of the last three.
	AboutStopped = "stopped"
)

// The values of Subject.Kind. A pipeline is either engine's.
const (
	KindArray     = "array"
	KindGPU       = "gpu"
	KindPipeline  = "pipeline"
	KindSnakemake = string(job.Snakemake)
	KindNextflow  = string(job.Nextflow)
)

// The values of Subject.Order.
const (
	ByNewest     = "newest"
	ByOldest     = "oldest"
	ByWaste      = "most_waste"
	ByEfficiency = "most_efficient"
	ByLongest    = "longest"
	ByShortest   = "shortest"
	ByMemory     = "most_memory"
	BySize       = "largest"
)

// The values of Arguments.Measure.
const (
	IdleCores  = "idle_cores"
	IdleGPUs   = "idle_gpus"
	IdleMemory = "idle_memory"
	CoreHours  = "core_hours"
	GPUHours   = "gpu_hours"
	Charges    = "cost"
	JobCount   = "jobs"
	Failures   = "failures"
	Saved      = "saved"
	Actions    = "actions"
)

// Call is the tool call that answers a question.
type Call struct {
	// Tool is "" if the user asks us to submit, change or cancel a job.
	Tool string
	Args Arguments
	// Otherwise is the tool for the same arguments, if the documentation has nothing to say. It may be "".
	Otherwise string
	// isAside is a how-to question on the job in hand, which stays the topic.
	isAside bool
}

// Help is the Tool of a greeting, or of a question about the assistant itself.
const Help = "help"

// Subject describes some of the user's jobs. A job must fit each part that is set.
type Subject struct {
	Job JobID `json:"job"`
	// Name is that of a job or a rule, some of its words, or a program that it runs.
	Name  string    `json:"name"`
	About string    `json:"about"`
	Cause job.Cause `json:"cause"`
	Kind  string    `json:"kind"`
	Order string    `json:"order"`
	// Before and After keep the jobs on one side of another.
	Before JobID `json:"before"`
	After  JobID `json:"-"`
	// Since and Until are how a model writes Period.
	Since  string `json:"since"`
	Until  string `json:"until"`
	Period Period `json:"-"`

	Cluster string `json:"-"`
	// WorkOf keeps the runs of the same work as a job.
	WorkOf JobID `json:"-"`
	// Task is an index of the array, as written.
	Task string `json:"-"`
	// Skip is 1 for "the second last".
	Skip int `json:"-"`
	// IsLatest is set for "my last job", IsOngoing for "how is it doing", and IsPlural for "my jobs".
	IsLatest, IsOngoing, IsPlural bool `json:"-"`
	// UnknownName may be the name of a job that the user does not have. NameIsSure says that it must be.
	UnknownName string `json:"-"`
	NameIsSure  bool   `json:"-"`
}

// Arguments are those of all tools, whether the router or a model chose them.
type Arguments struct {
	Subject
	OtherJob  JobID  `json:"other_job"`
	OtherName string `json:"other_name"`

	Script string `json:"script"`
	To     string `json:"to"`
	Month  string `json:"month"`
	Query  string `json:"query"`

	Measure string `json:"measure"`
	GroupBy string `json:"group_by"`

	Program    string  `json:"program"`
	Minutes    float64 `json:"minutes"`
	Cores      int     `json:"cores"`
	Memory     float64 `json:"memory_gib"`
	GPUs       int     `json:"gpus"`
	Nodes      int     `json:"nodes"`
	ArrayTasks int     `json:"array_tasks"`

	MemoryIsPerCore bool `json:"-"`
	WantsConfig     bool `json:"engine_settings"`
	// Focus is the resource that is asked about, and Suspected a cause that the asker has in mind.
	Focus     string    `json:"-"`
	Suspected job.Cause `json:"-"`
	// WantsChange compares across the last change of the request, and WantsFirst with the first run. OtherPeriod is when the second job ran.
	WantsChange, WantsFirst bool   `json:"-"`
	OtherPeriod             Period `json:"-"`
	// SkipsRules keeps the pages on the linter's rules from a question that is not about a script.
	SkipsRules bool `json:"-"`
	// WantsWarning prefers a warning to later advice.
	WantsWarning bool `json:"-"`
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
