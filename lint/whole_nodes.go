package lint

import "jobcoach/internal/text"

// wholeNodeSite matches the launcher, modules and folders of TACC, which gives every job whole nodes.
var wholeNodeSite = text.Pattern(`\bibrun |\btacc[-_]|\bTACC_|STOCKYARD|/(work2?|scratch\d?|home1)/\d{5}/[a-z]`)

// isForWholeNodes reports whether a script shows that its cluster gives it more cores than it names.
func (s *analysis) isForWholeNodes() bool {
	mayShow := s.Mentions("ibrun ", "tacc", "stockyard", "/work", "/scratch", "/home1")
	return mayShow && s.Matches(wholeNodeSite())
}
