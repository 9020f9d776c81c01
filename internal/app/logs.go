package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/job"
	"jobcoach/internal/proc/owner"
	"jobcoach/internal/service/joblog"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// logReader diagnoses the jobs of this machine's cluster.
func (a *App) logReader(here func() *site.Site) func(context.Context, []*job.Job) {
	return joblog.Reader{Finder: a.Cluster(), Read: owner.ReadLogs, Site: here}.Diagnose
}

// sitesLogReader is that of a monitor or a server. It is nil where the site keeps them from users' logs.
func (a *App) sitesLogReader(here func() *site.Site) func(context.Context, []*job.Job) {
	if allowed := a.Settings.Monitor.ReadLogs; allowed != nil && !*allowed {
		return nil
	}
	return a.logReader(here)
}

// DiagnoseLog judges a file, or stdin for "-". It asks neither a scheduler nor a server.
func (a *App) DiagnoseLog(path string) (diagnose.Diagnosis, error) {
	log, err := a.readLog(path)
	if errors.Is(err, owner.ErrNotAFile) {
		return diagnose.Diagnosis{}, fmt.Errorf("%s is %w; give a log's name, or pipe it to: jobcoach why --log -", text.Visible(path), err)
	} else if err != nil {
		return diagnose.Diagnosis{}, fmt.Errorf("%s: %w", text.Visible(path), err)
	}
	added := a.cachedSite(nil)().Additions.Failures
	return diagnose.ExplainLog(diagnose.OfLog(log, added), added), nil
}

func (a *App) readLog(path string) (diagnose.Excerpt, error) {
	if path != "-" {
		log, err := owner.ReadLog(path)
		return log.Excerpt, err
	}
	if file, ok := a.Stdin.(*os.File); ok {
		info, err := file.Stat()
		at, _ := file.Seek(0, io.SeekCurrent)
		if err == nil && info.Mode().IsRegular() {
			return diagnose.ExcerptOf(io.NewSectionReader(file, at, info.Size()-at), info.Size()-at)
		}
	}
	return diagnose.ExcerptOfStream(a.Stdin)
}
