package router

import "strings"

// describedJobs reads what the question itself says of the jobs that it is about.
func (q question) describedJobs() Subject {
	s := Subject{Job: q.id, Cluster: q.cluster, Period: q.period, About: q.about(), Kind: q.kind(), IsLatest: q.has(latestCue), IsOngoing: q.has(ongoingCue, futureCue)}
	s.IsPlural = q.has(manyJobsCue) && !q.has(beforeCue, afterCue)
	if len(q.names) > 0 {
		s.Name = q.names[0]
	} else if q.id == "" {
		s.UnknownName, s.NameIsSure = unknownName(q.text)
	}
	for _, c := range causeCues {
		if s.Cause == "" && q.has(c.cue) && !q.has(negationCue) {
			s.Cause, s.About = c.cause, AboutFailed
		}
	}
	for _, c := range orderCues {
		if s.Order == "" && q.has(c.cue) {
			s.Order = c.order
		}
	}
	if m := taskCue().FindStringSubmatch(q.text); m != nil {
		s.Task, s.Kind = m[1], KindArray
	}
	if m := nthLastCue().FindStringSubmatch(q.text); m != nil {
		s.Skip = max(placeOf(m[1]), 1)
	}
	return s
}

// placeOf counts from 0.
func placeOf(ordinal string) int {
	for place, words := range []string{"first 1st top", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th"} {
		if strings.Contains(words, ordinal) {
			return place
		}
	}
	return 0
}

func (q question) about() string {
	// In "nothing starts, is it broken?", the doubt is not of the job.
	isStopped := q.has(stoppedCue) && (!q.has(waitingCue) || q.has(failureCue))
	switch {
	case isStopped && q.has(futureCue):
		return ""
	case isStopped && q.has(restartedCue):
		return AboutRestarted
	case isStopped && q.has(cancelledCue):
		return AboutCancelled
	case isStopped && q.has(anyStopCue):
		return AboutStopped
	case isStopped:
		return AboutFailed
	case q.has(pastWaitCue):
		return ""
	case q.has(waitingCue):
		return AboutWaiting
	case q.has(stateCue):
		return ""
	case q.has(runningCue) && !q.contains("been running", "was running", "running time", "est running"):
		return AboutRunning
	case q.has(completedCue) && !q.has(arrayCue):
		return AboutCompleted
	}
	return ""
}

func (q question) kind() string {
	switch {
	case q.contains(KindSnakemake, "snakefile"):
		return KindSnakemake
	case q.contains(KindNextflow, "nf-core"):
		return KindNextflow
	case q.contains("pipeline", "workflow") && len(q.names) == 0:
		return KindPipeline
	case q.contains("array") && len(q.names) == 0:
		return KindArray
	case q.has(gpuJobCue) && len(q.names) == 0:
		return KindGPU
	}
	return ""
}

// namesJobs is true where a question needs no earlier one to say which jobs it means.
func (s Subject) namesJobs() bool {
	isNamed := s.Job != "" || s.Name != "" || s.NameIsSure
	isNamed = isNamed || s.WorkOf != ""
	isPlaced := s.Period.IsSet() || s.Order != "" || s.Skip > 0 || s.Cluster != ""
	return isNamed || isPlaced
}

// withContext fills in what the question leaves to the conversation.
func (q question) withContext(s Subject, c context) Subject {
	last := c.last.Args.Subject
	if m := ordinalCue().FindStringSubmatch(q.text); m != nil && q.id == "" && placeOf(m[1]) < len(c.listed) && len(c.listed) > 1 {
		return Subject{Job: c.listed[placeOf(m[1])], About: s.About}
	}
	leavesJobOpen := c.topic != "" && s.Job == "" && s.Name == ""
	// "Did the earlier one fail too?" is about that run, however it ended.
	if leavesJobOpen && q.has(beforeCue) && q.has(likewiseCue) && !q.has(compareCue) {
		return Subject{WorkOf: c.topic, Before: c.topic}
	}
	if leavesJobOpen && q.has(currentRunCue) {
		return Subject{WorkOf: c.topic, About: AboutRunning}
	}
	asksForSum := q.has(costCue, countCue) || q.contains("wast")
	if leavesJobOpen && c.described.IsPlural && q.has(allOfThemCue) && asksForSum {
		return s.within(c.described)
	}
	if leavesJobOpen && q.has(sameWorkCue) {
		return Subject{WorkOf: c.topic, About: s.About, Period: s.Period, IsPlural: true}
	}
	isStep := s.Skip == 0 && q.has(beforeCue, afterCue)
	wasOfWork := last.Name != "" || last.Kind != ""
	switch {
	case isStep && q.has(compareCue):
		return q.toCompare(s, c)
	case isStep:
		return q.step(s, c)
	case q.continuesSet(s, c):
		return s.within(last)
	case q.asksToSaveOverall(s, last):
		return s
	case s.namesJobs() || q.has(freshJobCue) && !q.has(pronounCue):
		return s
	case s.Kind != "" && s.Kind != KindArray:
		return s
	case c.wasAboutSet() && (wasOfWork || s.IsPlural) && s.Task == "":
		return s.within(Subject{Name: last.Name, Kind: last.Kind, Period: last.Period, Cluster: last.Cluster})
	case q.describesAnother(s):
		return s
	case c.wasAboutWork() && !q.has(oneJobCue) && s.Task == "":
		s.WorkOf = c.topic
		return s
	}
	s.Job = c.topic
	return s
}

// asksToSaveOverall is true of "how much could I save?" after a question on all jobs, whose answer began with one of them.
func (q question) asksToSaveOverall(s, last Subject) bool {
	wasOfAll := last.Job == "" && last.Name == "" && last.IsPlural
	return wasOfAll && q.has(savingsCue) && !q.has(pronounCue) && s.Job == ""
}

// describesAnother is true of "and the one that timed out?" and "did any others fail?".
func (q question) describesAnother(s Subject) bool {
	isOfMany := s.IsPlural && !q.has(arrayCue, pronounCue, failedTaskCue)
	isByOutcome := q.contains("one that", "one which", "job that", "any other", "other job") && s.About != ""
	return isOfMany || isByOutcome || q.has(choosingCue)
}

// continuesSet is true of "and last week?" and "which of them took longest?".
func (q question) continuesSet(s Subject, c context) bool {
	if s.Job != "" || s.Name != "" || c.last.Tool == "" {
		return false
	}
	changesPeriod := (s.Period.IsSet() || s.Cluster != "") && q.has(followUpCue)
	narrows := c.wasAboutSet() && q.contains("of them", "of those", "of these", "which one")
	return changesPeriod || narrows
}

// within keeps the parts of an earlier description that the later leaves open.
func (s Subject) within(earlier Subject) Subject {
	s.Name, s.WorkOf = earlier.Name, earlier.WorkOf
	if s.Kind == "" {
		s.Kind = earlier.Kind
	}
	if s.About == "" {
		s.About, s.Cause = earlier.About, earlier.Cause
	}
	if s.Cluster == "" {
		s.Cluster = earlier.Cluster
	}
	if s.Order == "" {
		s.Order = earlier.Order
	}
	if !s.Period.IsSet() {
		s.Period = earlier.Period
	}
	s.IsPlural = s.IsPlural || earlier.IsPlural
	return s
}

// step goes to the job before or after the one that was spoken of, among those that were described.
func (q question) step(s Subject, c context) Subject {
	from := s.Job
	if from == "" {
		from = c.topic
	}
	if from == "" {
		// With no conversation, "my previous job" is the last.
		s.IsLatest = true
		return s
	}
	last := c.described
	if s.Name == "" && q.id == "" {
		s = s.within(Subject{Name: last.Name, Kind: last.Kind, About: last.About, Cause: last.Cause})
	}
	s.Job = ""
	if q.has(beforeCue) {
		s.Before = from
	} else {
		s.After = from
	}
	return s
}

// toCompare takes the later of two jobs, since the tool finds the run before it.
func (q question) toCompare(s Subject, c context) Subject {
	if !s.namesJobs() && !q.has(freshJobCue) {
		s.Job = c.topic
	}
	return s
}
