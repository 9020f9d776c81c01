package pbs

import (
	"context"
	"strings"
	"sync"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
)

// cacheFor outlasts the part of a pass that looks at jobs one by one.
const cacheFor = 2 * time.Minute

// cache saves the server a connection for each job that a pass looks at closely.
// Every listing of the running jobs starts it afresh.
type cache struct {
	mu      sync.Mutex
	started time.Time
	running map[string]block
	outputs map[string]string
}

func (c *cache) restart(running map[string]block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.started = time.Now()
	c.running = running
	c.outputs = map[string]string{}
}

// expire needs the lock.
func (c *cache) expire() {
	if time.Since(c.started) > cacheFor {
		c.started = time.Now()
		c.running = nil
		c.outputs = map[string]string{}
	}
}

// runningRecord returns the record of a running job, from the last listing if that has it.
func (c *Cluster) runningRecord(ctx context.Context, j job.Job) (block, error) {
	c.cache.mu.Lock()
	c.cache.expire()
	b, isListed := c.cache.running[j.Attempt()]
	c.cache.mu.Unlock()
	if isListed {
		return b, nil
	}
	return c.record(ctx, j.ID)
}

// runCached is for a command whose output is the same for many jobs.
func (c *Cluster) runCached(ctx context.Context, name string, args ...string) (proc.Output, error) {
	key := name + " " + strings.Join(args, " ")
	c.cache.mu.Lock()
	c.cache.expire()
	stdout, isCached := c.cache.outputs[key]
	c.cache.mu.Unlock()
	if isCached {
		return proc.Output{Stdout: stdout}, nil
	}
	out, err := c.run(ctx, name, args...)
	if err == nil {
		c.cache.mu.Lock()
		c.cache.outputs[key] = out.Stdout
		c.cache.mu.Unlock()
	}
	return out, err
}
