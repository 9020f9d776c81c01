package slurm

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

var _ scheduler.Outlook = (*Cluster)(nil)

var shareFields = []string{"Account", "User", "Partition", "FairShare"}

// FairShare reads only the user's own rows, which PrivateData=usage does not hide from them.
func (c *Cluster) FairShare(ctx context.Context, user string) (scheduler.FairShare, error) {
	config, err := c.config(ctx)
	share := scheduler.FairShare{Weight: float64(number(config["PriorityWeightFairShare"])), HalfLife: duration(config["PriorityDecayHalfLife"]).Value}
	if err != nil || config["PriorityType"] != "priority/multifactor" || share.Weight == 0 {
		return scheduler.FairShare{}, err
	}
	for _, factor := range []string{"Age", "Assoc", "FairShare", "JobSize", "Partition", "QOS"} {
		share.AllWeights += float64(number(config["PriorityWeight"+factor]))
	}
	out, err := c.run(ctx, "sshare", []string{"--noheader", "--parsable", "--Users", "--users=" + user, "--format=" + strings.Join(shareFields, ",")})
	rows, problems := records("sshare", out.Stdout, "|", shareFields)
	for _, row := range rows {
		if factor, err := strconv.ParseFloat(row["FairShare"], 64); err == nil && row["User"] == user {
			share.Accounts = append(share.Accounts, scheduler.AccountShare{Account: strings.TrimSpace(row["Account"]), Queue: row["Partition"], Factor: factor})
		}
	}
	return share, errors.Join(append(problems, err)...)
}

// Maintenance heeds PrivateData also as root, since the answer may be for a user.
func (c *Cluster) Maintenance(ctx context.Context) ([]scheduler.Reservation, error) {
	config, err := c.config(ctx)
	if err != nil {
		return nil, err
	}
	if !isShown(config, "reservations") {
		return nil, scheduler.ErrNotShown
	}
	shown, err := c.show(ctx, "reservation")
	var planned []scheduler.Reservation
	for _, row := range shown {
		for _, r := range reservations([]record{row}, job.Job{}, member{}, nil) {
			if strings.Contains(row["Flags"], "ALL_NODES") {
				r.Nodes = nil
			}
			if r.Maintenance && r.End.After(time.Now()) {
				planned = append(planned, r)
			}
		}
	}
	slices.SortFunc(planned, func(a, b scheduler.Reservation) int { return a.Start.Compare(b.Start) })
	return planned, err
}
