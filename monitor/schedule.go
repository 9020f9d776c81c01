package monitor

import (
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
	const hint = `write a cron line such as "*/5 * * * *", or "@every 2m"`
	// The parser panics on a time zone that nothing follows.
	if strings.Contains(spec, "TZ=") && !strings.Contains(spec, " ") {
		return nil, fmt.Errorf("a time zone is no schedule; %s", hint)
	}
	parsed, err := cron.ParseStandard(spec)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, hint)
	}
	if parsed.Next(time.Now()).IsZero() {
		return nil, fmt.Errorf("that day never comes; %s", hint)
	}
	return parsed, nil
}

// HasMissedPasses reports whether a monitor that last passed at some time should have done so twice since.
func HasMissedPasses(c config.Monitor, last, now time.Time) bool {
	const maxPassTime = 5 * time.Minute
	when, err := parseSchedule(c.Schedule)
	return err == nil && when.Next(when.Next(last)).Add(maxPassTime).Before(now)
}

// LongestGap returns the most time from one pass to the next in the coming week, or 0 for a bad schedule.
func LongestGap(c config.Monitor, now time.Time) (longest time.Duration) {
	const week, maxPasses = 7 * 24 * time.Hour, 20_000
	when, err := parseSchedule(c.Schedule)
	if err != nil {
		return 0
	}
	first := when.Next(now)
	for pass, count := first, 0; !pass.IsZero() && pass.Sub(first) <= week && count < maxPasses; count++ {
		next := when.Next(pass)
		longest = max(longest, next.Sub(pass))
		pass = next
	}
	return longest
}
