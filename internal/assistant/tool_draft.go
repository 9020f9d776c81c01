package assistant

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/script/convert"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

func checkAmounts(args router.Arguments) error {
	const maxAmount = 1e6
	for _, n := range []float64{args.Minutes, args.Memory, float64(args.Cores), float64(args.GPUs), float64(args.Nodes), float64(args.ArrayTasks)} {
		if n < 0 || n > maxAmount {
			return fmt.Errorf("%w: an amount must be from 0 to a million", service.ErrInvalid)
		}
	}
	// The memory may be for each core or each node, and the total must not overflow.
	if args.Memory*float64(max(args.Cores, defaultCores*args.Nodes)) > 1000*maxAmount {
		return fmt.Errorf("%w: no cluster has that much memory", service.ErrInvalid)
	}
	if max(args.Cores, max(args.Nodes, 1)*max(args.GPUs, 1)*defaultCores) > maxAmount {
		return fmt.Errorf("%w: no cluster gives a job that many nodes or GPUs", service.ErrInvalid)
	}
	return nil
}

func (q *questionState) draft(_ context.Context, args router.Arguments) (*result, error) {
	if err := checkAmounts(args); err != nil {
		return nil, err
	}
	siteInfo := q.session.Site()
	recipe, known := recipeFor(args.Program, siteInfo.Additions.Applications)
	var d draft
	var checked lint.Report
	// The first queue in which the linter finds no error is taken, or else the last.
	for _, queue := range queuesFor(args.Program, siteInfo.Limits) {
		var err error
		d = newDraft(recipe, args, q.session.Scheduler, queue, siteInfo.Limits)
		if checked, err = q.session.Lint(d.script(), nil); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(checked.Findings, func(f lint.Finding) bool { return f.Severity == lint.Error }) {
			break
		}
	}
	r := &result{}
	r.draftRequest(d, convert.RequestOf(d.script(), d.dialect), args)
	r.code(d.script(), false)
	if len(checked.Findings) == 0 {
		r.say("The linter finds nothing wrong with it.")
	} else {
		r.say("The linter reports the following.")
		r.findings(checked.Findings)
	}
	if d.needs != "" {
		r.say("%s", d.filled(d.needs))
	}
	if known {
		r.say("Put in your own file names, and the module's name as module avail shows it.")
	} else {
		r.say("I do not know how your program is started, so put its command in place of ./my_program.")
	}
	r.add("What you did not name is a modest first guess: after a run, ask me how efficient it was.")
	return r, nil
}

// draftRequest says what the scheduler will read in a draft, and where that is not what was asked for.
func (r *result) draftRequest(d draft, read convert.Request, asked router.Arguments) {
	r.say("Here is a script that asks for %s, %s of memory and %s.", r.fact("draft_cores_suggested", text.Count(read.Cores, "core")),
		r.fact("draft_memory_suggested", job.Bytes(read.MemBytes)), r.fact("draft_time_suggested", job.Seconds(read.TimeSeconds)))
	if read.GPUs > 0 {
		r.add("It also asks for %s.", r.fact("draft_gpus_suggested", text.Count(read.GPUs, "GPU")))
	}
	if d.nodes > 1 {
		r.add("All that is shared among %s.", r.fact("draft_nodes_suggested", text.Count(d.nodes, "node")))
	}
	if read.ArrayTasks > 0 {
		r.add("It is an array, and each of its %s gets that much.", r.fact("draft_array_suggested", text.Count(read.ArrayTasks, "task")))
		if d.takesIndex() {
			r.add("Your program gets the task's number as its argument.")
		} else {
			r.add("Each works in a folder of its own, so put their inputs in task_1, task_2 and so on.")
		}
	}
	if asked.Nodes > d.nodes {
		r.add("It asks for one node only: started in this way, the program cannot use more.")
	}
	if d.askedCores > 0 && read.Cores > d.askedCores || d.askedGPUs > 0 && read.GPUs > d.askedGPUs {
		r.add("That is more than you named, so that each node and process gets an equal share.")
	}
}

// queuesFor returns the queue that some words name, or else all, with the default ("") first and last.
func queuesFor(words string, limits site.Limits) []string {
	queues := slices.Sorted(maps.Keys(limits.Queues))
	words = " " + strings.NewReplacer("queue", "partition", ",", " ", "?", " ", ".", " ", "=", " ").Replace(words) + " "
	for _, queue := range queues {
		if name := strings.ToLower(queue); text.InList(name+" partition", words) || text.InList("partition "+name, words) {
			return []string{queue}
		}
	}
	return slices.Concat([]string{""}, queues, []string{""})
}
