package pbs

import (
	"context"
	"errors"
	"strings"

	"jobcoach/internal/job"
)

// Name is the server's, as the ids of its jobs have it.
func (c *Cluster) Name(ctx context.Context) (string, error) {
	out, err := c.run(ctx, "qstat", "-B", "-f")
	if err != nil {
		return "", err
	}
	servers := blocks(out.Stdout, "Server:")
	if len(servers) == 0 {
		return "", errors.New("qstat -B -f names no server")
	}
	name, _, _ := strings.Cut(servers[0].heading, ":")
	// Torque can put an alias in the server's place.
	settings := servers[0].attributes
	if alias := settings["job_suffix_alias"]; alias != "" && strings.EqualFold(settings["display_job_server_suffix"], "false") {
		name = alias
	}
	return job.ShortID(name), nil
}
