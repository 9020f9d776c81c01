// Command jobcoach-submit is the wrapper of sbatch and qsub alone. It is a fraction of
// jobcoach's size, and so starts sooner.
package main

import (
	"fmt"
	"os"

	"jobcoach/internal/submit"
)

func main() {
	call, isSubmission := submit.Parse(os.Args)
	if !isSubmission {
		fmt.Fprintln(os.Stderr, "usage: jobcoach-submit [--config FILE] sbatch|qsub [ARGS...], or a link of either name; jobcoach has the other commands")
		os.Exit(2)
	}
	os.Exit(call.Run(submit.FindJobcoach))
}
