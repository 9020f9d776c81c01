package slurm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

var _ scheduler.Accountant = (*Cluster)(nil)

// Accounts asks slurmdbd.
func (c *Cluster) Accounts(ctx context.Context) (scheduler.Accounts, error) {
	all := scheduler.Accounts{Parents: map[string]map[string]string{}, Coordinators: map[string][]string{}}
	config, err := c.config(ctx)
	if err != nil {
		return all, err
	}
	all.Own = config["ClusterName"]
	all.IsOperator = c.isPrivileged(ctx, config)
	associations, err := c.listedOrError(ctx, []string{"Cluster", "Account", "User", "ParentName"}, "assoc")
	if err != nil {
		return all, err
	}
	for _, row := range associations {
		if all.Parents[row["Cluster"]] == nil {
			all.Parents[row["Cluster"]] = map[string]string{}
		}
		if row["User"] == "" {
			all.Parents[row["Cluster"]][row["Account"]] = row["ParentName"]
		}
	}
	accounts, err := c.listedOrError(ctx, []string{"Account", "Coordinators"}, "account", "withcoord")
	// Under PrivateData=accounts, this is the answer to someone who coordinates none.
	if err != nil && strings.Contains(err.Error(), "Access/permission denied") {
		return all, fmt.Errorf("listing accounts: %w", fs.ErrPermission)
	}
	for _, row := range accounts {
		all.Coordinators[row["Account"]] = strings.FieldsFunc(row["Coordinators"], func(r rune) bool { return r == ',' })
	}
	return all, err
}

func (c *Cluster) listedOrError(ctx context.Context, fields []string, what ...string) ([]record, error) {
	out, err := c.run(ctx, "sacctmgr", slices.Concat([]string{"--noheader", "--parsable", "show"}, what, []string{"format=" + strings.Join(fields, ",")}))
	rows, problems := records("sacctmgr", out.Stdout, "|", fields)
	return rows, errors.Join(append(problems, err)...)
}

// Allocations reads the controller's counts, which are the ones that it enforces. They are decayed, and have each QOS's usage factor.
func (c *Cluster) Allocations(ctx context.Context, q scheduler.AllocationQuery) ([]job.Allocation, error) {
	config, _ := c.config(ctx)
	// Under priority/basic, use is never counted. A controller that is down leaves it unknown.
	if !strings.HasSuffix(config["PriorityType"], "multifactor") {
		return nil, nil
	}
	ownOnly := q.IsForOthers && strings.Contains(config["PrivateData"], "usage")
	rows, err := c.associationsOf(ctx, q, ownOnly)
	if err != nil {
		return nil, fmt.Errorf("reading allocations: %w", err)
	}
	fading := job.Allocation{HalfLife: duration(config["PriorityDecayHalfLife"]).Value}
	if reset := strings.ToLower(config["PriorityUsageResetPeriod"]); strings.HasSuffix(reset, "ly") {
		fading.Reset = reset
	}
	var all []job.Allocation
	for _, row := range rows {
		holder := fading
		holder.Account, holder.User, holder.Queue = row["Account"], withoutID(row["UserName"]), row["Partition"]
		// Slurm does not enforce a limit on the top account.
		if holder.Account != "root" || holder.User != "" {
			all = append(all, allocationsIn(row, holder)...)
		}
	}
	if ownOnly || len(q.QOS) == 0 {
		return all, nil
	}
	ofQOS, err := c.qosAllocations(ctx, q.QOS, fading)
	return append(all, ofQOS...), err
}

// associationsOf returns a user's associations or an account's, and then those above. It asks by
// name, since a large site's whole list has many megabytes.
func (c *Cluster) associationsOf(ctx context.Context, q scheduler.AllocationQuery, ownOnly bool) (found []record, _ error) {
	wanted := []string{q.Account}
	if q.User != "" {
		rows, err := c.show(ctx, "assoc_mgr", "flags=assoc", "users="+q.User)
		found = slices.DeleteFunc(rows, func(row record) bool { return row["Account"] == "" || withoutID(row["UserName"]) != q.User })
		if err != nil || ownOnly {
			return found, err
		}
		wanted = nil
		for _, row := range found {
			wanted = append(wanted, row["Account"])
		}
	}
	isSeen := map[string]bool{"": true, "root": true}
	for {
		wanted = slices.DeleteFunc(wanted, func(account string) bool { return isSeen[account] })
		if len(wanted) == 0 {
			return found, nil
		}
		rows, err := c.show(ctx, "assoc_mgr", "flags=assoc", "accounts="+strings.Join(wanted, ","))
		if err != nil {
			return nil, err
		}
		var parents []string
		for _, row := range rows {
			if row["UserName"] == "" && slices.Contains(wanted, row["Account"]) {
				found = append(found, row)
				parents = append(parents, withoutID(row["ParentAccount"]))
			}
		}
		for _, account := range wanted {
			isSeen[account] = true
		}
		if ownOnly {
			return found, nil
		}
		wanted = parents
	}
}

func (c *Cluster) qosAllocations(ctx context.Context, names []string, fading job.Allocation) (all []job.Allocation, _ error) {
	rows, err := c.show(ctx, "assoc_mgr", "flags=qos", "qos="+strings.Join(names, ","))
	if err != nil {
		return nil, fmt.Errorf("reading allocations: %w", err)
	}
	for _, row := range rows {
		holder := fading
		holder.QOS = withoutID(row["QOS"])
		if slices.Contains(names, holder.QOS) {
			all = append(all, allocationsIn(row, holder)...)
		}
	}
	if len(all) == 0 {
		return nil, nil
	}
	for _, row := range c.listed(ctx, []string{"Name", "Flags"}, "qos") {
		for i := range all {
			if all[i].QOS == row["Name"] && strings.Contains(row["Flags"], "NoDecay") {
				all[i].HalfLife, all[i].Reset = 0, ""
			}
		}
	}
	return all, nil
}

// allocationsIn reads a list such as cpu=6000(120),mem=N(4096), which is in minutes.
func allocationsIn(row record, holder job.Allocation) (all []job.Allocation) {
	for entry := range strings.SplitSeq(row["GrpTRESMins"], ",") {
		resource, value, _ := strings.Cut(entry, "=")
		written, rest, _ := strings.Cut(value, "(")
		limit, limitErr := strconv.ParseUint(written, 10, 63)
		used, usedErr := strconv.ParseUint(strings.TrimSuffix(rest, ")"), 10, 63)
		if limitErr != nil || usedErr != nil {
			continue
		}
		perHour := 60.0
		if resource == "mem" {
			perHour *= float64(job.GiB / job.MiB)
		}
		a := holder
		a.Resource = resource
		a.LimitHours, a.UsedHours = float64(limit)/perHour, float64(used)/perHour
		a.LeftHours = float64(limit-min(used, limit)) / perHour
		all = append(all, a)
	}
	return all
}
