package monitor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"jobcoach/internal/job"
)

// Config is the monitor section of the settings. Its zero value is the default.
type Config struct {
	Schedule  schedule   `yaml:"schedule"`
	Mode      mode       `yaml:"mode"`
	Policy    policyName `yaml:"policy"`
	Overrides overrides  `yaml:",inline"`
	// Queues override the thresholds again, by queue name.
	Queues map[string]overrides `yaml:"queues" name:"queue"`
	// Interactive does so for interactive jobs, and for all in its queues.
	Interactive struct {
		Queues    []string  `yaml:"queues" name:"queue"`
		Overrides overrides `yaml:",inline"`
	} `yaml:"interactive"`
	// RequireConsent lets a job be stopped only if its owner asks for that.
	RequireConsent bool `yaml:"require_consent"`
	// AdminCommands allows jobcoach stop and jobcoach cancel.
	AdminCommands bool `yaml:"admin_commands"`
	// IgnoreNodeLoad is for nodes whose load says nothing of their jobs.
	IgnoreNodeLoad bool `yaml:"ignore_node_load"`
	// KeepLog is how long decisions stay in the store.
	KeepLog time.Duration `yaml:"keep_log" retention:"1h"`
	// KeepHistory is how long past jobs do. Zero keeps them for ever.
	KeepHistory time.Duration `yaml:"keep_history" retention:"1d"`
	Exempt      exemptions    `yaml:"exempt"`
	// DigestAt is the local time of day at which digests go out.
	DigestAt *timeOfDay `yaml:"digest_at"`
	// MonthlyReports are mailed unless it is false.
	MonthlyReports *bool `yaml:"monthly_reports"`
	// MeasureFor bounds the time that a pass spends measuring running jobs.
	MeasureFor time.Duration `yaml:"measure_for"`
}

// Mails reports whether the mode sends mail.
func (c Config) Mails() bool { return c.Mode == notify || c.Mode == enforce }

// Stops reports whether the mode stops jobs.
func (c Config) Stops() bool { return c.Mode == enforce }

// String names the mode and the policy.
func (c Config) String() string {
	return fmt.Sprintf("mode %s, policy %s", cmp.Or(c.Mode, observe), cmp.Or(c.Policy, standard))
}

type mode string

const (
	observe mode = "observe"
	notify  mode = "notify"
	enforce mode = "enforce"
)

func (m *mode) UnmarshalText(text []byte) error { return oneOf(m, text, observe, notify, enforce) }

type policyName string

const (
	standard policyName = "standard"
	strict   policyName = "strict"
)

func (p *policyName) UnmarshalText(text []byte) error { return oneOf(p, text, standard, strict) }

func oneOf[T ~string](into *T, text []byte, choices ...T) error {
	*into = T(text)
	if slices.Contains(choices, *into) {
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("use %s or %s", strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
}

type schedule string

func (s *schedule) UnmarshalText(text []byte) (err error) {
	*s = schedule(text)
	_, err = s.parse()
	return err
}

func (s schedule) String() string { return cmp.Or(string(s), "*/5 * * * *") }

func (s schedule) parse() (cron.Schedule, error) {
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

type timeOfDay struct{ hour, minute int }

func (t *timeOfDay) UnmarshalText(text []byte) error {
	parsed, err := time.Parse("15:04", string(text))
	if err != nil {
		return fmt.Errorf("write a time of day such as %q", "08:00")
	}
	*t = timeOfDay{parsed.Hour(), parsed.Minute()}
	return nil
}

// HasMissedPasses reports whether a monitor that last passed at some time should have done so twice since.
func (c Config) HasMissedPasses(last, now time.Time) bool {
	const longestPass = 5 * time.Minute
	when, err := c.Schedule.parse()
	return err == nil && when.Next(when.Next(last)).Add(longestPass).Before(now)
}

// nextDigest returns when what is raised at t goes out, in the zone of t.
func (c Config) nextDigest(t time.Time) time.Time {
	at := cmp.Or(c.DigestAt, &timeOfDay{hour: 8})
	next := time.Date(t.Year(), t.Month(), t.Day(), at.hour, at.minute, 0, 0, t.Location())
	if !next.After(t) {
		next = next.AddDate(0, 0, 1)
	}
	return next
}

type exemptions struct {
	Users        []string `yaml:"users" name:"user"`
	Accounts     []string `yaml:"accounts" name:"account"`
	Queues       []string `yaml:"queues" name:"queue"`
	Reservations []string `yaml:"reservations" name:"reservation"`
	QOS          []string `yaml:"qos" name:"QOS"`
}

func (e exemptions) cover(j job.Job) bool {
	return isListed(e.Users, j.User) || isListed(e.Accounts, j.Account) || isListed(e.Queues, j.Queue) ||
		isListed(e.Reservations, j.Reservation) || isListed(e.QOS, j.QOS)
}

// isListed ignores case, because Slurm turns accounts and QOS into lower case. A waiting
// job can name several queues or reservations, with commas between them.
func isListed(list []string, names string) bool {
	for name := range strings.SplitSeq(names, ",") {
		if name != "" && slices.ContainsFunc(list, func(entry string) bool { return strings.EqualFold(entry, name) }) {
			return true
		}
	}
	return false
}
