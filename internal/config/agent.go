package config

import (
	"errors"
	"fmt"
	"time"

	"jobcoach/internal/text"
)

// Agent is the agent section of the settings.
type Agent struct {
	Interval time.Duration `yaml:"interval"`
	// TokenFile holds the secret that agents and server share.
	TokenFile string `yaml:"token_file" path:"true"`
	Disk      string `yaml:"disk" path:"true"`
}

// Check refuses an interval that is too short to measure, or so long that the
// agent would count as silent.
func (c *Agent) Check() error {
	if c.Interval != 0 && (c.Interval < 500*time.Millisecond || c.Interval > 5*time.Minute) {
		return errors.New("interval must be between 500ms and 5m")
	}
	return nil
}

// Token reads the shared secret.
func (c *Agent) Token() (string, error) {
	if c.TokenFile == "" {
		return "", errors.New("set agent.token_file to a file that holds a secret, the same for agents and server")
	}
	token, err := text.ReadToken(c.TokenFile)
	if err != nil {
		return "", fmt.Errorf("agent.token_file: %w", err)
	}
	return token, nil
}
