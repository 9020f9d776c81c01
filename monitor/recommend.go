package monitor

import (
	"context"
	"time"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/predict"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/logging"
	"jobcoach/internal/service/history"
	"jobcoach/store"
)

// adviser calls advice.Evaluate for a pass, and reads each user's history and each script once.
type adviser struct {
	// seen are the jobs of this pass, which the store may lack.
	seen []job.Job
	// user is the one whose history is held. Holding all at once would take too much memory.
	user    string
	history []job.Job
	// positions finds an attempt in history, which a large array makes too long to search for each task.
	positions   map[attempt]int
	calibration *predict.Calibration
	details     map[string]job.Detail
	results     map[resultKey]*evaluated
}

type evaluated struct {
	advice.Recommendation
	// waste is that of the workload's last week.
	waste float64
}

// attempt is the same whether or not an id names its server.
type attempt struct {
	id    string
	start int64
}

func attemptOf(j *job.Job) attempt { return attempt{job.ShortID(j.ID), j.Start.Unix()} }

// resultKey is equal for jobs that are told the same, as most tasks of an array are.
type resultKey struct {
	user, name, work, script, submission string
	cluster, queue, qos, layout          string
	state                                job.State
	cores, usedCores, gpus, nodes        int
	mem, neededMem                       job.Bytes
	limit, cpuLimit, neededTime          job.Seconds
	labels                               advice.Labels
	gpuType                              string
	untouchedGPUs                        int
}

func (p *pass) resultKeyOf(j job.Job) resultKey {
	need, _ := j.Need()
	key := resultKey{
		user: j.User, name: j.Title(), work: j.WorkKey(), script: j.Script, submission: j.Array(), state: j.State,
		cluster: j.Cluster, queue: j.Queue, qos: j.QOS, layout: j.Layout, nodes: len(j.Nodes),
		cores: j.CoresChosen(), usedCores: job.WholeCores(need), gpus: j.GPUs, mem: j.Mem, neededMem: measure.Memory(j.MemNeed()),
		limit: j.TimeLimit, cpuLimit: j.CPULimit, neededTime: measure.Time(j.Elapsed.Value), labels: p.Policy().Label(&j),
		gpuType: j.GPUType, untouchedGPUs: j.UntouchedGPUs(),
	}
	switch {
	case j.Pipeline().Rule != "":
		key.script = ""
	case key.submission == "" && key.script == "":
		key.submission = j.ID // Its script may be another.
	}
	return key
}

// Policy returns the site's, for advice.
func (m *Monitor) Policy() advice.Policy {
	var policy advice.Policy
	if m.Advice != nil {
		policy = m.Advice()
	}
	policy.Monitor = &m.Config
	return policy
}

// calibratedPolicy goes without the cluster's score where that cannot be read.
func (p *pass) calibratedPolicy(ctx context.Context) advice.Policy {
	if p.adviser.calibration == nil {
		score, err := history.Calibration(ctx, p.Store)
		if err != nil && ctx.Err() == nil {
			p.Logger.Warn("going on without the cluster's score", logging.WholeError(err))
		}
		p.adviser.calibration = &score
	}
	policy := p.Policy()
	policy.Calibration = *p.adviser.calibration
	return policy
}

// recommend returns what a job's workload should ask for next time.
func (p *pass) recommend(ctx context.Context, j job.Job) *advice.Recommendation {
	return &p.evaluate(ctx, j).Recommendation
}

func (p *pass) evaluate(ctx context.Context, j job.Job) *evaluated {
	a := &p.adviser
	if a.user != j.User || a.history == nil {
		a.user = j.User
		a.history, a.positions = p.historyOf(ctx, j.User)
	}
	if i, isListed := a.positions[attemptOf(&j)]; isListed {
		j = workload.WithScript(j, workload.Pointers(a.history[i:i+1]))
	}
	key := p.resultKeyOf(j)
	if a.results[key] == nil {
		policy, w := p.calibratedPolicy(ctx), workload.Of(j, a.history)
		r := advice.Evaluate(policy, w, func(j job.Job) job.Detail { return p.scriptOf(ctx, j) })
		a.results[key] = &evaluated{r, wasteSince(policy, w, p.now.Add(-7*day))}
	}
	return a.results[key]
}

func wasteSince(policy advice.Policy, w *workload.Workload, since time.Time) (waste float64) {
	for _, run := range w.Runs {
		if run.End.After(since) {
			waste += policy.Waste(run)
		}
	}
	return waste
}

// historyOf has only this pass's jobs where the store cannot be read.
func (p *pass) historyOf(ctx context.Context, user string) (jobs []job.Job, positions map[attempt]int) {
	jobs = []job.Job{}
	positions = map[attempt]int{}
	add := func(more []job.Job) {
		for _, j := range more {
			if j.User != user {
				continue
			}
			if _, isListed := positions[attemptOf(&j)]; !isListed {
				positions[attemptOf(&j)] = len(jobs)
				jobs = append(jobs, j)
			}
		}
	}
	// The store would take a job with no owner to ask for everyone's.
	if user != "" {
		err := p.Store.VisitJobs(ctx, store.JobQuery{User: user, Last: workload.MaxHistory}, func(_ string, own []job.Job) error {
			add(own)
			return nil
		})
		if err != nil && ctx.Err() == nil {
			p.reportError("history", "advice rests on this pass's jobs alone", err, logging.User(user))
		}
	}
	add(p.adviser.seen)
	return jobs, positions
}

// scriptOf asks the scheduler only while there is time: a mail is still useful without the script's lines.
func (p *pass) scriptOf(ctx context.Context, j job.Job) job.Detail {
	detail, isKnown := p.adviser.details[j.Attempt()]
	if isKnown {
		return detail
	}
	var live history.Details
	if time.Now().Before(p.scriptDeadline) {
		live = p.Observer
	}
	detail, err := history.ScriptOf(ctx, p.Store, live, j)
	history.LogLookUp(ctx, p.Logger, err, logging.Job(j))
	p.adviser.details[j.Attempt()] = detail
	return detail
}

// recommendForRunning takes the load that this pass has found for the job's own.
func (p *pass) recommendForRunning(ctx context.Context, j job.Job, load float64) *advice.Recommendation {
	j.CPU.Value = job.Seconds(load) * j.Elapsed.Value
	return p.recommend(ctx, j)
}
