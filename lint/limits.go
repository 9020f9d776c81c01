package lint

import (
	"fmt"
	"slices"
)

// reachLimit records that something went unchecked. The same limit is recorded once.
func (s *analysis) reachLimit(format string, args ...any) {
	limit := fmt.Sprintf(format, args...)
	if !slices.Contains(s.limits, limit) {
		s.limits = append(s.limits, limit)
	}
}

// limitsReached lists those of the parsers, the disk and the rules. Call it after the rules.
func (s *analysis) limitsReached() []string {
	if max(len(s.Trace.Calls), len(s.Trace.Declared)) > maxCallsChecked {
		s.reachLimit("some rules look only at the first %d commands", maxCallsChecked)
	}
	return slices.Concat(s.Limits, s.Trace.Limits, s.Called.Limits(), s.disk.Limits(), s.limits)
}
