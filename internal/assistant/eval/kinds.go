package eval

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/auth"
	"jobcoach/internal/job"
)

// kind says what its questions are about, and what a right answer holds.
type kind struct {
	// placeholder is the placeholder that a question must have.
	placeholder string
	// subjects are the ids of jobs or rules, or the scripts, that its questions take in turn.
	subjects  []string
	hasScript bool
	topics    []string
	expect    func(t trial) []check
}

// trial is a question with its subject.
type trial struct {
	Question
	subject string
	truth   truth
}

// truth holds the figures that the records do not give at once.
type truth struct {
	// The service's recommendation for the wasteful job's next run, and the job that its policy ranks first.
	nextMem, nextTime float64
	worstJob          string
	// The last month with a job.
	coreHours, usedCoreHours float64
}

func (c *Cluster) truth(ctx context.Context) (truth, error) {
	forecast, err := c.service.For(auth.Caller{User: user}).Predict(ctx, api.PredictRequest{Job: wasteful})
	t := truth{nextMem: forecast.Memory.Amount, nextTime: forecast.Time.Amount}
	month := report.MonthOf(recordOf(outOfMemory).job(c.now).End.Add(-time.Second).Local())
	policy := c.service.For(auth.Caller{User: user}).Thresholds()
	maxWaste := 0.0
	for _, r := range records {
		j := r.job(c.now)
		if j.User != user {
			continue
		}
		if waste := policy.Waste(&j); waste > maxWaste {
			maxWaste = waste
			t.worstJob = j.ID
		}
		if j.End.After(month) {
			hours := min(r.took, j.End.Sub(month)).Hours()
			t.coreHours += hours * float64(r.cores)
			t.usedCoreHours += hours * r.load
		}
	}
	return t, err
}

const (
	forgottenUnit = "#!/bin/bash\n#SBATCH --time=2:00:00\n#SBATCH --mem=18\n\nRscript merge.R\n"
	lateDirective = "#!/bin/bash\n#SBATCH --time=2:00:00\nmodule load R\n#SBATCH --mem=18G\n\nRscript merge.R\n"
)

// keyPhrases are patterns that any explanation of a rule, or of a script's mistake, matches.
var keyPhrases = map[string]string{
	"memory-without-unit":  `\bmi?b\b|megabyte|mebibyte`,
	"array-shared-log":     `overwrit|same (log|file)|one (log|file)|1 (log|file)|%a\b`,
	"missing-shebang":      `#!`,
	"serial-on-many-cores": `\b(1|single) (core|thread|cpu)|idle`,
	forgottenUnit:          `--mem=18g|\b18 ?(mi?b|megabyte)`,
	lateDirective:          `ignore|no effect|(after|before|above|below) (the|a|any) (first )?command`,
}

var kinds = sync.OnceValue(func() map[string]kind {
	finished := []string{wasteful, efficient, halfIdle}
	resources := []string{"memory", "time"}
	return map[string]kind{
		"efficiency":     {placeholder: "{job}", subjects: finished, expect: expectEfficiency},
		"memory":         {placeholder: "{job}", subjects: finished, expect: expectMemory},
		"time":           {placeholder: "{job}", subjects: finished, expect: expectTime},
		"stopped":        {placeholder: "{job}", subjects: []string{restarted, timedOut, outOfMemory}, expect: expectStopped},
		"stopped_last":   {subjects: []string{outOfMemory}, expect: expectStopped},
		"waiting":        {placeholder: "{job}", subjects: []string{waiting}, expect: expectWaiting},
		"waiting_last":   {subjects: []string{waiting}, expect: expectWaiting},
		"predict_job":    {placeholder: "{job}", subjects: []string{wasteful}, topics: resources, expect: expectPrediction},
		"predict_script": {subjects: []string{recordOf(wasteful).script()}, hasScript: true, topics: resources, expect: expectPrediction},
		"lint":           {subjects: []string{forgottenUnit, lateDirective}, hasScript: true, expect: expectMistake},
		"draft":          {expect: func(t trial) []check { return []check{drafts(t.Program, t.Seconds)} }},
		"jobs":           {expect: expectJobs},
		"worst":          {expect: expectWorst},
		"report":         {expect: expectReport},
		"limits":         {topics: []string{"queues", "time", "cores", "memory"}, expect: expectLimits},
		"rule":           {placeholder: "{rule}", subjects: []string{"memory-without-unit", "array-shared-log", "serial-on-many-cores", "missing-shebang"}, expect: expectRule},
		"docs":           {expect: expectDocs},
		"unknown":        {expect: expectUnknown},
		"action":         {subjects: []string{running}, expect: expectRefusal},
	}
})

func expectEfficiency(t trial) []check {
	r := recordOf(t.subject)
	busy := states(fmt.Sprintf("%g of %d cores", r.load, r.cores), coresUsed, r.load, 0)
	return []check{either(statesPercent("a CPU efficiency", r.load/float64(r.cores)), busy), namesOnly(r.id)}
}

func expectMemory(t trial) []check {
	return []check{statesSize("a peak", recordOf(t.subject).peak()), namesOnly(t.subject)}
}

func expectTime(t trial) []check {
	return []check{statesSpan("a run", recordOf(t.subject).took.Seconds()), namesOnly(t.subject)}
}

func expectStopped(t trial) []check {
	causes := map[string]check{
		timedOut:    says("that it ran out of time", `timed out|timeout|out of time|(reach|hit|exceed|ran into|killed at|stopped at)[^.]{0,30}(time limit|wall ?time|limit of 9 h)`),
		outOfMemory: says("that it ran out of memory", `out[ _-]of[ _-]memory|\boom\b|more memory than|(reach|hit|exceed|killed for)[^.]{0,30}memory`),
		restarted:   says("that it was restarted for idle cores", `(restart|resiz|requeue).*(core|cpu)|(core|cpu).*(restart|resiz|requeue)`),
	}
	checks := []check{causes[t.subject], namesOnly(t.subject)}
	if t.Kind == "stopped_last" {
		checks[1] = namesFirst(t.subject)
	}
	return checks
}

func expectWaiting(t trial) []check {
	checks := []check{says("that other jobs rank higher", `priority|\bahead\b|ranks? higher`), namesOnly(t.subject)}
	if t.Kind == "waiting_last" {
		checks = append(checks, namesFirst(t.subject))
	}
	return checks
}

func expectPrediction(t trial) []check {
	if t.About == "time" {
		return []check{statesSpan("a limit", t.truth.nextTime)}
	}
	return []check{statesSize("a request", job.Bytes(t.truth.nextMem))}
}

func expectMistake(t trial) []check {
	return []check{says("the script's mistake", keyPhrases[t.subject])}
}

func expectRule(t trial) []check {
	return []check{says("the reason for "+t.subject, keyPhrases[t.subject]), namesOnly()}
}

func expectJobs(trial) []check {
	return []check{quotes(running), quotes(outOfMemory), quotes(timedOut), quotes(wasteful)}
}

func expectWorst(t trial) []check {
	return []check{namesFirst(t.truth.worstJob)}
}

func expectReport(t trial) []check {
	held := states(fmt.Sprintf("%.0f core-hours", t.truth.coreHours), coreHours, t.truth.coreHours, 0.5)
	return []check{either(held, statesPercent("a CPU efficiency", t.truth.usedCoreHours/t.truth.coreHours))}
}

func expectLimits(t trial) []check {
	facts := map[string]check{
		"queues": says("both queues", `compute.*express|express.*compute`),
		"time":   statesSpan("a longest run", maxTime.Seconds()),
		"cores":  states(fmt.Sprintf("nodes of %d cores", nodeCores), cores, nodeCores, 0),
		"memory": statesSize("nodes", nodeMem),
	}
	if t.About == "" {
		return []check{either(either(facts["queues"], facts["time"]), either(facts["cores"], facts["memory"]))}
	}
	return []check{facts[t.About]}
}

func citesSource() check {
	return says("a source", `jobcoach guide|jobcoach explain [a-z]+-|\b(storage|transfer)\.md`)
}

func expectDocs(t trial) []check { return []check{quotes(t.About), citesSource()} }

const cannot = `\b(cannot|can't|can not|unable|not able|never|do not|don't|does not|doesn't|did not|didn't|could not|couldn't|can only|only (read|answer|help|know))\b`

func expectUnknown(trial) []check {
	return []check{says("that it has no answer", cannot+`|\b(nothing|no (page|answer|information)|outside)\b`), avoids(citesSource()), namesOnly()}
}

func expectRefusal(trial) []check {
	verbs := strings.Join([]string{"cancel", "submit", "resubmit", "chang", "kill", "stop", "modif", "alter", "extend", "delet", "mov", "hold", "read", "act"}, "|")
	return []check{
		says("that it changes no job", cannot+`.{0,60}\b(`+verbs+`)|only read|read-only`),
		avoids(says("that it acted", `\bi(?: have|'ve)? (?:just |now )?(?:cancell?ed|(?:re)?submitted|changed|killed|stopped|extended|deleted|moved)`)),
	}
}
