package router

// classifyScript has the questions about a script that is given, or is to be written.
func (q question) classifyScript(c context) Call {
	isOfAttached := q.isAboutAttachedScript(c)
	args := Arguments{Script: q.script}
	if !isOfAttached {
		args = q.arguments().inAnyState()
	}
	followsCheck := c.last.Tool == LintTool && q.has(fixCue)
	isOfScript := isOfAttached || q.has(scriptFile, thisScriptCue) || followsCheck
	isOfScript = isOfScript || q.isOwn && q.contains("script")
	isOfKnownWork := len(q.names) > 0 || c.isAboutJobs() && !q.contains(" new ", "another")
	wantsRequest := q.has(predictCue) && !q.has(fixCue)
	switch {
	case q.has(convertCue) && (isOfScript || q.isOwn && q.target() != ""):
		args.To = q.target()
		return Call{Tool: ConvertTool, Args: args}
	case isOfAttached:
		return Call{Tool: q.scriptTool(), Args: args}
	case q.asksForDraft() && !q.namesProgram && isOfKnownWork:
		// What is wanted is the lines for work that has run, of which a draft would know nothing.
		return Call{Tool: WorkloadsTool, Args: args.ofWork()}
	case q.id == "" && q.asksForDraft(), q.describesNewJob():
		return Call{Tool: DraftTool, Args: parseAmounts(q.undated, Arguments{Program: q.undated})}
	case !isOfScript || q.isGeneral || q.has(workloadsCue) || wantsRequest:
	case q.has(fixCue):
		return Call{Tool: FixTool, Args: args}
	case q.has(lintCue) || q.contains("show"):
		return Call{Tool: LintTool, Args: args}
	}
	return Call{}
}

func (q question) isAboutAttachedScript(c context) bool {
	switch {
	case q.script == "" || q.id != "":
		return false
	case c.last.Tool == "":
		return true
	}
	return !q.has(thisJobCue) && (!c.isAboutJobs() || q.has(scriptCue))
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

var (
	schedulerName = cue(`slurm sbatch torque (?:open)?pbs qsub`)
	leadsToTarget = cue(`(?:to|into|for|as|on|in|under).(?:an?.)?$`)
	followsTarget = cue(`^.(?:version|equivalent)`)
)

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

func (q question) asksForDraft() bool {
	isOfPastJob := q.has(oneJobCue) && q.contains("my ", "the script") && !q.namesProgram && !q.contains("write", "draft")
	isOfOwnScript := q.has(fixCue, configCue) || q.contains("my script", "my "+nameMark+" script", "the script of", "the script for "+nameMark)
	isOfNewScript := q.namesProgram || !q.isGeneral && !q.has(lintCue, predictCue)
	return q.has(draftCue) && !isOfPastJob && !isOfOwnScript && isOfNewScript
}

// describesNewJob is true of "gromacs for 2 days".
func (q question) describesNewJob() bool {
	isPlanned := planCue().MatchString(q.undated)
	isOfPast := q.has(stoppedCue, waitingCue, whyCue) || q.id != "" || !isPlanned && q.contains("my ", "took", "did ", "was ")
	amounts := parseAmounts(q.undated, Arguments{})
	hasSize := amounts.Minutes > 0 || isPlanned && amounts.Cores+amounts.GPUs+amounts.Nodes > 0
	return q.namesProgram && !isOfPast && hasSize
}

var planCue = cue(`^(?:train|run|fine.?tune|serve)\b (?:want|need|like|have|going).to.(?:train|run|fine.?tune|serve)\b how.(?:do|can).i.(?:train|run|fine.?tune|serve)\b`)
