package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice/predict"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service/history"
	"jobcoach/internal/text"
	"jobcoach/store"
	"jobcoach/store/backend"
)

// pastFlags say whose history to read, and where.
type pastFlags struct {
	from, user string
	risk       config.Risk
}

func (f *pastFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.from, "from", "", "read the saved history in `FILE`, in place of the store and the scheduler")
	cmd.Flags().StringVar(&f.user, "user", "", "read the jobs of `NAME`")
	cmd.Flags().Var(textFlag{&f.risk, "CHANCE"}, "risk", riskUsage)
}

// writtenRisk is "" where the server's own is to hold.
func (f pastFlags) writtenRisk() string {
	if f.risk == 0 {
		return ""
	}
	return fmt.Sprint(float64(f.risk))
}

const riskUsage = "take the smallest request that falls short with at most this chance, such as 5%"

// past is the finished jobs that a command can read: those of a file, or else those of
// the store, where we may open it, and of the scheduler.
type past struct {
	*cli
	settings config.Config
	db       store.Store
	// live is nil for a file, and where the store has to do without a scheduler.
	live scheduler.Cluster
	// user is whose jobs are read, and isSelf says that nobody was named.
	user   string
	isSelf bool
	risk   predict.Risk
	// source names all that in a message.
	source string
}

func (a *cli) openPast(ctx context.Context, f pastFlags) (*past, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	p := &past{cli: a, settings: settings, user: cmp.Or(f.user, ownName()), isSelf: f.user == "", risk: predict.Risk(cmp.Or(f.risk, settings.Predict.Risk))}
	if f.from != "" {
		return p, p.readFile(ctx, f.from)
	}
	path, err := settings.StorePath()
	if err == nil {
		p.db, err = backend.OpenExisting(ctx, path)
	}
	if err == nil && scheduler.Installed() == "" {
		p.source = path
		return p, nil
	}
	p.live = cluster(settings)
	p.source = "the scheduler's records"
	if err == nil {
		p.source = path + " or " + p.source
		return p, nil
	}
	if path != "" && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	p.db, err = backend.NewMemory(ctx, store.State{})
	return p, err
}

// ownName falls back on the environment, as a static binary cannot ask LDAP.
func ownName() string {
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"), strconv.Itoa(os.Getuid()))
}

// readFile takes a file of one user's jobs to be the caller's.
func (p *past) readFile(ctx context.Context, path string) (err error) {
	if p.db, err = backend.NewMemory(ctx, store.State{}); err != nil {
		return err
	}
	p.source = dumpName(path)
	var owners []string
	loader := &loader{db: p.db}
	_, err = p.readDump(path, func(j job.Job) error {
		j.User = cmp.Or(j.User, p.user)
		if len(owners) < 2 && !slices.Contains(owners, j.User) {
			owners = append(owners, j.User)
		}
		return loader.add(ctx, j)
	})
	if p.isSelf && len(owners) == 1 {
		p.user = owners[0]
	}
	if err = cmp.Or(err, loader.flush(ctx, nil), loader.check(p.source)); err != nil {
		return errors.Join(err, p.db.Close())
	}
	return nil
}

// jobs returns the user's jobs in the order in which they ended: those that are kept,
// and the scheduler's newer ones of a recent period.
func (p *past) jobs(ctx context.Context, db store.JobQuery, recent time.Time) (jobs []job.Job, err error) {
	db.User = p.user
	err = p.db.VisitJobs(ctx, db, func(_ string, stored []job.Job) error { jobs = stored; return nil })
	p.found(jobs)
	if err != nil || p.live == nil {
		return jobs, err
	}
	q := scheduler.Query{User: p.user, Since: recent, Ended: true}
	if p.isSelf {
		q.User = strconv.Itoa(os.Getuid())
	}
	if len(jobs) > 0 {
		// With the store's jobs in hand, a scheduler that hangs is not worth waiting for.
		const patience = 5 * time.Second
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
		q.Since = slices.MaxFunc([]time.Time{recent, jobs[len(jobs)-1].End}, time.Time.Compare)
	}
	listing, err := p.live.Jobs(ctx, q)
	if err != nil && len(jobs) == 0 {
		return nil, fmt.Errorf("%w; --from FILE reads a saved history", err)
	}
	if err := errors.Join(append(listing.Problems, err)...); err != nil && (p.isSelf || len(jobs) == 0) {
		p.warn(err)
	}
	stored := len(jobs)
	for _, j := range listing.Jobs {
		if store.IsStorable(j) && (stored == 0 || j.End.After(jobs[stored-1].End)) {
			jobs = append(jobs, j)
		}
	}
	slices.SortStableFunc(jobs[stored:], func(a, b job.Job) int { return a.End.Compare(b.End) })
	if log, err := submissions(); err == nil && p.isSelf {
		log.AddWork(jobs)
	}
	return jobs, nil
}

// found lets a store that the settings name stand alone, once it has shown that a
// monitor or an import keeps it up.
func (p *past) found(stored []job.Job) {
	if len(stored) > 0 && p.settings.Store != "" {
		p.live = nil
	}
}

// runs returns the jobs that a prediction reads, with what their scripts ran.
func (p *past) runs(ctx context.Context, days int) ([]job.Job, error) {
	const mostJobs, mostScripts, patience = predict.MostRead, 20, 2 * time.Second
	began := time.Now()
	jobs, err := p.jobs(ctx, store.JobQuery{Last: mostJobs}, began.AddDate(0, 0, -days))
	jobs = jobs[max(len(jobs)-mostJobs, 0):]
	if err != nil || p.live == nil {
		return jobs, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// Older jobs came from the store, with all that could be found out about them.
	recent, _ := slices.BinarySearchFunc(jobs, began.AddDate(0, 0, -days), func(j job.Job, t time.Time) int { return j.End.Compare(t) })
	history.AddScripts(ctx, p.live, jobs[recent:], mostScripts)
	return jobs, nil
}

func (p *past) script(ctx context.Context, j job.Job) job.Detail {
	if p.live == nil {
		return history.ScriptOf(ctx, p.db, nil, j)
	}
	return history.ScriptOf(ctx, p.db, p.live, j)
}

// find returns the last attempt under an id.
func (p *past) find(ctx context.Context, id string) (job.Job, error) {
	jobs, err := p.db.Attempts(ctx, strings.TrimSuffix(job.ShortID(id), "[]"))
	p.found(jobs)
	if err == nil && len(jobs) == 0 && p.live != nil {
		jobs, err = p.cli.find(ctx, p.live, id)
	}
	if err != nil {
		return job.Job{}, err
	}
	if len(jobs) == 0 {
		return job.Job{}, fmt.Errorf("%s has no finished job %s", p.source, id)
	}
	return jobs[len(jobs)-1], nil
}

func (p *past) noJobs() string {
	// Root has no jobs of its own, and a file is rarely the reader's.
	if p.isSelf && p.live != nil && os.Geteuid() != 0 {
		return "You have no finished job in " + text.Visible(p.source) + " yet."
	}
	return fmt.Sprintf("There is no finished job of %s in %s; --user NAME picks another user.", text.Visible(p.user), text.Visible(p.source))
}
