package accounting

import (
	"errors"
	"strings"

	"jobcoach/internal/scheduler/pbs"
)

const qstatHeading = "Job Id:"

// readQstatText reads what qstat -f prints.
func readQstatText(s *source) {
	var record pendingRecord
	read := func(content []byte) error { return s.deliverSaved(pbs.Attributes(string(content))) }
	var lastLine string
	for line := range s.lines() {
		lastLine = line
		if strings.HasPrefix(line, qstatHeading) {
			s.finish(&record, read)
			record.begin(s.line)
		}
		// Copying from a terminal turns the tab of a folded line into blanks.
		if folded, ok := strings.CutPrefix(line, "        "); ok && !strings.Contains(line, " = ") {
			line = "\t" + folded
		}
		record.add(strings.TrimRight(line, " \t") + "\n")
	}
	name, value, _ := strings.Cut(strings.TrimSpace(lastLine), " = ")
	isFigure := strings.HasPrefix(name, "resources_used.") || strings.HasPrefix(name, "Resource_List.") || strings.EqualFold(name, "Exit_status")
	if s.isUnterminated && isFigure && mayBeCut(name, value) {
		read = func([]byte) error { return errCutRecord }
	}
	if s.failure == nil {
		s.finish(&record, read)
	}
}

func (s *source) deliverSaved(id string, attributes map[string]string) error {
	j, err := pbs.Saved(id, attributes)
	if errors.Is(err, pbs.ErrArrayParent) {
		return nil
	} else if err == nil {
		s.deliver(j)
	}
	return err
}
