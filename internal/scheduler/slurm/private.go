package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"jobcoach/internal/scheduler"
)

var _ scheduler.Private = (*Cluster)(nil)

// Under PrivateData, Slurm leaves out other users' jobs as if there were none, and
// refuses questions on nodes and partitions.

// HidesJobs is true if either the controller or accounting does.
func (c *Cluster) HidesJobs(ctx context.Context) bool {
	return c.hidesQueue(ctx) || c.hides(ctx, c.accountingConfig(ctx), "jobs")
}

func (c *Cluster) hidesQueue(ctx context.Context) bool {
	config, _ := c.config(ctx)
	return c.hides(ctx, config, "jobs")
}

// hides takes the settings of slurm.conf or of slurmdbd.conf.
func (c *Cluster) hides(ctx context.Context, config record, what string) bool {
	return strings.Contains(config["PrivateData"], what) && !c.isPrivileged(ctx, config)
}

// isPrivileged is true for root, SlurmUser, operators and administrators.
func (c *Cluster) isPrivileged(ctx context.Context, config record) bool {
	uid := c.uid()
	if uid == 0 || strings.HasSuffix(config["SlurmUser"], "("+strconv.Itoa(uid)+")") {
		return true
	}
	me, err := c.run(ctx, "id", []string{"-un"})
	name := strings.TrimSpace(me.Stdout)
	if err != nil || name == "" {
		return false
	}
	rows := c.listed(ctx, []string{"User", "AdminLevel"}, "user", "names="+name)
	return len(rows) == 1 && (rows[0]["AdminLevel"] == "Operator" || rows[0]["AdminLevel"] == "Administrator")
}

func (c *Cluster) uid() int {
	if c.asUID != 0 {
		return c.asUID
	}
	return os.Getuid()
}

// errPrivate stands for a refusal that is the site's choice, and no fault.
var errPrivate = errors.New("this site shows them only to its admins (PrivateData in slurm.conf)")

// explainRefusal names the setting behind Slurm's "Access/permission denied".
func explainRefusal(err error) error {
	if err == nil || !strings.Contains(err.Error(), "Access/permission denied") {
		return err
	}
	for _, what := range []string{"partition", "node"} {
		if strings.Contains(err.Error(), "slurm_load_"+what) {
			return fmt.Errorf("the %ss cannot be read: %w", what, errPrivate)
		}
	}
	return err
}

// unlessPrivate drops that error, for an answer that can do without.
func unlessPrivate(err error) error {
	if errors.Is(err, errPrivate) {
		return nil
	}
	return err
}

// showsEveryJob is false in doubt, as when the time for the question has run out.
func (c *Cluster) showsEveryJob(ctx context.Context) bool {
	return !c.HidesJobs(ctx) && ctx.Err() == nil
}
