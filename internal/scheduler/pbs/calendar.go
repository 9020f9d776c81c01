package pbs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

const (
	// restartDelay allows for the stop, and for the scheduler's next cycle.
	restartDelay = 10 * time.Minute
	// noTimeLimit is what the scheduler plans for a job without one.
	noTimeLimit = 5 * 365 * 24 * time.Hour
	maxFileSize = 1 << 20
)

// timedQueue has the scheduler's default prefixes for prime, non-prime and dedicated time.
var timedQueue = text.Pattern(`^(p_|np_|ded)`)

// checkCalendar looks for what a new run would meet before its time limit is up.
func (c *Cluster) checkCalendar(ctx context.Context, j job.Job, queues []block, d *job.Detail) {
	now := c.now()
	end := now.Add(restartDelay + cmp.Or(j.TimeLimit.Duration(), noTimeLimit))
	if timedQueue().MatchString(j.Queue) {
		d.Obstacle = cmp.Or(d.Obstacle, "its queue starts jobs only at certain times")
	}

	dedicated, err := c.dedicatedTimes()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.Unchecked = "the scheduler's dedicated times could not be read"
	}
	if slices.ContainsFunc(dedicated, func(r scheduler.Reservation) bool { return r.Start.Before(end) && r.End.After(now) }) {
		d.Obstacle = cmp.Or(d.Obstacle, "a new run would have to wait until after dedicated time")
	}

	// Every reservation has a queue.
	if !slices.ContainsFunc(queues, func(q block) bool { return reservation().MatchString(q.heading) }) {
		return
	}
	out, err := c.runCached(ctx, "pbs_rstat", "-f")
	if err != nil {
		d.Unchecked = "the reservations could not be read"
	}
	d.Obstacle = cmp.Or(d.Obstacle, obstacleInReservations(j, parseReservations(out.Stdout), now, end))
}

func (c *Cluster) dedicatedTimes() ([]scheduler.Reservation, error) {
	file, err := text.ReadFile(filepath.Join(c.home(), "sched_priv", "dedicated_time"), maxFileSize)
	return parseDedicatedTimes(file), err
}

// parseDedicatedTimes reads lines such as "04/15/2027 12:00 04/15/2027 15:30", in local time.
func parseDedicatedTimes(file string) (all []scheduler.Reservation) {
	for line := range strings.Lines(file) {
		words := strings.Fields(line)
		if len(words) < 4 {
			continue
		}
		if start := dedicatedTime(words[0], words[1]); !start.IsZero() {
			all = append(all, scheduler.Reservation{Start: start, End: dedicatedTime(words[2], words[3]), Maintenance: true})
		}
	}
	return all
}

func dedicatedTime(date, clock string) time.Time {
	for _, layout := range []string{"1/2/2006 15:4", "1/2/06 15:4"} {
		if t, err := time.ParseInLocation(layout, date+" "+clock, time.Local); err == nil {
			return t
		}
	}
	return time.Time{}
}

var unindented = text.Pattern(`(?m)^([\w.]+ = )`)

// parseReservations reads pbs_rstat -f, which unlike qstat does not indent attributes.
func parseReservations(output string) []block {
	return blocks(unindented().ReplaceAllString(output, " $1"), "Resv ID:")
}

func obstacleInReservations(j job.Job, reservations []block, now, end time.Time) string {
	fitsOwn := j.Reservation == ""
	for _, r := range reservations {
		from := parseTime(r.attributes["reserve_start"])
		to := parseTime(r.attributes["reserve_end"])
		if r.attributes["queue"] == j.Queue {
			fitsOwn = !r.isForged() && to.After(end)
			continue
		}
		// Only one for maintenance takes nodes from under a running job.
		isInTheWay := from.After(now) || strings.HasPrefix(r.heading, "M")
		if !isInTheWay || !from.Before(end) || !to.After(now) {
			continue
		}
		for _, m := range plannedVnode().FindAllStringSubmatch(r.attributes["resv_nodes"], -1) {
			if runsOn(j, m[1]) {
				return "its node is reserved before a new run's time would be up"
			}
		}
	}
	if !fitsOwn {
		return "its reservation ends before a new run's time would be up"
	}
	return ""
}

var homeSetting = text.Pattern(`(?m)^PBS_HOME=(\S+)`)

// home returns the server's folder, as PBS's own commands find it.
func (c *Cluster) home() string {
	if home := os.Getenv("PBS_HOME"); home != "" {
		return home
	}
	if c.dialect == directive.Torque {
		return "/var/spool/torque"
	}
	settings, _ := text.ReadFile(cmp.Or(os.Getenv("PBS_CONF_FILE"), "/etc/pbs.conf"), maxFileSize)
	if m := homeSetting().FindStringSubmatch(settings); m != nil {
		return m[1]
	}
	return "/var/spool/pbs"
}
