package resize

import (
	"cmp"
	"errors"
	"fmt"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// Waiting is a job that has not started, with what is known of it.
type Waiting struct {
	Job     job.Job
	Request job.Request
	Detail  job.Detail
	// Script is nil if it could not be read.
	Script *script.Script
}

// NewWaiting reads the job's script, which also tells what work it does.
func NewWaiting(j job.Job, request job.Request, d job.Detail) Waiting {
	w := Waiting{Job: j, Request: request, Detail: d}
	if s, err := script.OfJob(d); err == nil && d.Script != "" {
		w.Script = s
		w.Job.Work = cmp.Or(j.Work, s.Work())
	}
	// A waiting job's own record may count the memory of only one of its nodes.
	w.Job.Mem = cmp.Or(request.Mem(), j.Mem)
	return w
}

// Obstacle says, to the owner, why no part of the request is changed in place. It is nil if some may be.
func (w Waiting) Obstacle() error {
	switch {
	case w.Job.Interactive:
		return errors.New("it is interactive")
	case w.Detail.Obstacle != "":
		return errors.New(w.Detail.Obstacle)
	case w.Script == nil:
		return errors.New("its script could not be read")
	case isSession(w.Detail, w.Script):
		return errors.New("it is a notebook or a desktop, whose earlier runs do not tell what it will need")
	case isGenerated(w.Job, w.Detail.Script):
		return errors.New("a workflow engine wrote it, with its threads and memory in it; jobcoach workloads says what to tell the engine")
	}
	return nil
}

// FewerCores returns the request with the recommended cores, and all its memory and time.
// An error says, to the owner, why it keeps its cores.
func (w Waiting) FewerCores(r *advice.Recommendation) (job.Request, error) {
	if err := w.fitsTimeLimit(r); err != nil {
		return w.Request, err
	}
	shape, err := shrink(w.Job, w.Detail, w.Script, r.Cores)
	if err == nil {
		err = fixedCount(w.Script, w.Detail.Env, w.Request.Shape, shape)
	}
	if err != nil {
		return w.Request, err
	}
	return job.Request{Shape: shape, TimeLimit: w.Request.TimeLimit}, nil
}

func (w Waiting) fitsTimeLimit(r *advice.Recommendation) error {
	if limit := w.Request.TimeLimit; limit > 0 && r.LongestRun > limit {
		return fmt.Errorf("on %s it could take %s, and its time limit is %s", text.Count(r.Cores, "core"), r.LongestRun, limit)
	}
	return nil
}

// Recommended returns as much of a recommendation as can be made in place, for an owner who asks.
// The notes name the rest.
func (w Waiting) Recommended(r *advice.Recommendation) (to job.Request, notes []string) {
	to = w.Request
	keeps := func(what string, why error) {
		if why != nil {
			notes = append(notes, fmt.Sprintf("It keeps its %s, because %v.", what, why))
		}
	}
	sized := w
	var err error
	if r.Mem > 0 {
		to.Shape, err = w.withMemory(r.Mem)
		keeps("memory", err)
		sized.Request, sized.Detail.Shape, sized.Job.Mem = to, to.Shape, to.Mem()
	}
	if r.Time > 0 {
		sized.Request.TimeLimit, err = w.timeLimit(r.Time)
		keeps("time limit of "+w.Request.TimeLimit.String(), err)
		to = sized.Request
	}
	if r.Cores > 0 && r.Cores != w.Job.CoresChosen() {
		to, err = sized.withCores(r)
		keeps(text.Count(w.Job.CoresChosen(), "core"), err)
	}
	if r.GPUs > 0 {
		keeps(text.Count(w.Job.GPUs, "GPU"), errors.New("those are not changed in a waiting job"))
	}
	return to, notes
}

func (w Waiting) withCores(r *advice.Recommendation) (job.Request, error) {
	if r.Cores < w.Job.CoresChosen() {
		return w.FewerCores(r)
	}
	to := w.Request
	switch {
	case to.Tasks > 1:
		return to, errors.New("it has several tasks, and only its script can share out more cores")
	case w.Detail.StaleVariable != "" && (needsItsTasks(w.Script) || w.Script.Mentions(w.Detail.StaleVariable)):
		return to, staleVariableError(w.Detail)
	}
	to.CoresPerTask = r.Cores
	keepMemory(&to.Shape, w.Request.Shape, w.Script)
	return to, nil
}

// withMemory keeps the way in which memory is asked for, which the script may read.
func (w Waiting) withMemory(total job.Bytes) (job.Shape, error) {
	to := w.Request.Shape
	if to.Mem() == 0 {
		return to, errors.New("it asks for no amount by the node or by the core")
	}
	if total < to.Mem() {
		if err := fixedMemory(w.Script); err != nil {
			return to, err
		}
	}
	if to.MemPerCore > 0 {
		to.MemPerCore = (total / job.Bytes(to.Cores())).RoundUp(job.MiB)
	} else {
		to.MemPerNode = (total / job.Bytes(to.Nodes)).RoundUp(job.MiB)
	}
	if most := w.Detail.MaxMemPerCore; most > 0 && to.Mem() > most*job.Bytes(to.Cores()) {
		return w.Request.Shape, fmt.Errorf("this queue gives at most %s of memory with each core", most)
	}
	return to, nil
}

func (w Waiting) timeLimit(limit job.Seconds) (job.Seconds, error) {
	own := w.Request.TimeLimit
	if own > 0 && limit > own && directive.Dialect(w.Detail.Scheduler) == directive.Slurm {
		return own, fmt.Errorf("only an admin can raise that; for the %s that it should have, submit it again", limit)
	}
	return limit, nil
}
