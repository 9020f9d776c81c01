package assistant

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
)

type parameter struct {
	Type        string   `json:"type"`
	Description string   `json:"description,omitempty"`
	Enum        []string `json:"enum,omitempty"`
}

func parameters() map[string]parameter {
	states := []string{router.AboutWaiting, router.AboutRunning, router.AboutCompleted, router.AboutFailed, router.AboutCancelled, router.AboutRestarted, router.AboutStopped}
	orders := []string{router.ByNewest, router.ByOldest, router.ByWaste, router.ByEfficiency, router.ByLongest, router.ByShortest, router.ByMemory, router.BySize}
	var causes []string
	for _, cause := range job.Causes {
		causes = append(causes, string(cause))
	}
	return map[string]parameter{
		"job":             {"string", "a job's or an array's id; without it, the latest job that fits the other arguments", nil},
		"name":            {"string", "a job's name or a pipeline's rule, words of one, or a program that the job runs", nil},
		"about":           {"string", "keeps the jobs in that state; stopped is failed, cancelled or restarted", states},
		"cause":           {"string", "keeps the jobs that failed for it", causes},
		"kind":            {"string", "keeps the jobs of that kind", []string{router.KindArray, router.KindGPU, router.KindPipeline, router.KindSnakemake, router.KindNextflow}},
		"since":           {"string", "the first day, such as 2026-03-04, or a month", nil},
		"until":           {"string", "the last day, or a month", nil},
		"before":          {"string", "an id; takes the job just before that one", nil},
		"other_job":       {"string", "the id of the second job", nil},
		"other_name":      {"string", "the name of the second job", nil},
		"engine_settings": {"boolean", "adds the Snakemake profile or Nextflow config that makes the changes", nil},
		"measure":         {"string", "what to rank by", append(slices.Sorted(maps.Keys(rankings())), router.Saved, router.Actions)},
		"group_by":        {"string", "what to rank", []string{"user", "account", "queue"}},
		"script":          {"string", "the text of a job script", nil},
		"to":              {"string", "leave it out for this cluster's scheduler", []string{"slurm", "pbs", "torque"}},
		"order":           {"string", "which come first", orders},
		"month":           {"string", "such as 2026-03; leave it out for the last with a job", nil},
		"query":           {"string", "a question, or its key words, in the language of the documentation", nil},
		"program":         {"string", "such as gromacs", nil},
		"minutes":         {"number", "the time limit", nil},
		"cores":           {"integer", "for the whole job", nil},
		"memory_gib":      {"number", "for each node", nil},
		"gpus":            {"integer", "for each node", nil},
		"nodes":           {"integer", "for an MPI program", nil},
		"array_tasks":     {"integer", "for a job array; the other amounts are then for each task", nil},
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
	for name, value := range named {
		if !slices.Contains(t.parameters, name) {
			return args, fmt.Errorf("%w: %s takes %s, and not %q", service.ErrInvalid, t.Name, cmp.Or(strings.Join(t.parameters, ", "), "nothing"), text.Clip(name, 40))
		}
		choices := parameters()[name].Enum
		if written, _ := text.FromJSON[string](value); choices != nil && written != "" && !slices.Contains(choices, written) {
			return args, fmt.Errorf("%w: %s is one of %s, and not %q", service.ErrInvalid, name, strings.Join(choices, ", "), text.Clip(written, 40))
		}
	}
	const maxNameLength = 256
	if max(len(args.Name), len(args.OtherName)) > maxNameLength {
		return args, fmt.Errorf("%w: a name may have %d bytes", service.ErrInvalid, maxNameLength)
	}
	if args.Since+args.Until == "" {
		return args, nil
	}
	const longAgo = -9
	period, err := report.ParsePeriod(cmp.Or(args.Since, time.Now().AddDate(longAgo, 0, 0).Format(time.DateOnly))+".."+args.Until, time.Now())
	if err != nil {
		return args, fmt.Errorf("%w: %w", service.ErrInvalid, err)
	}
	args.Period = router.Period(period)
	return args, nil
}
