package router

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// maxAmount caps a number. The draft tool refuses it, and it still fits an int.
const maxAmount = 1 << 30

var (
	onesInWords, tensInWords = strings.ReplaceAll(text.Ones, " ", "|"), strings.ReplaceAll(text.Tens, " ", "|")

	anyNumber = `(?:` + tensInWords + `)(?:[ -](?:` + onesInWords + `))?|` + onesInWords + `|\d+(?:,\d{3})+|\d+(?:[.,]\d+)?`
)

var (
	amount = text.Pattern(`\b(half an?|an?|` + anyNumber + `)` +
		`( and a half)?[ -]?(?:mpi |cpu |full |single |[avh]100 )?` +
		`(weeks?|days?|d|hours?|hrs?|h|minutes?|mins?|cores?|cpus?|threads?|ranks?|tasks?|processes|nodes?|gpus?|[mgt]i?b|gigs?|gigabytes?|[gt])(?:\b|\d)`)
	clock       = text.Pattern(`\b(?:\d+-)?\d+:\d\d:\d\d\b`)
	gluedAmount = text.Pattern(`(\d[dh])(\d)`)
	thousands   = text.Pattern(`^\d+(?:,\d{3})+$`)
	forEachCore = text.Pattern(`^(?: of)?(?: ram| memory| mem)?(?: per | for each | a |/)(?:core|cpu|task|rank|thread)\b`)
	noGPU       = text.Pattern(`\b(?:no|without|not use|drop|remove)(?: a| an| the| any)? gpu`)
)

// parseNumber reads digits, with a comma for thousands or for decimals, or words.
func parseNumber(written string) (n float64, inWords bool) {
	if thousands().MatchString(written) {
		written = strings.ReplaceAll(written, ",", "")
	}
	if digits, err := strconv.ParseFloat(strings.ReplaceAll(written, ",", "."), 64); err == nil {
		return digits, false
	}
	if strings.HasPrefix(written, "half") {
		return 0.5, true
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(written, "-", " ")) {
		if tens := slices.Index(strings.Fields(text.Tens), word); tens >= 0 {
			n += float64(20 + 10*tens)
		} else {
			n += float64(max(slices.Index(strings.Fields(text.Ones), word)+1, 1)) // "a" is one
		}
	}
	return n, true
}

// parseAmounts updates args with the resources that a question asks for.
func parseAmounts(question string, args Arguments) Arguments {
	minutes := 0.0
	rest := gluedAmount().ReplaceAllString(question, "$1 $2")
	if args.ArrayTasks > 0 || strings.Contains(question, "array") {
		args.ArrayTasks, rest = parseArraySize(rest, args.ArrayTasks)
	}
	for _, m := range amount().FindAllStringSubmatch(rest, -1) {
		_, rest, _ = strings.Cut(rest, m[0])
		n, inWords := parseNumber(m[1])
		isOrdinaryWord := inWords && len(m[3]) == 1
		endsPerCore := m[1] == "a" && args.MemoryIsPerCore && text.InList(m[3], " core cpu task rank thread ")
		if isOrdinaryWord || endsPerCore {
			continue // "at", "and" and the end of "4 GB a core" are no amounts
		}
		n = min(n, maxAmount)
		if m[2] != "" {
			n += 0.5
		}
		switch unit := strings.TrimSuffix(m[3], "s"); unit {
		case "week", "day", "d", "hour", "hr", "h":
			minutes += n * map[byte]float64{'w': 7 * 1440, 'd': 1440, 'h': 60}[unit[0]]
		case "minute", "min":
			minutes += n
		case "core", "cpu", "thread", "rank", "task", "processe":
			args.Cores = int(n)
		case "node":
			args.Nodes = int(n)
		case "gpu":
			args.GPUs = int(n)
		default:
			args.Memory = n * float64(map[byte]job.Bytes{'m': job.MiB, 'g': job.GiB, 't': job.TiB}[unit[0]]) / float64(job.GiB)
			args.MemoryIsPerCore = forEachCore().MatchString(rest)
		}
	}
	if seconds, ok := directive.SlurmTime(clock().FindString(question)); ok && seconds > 0 {
		minutes = float64(seconds) / 60
	}
	if minutes > 0 {
		args.Minutes = minutes
	}
	if noGPU().MatchString(question) {
		args.GPUs = 0
	} else if args.GPUs == 0 && strings.Contains(question, "gpu") {
		args.GPUs = 1
	}
	return args
}

var (
	countedTasks = text.Pattern(`\b(` + anyNumber + `)[ -](?:array |input |different |separate )?(?:tasks?|jobs?|runs?|samples?|files?|inputs?|replicas?|replicates?|seeds?|elements?)\b`)
	indexRange   = text.Pattern(`\barray(?: job| script)?[ =](?:from |of |for )?(\d+)(?:-| to )(\d+)\b`)
	noArray      = text.Pattern(`\b(?:no|not|without|drop|remove)(?: an?| the)?(?: job)? array`)
	sizedArray   = text.Pattern(`\barray(?: job)? (?:of|size) (` + anyNumber + `)\b`)
)

// parseArraySize reads an array's size, and returns the other words, where "tasks" would mean cores.
func parseArraySize(question string, before int) (tasks int, rest string) {
	const defaultTasks = 10
	if noArray().MatchString(question) {
		return 0, question
	}
	if m := indexRange().FindStringSubmatch(question); m != nil {
		first, _ := parseNumber(m[1])
		last, _ := parseNumber(m[2])
		return int(min(max(last-first+1, 1), maxAmount)), strings.Replace(question, m[0], "", 1)
	}
	for _, pattern := range []*regexp.Regexp{countedTasks(), sizedArray()} {
		if m := pattern.FindStringSubmatch(question); m != nil {
			n, _ := parseNumber(m[1])
			return int(min(n, maxAmount)), strings.Replace(question, m[0], "", 1)
		}
	}
	return cmp.Or(before, defaultTasks), question
}
