package config

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
)

// Monitor is the monitor section of the settings. Its zero value is the default.
type Monitor struct {
	Schedule  Schedule  `yaml:"schedule"`
	Mode      Mode      `yaml:"mode"`
	Policy    Policy    `yaml:"policy"`
	Overrides Overrides `yaml:",inline"`
	// Queues override the thresholds again, by queue name.
	Queues map[string]Overrides `yaml:"queues" name:"queue"`
	// Interactive does so for interactive jobs, and for all in its queues.
	Interactive struct {
		Queues    []string  `yaml:"queues" name:"queue"`
		Overrides Overrides `yaml:",inline"`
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
	Exempt      Exemptions    `yaml:"exempt"`
	// DigestAt is the local time of day at which digests go out.
	DigestAt *TimeOfDay `yaml:"digest_at"`
	// MonthlyReports are mailed unless it is false.
	MonthlyReports *bool `yaml:"monthly_reports"`
	// MeasureFor bounds the time that a pass spends measuring running jobs.
	MeasureFor time.Duration `yaml:"measure_for"`
	// ReadLogs keeps the monitor and the server from jobs' logs if it is false.
	ReadLogs *bool `yaml:"read_logs"`
	// CheckScripts keeps the monitor from mailing the errors of scripts if it is false.
	CheckScripts *bool `yaml:"check_scripts"`
}

// Mails reports whether the mode sends mail.
func (c Monitor) Mails() bool { return c.Mode == Notify || c.Mode == Enforce }

// Stops reports whether the mode stops jobs.
func (c Monitor) Stops() bool { return c.Mode == Enforce }

// String names the mode and the policy.
func (c Monitor) String() string {
	return fmt.Sprintf("mode %s, policy %s", cmp.Or(c.Mode, Observe), cmp.Or(c.Policy, Standard))
}

// Mode is how far the monitor goes.
type Mode string

// The modes.
const (
	Observe Mode = "observe"
	Notify  Mode = "notify"
	Enforce Mode = "enforce"
)

// UnmarshalText refuses an unknown mode.
func (m *Mode) UnmarshalText(text []byte) error { return oneOf(m, text, Observe, Notify, Enforce) }

// Policy names a set of thresholds.
type Policy string

// The policies.
const (
	Standard Policy = "standard"
	Strict   Policy = "strict"
)

// UnmarshalText refuses an unknown policy.
func (p *Policy) UnmarshalText(text []byte) error { return oneOf(p, text, Standard, Strict) }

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

// TimeOfDay is in local time.
type TimeOfDay struct{ Hour, Minute int }

// UnmarshalText reads HH:MM.
func (t *TimeOfDay) UnmarshalText(text []byte) error {
	parsed, err := time.Parse("15:04", string(text))
	if err != nil {
		return fmt.Errorf("write a time of day such as %q", "08:00")
	}
	*t = TimeOfDay{parsed.Hour(), parsed.Minute()}
	return nil
}

// Exemptions name the jobs that the monitor leaves alone.
type Exemptions struct {
	Users        []string `yaml:"users" name:"user"`
	Accounts     []string `yaml:"accounts" name:"account"`
	Queues       []string `yaml:"queues" name:"queue"`
	Reservations []string `yaml:"reservations" name:"reservation"`
	QOS          []string `yaml:"qos" name:"QOS"`
}

// Cover reports whether a job is exempt.
func (e Exemptions) Cover(j job.Job) bool {
	byOwner := isListed(e.Users, j.User) || isListed(e.Accounts, j.Account)
	return byOwner || isListed(e.Queues, j.Queue) || isListed(e.Reservations, j.Reservation) || isListed(e.QOS, j.QOS)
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

// Overrides replace a policy's own values where they are set.
type Overrides struct {
	MinRuntime    *time.Duration `yaml:"min_runtime"`
	IdleCores     *int           `yaml:"idle_cores" min:"1"`
	IdleBelow     *float64       `yaml:"idle_below" max:"1"`
	IdleLately    *bool          `yaml:"idle_lately"`
	StrikeGap     *time.Duration `yaml:"strike_gap"`
	WarnFirst     *bool          `yaml:"warn_first"`
	RestartUntil  *time.Duration `yaml:"restart_until"`
	UnusedCores   *int           `yaml:"unused_cores" min:"1"`
	CoresBelow    *float64       `yaml:"cores_below" max:"1"`
	LostCoreHours *float64       `yaml:"lost_core_hours"`
	OverCores     *int           `yaml:"over_cores" min:"1"`
	CoresAbove    *float64       `yaml:"cores_above" min:"1"`
	UnusedMem     *job.Bytes     `yaml:"unused_mem"`
	MemBelow      *float64       `yaml:"mem_below" max:"1"`
	Digest        *bool          `yaml:"digest"`
	RepeatAfter   *time.Duration `yaml:"repeat_after"`
	QuietFor      *time.Duration `yaml:"quiet_for"`
	NodeIdleAfter *time.Duration `yaml:"node_idle_after"`
	TimeBelow     *float64       `yaml:"time_below" max:"1"`
	TimeJobs      *int           `yaml:"time_jobs" min:"1"`
	HeldFor       *time.Duration `yaml:"held_for"`
	GPUIdleAfter  *time.Duration `yaml:"gpu_idle_after"`
	GPUQuietFor   *time.Duration `yaml:"gpu_quiet_for"`
	GPUCancel     *bool          `yaml:"gpu_cancel"`
	GPUGrace      *time.Duration `yaml:"gpu_grace"`
	GPUBelow      *float64       `yaml:"gpu_below" max:"1"`
	GPUHours      *float64       `yaml:"gpu_hours"`
	ResizeWaiting *bool          `yaml:"resize_waiting"`
}

// IsInteractive is also true of every job in an interactive queue.
func (c *Monitor) IsInteractive(j *job.Job) bool {
	return j.Interactive || slices.Contains(c.Interactive.Queues, j.Queue)
}

// OverridesFor yields those that hold for a job, the strongest last.
func (c *Monitor) OverridesFor(j *job.Job) iter.Seq[*Overrides] {
	return func(yield func(*Overrides) bool) {
		if !yield(&c.Overrides) || c.IsInteractive(j) && !yield(&c.Interactive.Overrides) {
			return
		}
		if ofQueue, isSet := c.Queues[j.Queue]; isSet {
			yield(&ofQueue)
		}
	}
}

// Override replaces a value with one of the Overrides, if that is set.
func Override[T any](value, with *T) {
	if with != nil {
		*value = *with
	}
}

// Schedule is a cron line. The monitor parses it.
type Schedule string

func (s Schedule) String() string { return cmp.Or(string(s), "*/5 * * * *") }
