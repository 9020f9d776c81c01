package pbs

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
)

const noHistory = "not configured to maintain job history"

var (
	errNoHistory    = errors.New("PBS keeps no finished jobs here, since its admins have not set job_history_enable")
	errShortHistory = errors.New("a finished job is kept only for the seconds of Torque's keep_completed, so older ones need jobcoach's monitor or an import")
)

// qstat lists jobs in full. Unknown ids are left out; they are not an error.
// It opens a connection for each id, unless they follow -E.
func (c *Cluster) qstat(ctx context.Context, withTasks, withEnded bool, ids ...string) ([]block, error) {
	args := []string{"-f"}
	if withTasks {
		args = append(args, "-t")
	}
	// To Torque, -x means XML, and completed jobs are listed anyway.
	if withEnded && c.dialect == directive.PBS {
		args = append(args, "-x")
	}
	out, err := c.run(ctx, "qstat", append(args, ids...)...)
	switch {
	case withEnded && strings.Contains(out.Stderr, noHistory):
		return c.qstat(ctx, withTasks, false, ids...)
	case strings.Contains(out.Stderr, "Unknown Job Id") || strings.Contains(out.Stderr, "Job has finished"):
		err = nil
	}
	return blocks(out.Stdout, "Job Id:"), err
}

// qstatTogether lists any number of jobs under PBS, on one connection for each 2,000.
func (c *Cluster) qstatTogether(ctx context.Context, ids []string) (all []block, _ error) {
	const perCall = 2000
	for chunk := range slices.Chunk(ids, perCall) {
		some, err := c.qstat(ctx, true, true, append([]string{"-E"}, chunk...)...)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

func isArray(id string) bool { return strings.Contains(id, "[]") }

// selected asks for ids alone, among which there is no text of a user's.
func (c *Cluster) selected(ctx context.Context, args ...string) ([]string, error) {
	if c.dialect == directive.PBS {
		args = append([]string{"-T"}, args...)
	}
	out, err := c.run(ctx, "qselect", args...)
	if strings.Contains(out.Stderr, noHistory) {
		return nil, errNoHistory
	}
	ids := strings.Fields(out.Stdout)
	return ids, cmp.Or(err, checkIDs(ids...))
}

// selectedEver includes finished jobs, or says why it cannot.
func (c *Cluster) selectedEver(ctx context.Context, args ...string) (ids []string, whyNoHistory, err error) {
	whyNoHistory = errShortHistory
	if c.dialect == directive.PBS {
		ids, err = c.selected(ctx, append([]string{"-x"}, args...)...)
		if !errors.Is(err, errNoHistory) {
			return ids, nil, err
		}
		whyNoHistory = errNoHistory
	}
	ids, err = c.selected(ctx, args...)
	return ids, whyNoHistory, err
}

// among tests short ids. qselect names an array's tasks, and not the array.
func among(ids []string) func(string) bool {
	known := map[string]bool{}
	for _, id := range ids {
		known[job.ShortID(id)] = true
		if array, _, isTask := strings.Cut(id, "["); isTask {
			known[array+"[]"] = true
		}
	}
	return func(id string) bool { return known[id] }
}

// listing leaves out forged records, and an array's own unless the array is held.
func (c *Cluster) listing(ctx context.Context, all []block, isReal func(shortID string) bool) scheduler.Listing {
	records, problems := c.verified(ctx, all, isReal)
	return scheduler.Listing{Jobs: c.jobsOf(records), Problems: problems}
}

func (c *Cluster) jobsOf(records []block) (jobs []job.Job) {
	for _, b := range records {
		j := c.job(b)
		if j.User != "" && (!isArray(j.ID) || b.attributes["job_state"] == "H") {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// currentRecords reads all that has not finished, and under Torque also what has.
func (c *Cluster) currentRecords(ctx context.Context) (records []block, problems []error, _ error) {
	all, err := c.qstat(ctx, true, false)
	if err != nil {
		return nil, nil, err
	}
	ids, err := c.selected(ctx)
	if err != nil {
		return nil, nil, err
	}
	records, problems = c.verified(ctx, all, among(ids))
	return records, problems, nil
}

func (c *Cluster) current(ctx context.Context, wanted func(job.Job) bool) (scheduler.Listing, error) {
	records, problems, err := c.currentRecords(ctx)
	jobs := slices.DeleteFunc(c.jobsOf(records), func(j job.Job) bool { return !wanted(j) })
	return scheduler.Listing{Jobs: jobs, Problems: problems}, err
}

// Running lists the running jobs, with their use.
func (c *Cluster) Running(ctx context.Context) (scheduler.Listing, error) {
	records, problems, err := c.currentRecords(ctx)
	listing := scheduler.Listing{Problems: problems}
	running := map[string]block{}
	for _, b := range records {
		j := c.job(b)
		if j.State == job.Running && j.User != "" && !isArray(j.ID) {
			listing.Jobs = append(listing.Jobs, j)
			running[j.Attempt()] = b
		}
	}
	c.cache.restart(running)
	return listing, err
}

// Stuck lists the jobs that someone has to release.
func (c *Cluster) Stuck(ctx context.Context) (scheduler.Listing, error) {
	return c.current(ctx, func(j job.Job) bool { return j.Stuck })
}

// Measure has nothing to add: every listing carries the use.
func (c *Cluster) Measure(_ context.Context, jobs []job.Job) scheduler.Listing {
	return scheduler.Listing{Jobs: jobs}
}

// fewIDs is how many jobs are asked for on a connection each.
const fewIDs = 8

// list reads some jobs, whose records isWanted picks out.
func (c *Cluster) list(ctx context.Context, ids []string, isWanted func(shortID string) bool) (scheduler.Listing, error) {
	var all []block
	var err error
	switch {
	case len(ids) == 0:
	case len(ids) <= fewIDs:
		all, err = c.qstat(ctx, true, true, ids...)
	case c.dialect == directive.Torque:
		// It has no -E, but keeps finished jobs only briefly.
		return c.current(ctx, func(j job.Job) bool { return isWanted(job.ShortID(j.ID)) })
	default:
		all, err = c.qstatTogether(ctx, ids)
	}
	if err != nil {
		return scheduler.Listing{}, err
	}
	return c.listing(ctx, all, isWanted), nil
}

// byIDs lists the jobs that qselect picked, so that the server need not list its whole history.
func (c *Cluster) byIDs(ctx context.Context, ids []string) (scheduler.Listing, error) {
	picked := map[string]bool{}
	for _, id := range ids {
		picked[job.ShortID(id)] = true
	}
	// An array stands for all its tasks, so it is not asked for beside them.
	ids = slices.DeleteFunc(slices.Clone(ids), isArray)
	return c.list(ctx, ids, func(id string) bool { return picked[id] })
}

// Finished needs job_history_enable under PBS, and keep_completed under Torque.
func (c *Cluster) Finished(ctx context.Context, from, to time.Time) (scheduler.Listing, error) {
	selection := []string{"-s", "C"}
	if c.dialect == directive.PBS {
		selection = []string{"-x", "-s", "FX", "-tm.ge." + from.UTC().Format("200601021504")}
	}
	ids, err := c.selected(ctx, selection...)
	if err != nil && !errors.Is(err, errNoHistory) {
		return scheduler.Listing{}, err
	}
	listing, err := c.byIDs(ctx, ids)
	listing.Jobs = slices.DeleteFunc(listing.Jobs, func(j job.Job) bool { return !j.State.Ended() || j.End.Before(from) || j.End.After(to) })
	return listing, err
}

// Jobs has only the last attempt of each job: PBS keeps no other.
func (c *Cluster) Jobs(ctx context.Context, q scheduler.Query) (listing scheduler.Listing, err error) {
	if len(q.IDs) > 0 {
		listing, err = c.named(ctx, q.IDs)
	} else {
		listing, err = c.recent(ctx, q)
	}
	slices.SortStableFunc(listing.Jobs, func(a, b job.Job) int { return cmp.Compare(a.Serial, b.Serial) })
	return listing, err
}

// LongestQuery is any: the server lists all that it has kept, whatever the period.
func (*Cluster) LongestQuery() time.Duration { return math.MaxInt64 }

func (c *Cluster) named(ctx context.Context, ids []string) (scheduler.Listing, error) {
	if err := checkIDs(ids...); err != nil {
		return scheduler.Listing{}, err
	}
	serials := map[int64]bool{}
	for _, id := range ids {
		serials[serial(id)] = true
	}
	isWanted := func(id string) bool { return serials[serial(id)] }
	listing, err := c.list(ctx, ids, isWanted)
	mayBeArray := len(ids) == 1 && ids[0] == strconv.FormatInt(serial(ids[0]), 10)
	if err == nil && len(listing.Jobs) == 0 && len(listing.Problems) == 0 && mayBeArray {
		listing, err = c.list(ctx, []string{ids[0] + "[]"}, isWanted)
	}
	if err == nil && len(listing.Jobs) == 0 && c.hasHistoryOff(ctx) {
		listing.NoHistory = errNoHistory
	}
	return listing, err
}

func (c *Cluster) hasHistoryOff(ctx context.Context) bool {
	if c.dialect != directive.PBS {
		return false
	}
	out, _ := c.runCached(ctx, "qstat", "-B", "-f")
	servers := blocks(out.Stdout, "Server:")
	return len(servers) > 0 && !strings.EqualFold(servers[0].attributes["job_history_enable"], "true")
}

func (c *Cluster) recent(ctx context.Context, q scheduler.Query) (scheduler.Listing, error) {
	var selection []string
	if number(q.User) > 0 || q.User == "0" {
		q.User = c.nameOf(ctx, q.User)
	}
	if q.User != "" {
		selection = append(selection, "-u", q.User)
	}
	ids, whyNoHistory, err := c.selectedEver(ctx, selection...)
	if err != nil {
		return scheduler.Listing{}, err
	}
	listing, err := c.byIDs(ctx, ids)
	listing.Jobs = slices.DeleteFunc(listing.Jobs, func(j job.Job) bool {
		return q.User != "" && j.User != q.User || !j.End.IsZero() && j.End.Before(q.Since)
	})
	if !slices.ContainsFunc(listing.Jobs, func(j job.Job) bool { return j.State.Ended() }) {
		listing.NoHistory = whyNoHistory
	}
	return listing, err
}

// nameOf asks id(1) about a user whom a static binary cannot look up.
func (c *Cluster) nameOf(ctx context.Context, uid string) string {
	if account, err := user.LookupId(uid); err == nil {
		return account.Username
	}
	out, _ := c.run(ctx, "id", "-nu", uid)
	return cmp.Or(strings.TrimSpace(out.Stdout), uid)
}
