package convert

import (
	"path"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// convertFolder has the job work where it did. Slurm starts it in the folder of submission, and qsub in the home folder.
func (c *converter) convertFolder() {
	o, isChosen := c.take("chdir", "workdir")
	_, staysInFolder := c.take("-l wd")
	switch {
	case isChosen && c.to != directive.PBS:
		c.writeValue(o.Span.Line, "--chdir", "-d ", o.Value)
	case isChosen && path.IsAbs(o.Value):
		c.enter(o.Span.Line, text.ShellWord(o.Value))
	case isChosen:
		c.enter(o.Span.Line, `"$PBS_O_WORKDIR"/`+text.ShellWord(o.Value))
	case c.to != directive.Slurm && (c.from == directive.Slurm || staysInFolder):
		if !c.leavesFolderFirst() {
			c.enter(0, `"$PBS_O_WORKDIR"`)
		}
	case c.to == directive.Slurm && !staysInFolder:
		c.keepHomeFolder()
	}
}

func (c *converter) enter(line int, folder string) {
	if c.language() == otherLanguage {
		c.differs(line, "%s starts the job in your home folder: have the script change to %s", c.to.Title(), folder)
		return
	}
	c.preamble = append([]string{"cd " + folder + " || exit"}, c.preamble...)
}

var (
	changeOfFolder = text.Pattern(`^\s*(?:cd|pushd)(?:\s+["']?([^\s;&|]*)|\s*$)`)
	onlySetsUp     = text.Pattern(`^\s*(set [-+]|module (load|purge)|ml )`)
)

// firstChangeOfFolder returns the line and the operand of the script's first cd, or 0.
func (c *converter) firstChangeOfFolder() (line int, folder string) {
	for i, line := range c.Lines {
		if m := changeOfFolder().FindStringSubmatch(line); m != nil && !c.Trace.Quoted[i+1] {
			return i + 1, m[1]
		}
	}
	return 0, ""
}

// leavesFolderFirst reports whether the script goes to a fixed folder before it can use the one that it starts in.
func (c *converter) leavesFolderFirst() bool {
	number, folder := c.firstChangeOfFolder()
	for _, line := range c.Lines[:max(number-1, 0)] {
		if directive.IsCommand(line) && !onlySetsUp().MatchString(line) {
			return false
		}
	}
	return path.IsAbs(folder) || strings.Contains(folder, "SLURM_SUBMIT_DIR")
}

func (c *converter) keepHomeFolder() {
	number, folder := c.firstChangeOfFolder()
	switch {
	case number == 0 && !c.Mentions("PBS_O_WORKDIR"):
		c.note(0, "the job now starts in the folder that you submit it from, and not in your home folder")
	case folder != "" && !strings.ContainsAny(folder[:1], "/$~`"):
		c.enter(number, `"$HOME"`)
		c.note(number, "this folder is relative to your home folder, where %s starts a job, so the script now goes there first", c.from.Title())
	}
}
