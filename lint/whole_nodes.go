package lint

import "jobcoach/internal/text"

// wholeNodeSite matches the modules and folders of TACC, which gives every job whole nodes.
var wholeNodeSite = text.Pattern(`\btacc[-_]|\bTACC_|STOCKYARD|/(work2?|scratch\d?|home1)/\d{5}/[a-z]`)

// isForWholeNodes reports whether a script shows that its cluster gives it more cores than it names.
func (s *analysis) isForWholeNodes() bool {
	// Before a restart a finding only leaves the job running.
	return s.Mentions("ibrun ") || !s.opts.Restarting && s.Matches(wholeNodeSite())
}

// unlessForWholeNodes drops findings on too many threads. It searches the script only if there are any.
func (s *analysis) unlessForWholeNodes(findings []Finding) []Finding {
	if len(findings) > 0 && s.isForWholeNodes() {
		return nil
	}
	return findings
}

// mayFillNode is true of as many cores as a node of an older cluster has.
func (s *analysis) mayFillNode() bool {
	const smallNode, usualNode = 20, 32
	cores := s.Request.MaxCoresOnNode()
	return cores >= usualNode || cores >= smallNode && !s.opts.Restarting
}
