package config

import (
	"time"

	"jobcoach/internal/site"
)

// Lint is the section that the linter and the wrapper share.
type Lint struct {
	// Site is a site file, which stands in for asking the scheduler.
	Site      string         `yaml:"site" path:"true"`
	Disable   []RuleID       `yaml:"disable"`
	Reject    []RuleID       `yaml:"reject"`
	Additions site.Additions `yaml:",inline"`
}

// RuleID is the id of a lint rule.
type RuleID string

// Strings returns the ids as the linter takes them.
func Strings(ids []RuleID) []string {
	plain := make([]string, len(ids))
	for i, id := range ids {
		plain[i] = string(id)
	}
	return plain
}

// Wrapper is the wrapper section of the settings.
type Wrapper struct {
	// Deadline bounds the time that a check may add to a submission.
	Deadline time.Duration `yaml:"deadline"`
	// Sbatch and Qsub are the real commands, where they are not on PATH.
	Sbatch string `yaml:"sbatch" path:"true"`
	Qsub   string `yaml:"qsub" path:"true"`
	// History lets the wrapper keep a cache of the user's runs and speak of them, unless it is false.
	History *bool `yaml:"history"`
}
