package accounting

import (
	"errors"
	"slices"
	"strings"

	"jobcoach/internal/scheduler/slurm"
	"jobcoach/internal/text"
)

// detect relies on the first line that only one format could hold. It returns
// where to start, which is past any prompt or title, but before any line that
// may be a damaged record.
func detect(head string, newline byte) (format func(*source), start int, err error) {
	offset := 0
	firstNumbered := len(head)
	for whole := range strings.SplitAfterSeq(head, string(newline)) {
		line := strings.TrimSpace(whole)
		if format := formatOf(line, head[offset:]); format != nil {
			return format, min(offset, firstNumbered), nil
		}
		if line != "" && line[0] >= '0' && line[0] <= '9' {
			firstNumbered = min(firstNumbered, offset)
		}
		offset += len(whole)
	}
	return nil, 0, whyUnknown(head)
}

func formatOf(line, rest string) func(*source) {
	_, isHeader := headerIn(line)
	switch {
	case isHeader:
		return readSacctTable
	case isSWF(line):
		return readSWF
	case logRecord().MatchString(line):
		return readPBSLog
	case strings.HasPrefix(line, qstatHeading):
		return readQstatText
	case strings.HasPrefix(line, "<") && strings.Contains(line, "<Data>"):
		return readQstatXML
	case !strings.HasPrefix(line, "{"):
		return nil
	case strings.Contains(rest, `"Jobs"`) || emptyQstat().MatchString(rest):
		return readQstatJSON
	case strings.Contains(rest, `"jobs"`):
		return readSacctJSON
	}
	return nil
}

var (
	// Without jobs, qstat leaves out "Jobs".
	emptyQstat   = text.Pattern(`^[^{]*\{[^{]*"pbs_version"[^{]*\}`)
	otherArchive = text.Pattern(`^(BZh\d|.7zXZ|\(./.|PK\x03\x04)`)
	sacctRow     = text.Pattern(`(?m)^\d[\d_+]*\|.*\||\b(COMPLETED|FAILED|CANCELLED|TIMEOUT)\b`)
)

// sharedTitles are columns of sinfo and sacctmgr too, so they do not indicate sacct.
var sharedTitles = []string{"", "Partition", "Timelimit", "State", "NodeList", "User", "Account", "QOS", "Cluster"}

// hasSacctTitles finds a line of titles, of which at least half are sacct's.
func hasSacctTitles(head string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune("|,;\"\t \r\n", r) }
	for line := range strings.Lines(head) {
		titles := strings.FieldsFunc(line, isSeparator)
		known := 0
		hasSacctOnlyTitle := false
		for _, title := range titles {
			name := slurm.ColumnTitled(title, false).Name
			if name != "" {
				known++
			}
			hasSacctOnlyTitle = hasSacctOnlyTitle || !slices.Contains(sharedTitles, name)
		}
		if hasSacctOnlyTitle && 2*known >= len(titles) && !slices.ContainsFunc(titles, isNoTitle) {
			return true
		}
	}
	return false
}

func whyUnknown(head string) error {
	switch {
	case strings.TrimSpace(head) == "":
		return errors.New("the file is empty")
	case strings.Contains(head, "\x00") && otherArchive().MatchString(head):
		return errors.New("the file is packed with something other than gzip; unpack it first")
	case strings.Contains(head, "\x00"):
		return errors.New("the file is binary, or UTF-16 without a byte-order mark; save it as UTF-8, gzipped or not")
	case hasSacctTitles(head):
		return errors.New("its header has no JobID column; add JobID to sacct's --format")
	case sacctRow().MatchString(head):
		return errors.New("it has no header to name its columns; run sacct without --noheader")
	}
	return errors.New("its format is unknown; give the output of sacct or qstat -f, a PBS or Torque accounting log, or an SWF trace")
}
