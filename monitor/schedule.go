package monitor

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"jobcoach/internal/config"
)

// CheckSchedule refuses a schedule that the monitor cannot follow.
func CheckSchedule(s *config.Schedule) error {
	_, err := parseSchedule(*s)
	return err
}

func parseSchedule(s config.Schedule) (cron.Schedule, error) {
	spec := s.String()
	const changes = `write a cron line such as "*/5 * * * *", or "@every 2m"`
	// The parser panics on a time zone that nothing follows.
	if strings.Contains(spec, "TZ=") && !strings.Contains(spec, " ") {
		return nil, fmt.Errorf("a time zone is no schedule; %s", changes)
	}
	parsed, err := cron.ParseStandard(spec)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, changes)
	}
	if parsed.Next(time.Now()).IsZero() {
		return nil, fmt.Errorf("that day never comes; %s", changes)
	}
	return parsed, nil
}

// HasMissedPasses reports whether a monitor that last passed at some time should have done so twice since.
func HasMissedPasses(c config.Monitor, last, now time.Time) bool {
	const longestPass = 5 * time.Minute
	when, err := parseSchedule(c.Schedule)
	return err == nil && when.Next(when.Next(last)).Add(longestPass).Before(now)
}

// nextDigest returns when what is raised at t goes out, in the zone of t.
func nextDigest(c config.Monitor, t time.Time) time.Time {
	at := cmp.Or(c.DigestAt, &config.TimeOfDay{Hour: 8})
	next := time.Date(t.Year(), t.Month(), t.Day(), at.Hour, at.Minute, 0, 0, t.Location())
	if !next.After(t) {
		next = next.AddDate(0, 0, 1)
	}
	return next
}
