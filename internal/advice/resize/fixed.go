package resize

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// A waiting job's script cannot be edited, so a count that is written into it stays. These look at
// its text, since the program that takes the count is often not one that we know.
var (
	namedCount   = text.Pattern(`(?i)([\w.-]*(?:threads?|cpus?|cores?|procs?|processes|workers?|jobs))["']?(?:\s*(?:=|<-)\s*|\s+)["']?(\d{1,6})\b`)
	shortCount   = text.Pattern(`(?:\s|^)(-[tjpPTc@]|-n[pt]?|-ntomp|Pool\(|parpool\(|makeCluster\()[ =]?(\d{1,6})\b`)
	memoryAmount = text.Pattern(`(?i)(-Xm[xs]\d+[kmg]\b|[\w%.-]*(?:mem|memory|ram|maxcore)(?:[_-]?(?:[gm]b|limit|size))?[ =]+["']?\d+(?:\.\d+)?[kmgt]?i?b?(?:["'\s;]|$)|(?:\s|^)-[mS] ?\d+(?:\.\d+)?[mg]b?\b)`)
	// engineMarks are those of Nextflow, Snakemake, Cromwell, Toil, Parsl, Dask, submitit and batchtools.
	engineMarks = text.Pattern(`\bnxf_main\b|-m snakemake .*--mode |cromwell-executions/|_toil_worker|process_worker_pool|distributed\.cli\.dask_worker|submitit\.core\._submit|batchtools::doJobCollection`)
)

// isGenerated is true of a job whose program is told its size by other means than the request.
func isGenerated(j job.Job, source string) bool {
	return j.Pipeline().Engine != "" || job.PipelineInScript(source).Engine != "" || engineMarks().MatchString(source)
}

// fixedCount finds a count, in the script or its environment, that only the old cores could serve.
func fixedCount(s *script.Script, env map[string]string, from, to job.Shape) error {
	cores := text.Count(to.Cores(), "core")
	for _, name := range slices.Sorted(maps.Keys(env)) {
		n, _ := strconv.Atoi(env[name])
		isSetAgain := s.Mentions(name + "=")
		if strings.HasSuffix(name, "_NUM_THREADS") && n > to.CoresPerTask && !isSetAgain {
			return fmt.Errorf("it was submitted with %s=%d, which does not fit %s", name, n, cores)
		}
	}
	isTooMany := func(n int) bool { return n > to.Cores() && n <= from.Cores() }
	// A letter may stand for anything, so its number has to be the job's own.
	isOldSize := func(n int) bool { return n > to.CoresPerTask && n == from.CoresPerTask || n == from.Cores() }
	if line, m := findCount(s, namedCount(), isTooMany); line > 0 {
		return fmt.Errorf("line %d of its script sets %s to %s, which does not fit %s", line, m[1], m[2], cores)
	}
	if line, m := findCount(s, shortCount(), isOldSize); line > 0 {
		return fmt.Errorf("line %d of its script sets %s to %s, which does not fit %s", line, strings.TrimSuffix(m[1], "("), m[2], cores)
	}
	return nil
}

// findCount takes a pattern of a name and a number. The line is 0 if no command has one that counts.
func findCount(s *script.Script, pattern *regexp.Regexp, counts func(int) bool) (line int, match []string) {
	for i, source := range s.Lines {
		if !directive.IsCommand(source) {
			continue
		}
		for _, m := range pattern.FindAllStringSubmatch(source, -1) {
			if n, _ := strconv.Atoi(m[2]); counts(n) {
				return i + 1, m
			}
		}
	}
	return 0, nil
}

// fixedMemory finds a program that is told how much memory it may take, and so may grow past what its runs used.
func fixedMemory(s *script.Script) error {
	for i, source := range s.Lines {
		if amount := memoryAmount().FindString(source); amount != "" && directive.IsCommand(source) {
			return fmt.Errorf("line %d of its script names an amount of its own (%s)", i+1, text.Clip(strings.TrimSpace(amount), 40))
		}
	}
	return nil
}
