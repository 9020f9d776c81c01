package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/proc"
)

const exemptionsCheck check.Check = "exemptions"

// exemptions looks for misspelt names, which the settings alone cannot show.
func (d *Doctor) exemptions(ctx context.Context) []check.Finding {
	exempt := d.Settings.Monitor.Exempt
	if len(exempt.Users)+len(exempt.Queues) == 0 {
		return nil
	}
	var unknown []string
	for _, name := range unknownUsers(ctx, exempt.Users) {
		unknown = append(unknown, "user "+name)
	}
	for _, name := range d.unknownQueues(ctx, exempt.Queues) {
		unknown = append(unknown, "queue "+name)
	}
	if len(unknown) > 0 {
		problem := fmt.Sprintf("there is no %s, so that exempts nobody", strings.Join(unknown, ", no "))
		return []check.Finding{exemptionsCheck.Fails(problem, "correct or remove the name in monitor.exempt")}
	}
	return []check.Finding{exemptionsCheck.Passes("no exempt user or queue is known to be missing")}
}

// unknownUsers asks getent, since a static program cannot ask LDAP. It returns none if that fails.
func unknownUsers(ctx context.Context, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	// getent fails if any name is unknown, so root's entry shows that it has worked.
	args := append([]string{"passwd", "--", "root"}, names...)
	out, _ := proc.Run(ctx, proc.Command{Name: "getent", Args: args, Timeout: 10 * time.Second})
	var known []string
	for line := range strings.Lines(out.Stdout) {
		name, _, _ := strings.Cut(line, ":")
		known = append(known, name)
	}
	if len(known) == 0 {
		return nil
	}
	return missingFrom(known, names)
}

func (d *Doctor) unknownQueues(ctx context.Context, names []string) []string {
	if d.Dialect == "" || len(names) == 0 {
		return nil
	}
	limits, err := d.Cluster.Limits(ctx)
	if err != nil || len(limits.Queues) == 0 {
		return nil
	}
	return missingFrom(slices.Collect(maps.Keys(limits.Queues)), names)
}

func missingFrom(known, names []string) (missing []string) {
	for _, name := range names {
		if !slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(name, other) }) {
			missing = append(missing, name)
		}
	}
	return missing
}
