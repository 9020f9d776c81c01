package router

import (
	"regexp"
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// pattern is compiled when it is first used.
type pattern = func() *regexp.Regexp

// cue compiles key phrases, separated by white space, that match at the start of a word.
func cue(alternatives string) pattern {
	return text.Pattern(`\b(?:` + strings.Join(strings.Fields(alternatives), "|") + `)`)
}

// isCue reports whether a word by itself says what is asked.
func isCue(word string) bool {
	cues := []pattern{
		predictCue, lintCue, waitingCue, stoppedCue, usageCue, listCue, summaryCue, limitsCue, compareCue, costCue, savingsCue, warningCue,
		fairShareCue, maintenanceCue, convertCue, workloadsCue, configCue, countCue, arrayCue, pipelineCue, memoryKillCue, completedCue, gpuCue, runningCue,
	}
	for _, c := range orderCues {
		cues = append(cues, c.cue)
	}
	// A cue matches the start of a word, and a name such as "oomjob" or "checkpoints2" goes on for longer than a word's ending would.
	return slices.ContainsFunc(cues, func(cue pattern) bool {
		found := cue().FindString(word)
		return found != "" && wordEnding().MatchString(word[len(found):])
	})
}

var wordEnding = text.Pattern(`^(?:[lpt]?(?:e|s|es|ed|er|ers|est|ing|ings|ion|ions|ation|ations|ure|ures|ly|y|ies|t|cy|cies|ce|ful|eful|ment|ments|ory|ance|ity))?$`)

// The cues for what is asked. In a cue, a dot stands for the space between words.
var (
	actionCue = text.Pattern(`(?:^(?:just |and )?|[,.:!] |\b(?:please you|please|pls|plz|(?:can|could|would) (?:you|u)(?: just)?|want you to|need you to|go ahead and|kindly) )` +
		`(?:cancel|scancel|qdel|kill|stop|abort|terminate|delete|remove|submit|resubmit|restart|requeue|rerun|resize|extend|hold|release|pause|move|launch|bump|prioriti[sz]e|` +
		`(?:run|start) (?:this|it|my|job)|(?:change|increase|raise|reduce|lower|set|add|put) .*(?:job \d+|\d{3,}|running job)|give (?:job )?\d+|give (?:my|the|it|this|that) .*\d+ (?:more|extra))\b`)
	howToCue = cue(`how.(?:do|can|does|should|would|to)\b what.(?:is|are).(?:a|an|the.difference)\b whats.(?:a|an|the.difference)\b what.(?:does|do).*\bmean
		diff\w*.between where.(?:do|can|should) which.command what.command explain meaning.of
		does.(?:(?:asking.for|requesting|reserving).(?:too|more|a.lot|extra)|over.?requesting|wasting)`)
	howToActCue    = cue(`how.(?:do.i|can.i|to).(?:cancel|kill|stop|abort|delete|extend).(?:job.)?\d`)
	howToCancelCue = cue(`how.(?:do.i|can.i|to).(?:cancel|kill|abort|get.rid.of).(?:the|that|this|it|them|my|all|xname)\b`)
	whereOutputCue = cue(`where.*\b(?:output|stdout|stderr|logs?)\b`)
	exitCodeCue    = cue(`^what.does.1[2-5]\d.mean`)
	ownJobsCue     = cue(`my\b mine\b our\b i.(?:have|use|used|ran|run|submitted|waste|wasted|burn|am|got|spent|asked|requested)\b (?:did|have|am|was).i\b im\b ive\b
		it\b its\b (?:that|this|the|last).(?:job|run|one|array|task)`)

	draftCue = cue(`(?:write|draft|create|generate|make|give|need|want|prepare|build|produce|show|set.up|get|provide|put.together)\b.{0,60}\b(?:script|template|sbatch|batch.file|job.file|submi\w+.file|slurm.file)
		(?:script|template|sbatch.file|job.file).(?:for|to.run|to.train|that.runs) template`)
	fixCue     = cue(`fix correct\b repair rewrite mend clean.up improve`)
	convertCue = cue(`convert translat port\b migrat (?:turn|change|rewrite|make).*\b(?:to|into|for|as|on).(?:an?.)?(?:slurm|pbs|torque|sbatch|qsub)
		(?:slurm|pbs|torque|sbatch|qsub).(?:version|equivalent|to.(?:slurm|pbs|torque))`)
	predictCue = cue(`(?:should|shall|must|do|to|would|need.to).(?:i.|we.|it.)?(?:request|ask|reserve|book|put|allocate|set) should.*\b(?:request|ask.for|get|have|be.set|change|lower|raise|reduce|increase)
		next.(?:time|run|submission) predict recommend suggest right.?siz size.(?:this|it|my|job) tune\b optimi[sz]e estimate advi[cs]e (?:limit|request|wall.?time|memory).(?:\S+.)?(?:safe|ok|okay|fine|right|sensible|reasonable|silly|stupid|excessive|realistic)\b what.(?:\w+.)?limit
		how.(?:much|many|long).*\b(?:should|will|do.(?:i|we).(?:\w+.)?need|does.*need|to.ask|enough) enough\b too.(?:much|many|high|long|little|low|few|big|tight|generous) over.?(?:request|ask|alloc|provision|kill)
		(?:better|good|right|optimal|proper|sensible|ideal|safe).(?:request|resources|values|settings|amount|numbers|size|limit|time|wall|mem)
		(?:can|could).(?:i|we|it).(?:\w+.){0,3}(?:less|fewer|lower|reduce|cut|shorten|drop|smaller|shorter) (?:do|does).(?:\S+.){1,3}need\b
		how.close cutting.it.(?:close|fine) (?:close|near).(?:to.)?(?:the|my|its).(?:\S+.)?limit re.?run (?:run|submit)\w*.(?:\S+.){0,3}again\b resubmit what.resources should.i.(?:use|give|do) what.to.change improve do.better more.efficient speed.up`)
	lintCue    = cue(`lint check wrong mistake error bug problem issue review correct valid ok\b okay\b fine\b look.(?:at|over|good|right) fix work\b sanity mess directive`)
	waitingCue = cue(`pending wait queued in.(?:the.)?queue stuck pd\b held\b (?:not|nt|never|no).(?:\w+.){0,3}(?:start|running|run\b|begin|moving) (?:isnt|wont|hasnt|doesnt|didnt|arent).(?:\S+.){0,3}(?:start|running|run\b|begin)
		when.(?:will|does|is|would).*\b(?:start|run|begin) sitting sooner eta\b scheduled hold\w*.(?:\S+.)?(?:up|back) nothing.(?:has.|is.)?(?:happen|start|run|mov) when.will.it.go block delay`)
	stoppedCue = cue(`stop kill die[ds]?\b dying dead\b crash fail cancel terminat abort restart requeue interrupt oom out.of.(?:\w+.)?(?:mem|ram|time|wall|space|disk) tim(?:ed?|es|ing).?out (?:what|wat).happened
		(?:went|go|goes|going|gone).wrong disappear vanish gone\b segfault exit.(?:code|status) error(?:ed|s)?\b broke bl[oe]w.up bomb (?:hit|exceed|reach)\w*.(?:\S+.){0,3}(?:limit|wall)
		end(?:ed)?.(?:early|suddenly|so|my) cut.(?:off|short) resized shr[au]nk start(?:ed)?.(?:over|from.(?:the.)?(?:beg|scratch|top)) (?:not|didnt|never|hasnt|doesnt|dont|wont|isnt).(?:\S+.){0,2}(?:finish|complete|work|succeed|make.it) preempt kicked unsuccessful (?:outputs?|results?).(?:are.|is.)?missing no.(?:output|results?)\b`)
	usageCue = cue(`efficien inefficien utili[sz] seff usage use[ds]?\b using memory mem\b ram\b rss maxrss cpus?\b cores?\b gpus?\b how.long run.?time wall.?time elapsed duration burn consum took take\b time\b peak wast idle
		perform slow much.longer how.(?:did|was|were|is|are|well|good|bad) hows\b stats status tell.me.about details? summar info\b`)
	whereCue    = cue(`(?:which|what).(?:node|partition|queue|account).(?:did|is|was|does) where.(?:did|is|was) when.(?:did|was|were)`)
	resourceCue = cue(`cpus?\b cores?\b memory ram\b efficien`)
	listCue     = cue(`^my.(?:jobs|runs)\W*$ (?:show|see|display|are|give.me).(?:\w+.){0,3}(?:jobs|runs) (?:recent|latest|last(?:.\w+)?|running|current).(?:jobs|runs) jobs.(?:do|have|did|am|that|i)\b list anything.(?:\w+.)?(?:running|queue|pending|waiting)
		what.(?:\w+.)?(?:have|did|was).i.(?:been.)?(?:run|ran|submit) (?:whats|what.is|i.have|ive.got).(?:\w+.)?running history got.going what.ran ^status\W*$ whats.going.on`)
	countCue   = cue(`how.many.(?:\S+.){0,4}?(?:jobs|runs|tasks|times|failed|completed|finished|succeeded|are\b|were\b) number.of.(?:\S+.)?(?:jobs|runs) how.often count\b`)
	summaryCue = cue(`month report summar overall overview core.?hours cpu.?hours in.total how.(?:am.i|have.i.been).doing how.did.i.do how.efficient.(?:am|have|was).i\b
		my.(?:\w+.)?(?:usage|efficiency|waste|stat) am.i.(?:wasting|efficient|being)`)
	limitsCue = cue(`(?:which|what|list|show|available|all|any)\b.{0,25}\b(?:partitions|queues) (?:which|what).(?:partition|queue).(?:has|have|allows|should|can) partitions queues max\b maximum longest largest biggest.node limits
		(?:time|walltime|memory|core|cpu).limit.(?:on|of|for|in|here) per.node nodes?.(?:size|have|has|got|spec) hardware how.(?:big|large) (?:how.long|how.many|how.much).*\b(?:can|allowed|may|available|there) allowed
		(?:can|may|possible).*\b\d+.(?:days|hours|weeks|cores|nodes|gpus|[gt]b)`)
	compareCue = cue(`compar vs\b versus differ (?:faster|slower|better|worse|longer|shorter|more|less|quicker).(?:\w+.){0,3}than what.(?:has.)?changed
		(?:faster|slower|quicker|better|worse).(?:this.time|now) stack.up`)
	costCue        = cue(`(?:burn\w*|wasted?|los[te]).(?:on|to).(?:\w+.)?(?:fail|crash) cost expensive price charge bill spen[dt] money pay\b paid budget credits?\b allocation service.units sus\b dollars euros (?:core|cpu|gpu|compute).?hours`)
	savingsCue     = cue(`sav(?:e|ed|ing|ings)\b free.up gain\b (?:get|win|claw).(?:\w+.)?back reclaim`)
	warningCue     = cue(`warn flag alert told.off nag notif complain (?:e.?)?mail (?:jobcoach|you).(?:do|did|done|touch|change) message\b notice\b`)
	fairShareCue   = cue(`fair.?share sshare (?:my|our|low|lower).(?:\w+.)?priority priority.(?:so|is|score|low)`)
	maintenanceCue = cue(`maintenance downtime outage shut.?down cluster.(?:\w+.){0,3}(?:down|offline)`)
	workloadsCue   = cue(`workloads? (?:which|what|each|every|per|my|all).(?:\w+.){0,3}(?:rules?|process(?:es)?|steps?|stages?|scripts)\b what.should.i.(?:change|fix|do|improve) bundl too.short
		fix.first (?:fix|change|improve).(?:only.|just.)?one\b doing.better (?:too|so).many.(?:\w+.)?jobs (?:reduce|cut|lower).(?:\w+.)?wast stop.wasting where.*\bwast what.am.i.wasting doing.wrong any.(?:advice|tips|suggestions)`)
	configCue  = cue(`config profile\b snakefile yaml settings`)
	clusterCue = cue(`who\b whos\b whose\b (?:which|what|top|worst|biggest|heaviest|per|by|each).(?:\w+.){0,2}(?:users?|accounts?|groups?|labs?|projects?|people)\b everyone everybody cluster.?wide
		(?:whole|entire).cluster clusters?.(?:\w+.)?(?:efficien|utili[sz]|usage|waste|month|week|year) (?:efficient|busy|efficiency.of|utili[sz]ation.of|across).(?:is.|was.)?(?:the|our).cluster offenders wasters? hogs?\b`)
	helpCue     = text.Pattern(`^(?:(?:hi|hello|hey|help|thanks|thank you|thx|ok|okay|great|cool|there|me|please|a lot)\W*)+$|^(?:what (?:can|do) you (?:do|know)|who are you|what can i ask)`)
	followUpCue = text.Pattern(`^(?:and|what about|how about|same for|now|ok|also|make it|with|but|use|for|no|i mean|i meant|actually|sorry)\b|\binstead\b`)
	scriptCue   = cue(`script file\b sbatch this\b attached below \w+[.](?:sh|slurm|pbs)\b`)
	ruleID      = text.Pattern(`\b[a-z]+(?:-[a-z]+)+\b|\bcrlf\b`)

	thisScriptCue = cue(`this.(?:job.|pbs.|slurm.|torque.)?script`)
	thisJobCue    = cue(`this.(?:job|run)(?:$|[^\w\s]|.[^sf]) my.(?:last|latest).(?:job|run)\b`)
	scriptFile    = text.Pattern(`\w\.(?:sh|sbatch|slurm|pbs)\b`)
	whyCue        = cue(`why how.come reason cause what.happened what.went.wrong whats.wrong what.is.wrong`)
	stateCue      = cue(`(?:is|has|did|are|have).(?:my|the|it|they|xname|job|all|everything).(?:\S+.){0,4}?(?:still.|already.)?(?:running|going\b|alive|finish|done|complete|succeed|start)`)
	hoursCue      = cue(`(?:core|cpu|gpu|compute).?hours`)
	gpuCue        = cue(`gpus?\b vram\b graphics cuda\b [avh]100 mig\b cards?\b`)
	failedTaskCue = cue(`(?:fail\w*|killed|dead|broken|missing).(?:\w+.)?(?:tasks?|ones|indices|indexes) (?:tasks?|ones|indices|those|them).(?:\S+.){0,4}(?:fail|died|killed)
		(?:re.?run|resubmit|retry|redo).(?:just.|only.)?(?:those|them|these)`)
)
