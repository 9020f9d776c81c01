package personal

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/assistant/guard"
	"jobcoach/internal/assistant/redact"
	"jobcoach/internal/job"
	"jobcoach/internal/mail"
	"jobcoach/internal/text"
	"jobcoach/store"
)

const maxScriptLength = 4000

// brief is what the prompts see, and what the reply is held to. It has no user's name.
type brief struct {
	Language, Scheduler string
	Expert              bool
	// Facts lists figures by name. Findings, Lessons and Habits are computed sentences.
	Facts                     string
	Findings, Lessons, Habits []string
	// Edits and Script are the user's text, without its secrets.
	Edits  []string
	Script string

	evidence guard.Evidence
	withheld bool
}

func (a *Author) brief(m store.Message, r reader) brief {
	b := brief{Language: r.language.Name, Scheduler: a.Renderer.Scheduler(), Expert: r.expert, withheld: a.Config.WithholdScripts}
	if m.Month != nil {
		b.addMonth(*m.Month, r)
	} else {
		alerts := mail.Digest(m.Alerts)
		for i, alert := range alerts[:min(len(alerts), mail.MaxExplained)] {
			b.addAlert(a.Renderer, alert, factPrefix(i), r)
		}
		b.Habits = report.HabitParagraphs(r.profile)
	}
	// Secrets go first: one that is cut in half may no longer look like one.
	b.Script = text.Clip(strings.TrimSpace(redact.Remove(strings.ToValidUTF8(r.script, "?"))), maxScriptLength)
	b.Facts = b.evidence.FactList()
	b.evidence.Notes = slices.Concat(b.Findings, b.Lessons, b.Habits)
	b.evidence.Data = slices.Concat(b.evidence.Data, b.Edits)
	b.evidence.Scripts = []string{b.Script}
	b.evidence.Language = r.language.Code
	return b
}

func visible(s string) string { return text.Clip(text.Visible(s), 300) }

func factPrefix(place int) string {
	return [mail.MaxExplained]string{"", "second_", "third_", "fourth_"}[place]
}

// factAdder returns a function that adds a job's facts, those that are known.
func (b *brief) factAdder(prefix, id string) func(name, value string) {
	return func(name, value string) {
		// The template's words for an overrun begin with "none", and are no figure.
		if value != "" && !strings.HasPrefix(value, "-") && !strings.HasPrefix(value, "none") {
			b.evidence.Facts = append(b.evidence.Facts, guard.Fact{Name: prefix + name, Text: value, Job: id})
		}
	}
}

// addAlert takes figures and sentences from the mail's own entry, so that the two agree.
func (b *brief) addAlert(w *mail.Renderer, a job.Alert, prefix string, r reader) {
	if f := a.Job.Failure; f != nil && b.withheld {
		a.Job.Failure = &job.Failure{Cause: f.Cause, Signature: f.Signature, NeedsMemory: f.NeedsMemory} // The rest is from its log.
	}
	e := w.Describe(a)
	b.Findings = append(b.Findings, strings.Join(e.Summary, " "))
	if lesson := strings.Join(e.Lesson, " "); lesson != "" && !slices.Contains(b.Lessons, lesson) {
		b.Lessons = append(b.Lessons, lesson)
	}
	add := b.factAdder(prefix, e.ID)
	add("job", e.ID)
	b.evidence.Diagnoses = append(b.evidence.Diagnoses, guard.Diagnosis{Job: e.ID, Cause: a.Job.Cause()})
	addUse(add, a, e)
	b.addAdvice(add, a.Advice, a.Job, r)
}

func addUse(add func(name, value string), a job.Alert, e mail.Entry) {
	if a.Kind == job.Held {
		add("waited", e.Lately)
		return
	}
	add("time_used", e.Elapsed)
	resource := "cores"
	used := e.Used + " cores"
	switch {
	case a.Kind == job.GPUIdle || a.Kind == job.GPUUnder:
		add("gpus_requested", e.Requested)
		if a.Job.GPUsUsed.Known {
			add("gpus_share_used", e.Used)
		}
		return
	case a.SuggestedMem > 0:
		resource, used = "memory", e.Used
		if a.Job.MemPeak == 0 {
			used = ""
		}
	case a.SuggestedTime > 0:
		resource, used = "time", ""
	case a.SuggestedNodes > 0:
		resource, used = "nodes", ""
	}
	add(resource+"_requested", e.Requested)
	add(resource+"_used", used)
	if e.Lately == "" {
		add(resource+"_idle", e.Unused)
		add(resource+"_suggested", e.Suggested)
	}
}

// addAdvice adds what an alert and a report's change have in common.
func (b *brief) addAdvice(add func(name, value string), a job.Advice, j job.Job, r reader) {
	if j.Name != "" && guard.PlainName(j.Name) {
		b.Findings = append(b.Findings, fmt.Sprintf("Job %s is named %s.", visible(j.ID), j.Name))
	}
	if times := r.advised[a.Kind]; times > 0 {
		b.Findings = append(b.Findings, fmt.Sprintf("You were given this advice about %s before.", text.Count(times, "job")))
	}
	if a.Overridden {
		b.Findings = append(b.Findings, "Its request came partly from the command line, which beats the script.")
	}
	if b.withheld {
		return
	}
	if a.Instead != "" {
		b.Findings = append(b.Findings, visible(redact.Remove(a.Instead)))
	}
	const maxEdits = 4
	for i, edit := range a.Edits[:min(len(a.Edits), maxEdits)] {
		if edit.Line > 0 {
			add(factPrefix(i)+"edit_at", fmt.Sprintf("line %d", edit.Line))
		}
		edit.Before, edit.After = redact.Remove(edit.Before), redact.Remove(edit.After)
		b.Edits = append(b.Edits, strings.TrimRight(job.EditsText([]job.Edit{edit}), "\n"))
	}
}

func (b *brief) addMonth(m report.Month, r reader) {
	add := b.factAdder("month_", "")
	u := m.Usage
	add("jobs", text.Count(u.Jobs, "job"))
	add("total", report.Figure(u.CoreHours)+" core-hours")
	if u.Cores.Requested > 0 {
		add("total_used", report.Figure(u.Cores.Used)+" core-hours")
		add("total_idle", report.Figure(u.Cores.Unused())+" core-hours")
		add("cores_share_used", fmt.Sprintf("%.0f%%", 100*u.Cores.Used/u.Cores.Requested))
	}
	changes := m.Changes[:min(len(m.Changes), mail.MaxExplained)]
	// The page is built from a copy that holds nothing of the user's own writing.
	m.Changes, b.Habits = nil, report.HabitParagraphs(m.Profile)
	for _, c := range changes {
		c.Last.Name, c.Edits, c.Instead, c.Overridden = "", nil, "", false
		c.Last.Work = ""
		m.Changes = append(m.Changes, c)
	}
	sections := m.Page().Sections
	ofChanges := sections[1+len(m.Storms):]
	b.Findings = slices.Concat([]string{"The month is " + m.Month + "."}, sections[0].Paragraphs, sections[0].Notes)
	for i, c := range changes {
		_, ask, _ := strings.Cut(ofChanges[i].Heading, " ")
		b.Findings = append(b.Findings, "For "+ask+". "+strings.Join(ofChanges[i].Paragraphs, " "))
		add := b.factAdder(factPrefix(i), visible(c.Last.ID))
		add("job", visible(c.Last.ID))
		addChange(add, c)
		b.addAdvice(add, c.Advice, c.Last, r)
	}
	for _, earlier := range m.Trend[max(len(m.Trend)-3, 0):] {
		if earlier.Name != m.Month && earlier.Cores.Requested > 0 {
			b.Habits = append(b.Habits, fmt.Sprintf("In %s your jobs used %.0f%% of their cores.", earlier.Name, 100*earlier.Cores.Used/earlier.Cores.Requested))
		}
	}
}

func addChange(add func(name, value string), c report.Change) {
	if c.SuggestedCores > 0 {
		add("cores_requested", text.Count(c.Last.CoresChosen(), "core"))
		add("cores_suggested", text.Count(c.SuggestedCores, "core"))
	}
	if c.SuggestedGPUs > 0 {
		add("gpus_requested", text.Count(c.Last.GPUs, "GPU"))
		add("gpus_suggested", text.Count(c.SuggestedGPUs, "GPU"))
	}
	if c.SuggestedMem > 0 {
		add("memory_requested", c.Last.Mem.String())
		add("memory_suggested", c.SuggestedMem.String())
	}
	if c.SuggestedTime > 0 {
		add("time_requested", c.Last.TimeLimit.String())
		add("time_suggested", c.SuggestedTime.String())
	}
}
