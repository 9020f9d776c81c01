package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

var arrayIndexOffByOne = rule{
	id: "array-index-off-by-one",
	why: `sed, head and awk count lines from 1, so task 0 of an array gets no line, and the last line is often left out.
		Bash counts the items of its own arrays from 0, so tasks that start at 1 leave out the first, and the last gets none.`,
	bad:   "#SBATCH --array=0-9\n./run \"$(sed -n \"${SLURM_ARRAY_TASK_ID}p\" list.txt)\"",
	good:  "#SBATCH --array=1-10\n./run \"$(sed -n \"${SLURM_ARRAY_TASK_ID}p\" list.txt)\"",
	check: checkOffByOne,
}

func checkOffByOne(s *analysis) (findings []Finding) {
	for _, p := range s.picks() {
		if f, found := s.offByOne(p); found {
			findings = append(findings, f)
		}
	}
	return findings[:min(len(findings), 1)]
}

func (s *analysis) offByOne(p pick) (Finding, bool) {
	lowest, highest := slices.Min(p.places), slices.Max(p.places)
	isWhole := p.length > 0 && lowest == p.first+1 && highest == p.first+p.length
	// The first file of a listing is no header, and a test or a rerun has few tasks.
	countsFromOne := lowest == 1 && highest == len(p.places) && highest > 2
	skipsFile := p.length == 0 && p.isListing && countsFromOne
	switch {
	case s.rewritesIndex():
	case p.by == "bash" && lowest == -1:
		return newFinding(Warning, p.span, fmt.Sprintf("the first task takes item -1 of %s, which is its last", p.list),
			"do not subtract 1 where the tasks start at 0"), true
	case p.by == "bash" && (isWhole || skipsFile):
		message := fmt.Sprintf("bash counts the items of %s from 0, so no task takes the first", p.list)
		if isWhole {
			message += ", and the last task gets nothing"
		}
		return newFinding(errorIf(isWhole), p.span, message, fmt.Sprintf("number the tasks from 0, or write ${%s[%s-1]}", p.list, script.IndexVariables[s.Dialect])), true
	case p.item == "line" && lowest == 0 && s.Array().Lowest == 0 && p.by != "tail":
		return newFinding(Error, p.span, "the array starts at 0, but "+p.by+" counts lines from 1, so the first task gets nothing",
			"number the tasks from 1 to the number of lines"), true
	case p.item == "line" && lowest == 0:
		return newFinding(Error, p.span, "the first task asks for line 0, but "+p.by+" counts lines from 1", "have the first task take line 1"), true
	}
	return Finding{}, false
}

// rewritesIndex is true of a script that reads the index for a case of its own, which may be that of the odd task.
func (s *analysis) rewritesIndex() bool {
	return s.Mentions("TASK_ID -eq 0", `TASK_ID" -eq 0`, "TASK_ID} -eq 0", `TASK_ID}" -eq 0`, "TASK_ID == 0")
}

var arrayRangeMismatch = rule{
	id: "array-range-mismatch",
	why: `Tasks beyond the end of their list wait in the queue and then fail, or repeat the last item. A range that stops
		short leaves the rest undone, and nothing says so. The list may be a bash array, a file, a pattern, or one in Python or R. A rerun of chosen
		tasks is not reported, nor are spare tasks that the script ends quietly.`,
	bad:   "#SBATCH --array=0-3\nsamples=(liver lung skin)\n./run \"${samples[$SLURM_ARRAY_TASK_ID]}\"",
	good:  "#SBATCH --array=0-2\nsamples=(liver lung skin)\n./run \"${samples[$SLURM_ARRAY_TASK_ID]}\"",
	check: checkArrayRange,
}

func checkArrayRange(s *analysis) []Finding {
	o := s.Options["array"]
	if len(s.picks()) == 0 {
		return s.indexPastListInCode()
	}
	if len(checkOffByOne(s)) > 0 {
		return nil
	}
	var short []Finding
	for _, p := range s.picks() {
		last := p.first + p.length - 1
		beyond := len(slices.DeleteFunc(slices.Clone(p.places), func(place int) bool { return place <= last }))
		has := fmt.Sprintf("%s, on %s, has %s", p.list, s.lineName(p.span.Line), text.Count(p.length, p.item))
		switch {
		case p.length == 0:
		case beyond > 0 && !s.endsSpareTasks(p):
			outcome := "nothing"
			if p.by == "head" {
				outcome = "the last line again"
			}
			return []Finding{newFinding(Warning, o.Span,
				fmt.Sprintf("%s, so %d of the %d tasks would get %s", has, beyond, len(p.places), outcome), s.rangeFix(p))}
		case beyond == 0 && s.stopsShort(p):
			short = append(short, newFinding(noteIf(len(p.places) < 3, Warning), o.Span,
				fmt.Sprintf("%s, but no task takes the last %d", has, last-slices.Max(p.places)), s.rangeFix(p)))
		}
	}
	return short[:min(len(short), 1)]
}

// stopsShort is false of a rerun, which is given on the command line or has gaps, and of tasks that each take several items.
func (s *analysis) stopsShort(p pick) bool {
	places := slices.Compact(slices.Sorted(slices.Values(p.places)))
	highest := places[len(places)-1]
	isFromStart := places[0] <= p.first+1 && highest-places[0] == len(places)-1
	isWritten := s.Options["array"].Origin == directive.Directive && !strings.Contains(s.Options["array"].Value, ",")
	takesRest := slices.ContainsFunc(s.picks(), func(other pick) bool { return other.list == p.list && slices.Max(other.places) > highest })
	return isFromStart && isWritten && !takesRest && highest < p.first+p.length-1
}

// rangeFix names the range where each task takes the next item.
func (s *analysis) rangeFix(p pick) string {
	a := s.Array()
	shift := p.places[0] - a.Lowest
	if !slices.Equal(p.places, shifted(a.Indexes(), shift)) {
		return "make the number of tasks fit the lists"
	}
	lowest := a.Lowest
	if p.places[0] > p.first+1 {
		lowest = max(p.first-shift, 0)
	}
	limit := ""
	if a.AtOnce > 0 {
		limit = fmt.Sprint("%", a.AtOnce)
	}
	return "write " + s.Options["array"].With(fmt.Sprintf("%d-%d%s", lowest, max(p.first+p.length-1-shift, lowest), limit))
}

var (
	assignedName = text.Pattern(`(\w+)=`)
	testsRange   = text.Pattern(`(-g[et]|-l[et]|[<>]=?) *"?\$?\(*\{?#?\w`)
	failsLoudly  = text.Pattern(`\bexit +[1-9]|\b(die|fail)\b`)
)

// endsSpareTasks looks for a test of the index or of the item. One that ends in failure only reports the mistake.
func (s *analysis) endsSpareTasks(p pick) bool {
	const reach = 4
	names := []string{"${#" + p.list + "[", script.IndexVariables[s.Dialect], "TASK", "IDX", "idx", "INDEX"}
	item := ""
	if m := assignedName().FindStringSubmatch(s.lineStart(p.span.Line)); m != nil {
		item = m[1]
	}
	for number, line := range s.ShellLines {
		isTest := containsAny(line, "[ ", "((", "test ") && containsAny(line, "if ", "&&", "||")
		if !isTest || !directive.IsCommand(line) {
			continue
		}
		namesIndex := slices.ContainsFunc(names, func(name string) bool { return strings.Contains(line, name) })
		namesItem := item != "" && number >= p.span.Line && (strings.Contains(line, "$"+item) || strings.Contains(line, "${"+item))
		if !namesItem && (!namesIndex || !testsRange().MatchString(line)) {
			continue
		}
		var block string
		for i := range reach {
			block += s.lineStart(number+i) + "\n"
		}
		if failure := failsLoudly().FindStringIndex(block); failure == nil || strings.Contains(block[:failure[0]], "exit 0") {
			return true
		}
	}
	return false
}
