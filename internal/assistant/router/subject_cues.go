package router

import (
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// The cues for which jobs are meant.
var (
	oneJobCue   = cue(`job\b (?:my|the|that|this|s|last|latest|recent|first|xname|which|what).(?:\S+.)?run\b (?:the|that|this|which|last|first).(?:\S+.)?one\b xname.run\b`)
	manyJobsCue = cue(`jobs runs\b samples\b tasks\b anything everything any.(?:job|fail|error|of) failures errors ones\b them\b they\b those\b these\b keeps?\b always often usually typical
		average ever\b any.xname max(?:imum)?\b what.(?:has.)?(?:failed|crashed|died|ran)\b`)
	anyJobCue = cue(`job runs?\b anything`)
	// freshJobCue leaves the job that was last spoken of.
	freshJobCue = cue(`my.(?:\S+.){0,2}(?:jobs?|runs?|array|pipeline|workflow|usage|efficiency|month|workloads?|gpus|thing|stuff|analysis|simulation|sim|training|model|calculation)\b (?:last|latest|recent|newest).(?:job|run) (?:did|have|am).i\b any(?:thing|.of.my) overall in.total`)
	pronounCue  = cue(`it\b its\b that\b this\b they\b them\b their\b those\b these\b there\b the.(?:job|run|array|tasks?|ones?|rest|others)\b same`)
	latestCue   = cue(`last\b latest recent newest previous just\b`)
	ongoingCue  = cue(`still.(?:going|running|alive) right.now currently current\b at.the.moment so.far much.longer (?:time|long).(?:\S+.){0,4}left when.(?:will|does).(?:\S+.){1,3}(?:finish|end|be.done) how.?i?s.*\b(?:doing|going) is.(?:\S+.){1,4}(?:using|doing|efficient|wasting|idle)`)
	beforeCue   = cue(`(?:one|job|run|time|failure|array).(?:\w+.)?(?:before|prior) before.(?:that|it|this) (?:previous|earlier|prior|preceding|older).(?:\S+.)?(?:one|job|run|failure|array|batch|sweep|submission|lot|set\b) the.other.one\b
		than.(?:before|last.time)`)
	afterCue     = cue(`(?:one|job|run).after after.that the.next.one (?:later|newer|following).(?:one|job|run)`)
	nthLastCue   = text.Pattern(`\b(second|2nd|third|3rd)[ -](?:to[ -])?(?:last|latest|most recent|newest)|\b(penultimate|last but one|before last)`)
	ordinalCue   = text.Pattern(`\bthe (first|1st|top|second|2nd|third|3rd|fourth|4th|fifth|5th)(?: one| job|[ ?!.]*$)`)
	taskCue      = text.Pattern(`\b(?:tasks?|index|element|subjob) (?:id |number |no )?#?(\d{1,7})\b(?:$|[^_\[])`)
	runningCue   = cue(`got.going running active ongoing in.progress`)
	completedCue = cue(`complete succeed successful finished.(?:ok|fine|jobs|runs) (?:went|ran).(?:ok|fine|well) worked`)

	sameWorkCue = cue(`first.time (?:second|other).(?:try|attempt) same.(?:reason|error|way|thing|cause) (?:happen\w*|fail\w*|that).before how.often every.time (?:other|earlier|previous).runs
		(?:that|this|it).(?:\w+.)?(?:normal|usual|typical|unusual|odd|an.outlier|a.one.off)\b`)
	currentRunCue = cue(`(?:the|my).(?:current|running|ongoing).(?:one|job|run)\b one.(?:thats|that.is|still).running`)
	likewiseCue   = cue(`same.(?:reason|error|way|thing|cause|problem|issue) too\W*$ also\b as.well`)
	allOfThemCue  = cue(`those\b these\b them\b they\b`)
	pastWaitCue   = cue(`sat\b waited (?:was|were).(?:\S+.){0,3}(?:waiting|pending|queued|stuck|sitting) (?:took|did.*take).*to.start did.(?:\S+.){1,3}(?:wait|sit|queue)`)
	failureCue    = cue(`fail die[ds]?\b crash kill cancel oom restart requeue start(?:ed)?.over`)
	choosingCue   = cue(`which.(?:\w+.)?(?:script|job|workload|one.should) (?:one|other|each|every).(?:script|workload) anything.else`)
	futureCue     = cue(`(?:will|going.to|gonna|about.to).(?:\S+.){0,3}(?:(?:be|get).)?(?:stop|kill|cancel|restart)`)
	negationCue   = cue(`(?:that|which).(?:didnt|did.not|werent|were.not|wasnt) other.than apart.from besides`)
	cancelledCue  = cue(`cancel`)
	restartedCue  = cue(`restart requeue resized shr[au]nk start(?:ed)?.(?:again|over|from)`)
	// anyStopCue does not say whether the job failed by itself.
	anyStopCue = cue(`stop kill terminat abort interrupt happened disappear vanish gone\b cut.(?:off|short) kicked end(?:ed)?\b`)

	memoryKillCue = cue(`oom out.of.(?:\w+.)?(?:mem|ram) (?:kill|die|crash|fail)\w*.(?:\w+.){0,3}(?:memory|ram\b) memory.(?:error|kill|fail|problem|issue) (?:hit|exceed|reach)\w*.(?:\S+.){0,2}mem`)
	arrayCue      = cue(`arrays?\b tasks\b subjobs`)
	pipelineCue   = cue(`pipeline workflow rules\b processes snakemake nextflow nf.core`)
	gpuJobCue     = cue(`gpu.(?:jobs?|runs?) training`)
	wasteOrderCue = cue(`worst most.(?:wast|inefficient|idle|over|bad|poor) least.efficient (?:wast|idle)\w*.(?:\w+.){0,3}most biggest.(?:wast|offend|problem) lowest.eff
		(?:which|what).*\b(?:jobs?|runs?|one)\b.*\b(?:wast|inefficient|over.?request|idle|too.m) offender culprit`)
)

// causeCues go from the narrowest to the widest.
var causeCues = []struct {
	cue   pattern
	cause job.Cause
}{
	{cue(`(?:cuda|gpu).(?:oom|out.of.mem) out.of.(?:gpu|cuda).mem out.of.vram`), job.CauseGPUOutOfMemory},
	{memoryKillCue, job.CauseOutOfMemory},
	{cue(`tim(?:ed?|es|ing).?out out.of.(?:time|wall) (?:hit|exceed|reach|kill|stop)\w*.(?:\S+.){0,3}(?:time.?limit|wall)`), job.CauseTimeout},
	{cue(`out.of.(?:disk|space) disk.(?:was.)?full no.space quota.exceeded`), job.CauseDiskFull},
	{cue(`missing.(?:\w+.)?(?:package|library) no.package no.module.named import.?error modulenotfound`), job.CauseMissingPackage},
	{cue(`command.not.found`), job.CauseCommandNotFound},
	{cue(`file.not.found no.such.file missing.file`), job.CauseFileNotFound},
	{cue(`permission.denied`), job.CausePermissionDenied},
	{cue(`seg.?fault segmentation core.dump`), job.CauseCrash},
	{cue(`node.fail`), job.CauseNodeFailure},
	{cue(`pre.?empt`), job.CausePreempted},
}

var orderCues = []struct {
	cue   pattern
	order string
}{
	{wasteOrderCue, ByWaste},
	{cue(`most.efficient the.best\W*$ best.(?:\S+.)?(?:job|run) highest.eff`), ByEfficiency},
	{cue(`(?:most|highest|largest|biggest).(?:peak.)?(?:memory|ram|mem)\b memory.h[ou]`), ByMemory},
	{cue(`longest slowest most.time`), ByLongest},
	{cue(`shortest fastest quickest`), ByShortest},
	{cue(`biggest largest most.(?:expensive|costly|core|cpu|gpu|resources) costliest costs?.(?:\w+.){0,2}most heaviest`), BySize},
	{cue(`oldest earliest first.(?:\S+.)?(?:job|run|fail|crash)`), ByOldest},
}
