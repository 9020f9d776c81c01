// Package load finds, reads and checks the settings file, and writes a first one.
package load

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jobcoach/internal/config"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

const systemFile = "/etc/jobcoach/config.yaml"

var knownRule = yamlfile.CheckOf(func(id *config.RuleID) error {
	_, err := lint.Explain(string(*id))
	return err
})

// Settings reads the named file, else that of JOBCOACH_CONFIG, else the user's,
// else the system's. Only a file that was named has to exist. The checks are
// those that need a package which a submission does not link.
func Settings(named string, checks ...yamlfile.Check) (config.Config, error) {
	c := config.Config{Path: FindFile(named)}
	if c.Path == "" {
		return c, nil
	}
	if err := yamlfile.Load(c.Path, &c, append(checks, knownRule)...); err != nil {
		return config.Config{}, err
	}
	if url := &c.Mail.URL; url.Scheme == "file" || strings.Contains(url.Path, "/") {
		url.Path = yamlfile.Beside(c.Path, url.Path)
	}
	c.Mail.LinksPages = c.Mail.MonitorURL == ""
	c.Mail.MonitorURL = cmp.Or(c.Mail.MonitorURL, c.Server.URL)
	return c, nil
}

var wrapperSections = []string{"scheduler", "wrapper", "lint"}

// ForWrapper reads the sections that a submission needs, and skips the others where they are long.
// A mistake costs only the setting that has it: the settings can be used even beside an error.
func ForWrapper(named string) (config.Config, error) {
	c := config.Config{Path: FindFile(named)}
	if c.Path == "" {
		return c, nil
	}
	source, err := text.ReadFile(c.Path, yamlfile.MaxSalvagedSize)
	if err != nil {
		return config.Config{}, err
	}
	trimmed := yamlfile.Trim(source, wrapperSections)
	if len(trimmed) > yamlfile.MaxSize {
		err = fmt.Errorf("%s: the file is larger than the limit of %d KiB", c.Path, yamlfile.MaxSize>>10)
	} else if err = yamlfile.Parse(c.Path, trimmed, &c, knownRule); err == nil {
		return c, nil
	}
	c = config.Config{Path: c.Path}
	damaged := yamlfile.Salvage(c.Path, trimmed, &c, wrapperSections, knownRule)
	if slices.Contains(damaged, "scheduler") {
		c.Scheduler = ""
	}
	// Half of this section could reject a job that the whole would let through.
	if slices.Contains(damaged, "lint") {
		c.Lint = config.Lint{}
	}
	return c, err
}

// FindFile returns the file that Settings reads, or "" if there is none.
func FindFile(named string) string {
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
