package pending

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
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
	case !a.isAllowed(request{a.coresGiven(), min(limit, a.Job.TimeLimit)}) && a.Job.TimeLimit > 0:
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
	switch a.Job.Waiting {
	case "PartitionTimeLimit":
		maxTime = a.Queue.MaxTime
		fallthrough
	case "QOSMaxWallDurationPerJobLimit":
		if limit := seconds(maxTime); a.isShorter(limit) {
			a.explain("The limit is %s, and it asks for %s.", limit, a.Job.TimeLimit)
		}
	case "QOSMaxCpuPerJobLimit":
		if cores := a.QOS.MaxCores; cores > 0 && cores < a.Job.Cores {
			a.explain("The limit is %s, and it asks for %d.", text.Count(cores, "core"), a.Job.Cores)
		}
	default:
		return
	}
	general := a.advice.Remedies
	a.advice.Remedies = nil
	a.offerToBeAllowed("is allowed")
	a.advice.Remedies = append(a.advice.Remedies, general...)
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

// suits checks the site's limits, and the reservation itself.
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
	i := slices.IndexFunc(a.OpenReservations, func(r scheduler.Reservation) bool { return r.Name == d.Reservation })
	if i < 0 || !a.hasRoomInLimits(a.ownRequest()) {
		return false
	}
	r := a.OpenReservations[i]
	if r.Start.After(a.now) || r.End.Before(a.now.Add(j.TimeLimit.Duration())) || !a.hasRoomIn(r) {
		return false
	}
	return (d.MaxNodes == 0 || nodes+r.OwnNodes <= d.MaxNodes) && (d.MaxCores == 0 || cores+r.OwnCores <= d.MaxCores)
}

// hasRoomIn reports whether a reservation's free nodes hold the job. PBS does not show what is free in one.
func (a *adviser) hasRoomIn(r scheduler.Reservation) bool {
	if a.Dialect != directive.Slurm {
		return true
	}
	inside := *a
	inside.Job.Reservation = r.Name
	inside.Hosts = a.hostsIn(r)
	// What is planned outside the reservation does not count in it.
	for i := range inside.Hosts {
		inside.Hosts[i].Due = time.Time{}
	}
	if !a.Reservations.Known {
		inside.Reservations = job.Some(a.OpenReservations)
	}
	return inside.fits(freeUntil(inside.freeHosts(), a.now.Add(a.Job.TimeLimit.Duration())))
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
