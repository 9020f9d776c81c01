package pending

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

func (a *adviser) explainThreshold() {
	if multiple := a.policy.UsageThreshold; multiple > 0 {
		a.explain("Here that happens once a project has used %g times its allocation, or the allocation has ended.", multiple)
	}
	bonus := a.policy.Bonus
	limit := seconds(bonus.MaxTime)
	move := ""
	if bonus.QOS != "" && !strings.EqualFold(bonus.QOS, a.Job.QOS) {
		move = " QOS=" + text.ShellWord(bonus.QOS)
	}
	switch {
	case limit == 0 || a.Job.TimeLimit == 0:
	case a.isShorter(limit):
		r := a.shorter(limit, "makes it a bonus job, which this site still runs when there is room")
		r.Kind = "bonus"
		r.Command += move
		a.offer(r)
	case move != "":
		a.offer(Remedy{
			Kind: "bonus", Command: a.command("scontrol update JobId={id}"+move, ""),
			Text: fmt.Sprintf("This site still runs jobs of up to %s as bonus jobs when there is room, and this one is short enough.", limit),
		})
	default:
		a.explain("This site still runs jobs of up to %s as bonus jobs when there is room. This one is short enough, so it needs no change.", limit)
	}
	a.offer(Remedy{Kind: "other", Text: "Ask the project's leader about more allocation, or use another project that you belong to."})
}

// explainJobLimit states the limit, where the queue or the QOS is known to be the one that sets it.
func (a *adviser) explainJobLimit() {
	maxTime := a.QOS.MaxTime
	cores := a.QOS.MaxCores
	switch a.Job.Waiting {
	case "PartitionTimeLimit":
		maxTime = a.Queue.MaxTime
		fallthrough
	case "QOSMaxWallDurationPerJobLimit":
		if limit := seconds(maxTime); a.isShorter(limit) {
			a.explain("The limit is %s, and it asks for %s.", limit, a.Job.TimeLimit)
			a.advice.Remedies = slices.Insert(a.advice.Remedies, 0, a.shorter(limit, "is allowed"))
		}
	case "QOSMaxCpuPerJobLimit":
		if fewer := a.wholeTasks(cores); fewer > 0 && cores < a.Job.Cores {
			a.explain("The limit is %s, and it asks for %d.", text.Count(cores, "core"), a.Job.Cores)
			a.advice.Remedies = slices.Insert(a.advice.Remedies, 0, a.smaller(fewer, 0, "is allowed"))
		}
	}
}

func (a *adviser) offerDevelopment() {
	for _, d := range a.policy.Development {
		if !a.suits(d) {
			continue
		}
		limits := []string{seconds(d.MaxTime).String()}
		if d.MaxNodes > 0 {
			limits = append(limits, text.Count(d.MaxNodes, "node")+" per user")
		}
		if d.MaxCores > 0 {
			limits = append(limits, text.Count(d.MaxCores, "core")+" per user")
		}
		name := text.ShellWord(d.Reservation)
		a.offer(Remedy{
			Kind: "development",
			Text: fmt.Sprintf("If this is a test, it fits the development reservation %s (up to %s), where waits are usually short.",
				d.Reservation, strings.Join(limits, ", ")),
			Command: a.command("scontrol update JobId={id} ReservationName="+name, "qmove "+name+" {id}"),
		})
		return
	}
}

// suits checks the site's limits, and the reservation itself where it can be seen.
func (a *adviser) suits(d site.Development) bool {
	j := a.Job
	nodes := a.Shape.Nodes
	cores := a.coresGiven()
	isShort := j.TimeLimit > 0 && j.TimeLimit <= seconds(d.MaxTime)
	isReserved := j.Reservation != "" || j.Queue == d.Reservation
	hasKnownSize := nodes != 0 && cores != 0
	if !isShort || isReserved || !hasKnownSize || a.Tasks > 1 {
		return false
	}
	if a.Reservations.Known {
		i := slices.IndexFunc(a.Reservations.Value, func(r scheduler.Reservation) bool { return r.Name == d.Reservation })
		if i < 0 {
			return false
		}
		r := a.Reservations.Value[i]
		if r.Closed || r.Start.After(a.now) || r.End.Before(a.now.Add(j.TimeLimit.Duration())) || !a.hasNodesIn(r) {
			return false
		}
		nodes += r.OwnNodes
		cores += r.OwnCores
	}
	return (d.MaxNodes == 0 || nodes <= d.MaxNodes) && (d.MaxCores == 0 || cores <= d.MaxCores)
}

// hasNodesIn reports whether a reservation could hold the job when empty.
func (a *adviser) hasNodesIn(r scheduler.Reservation) bool {
	hosts := a.hostsIn(r)
	for i, h := range hosts {
		hosts[i] = scheduler.Host{FreeCores: h.Cores, FreeGPUs: a.Job.GPUs}
	}
	return a.fits(hosts)
}

// explainWidth is for a job that takes most of each node, so that nodes must drain for it.
func (a *adviser) explainWidth() {
	nodes := a.Shape.Nodes
	fills := a.WholeNodes || len(a.Hosts) > 0 && 2*a.Job.Cores > nodes*a.Hosts[0].Cores
	width, wide := a.Queue.Width(nodes, a.Job.TimeLimit)
	if !fills || !wide {
		return
	}
	a.advice.Width = &width
	a.explain("It is a wide job: %s, or %.2f%% of the queue's month. Counting that, a run of %s is %.0f%% efficient.",
		width, 100*width.MonthShare, a.Job.TimeLimit, 100*width.Efficiency)
	a.offer(Remedy{
		Kind: "narrower",
		Text: "Half the nodes are collected in half the time, and idle a quarter as much. If the program allows, run it narrower and longer.",
	})
}
