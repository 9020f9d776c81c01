package slurm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/site"
)

var associationFields = strings.Fields("Account User ParentName GrpTRESRunMins DefaultQOS GrpTRES Partition QOS")

func runningCoreHours(row record) float64 {
	return float64(number(tres(row["GrpTRESRunMins"]).get("cpu"))) / 60
}

func amountsOf(list string) site.Amounts {
	t := tres(list)
	return site.Amounts{Cores: amount(t.get("cpu")), Mem: size(t.get("mem"), job.MiB), GPUs: amount(t.get("gres/gpu")), Nodes: amount(t.get("node"))}
}

// addAssociations adds the accounts and the users that meet some limit.
func (c *Cluster) addAssociations(ctx context.Context, cluster string, limits *site.Limits) {
	rows := c.listed(ctx, associationFields, "assoc", "cluster="+cluster)
	limits.Accounts = limitedAccounts(rows)
	users := usersOf(rows)
	maps.DeleteFunc(users, func(_ string, u site.User) bool { return !meetsLimits(u, *limits) })
	if len(users) == 0 {
		return
	}
	for _, row := range c.listed(ctx, []string{"User", "DefaultAccount"}, "user") {
		// With several clusters, the default that is shown may be another's.
		if u := users[row["User"]]; len(u.Accounts) > 1 && slices.Contains(slices.Collect(maps.Keys(u.Accounts)), row["DefaultAccount"]) {
			u.Account = row["DefaultAccount"]
			users[row["User"]] = u
		}
	}
	limits.Users = users
}

func limitedAccounts(rows []record) map[string]site.Account {
	all := map[string]site.Account{}
	mixed := map[string]bool{}
	for _, row := range rows {
		account := row["Account"]
		a, seen := all[account]
		mixed[account] = mixed[account] || seen && a.DefaultQOS != row["DefaultQOS"]
		a.DefaultQOS = row["DefaultQOS"]
		if mixed[account] {
			a.DefaultQOS = ""
		}
		if row["User"] == "" {
			a.Parent = row["ParentName"]
			a.RunningCoreHours = runningCoreHours(row)
			a.Together = amountsOf(row["GrpTRES"])
		}
		all[account] = a
	}
	limited := maps.Clone(all)
	maps.DeleteFunc(limited, func(account string, _ site.Account) bool {
		tree := site.Limits{Accounts: all}
		_, isCapped := tree.AccountCap(account)
		return !isCapped && !slices.ContainsFunc(tree.SharedLimits("", account, "", ""), func(s site.Shared) bool { return !s.IsZero() })
	})
	for account, a := range limited {
		if _, matters := limited[a.Parent]; !matters {
			a.Parent = ""
			limited[account] = a
		}
	}
	return limited
}

// usersOf leaves an account's own limits and QOS open where the user has other ones in some partition.
func usersOf(rows []record) map[string]site.User {
	users := map[string]site.User{}
	for _, row := range rows {
		if row["User"] == "" {
			continue
		}
		u := users[row["User"]]
		if u.Accounts == nil {
			u.Accounts = map[string]site.Association{}
		}
		own := site.Association{DefaultQOS: defaultQOS(row), RunningCoreHours: runningCoreHours(row), Together: amountsOf(row["GrpTRES"])}
		if other, isListed := u.Accounts[row["Account"]]; isListed && other != own {
			own = site.Association{}
		}
		u.Accounts[row["Account"]] = own
		u.Account = row["Account"]
		if len(u.Accounts) > 1 {
			u.Account = ""
		}
		users[row["User"]] = u
	}
	return users
}

// defaultQOS is, as in Slurm, the one that is set, or else the only one, or else normal.
func defaultQOS(row record) string {
	if allowed := row["QOS"]; !strings.Contains(allowed, ",") {
		return cmp.Or(row["DefaultQOS"], allowed)
	}
	return cmp.Or(row["DefaultQOS"], "normal")
}

func meetsLimits(u site.User, limits site.Limits) bool {
	for account, own := range u.Accounts {
		_, isLimited := limits.Accounts[account]
		if isLimited || own != (site.Association{DefaultQOS: own.DefaultQOS}) || limits.QOS[own.DefaultQOS] != (site.QOS{}) {
			return true
		}
	}
	return false
}
