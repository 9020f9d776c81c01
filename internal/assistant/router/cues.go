package router

import (
	"regexp"
	"strings"

	"jobcoach/internal/text"
)

// cue compiles key phrases, separated by white space, that match at the start of a word.
func cue(alternatives string) func() *regexp.Regexp {
	return text.Pattern(`\b(?:` + strings.Join(strings.Fields(alternatives), "|") + `)`)
}

// In a cue, a dot stands for the space between words.
var (
	actionCue = text.Pattern(`(?:^|[,.:!] |\b(?:please you|please|pls|plz|(?:can|could|would|will) (?:you|u)|want you to|need you to|go ahead and|just|kindly|and) )` +
		`(?:cancel|scancel|qdel|kill|stop|abort|terminate|delete|remove|submit|resubmit|restart|requeue|rerun|resize|extend|hold|release|pause|move|launch|bump|prioriti[sz]e|` +
		`(?:run|start) (?:this|it|my|job)|(?:change|increase|raise|reduce|lower|set|add|put) .*(?:job \d+|\d{3,}|running job)|give (?:job )?\d+)\b`)
	howToCue   = cue(`how.(?:do|can|does|should|would|to)\b what.(?:is|are).(?:a|an|the.difference)\b whats.(?:a|an|the.difference)\b what.does.*\bmean difference.between where.(?:do|can|should) which.command what.command explain meaning.of`)
	ownJobsCue = cue(`my\b mine\b our\b i.(?:have|use|used|ran|run|submitted|waste|wasted|burn|am)\b (?:did|have|am).i\b it\b its\b that.(?:job|run|one) this.(?:job|run|one) the.job last.(?:job|run)`)

	draftCue = cue(`(?:write|draft|create|generate|make|give|need|want|prepare|build|produce|show|set.up|get|provide|put.together)\b.{0,60}\b(?:script|template|sbatch|batch.file|job.file|submi\w+.file|slurm.file)
		(?:script|template|sbatch.file|job.file).(?:for|to.run|that.runs) template`)
	predictCue = cue(`(?:should|shall|must|do|to|would|need.to).(?:i.|we.|it.)?(?:request|ask|reserve|book|put|allocate|set) should.*\b(?:request|ask.for) next.(?:time|run|submission) predict recommend suggest right.?siz size.(?:this|it|my|job) tune optimi[sz]e estimate
		how.(?:much|many|long).*\b(?:should|will|do.(?:i|we).need|does.*need|to.ask|enough) (?:better|good|right|optimal|proper|sensible|ideal).(?:request|resources|values|settings|amount|numbers|size) re.?run again\b resubmit what.resources should.i.(?:use|give)`)
	lintCue    = cue(`lint check wrong mistake error bug problem issue review correct valid ok\b okay\b fine\b look.(?:at|over|good|right) fix work\b sanity mess directive`)
	waitingCue = cue(`pending wait queued in.(?:the.)?queue stuck pd\b held\b (?:not|nt|never|no).(?:\w+.){0,3}(?:start|running|run\b|begin|moving) (?:isnt|wont|hasnt|doesnt|didnt|arent).(?:\S+.){0,3}(?:start|running|run\b|begin)
		when.(?:will|does|is|would).*\b(?:start|run|begin) sitting sooner eta\b scheduled hold\w*.(?:\S+.)?(?:up|back) nothing.(?:has.|is.)?happen block delay`)
	stoppedCue = cue(`stop kill die[ds]?\b dead\b crash fail cancel terminat abort restart requeue interrupt oom out.of.mem timed?.?out (?:what|wat).happened went.wrong disappear vanish gone\b
		end(?:ed)?.(?:early|suddenly|so|my) cut.(?:off|short) warn flag resized shr[au]nk (?:not|didnt|never|hasnt).(?:\S+.){0,2}(?:finish|complete) preempt kicked`)
	usageCue = cue(`efficien inefficien utili[sz] seff usage use[ds]?\b using memory mem\b ram\b rss maxrss cpus?\b cores?\b gpus?\b how.long run.?time wall.?time elapsed duration took take\b time\b peak wast idle
		perform how.(?:did|was|is|well|good) stats status`)
	resourceCue = cue(`cpus?\b cores?\b memory ram\b efficien`)
	rankingCue  = cue(`worst most.(?:wast|inefficient|idle|over|bad|poor) least.efficient (?:wast|idle)\w*.(?:\w+.){0,3}most biggest lowest.eff (?:which|what).*\bjobs?\b.*\b(?:wast|inefficient|over.?request|idle|too.m) where.*\bwast offender culprit fix.first`)
	listCue     = cue(`(?:my|recent|latest|last(?:.\w+)?|running|current|all).(?:jobs|runs) jobs.(?:do|have|did|am|that|i)\b list anything.running what.(?:have|did).i.(?:run|ran|submit) (?:whats|what.is|i.have|ive.got).running job.history`)
	summaryCue  = cue(`month report summar overall overview core.?hours cpu.?hours in.total how.(?:am.i|have.i.been).doing how.efficient.(?:am|have|was).i\b my.(?:usage|efficiency|waste|stat) am.i.wasting`)
	limitsCue   = cue(`(?:which|what|list|show|available|all|any)\b.{0,25}\b(?:partitions|queues) (?:which|what).(?:partition|queue).(?:has|have|allows|should|can) partitions queues max\b maximum longest largest biggest.node limits
		(?:time|walltime|memory|core|cpu).limit.(?:on|of|for|in|here) per.node nodes?.(?:size|have|has|got|spec) hardware how.(?:big|large) (?:how.long|how.many|how.much).*\b(?:can|allowed|may|available|there) allowed
		(?:can|may|possible).*\b\d+.(?:days|hours|weeks|cores|nodes|gpus|[gt]b)`)
	followUpCue = text.Pattern(`^(?:and|what about|how about|same for|now|ok|also|make it|with|but|use|for)\b|\binstead\b`)
	scriptCue   = cue(`script file\b sbatch this\b attached below \w+[.](?:sh|slurm|pbs)\b`)
	thisJobCue  = cue(`this.(?:job|run)(?:$|[^\w\s]|.[^sf]) my.(?:last|latest).(?:job|run)\b`)
	howToActCue = cue(`how.(?:do.i|can.i|to).(?:cancel|kill|stop|abort|delete|extend).(?:job.)?\d`)
	stateCue    = cue(`(?:is|has|did).my.(?:\S+.)?job.(?:still.|already.)?(?:running|finish|done|complete)`)
	oneJobCue   = cue(`job\b (?:my|the|that|s).(?:\S+.)?run\b`)
	manyJobsCue = cue(`jobs runs\b`)
	anyJobCue   = cue(`job runs?\b anything`)
	ruleID      = text.Pattern(`\b[a-z]+(?:-[a-z]+)+\b|\bcrlf\b`)

	anotherJobCue = cue(`my.(?:job|last|latest|other|recent) last.(?:job|run)`)
	thisScriptCue = cue(`this.(?:job.)?script`)
	latestCue     = cue(`last\b latest recent newest previous just\b`)
	failureCue    = cue(`fail crash die[ds]?\b`)
	scriptFile    = text.Pattern(`\w\.(?:sh|sbatch|slurm|pbs)\b`)
)
