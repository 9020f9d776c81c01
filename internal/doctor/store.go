package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/metrics"
	"jobcoach/internal/text"
	"jobcoach/monitor"
	"jobcoach/store"
	"jobcoach/store/backend"
)

const (
	storeCheck   check.Check = "store"
	monitorCheck check.Check = "monitor"
	agentsCheck  check.Check = "agents"
)

func (d *Doctor) openStore(ctx context.Context) []check.Finding {
	path, err := d.Settings.StorePath()
	if d.Served != nil {
		d.db, err = d.Served, nil
	} else if err == nil {
		d.db, err = backend.OpenExisting(ctx, path)
	}
	switch {
	case errors.Is(err, fs.ErrPermission) && !d.IsRoot:
		return []check.Finding{storeCheck.Skips("it is the admins'; your commands do without it")}
	case errors.Is(err, fs.ErrNotExist):
		return []check.Finding{d.roomFor(path)}
	case errors.Is(err, store.ErrIncomplete):
		return []check.Finding{storeCheck.Fails(err, "wait for that command to end, or run it again")}
	case err != nil && store.IsURL(path):
		return []check.Finding{storeCheck.Fails(err, startRedis)}
	case err != nil:
		return []check.Finding{storeCheck.Fails(err, "check the path in store; if the file is damaged, "+restoreAdvice)}
	}
	// This comes before the trial write, which would add to any damage.
	verified, isIntact := d.verifyStore(ctx)
	if !isIntact {
		return verified
	}
	const trial = store.Bucket[time.Time]("doctor")
	var write, undo store.Batch
	trial.Put(&write, "trial", time.Now())
	trial.Delete(&undo, "trial")
	if err := errors.Join(d.db.CheckRoom(ctx), d.db.Apply(ctx, write), d.db.Apply(ctx, undo)); err != nil {
		if _, isUnreachable := errors.AsType[net.Error](err); isUnreachable {
			return []check.Finding{storeCheck.Fails(err, startRedis)}
		}
		return []check.Finding{storeCheck.Fails(err, "make room for it, and let this user write to it")}
	}
	where := path
	if store.IsURL(path) {
		where = "Redis"
	} else if d.Served != nil {
		where = "it"
	}
	found := append([]check.Finding{storeCheck.Passes("%s can be read and written", where)}, verified...)
	risks, _ := d.db.Risks(ctx)
	for _, risk := range risks {
		if errors.Is(risk, store.ErrNotDurable) {
			found = append(found, storeCheck.Fails(risk, "change that in Redis's settings; until then the monitor and import refuse this store"))
		} else {
			found = append(found, storeCheck.Warns(risk, "change that in Redis's settings before you use mode enforce"))
		}
	}
	return found
}

const (
	restoreAdvice = "stop the service, and run jobcoach restore with its last backup"
	startRedis    = "start Redis, and check the address and password in store"
)

// verifyStore leaves time for the other checks.
func (d *Doctor) verifyStore(ctx context.Context) (found []check.Finding, isIntact bool) {
	const timeout = examineTimeout / 2
	if d.Served != nil {
		return nil, true
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := store.Verify(ctx, d.db)
	_, isUnreachable := errors.AsType[net.Error](err)
	switch {
	case err != nil && ctx.Err() != nil:
		problem := fmt.Sprintf("it is too large to be searched for damage within %s", timeout)
		return []check.Finding{storeCheck.Warns(problem, "jobcoach backup reads every record, and fails if one is damaged")}, true
	case isUnreachable:
		return []check.Finding{storeCheck.Fails(err, startRedis)}, false
	case err != nil:
		return []check.Finding{storeCheck.Fails(err, restoreAdvice)}, false
	}
	return nil, true
}

func (d *Doctor) roomFor(path string) check.Finding {
	if err := unix.Access(filepath.Dir(path), unix.W_OK); err != nil && d.Settings.Store != "" && d.IsRoot {
		return storeCheck.Fails(fmt.Sprintf("%s: %v", filepath.Dir(path), err), "make that folder, or set store to a file in another")
	}
	if !d.IsRoot {
		return storeCheck.Skips("there is none at " + path + "; your commands ask the scheduler")
	}
	return storeCheck.Passes("%s will be made at the monitor's first pass", path)
}

func (d *Doctor) monitor(ctx context.Context) check.Finding {
	const start = "start it: systemctl enable --now jobcoach, or run jobcoach serve"
	if !d.runsMonitor() {
		return monitorCheck.Skips("it is the admins'")
	}
	var status metrics.Status
	if d.db != nil {
		status, _ = metrics.Health(ctx, d.db)
	}
	schedule := d.Settings.Monitor.Schedule
	switch ago := job.Seconds(time.Since(status.LastPass).Seconds()); {
	case status.SchedulerDown:
		return monitorCheck.Fails("the scheduler did not answer its last pass", "read its log: journalctl -u jobcoach; the service may lack your PATH or SLURM_CONF")
	case status.LastPass.IsZero():
		return monitorCheck.Warns(fmt.Sprintf("it has made no pass yet; its schedule is %q", schedule), "if it has just started, wait for that; if not, "+start)
	case monitor.HasMissedPasses(d.Settings.Monitor, status.LastPass, time.Now()):
		return monitorCheck.Fails(fmt.Sprintf("its last pass was %s ago, and its schedule is %q", ago, schedule), start)
	default:
		return monitorCheck.Passes("its last pass was %s ago; its schedule is %q, with %s", ago, schedule, d.Settings.Monitor)
	}
}

func (d *Doctor) agents(ctx context.Context) check.Finding {
	const maxSilence, maxNamed = 10 * time.Minute, 8
	const start = "on each: systemctl enable --now jobcoach-agent, with the server's secret in agent.token_file, and server.url set"
	if d.Settings.Agent.TokenFile == "" {
		return agentsCheck.Skips("agent.token_file is not set, so the scheduler's figures are used")
	} else if !d.runsMonitor() {
		return agentsCheck.Skips("they are the admins'")
	}
	if _, err := d.Settings.Agent.Token(); err != nil {
		return agentsCheck.Fails(err, "make it: (umask 077; openssl rand -hex 32 > "+d.Settings.Agent.TokenFile+")")
	}
	if d.db == nil || d.Dialect == "" {
		return agentsCheck.Skips("their reports can be seen where the store and the scheduler are")
	}
	reports, err := d.db.Nodes(ctx)
	nodes, listErr := d.Cluster.Nodes(ctx)
	if err != nil || listErr != nil {
		return agentsCheck.Skips("the nodes cannot be listed")
	}
	silent := slices.DeleteFunc(slices.Sorted(maps.Keys(nodes)), func(name string) bool {
		short, _, _ := strings.Cut(name, ".")
		return min(time.Since(reports[name].At), time.Since(reports[short].At)) < maxSilence
	})
	if len(silent) == 0 {
		return agentsCheck.Passes("all %s report", text.Count(len(nodes), "node"))
	}
	problem := fmt.Sprintf("%d of %d nodes have not reported lately: %s", len(silent), len(nodes), strings.Join(silent[:min(len(silent), maxNamed)], ", "))
	if len(silent) == len(nodes) {
		return agentsCheck.Fails(problem, start)
	}
	return agentsCheck.Warns(problem, start)
}

func (d *Doctor) passGap() time.Duration { return monitor.LongestGap(d.Settings.Monitor, time.Now()) }
