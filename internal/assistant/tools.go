package assistant

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

// Tool only reads, and no argument of one names a user.
type Tool struct {
	Name, Description string
	// doing is shown while it runs.
	doing      string
	parameters []string
	run        func(*inquiry, context.Context, arguments) (*result, error)
}

// The tools' names.
const (
	jobTool     = "job_efficiency"
	whyTool     = "why_job"
	jobsTool    = "list_jobs"
	predictTool = "predict_request"
	lintTool    = "check_script"
	draftTool   = "draft_script"
	reportTool  = "monthly_report"
	limitsTool  = "site_limits"
	docsTool    = "search_docs"
)

// Tools returns them all.
func Tools() []Tool {
	return []Tool{
		{jobTool, "What one of the user's jobs used against what it requested, and what to change.", "Reading the job's record", []string{"job"}, (*inquiry).efficiency},
		{whyTool, "Why one of the user's jobs waits, or why it was stopped, restarted, killed or warned about.", "Looking for the reason", []string{"job", "about"}, (*inquiry).why},
		{jobsTool, "The user's recent jobs, with use against request.", "Listing your jobs", []string{"order"}, (*inquiry).jobs},
		{predictTool, "The cores, memory and time to request for a script or a job's next run, from like runs.", "Comparing with your like runs", []string{"job", "script"}, (*inquiry).predict},
		{lintTool, "The mistakes in a script, or in a job's script.", "Checking the script", []string{"job", "script"}, (*inquiry).lint},
		{draftTool, "A checked job script for a program. Give only the amounts that the user named.", "Drafting a script", []string{"program", "minutes", "cores", "memory_gib", "gpus", "nodes", "array_tasks"}, (*inquiry).draft},
		{reportTool, "The user's month: core-hours, waste, and the changes that would save most.", "Adding up your month", []string{"month"}, (*inquiry).report},
		{limitsTool, "The cluster's queues, with their limits and node sizes.", "Reading the cluster's limits", nil, (*inquiry).limits},
		{docsTool, "Passages of the site's documentation and of jobcoach's rules.", "Searching the documentation", []string{"query"}, (*inquiry).docs},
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
		"about":       {"string", "picks the job, if no id is given", []string{aboutWaiting, aboutStopped}},
		"order":       {"string", "which come first", []string{byNewest, byWaste}},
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

// forChat takes the script out of a model's hands: it is the one that the user gave.
func (t Tool) forChat() Tool {
	t.parameters = slices.DeleteFunc(slices.Clone(t.parameters), func(name string) bool { return name == "script" })
	return t
}

type arguments struct {
	Job        word    `json:"job"`
	Script     string  `json:"script"`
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

	memoryIsPerCore bool
}

// word also takes a number, as models often write a job id.
type word string

func (w *word) UnmarshalJSON(written []byte) error {
	var number json.Number
	if json.Unmarshal(written, &number) == nil {
		*w = word(number)
		return nil
	}
	return json.Unmarshal(written, (*string)(w))
}

func (t Tool) read(written []byte) (args arguments, err error) {
	if len(bytes.TrimSpace(written)) == 0 {
		return args, nil
	}
	var named map[string]json.RawMessage
	if json.Unmarshal(written, &named) != nil || json.Unmarshal(written, &args) != nil {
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
func (a *Assistant) Call(ctx context.Context, visit service.Session, name string, written json.RawMessage) (Output, error) {
	tool, err := toolNamed(name)
	if err != nil {
		return Output{}, err
	}
	args, err := tool.read(written)
	if err != nil {
		return Output{}, err
	}
	r, err := tool.run(&inquiry{Assistant: a, visit: visit}, ctx, args)
	if err != nil {
		return Output{}, err
	}
	out := Output{Text: r.text(!a.Config.WithholdScripts), Facts: map[string]string{}, Sources: r.sources}
	for _, f := range r.facts {
		out.Facts[f.Name] = f.Text
	}
	return out, nil
}

// refusal words an error that the asker can do something about, or returns "".
func (q *inquiry) refusal(err error, id word) string {
	switch {
	case errors.Is(err, service.ErrNotFound) && id != "":
		return fmt.Sprintf("I find no job %s of yours. Ask for \"my jobs\" to see which there are.", text.Clip(string(id), 40))
	case errors.Is(err, service.ErrNotFound) && q.mayLackJobs():
		return fmt.Sprintf("None of your last %d jobs waited or ran %s, and I look no further. Give a job's id, or ask about the month.", service.MostLatest, q.period)
	case errors.Is(err, service.ErrNotFound) && q.period.isSet():
		return fmt.Sprintf("I find no job of yours that waited or ran %s.", q.period)
	case errors.Is(err, service.ErrNotFound):
		return "I find no job of yours yet. Once you have submitted one, I can say how it went."
	case errors.Is(err, service.ErrInvalid):
		return "I cannot use that: " + strings.TrimPrefix(err.Error(), service.ErrInvalid.Error()+": ") + "."
	}
	return ""
}
