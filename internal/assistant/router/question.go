package router

import (
	"regexp"
	"slices"
	"strings"

	"jobcoach/lint"
)

// question is one parsed message.
type question struct {
	// text is normalised. undated is text without the period, whose days are no time limit.
	text, undated string
	script        string
	// id is the first job that the message names, and topic that of the conversation.
	id, topic    JobID
	period       Period
	month        string
	namesProgram bool
	// isGeneral is set for "how do I ...", and isOwn for a question about the user's own jobs.
	isGeneral, isOwn bool
}

func (r Router) parse(message string, topic JobID) question {
	q := question{text: normalise(message), script: r.Script, topic: topic}
	q.undated = q.text
	if ids := JobIDs(message); len(ids) > 0 {
		q.id = JobID(ids[0])
		q.topic = q.id
	} else {
		q.period, q.undated = parsePeriod(q.text, r.Now)
	}
	if q.period.IsSet() {
		q.topic = ""
	}
	q.month = parseMonth(q.text, r.Now)
	q.namesProgram = r.NamesProgram(q.text)
	q.isGeneral = q.id == "" && q.has(howToCue)
	isAboutPeriodsJobs := q.period.IsSet() && q.has(anyJobCue)
	followsTopic := q.topic != "" && q.has(followUpCue)
	q.isOwn = (q.has(ownJobsCue) || isAboutPeriodsJobs || followsTopic) && !q.isGeneral
	return q
}

// has reports whether any of the cues matches.
func (q question) has(cues ...func() *regexp.Regexp) bool {
	return slices.ContainsFunc(cues, func(cue func() *regexp.Regexp) bool { return cue().MatchString(q.text) })
}

// contains reports whether any of the substrings is in the text.
func (q question) contains(substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(s string) bool { return strings.Contains(q.text, s) })
}

func (q question) namesRule() bool {
	for _, id := range ruleID().FindAllString(q.text, -1) {
		if _, err := lint.Explain(id); err == nil {
			return true
		}
	}
	return false
}
