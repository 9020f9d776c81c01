package doctor

import (
	"context"
	"fmt"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/site"
	"jobcoach/internal/submit/wrapper"
)

const (
	siteCheck    check.Check = "site file"
	wrapperCheck check.Check = "wrapper"
)

// siteFile looks for limits that have gone stale, since the linter would call good jobs wrong.
func (d *Doctor) siteFile(ctx context.Context) check.Finding {
	path := d.Settings.Lint.Site
	if path == "" {
		return siteCheck.Skips("lint.site is not set, so the limits come from the scheduler")
	}
	renew := "renew its limits from the output of jobcoach site, or remove lint.site to follow the scheduler"
	written, err := site.Load(path)
	if err != nil {
		return siteCheck.Fails(err, renew)
	}
	if d.Dialect == "" || len(written.Limits.Queues) == 0 {
		return siteCheck.Passes("%s can be read", path)
	}
	now, err := d.Cluster.Limits(ctx)
	switch {
	case err != nil:
		return siteCheck.Passes("%s can be read", path)
	case (site.Limits{Queues: now.Queues}).YAML() != (site.Limits{Queues: written.Limits.Queues}).YAML():
		return siteCheck.Warns(path+" and the scheduler differ on the queues", renew)
	}
	return siteCheck.Passes("%s has the scheduler's queues", path)
}

func (d *Doctor) wrapper(context.Context) check.Finding {
	if d.Dialect == "" {
		return wrapperCheck.Skips("there is no scheduler to stand in for")
	}
	if d.Served != nil {
		return wrapperCheck.Skips("it depends on a user's PATH; run jobcoach doctor on a login node")
	}
	command := d.Dialect.Command()
	switch place, err := wrapper.PlaceOf(d.Settings.Wrapper, command); {
	case err != nil:
		return wrapperCheck.Fails(err, "put the scheduler's commands on PATH, or set wrapper."+command)
	case place.Ours == "":
		return wrapperCheck.Warns(fmt.Sprintf("%s is %s, so scripts are not checked at submission", command, place.Real),
			"to have them checked, run jobcoach install DIR, with a folder before it on PATH. The package has such a folder "+
				"under /usr/lib/jobcoach/bin; /usr/share/jobcoach/profile.sh says how to give it to everyone")
	case !place.IsFirst:
		return wrapperCheck.Warns(fmt.Sprintf("another %s comes before %s on PATH", command, place.Ours), "move the link's folder to the front of PATH")
	default:
		return wrapperCheck.Passes("%s checks each script, and then runs %s", place.Ours, place.Real)
	}
}
