package cli

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"jobcoach/internal/config"
	"jobcoach/internal/config/load"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/wrapper"
	"jobcoach/lint"
)

// asSubmission picks out the wrapper's command line before cobra sees it: every
// argument after the command belongs to the scheduler.
func asSubmission(args []string) (command, configFile string, rest []string, ok bool) {
	if len(args) > 1 && args[0] == "--config" {
		configFile = args[1]
		args = args[2:]
	} else if len(args) > 0 && strings.HasPrefix(args[0], "--config=") {
		configFile = strings.TrimPrefix(args[0], "--config=")
		args = args[1:]
	}
	if len(args) == 0 || args[0] != "sbatch" && args[0] != "qsub" {
		return "", "", nil, false
	}
	return args[0], configFile, args[1:], true
}

func wrap(command, configFile string, args []string) int {
	read := sync.OnceValues(func() (config.Config, error) { return load.ForWrapper(configFile) })
	loadConfig := func() (config.Wrapper, error) {
		settings, broken := read()
		return settings.Wrapper, broken
	}
	return wrapper.Submit(command, args, loadConfig, func() wrapper.Settings {
		settings, _ := read()
		l := linter{settings: settings, command: command, refresh: refreshInBackground}
		broken := l.loadSite(settings.Lint.Site)
		s := wrapper.Settings{Wrapper: settings.Wrapper, Reject: config.Strings(settings.Lint.Reject), Dialect: directive.Slurm, Broken: broken}
		s.Plugins = l.site.Additions.Options
		if command == "qsub" {
			s.Dialect = cmp.Or(l.installed(), directive.PBS)
		}
		s.Check = func(path string, source []byte, opts lint.Options) (lint.Report, error) {
			return lint.Check(path, source, l.complete(opts))
		}
		if on := settings.Wrapper.History; on == nil || *on {
			s.Recall = func(path string, source []byte, opts lint.Options) string {
				return l.recall(s.Dialect, path, source, l.complete(opts))
			}
		}
		return s
	})
}

// submitCommand is for the help; asSubmission takes every proper call.
func submitCommand(name string) *cobra.Command {
	return &cobra.Command{
		Use:   name + " [ARGS...]",
		Short: "Check a script, then submit it with the real " + name,
		Long: "Check a script, print any findings on stderr, and hand everything to the real " + name + ".\n" +
			"A link of that name does the same. Unless the site chooses otherwise, the job is submitted whatever is found.",
		DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("only --config may come before " + name + "; nothing was submitted")
		},
	}
}
