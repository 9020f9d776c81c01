package router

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

// mayBeOwn also takes a question that leaves out "my".
func (q question) mayBeOwn() bool {
	return q.isOwn || q.period.IsSet() || q.has(anyJobCue, manyJobsCue) || q.subject.Kind != ""
}

func (q question) classifyByKeyWord(args Arguments, c context) Call {
	switch {
	case q.has(warningCue) && (q.mayBeOwn() || q.has(whyCue) || q.contains(" me")) && !q.contains("stop ", "turn off", "unsubscribe", "how often"):
		args.About, args.Cause = "", ""
		return Call{Tool: WarningsTool, Args: args}
	case q.has(savingsCue) && !q.contains("file", "output", "checkpoint", "result", "data") && (q.mayBeOwn() || q.contains(" i ", "savings")):
		return Call{Tool: SavingsTool, Args: args}
	case !q.mayBeOwn():
	case q.has(compareCue) && q.month != "" && args.Name == "" && !q.isAboutOne():
		return Call{Tool: ReportTool, Args: Arguments{Month: q.laterMonth(c)}}
	case q.has(compareCue) && (args.OtherJob != "" || !q.comparesUseToRequest()):
		return q.aboutTwo(args, c)
	case q.has(costCue) && args.Order == "" && !q.contains("wast", "idle", "spend in the queue", "spend waiting") && !q.asksForPeriodsHours():
		return Call{Tool: CostTool, Args: args}
	}
	return Call{}
}

// comparesUseToRequest is true of "did it use less than I asked for?".
func (q question) comparesUseToRequest() bool {
	return q.contains("request", "asked", "alloc", "reserv", "than i need", "than it need", "than needed", "limit")
}

// laterMonth is the one whose report also has the month before it.
func (q question) laterMonth(c context) string {
	if q.contains("month") || c.last.Tool == ReportTool {
		return c.last.Args.Month
	}
	return ""
}

func (q question) aboutTwo(args Arguments, c context) Call {
	// "Compare it with 102" names only the other.
	namesOnlyOther := c.topic != "" && q.contains(" it ", " that ", "compared to", "compared with") && args.OtherJob == "" && args.OtherName == ""
	if namesOnlyOther && (q.id != "" || len(q.names) > 0) {
		return Call{Tool: CompareTool, Args: Arguments{Subject: Subject{Job: c.topic}, OtherJob: q.id, OtherName: args.Name}}
	}
	pair := []JobID{c.topic, c.earlierTopic}
	if len(c.listed) > 1 {
		pair = c.listed
	}
	if pair[1] != "" && q.id == "" && len(q.names) == 0 && q.contains("them", "they", "the two", "both", "those", "these", "which") {
		return Call{Tool: CompareTool, Args: Arguments{Subject: Subject{Job: pair[0]}, OtherJob: pair[1]}}
	}
	args.IsPlural = false
	return Call{Tool: CompareTool, Args: args}
}

// asksForPeriodsHours leaves "how many core-hours did I use?" to the answers that also give the efficiency.
func (q question) asksForPeriodsHours() bool {
	return q.has(hoursCue) && !q.has(gpuCue) && q.subject.Job == "" && q.subject.Name == "" && !q.contains("left", "remain")
}

// classifyByOutcome has the questions about how jobs ended, or why they have not started.
func (q question) classifyByOutcome(args Arguments, c context) Call {
	isAfterFailure := c.last.Tool == WhyTool || c.last.Tool == FailuresTool
	asksWhatNow := q.has(fixCue) || q.contains("avoid", "prevent", "what should i do", "what do i do", "what can i do", "log", "what now")
	switch {
	case q.has(failedTaskCue) && !q.has(countCue) && (q.has(arrayCue, rerunCue) || args.Job != "" || args.Name != ""):
		args.About, args.IsPlural = AboutFailed, false
		return Call{Tool: WhyTool, Args: args}
	case !q.mayBeOwn() && !(q.has(whyCue) && q.has(stoppedCue, waitingCue)):
	case q.has(predictCue) && !q.has(whyCue) && !q.asksWhyWaiting() && (!isAfterFailure || !asksWhatNow):
	case q.asksWhyWaiting():
		return Call{Tool: WhyTool, Args: args}
	case q.has(countCue, listCue) && !q.has(whyCue) && (args.About == AboutCancelled || args.About == AboutRestarted) && args.Job == "":
		return Call{Tool: JobsTool, Args: args}
	case q.has(stoppedCue) && (!q.has(resourceCue) || q.has(whyCue) || args.Cause != "" || !q.contains("how much", "how many", "how eff")):
		return q.aboutFailures(args)
	case q.isOwn && (isAfterFailure && (asksWhatNow || q.has(whichCue)) || q.isBareWhy(c)):
		return q.aboutFailures(args)
	}
	return Call{}
}

// isBareWhy is true of "why?" after a job that did not go well.
func (q question) isBareWhy(c context) bool {
	return bareWhy().MatchString(q.text) && c.last.Args.About != ""
}

var (
	rerunCue = cue(`re.?run resubmit retry redo indices`)
	whichCue = cue(`^which.(?:tasks?|ones?)\W*$`)
	bareWhy  = cue(`^(?:and.|but.|ok.)?(?:why|how.come)(?:.(?:is|was).that|.though|.not)?\W*$`)
)

func (q question) aboutFailures(args Arguments) Call {
	isOfSeveral := args.IsPlural || q.has(countCue) || args.Name == "" && !q.isAboutOne() && !q.has(whyCue)
	if args.Job != "" || !isOfSeveral || args.About == AboutWaiting {
		return Call{Tool: WhyTool, Args: args}
	}
	return Call{Tool: FailuresTool, Args: args}
}

func (q question) asksWhyWaiting() bool {
	if !q.has(waitingCue) || q.has(stoppedCue) {
		return false
	}
	isOfPast := q.contains("how long did")
	isOfUse := q.id != "" && q.has(resourceCue)
	return q.has(whyCue) || !q.has(listCue, countCue) && !isOfPast && !isOfUse
}

// classifyByUse has the questions about what jobs used, and should ask for.
func (q question) classifyByUse(args Arguments, _ context) Call {
	isOfAll := args.Job == "" && args.Name == "" && args.Kind == ""
	switch {
	case q.asksAboutWorkloads(args):
		args.About, args.Cause = "", ""
		return Call{Tool: WorkloadsTool, Args: args}
	case !q.mayBeOwn() && !q.has(summaryCue, listCue) && args.Order == "":
	case q.has(gpuCue) && args.Order == "" && !q.has(countCue) && (q.isOwn || q.has(usageCue)):
		return Call{Tool: GPUTool, Args: args}
	case q.has(predictCue) && args.Order == "":
		return q.aboutNextRun(args)
	case args.Order != "" && (q.contains("which", "what is my", "whats my", "what was my", "what are", "show", "list", "top") || !q.isAboutOne()):
		return Call{Tool: JobsTool, Args: args}
	case isOfAll && q.asksForSummary() && q.period.IsSet() && q.month == "":
		return Call{Tool: JobsTool, Args: args}
	case isOfAll && q.asksForSummary():
		return Call{Tool: ReportTool, Args: Arguments{Month: q.month}}
	case q.asksForList(args):
		return Call{Tool: JobsTool, Args: args}
	case q.isOwn && q.has(usageCue, whereCue, stateCue, fixCue) && (!isOfAll || q.has(anyJobCue, manyJobsCue, oneJobCue)):
		return q.aboutUse(args)
	}
	return Call{}
}

func (q question) asksAboutWorkloads(args Arguments) bool {
	isOfEngine := args.Kind == KindPipeline || args.Kind == KindSnakemake || args.Kind == KindNextflow
	wantsConfig := q.has(configCue) && (isOfEngine || args.Name != "")
	isOfSeveral := q.has(workloadsCue) && args.Job == "" && (q.mayBeOwn() || !q.contains("what is", "what are"))
	return wantsConfig || isOfSeveral
}

func (q question) aboutNextRun(args Arguments) Call {
	args.About, args.Cause = "", ""
	namesScript := q.has(scriptFile, thisScriptCue)
	if q.isAboutOne() || namesScript || q.contains("next") && args.Name == "" && !args.IsPlural {
		return Call{Tool: PredictTool, Args: args}
	}
	if q.isOwn || q.contains("should i") {
		return Call{Tool: WorkloadsTool, Args: args}
	}
	return Call{}
}

func (q question) aboutUse(args Arguments) Call {
	switch {
	case q.isAboutOne(), q.has(whereCue, stateCue) && !args.IsPlural:
		args.IsOngoing = args.IsOngoing || q.has(stateCue) && !q.contains("did ")
		return Call{Tool: JobTool, Args: args}
	case args.Name == "" && args.Kind == "" && (args.Period.IsSet() || args.About != ""):
		return Call{Tool: JobsTool, Args: args}
	}
	return Call{Tool: WorkloadsTool, Args: args}
}

func (q question) asksForSummary() bool {
	if q.isAboutOne() || q.subject.About != "" || q.has(countCue) && !q.has(hoursCue) {
		return false
	}
	isOfPeriodsUse := q.period.IsSet() && q.has(usageCue)
	return q.has(summaryCue) || isOfPeriodsUse || q.contains("how much") && q.contains("wast")
}

func (q question) asksForList(args Arguments) bool {
	if args.Job != "" {
		return false
	}
	isOfPeriod := q.period.IsSet() && q.has(manyJobsCue) && (args.Name == "" || !q.has(usageCue))
	isOfRecent := q.has(listCue) && !q.isAboutOne() && (!q.has(usageCue) || q.contains("list", "show") || args.About != "")
	asksIfDone := q.has(stateCue) && !q.has(usageCue) && args.Name == "" && args.Kind == "" && !args.IsLatest
	return isOfPeriod || isOfRecent || asksIfDone || q.has(countCue) || args.About != "" && args.Name == "" && !q.isAboutOne()
}
