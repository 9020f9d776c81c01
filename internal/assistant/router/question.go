package router

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// question is one parsed message.
type question struct {
	// text is normalised, and has neither the period nor the jobs' names. undated has those names.
	text, undated string
	script        string
	// id is the first job that the message names, and otherID the second.
	id, otherID JobID
	names       []string
	cluster     string
	// otherPeriod is a second one, in a comparison.
	period, otherPeriod Period
	month               string
	subject             Subject

	namesProgram bool
	// hasOtherWords says that it is worded in a way that the cues do not foresee, and hasOtherTopic that a page is about one of those words.
	hasOtherWords, hasOtherTopic bool
	// isPlain has at most one such word.
	isPlain                                            bool
	isAdmin, hasNoJobs, namesPipeline, isShortFollowUp bool
	// isGeneral is set for "how do I ...", and isOwn for a question about the user's own jobs.
	isGeneral, isOwn bool
}

func (r Router) parse(message string, c context) question {
	q := question{script: r.Script, text: lower(message), isAdmin: r.IsAdmin}
	// After one task of an array, "and 194?" is another.
	if m := bareIndex().FindStringSubmatch(q.text); m != nil && c.isAtTask(m[2]) {
		q.text = m[1] + "task " + m[2]
		message = q.text
	}
	// After a question on cores, "should I go to 64?" means cores.
	if m := bareAmount().FindStringSubmatch(q.text); m != nil && c.isAboutJobs() && units[c.resource] != "" {
		q.text = m[1] + " " + units[c.resource]
		message = q.text
	}
	if ids := JobIDs(message); len(ids) > 0 {
		q.id = JobID(ids[0])
		if len(ids) > 1 {
			q.otherID = JobID(ids[1])
		}
	} else {
		q.period, q.month, q.text = parsePeriod(deadline().ReplaceAllString(q.text, ""), r.Now)
		if q.has(compareCue) {
			q.otherPeriod, _, q.text = parsePeriod(q.text, r.Now)
		}
	}
	q.undated = correctTypos(q.text)
	if q.id == "" && r.Names != nil && !q.namesRule() {
		q.hasNoJobs = len(r.Names().labels) == 0
		q.cluster, q.text = r.Names().clusterIn(q.text)
		q.names, q.text = r.Names().mentionsIn(q.text)
		q.namesPipeline = len(q.names) > 0 && r.Names().isPipeline(q.names[0])
	}
	q.text = correctTypos(q.text)
	q.namesProgram = r.NamesProgram(q.undated)
	other := otherWords(stoppedCue().ReplaceAllString(q.text, " "))
	q.hasOtherWords, q.isPlain = len(other) > 0, len(other) <= 1
	q.hasOtherTopic = r.IsTopic != nil && q.id == "" && !q.namesOwnJob() && slices.ContainsFunc(other, r.IsTopic)
	described := q.describedJobs()
	q.subject = q.withContext(described, c)
	// "What package?" after a failure is no question on packages.
	const shortFollowUp = 6
	isOfPlace := q.contains("where", "when is") && !q.contains("the log", "its log")
	if c.isAboutJobs() && !q.has(howToCue) && !isOfPlace && len(strings.Fields(q.text)) <= shortFollowUp {
		q.hasOtherTopic, q.isShortFollowUp = false, true
	}
	q.isGeneral = q.id == "" && q.has(howToCue) && !q.asksHowForOwnJob(c)
	q.isOwn = !q.isGeneral && q.isAboutOwnJobs(described, c)
	return q
}

// deadline is a day to come, and no day on which a job ran.
var deadline = text.Pattern(`\b(?:deadline|due|by|meeting|talk|needed|results)(?: is)?(?: on| by| this| next)? (?:` + weekdayNames + `|today|tonight)\b`)

var bareIndex = text.Pattern(`^((?:and|what about|how about|same for) )(\d{1,7})\W*$`)

var (
	bareAmount = text.Pattern(`^(.*\b(?:to|try|use|ask for|request) \d{1,3})(?: then| instead| next time)?\W*$`)
	units      = map[string]string{OnCores: "cores", OnGPUs: "gpus", OnMemory: "gb"}
)

// isAtTask reports whether the topic is an array's, for which a number is too short to be a job's id.
func (c context) isAtTask(number string) bool {
	task := job.Job{ID: string(c.topic)}
	return task.IsInArray() && len(number) < len(task.Submission())
}

// asksHowForOwnJob is true of "how do I fix it?" and "how can I make align use less?", but not of "how do I cancel my job?".
func (q question) asksHowForOwnJob(c context) bool {
	if q.has(failedTaskCue) || q.namesJobAsSuch() && q.has(warningCue, stoppedCue, whyCue) && !q.has(howToActCue, cancelledCue) {
		return true
	}
	isOfKnownJob := q.namesJobAsSuch() || c.isAboutJobs() && (q.has(pronounCue) || q.contains("use all", "use both", "the other"))
	wantsBetter := q.has(fixCue, predictCue, savingsCue, workloadsCue, compareCue) || q.contains("avoid", "prevent", "faster", "less", "fewer", "explain", "use all", "use both", "use the")
	isOwnWaste := q.contains("my ", " me ") && q.has(workloadsCue, savingsCue, compareCue) || q.contains("my eff", "be more eff", "waste less")
	comparesPeriods := q.has(compareCue) && q.period.IsSet()
	return isOfKnownJob && wantsBetter || isOwnWaste || comparesPeriods
}

// namesOwnJob is true of "how did my python job do?", where Python is no topic of its own.
func (q question) namesOwnJob() bool {
	return myJobCue().MatchString(q.text) && !q.has(howToCue) && !q.contains("where")
}

var myJobCue = cue(`my.(?:\S+.){0,2}(?:jobs?|runs?|array|pipeline|training|simulations?)\b`)

// namesJobAsSuch is false of "how do I align reads?", where a job happens to be called align.
func (q question) namesJobAsSuch() bool {
	isUsualRun := q.contains("usually", "typical", "normally", "on average")
	isAnyOne := q.contains("a "+nameMark, "an "+nameMark) && !isUsualRun
	return len(q.names) > 0 && !q.contains("i "+nameMark, "to "+nameMark) && !isAnyOne
}

func (q question) isAboutOwnJobs(described Subject, c context) bool {
	if q.id != "" || q.namesJobAsSuch() || described.NameIsSure || q.has(scriptFile) {
		return true
	}
	isOfPeriodsJobs := q.period.IsSet() && q.has(anyJobCue, manyJobsCue)
	followsUp := c.isAboutJobs() && (q.has(followUpCue, pronounCue, beforeCue, ordinalCue) || q.isShortFollowUp && q.isPlain)
	isLikelyOwn := !q.hasOtherTopic && !q.has(definitionCue) && (!q.hasOtherWords || q.speaksOfJobs())
	return q.has(ownJobsCue) || isOfPeriodsJobs || followsUp || isLikelyOwn
}

func (q question) speaksOfJobs() bool {
	return q.has(anyJobCue, arrayCue, pipelineCue, resourceCue, gpuCue, stoppedCue, wasteCue, predictCue) || q.subject.Order != ""
}

var wasteCue = cue(`wast idle wall.?time outlier index indices task resources? simulation training calculation analysis submi request`)

var definitionCue = cue(`^(?:what.is|whats|what.are).(?:\S+.)?\S+$`)

// has reports whether any of the cues matches.
func (q question) has(cues ...pattern) bool {
	return slices.ContainsFunc(cues, func(cue pattern) bool { return cue().MatchString(q.text) })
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

// isAboutOne is true where the question means a single job or array, and not a workload or a list.
func (q question) isAboutOne() bool {
	s := q.subject
	if s.Job != "" || s.Task != "" || s.Before+s.After != "" || s.Skip > 0 {
		return true
	}
	if s.IsPlural || s.WorkOf != "" || q.has(pipelineCue) && !q.has(latestCue) {
		return false
	}
	// A pipeline's run is all its jobs.
	if q.namesPipeline && q.contains(nameMark+" run") && !s.IsLatest {
		return false
	}
	isBareName := s.Name != "" && !s.IsLatest && !s.IsOngoing && s.Order == ""
	return q.has(oneJobCue) || s.Name != "" && !isBareName || s.Kind == KindArray
}
