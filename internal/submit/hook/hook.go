// Package hook is the check behind the scheduler's own plug-ins, which are in deploy/slurm and deploy/pbs.
package hook

import (
	"errors"
	"os"
)

// Call is a plug-in's command line: [--config FILE] hook NAME ARGS...
type Call struct {
	configFile, name string
	args             []string
}

// Parse takes the arguments after the program's name.
func Parse(args []string) (c Call, isHook bool) {
	if len(args) > 1 && args[0] == "--config" {
		c.configFile = args[1]
		args = args[2:]
	}
	if len(args) < 2 || args[0] != "hook" {
		return Call{}, false
	}
	c.name, c.args = args[1], args[2:]
	return c, true
}

// Run returns the exit status. At an error the plug-in lets the job through.
func (c Call) Run() (status int, _ error) {
	switch {
	case c.name == "cli-filter" && len(c.args) == 3:
		return c.cliFilter(c.args[0], c.args[1], c.args[2])
	case c.name == "job-submit" && len(c.args) == 0:
		return 0, c.answer(os.Stdout, "sbatch", func(g gate) (string, error) { return g.jobSubmit(os.Stdin) })
	case c.name == "queuejob" && len(c.args) > 0:
		return 0, c.answer(os.Stdout, "qsub", func(g gate) (string, error) { return g.queueJob(c.args[0], c.args[1:]), nil })
	}
	return 0, errors.New("this release has no such hook; install the plug-in that came with it")
}
