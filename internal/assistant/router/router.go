// Package router maps a question to a tool call, by its key words and the names of the asker's jobs. It reads no records.
package router

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Router routes the questions of one conversation.
type Router struct {
	Now time.Time
	// Script is the one that came with the question, or "".
	Script string
	// NamesProgram reports whether a text names a program for which a script can be drafted.
	NamesProgram func(text string) bool
	// IsTopic reports whether the documentation has a word in a heading. It may be nil.
	IsTopic func(word string) bool
	// IsAdmin says that the asker may be asking about everyone's jobs.
	IsAdmin bool
	// Names may be nil. It is not called for a question with an id.
	Names func() *Names
}

// Turn is an earlier question and the computed part of its answer.
type Turn struct{ Question, Answer string }

// context is what a question may refer back to.
type context struct {
	last Call
	// described is the last subject that was not just an id.
	described Subject
	// topic is the job that was last spoken of, and earlierTopic the one before that.
	topic, earlierTopic JobID
	// listed are all the jobs of the last answer.
	listed []JobID
	// resource is the one that the last question named.
	resource string
}

var (
	toolsOfOneJob = []string{JobTool, WhyTool, PredictTool, LintTool, FixTool, ArrayTool, WarningsTool, CompareTool}
	toolsOfSets   = []string{JobsTool, FailuresTool, WorkloadsTool, GPUTool, CostTool, SavingsTool}
)

func (c context) wasAboutSet() bool {
	wasOfLatest := c.last.Args.IsLatest && !c.last.Args.IsPlural
	return slices.Contains(toolsOfSets, c.last.Tool) && c.last.Args.Job == "" && !wasOfLatest
}

// wasAboutWork is true after an answer on all the runs of one or more workloads.
func (c context) wasAboutWork() bool {
	return c.wasAboutSet() && c.topic != "" && slices.Contains([]string{WorkloadsTool, GPUTool, SavingsTool}, c.last.Tool)
}

func (c context) isAboutJobs() bool {
	return c.last.Args.Script == "" && slices.Contains(slices.Concat(toolsOfOneJob, toolsOfSets, []string{ReportTool}), c.last.Tool)
}

// Route replays the history first, since a question may be a follow-up.
func (r Router) Route(history []Turn, message string) Call {
	var c context
	for _, turn := range history {
		c = c.after(r.next(c, turn.Question), turn.Answer)
		c.resource = cmp.Or(question{text: lower(turn.Question)}.onlyResource(), c.resource)
	}
	return r.next(c, message)
}

// after takes the jobs from the answer, since the records may have changed since it was given.
func (c context) after(call Call, answer string) context {
	ids := AnsweredJobs(answer)
	if call.Otherwise != "" && len(ids) > 0 && !strings.HasPrefix(strings.TrimSpace(answer), "[") {
		call.Tool = call.Otherwise
	}
	if call.Tool == Help || call.Tool == DocsTool && call.isAside {
		return c
	}
	c.last = call
	if !c.isAboutJobs() {
		return c
	}
	if call.Args.Job == "" || call.Args.Job != c.topic {
		c.described = call.Args.Subject
	}
	topic := call.Args.Job
	if len(ids) > 0 && (topic == "" || call.Args.Task != "") {
		topic = ids[0]
	}
	if topic == "" {
		topic = call.Args.WorkOf
	}
	if topic != c.topic {
		c.topic, c.earlierTopic = topic, c.topic
	}
	// "The first one" and then "the second" mean the same list.
	if !slices.Contains(c.listed, call.Args.Job) {
		c.listed = ids
	}
	return c
}

func (r Router) next(c context, message string) Call {
	q := r.parse(message, c)
	if call, isOfCluster := q.classifyForAdmin(c); isOfCluster {
		return call
	}
	call, isSure := q.classify(c)
	if call.Tool == DocsTool || call.Tool == MaintenanceTool {
		call.Args.Query = cmp.Or(call.Args.Query, q.docsQuery(message))
		call.isAside = call.Tool == DocsTool && c.isAboutJobs() && q.has(pronounCue)
		call.Args.SkipsRules = !q.isGeneral && !q.namesRule() && !q.contains("script", "--", "#", "$", "lint", "warning", "directive")
	}
	amounts := parseAmounts(q.undated, c.last.Args)
	changesDraft := c.last.Tool == DraftTool && call.Tool != DraftTool && q.id == "" && amounts != c.last.Args
	if changesDraft && (q.has(followUpCue) || !isSure) {
		return Call{Tool: DraftTool, Args: amounts}
	}
	if isSure {
		return call
	}
	if repeated, repeats := q.repeat(c); repeats {
		return repeated
	}
	return call
}

// docsQuery leaves out the jobs of "how do I make plot wait for align?", which no page names.
func (q question) docsQuery(message string) string {
	if len(q.names) < 2 {
		return message
	}
	return strings.ReplaceAll(q.text, nameMark, "job")
}

// repeat puts the last question again, about the other jobs or days that a follow-up names.
func (q question) repeat(c context) (_ Call, repeats bool) {
	s, tool := q.subject, c.last.Tool
	args := c.last.Args
	args.Subject, args.Month = s, q.month
	args.OtherJob, args.OtherName = "", ""
	args.Focus = cmp.Or(q.focus(), args.Focus)
	switch {
	case q.isGeneral:
		return Call{}, false
	case tool == CompareTool && q.has(pronounCue) && !q.namesOtherJobs(c):
		return c.last, true
	case !c.isAboutJobs() || !q.namesOtherJobs(c):
		return Call{}, false
	case tool == ReportTool && q.month != "":
		return Call{Tool: tool, Args: Arguments{Month: q.month}}, true
	case tool == ReportTool && !q.isAboutOne() && s.Name == "":
		return Call{Tool: JobsTool, Args: args}, true
	case tool == WhyTool || tool == FailuresTool:
		return q.aboutFailures(args), true
	case slices.Contains([]string{ReportTool, CompareTool, JobTool, ArrayTool}, tool) && s.Name == "":
		return Call{Tool: JobTool, Args: args}, true
	case slices.Contains([]string{ReportTool, CompareTool, JobTool, ArrayTool, WorkloadsTool}, tool), tool == JobsTool && q.isAboutOne():
		return q.aboutUse(args), true
	}
	return Call{Tool: tool, Args: args}, true
}

func (q question) namesOtherJobs(c context) bool {
	s := q.subject
	namesJob := q.id != "" || len(q.names) > 0 || s.Job != "" && s.Job != c.topic
	describesJob := s.Before+s.After != "" || s.Skip > 0 || s.Task != ""
	narrows := q.period.IsSet() || q.kind() != "" || q.cluster != "" || s.IsLatest
	return namesJob || describesJob || q.has(followUpCue) && narrows
}
