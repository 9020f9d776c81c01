package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/agent"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// RunAgent measures this node and reports to the server, until ctx ends.
func (a *App) RunAgent(ctx context.Context, node string) error {
	sampler, err := a.newSampler(node)
	if err != nil {
		return err
	}
	address := a.Settings.Server.URL
	if address == "" {
		return errors.New("set server.url to where jobcoach serve is reached, such as http://head:8080; or try --once")
	}
	token, err := a.Settings.Agent.Token()
	if err != nil {
		return err
	}
	interval := cmp.Or(a.Settings.Agent.Interval, agent.DefaultInterval)
	a.Note(fmt.Sprintf("jobcoach: reporting on %s to %s every %s", sampler.Node, address, interval))
	a.startLog()
	agent.Run(ctx, sampler, &agent.Client{URL: address, Token: token, Cluster: a.nodesCluster()}, interval, a.logger())
	return nil
}

func (a *App) newSampler(name string) (*agent.Sampler, error) {
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	named := agent.Report{Health: agent.Health{Node: cmp.Or(name, host), At: time.Now()}}
	if err := named.Check(named.At); err != nil {
		return nil, fmt.Errorf("--node: %w", err)
	}
	sampler, err := agent.NewSampler("/", named.Node)
	if err != nil {
		return nil, err
	}
	sampler.Disk = cmp.Or(a.Settings.Agent.Disk, sampler.Disk)
	return sampler, nil
}

// MeasureOnce measures this node over two seconds.
func (a *App) MeasureOnce(ctx context.Context, node string) (agent.Report, error) {
	sampler, err := a.newSampler(node)
	if err != nil {
		return agent.Report{}, err
	}
	if _, err := sampler.Sample(ctx); err != nil {
		return agent.Report{}, err
	}
	time.Sleep(2 * time.Second)
	report, err := sampler.Sample(ctx)
	for _, problem := range sampler.GPUProblems {
		a.Note("jobcoach: a GPU is not measured: " + problem)
	}
	return report, err
}

// MeasureJob finds a job's processes on this machine, so it needs no agent and no admin.
func (a *App) MeasureJob(ctx context.Context, j job.Job) (node string, use agent.Use, _ error) {
	if j.State != job.Running {
		return "", use, fmt.Errorf("job %s is %s, and only a running job has processes", j.ID, j.State)
	}
	report, err := a.MeasureOnce(ctx, "")
	if err != nil {
		return "", use, err
	}
	i := slices.IndexFunc(report.Jobs, func(use agent.Use) bool { return use.ID == j.NodeID() && (use.User == "" || use.User == j.User) })
	if i < 0 {
		via := "ssh " + text.ShellWord(j.Node())
		if !strings.ContainsAny(j.ID, ".[") && j.Serial > 0 {
			via = fmt.Sprintf("srun --jobid=%d --overlap -N1 -n1", j.Serial)
		}
		return "", use, fmt.Errorf("job %s has no process on this machine; look on its node, with: %s jobcoach job %s --tree", j.ID, via, text.ShellWord(j.ID))
	}
	return report.Node, report.Jobs[i], nil
}
