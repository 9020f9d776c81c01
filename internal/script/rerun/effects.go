package rerun

import (
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

// action is what a command does to a file.
type action int

const (
	reads action = iota
	// mayRead is an argument of a program that we do not know.
	mayRead
	// tests asks whether the file is there, and branches on the answer.
	tests
	// enters makes it the working directory.
	enters
	// writes leaves nothing of what the file held.
	writes
	appends
	// edits changes the file in place.
	edits
	removes
	// moves takes the file away from its name.
	moves
	// makes leaves a directory, a link or an empty file as it is, if it is there already.
	makes
	// makesNew fails if it is there already, and the script depends on that not happening.
	makesNew
	// spills is a temporary file that a program refuses to overwrite.
	spills
	// runsUnknown stands for whatever an unknown program does. It has no file.
	runsUnknown
)

type effect struct {
	action
	file
	place
	shell.Context
	// fresh says that this run has surely written or removed the file before.
	fresh bool
	// keepsContents says that a directory of that name may keep what a stopped run left in it.
	keepsContents bool
	// needsNoDirectory says that only the removal of a whole tree clears the way.
	needsNoDirectory bool
}

func (e effect) isRead() bool { return e.action == reads || e.action == mayRead || e.action == tests }

func (e effect) isChange() bool { return e.action >= writes && e.action <= makesNew }

// maxEffects bounds the work, since each effect is compared with all the others.
const maxEffects = 2000

func (c *checker) add(cmd command, does action, f file) {
	if strings.HasPrefix(f.path, "/dev/tcp/") || strings.HasPrefix(f.path, "/dev/udp/") {
		c.doubt(cmd.place, "talks to a server")
	}
	if f.isDevice() && does != runsUnknown {
		return
	}
	if len(c.effects) == maxEffects {
		c.doubt(cmd.place, "comes after more files than can be followed")
		return
	}
	e := effect{action: does, file: f, place: cmd.place, Context: cmd.Context, keepsContents: cmd.keepsContents}
	e.needsNoDirectory = does == makesNew && isOneOf(cmd.name(), "mkdir cp mv")
	e.fresh = slices.ContainsFunc(c.effects, e.isResetBy)
	c.effects = append(c.effects, e)
}

// isResetBy reports whether an earlier effect wipes out what a stopped run left in the file.
func (e effect) isResetBy(earlier effect) bool {
	if !strings.HasPrefix(e.Branch, earlier.Branch) {
		return false
	}
	switch earlier.action {
	case writes:
		if earlier.keepsContents && e.action != removes {
			return false
		}
		return e.is(earlier.file)
	case removes:
		if earlier.keepsContents {
			return e.is(earlier.file) && !e.needsNoDirectory
		}
		return e.is(earlier.file) || e.isUnder(earlier.file)
	}
	return false
}

// checkFiles looks for anything that a stopped run could leave, and a second run would notice.
func (c *checker) checkFiles() {
	for i, e := range c.effects {
		before := c.effects[:i]
		after := c.effects[i+1:]
		switch {
		case e.fresh:
		case e.action == enters:
			c.checkEntry(e, before, after)
		case e.isRead():
			c.checkRead(e, before, after)
		case e.action == appends:
			c.danger(e.place, "appends to %s, which a second run would do again", e.file)
		case e.action == edits:
			c.danger(e.place, "changes %s in place, which a second run would do again", e.file)
		case e.action == moves:
			c.danger(e.place, "moves %s, which a second run would not find", e.file)
		case e.action == removes && !c.onlyCleansUp(e, before):
			c.danger(e.place, "removes %s, which a second run may need", e.file)
		case e.action == makesNew:
			c.danger(e.place, "would fail in a second run, since %s is there already", e.file)
		case e.isChange() && strings.Contains(e.path, shell.Varying):
			c.doubt(e.place, "gives %s a new name in each run, so a half-written one would stay", e.file)
		}
	}
}

// checkEntry looks for a directory that is made only after a cd has tried it.
func (c *checker) checkEntry(entry effect, before, after []effect) {
	// The trace takes the cd to succeed, so only the names as written agree.
	makesIt := func(e effect) bool {
		return (e.action == makes || e.action == makesNew) && e.written == entry.written
	}
	if !slices.ContainsFunc(before, makesIt) && slices.ContainsFunc(after, makesIt) {
		c.doubt(entry.place, "enters %s before it is made, which may go otherwise in a second run", entry.file)
	}
}

// onlyCleansUp is true of a removal before anything was read, and of the job's own directory.
func (c *checker) onlyCleansUp(removal effect, before []effect) bool {
	isOwnDirectory := func(e effect) bool {
		isNamedForJob := strings.Contains(e.written, c.Number) || strings.Contains(e.path, shell.Varying)
		return e.action == makes && isNamedForJob && (removal.is(e.file) || removal.isUnder(e.file))
	}
	mayHaveUsedFiles := func(e effect) bool {
		readsInLoop := e.Rounds != 0 && removal.Rounds != 0 && e.isRead()
		return e.action == reads || e.action == runsUnknown || readsInLoop
	}
	if slices.ContainsFunc(before, isOwnDirectory) {
		return true
	}
	return !slices.ContainsFunc(before, mayHaveUsedFiles)
}

// checkRead looks for a step that changes what an earlier one reads. In a loop, each step is
// also later than those below it.
func (c *checker) checkRead(read effect, before, after []effect) {
	for _, later := range after {
		if later.isChange() {
			c.checkOverlap(read, later)
		} else if later.action == runsUnknown && read.action == tests && !read.Endless {
			c.danger(read.place, "chooses what to do by whether %s is there, which a stopped run may have left", read.file)
		}
	}
	for _, earlier := range before {
		sharesLoop := read.Rounds != 0 && earlier.Rounds != 0
		isSkipped := read.action == tests && !strings.HasPrefix(read.Branch, earlier.Branch)
		isKept := read.action == tests && earlier.action == makes
		if earlier.isChange() && (sharesLoop || isSkipped) && !isKept {
			c.checkOverlap(read, earlier)
		}
	}
}

func (c *checker) checkOverlap(read, change effect) {
	isSame := read.is(change.file)
	isInside := change.isUnder(read.file)
	isCopiedOver := change.action == writes && read.isUnder(change.file)
	switch {
	case read.action == mayRead && (!isSame || change.action == makes):
	case isCopiedOver:
		c.danger(change.place, "may overwrite %s, which a second run would take as its input", read.file)
	case !isSame && !isInside && !read.mayBe(change.file) && !change.mayLieIn(read.file):
	case read.action == tests && (isSame || !read.isNameless()):
		c.danger(read.place, "chooses what to do by whether %s is there, which a stopped run may have left", read.file)
	case change.action != writes && change.action != makes:
		// The others have rules of their own, or come after a write.
	case isSame:
		c.danger(change.place, "overwrites %s, which a second run would take as its input", change.file)
	case isInside || read.isGlob() && !change.isNameless():
		c.danger(read.place, "reads %s, where a second run would also find %s", read.file, change.file)
	case change.action != makes:
		c.doubt(change.place, "writes %s, which cannot be told apart from what line %d reads", change.file, read.line)
	}
}

// outputs names the first few files that the script writes and keeps.
func (c *checker) outputs() (names []string) {
	const maxOutputs = 5
	for i, e := range c.effects {
		takesIt := func(later effect) bool {
			return (later.action == removes || later.action == moves) && later.is(e.file)
		}
		isOutput := e.action == writes || e.action == appends || e.action == edits
		if !isOutput || e.isNameless() || slices.Contains(names, e.String()) || slices.ContainsFunc(c.effects[i+1:], takesIt) {
			continue
		}
		names = append(names, e.String())
	}
	return names[:min(len(names), maxOutputs)]
}
