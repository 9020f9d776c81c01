package site

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Signature is a line by which a site's logs show why a job failed.
type Signature struct {
	// Pattern is a regular expression for one line.
	Pattern string    `yaml:"pattern"`
	Cause   job.Cause `yaml:"cause"`
	// Fix tells the job's owner what to do.
	Fix string `yaml:"fix"`
	// Harmless says that the line is never a cause, however it looks.
	Harmless bool `yaml:"harmless"`
}

// Check implements yamlfile.Checker.
func (s *Signature) Check() error {
	const maxLength = 1000
	if len(s.Pattern) > maxLength || len(s.Fix) > maxLength {
		return fmt.Errorf("a pattern and a fix may each have %d bytes", maxLength)
	}
	pattern, err := regexp.Compile(s.Pattern)
	switch {
	case err != nil:
		return fmt.Errorf("its pattern is not a regular expression: %w", err)
	case pattern.MatchString(""):
		return errors.New("its pattern matches even an empty line; give words of the message, such as 'License checkout failed'")
	case s.Harmless && s.Cause != "":
		return errors.New("give a cause, or harmless: true, but not both")
	case s.Harmless || slices.Contains(job.Causes, s.Cause):
		return nil
	}
	var names []string
	for _, cause := range job.Causes {
		names = append(names, string(cause))
	}
	if near, ok := text.Nearest(string(s.Cause), names); ok {
		return fmt.Errorf("there is no cause %q; did you mean %s?", s.Cause, near)
	}
	return fmt.Errorf("its cause is %q; use one such as disk_full or exception, or harmless: true", text.Clip(string(s.Cause), 40))
}
