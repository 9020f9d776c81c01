package router

// classify goes from the narrowest kind of question to the widest.
func (q question) classify(c context) (_ Call, isSure bool) {
	if q.asksForAction() {
		// Not the topic: a command to paste must not hold a guess.
		return Call{Args: Arguments{Subject: Subject{Job: q.id}}}, true
	}
	if q.has(helpCue) && q.script == "" {
		return Call{Tool: Help}, true
	}
	if q.namesRule() {
		return Call{Tool: DocsTool}, true
	}
	for _, classify := range []func(context) Call{q.classifyScript, q.classifySite, q.classifyOwnJobs} {
		if call := classify(c); call.Tool != "" {
			return call, true
		}
	}
	ofJobs := q.aboutUse(q.arguments())
	switch mentionsJob := q.isOwn && q.mentionsJob(c); {
	// A question about the user's own jobs is never answered by a page that happens to share its words.
	case q.id != "", mentionsJob && (q.namesJobAsSuch() || !hasOtherTopic(q.text)):
		return ofJobs, false
	case mentionsJob && (q.has(freshJobCue) || q.has(pronounCue)):
		return Call{Tool: DocsTool, Args: ofJobs.Args, Otherwise: ofJobs.Tool}, false
	}
	return Call{Tool: DocsTool}, false
}

func (q question) arguments() Arguments {
	args := Arguments{Subject: q.subject, OtherJob: q.otherID, WantsConfig: q.has(configCue), WantsWarning: q.contains("warn")}
	if len(q.names) > 1 {
		args.OtherName = q.names[1]
	}
	return args
}

func (q question) mentionsJob(c context) bool {
	s := q.subject
	return s.namesJobs() && (s.Job == "" || c.isAboutJobs()) || s.Kind != "" || q.has(anyJobCue, manyJobsCue) || c.isAboutJobs()
}

func (q question) asksForAction() bool {
	isCommand := q.has(actionCue) && !q.isGeneral && !q.has(draftCue, failedTaskCue, convertCue)
	return isCommand || q.id != "" && q.has(howToActCue)
}

// classifyScript has the questions about a script that is given, or is to be written.
func (q question) classifyScript(c context) Call {
	isOfAttached := q.isAboutAttachedScript(c)
	args := Arguments{Script: q.script}
	if !isOfAttached {
		args = q.arguments()
		args.About, args.Cause = "", ""
	}
	isOfScript := isOfAttached || q.has(scriptFile, thisScriptCue) || q.isOwn && q.contains("script")
	switch {
	case q.has(convertCue) && (isOfScript || q.isOwn && q.target() != ""):
		args.To = q.target()
		return Call{Tool: ConvertTool, Args: args}
	case isOfAttached:
		return Call{Tool: q.scriptTool(), Args: args}
	case q.id == "" && q.asksForDraft(), q.describesNewJob():
		return Call{Tool: DraftTool, Args: parseAmounts(q.undated, Arguments{Program: q.undated})}
	case !isOfScript || q.isGeneral || q.contains("scripts") || q.has(predictCue) && !q.has(fixCue):
	case q.has(fixCue):
		return Call{Tool: FixTool, Args: args}
	case q.has(lintCue) || q.contains("show"):
		return Call{Tool: LintTool, Args: args}
	}
	return Call{}
}

func (q question) isAboutAttachedScript(c context) bool {
	if q.script == "" || q.id != "" {
		return false
	}
	return !c.isAboutJobs() && !q.has(thisJobCue) || c.last.Tool == "" || q.has(scriptCue) && !q.has(thisJobCue)
}

// scriptTool returns the tool for the attached script, or "".
func (q question) scriptTool() string {
	switch {
	case q.has(fixCue) && !q.contains("look correct", "is this correct", "is it correct"):
		return FixTool
	case q.has(predictCue), q.has(usageCue) && !q.has(lintCue, stoppedCue) && q.has(scriptCue):
		return PredictTool
	case q.text == "", q.has(lintCue), q.has(scriptCue) && !q.has(draftCue):
		return LintTool
	}
	return ""
}

var schedulerName = cue(`slurm sbatch torque (?:open)?pbs qsub`)

// target is the scheduler that a script is to be converted to, or "" for this cluster's.
func (q question) target() string {
	names := map[string]string{"sbatch": "slurm", "qsub": "pbs", "openpbs": "pbs", "slurm": "slurm", "pbs": "pbs", "torque": "torque"}
	for _, at := range schedulerName().FindAllStringIndex(q.text, -1) {
		if leadsToTarget().MatchString(q.text[:at[0]]) || followsTarget().MatchString(q.text[at[1]:]) {
			return names[q.text[at[0]:at[1]]]
		}
	}
	return ""
}

var (
	leadsToTarget = cue(`(?:to|into|for|as|on|in|under).(?:an?.)?$`)
	followsTarget = cue(`^.(?:version|equivalent)`)
)

func (q question) asksForDraft() bool {
	isOfPastJob := q.has(oneJobCue) && q.contains("my ", "the script") && !q.namesProgram && !q.contains("write", "draft")
	isOfOwnScript := q.has(fixCue, configCue) || q.contains("my script", "my "+nameMark+" script")
	return q.has(draftCue) && !isOfPastJob && !isOfOwnScript && (q.namesProgram || !q.isGeneral && !q.has(lintCue, predictCue))
}

// describesNewJob is true of "gromacs for 2 days".
func (q question) describesNewJob() bool {
	isOfPast := q.has(stoppedCue, waitingCue, whyCue) || q.id != "" || q.contains("my ", "took", "did ", "was ")
	return q.namesProgram && !isOfPast && parseAmounts(q.undated, Arguments{}).Minutes > 0
}

// classifySite has the questions about the cluster.
func (q question) classifySite(context) Call {
	isOfOneJob := q.id != "" || q.has(whyCue) && q.has(oneJobCue)
	switch {
	case isOfOneJob:
	case q.has(maintenanceCue) && !q.contains("during", "happens"):
		return Call{Tool: MaintenanceTool}
	case q.has(fairShareCue) && q.contains("my ", "our ", " i ") && !q.contains("mean"):
		return Call{Tool: FairShareTool}
	case q.has(clusterCue) && q.has(usageCue, costCue, stoppedCue, manyJobsCue, wasteOrderCue, heavyUserCue) && !q.has(oneJobCue):
		return q.aboutCluster(Arguments{})
	case q.asksForLimits():
		return Call{Tool: LimitsTool}
	}
	return Call{}
}

func (q question) asksForLimits() bool {
	if !q.has(limitsCue) || len(q.names) > 0 {
		return false
	}
	isOfOwnJobs := q.has(ownJobsCue) || q.period.IsSet() || q.contains("which job", "which run", "which one", "did ", "was ", " used")
	return !isOfOwnJobs || q.contains("can i", "may i", "am i allowed") && !q.has(savingsCue) && !q.contains("reduce", "lower", "cut")
}

var heavyUserCue = cue(`top heaviest biggest hog busy`)

// aboutCluster keeps what an earlier question of the kind said, and this one leaves open.
func (q question) aboutCluster(args Arguments) Call {
	if q.period.IsSet() {
		args.Period, args.About = q.period, ""
	}
	if q.has(ongoingCue) || q.contains(" now") {
		args.About = AboutRunning
	}
	if measure := q.measure(args.Measure); measure != "" {
		args.Measure = measure
	}
	switch {
	case q.contains("account", "group", "lab", "project", "department"):
		args.GroupBy = "account"
	case q.contains("partition", "queue"):
		args.GroupBy = "queue"
	case q.contains("who", "user"):
		args.GroupBy = "user"
	}
	return Call{Tool: ClusterTool, Args: args}
}

func (q question) measure(before string) string {
	isWaste := q.contains("idle", "wast", "efficien", "unused", "under", "over", "worst", "offend")
	keepsWaste := !q.contains("use", "hours") && (before == IdleCores || before == IdleGPUs || before == IdleMemory)
	switch {
	case q.has(gpuCue) && (isWaste || keepsWaste):
		return IdleGPUs
	case q.has(gpuCue):
		return GPUHours
	case q.has(stoppedCue):
		return Failures
	case q.contains("memory", " ram"):
		return IdleMemory
	case isWaste, keepsWaste && q.contains("core", "cpu"):
		return IdleCores
	case q.has(costCue) && !q.has(hoursCue):
		return Charges
	case q.contains("most jobs", "many jobs"):
		return JobCount
	case q.has(usageCue, hoursCue, heavyUserCue):
		return CoreHours
	}
	return ""
}
