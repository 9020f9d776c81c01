package convert

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

var (
	schedulerVariable = text.Pattern(`\b(?:SLURMD?_\w+|PBS_\w+|NCPUS)\b`)
	setsNCPUS         = text.Pattern(`(?m)(?:^|;|\b(?:export|set|local|let|then)\s)\s*NCPUS\s*=|setenv\s+NCPUS`)
	usedAsNumber      = text.Pattern(`\(\(|\b(?:expr|tail|let)\s|ID: ?-?\d`)
	onlyPrints        = text.Pattern("^\\s*(?:echo|printf)\\b[^>|;&`]*$")
)

func (c *converter) renameVariables(b *body) (changes []change) {
	isOwnNCPUS := c.from != directive.PBS || setsNCPUS().MatchString(b.text)
	found := map[string]string{}
	isSet := map[string]bool{}
	for _, m := range schedulerVariable().FindAllStringIndex(b.text, -1) {
		at := stretch{m[0], m[1]}
		name := b.at(at)
		isForeign := strings.HasPrefix(name, "SLURM") != (c.from == directive.Slurm)
		isOwn := name == "NCPUS" && (isOwnNCPUS || strings.HasPrefix(b.text[at.end:], "="))
		if b.isFixed[at.start] || isForeign || isOwn {
			continue
		}
		number := b.lineAt(at.start)
		line := text.Clip(c.Line(number), 1000)
		renamed, isKnown := found[name]
		if !isKnown {
			renamed = c.counterpart(name)
			found[name] = renamed
		}
		// An id of qsub ends in the server's name.
		if renamed == "PBS_JOBID" && c.from == directive.Slurm && usedAsNumber().MatchString(line) {
			renamed = cmp.Or(c.variableFor(jobNumber), renamed)
		}
		isSet[name] = isSet[name] || strings.HasPrefix(b.text[at.end:], "=") && !onlyPrints().MatchString(line)
		if renamed != "" {
			changes = append(changes, change{at, renamed})
		} else if !isSet[name] {
			c.noteUnset(name, number, line)
		}
	}
	return changes
}

// noteUnset names a variable that has no counterpart.
func (c *converter) noteUnset(name string, number int, line string) {
	if onlyPrints().MatchString(line) {
		c.note(number, "%s does not set $%s, so this prints nothing for it", c.to.Title(), name)
	} else {
		c.differs(number, "%s does not set $%s, and nothing in the request stands in for it", c.to.Title(), name)
	}
}

var (
	slurmCommand = text.Pattern(`\b(?:sbatch|salloc|squeue|scancel|scontrol|sacct|sstat|sinfo|sbcast|seff|srun)\b`)
	qsubCommand  = text.Pattern(`\b(?:qsub|qstat|qdel|qalter|qhold|qrls|pbsnodes|pbsdsh|pbs_tmrsh)\b`)
)

// noteCommands names the old scheduler's commands that are still there.
func (c *converter) noteCommands(b *body) {
	const onlyReport = " squeue sacct sstat sinfo seff qstat pbsnodes "
	pattern := qsubCommand()
	if c.from == directive.Slurm {
		pattern = slurmCommand()
	} else if c.to != directive.Slurm {
		return
	}
	for _, m := range pattern.FindAllStringIndex(b.text, -1) {
		name, number := b.text[m[0]:m[1]], b.lineAt(m[0])
		line := text.Clip(c.Line(number), 1000)
		isInName := m[0] > 0 && strings.ContainsAny(b.text[m[0]-1:m[0]], ".-") || strings.HasPrefix(b.text[m[1]:], ".")
		isMessage := onlyPrints().MatchString(line) && !strings.Contains(line, "$(")
		switch {
		case b.isFixed[m[0]] || isInName || isMessage:
		case text.InList(name, onlyReport) && strings.HasPrefix(strings.TrimSpace(line), name):
			c.note(number, "%s has no %s, so this line will fail: remove it", c.to.Title(), name)
		default:
			c.differs(number, "%s has no %s, and this use of it is not converted", c.to.Title(), name)
		}
	}
}

var temporaryFolder = text.Pattern(`\$\{?TMPDIR\b`)

// noteTemporaryFolder is for PBS, which gives each job a $TMPDIR of its own. Elsewhere that may be /tmp, or unset.
func (c *converter) noteTemporaryFolder() {
	at := slices.IndexFunc(c.Lines, func(line string) bool { return directive.IsCommand(line) && temporaryFolder().MatchString(line) })
	if at >= 0 && c.from == directive.PBS && !c.Mentions("TMPDIR=") {
		c.differs(at+1, "PBS gave the job a $TMPDIR of its own, and emptied it afterwards: check that the new cluster does too")
	}
}

func (c *converter) noteCalledCode() {
	index := script.IndexVariables[c.from]
	if c.hasArray() && !c.Mentions(index) {
		c.note(0, "if the code that this script calls reads $%s, change that to $%s", index, script.IndexVariables[c.to])
	}
}
