package lint

import (
	"fmt"
	"slices"
	"strconv"

	"jobcoach/internal/script"
	"jobcoach/internal/script/code"
	"jobcoach/internal/text"
)

// indexPastListInCode reads Python and R again as the array's last and first task would run it.
func (s *analysis) indexPastListInCode() []Finding {
	if len(s.Trace.Sequences) == 0 {
		return nil
	}
	indexes := s.Trace.Sequences[0]
	for _, run := range s.Runs[:min(len(s.Runs), maxCodeReads)] {
		if run.Conditional || !s.modelOf(run).PicksFromList {
			continue
		}
		for _, task := range []int{len(indexes) - 1, 0} {
			list := s.modelInTask(run, task).PastEnd
			if list.Found() {
				return []Finding{newFinding(Warning, s.Options["array"].Span,
					fmt.Sprintf("%s, on %s, has %s, and none for task %d", list.What, s.lineName(list.At.Line), text.Count(list.N, "item"), indexes[task]),
					"make the range fit the list; Python counts its items from 0, and R from 1")}
			}
		}
	}
	return nil
}

// modelInTask takes a task by its place in the array.
func (s *analysis) modelInTask(run script.Run, task int) *code.Model {
	entry, _ := s.EntryOf(run)
	entry.Args = slices.Clone(entry.Args)
	for i, arg := range entry.Args {
		if before, values, after := s.Trace.CutIndex(arg.Text); task < len(values) {
			entry.Args[i].Text = before + strconv.Itoa(values[task]) + after
			entry.Args[i].Given = true
		}
	}
	env := s.variablesOf(run)
	if name := script.IndexVariables[s.Dialect]; !s.Mentions(name + "=") {
		env[name] = strconv.Itoa(s.Trace.Sequences[0][task])
	}
	return s.ReadCode(run, entry, code.Program{Env: env, GPUs: s.gpusSeenBy(run), Budget: &s.codeBudget})
}
