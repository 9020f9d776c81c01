// Package config finds and loads the settings. Each package owns the type of
// its own section.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/agent"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/mail"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/submit/wrapper"
	"jobcoach/lint"
	"jobcoach/llm"
	"jobcoach/monitor"
	"jobcoach/server"
)

const systemFile = "/etc/jobcoach/config.yaml"

// Config is all settings. Its zero value is the defaults.
type Config struct {
	// Path is the file that was read, or "".
	Path string

	Scheduler directive.Dialect `yaml:"scheduler"`
	Store     string            `yaml:"store" path:"true"`
	Monitor   monitor.Config    `yaml:"monitor"`
	Mail      mail.Config       `yaml:"mail"`
	Lint      Lint              `yaml:"lint"`
	Wrapper   wrapper.Config    `yaml:"wrapper"`
	Predict   predict.Config    `yaml:"predict"`
	Server    server.Config     `yaml:"server"`
	Agent     agent.Config      `yaml:"agent"`
	LLM       llm.Config        `yaml:"llm"`
}

// Lint is the section that the linter and the wrapper share.
type Lint struct {
	// Site is a site file, which stands in for asking the scheduler.
	Site      string         `yaml:"site" path:"true"`
	Disable   []RuleID       `yaml:"disable"`
	Reject    []RuleID       `yaml:"reject"`
	Additions site.Additions `yaml:",inline"`
}

// RuleID is the id of a rule that exists.
type RuleID string

// UnmarshalText refuses an unknown id.
func (id *RuleID) UnmarshalText(text []byte) error {
	*id = RuleID(text)
	_, err := lint.Explain(string(text))
	return err
}

// Strings returns the ids as the linter takes them.
func Strings(ids []RuleID) []string {
	plain := make([]string, len(ids))
	for i, id := range ids {
		plain[i] = string(id)
	}
	return plain
}

// Check refuses an exemption that the scheduler rules out.
func (c *Config) Check() error {
	isPBS := c.Scheduler != "" && c.Scheduler != directive.Slurm
	if isPBS && len(c.Monitor.Exempt.QOS) > 0 {
		return fmt.Errorf("monitor.exempt.qos can match no job, since %s has no QOS; exempt a queue instead", c.Scheduler.Title())
	}
	return nil
}

// Load reads the named file, else that of JOBCOACH_CONFIG, else the user's,
// else the system's. Only a file that was named has to exist.
func Load(named string) (Config, error) {
	c := Config{Path: findFile(named)}
	if c.Path == "" {
		return c, nil
	}
	if err := yamlfile.Load(c.Path, &c); err != nil {
		return Config{}, err
	}
	if url := &c.Mail.URL; url.Scheme == "file" || strings.Contains(url.Path, "/") {
		url.Path = yamlfile.Beside(c.Path, url.Path)
	}
	c.Mail.LinksPages = c.Mail.MonitorURL == ""
	c.Mail.MonitorURL = cmp.Or(c.Mail.MonitorURL, c.Server.URL)
	return c, nil
}

// LoadForWrapper is Load, but a mistake costs the wrapper only the setting that has it.
// The settings that it returns can be used even beside an error.
func LoadForWrapper(named string) (Config, error) {
	c, err := Load(named)
	if err == nil {
		return c, nil
	}
	damaged := yamlfile.Salvage(findFile(named), &c, "scheduler", "wrapper", "lint")
	if slices.Contains(damaged, "scheduler") {
		c.Scheduler = ""
	}
	// Half of this section could reject a job that the whole would let through.
	if slices.Contains(damaged, "lint") {
		c.Lint = Lint{}
	}
	return c, err
}

func findFile(named string) string {
	if path := cmp.Or(named, os.Getenv("JOBCOACH_CONFIG")); path != "" {
		return path
	}
	if folder, err := os.UserConfigDir(); err == nil {
		// After su or runuser, HOME can be a folder that we may not even enter.
		own := filepath.Join(folder, "jobcoach", "config.yaml")
		if _, err := os.Lstat(own); err == nil {
			return own
		}
	}
	if _, err := os.Lstat(systemFile); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return systemFile
}

// StorePath returns where the store is. The default is a folder that may not
// exist yet.
func (c Config) StorePath() (string, error) {
	if c.Store != "" {
		return c.Store, nil
	}
	if os.Geteuid() == 0 {
		return "/var/lib/jobcoach/jobcoach.db", nil
	}
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", errors.New("there is no home folder to keep the store in; set store in the settings")
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "jobcoach", "jobcoach.db"), nil
}
