package lint

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

var runningTimeCap = rule{
	id: "running-time-cap",
	why: `A site may cap the cores times remaining time that the running jobs of an account or a QOS hold together. A job that is
		larger than the whole cap is accepted, and then waits for ever. The rule needs the caps, from a site file or from Slurm. Whole
		nodes count with all their cores, and a job that names no account has its user's default.`,
	bad:   "#SBATCH --account=physics --ntasks=64 --time=20:00:00\nsrun ./run",
	good:  "#SBATCH --account=physics --ntasks=64 --time=15:00:00\nsrun ./run",
	check: checkCap,
}

var wideAndShort = rule{
	id: "wide-and-short",
	why: `To start a job on many nodes, the scheduler keeps each one idle until the last is free. For a short job that wastes more
		than the job uses, and the wait is longer than the run. The rule needs the queue's count of nodes and its time limit.`,
	bad:   "#SBATCH --partition=wide --nodes=128 --ntasks-per-node=32 --time=10:00:00\nsrun ./run",
	good:  "#SBATCH --partition=wide --nodes=32 --ntasks-per-node=32 --time=40:00:00\nsrun ./run",
	check: checkWidth,
}

// hasKnownSize reports whether the job's size and time are as written, and for this cluster.
func (s *analysis) hasKnownSize() bool {
	return s.Request.Time > 0 && !s.Has("clusters", "time-min") &&
		s.isAsIntended(slices.Concat(coreOptions, []string{"time", "walltime", "partition", "account", "qos"})...)
}

// possibleQueues returns those that the job may land in, or none if one is unknown.
func (s *analysis) possibleQueues() []string {
	queues := s.site.Limits.Queues
	if s.Request.Queue != "" {
		named := strings.Split(s.Request.Queue, ",")
		if slices.ContainsFunc(named, func(name string) bool { _, known := queues[name]; return !known }) {
			return nil
		}
		return named
	}
	all := slices.Sorted(maps.Keys(queues))
	if i := slices.IndexFunc(all, func(name string) bool { return queues[name].Default }); i >= 0 && !s.site.Limits.RoutesJobs {
		return all[i : i+1]
	}
	return all
}

// possibleQOS returns those that the job may run under. "" is one without limits.
func (s *analysis) possibleQOS() []string {
	limits := s.site.Limits
	if named := strings.ToLower(s.Options["qos"].Value); named != "" {
		if _, known := limits.QOS[named]; !known {
			return nil
		}
		return []string{named}
	}
	if usual := s.defaultQOS(); usual != "" {
		return []string{usual}
	}
	return append(slices.Sorted(maps.Keys(limits.QOS)), "")
}

// checkCap reports a job that exceeds a cap whichever queue and QOS it gets.
func checkCap(s *analysis) []Finding {
	limits := s.site.Limits
	r := s.Request
	hasCaps := s.isSlurm() && len(limits.Accounts)+len(limits.QOS)+len(limits.Users) > 0
	if !hasCaps || s.Has("overcommit") || !s.hasKnownSize() {
		return nil
	}
	var largestCap site.Cap
	var budget, factor site.CoreTime
	cores := 0
	for _, qos := range s.possibleQOS() {
		for _, queue := range s.queuesForLimits() {
			c, capped := limits.QOSCap(qos, queue)
			if !capped {
				c, capped = limits.UserCap(s.opts.User, s.account())
			}
			f := site.CoreTime(limits.QOS[qos].WaitingFactor())
			if !capped || site.CoreTimeOf(s.coresCharged(queue), r.Time)*f <= c.Limit {
				return nil
			}
			if c.Limit/f > budget {
				largestCap = c
				budget = c.Limit / f
				factor = f
				cores = s.coresCharged(queue)
			}
		}
	}
	if budget == 0 {
		return nil
	}
	var fits []string
	if maxTime := job.Seconds(math.Floor(float64(budget)/float64(cores)/60) * 60); maxTime > 0 {
		fits = append(fits, maxTime.String())
	}
	size, isWhole := text.Count(cores, "core"), cores > max(r.Cores, 1)
	if most := int(float64(budget) / float64(r.Time)); most > 0 && !isWhole {
		fits = append(fits, text.Count(most, "core"))
	}
	if isWhole {
		size = "whole nodes of " + size + " in all"
	}
	fix := "ask for fewer cores and less time"
	if len(fits) > 0 {
		fix = "ask for at most " + strings.Join(fits, ", or at most ") + "; less starts sooner, since other jobs share the cap"
	}
	// A plug-in may give the job another account or QOS.
	return []Finding{newFinding(noteIf(limits.RoutesJobs, Warning), s.First("time").Span,
		fmt.Sprintf("%s for %s count as %s, and the running jobs of %s may hold only %s, so the job never starts",
			size, r.Time, site.CoreTimeOf(cores, r.Time)*factor, largestCap.Holder(), largestCap.Limit), fix)}
}

func checkWidth(s *analysis) []Finding {
	r := s.Request
	if r.NodeCount() <= 1 || s.Has("reservation") || !s.hasKnownSize() {
		return nil
	}
	queues := s.possibleQueues()
	if len(queues) != 1 {
		return nil
	}
	queue := s.site.Limits.Queues[queues[0]]
	width, wide := queue.Width(r.NodeCount(), r.Time)
	const shortWait = 2 * 3600
	isWasteful := wide && width.Efficiency < 0.5 && width.Collect >= shortWait
	if !isWasteful || !s.fillsNodes(queue) || s.misfitIn(queues[0]) != nil {
		return nil
	}
	return []Finding{newFinding(Note, s.First(append([]string{"nodes", "select"}, directive.CoreOptions...)...).Span,
		fmt.Sprintf("%s, so a job of %s is only %.0f%% efficient", width, r.Time, 100*width.Efficiency),
		"if the program allows, use fewer nodes for longer, or do several such runs in one job")}
}

// fillsNodes reports whether other jobs must leave a node for this one to have it.
func (s *analysis) fillsNodes(queue site.Queue) bool {
	if queue.WholeNodes {
		return true
	}
	// A request with only a count of nodes means whole ones.
	if s.isSlurm() && (s.Has("exclusive") || !s.Has("ntasks", "ntasks-per-node", "cpus-per-task")) {
		return true
	}
	each := s.Request.Cores / s.Request.NodeCount()
	if len(queue.Nodes) == 0 {
		return s.isSlurm() && each > 1
	}
	return !slices.ContainsFunc(queue.Nodes, func(n site.Node) bool { return 2*each <= n.Cores })
}
