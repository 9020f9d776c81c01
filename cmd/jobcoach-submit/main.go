// Command jobcoach-submit is the check at submission alone. It is a fraction of
// jobcoach's size, and so starts sooner.
package main

import (
	"fmt"
	"os"

	"jobcoach/internal/submit"
	"jobcoach/internal/submit/hook"
	"jobcoach/internal/submit/install"
)

const usage = "usage: jobcoach-submit [--config FILE] sbatch|qsub [ARGS...], or a link of either name; jobcoach has the other commands"

func main() {
	if call, isSubmission := submit.Parse(os.Args); isSubmission {
		os.Exit(call.Run(submit.FindJobcoach))
	}
	if call, isHook := hook.Parse(os.Args[1:]); isHook {
		status, err := call.Run()
		if err != nil {
			fail("jobcoach-submit: " + err.Error())
		}
		os.Exit(status)
	}
	if len(os.Args) != 3 || os.Args[1] != install.WrapperCommand {
		fail(usage)
	}
	if err := install.Wrapper(os.Args[2]); err != nil {
		fail("jobcoach-submit: " + err.Error())
	}
}

func fail(message string) {
	fmt.Fprintln(os.Stderr, message)
	os.Exit(2)
}
