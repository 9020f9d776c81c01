package assistant

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// Tool only reads, and no argument of one names a user.
type Tool struct {
	Name, Description string
	// status is shown while it runs.
	status     string
	parameters []string
	run        func(*questionState, context.Context, router.Arguments) (*result, error)
}

// Tools returns them all.
func Tools() []Tool {
	return []Tool{
		{router.JobTool, "What one of the user's jobs used against what it requested, and what to change.", "Reading the job's record", []string{"job"}, (*questionState).efficiency},
		{router.WhyTool, "Why one of the user's jobs waits or failed, with the lines of its log, or why it was stopped, restarted, killed or warned about.", "Looking for the reason", []string{"job", "about"}, (*questionState).why},
		{router.JobsTool, "The user's recent jobs, with use against request.", "Listing your jobs", []string{"order"}, (*questionState).jobs},
		{router.PredictTool, "The cores, memory and time to request for a script or a job's next run, from similar runs.", "Comparing with your similar runs", []string{"job", "script"}, (*questionState).predict},
		{router.LintTool, "The mistakes in a script, or in a job's script.", "Checking the script", []string{"job", "script"}, (*questionState).lint},
		{router.DraftTool, "A checked job script for a program. Give only the amounts that the user named.", "Drafting a script", []string{"program", "minutes", "cores", "memory_gib", "gpus", "nodes", "array_tasks"}, (*questionState).draft},
		{router.ReportTool, "The user's month: core-hours, waste, and the changes that would save most.", "Adding up your month", []string{"month"}, (*questionState).report},
		{router.LimitsTool, "The cluster's queues, with their limits and node sizes.", "Reading the cluster's limits", nil, (*questionState).limits},
		{router.DocsTool, "Passages of the site's documentation and of jobcoach's rules.", "Searching the documentation", []string{"query"}, (*questionState).docs},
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

type parameter struct {
	Type        string   `json:"type"`
	Description string   `json:"description"`
	Enum        []string `json:"enum,omitempty"`
}

func parameters() map[string]parameter {
	return map[string]parameter{
		"job":         {"string", "a job id; leave it out for the user's last job", nil},
		"script":      {"string", "the text of a job script", nil},
		"about":       {"string", "picks the job, if no id is given", []string{router.AboutWaiting, router.AboutStopped}},
		"order":       {"string", "which come first", []string{router.ByNewest, router.ByWaste}},
		"month":       {"string", "such as 2026-03; leave it out for the last with a job", nil},
		"query":       {"string", "a question, or its key words, in the language of the documentation", nil},
		"program":     {"string", "such as gromacs", nil},
		"minutes":     {"number", "the time limit", nil},
		"cores":       {"integer", "for the whole job", nil},
		"memory_gib":  {"number", "for each node", nil},
		"gpus":        {"integer", "for each node", nil},
		"nodes":       {"integer", "for an MPI program", nil},
		"array_tasks": {"integer", "for a job array; the other amounts are then for each task", nil},
	}
}

// Schema describes the arguments in JSON Schema.
func (t Tool) Schema() json.RawMessage {
	properties := parameters()
	maps.DeleteFunc(properties, func(name string, _ parameter) bool { return !slices.Contains(t.parameters, name) })
	schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "additionalProperties": false})
	return schema
}

// forChat removes the script parameter, since the script is always the one that the user gave.
func (t Tool) forChat() Tool {
	t.parameters = slices.DeleteFunc(slices.Clone(t.parameters), func(name string) bool { return name == "script" })
	return t
}

func (t Tool) parseArguments(data []byte) (args router.Arguments, err error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return args, nil
	}
	var named map[string]json.RawMessage
	if json.Unmarshal(data, &named) != nil || json.Unmarshal(data, &args) != nil {
		return args, fmt.Errorf("%w: the arguments of %s do not fit its schema", service.ErrInvalid, t.Name)
	}
	for name := range named {
		if !slices.Contains(t.parameters, name) {
			return args, fmt.Errorf("%w: %s takes %s, and not %q", service.ErrInvalid, t.Name, cmp.Or(strings.Join(t.parameters, ", "), "nothing"), text.Clip(name, 40))
		}
	}
	return args, nil
}

// Output is what another chatbot gets from a tool.
type Output struct {
	Text string `json:"text"`
	// Facts are the figures of Text, by name.
	Facts   map[string]string `json:"facts"`
	Sources []Source          `json:"sources,omitempty"`
}

// Call runs a tool for another chatbot. As its model chooses the arguments, even an admin
// gets only their own jobs.
func (a *Assistant) Call(ctx context.Context, session service.Session, name string, data json.RawMessage) (Output, error) {
	tool, err := toolNamed(name)
	if err != nil {
		return Output{}, err
	}
	args, err := tool.parseArguments(data)
	if err != nil {
		return Output{}, err
	}
	r, err := tool.run(&questionState{Assistant: a, session: session}, ctx, args)
	if err != nil {
		return Output{}, err
	}
	out := Output{Text: r.text(!a.Config.WithholdScripts), Facts: map[string]string{}, Sources: r.sources}
	for _, f := range r.facts {
		out.Facts[f.Name] = f.Text
	}
	return out, nil
}
