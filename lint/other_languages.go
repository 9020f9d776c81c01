package lint

import "slices"

// rulesOnWork need only the programs that a script starts, whatever its language.
var rulesOnWork = []*rule{
	&serialOnManyCores, &threadsBelowCores, &threadsExceedCores, &countsWholeNode, &ranksMismatch,
	&memoryFlagExceedsRequest, &gpuUnused, &gpusExceedRequest, &missingFile,
}

// apply runs a rule. For a script that is not bash, one on its work sees the commands that it stands for.
func (s *analysis) apply(r *rule) []Finding {
	if s.IsBash() || s.opts.Restarting || !slices.Contains(rulesOnWork, r) {
		return r.check(s)
	}
	other := s.asShell.get(func() *analysis {
		translated := s.AsShell()
		if translated == nil {
			return s
		}
		return &analysis{Script: translated, Submission: s.Submission, path: s.path, opts: s.opts, env: s.env, site: s.site, disk: s.disk}
	})
	findings := r.check(other)
	if other == s {
		return findings
	}
	for _, limit := range other.limits {
		s.reachLimit("%s", limit)
	}
	for i := range findings {
		findings[i].repairs = nil // They are written in bash.
	}
	return findings
}
