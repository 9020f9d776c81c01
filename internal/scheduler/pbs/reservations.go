package pbs

import (
	"context"
	"path"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

// openReservations returns those that a job's owner is shown to be allowed in, by the name of their queue.
func (c *Cluster) openReservations(ctx context.Context, j job.Job) (open []scheduler.Reservation) {
	out, _ := c.run(ctx, "pbs_rstat", "-f") // One that cannot be read is not offered.
	for _, b := range parseReservations(out.Stdout) {
		a := b.attributes
		hasOtherLists := a["Authorized_Groups"] != "" || a["Authorized_Hosts"] != ""
		if b.isForged() || hasOtherLists || !isAuthorized(a["Authorized_Users"], j.User) {
			continue
		}
		r := scheduler.Reservation{Name: a["queue"], Start: parseTime(a["reserve_start"]), End: parseTime(a["reserve_end"])}
		open = append(open, r)
	}
	return open
}

// isAuthorized reads a list such as "-bob,+*". Its first entry for the user decides.
func isAuthorized(list, user string) bool {
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		pattern, _, _ := strings.Cut(strings.TrimLeft(entry, "+-"), "@")
		if matches, _ := path.Match(pattern, user); matches {
			return !strings.HasPrefix(entry, "-")
		}
	}
	return false
}
