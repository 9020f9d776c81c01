package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/history"
	"jobcoach/internal/text"
	"jobcoach/store"
)

var accountName = text.Pattern(`^[\pL\pN_][\pL\pN_.@+:-]{0,127}$`)

// accountView is one account, as far as a caller may see it.
type accountView struct {
	session Session
	name    string
	tree    scheduler.Accounts
	// treeErr says why the tree is empty on a scheduler that should have one.
	treeErr error
	// seesAll is true for an admin. verdicts remembers includes, which is asked of every job.
	seesAll  bool
	verdicts map[[2]string]bool
	// leftOut says that jobs under its name were met on a cluster where the caller does not lead it.
	leftOut bool
}

// viewAccount refuses a caller who leads the account on no cluster. It does not say whether the account exists.
func (s Session) viewAccount(ctx context.Context, name string) (*accountView, error) {
	v := &accountView{session: s, name: name, verdicts: map[[2]string]bool{}}
	if accountant, hasAccounts := s.Service.Live.(scheduler.Accountant); hasAccounts {
		limited, cancel := s.limit(ctx, 3*schedulerTimeout, false)
		defer cancel()
		tree, err := accountant.Accounts(limited)
		if err == nil {
			v.tree = tree
		} else if !errors.Is(err, exec.ErrNotFound) {
			v.treeErr = err
		}
	}
	// Slurm keeps names in lower case.
	if lower := strings.ToLower(name); v.exists(lower) {
		v.name = lower
	}
	v.seesAll = s.isAdmin() || s.readsEveryJob() || s.isCommand && v.tree.IsOperator
	clusters := append(slices.Collect(maps.Keys(v.tree.Parents)), v.tree.Own)
	switch {
	case slices.ContainsFunc(clusters, v.leadsOn):
		return v, nil
	case v.treeErr != nil && !errors.Is(v.treeErr, fs.ErrPermission):
		return nil, schedulerError(fmt.Errorf("the account's coordinators cannot be read: %w", v.treeErr))
	}
	return nil, kindError{ErrForbidden, fmt.Errorf("the report on account %s is for its coordinators, and for the leaders that the settings name; "+
		"jobcoach jobs --account %[1]s --totals adds up your own jobs in it", name)}
}

func (v *accountView) exists(name string) bool {
	for _, parents := range v.tree.Parents {
		if _, isListed := parents[name]; isListed {
			return true
		}
	}
	return false
}

// leadsOn takes a coordinator's word only for the clusters whose accounting knows the account: elsewhere the name may be another group's.
func (v *accountView) leadsOn(cluster string) bool {
	user := v.session.caller.User
	_, isKnownThere := v.tree.Parents[cluster][v.name]
	return v.seesAll || slices.ContainsFunc(v.tree.Lineage(cluster, v.name), func(account string) bool {
		return slices.Contains(v.session.Accounts[account].Leaders, user) || isKnownThere && slices.Contains(v.tree.Coordinators[account], user)
	})
}

// includes reports whether a job belongs in the caller's report.
func (v *accountView) includes(j *job.Job) bool {
	key := [2]string{j.Cluster, j.Account}
	verdict, isKnown := v.verdicts[key]
	if !isKnown {
		cluster := j.Cluster
		if slices.ContainsFunc(v.session.members, func(m member) bool { return m.isOwn && (m.takes(cluster) || m.Name == "") }) {
			cluster = v.tree.Own
		}
		isWithin := slices.Contains(v.tree.Lineage(cluster, j.Account), v.name)
		verdict = isWithin && v.leadsOn(cluster)
		v.leftOut = v.leftOut || isWithin && !verdict
		v.verdicts[key] = verdict
	}
	return verdict
}

// below returns the account, and those under it on any cluster.
func (v *accountView) below() []string {
	names := []string{v.name}
	for cluster, parents := range v.tree.Parents {
		for account := range parents {
			if slices.Contains(v.tree.Lineage(cluster, account), v.name) && !slices.Contains(names, account) {
				names = append(names, account)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Account returns the report on an account and those below it. With no period, it is of their last month with a job.
func (s Session) Account(ctx context.Context, name, written string) (report.Account, error) {
	if !accountName().MatchString(name) {
		return report.Account{}, invalid("%q is no account's name", text.Clip(name, 40))
	}
	s, err := s.resolve(ctx)
	if err != nil {
		return report.Account{}, err
	}
	view, err := s.viewAccount(ctx, name)
	if err != nil {
		return report.Account{}, err
	}
	if err := s.loadFile(ctx, s.caller.User); err != nil {
		return report.Account{}, err
	}
	period, err := periodOf(ctx, s.pastOfAll(), written, "")
	if err != nil {
		return report.Account{}, err
	}
	builder := report.NewPeriodBuilder(s.Thresholds(), period, time.Now(), nil)
	var used qosInUse
	var lastMonth time.Time
	err = s.visitAccount(ctx, view, period.Since(), func(user string, jobs []job.Job) error {
		jobs = slices.DeleteFunc(jobs, func(j job.Job) bool { return !view.includes(&j) })
		if len(jobs) == 0 {
			return ctx.Err()
		}
		builder.Add(user, jobs)
		used.add(jobs)
		last := slices.MaxFunc(jobs, func(a, b job.Job) int { return a.End.Compare(b.End) })
		if month := history.MonthOf(last); month.After(lastMonth) {
			lastMonth = month
		}
		return ctx.Err()
	})
	if err != nil {
		return report.Account{}, err
	}
	if lastMonth.IsZero() && len(view.tree.Parents) > 0 && !view.exists(view.name) {
		return report.Account{}, notFound("there is no account %s", name)
	}
	// Early in a month, other accounts have jobs before this one has.
	if written == "" && !lastMonth.IsZero() && lastMonth.Before(period.From) {
		return s.Account(ctx, name, lastMonth.Format("2006-01"))
	}
	r := builder.Account(view.name)
	r.OnCluster = s.reportedName()
	r.SubAccountsUnknown = view.treeErr != nil
	r.ClustersLeftOut = view.leftOut
	r.Allocations = s.allocations(ctx, scheduler.AllocationQuery{Account: view.name}, used)
	return r, nil
}

// visitAccount visits at least the account's jobs, by user. It asks the scheduler where no store is known to have them all.
func (s Session) visitAccount(ctx context.Context, v *accountView, since time.Time, visit func(string, []job.Job) error) error {
	last, err := history.LastMonth(ctx, s.pastOfAll(), "")
	if err != nil {
		return err
	}
	hasSharedStore := s.Local == nil || s.Local.StoreIsKeptUp || s.Local.UID == 0
	if s.Local == nil || s.Live == nil || hasSharedStore && !last.IsZero() {
		return s.pastOfAll().VisitJobs(ctx, store.JobQuery{Since: since}, visit)
	}
	jobs, err := gather(ctx, s, func(s Session) ([]job.Job, error) {
		if s.hidesOthers(ctx) && !v.isCoordinator() {
			return nil, kindError{ErrForbidden, errors.New(othersAreHidden + ", so this report needs the server, or a coordinator of the account")}
		}
		listing, err := s.ask(ctx, scheduler.Query{Accounts: v.below(), Since: since, Ended: true})
		if err != nil {
			return nil, schedulerError(err)
		}
		s.warn(errors.Join(append(listing.Problems, listing.NoHistory)...))
		return listing.Jobs, nil
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(jobs, func(a, b job.Job) int { return a.End.Compare(b.End) })
	byUser := map[string][]job.Job{}
	for _, j := range jobs {
		if store.IsStorable(j) {
			byUser[j.User] = append(byUser[j.User], j)
		}
	}
	for _, user := range slices.Sorted(maps.Keys(byUser)) {
		err = cmp.Or(err, visit(user, byUser[user]))
	}
	return err
}

func (v *accountView) isCoordinator() bool {
	return slices.ContainsFunc(v.tree.Lineage(v.tree.Own, v.name), func(account string) bool {
		return slices.Contains(v.tree.Coordinators[account], v.session.caller.User)
	})
}
