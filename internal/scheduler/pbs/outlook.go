package pbs

import (
	"context"
	"slices"
	"strings"

	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
)

var _ scheduler.Outlook = (*Cluster)(nil)

// FairShare is kept in the scheduler's own folder, where only root on the server can read it, with pbsfs.
func (c *Cluster) FairShare(context.Context, string) (scheduler.FairShare, error) {
	return scheduler.FairShare{}, scheduler.ErrNotShown
}

// Maintenance has the reservations for it, and the dedicated times where this machine can read those.
func (c *Cluster) Maintenance(ctx context.Context) ([]scheduler.Reservation, error) {
	// Torque leaves reservations to Maui or Moab.
	if c.dialect == directive.Torque {
		return nil, scheduler.ErrNotShown
	}
	planned, _ := c.dedicatedTimes()
	out, err := c.run(ctx, "pbs_rstat", "-f")
	for _, b := range parseReservations(out.Stdout) {
		if !strings.HasPrefix(b.heading, "M") || b.isForged() {
			continue
		}
		r := scheduler.Reservation{Name: b.heading, Start: parseTime(b.attributes["reserve_start"]), End: parseTime(b.attributes["reserve_end"]), Maintenance: true}
		for _, m := range plannedVnode().FindAllStringSubmatch(b.attributes["resv_nodes"], -1) {
			r.Nodes = append(r.Nodes, m[1])
		}
		planned = append(planned, r)
	}
	planned = slices.DeleteFunc(planned, func(r scheduler.Reservation) bool { return !r.End.After(c.now()) })
	slices.SortFunc(planned, func(a, b scheduler.Reservation) int { return a.Start.Compare(b.Start) })
	return planned, err
}
