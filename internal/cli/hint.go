package cli

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service"
	"jobcoach/internal/submit/cache"
	"jobcoach/internal/submit/hint"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

const (
	refreshHistory = "refresh-history"
	summaryCache   = "history"
)

func submissions() (hint.Submissions, error) {
	file, err := cache.For("submitted")
	return hint.Submissions(file + "l"), err // JSON lines
}

// recall notes a submission, and returns what its script's past runs say of it, or "".
func (l *linter) recall(dialect directive.Dialect, path string, source []byte, opts lint.Options) string {
	additions := l.site.Additions
	s, err := script.Parse(source, script.Submitted{
		Hint: dialect, Args: opts.Args, Env: script.Environment(opts.Env), Wrapped: opts.Wrapped, Plugins: additions.Options, Apps: additions.Applications,
	})
	file, noCache := cache.For(summaryCache)
	if err != nil || noCache != nil {
		return ""
	}
	// A script that has no file gets its job's name from the scheduler.
	isFile := path != "stdin" && !opts.Wrapped
	named := path
	if opts.Wrapped {
		named = "wrap"
	} else if !isFile {
		named = map[string]string{"sbatch": "sbatch", "qsub": "STDIN"}[l.command]
	}
	next := workload.JobOf(s, named, time.Now())
	if log, err := submissions(); err == nil && next.Work != "" {
		_ = log.Note(next)
	}
	summary := cache.Read[hint.Summary](file)
	if time.Now().After(summary.Due) && file.Claim(l.command) {
		settings, _ := filepath.Abs(cmp.Or(l.settings.Path, noSettings))
		inBackground(refreshHistory, "--config", settings)
	}
	words := summary.For(next, advice.IsChain(s))
	// A loop of submissions hears it once.
	const repeatAfter = time.Hour
	said := file + ".said"
	if words == "" || said.Age() < repeatAfter && cache.Read[string](said) == words {
		return ""
	}
	_ = said.Write(words)
	if isFile {
		words += "; see: jobcoach predict " + text.ShellWord(path)
	}
	return words
}

// refreshHistoryCommand is what the wrapper starts, and does not wait for.
func (a *cli) refreshHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use: refreshHistory, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := cache.For(summaryCache)
			if err != nil {
				return err
			}
			began := time.Now()
			jobs, err := a.ownRuns(cmd.Context())
			// The longer the scheduler took over this, the later it is asked again.
			const rest = 600
			summary := hint.Summary{Due: time.Now().Add(rest * time.Since(began)), Scripts: hint.Summarise(jobs, began)}
			return cmp.Or(err, file.Write(summary))
		},
	}
}

func (a *cli) ownRuns(ctx context.Context) ([]job.Job, error) {
	const days = 30
	p, err := a.openPast(ctx, pastFlags{})
	if err != nil {
		return nil, err
	}
	defer p.db.Close()
	jobs, ok := a.servedJobs(ctx, p.settings, url.Values{"user": {service.Self}, "days": {strconv.Itoa(days)}}, predict.MostRead)
	if !ok {
		return p.runs(ctx, days)
	}
	if log, err := submissions(); err == nil {
		log.AddWork(jobs)
	}
	return slices.DeleteFunc(jobs, func(j job.Job) bool { return j.End.IsZero() }), nil
}
