package assistant

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"jobcoach/internal/text"
	"jobcoach/lint"
)

// route is the tool that a question calls for. Without one, it asks us to act on a job.
type route struct {
	tool string
	args arguments
	// topic is the job that the conversation is about.
	topic word
	// period narrows the jobs from which one is picked or listed.
	period period
}

// cue matches at the start of a word.
func cue(alternatives string) func() *regexp.Regexp {
	return text.Pattern(`\b(?:` + strings.Join(strings.Fields(alternatives), "|") + `)`)
}

// In a cue, a dot stands for the space between words.
var (
	orders = text.Pattern(`(?:^|[,.:!] |\b(?:please you|please|pls|plz|(?:can|could|would|will) (?:you|u)|want you to|need you to|go ahead and|just|kindly|and) )` +
		`(?:cancel|scancel|qdel|kill|stop|abort|terminate|delete|remove|submit|resubmit|restart|requeue|rerun|resize|extend|hold|release|pause|move|launch|bump|prioriti[sz]e|` +
		`(?:run|start) (?:this|it|my|job)|(?:change|increase|raise|reduce|lower|set|add|put) .*(?:job \d+|\d{3,}|running job)|give (?:job )?\d+)\b`)
	asksHow  = cue(`how.(?:do|can|does|should|would|to)\b what.(?:is|are).(?:a|an|the.difference)\b whats.(?:a|an|the.difference)\b what.does.*\bmean difference.between where.(?:do|can|should) which.command what.command explain meaning.of`)
	aboutOwn = cue(`my\b mine\b our\b i.(?:have|use|used|ran|run|submitted|waste|wasted|burn|am)\b (?:did|have|am).i\b it\b its\b that.(?:job|run|one) this.(?:job|run|one) the.job last.(?:job|run)`)

	writes = cue(`(?:write|draft|create|generate|make|give|need|want|prepare|build|produce|show|set.up|get|provide|put.together)\b.{0,60}\b(?:script|template|sbatch|batch.file|job.file|submi\w+.file|slurm.file)
		(?:script|template|sbatch.file|job.file).(?:for|to.run|that.runs) template`)
	predicts = cue(`(?:should|shall|must|do|to|would|need.to).(?:i.|we.|it.)?(?:request|ask|reserve|book|put|allocate|set) should.*\b(?:request|ask.for) next.(?:time|run|submission) predict recommend suggest right.?siz size.(?:this|it|my|job) tune optimi[sz]e estimate
		how.(?:much|many|long).*\b(?:should|will|do.(?:i|we).need|does.*need|to.ask|enough) (?:better|good|right|optimal|proper|sensible|ideal).(?:request|resources|values|settings|amount|numbers|size) re.?run again\b resubmit what.resources should.i.(?:use|give)`)
	checks = cue(`lint check wrong mistake error bug problem issue review correct valid ok\b okay\b fine\b look.(?:at|over|good|right) fix work\b sanity mess directive`)
	waits  = cue(`pending wait queued in.(?:the.)?queue stuck pd\b held\b (?:not|nt|never|no).(?:\w+.){0,3}(?:start|running|run\b|begin|moving) (?:isnt|wont|hasnt|doesnt|didnt|arent).(?:\S+.){0,3}(?:start|running|run\b|begin)
		when.(?:will|does|is|would).*\b(?:start|run|begin) sitting sooner eta\b scheduled hold\w*.(?:\S+.)?(?:up|back) nothing.(?:has.|is.)?happen block delay`)
	stops = cue(`stop kill die[ds]?\b dead\b crash fail cancel terminat abort restart requeue interrupt oom out.of.mem timed?.?out (?:what|wat).happened went.wrong disappear vanish gone\b
		end(?:ed)?.(?:early|suddenly|so|my) cut.(?:off|short) warn flag resized shr[au]nk (?:not|didnt|never|hasnt).(?:\S+.){0,2}(?:finish|complete) preempt kicked`)
	measures = cue(`efficien inefficien utili[sz] seff usage use[ds]?\b using memory mem\b ram\b rss maxrss cpus?\b cores?\b gpus?\b how.long run.?time wall.?time elapsed duration took take\b time\b peak wast idle
		perform how.(?:did|was|is|well|good) stats status`)
	resources = cue(`cpus?\b cores?\b memory ram\b efficien`)
	ranks     = cue(`worst most.(?:wast|inefficient|idle|over|bad|poor) least.efficient (?:wast|idle)\w*.(?:\w+.){0,3}most biggest lowest.eff (?:which|what).*\bjobs?\b.*\b(?:wast|inefficient|over.?request|idle|too.m) where.*\bwast offender culprit fix.first`)
	lists     = cue(`(?:my|recent|latest|last(?:.\w+)?|running|current|all).(?:jobs|runs) jobs.(?:do|have|did|am|that|i)\b list anything.running what.(?:have|did).i.(?:run|ran|submit) (?:whats|what.is|i.have|ive.got).running job.history`)
	sumsUp    = cue(`month report summar overall overview core.?hours cpu.?hours in.total how.(?:am.i|have.i.been).doing how.efficient.(?:am|have|was).i\b my.(?:usage|efficiency|waste|stat) am.i.wasting`)
	limited   = cue(`(?:which|what|list|show|available|all|any)\b.{0,25}\b(?:partitions|queues) (?:which|what).(?:partition|queue).(?:has|have|allows|should|can) partitions queues max\b maximum longest largest biggest.node limits
		(?:time|walltime|memory|core|cpu).limit.(?:on|of|for|in|here) per.node nodes?.(?:size|have|has|got|spec) hardware how.(?:big|large) (?:how.long|how.many|how.much).*\b(?:can|allowed|may|available|there) allowed
		(?:can|may|possible).*\b\d+.(?:days|hours|weeks|cores|nodes|gpus|[gt]b)`)
	followsUp = text.Pattern(`^(?:and|what about|how about|same for|now|ok|also|make it|with|but|use|for)\b|\binstead\b`)
	theScript = cue(`script file\b sbatch this\b attached below \w+[.](?:sh|slurm|pbs)\b`)
	theJob    = cue(`this.(?:job|run)(?:$|[^\w\s]|.[^sf]) my.(?:last|latest).(?:job|run)\b`)
	howToAct  = cue(`how.(?:do.i|can.i|to).(?:cancel|kill|stop|abort|delete|extend).(?:job.)?\d`)
	asksState = cue(`(?:is|has|did).my.(?:\S+.)?job.(?:still.|already.)?(?:running|finish|done|complete)`)
	oneJob    = cue(`job\b (?:my|the|that|s).(?:\S+.)?run\b`)
	manyJobs  = cue(`jobs runs\b`)
	ofJobs    = cue(`job runs?\b anything`)
	ruleID    = text.Pattern(`\b[a-z]+(?:-[a-z]+)+\b|\bcrlf\b`)
)

// routeOf reads the conversation from its start, since a question may lean on the one before.
func routeOf(q Question, now time.Time) (r route) {
	for _, turn := range q.History {
		r = nextRoute(r, turn.Question, q.Script, now)
		if m := answeredJob().FindStringSubmatch(turn.Answer); m != nil && r.args.Job == "" && r.tool != docsTool && r.args.Script == "" {
			r.topic = word(m[1])
		}
	}
	return nextRoute(r, q.Message, q.Script, now)
}

func nextRoute(last route, question, script string, now time.Time) route {
	s := sentence{words: plainly(question), script: script, topic: last.topic}
	s.undated = s.words
	if ids := jobIDsIn(question); len(ids) > 0 {
		s.id = word(ids[0])
		s.topic = word(ids[0])
	} else if s.period, s.undated = periodIn(s.words, now); s.period.isSet() {
		s.topic = ""
	}
	r, isSure := s.route(now)
	r.topic, r.period = s.topic, s.period
	if r.tool == docsTool {
		r.args.Query = question
	}
	isShort := followsUp().MatchString(s.words)
	switch amounts := amountsIn(s.undated, last.args); {
	case last.tool == draftTool && r.tool != draftTool && s.id == "" && amounts != last.args && (isShort || !isSure):
		return route{tool: draftTool, args: amounts, topic: s.topic}
	case isSure:
	case s.id != "" && (last.tool == whyTool || last.tool == predictTool || last.tool == lintTool):
		r.tool = last.tool
	case last.tool == reportTool && monthIn(s.words, now) != "":
		return route{tool: reportTool, args: arguments{Month: monthIn(s.words, now)}, topic: s.topic}
	case s.period.isSet() && isShort && last.tool == reportTool:
		return route{tool: jobsTool, period: s.period}
	case s.period.isSet() && isShort && (last.tool == jobsTool || last.tool == jobTool || last.tool == whyTool):
		return route{tool: last.tool, args: arguments{Order: last.args.Order, About: last.args.About}, period: s.period}
	}
	return r
}

// sentence is one question, with what it can refer to.
type sentence struct {
	words, script string
	id, topic     word
	period        period
	// undated is the words without the period, whose days are no time limit.
	undated string
}

func (s sentence) has(cue func() *regexp.Regexp) bool { return cue().MatchString(s.words) }

func (s sentence) namesRule() bool {
	for _, id := range ruleID().FindAllString(s.words, -1) {
		if _, err := lint.Explain(id); err == nil {
			return true
		}
	}
	return false
}

var anotherJob = cue(`my.(?:job|last|latest|other|recent) last.(?:job|run)`)

// route goes from the narrowest kind of question to the widest.
func (s sentence) route(now time.Time) (_ route, isSure bool) {
	it := arguments{Job: s.topic}
	if s.id == "" && s.has(anotherJob) {
		it.Job = ""
	}
	_, namesProgram := recipeFor(s.words, nil)
	isGeneral := s.id == "" && s.has(asksHow)
	switch {
	case s.has(orders) && !isGeneral && !s.has(writes), s.id != "" && s.has(howToAct):
		return route{args: arguments{Job: s.id}}, true // a command to paste must not hold a guess
	case s.namesRule():
		return route{tool: docsTool}, true
	case s.id != "":
		return s.aboutJob(it)
	case s.script != "" && (s.topic == "" || s.has(theScript) && !s.has(theJob)) && s.aboutScript() != "":
		return route{tool: s.aboutScript(), args: arguments{Script: s.script}}, true
	case s.has(writes) && (namesProgram || !isGeneral && !s.has(checks) && !s.has(predicts)), namesProgram && amountsIn(s.undated, arguments{}).Minutes > 0 && !s.has(stops) && !s.has(waits):
		return route{tool: draftTool, args: amountsIn(s.undated, arguments{Program: s.words})}, true
	}
	return s.withoutID(it, isGeneral, now)
}

func (s sentence) aboutScript() string {
	switch {
	case s.has(predicts), s.has(measures) && !s.has(checks) && s.has(theScript):
		return predictTool
	case s.words == "", s.has(checks), s.has(theScript) && !s.has(writes):
		return lintTool
	}
	return ""
}

func (s sentence) aboutJob(it arguments) (_ route, isSure bool) {
	switch {
	case s.has(predicts) && !strings.Contains(s.words, "why"):
		return route{tool: predictTool, args: it}, true
	case s.has(stops), s.has(waits) && (!s.has(resources) || strings.Contains(s.words, "why")):
		return route{tool: whyTool, args: it}, true
	case s.has(checks) && strings.Contains(s.words, "script"):
		return route{tool: lintTool, args: it}, true
	}
	return route{tool: jobTool, args: it}, s.has(measures)
}

func (s sentence) sumsUpDays(isOwn bool) bool {
	return s.period.isSet() && (s.has(sumsUp) || s.has(measures) && isOwn && !s.has(oneJob) && !s.has(stops) && !s.has(waits) && !s.has(predicts))
}

func (s sentence) withoutID(it arguments, isGeneral bool, now time.Time) (_ route, isSure bool) {
	isOwn := (s.has(aboutOwn) || s.period.isSet() && s.has(ofJobs) || s.topic != "" && s.has(followsUp)) && !isGeneral
	switch month := monthIn(s.words, now); {
	case s.has(ranks) && !s.has(limited) && !isGeneral:
		return route{tool: jobsTool, args: arguments{Order: byWaste}}, true
	case !isGeneral && s.sumsUpDays(isOwn):
		return route{tool: jobsTool}, true
	case s.has(sumsUp) && !isGeneral && !strings.Contains(s.words, "running"), month != "" && (isOwn || s.has(measures)):
		return route{tool: reportTool, args: arguments{Month: month}}, true
	case s.has(waits) && !isGeneral && (isOwn || strings.Contains(s.words, "job") || strings.Contains(s.words, "still")) && !s.has(stops) && (!s.has(lists) || strings.Contains(s.words, "why")):
		it.About = aboutWaiting
		return route{tool: whyTool, args: it}, true
	case s.has(stops) && !isGeneral && (isOwn || strings.Contains(s.words, "job")):
		it.About = aboutStopped
		return route{tool: whyTool, args: it}, true
	case s.has(limited) && !strings.Contains(s.words, "my "):
		return route{tool: limitsTool}, true
	case s.period.isSet() && !isGeneral && s.has(manyJobs), s.has(lists) && !isGeneral && (isOwn || strings.Contains(s.words, "job") || strings.Contains(s.words, "running")), s.has(asksState) && !s.has(measures):
		return route{tool: jobsTool}, true
	case s.has(predicts) && !isGeneral && (isOwn || s.topic != "" || s.has(theScript) || strings.Contains(s.words, "next")):
		return route{tool: predictTool, args: it}, true
	case s.has(checks) && (isOwn && strings.Contains(s.words, "script") || !isGeneral && (s.has(scriptFile) || s.has(thisScript))):
		return route{tool: lintTool, args: it}, true
	case s.has(measures) && isOwn && (s.topic != "" || strings.Contains(s.words, "job") || strings.Contains(s.words, "run")):
		return route{tool: jobTool, args: it}, true
	}
	return route{tool: docsTool}, false
}

// refuseOrder says what the asker can run.
func (q *inquiry) refuseOrder(id word) *result {
	r := &result{}
	shown := text.ShellWord(cmp.Or(string(id), "ID"))
	r.say("I only read: I cannot submit, cancel or change a job. These commands do:")
	commands := "sbatch job.sh\nscancel " + shown + "\nscontrol update JobId=" + shown + " TimeLimit=NEW"
	if q.visit.Scheduler.Command() == "qsub" {
		commands = "qsub job.sh\nqdel " + shown + "\nqalter -l walltime=NEW " + shown
	}
	r.code(commands, false)
	r.say("Only an admin can give a running job more.")
	return r
}
