package router

// classify goes from the narrowest kind of question to the widest.
func (q question) classify(c context) (_ Call, isSure bool) {
	switch {
	case q.asksForAction():
		// Not the topic: a command to paste must not hold a guess.
		return Call{Args: Arguments{Subject: Subject{Job: q.id}}}, true
	case q.has(helpCue) && q.script == "":
		return Call{Tool: Help}, true
	case q.namesRule():
		return Call{Tool: DocsTool}, true
	case q.has(howToCancelCue) && !q.has(warningCue):
		return Call{Tool: DocsTool, Args: Arguments{Query: "cancel a job"}}, true
	case q.has(whereOutputCue) && !q.has(stoppedCue) && c.last.Tool != WhyTool && c.last.Tool != FailuresTool:
		return Call{Tool: DocsTool, Args: Arguments{Query: "where to find the output and error files"}}, true
	case q.has(exitCodeCue) && q.id == "" && !q.contains("my "):
		return Call{Tool: DocsTool, Args: Arguments{Query: "what an exit code means"}}, true
	}
	for _, classify := range []func(context) Call{q.classifyScript, q.classifySite, q.classifyOwnJobs} {
		if call := classify(c); call.Tool != "" {
			return call, true
		}
	}
	return q.guess(c), false
}

// guess never leaves a question about the user's own jobs to a page that happens to share its words.
func (q question) guess(c context) Call {
	ofJobs := q.aboutUse(q.arguments())
	s := q.subject
	refersBack := c.isAboutJobs() && (q.has(pronounCue, followUpCue) || q.isPlain || q.speaksOfJobs())
	wasOfReason := c.last.Tool == WhyTool || c.last.Tool == FailuresTool
	if refersBack && wasOfReason && s.Job == c.topic && !q.has(usageCue) {
		ofJobs.Tool = c.last.Tool
	}
	isNamed := s.Name != "" || s.NameIsSure || s.Cluster != ""
	isOfPeriod := q.period.IsSet() && !q.hasOtherWords
	mentionsJob := q.isOwn && (isNamed || q.speaksOfJobs() || isOfPeriod)
	switch {
	case q.id != "", (mentionsJob || refersBack && q.isOwn) && !q.hasOtherTopic, mentionsJob && q.namesJobAsSuch():
		return ofJobs
	case mentionsJob || refersBack:
		return Call{Tool: DocsTool, Args: ofJobs.Args, Otherwise: ofJobs.Tool}
	case q.isPlain && !q.isGeneral && q.has(troubleCue):
		return Call{Tool: DocsTool, Otherwise: WorkloadsTool}
	}
	return Call{Tool: DocsTool}
}

// troubleCue is all that a vague question may have.
var troubleCue = cue(`me\b i\b my\b everything all\b ok\b okay fine\b wrong problem missing`)

func (q question) arguments() Arguments {
	args := Arguments{Subject: q.subject, OtherJob: q.otherID, WantsConfig: q.has(configCue), WantsWarning: q.contains("warn")}
	args.Focus = q.focus()
	if args.Focus != "" {
		proposed := parseAmounts(q.text, Arguments{})
		args.Cores, args.GPUs, args.Memory, args.Minutes = proposed.Cores, proposed.GPUs, proposed.Memory, proposed.Minutes
	}
	if len(q.names) > 1 {
		args.OtherName = q.names[1]
	}
	return args
}

// inAnyState is for a question in which "failed" tells why it is asked, and not which jobs it is about.
func (args Arguments) inAnyState() Arguments {
	args.About, args.Cause = "", ""
	return args
}

// ofWork widens a job to all the runs of its work.
func (args Arguments) ofWork() Arguments {
	if args.Job != "" {
		args.Subject = Subject{WorkOf: args.Job}
	}
	return args
}

func (q question) asksForAction() bool {
	isCommand := q.has(actionCue) && !q.isGeneral && !q.has(draftCue, failedTaskCue, convertCue) && !q.contains("should i")
	if q.describesNewJob() {
		return false
	}
	return isCommand || q.id != "" && q.has(howToActCue)
}
