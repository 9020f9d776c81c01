package submit

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/cache"
	"jobcoach/internal/submit/hint"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// RefreshCommand is the hidden command of jobcoach that calls RefreshHints.
const RefreshCommand = "refresh-history"

// summaryCache has a file for each cluster that jobs are sent to with -M, since a workload belongs to one.
func summaryCache(cluster string) (cache.File, error) {
	if cluster == "" {
		return cache.For("history")
	}
	if err := job.CheckClusterName(cluster); err != nil || cluster == "all" {
		return "", errors.New("a hint is of one cluster")
	}
	return cache.For("history@" + cluster)
}

func submissions() (hint.Submissions, error) {
	file, err := cache.For("submitted")
	return hint.Submissions(file + "l"), err // JSON lines
}

// recall notes a submission, and returns what its script's past runs say of it, or "".
func (l *Linter) recall(find Finder, dialect directive.Dialect, path string, source []byte, opts lint.Options) string {
	additions := l.Site.Additions
	s, err := script.Parse(source, script.Submitted{
		Hint: dialect, Args: opts.Args, Env: script.Environment(opts.Env), Wrapped: opts.Wrapped, Plugins: additions.Options, Apps: additions.Applications,
	})
	if err != nil {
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
	cluster := s.Submission.First("clusters").Value
	file, err := summaryCache(cluster)
	if err != nil {
		return ""
	}
	summary := cache.Read[hint.Summary](file)
	if time.Now().After(summary.Due) && file.Claim(l.command) {
		settings, _ := filepath.Abs(cmp.Or(l.Settings.Path, noSettings))
		args := []string{RefreshCommand, "--config", settings}
		if cluster != "" {
			args = append(args, "--clusters", cluster)
		}
		find.start(args...)
	}
	line := summary.For(next, s)
	// A loop of submissions hears it once.
	const repeatAfter = time.Hour
	shown := file + ".said"
	if line == "" || shown.Age() < repeatAfter && cache.Read[string](shown) == line {
		return ""
	}
	_ = shown.Write(line) // A lost hint is only shown again.
	if next.Pipeline().Engine != "" {
		return line + "; see: " + job.CommandOn(cluster, "jobcoach workloads")
	}
	if isFile {
		line += "; see: " + job.CommandOn(cluster, "jobcoach predict "+text.ShellWord(path))
	}
	return line
}

// pastUse looks a program up in the summary that recall keeps fresh. The file is read only if the linter asks.
func (l *Linter) pastUse() func(string) lint.PastUse {
	file, err := summaryCache("")
	if on := l.Settings.Wrapper.History; err != nil || on != nil && !*on {
		return nil
	}
	programs := sync.OnceValue(func() map[string]hint.Program { return cache.Read[hint.Summary](file).Programs })
	return func(name string) lint.PastUse { return lint.PastUse(programs()[name]) }
}

// AddWork adds to the user's own jobs what their submissions ran.
func AddWork(jobs []job.Job) {
	if log, err := submissions(); err == nil {
		log.AddWork(jobs)
	}
}

// RefreshHints renews the cache that a submission reads.
func RefreshHints(ctx context.Context, cluster string, summarise func(context.Context) (hint.Summary, error)) error {
	file, err := summaryCache(cluster)
	if err != nil {
		return err
	}
	began := time.Now()
	summary, err := summarise(ctx)
	// The longer the scheduler took over this, the later it is asked again.
	const rest = 600
	summary.Due = time.Now().Add(rest * time.Since(began))
	return cmp.Or(err, file.Write(summary))
}
