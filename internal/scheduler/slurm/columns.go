package slurm

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"jobcoach/internal/text"
)

// Column is one field of a saved sacct listing. The zero Column is one that
// means nothing to us.
type Column struct {
	// Name is the same for all of a field's aliases.
	Name string
	// Text is a user's own, and may hold any delimiter and newlines. A List may
	// hold commas.
	Text, List bool

	kind   valueKind
	unused bool
}

type valueKind int

const (
	anyWord valueKind = iota
	anID
	aState
	aTime
	aDuration
	aCount
	aSize
	aMemoryRequest
	aResourceList
	aNodeList
	anExitCode
)

var kindNames = [...]string{
	anyWord: "one line", anID: "a job id", aState: "a state", aTime: "a time such as 2026-03-04T09:00:00, or epoch seconds",
	aDuration: "a duration such as 1-02:30:00", aCount: "a whole number", aSize: "a number such as 16 or 1.50G",
	aMemoryRequest: "a size such as 4G", aResourceList: "a list such as cpu=4,mem=8G", aNodeList: "a list of nodes", anExitCode: "one line",
}

// columns has even fields that are never read, if their values can hold a
// delimiter, or show where another's ends.
var columns = sync.OnceValue(func() map[string]Column {
	all := map[string]Column{}
	add := func(c Column, used, unused string) {
		for _, c.Name = range strings.Fields(used) {
			all[strings.ToLower(c.Name)] = c
		}
		c.unused = true
		for _, c.Name = range strings.Fields(unused) {
			all[strings.ToLower(c.Name)] = c
		}
	}
	add(Column{}, "User Account QOS Reservation Cluster", "")
	add(Column{kind: anExitCode}, "ExitCode", "")
	add(Column{List: true}, "Partition AllocGRES", "ReqGRES Flags")
	add(Column{Text: true}, "JobName AdminComment Comment SubmitLine", "SystemComment Constraints Container Extra WorkDir WCKey StdIn StdOut StdErr")
	add(Column{kind: anID, List: true}, "JobID JobIDRaw", "")
	add(Column{kind: aState}, "State", "")
	add(Column{kind: aTime}, "Submit Start End", "Eligible")
	add(Column{kind: aDuration}, "Elapsed Timelimit TotalCPU UserCPU SystemCPU", "CPUTime")
	add(Column{kind: aCount}, "ElapsedRaw TimelimitRaw UID", "CPUTimeRAW GID")
	add(Column{kind: aSize}, "AllocCPUS ReqCPUS NNodes NTasks MaxRSS", "")
	add(Column{kind: aMemoryRequest}, "ReqMem", "")
	add(Column{kind: aNodeList, List: true}, "NodeList", "")
	add(Column{kind: aResourceList, List: true}, "AllocTRES ReqTRES TRESUsageInTot", `TRESUsageInAve TRESUsageInMax TRESUsageInMaxNode
		TRESUsageInMaxTask TRESUsageInMin TRESUsageInMinNode TRESUsageInMinTask TRESUsageOutAve TRESUsageOutMax TRESUsageOutMaxNode
		TRESUsageOutMaxTask TRESUsageOutMin TRESUsageOutMinNode TRESUsageOutMinTask TRESUsageOutTot`)
	all["ncpus"] = all["alloccpus"]
	all["allocnodes"] = all["nnodes"]
	return all
})

// ColumnTitled finds a column by its title, in any case. A title that may have
// been cut to its column's width stands for the only one that begins so.
func ColumnTitled(title string, mayBeCut bool) Column {
	title = strings.ToLower(strings.NewReplacer(" ", "", "_", "").Replace(title))
	found, exact := columns()[title]
	if exact || !mayBeCut {
		return found
	}
	for full, c := range columns() {
		if strings.HasPrefix(full, title) {
			if found.Name != "" {
				return Column{}
			}
			found = c
		}
	}
	return found
}

// placeholders are what sacct prints in any field that has no figure.
var placeholders = []string{"", "Unknown", "None", "UNLIMITED", "Partition_Limit", "INVALID", "N/A", "NONE", "(null)"}

// Fits reports whether sacct could have printed the value in this column.
func (c Column) Fits(value string) bool {
	var ok bool
	switch c.kind {
	case anyWord, anExitCode: // A spreadsheet turns 1:0 into a time of day, which is no reason to lose the job.
		return c.Text || !strings.Contains(value, "\n")
	case anID:
		return isListedID(value)
	case aState:
		word, by, _ := strings.Cut(value, " ")
		hasValidSuffix := by == "" || strings.HasPrefix(by, "by ") && !strings.Contains(by, "\n")
		return word != "" && hasValidSuffix && !strings.ContainsFunc(word, isNotInState)
	case aTime:
		ok = value == "0" || !parseTime(value).IsZero()
	case aDuration:
		ok = duration(value).Known
	case aCount:
		_, ok = digits(value)
	case aSize:
		_, ok = scaled(value, 1)
	case aMemoryRequest:
		_, ok = scaled(strings.TrimRight(value, "cn?"), 1)
	case aResourceList:
		ok = isResourceList(value)
	case aNodeList:
		ok = value == "None assigned" || !strings.ContainsAny(value, " \n=|:;") && strings.Count(value, "[") == strings.Count(value, "]")
	}
	return ok || slices.Contains(placeholders, value)
}

func isNotInState(r rune) bool {
	isLetter := r >= 'A' && r <= 'Z' || r >= 'a' && r <= 'z'
	return !isLetter && r != '_' && r != '+'
}

// MayBeCut reports whether a value that fits could be only the start of one that matters.
func (c Column) MayBeCut(value string) bool {
	switch {
	case c.Name == "" || c.unused || c.Text || c.kind == anExitCode:
		return false
	case value == "":
		return true
	case slices.Contains(placeholders, value):
		return false
	}
	switch c.kind {
	case aState:
		word, _, _ := strings.Cut(value, " ")
		return !slices.Contains(commonStates, word)
	case aTime:
		_, isEpoch := digits(value)
		return isEpoch && len(value) < len("1000000000") || !isEpoch && len(value) < len(time.DateTime)
	case aDuration:
		return strings.Count(value, ":") < 2 && !strings.Contains(value, ".")
	case aSize, aMemoryRequest:
		return !strings.ContainsAny(value, "KMGTP")
	}
	return true
}

var commonStates = strings.Fields("CANCELLED COMPLETED FAILED OUT_OF_MEMORY TIMEOUT RUNNING PENDING NODE_FAIL PREEMPTED REQUEUED SUSPENDED")

// ParseTime reads a value of a time column. It is zero for one that is not a time.
func ParseTime(value string) time.Time { return parseTime(value) }

// InvalidValueError explains why a value does not fit.
func (c Column) InvalidValueError(value string) error {
	return fmt.Errorf("%s is %q, which is not %s", c.Name, text.Clip(value, 40), kindNames[c.kind])
}

// isListedID takes 80, 80_3, 80_[4-9%2] and 90+1, with or without a step.
func isListedID(id string) bool {
	id, step, _ := strings.Cut(id, ".")
	if cut := strings.IndexAny(id, "_+"); cut >= 0 {
		part := id[cut+1:]
		if _, isNumber := digits(part); !isNumber && (len(part) < 3 || part[0] != '[' || strings.Trim(part[1:], "0123456789,-:%") != "]") {
			return false
		}
		id = id[:cut]
	}
	_, ok := digits(id)
	return ok && !strings.ContainsAny(step, " ,\n")
}

// isResourceList fails where a second list begins, with the first one's first name.
func isResourceList(list string) bool {
	first := ""
	for entry := range strings.SplitSeq(list, ",") {
		name, _, ok := strings.Cut(entry, "=")
		if !ok || name == first {
			return false
		}
		if first == "" {
			first = name
		}
	}
	return !strings.Contains(list, "\n")
}

// Restore makes what it can of a value that a fixed-width table has cut short,
// and marked with "+". A truncated number is dropped.
func (c Column) Restore(cut string) string {
	kept := strings.TrimSuffix(cut, "+")
	switch c.kind {
	case anyWord, anID:
		return cut
	case aState:
		for _, full := range commonStates {
			if len(kept) > 2 && strings.HasPrefix(full, kept) {
				return full
			}
		}
		word, _, _ := strings.Cut(kept, " ")
		return word
	case aResourceList:
		return kept[:max(strings.LastIndexByte(kept, ','), 0)]
	}
	return ""
}
