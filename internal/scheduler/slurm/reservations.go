package slurm

import (
	"context"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

// member is a job's owner, as a reservation's lists know them.
type member struct {
	// accounts has the job's own, and those above it.
	accounts, groups []string
}

// memberOf asks for the owner's groups only if a reservation names some.
func (c *Cluster) memberOf(ctx context.Context, j job.Job, shown, associations []record) member {
	m := member{accounts: ancestors(associations, j.Account)}
	if slices.ContainsFunc(shown, func(row record) bool { return name(row["Groups"]) != "" }) {
		out, _ := c.run(ctx, "id", []string{"-Gn", "--", j.User}) // Without them, such a reservation counts as closed.
		m.groups = strings.Fields(out.Stdout)
	}
	return m
}

func reservations(shown []record, j job.Job, owner member, running []record) (all []scheduler.Reservation) {
	for _, row := range shown {
		r := scheduler.Reservation{
			Name: row["ReservationName"], Nodes: nodeNames(row["Nodes"]), Start: parseTime(row["StartTime"]), End: parseTime(row["EndTime"]),
			Maintenance: slices.Contains(strings.Split(row["Flags"], ","), "MAINT"),
			Closed:      !mayUse(row, j, owner),
		}
		for _, other := range running {
			if other["Reservation"] == r.Name && other["UserName"] == j.User {
				r.OwnNodes += number(other["NumNodes"])
				r.OwnCores += number(other["NumCPUs"])
			}
		}
		if r.Name != "" {
			all = append(all, r)
		}
	}
	return all
}

// mayUse is true where a job passes every list that the reservation has.
func mayUse(reservation record, j job.Job, owner member) bool {
	for list, own := range map[string][]string{
		"Users": {j.User}, "Groups": owner.groups, "Accounts": owner.accounts, "QOS": {j.QOS}, "AllowedPartitions": {firstQueue(j)},
	} {
		if !passes(name(reservation[list]), own) {
			return false
		}
	}
	return true
}

// passes takes a list of names, in which a dash bars one.
func passes(list string, own []string) bool {
	hasAllowed, isAllowed := false, false
	for entry := range strings.SplitSeq(list, ",") {
		barred, isBar := strings.CutPrefix(entry, "-")
		if isBar && slices.Contains(own, barred) {
			return false
		}
		hasAllowed = hasAllowed || entry != "" && !isBar
		isAllowed = isAllowed || entry != "" && slices.Contains(own, entry)
	}
	return isAllowed || !hasAllowed
}
