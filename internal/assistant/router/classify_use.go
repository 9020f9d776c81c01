package router

// classifyByUse has the questions about what jobs used, and should ask for.
func (q question) classifyByUse(args Arguments, _ context) Call {
	isRanked := args.Order != ""
	isOfAll := args.Job == "" && args.Name == "" && args.Kind == ""
	isOfGPUs := q.has(gpuCue) && !q.has(countCue) && (q.isOwn || q.has(usageCue))
	isOfSomeJob := !isOfAll || q.has(anyJobCue, manyJobsCue, oneJobCue)
	switch {
	case q.contains("bundl") && q.contains("how"):
		return Call{Tool: DocsTool}
	case q.contains("bundl"):
		return Call{Tool: WorkloadsTool, Args: args.ofWork().inAnyState()}
	case q.asksAboutWorkloads(args):
		return Call{Tool: WorkloadsTool, Args: args.inAnyState()}
	case !q.mayBeOwn() && !q.has(summaryCue, listCue) && !isRanked:
	case isOfGPUs && !isRanked:
		return Call{Tool: GPUTool, Args: args}
	case q.contains("much longer"):
		return Call{Tool: JobTool, Args: args}
	case q.has(predictCue) && !isRanked:
		return q.aboutNextRun(args)
	case isRanked && (q.has(rankingCue) || !q.isAboutOne()):
		return Call{Tool: JobsTool, Args: args}
	case isOfAll && q.asksForSummary() && q.period.IsSet() && q.month == "":
		return Call{Tool: JobsTool, Args: args}
	case isOfAll && q.asksForSummary():
		return Call{Tool: ReportTool, Args: Arguments{Month: q.month}}
	case q.asksForList(args):
		return Call{Tool: JobsTool, Args: args}
	case q.hasOtherTopic && len(q.names) == 0 && !q.has(resourceCue):
	case q.isOwn && q.has(usageCue, whereCue, stateCue, fixCue) && isOfSomeJob:
		return q.aboutUse(args)
	}
	return Call{}
}

var rankingCue = cue(`which what.(?:is|was|are).my whats.my show list top\b`)

func (q question) asksAboutWorkloads(args Arguments) bool {
	isOfEngine := args.Kind == KindPipeline || args.Kind == KindSnakemake || args.Kind == KindNextflow
	wantsConfig := q.has(configCue) && (isOfEngine || args.Name != "")
	isOfSeveral := q.has(workloadsCue) && args.Job == "" && (q.mayBeOwn() || !q.contains("what is", "what are"))
	return wantsConfig || isOfSeveral
}

func (q question) aboutNextRun(args Arguments) Call {
	isOfNextRun := q.contains("next") && args.Name == "" && !args.IsPlural
	if q.isAboutOne() || q.has(scriptFile, thisScriptCue) || isOfNextRun {
		return Call{Tool: PredictTool, Args: args}
	}
	if q.isOwn || q.contains("should i") {
		return Call{Tool: WorkloadsTool, Args: args.inAnyState()}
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
	isUnnamed := args.Name == "" && args.Kind == ""
	wantsRows := !q.has(usageCue) || q.contains("list", "show", "status") || args.About != ""
	isOfPeriod := q.period.IsSet() && q.has(manyJobsCue) && (args.Name == "" || !q.has(usageCue))
	isOfState := args.About != "" && args.Name == ""
	isOfSeveral := !q.isAboutOne() && (q.has(listCue) && wantsRows || isOfState)
	asksIfDone := q.has(stateCue) && !q.has(usageCue) && isUnnamed && !args.IsLatest
	return isOfPeriod || isOfSeveral || asksIfDone || q.has(countCue)
}
