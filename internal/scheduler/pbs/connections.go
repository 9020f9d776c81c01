package pbs

import (
	"context"
	"fmt"

	"golang.org/x/time/rate"

	"jobcoach/internal/proc"
)

// Each connection to the server holds one of the machine's 500 or so privileged ports for a
// minute, and when they run out everyone's qsub waits. This lets one process take at most 180.
const (
	commandsAtOnce    = 60
	commandsPerSecond = 2
)

// commandLimit is shared by all of a process's clusters, as the ports are.
var commandLimit = rate.NewLimiter(commandsPerSecond, commandsAtOnce)

// rateLimited makes commands that connect to the server wait for their turn.
func rateLimited(limit *rate.Limiter, run proc.Runner) proc.Runner {
	return func(ctx context.Context, c proc.Command) (proc.Output, error) {
		if c.Name == "printjob" || c.Name == "id" {
			return run(ctx, c)
		}
		if err := limit.Wait(ctx); err != nil {
			return proc.Output{}, fmt.Errorf("%s was not run, to leave ports for others' commands: %w", c.Name, err)
		}
		return run(ctx, c)
	}
}
