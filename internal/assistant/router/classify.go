package router

// classify goes from the narrowest kind of question to the widest.
func (q question) classify() (_ Call, isSure bool) {
	args := Arguments{Job: q.topic}
	if q.id == "" && q.has(anotherJobCue) {
		args.Job = ""
	}
	switch {
	case q.asksForAction():
		return Call{Args: Arguments{Job: q.id}}, true // Not the topic: a command to paste must not hold a guess.
	case q.namesRule():
		return Call{Tool: DocsTool}, true
	case q.id != "":
		return q.classifyWithID(args)
	case q.isAboutAttachedScript() && q.scriptTool() != "":
		return Call{Tool: q.scriptTool(), Args: Arguments{Script: q.script}}, true
	case q.asksForDraft(), q.describesNewJob():
		return Call{Tool: DraftTool, Args: parseAmounts(q.undated, Arguments{Program: q.text})}, true
	}
	return q.classifyWithoutID(args)
}

func (q question) classifyWithID(args Arguments) (_ Call, isSure bool) {
	switch {
	case q.has(predictCue) && !q.contains("why"):
		return Call{Tool: PredictTool, Args: args}, true
	case q.has(stoppedCue), q.has(waitingCue) && (!q.has(resourceCue) || q.contains("why")):
		return Call{Tool: WhyTool, Args: args}, true
	case q.has(lintCue) && q.contains("script"):
		return Call{Tool: LintTool, Args: args}, true
	}
	return Call{Tool: JobTool, Args: args}, q.has(usageCue)
}

func (q question) classifyWithoutID(args Arguments) (_ Call, isSure bool) {
	switch {
	case q.has(rankingCue) && !q.has(limitsCue) && !q.isGeneral:
		return Call{Tool: JobsTool, Args: Arguments{Order: ByWaste}}, true
	case q.asksForPeriodUsage():
		return Call{Tool: JobsTool}, true
	case q.asksForReport():
		return Call{Tool: ReportTool, Args: Arguments{Month: q.month}}, true
	case q.asksWhyWaiting():
		args.About = AboutWaiting
		return Call{Tool: WhyTool, Args: args}, true
	case q.has(stoppedCue) && q.isAboutJobs("job"):
		args.About = AboutStopped
		return Call{Tool: WhyTool, Args: args}, true
	case q.has(limitsCue) && !q.contains("my "):
		return Call{Tool: LimitsTool}, true
	case q.asksForList():
		return Call{Tool: JobsTool}, true
	case q.asksForPrediction():
		return Call{Tool: PredictTool, Args: args}, true
	case q.asksForLint():
		return Call{Tool: LintTool, Args: args}, true
	case q.has(usageCue) && q.isOwn && (q.topic != "" || q.contains("job", "run")):
		return Call{Tool: JobTool, Args: args}, true
	}
	return Call{Tool: DocsTool}, false
}

func (q question) asksForAction() bool {
	isCommand := q.has(actionCue) && !q.isGeneral && !q.has(draftCue)
	return isCommand || q.id != "" && q.has(howToActCue)
}

func (q question) isAboutAttachedScript() bool {
	return q.script != "" && (q.topic == "" || q.has(scriptCue) && !q.has(thisJobCue))
}

// scriptTool returns the tool for the attached script, or "".
func (q question) scriptTool() string {
	switch {
	case q.has(predictCue), q.has(usageCue) && !q.has(lintCue) && q.has(scriptCue):
		return PredictTool
	case q.text == "", q.has(lintCue), q.has(scriptCue) && !q.has(draftCue):
		return LintTool
	}
	return ""
}

func (q question) asksForDraft() bool {
	return q.has(draftCue) && (q.namesProgram || !q.isGeneral && !q.has(lintCue, predictCue))
}

// describesNewJob is true of "gromacs for 2 days".
func (q question) describesNewJob() bool {
	return q.namesProgram && parseAmounts(q.undated, Arguments{}).Minutes > 0 && !q.has(stoppedCue, waitingCue)
}

// isAboutJobs is true of a specific question that is about the user's own jobs, or has one of the words.
func (q question) isAboutJobs(words ...string) bool {
	return !q.isGeneral && (q.isOwn || q.contains(words...))
}

func (q question) asksForPeriodUsage() bool {
	if q.isGeneral || !q.period.IsSet() {
		return false
	}
	return q.has(summaryCue) || q.has(usageCue) && q.isOwn && !q.has(oneJobCue, stoppedCue, waitingCue, predictCue)
}

func (q question) asksForReport() bool {
	asksForSummary := q.has(summaryCue) && !q.isGeneral && !q.contains("running")
	return asksForSummary || q.month != "" && (q.isOwn || q.has(usageCue))
}

func (q question) asksWhyWaiting() bool {
	isAboutWaiting := q.has(waitingCue) && q.isAboutJobs("job", "still") && !q.has(stoppedCue)
	return isAboutWaiting && (!q.has(listCue) || q.contains("why"))
}

func (q question) asksForList() bool {
	listsPeriod := q.period.IsSet() && !q.isGeneral && q.has(manyJobsCue)
	listsRecent := q.has(listCue) && q.isAboutJobs("job", "running")
	return listsPeriod || listsRecent || q.has(stateCue) && !q.has(usageCue)
}

func (q question) asksForPrediction() bool {
	if !q.has(predictCue) || q.isGeneral {
		return false
	}
	return q.isOwn || q.topic != "" || q.has(scriptCue) || q.contains("next")
}

func (q question) asksForLint() bool {
	if !q.has(lintCue) {
		return false
	}
	return q.isOwn && q.contains("script") || !q.isGeneral && q.has(scriptFile, thisScriptCue)
}
