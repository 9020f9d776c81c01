// Package router maps a question to a tool call, by its key words. It reads no records.
package router

import (
	"slices"
	"time"
)

// Router routes the questions of one conversation.
type Router struct {
	Now time.Time
	// Script is the one that came with the question, or "".
	Script string
	// NamesProgram reports whether a text names a program for which a script can be drafted.
	NamesProgram func(text string) bool
}

// Turn is an earlier question and its answer.
type Turn struct{ Question, Answer string }

// Route replays the history first, since a question may be a follow-up.
func (r Router) Route(history []Turn, message string) Call {
	var call Call
	for _, turn := range history {
		call = r.next(call, turn.Question)
		answerPicksJob := call.Args.Job == "" && call.Tool != DocsTool && call.Args.Script == ""
		if m := answeredJob().FindStringSubmatch(turn.Answer); m != nil && answerPicksJob {
			call.topic = JobID(m[1])
		}
	}
	return r.next(call, message)
}

func (r Router) next(last Call, message string) Call {
	q := r.parse(message, last.topic)
	call, isSure := q.classify()
	call.topic = q.topic
	call.Period = q.period
	if call.Tool == DocsTool {
		call.Args.Query = message
	}
	isFollowUp := q.has(followUpCue)
	amounts := parseAmounts(q.undated, last.Args)
	changesDraft := last.Tool == DraftTool && call.Tool != DraftTool && q.id == "" && amounts != last.Args
	changesPeriod := q.period.IsSet() && isFollowUp
	switch {
	case changesDraft && (isFollowUp || !isSure):
		return Call{Tool: DraftTool, Args: amounts, topic: q.topic}
	case isSure:
	case q.id != "" && slices.Contains([]string{WhyTool, PredictTool, LintTool}, last.Tool):
		call.Tool = last.Tool
	case last.Tool == ReportTool && q.month != "":
		return Call{Tool: ReportTool, Args: Arguments{Month: q.month}, topic: q.topic}
	case changesPeriod && last.Tool == ReportTool:
		return Call{Tool: JobsTool, Period: q.period}
	case changesPeriod && slices.Contains([]string{JobsTool, JobTool, WhyTool}, last.Tool):
		return Call{Tool: last.Tool, Args: Arguments{Order: last.Args.Order, About: last.Args.About}, Period: q.period}
	}
	return call
}
