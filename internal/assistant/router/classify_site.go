package router

// classifyForAdmin keeps a conversation on the cluster, and takes the questions of an admin who has no jobs to be about everyone's.
func (q question) classifyForAdmin(c context) (_ Call, isOfCluster bool) {
	isOfOwn := q.id != "" || q.script != "" || len(q.names) > 0 || q.contains("my ")
	if isOfOwn || q.isGeneral || q.has(draftCue, maintenanceCue, helpCue) {
		return Call{}, false
	}
	speaksOfUse := q.speaksOfJobs() || q.has(usageCue, costCue, savingsCue, summaryCue, improvedCue, warningCue, clusterCue)
	isOfLimits := q.has(limitsCue) && !q.has(usageCue)
	isOfSite := isOfLimits || q.hasOtherTopic && !q.speaksOfJobs() || q.contains("should i request", "should i ask")
	switch {
	case c.last.Tool == ClusterTool && c.last.Args.About == AboutRunning && q.has(pronounCue):
		return c.last, true
	case c.last.Tool == ClusterTool && (q.has(followUpCue, clusterCue, pronounCue) || speaksOfUse || q.period.IsSet()):
		return q.aboutCluster(c.last.Args), true
	case q.isAdmin && q.has(savingsCue) && q.contains("jobcoach", " us", "we "):
	case q.isAdmin && q.hasNoJobs && speaksOfUse && !isOfSite:
	case q.isAdmin && q.has(waitingCue) && q.has(anyoneCue):
	default:
		return Call{}, false
	}
	return q.aboutCluster(Arguments{}), true
}

// classifySite has the questions about the cluster.
func (q question) classifySite(c context) Call {
	isOfOneJob := q.id != "" || q.has(whyCue) && q.has(oneJobCue) && !q.contains("fair")
	switch {
	case isOfOneJob:
	case q.has(maintenanceCue) && !q.contains("during", "happens"):
		return Call{Tool: MaintenanceTool}
	case c.last.Tool == FairShareTool && q.has(pronounCue) && !q.speaksOfJobs():
		return c.last
	case q.has(fairShareCue) && q.contains("my ", "mine", "our ", " i ") && !q.contains("mean"):
		return Call{Tool: FairShareTool}
	case q.has(clusterCue) && q.has(usageCue, costCue, stoppedCue, manyJobsCue, wasteOrderCue, heavyUserCue) && !q.has(oneJobCue) && !q.contains("my "):
		return q.aboutCluster(Arguments{})
	case q.asksForLimits(c):
		return Call{Tool: LimitsTool}
	}
	return Call{}
}

func (q question) asksForLimits(c context) bool {
	if !q.has(limitsCue) || len(q.names) > 0 {
		return false
	}
	isOfOwnJobs := q.has(ownJobsCue) || q.period.IsSet() || q.contains("which job", "which run", "which one", "of them", "of those", "did ", "was ", " used", "took", " ran")
	namesNoLimit := !q.contains("can ", "allow", "limit", "partition", "queue", "node", "possible", "here", "cluster", "available")
	isOfOwnJobs = isOfOwnJobs || namesNoLimit && (c.isAboutJobs() || q.subject.Order != "")
	asksForLeave := q.contains("can i", "may i", "am i allowed") && !q.has(savingsCue) && !q.contains("reduce", "lower", "cut")
	return !isOfOwnJobs || asksForLeave
}

var anyoneCue = cue(`any(?:one|body) who\b whos\b people users`)

var improvedCue = cue(`improved followed listen got.better`)

var heavyUserCue = cue(`top heaviest biggest hog busy`)

// aboutCluster keeps what an earlier question of the kind said, and this one leaves open.
func (q question) aboutCluster(args Arguments) Call {
	if args.About == AboutWaiting {
		args.About = ""
	}
	if q.period.IsSet() {
		args.Period, args.About = q.period, ""
	}
	if q.has(runningCue) || q.contains(" now", "currently", "at the moment") {
		args.About = AboutRunning
	}
	if q.has(waitingCue) && !q.has(pastWaitCue, runningCue, wasteCue) && !q.period.IsSet() {
		args.About = AboutWaiting
	}
	args.Focus = ""
	if q.has(focusCues[OnCores]) {
		args.Focus = OnCores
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
	couldBeSaved := q.has(savingsCue) && q.contains("could", "can ", "would")
	isWaste := couldBeSaved || q.contains("idle", "wast", "efficien", "unused", "not using", "nt using", "under", "over", "worst", "offend")
	keepsWaste := !q.contains("use", "hours") && (before == IdleCores || before == IdleGPUs || before == IdleMemory)
	switch {
	case q.has(savingsCue, improvedCue) && !couldBeSaved:
		return Saved
	case q.has(restartedCue) || q.contains("warn", "mails", "did we send", "did you send"):
		return Actions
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
	case q.contains("most jobs", "many jobs", "spam", "tiny", "small jobs", "short jobs"):
		return JobCount
	case q.has(usageCue, hoursCue, heavyUserCue):
		return CoreHours
	}
	return ""
}
