package assistant

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

func (q *questionState) limits(context.Context, router.Arguments) (*result, error) {
	const maxListed = 40
	r := &result{}
	limits := q.session.Site().Limits
	if len(limits.Queues) == 0 {
		r.say("I do not know this cluster's limits. On Slurm, sinfo shows them; on PBS, qstat -Qf does.")
		return r, nil
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(limits.Queues)) {
		lines = append(lines, text.Visible(queueLine(name, limits.Queues[name])))
	}
	for _, name := range slices.Sorted(maps.Keys(limits.QOS)) {
		if qos := limits.QOS[name]; qos.MaxTime > 0 || qos.MaxCores > 0 {
			lines = append(lines, text.Visible(fmt.Sprintf("- QOS %s: %s.", name, queueLimits(site.Queue{MaxTime: qos.MaxTime, MaxCores: qos.MaxCores}))))
		}
	}
	r.say("The cluster's queues, and what one job may have in each:")
	r.parts = append(r.parts, part{text: strings.Join(lines[:min(len(lines), maxListed)], "\n")})
	if len(lines) > maxListed {
		r.say("For the rest, run: jobcoach site")
	}
	return r, nil
}

func queueLine(name string, queue site.Queue) string {
	if queue.Default {
		name += " (the default)"
	}
	line := fmt.Sprintf("- %s: %s.", name, queueLimits(queue))
	var kinds []string
	for _, n := range queue.Nodes {
		kind := fmt.Sprintf("%s and %s", text.Count(n.Cores, "core"), n.Mem)
		if n.GPUs > 0 {
			kind += " with " + strings.TrimSpace(text.Count(n.GPUs, "GPU")+" "+strings.Join(n.GPUTypes, "/"))
		}
		kinds = append(kinds, kind)
	}
	if len(kinds) > 0 {
		line += " A node has " + strings.Join(kinds, ", or ") + "."
	}
	if queue.NodeCount > 0 {
		line += " It has " + text.Count(queue.NodeCount, "node") + "."
	}
	return line
}

func queueLimits(queue site.Queue) string {
	all := []string{"no time limit"}
	if queue.MaxTime > 0 {
		all[0] = "at most " + job.Seconds(queue.MaxTime.Seconds()).String()
	}
	if queue.MaxNodes > 0 {
		all = append(all, "at most "+text.Count(queue.MaxNodes, "node"))
	}
	if queue.MaxCores > 0 {
		all = append(all, "at most "+text.Count(queue.MaxCores, "core"))
	}
	if queue.MaxMem > 0 {
		all = append(all, "at most "+queue.MaxMem.String())
	}
	return strings.Join(all, ", ")
}
