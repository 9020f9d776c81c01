package assistant

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// Tool only reads, and no argument of one names a user.
type Tool struct {
	Name, Description string
	// status is shown while it runs.
	status     string
	parameters []string
	run        runFunc
}

// Tools returns them all.
func Tools() []Tool {
	const oneJob, someJobs = "job name about cause since until before ", "name since until "
	anyJob := func(*job.Job) bool { return true }
	tool := func(name, description, status, parameters string, run runFunc) Tool {
		return Tool{name, description, status, strings.Fields(parameters), run}
	}
	return []Tool{
		tool(router.JobTool, "What one of the user's jobs used against what it requested, and what to change.", "Reading the job's record", oneJob, onOneJob(hasEnded, (*questionState).efficiency)),
		tool(router.WhyTool, "Why one of the user's jobs waits or failed, with the lines of its log, or why it was stopped or restarted.", "Looking for the reason", oneJob, (*questionState).whyOfOne),
		tool(router.JobsTool, "The user's jobs of any age, filtered, counted and sorted.", "Listing your jobs", someJobs+"about cause kind order", (*questionState).jobs),
		tool(router.FailuresTool, "The user's failed jobs by workload and cause, with the evidence from their logs.", "Looking for the reasons", someJobs+"cause", (*questionState).failures),
		tool(router.WorkloadsTool, "Use against request, and the request to make, for each script or pipeline's rule over all its runs; the most wasteful first.", "Comparing your runs", someJobs+"kind engine_settings", (*questionState).workloads),
		tool(router.ArrayTool, "A job array: its tasks by state and cause, their use, and how to run the failed ones again.", "Summing up the array", "job name", (*questionState).array),
		tool(router.GPUTool, "The use and memory of each GPU, for a job or for each workload that has GPUs.", "Reading the GPUs' use", "job "+someJobs, (*questionState).gpus),
		tool(router.CompareTool, "Two of the user's jobs side by side. Given one, the other is the run of the same work before it.", "Comparing the two", "job name other_job other_name", (*questionState).compare),
		tool(router.CostTool, "Core-hours, GPU-hours, billing and price of a job, a workload or a period, and what is left of an allocation.", "Adding up the cost", "job "+someJobs, (*questionState).cost),
		tool(router.SavingsTool, "What the advised requests would have saved, by default in the last 30 days.", "Adding up the savings", someJobs, (*questionState).savings),
		tool(router.WarningsTool, "The warnings and advice that jobcoach mailed to the user, and why.", "Reading jobcoach's log", "job "+someJobs, (*questionState).warnings),
		tool(router.PredictTool, "The cores, memory and time to request for a script or a job's next run, with the risk of falling short.", "Comparing with your similar runs", "job name script", onOneJob(hasEnded, (*questionState).predict)),
		tool(router.LintTool, "The mistakes in a script, or in a job's script.", "Checking the script", "job name script", onOneJob(anyJob, (*questionState).lint)),
		tool(router.FixTool, "A script, or a job's script, with the mistakes fixed whose remedy is certain.", "Fixing the script", "job name script", onOneJob(anyJob, (*questionState).fixScript)),
		tool(router.ConvertTool, "A script, or a job's script, converted between Slurm, PBS and Torque.", "Converting the script", "job name script to", onOneJob(anyJob, (*questionState).convertScript)),
		tool(router.DraftTool, "A checked job script for a program. Give only the amounts that the user named.", "Drafting a script", "program minutes cores memory_gib gpus nodes array_tasks", (*questionState).draft),
		tool(router.ReportTool, "The user's month: core-hours, waste, and the changes that would save most.", "Adding up your month", "month", (*questionState).report),
		tool(router.LimitsTool, "The cluster's queues, with their limits and node sizes.", "Reading the cluster's limits", "", (*questionState).limits),
		tool(router.FairShareTool, "The user's fair share, and what it adds to a job's priority.", "Asking the scheduler", "", (*questionState).fairShare),
		tool(router.MaintenanceTool, "The next planned maintenance.", "Asking the scheduler", "", (*questionState).maintenance),
		tool(router.ClusterTool, "For admins only: the cluster's totals and its top users, accounts or queues. With about=running, the jobs that are idle now.", "Adding up the cluster", "measure group_by since until about", (*questionState).cluster),
		tool(router.DocsTool, "Passages of the site's documentation and of jobcoach's rules.", "Searching the documentation", "query", (*questionState).docs),
	}
}

func toolNamed(name string) (Tool, error) {
	for _, tool := range Tools() {
		if tool.Name == name {
			return tool, nil
		}
	}
	return Tool{}, fmt.Errorf("%w: there is no tool %q", service.ErrInvalid, text.Clip(name, 40))
}

// Output is what another chatbot gets from a tool.
type Output struct {
	Text string `json:"text"`
	// Facts are the figures of Text, by name.
	Facts   map[string]string `json:"facts"`
	Sources []Source          `json:"sources,omitempty"`
}

// Call runs a tool for another chatbot. As its model chooses the arguments, even an admin
// gets only their own jobs, and of other users only sums.
func (a *Assistant) Call(ctx context.Context, session service.Session, name string, data json.RawMessage) (Output, error) {
	tool, err := toolNamed(name)
	if err != nil {
		return Output{}, err
	}
	args, err := tool.parseArguments(data)
	if err != nil {
		return Output{}, err
	}
	r, err := (&questionState{Assistant: a, session: session}).run(ctx, tool, args)
	if err != nil {
		return Output{}, err
	}
	out := Output{Text: r.text(!a.Config.WithholdScripts), Facts: map[string]string{}, Sources: r.sources}
	for _, f := range r.facts {
		out.Facts[f.Name] = f.Text
	}
	return out, nil
}
