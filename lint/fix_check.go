package lint

import "slices"

// repairsDirective is true of a finding whose repair has the scheduler read what the author wrote, and so changes the request.
func (f Finding) repairsDirective() bool {
	return slices.Contains([]string{missingShebang.id, directiveAfterCommand.id, directiveMisspelt.id, directiveBadOption.id}, f.Rule)
}

// isOnlyRepaired compares a script before and after some repairs. They may change only what their
// findings name, and may not set one option against another, since only the author knows which was meant.
func isOnlyRepaired(before, after Report, made []Finding) bool {
	isWorse := func(id string) bool { return countOf(id, after.Findings) > countOf(id, before.Findings) }
	if isWorse(conflictingOptions.id) || isWorse(shellSyntaxError.id) {
		return false
	}
	was, is := before.Request, after.Request
	if slices.ContainsFunc(made, Finding.repairsDirective) {
		return !is.lacksPartOf(was)
	}
	if countOf(memoryWithoutUnit.id, made) > 0 {
		was.MemBytes, was.MemPerNodeBytes, was.MemPerCPUBytes = is.MemBytes, is.MemPerNodeBytes, is.MemPerCPUBytes
	}
	// The same cores may go to one task, if a node has that many. On one node, the job's total memory is known.
	if countOf(serialOnManyCores.id, made)+countOf(threadsBelowCores.id, made)+countOf(multiNodeWithoutLauncher.id, made) > 0 && is.Tasks != was.Tasks {
		was.Tasks, was.CPUsPerTask, was.MemBytes = is.Tasks, is.CPUsPerTask, is.MemBytes
		return was == is && !isWorse(siteLimit.id)
	}
	return was == is
}

// lacksPartOf reports whether something that was asked for no longer is.
func (r Request) lacksPartOf(was Request) bool {
	asked := func(r Request) []bool {
		return []bool{r.Cores > 0, r.MemPerNodeBytes+r.MemPerCPUBytes+r.MemBytes > 0, r.TimeSeconds != 0, r.GPUs > 0, r.Queue != "", r.Name != ""}
	}
	for i, is := range asked(r) {
		if asked(was)[i] && !is {
			return true
		}
	}
	return false
}
