package router

import "cmp"

// classifyOwnJobs has the questions about the user's jobs.
func (q question) classifyOwnJobs(c context) Call {
	if q.isGeneral {
		return Call{}
	}
	args := q.arguments()
	for _, classify := range []func(Arguments, context) Call{q.classifyByKeyWord, q.classifyByOutcome, q.classifyByUse} {
		if call := classify(args, c); call.Tool != "" {
			return call
		}
	}
	return Call{}
}

// mayBeOwn also takes a question with another topic, if it speaks of jobs or days.
func (q question) mayBeOwn() bool {
	return q.isOwn || q.period.IsSet() || q.has(anyJobCue, manyJobsCue) || q.subject.Kind != ""
}

func (q question) classifyByKeyWord(args Arguments, c context) Call {
	switch {
	case q.asksAboutWarning():
		// A mail is a new subject, unless the question ties it to the last.
		if q.id == "" && !q.contains("about it", "for it", "about that", "this job", "that job") {
			args.Job, args.WorkOf = "", ""
		}
		return Call{Tool: WarningsTool, Args: args.inAnyState()}
	case q.asksForSavings():
		return Call{Tool: SavingsTool, Args: args}
	case !q.mayBeOwn():
	case q.comparesRequests() && !q.asksForCost():
	case q.otherPeriod.IsSet() && q.month == "":
		args.OtherPeriod = q.otherPeriod
		return Call{Tool: CompareTool, Args: args}
	case q.has(compareCue) && q.month != "" && args.Name == "" && !q.isAboutOne():
		return Call{Tool: ReportTool, Args: Arguments{Month: q.laterMonth(c)}}
	case q.has(changeCue) && q.has(compareCue, effectCue) && args.OtherJob == "":
		args.Period, args.IsPlural, args.WantsChange = Period{}, false, true
		return Call{Tool: CompareTool, Args: args}
	case q.has(compareCue) && c.last.Tool == CompareTool && !q.namesOtherJobs(c) && !q.has(beforeCue):
		return c.last
	case q.has(compareCue) && (args.OtherJob != "" || !q.comparesUseToRequest()):
		return q.aboutTwo(args, c)
	case q.asksForCost():
		return Call{Tool: CostTool, Args: args}
	}
	return Call{}
}

// laterMonth is that of a comparison, since a report also has the month before its own.
func (q question) laterMonth(c context) string {
	switch {
	case !q.otherPeriod.IsSet():
		return c.last.Args.Month
	case q.otherPeriod.From.After(q.period.From):
		return q.otherPeriod.From.Format("2006-01")
	}
	return q.month
}

func (q question) asksAboutWarning() bool {
	isOfSettings := q.contains("stop ", "turn off", "unsubscribe", "how often", "when my job", "when it", "when a job", "error message")
	isToAsker := q.mayBeOwn() || q.has(whyCue) || q.contains(" me")
	return q.has(warningCue) && isToAsker && !isOfSettings
}

func (q question) asksForSavings() bool {
	isOfFiles := q.contains("file", "output", "checkpoint", "result", "data")
	return q.has(savingsCue) && !isOfFiles && (q.mayBeOwn() || q.contains(" i ", "savings"))
}

func (q question) asksForCost() bool {
	// The report and the list give a period's core-hours together with its efficiency.
	isOfAllJobs := q.subject.Job == "" && q.subject.Name == "" && q.subject.Kind == ""
	isOfPeriodsHours := q.has(hoursCue) && !q.has(gpuCue) && isOfAllJobs && !q.contains("left", "remain")
	isOfOtherKind := q.subject.Order != "" || q.contains("wast", "idle", "in the queue", "waiting")
	return q.has(costCue) && !isOfOtherKind && !isOfPeriodsHours
}

// comparesRequests is true of "are 64 cores better than 32?", which a workload's use answers.
func (q question) comparesRequests() bool {
	namesAmount := q.has(focusCues[OnCores]) && q.id == "" && hasDigit(q.text) && !q.has(changeCue)
	return (q.has(gpuCue) || namesAmount) && !q.contains("compare", " vs", "last two", "before")
}

// comparesUseToRequest is true of "did it use less than I asked for?".
func (q question) comparesUseToRequest() bool {
	return q.contains("request", "asked", "alloc", "reserv", "than i need", "than it need", "than needed", "limit")
}

func (q question) aboutTwo(args Arguments, c context) Call {
	namesOne := q.id != "" && q.otherID == "" || len(q.names) == 1
	// "Compare it with 102" names only the other.
	if namesOne && c.topic != "" && q.has(comparedWithCue) {
		return Call{Tool: CompareTool, Args: Arguments{Subject: Subject{Job: c.topic}, OtherJob: q.id, OtherName: args.Name}}
	}
	pair := []JobID{c.topic, c.earlierTopic}
	if len(c.listed) > 1 {
		pair = c.listed
	}
	namesNone := q.id == "" && len(q.names) == 0
	if pair[1] != "" && namesNone && q.contains("them", "they", "the two", "both", "those", "these", "which") {
		return Call{Tool: CompareTool, Args: Arguments{Subject: Subject{Job: pair[0]}, OtherJob: pair[1]}}
	}
	// "The one last week was fine; what is different?"
	if namesNone && c.topic != "" && q.period.IsSet() && !q.contains("my ") {
		return Call{Tool: CompareTool, Args: Arguments{Subject: Subject{Job: c.topic}, OtherPeriod: q.period}}
	}
	if namesOne && q.contains("now", "these days", "lately", "nowadays", "recent") {
		args.Period, args.OtherPeriod = Period{}, q.period
	}
	args.IsPlural, args.WantsFirst = false, q.contains("first", "oldest")
	if args.WantsFirst {
		args.Order, args.IsLatest = "", true
	}
	return Call{Tool: CompareTool, Args: args}
}

var (
	comparedWithCue = cue(`(?:it|that|this|^compared)\b.*\b(?:to|with|than|vs|versus|against).(?:my.|the.|last.|latest.|job.)*(?:xname|\d)`)
	changeCue       = cue(`(?:i|we).(?:\w+.)?(?:changed|dropped|lowered|reduced|cut|raised|bumped|switched|fixed|followed|went) (?:the|my).(?:change|fix)\b`)
	effectCue       = cue(`(?:did|has).(?:\S+.){1,3}(?:help|work|better|improve|pay) get.better`)
	rerunCue        = cue(`re.?run resubmit retry redo indices`)
	whichCue        = cue(`^which.(?:tasks?|ones?|index\w*|indices|ids?)(?:.exactly|.were.they|.though)?\W*$`)
	bareWhyCue      = cue(`^(?:and.|but.|ok.)?(?:why|how.come)(?:.(?:is|was).that|.though|.not)?\W*$`)
	whatNowCue      = cue(`avoid prevent what.(?:should|do|can).i.do\b logs?\b what.now lo(?:se|st)\b error.message`)
)

// classifyByOutcome has the questions about how jobs ended, or why they have not started.
func (q question) classifyByOutcome(args Arguments, c context) Call {
	wasOfFailure := c.last.Tool == WhyTool || c.last.Tool == FailuresTool
	followsFailure := wasOfFailure && q.has(fixCue, whatNowCue, whichCue) || c.last.Args.About != "" && q.has(bareWhyCue)
	asksForCause := q.has(whyCue) && q.has(stoppedCue, waitingCue)
	wantsRequest := q.has(predictCue) && !q.has(whyCue) && !followsFailure
	wasStoppedByOthers := args.About == AboutCancelled || args.About == AboutRestarted
	switch {
	case args.WorkOf != "" && q.has(currentRunCue):
		return Call{Tool: JobTool, Args: args}
	case q.asksForFailedTasks():
		args.About, args.IsPlural = AboutFailed, false
		return Call{Tool: WhyTool, Args: args}
	case wasOfFailure && q.suspected() != "":
		args.Suspected, args.Cause = q.suspected(), ""
		args.Job = cmp.Or(args.Job, c.topic)
		return Call{Tool: WhyTool, Args: args}
	case !q.mayBeOwn() && !asksForCause:
	case q.has(pastWaitCue) && !q.has(failureCue) && q.isAboutOne():
		return Call{Tool: JobTool, Args: args}
	case q.has(pastWaitCue) && !q.has(failureCue):
		return Call{Tool: JobsTool, Args: args}
	case q.asksWhyWaiting() && args.Job != "" && q.contains("fewer", "less ", "smaller", "shorter"):
		return Call{Tool: JobTool, Args: args}
	case q.asksWhyWaiting():
		return Call{Tool: WhyTool, Args: args}
	case wantsRequest:
	case q.has(countCue, listCue) && !q.has(whyCue) && wasStoppedByOthers && args.Job == "":
		return Call{Tool: JobsTool, Args: args}
	case q.isOwn && followsFailure && !q.has(stoppedCue, manyJobsCue) && !args.namesJobs():
		args.Job = c.topic
		return Call{Tool: WhyTool, Args: args}
	case q.has(stoppedCue) && !q.asksForFailedJobsUse(), q.isOwn && followsFailure, wasOfFailure && q.has(sameWorkCue, likewiseCue):
		return q.aboutFailures(args)
	}
	return Call{}
}

func (q question) asksForFailedTasks() bool {
	isOfTasks := q.has(arrayCue, rerunCue) || q.subject.Job != "" || q.subject.Name != ""
	return q.has(failedTaskCue) && !q.has(countCue) && isOfTasks
}

// asksForFailedJobsUse is true of "how much memory did the job that failed use?".
func (q question) asksForFailedJobsUse() bool {
	asksForAmount := q.has(resourceCue) && q.contains("how much", "how many", "how eff") || q.contains("how long", "wast")
	return asksForAmount && !q.has(whyCue)
}

func (q question) aboutFailures(args Arguments) Call {
	leavesJobOpen := args.Name == "" && !q.isAboutOne() && !q.has(whyCue, futureCue)
	isOfSeveral := args.IsPlural || q.has(countCue) || leavesJobOpen
	if args.Job != "" || !isOfSeveral || args.About == AboutWaiting || args.Order != "" {
		return Call{Tool: WhyTool, Args: args}
	}
	return Call{Tool: FailuresTool, Args: args}
}

func (q question) asksWhyWaiting() bool {
	if !q.has(waitingCue) || q.has(failureCue) {
		return false
	}
	isOfPast := q.contains("how long did")
	isOfUse := q.id != "" && q.has(resourceCue)
	return q.has(whyCue) || !q.has(listCue, countCue) && !isOfPast && !isOfUse
}
