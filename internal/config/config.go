// Package config is the settings as plain data. Package load reads them.
package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
)

// Config is all settings. Its zero value is the defaults.
type Config struct {
	// Path is the file that was read, or "".
	Path string

	Scheduler directive.Dialect `yaml:"scheduler"`
	// Cluster replaces the name that the scheduler gives.
	Cluster    ClusterName `yaml:"cluster"`
	Store      string      `yaml:"store" path:"true"`
	Monitor    Monitor     `yaml:"monitor"`
	Mail       Mail        `yaml:"mail"`
	Lint       Lint        `yaml:"lint"`
	Wrapper    Wrapper     `yaml:"wrapper"`
	Predict    Predict     `yaml:"predict"`
	Server     Server      `yaml:"server"`
	Agent      Agent       `yaml:"agent"`
	Prometheus Prometheus  `yaml:"prometheus"`
	LLM        LLM         `yaml:"llm"`

	Accounts map[string]Account `yaml:"accounts" name:"account"`
	Prices   Prices             `yaml:"prices"`
}

// Check refuses an exemption that the scheduler rules out.
func (c *Config) Check() error {
	isPBS := c.Scheduler != "" && c.Scheduler != directive.Slurm
	if isPBS && len(c.Monitor.Exempt.QOS) > 0 {
		return fmt.Errorf("monitor.exempt.qos can match no job, since %s has no QOS; exempt a queue instead", c.Scheduler.Title())
	}
	return nil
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

// ClusterName is checked as it is read.
type ClusterName string

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *ClusterName) UnmarshalText(written []byte) error {
	*n = ClusterName(written)
	if *n == "all" {
		return errors.New("all stands for every cluster; choose another name")
	}
	return job.CheckClusterName(string(written))
}
