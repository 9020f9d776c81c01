// Package submit is the check at submission. It links nothing that a submission does not need.
package submit

import (
	"cmp"
	"path/filepath"
	"strings"
	"sync"

	"jobcoach/internal/config"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/checked"
	"jobcoach/internal/submit/wrapper"
	"jobcoach/lint"
)

// Call is a command line for sbatch or qsub.
type Call struct {
	command, configFile string
	args                []string
}

func isSubmitCommand(name string) bool { return name == "sbatch" || name == "qsub" }

// Parse finds the command in the name of a link, or in the first argument after any --config.
// Every argument after it belongs to the scheduler.
func Parse(argv []string) (c Call, isSubmission bool) {
	args := argv[1:]
	if name := filepath.Base(argv[0]); isSubmitCommand(name) {
		return Call{command: name, args: args}, true
	}
	if len(args) > 1 && args[0] == "--config" {
		c.configFile = args[1]
		args = args[2:]
	} else if len(args) > 0 && strings.HasPrefix(args[0], "--config=") {
		c.configFile = strings.TrimPrefix(args[0], "--config=")
		args = args[1:]
	}
	if len(args) == 0 || !isSubmitCommand(args[0]) {
		return Call{}, false
	}
	c.command, c.args = args[0], args[1:]
	return c, true
}

// Run checks the script and hands it to the real command. It returns the exit status, unless that took its place.
func (c Call) Run(find Finder) int {
	read := sync.OnceValues(func() (config.Config, error) { return LoadSettings(c.configFile) })
	loadConfig := func() (config.Wrapper, error) {
		settings, broken := read()
		return settings.Wrapper, broken
	}
	return wrapper.Submit(c.command, c.args, loadConfig, func() wrapper.Settings {
		settings, _ := read()
		return checkOf(c.command, settings, find)
	})
}

// OwnCheck is the wrapper's check, for a plug-in that runs as the user. It leaves mistakes in the settings to doctor.
func OwnCheck(configFile, command string) wrapper.Settings {
	settings, _ := LoadSettings(configFile)
	return checkOf(command, settings, FindJobcoach)
}

// checkOf is the check of a user's own submission, which sees this machine's files and the user's caches.
func checkOf(command string, settings config.Config, find Finder) wrapper.Settings {
	l := Linter{Settings: settings, command: command, Refresh: find.refreshLimits}
	broken := l.LoadOwnSite()
	s := wrapper.Settings{Wrapper: settings.Wrapper, Reject: config.Strings(settings.Lint.Reject), Dialect: directive.Slurm, Broken: broken}
	s.Plugins = l.Site.Additions.Options
	if command == "qsub" {
		s.Dialect = cmp.Or(l.installed(), directive.PBS)
	}
	s.Check = func(path string, source []byte, opts lint.Options) (lint.Report, error) {
		return lint.Check(path, source, l.Complete(opts))
	}
	s.Note = func(source []byte) {
		_ = checked.Note(string(source)) // Without it an error is also mailed.
	}
	if on := settings.Wrapper.History; on == nil || *on {
		s.Recall = func(path string, source []byte, opts lint.Options) string {
			return l.recall(find, s.Dialect, path, source, l.Complete(opts))
		}
	}
	return s
}
