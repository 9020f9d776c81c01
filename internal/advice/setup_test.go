package advice

import (
	"time"

	"jobcoach/internal/advice/workload"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

const gib = job.GiB

func ran(cores int, load float64, mem, peak job.Bytes) job.Job {
	return job.Job{
		ID: "1", Start: jobtest.March, End: jobtest.March.Add(time.Hour), State: job.Completed, User: "alice", Nodes: []string{"n1"}, Cores: cores, Mem: mem, MemPeak: peak,
		Elapsed: job.Some[job.Seconds](3600), CPU: job.Some(job.Seconds(3600 * load)),
	}
}

func with(j job.Job, change func(*job.Job)) job.Job {
	change(&j)
	return j
}

var strict = Policy{Monitor: &config.Monitor{Policy: config.Strict}}

// evaluate gives every job the same script, which may be "".
func evaluate(p Policy, j job.Job, history []job.Job, source string) Recommendation {
	if source != "" {
		source = "#!/bin/bash\n" + source + "\n"
	}
	return Evaluate(p, workload.Of(j, history), func(job.Job) job.Detail { return job.Detail{Script: source} })
}

func alone(j job.Job, source string) Recommendation { return evaluate(Policy{}, j, nil, source) }

func last(jobs []job.Job) Recommendation { return evaluate(Policy{}, jobs[len(jobs)-1], jobs, "") }

func newLines(r Recommendation) []string { return r.Forecast("").Directives }
