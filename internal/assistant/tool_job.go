package assistant

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/array"
	"jobcoach/internal/advice/measure"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/assistant/router"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// sessionFor uses an admin's rights only for an id that the admin typed, never for one from a model.
func (q *questionState) sessionFor(id string) service.Session {
	isTyped := func(typed string) bool {
		return typed == id || strings.HasPrefix(id, typed+"_") || strings.HasPrefix(id, typed+"[")
	}
	if slices.ContainsFunc(q.typedIDs, isTyped) {
		return q.session
	}
	return q.session.AsUser()
}

func (q *questionState) jobDetails(ctx context.Context, id router.JobID) (api.JobDetails, *result, error) {
	d, err := q.sessionFor(string(id)).JobDetails(ctx, string(id))
	r := &result{job: d.Job.ID, script: d.Script}
	if d.Diagnosis != nil {
		r.diagnosed(d.Job.ID, d.Diagnosis.Cause)
	}
	return d, r, err
}

func (q *questionState) efficiency(ctx context.Context, args router.Arguments) (*result, error) {
	d, r, err := q.jobDetails(ctx, args.Job)
	if err != nil {
		return nil, err
	}
	j := d.Job.Job
	if j.State == job.Pending {
		return q.beforeStart(ctx, args)
	}
	defer r.focus(args, j, d.Job.Recommended)
	if d.Array != nil {
		r.arrayUse(d)
		return r, nil
	}
	r.say("Job %s %s.", r.title(j), j.State.Phrase())
	r.use(j)
	r.place(j)
	q.addUsualLength(ctx, r, j)
	if d.Diagnosis != nil && d.Diagnosis.Cause != job.CauseUnknown && j.SchedulersCause() == "" {
		r.quote(d.Diagnosis.Meaning)
	}
	r.decisions(d)
	r.advice(d)
	r.coreFindings(d)
	if len(d.Advice)+len(d.Notes) == 0 && d.Job.Labels.Cores == advice.Fits && j.State == job.Completed {
		r.say("Its request is close enough to its use to stay as it is.")
		if d.Job.Recommended.HasChange() {
			r.recommend("The tightest that is safe would be", d.Job.Recommended, "")
		}
	}
	return r, nil
}

// addUsualLength lets the owner of a running job guess when it will end.
func (q *questionState) addUsualLength(ctx context.Context, r *result, j job.Job) {
	if j.State != job.Running || j.User != q.session.User() {
		return
	}
	sel, err := q.selectAny(ctx, router.Subject{WorkOf: router.JobID(j.ID), About: router.AboutCompleted})
	const recent = 10
	if took := array.UseOf(sel.jobs[:min(len(sel.jobs), recent)]).Time; err == nil && took.Tasks > 0 {
		r.add("Its last %s took %s at the median.", count(took.Tasks, "completed run"), r.fact("time_median_used", job.Seconds(took.Median)))
	}
	all, _ := q.selectAny(ctx, router.Subject{WorkOf: router.JobID(j.ID)}) // The answer stands without it.
	ended := keep(all.jobs, hasEnded)
	ended = ended[:min(len(ended), recent)]
	timedOut := keep(ended, func(run *job.Job) bool { return run.State == job.Timeout && run.TimeLimit >= j.TimeLimit })
	if len(timedOut) > 0 {
		r.add("Of its last %s, %d did not finish within such a limit.", count(len(ended), "run"), len(timedOut))
	}
}

// beforeStart says why a job waits, and what the earlier runs of its work used.
func (q *questionState) beforeStart(ctx context.Context, args router.Arguments) (*result, error) {
	r, err := q.why(ctx, args)
	if err != nil {
		return nil, err
	}
	args.Subject = router.Subject{WorkOf: args.Job, About: router.AboutCompleted}
	if earlier, err := q.workloads(ctx, args); err == nil {
		r.say("It has used nothing yet, so this is what its earlier runs show.")
		r.append(earlier)
	}
	return r, nil
}

// coreFindings say why a script leaves cores idle, where the advice does not.
func (r *result) coreFindings(d api.JobDetails) {
	isOnCores := func(f lint.Finding) bool {
		return strings.Contains(f.Rule, "threads") || strings.Contains(f.Rule, "ranks")
	}
	if at := slices.IndexFunc(d.Findings, isOnCores); at >= 0 && d.Job.Recommended.Cores > 0 {
		r.findings(d.Findings[at : at+1])
	}
}

// place says when and where a job ran.
func (r *result) place(j job.Job) {
	const layout = "2006-01-02 15:04"
	if j.Start.IsZero() {
		return
	}
	words := "It started at " + j.Start.Local().Format(layout)
	if len(j.Nodes) == 1 {
		words += " on " + plainOr(j.Nodes[0])
	} else if len(j.Nodes) > 1 {
		words += " on " + text.Count(len(j.Nodes), "node")
	}
	if j.Queue != "" {
		words += " in the queue " + plainOr(j.Queue)
	}
	if waited := job.Seconds(j.Start.Sub(j.Submit).Seconds()); !j.Submit.IsZero() && waited > 0 {
		words += ", after a wait of " + r.fact("wait", waited)
	}
	r.add("%s.", words)
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// share records a resource's share, both used and idle.
func (r *result) share(resource string, share float64) string {
	if share < 1 {
		r.fact(resource+"_share_idle", percent(1-share))
	}
	return r.fact(resource+"_share_used", percent(share))
}

func (r *result) use(j job.Job) {
	j = j.WithoutDoubtfulUse()
	r.useOfCores(j)
	bound, peak := j.MemBound()
	switch {
	case j.Mem > 0 && bound != "":
		r.add("It held %s %s of memory, of the %s requested.", bound, r.fact("memory_used", peak), r.fact("memory_requested", j.Mem))
	case j.Mem > 0 && j.MemPeak > 0:
		r.add("Its memory peaked at %s of the %s requested (%s).", r.fact("memory_used", j.MemPeak), r.fact("memory_requested", j.Mem), r.share("memory", float64(j.MemPeak)/float64(j.Mem)))
		r.fact("memory_idle", max(j.Mem-j.MemPeak, 0))
	case j.MemPeak > 0:
		r.add("Its memory peaked at %s.", r.fact("memory_used", j.MemPeak))
	case j.Mem > 0:
		r.add("It requested %s of memory; its peak is not known.", r.fact("memory_requested", j.Mem))
	}
	for _, note := range j.UseNotes() {
		r.add("%s", text.Visible(note))
	}
	if j.Elapsed.Known {
		ran := "It ran for " + r.fact("time_used", j.Elapsed.Value)
		if j.TimeLimit > 0 {
			ran += fmt.Sprintf(" of its limit of %s (%s)", r.fact("time_requested", j.TimeLimit), r.share("time", float64(j.Elapsed.Value/j.TimeLimit)))
			r.fact("time_idle", max(j.TimeLimit-j.Elapsed.Value, 0))
		}
		r.add("%s.", ran)
		if j.State == job.Running && j.TimeLimit > j.Elapsed.Value {
			r.add("That leaves it %s at most.", r.fact("time_left", j.TimeLimit-j.Elapsed.Value))
		}
	}
	if j.GPUs > 0 && j.GPUsUsed.Known {
		r.add("The average use of its %s was %s.", r.fact("gpus_requested", text.Count(j.GPUs, "GPU")), r.share("gpus", j.GPUsUsed.Value/float64(j.GPUs)))
		if idle := j.Hours(j.GPUs) - j.GPUsUsed.Value*j.Hours(1); idle >= 1 {
			r.add("That left %s idle.", r.fact("gpu_hours_idle", report.Figure(idle)+" GPU-hours"))
		}
	} else if j.GPUs > 0 {
		r.add("The use of its %s was not measured.", r.fact("gpus_requested", text.Count(j.GPUs, "GPU")))
	}
	r.gpuDevices(j)
	if len(j.Nodes) > 0 {
		r.fact("nodes", text.Count(len(j.Nodes), "node"))
	}
}

func (r *result) useOfCores(j job.Job) {
	cores := j.CoresChosen()
	if cores == 0 {
		return
	}
	held := r.fact("cores_requested", text.Count(cores, "core"))
	load, _ := j.Load()
	if !measure.ShowsCores(&j) {
		r.add("It requested %s.", held)
		return
	}
	r.fact("cores_used", fmt.Sprintf("%.1f cores", load))
	r.add("It kept %.1f of its %s busy on average, a CPU efficiency of %s.", load, held, r.share("cores", j.CoresTaken(load)/float64(cores)))
	if spare := cores - j.CoresFor(load); spare > 0 {
		r.fact("cores_idle", text.Count(spare, "core"))
	}
	r.fact("hours_requested", report.Figure(float64(cores)*float64(j.Elapsed.Value)/3600)+" core-hours")
	r.fact("hours_used", report.Figure(float64(j.CPU.Value)/3600)+" core-hours")
	if lost := measure.LostCoreHours(j); lost >= 1 {
		r.add("That left %s idle.", r.fact("hours_idle", report.Figure(lost)+" core-hours"))
	}
}

func (r *result) advice(d api.JobDetails) {
	// The time limit for a bundle makes no sense before its note.
	if slices.ContainsFunc(d.Advice, func(a job.Advice) bool { return a.Bundle.Size > 0 }) {
		r.notes(d.Notes)
		d.Notes = nil
	}
	if len(d.Advice) > 0 {
		r.recommend(advice.Lead(d.Job.Job), d.Job.Recommended, "")
		d.Notes = r.editsBefore(d.Advice[0].Edits, d.Notes)
	}
	r.notes(d.Notes)
	if len(d.Advice) > 0 && d.Advice[0].Overridden {
		r.say(advice.Overridden)
	}
}

// recommend says what to ask for, with each figure as a fact under a prefix.
func (r *result) recommend(lead string, to job.Recommended, prefix string) {
	note := func(isSet bool, resource string, figure any) {
		if isSet {
			r.fact(prefix+resource+"_suggested", figure)
		}
	}
	note(to.Cores > 0, "cores", text.Count(to.Cores, "core"))
	note(to.Mem > 0, "memory", to.Mem)
	note(to.Time > 0, "time", to.Time)
	note(to.GPUs > 0, "gpus", text.Count(to.GPUs, "GPU"))
	note(to.GPUType != "", "gpu_type", to.GPUType)
	note(to.Nodes > 0, "nodes", text.Count(to.Nodes, "node"))
	r.say("%s %s.", lead, to.String())
}

// editsBefore returns the notes that are left to follow. For a script that is lost it gives plain lines, after the warning not to repeat a directive.
func (r *result) editsBefore(edits []job.Edit, notes []string) []string {
	if !slices.Contains(notes, advice.ScriptLost) || len(edits) == 0 {
		r.edits(edits)
		return notes
	}
	var lines []string
	for _, e := range edits {
		lines = append(lines, e.After)
	}
	r.say("I do not have its script. Put these in it, in place of any lines that set the same:")
	r.code(strings.Join(lines, "\n"), false)
	return slices.DeleteFunc(slices.Clone(notes), func(note string) bool { return note == advice.ScriptLost })
}

func (r *result) notes(notes []string) {
	if len(notes) > 0 {
		r.quote(strings.Join(notes, " "))
	}
}
