package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
)

// account is the one that the job names, or else its user's default. It is "" if neither is known.
func (s *analysis) account() string {
	return cmp.Or(strings.ToLower(s.Options["account"].Value), s.site.Limits.Users[s.opts.User].Account)
}

// defaultQOS is that of a job which names none, or "" if that is not known.
func (s *analysis) defaultQOS() string {
	limits := s.site.Limits
	return cmp.Or(limits.Users[s.opts.User].Accounts[s.account()].DefaultQOS, limits.Accounts[s.account()].DefaultQOS)
}

// takesWholeNodes is false of --exclusive=user and the like, which leave the spare cores to other jobs.
func (s *analysis) takesWholeNodes(q site.Queue) bool {
	return q.WholeNodes || s.Has("exclusive") && slices.Contains([]string{"", "topo"}, s.Options["exclusive"].Value)
}

// coresCharged returns the fewest cores that the job would count for in a queue: all of each node that it takes whole.
func (s *analysis) coresCharged(queue string) int {
	q, r := s.site.Limits.Queues[queue], s.Request
	asked := max(r.Cores, 1)
	if !s.takesWholeNodes(q) || len(q.Nodes) == 0 {
		return asked
	}
	smallest := slices.MinFunc(q.Nodes, func(a, b site.Node) int { return cmp.Compare(a.Cores, b.Cores) }).Cores
	largest := slices.MaxFunc(q.Nodes, func(a, b site.Node) int { return cmp.Compare(a.Cores, b.Cores) }).Cores
	return max(asked, max(r.NodeCount(), job.CeilDiv(asked, max(largest, 1)))*smallest)
}

// queuesForLimits has "" for a site that lists none.
func (s *analysis) queuesForLimits() []string {
	if len(s.site.Limits.Queues) == 0 {
		return []string{""}
	}
	return s.possibleQueues()
}

// checkSharedLimits reports a job that exceeds, alone, what several may hold together, whichever queue and QOS it gets.
func (s *analysis) checkSharedLimits() (first Finding, isFound bool) {
	isSized := s.isAsIntended(slices.Concat(coreOptions, gpuOptions, memoryOptions, []string{"partition", "account", "qos"})...)
	if !s.isSlurm() || !isSized || s.Has("overcommit") {
		return first, false
	}
	for _, qos := range s.possibleQOS() {
		for _, queue := range s.queuesForLimits() {
			f, exceeds := s.exceedsShared(queue, qos)
			if !exceeds {
				return Finding{}, false
			}
			if !isFound {
				first, isFound = f, true
			}
		}
	}
	return first, isFound
}

func (s *analysis) exceedsShared(queue, qos string) (Finding, bool) {
	limits, r := s.site.Limits, s.Request
	need := site.Amounts{Cores: s.coresCharged(queue), Mem: r.Mem, GPUs: r.GPUs, Nodes: r.NodeCount()}
	options := map[site.Resource][]string{site.Cores: directive.CoreOptions, site.Memory: memoryOptions, site.GPUs: gpuOptions, site.Nodes: {"nodes"}}
	for _, shared := range limits.SharedLimits(s.opts.User, s.account(), queue, qos) {
		for _, resource := range site.Resources {
			limit, needed := shared.Of(resource), need.Of(resource)
			if limit == 0 || needed <= limit {
				continue
			}
			at, asks, fix := s.First(options[resource]...), "the job asks for", "ask for at most "+resource.Words(limit)
			if resource == site.Cores && needed > int64(max(r.Cores, 1)) {
				at, asks, fix = cmp.Or(s.First("exclusive"), at), "the job's whole nodes count as", "do not ask for whole nodes, or ask for fewer"
			}
			message := fmt.Sprintf("%s %s, and the running jobs of %s may hold only %s together, so it never starts", asks, resource.Words(needed), shared.Holder, resource.Words(limit))
			// A plug-in may give the job another account or QOS.
			return newFinding(noteIf(limits.RoutesJobs, Error), at.Span, message, fix+", or use another QOS or account"), true
		}
	}
	return Finding{}, false
}
