package rerun

import (
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// command is one call, with srun, time and similar wrappers removed.
type command struct {
	shell.Call
	place
	script        *script.Script
	index         int
	stopsAtErrors bool
	// keepsContents is passed on to the command's effects.
	keepsContents bool

	program shell.Word
	args    []shell.Word
}

func (cmd command) name() string { return cmd.program.Base() }

func (cmd command) fileOf(word shell.Word) file { return fileAt(cmd.Dir, word.Text) }

// guarded returns the calls that are chosen by whether this one succeeds.
func (cmd command) guarded() []shell.Call {
	return cmd.script.Trace.Calls[cmd.index+1 : max(cmd.GuardsUntil, cmd.index+1)]
}

// isUsed is false of a command that only prints to the job's log.
func (cmd command) isUsed() bool {
	return cmd.Captured || cmd.Pipeline != 0 || len(cmd.Redirects) > 0 || len(cmd.guarded()) > 0
}

// mustSucceed reports whether the script goes another way if the command fails.
func (cmd command) mustSucceed() bool {
	if cmd.GuardsUntil == 0 {
		return cmd.stopsAtErrors
	}
	return slices.ContainsFunc(cmd.guarded(), func(call shell.Call) bool { return !isOneOf(call.Args[0].Text, ": true echo printf") })
}

func isOneOf(word, list string) bool {
	return slices.Contains(strings.Fields(list), word)
}

// command notes what a call does. Its arguments are expanded, and so read, before the shell
// empties a file for its output.
func (c *checker) command(cmd command) {
	for _, r := range cmd.Redirects {
		if !r.Here && !r.Write {
			c.add(cmd, reads, cmd.fileOf(r.Word))
		}
	}
	if args := script.Unwrap(cmd.Call); len(args) > 0 {
		cmd.program = args[0]
		cmd.args = args[1:]
		c.checkWrappers(cmd, cmd.Args[:len(cmd.Args)-len(args)])
		c.run(cmd)
	}
	for _, r := range cmd.Redirects {
		if r.Keeps {
			c.add(cmd, appends, cmd.fileOf(r.Word))
		} else if r.Write {
			c.add(cmd, writes, cmd.fileOf(r.Word))
		}
	}
}

var (
	wrapperAppends = text.Pattern(`^(-a|--append|--open-mode=a.*)$`)
	wrapperFiles   = text.Pattern(`^(-[oeiCD]|--(output|error|input|chdir|pwd|cwd|multi-prog|(task-)?(prolog|epilog)|overlay|writable))`)
)

// checkWrappers looks at the options by which srun, time or env reach other files.
func (c *checker) checkWrappers(cmd command, own []shell.Word) {
	for _, arg := range own {
		if wrapperAppends().MatchString(arg.Text) {
			c.danger(cmd.place, "appends to a file with %s, which a second run would do again", arg.Text)
		} else if wrapperFiles().MatchString(arg.Text) {
			c.doubt(cmd.place, "has the option %s, which is not followed", starred(arg.Text))
		}
	}
}

func (c *checker) run(cmd command) {
	isSystemTool := !strings.Contains(cmd.program.Text, "/") || isOneOf(path.Dir(cmd.program.Text), "/bin /usr/bin")
	if isSystemTool && c.runSystemTool(cmd) {
		return
	}
	if p, args, found := findProgram(cmd); found && (isSystemTool || p.installed) {
		cmd.args = args
		c.runProgram(cmd, p)
		return
	}
	c.runUnknown(cmd)
}

// runProgram applies an entry of the table.
func (c *checker) runProgram(cmd command, p *program) {
	parsed := p.parse(cmd.args)
	c.checkOptions(cmd, p, parsed)
	inputs, outputs := parsed.operands, parsed.outputs
	switch {
	case p.operands == writesLast && len(outputs) == 0 && len(inputs) > 1:
		inputs, outputs = inputs[:len(inputs)-1], inputs[len(inputs)-1:]
	case p.operands == writesAll:
		inputs, outputs = nil, inputs
	case p.operands == codeFirst && len(parsed.code) == 0 && len(inputs) > 0:
		parsed.code = inputs[:1]
		inputs = inputs[1:]
	}
	for _, code := range parsed.code {
		c.checkExpression(cmd, p, code)
	}
	for _, word := range slices.Concat(inputs, parsed.inputs) {
		c.add(cmd, reads, cmd.fileOf(word))
	}
	for _, word := range inputs {
		switch f := cmd.fileOf(word); {
		case parsed.has(p.inPlace):
			c.add(cmd, edits, f)
		case p.sidecar != "" && len(outputs) == 0:
			c.add(cmd, writes, f.with(p.sidecar))
		}
	}
	for _, word := range outputs {
		c.addOutput(cmd, p, parsed, cmd.fileOf(word))
	}
	if p.installed && p.sidecar == "" && len(outputs) == 0 && c.appendsToLog(cmd) {
		c.danger(cmd.place, "prints its result to the job's log, which a second run would add to")
	}
}

func (c *checker) addOutput(cmd command, p *program, parsed arguments, f file) {
	if parsed.has(p.appends) {
		c.add(cmd, appends, f)
	} else {
		c.add(cmd, writes, f.with(p.outputSuffix))
	}
	if p.spills != "" {
		c.add(cmd, spills, f.with(p.spills))
	}
}

var awkInPlace = text.Pattern(` (-i ?|--include[ =])inplace `)

func (c *checker) checkOptions(cmd command, p *program, parsed arguments) {
	if p.escapes != nil && awkInPlace().MatchString(joined(cmd.args)) {
		c.danger(cmd.place, editsFile)
	}
	for _, option := range parsed.options {
		if isOneOf(option, p.unfollowed) {
			c.doubt(cmd.place, "gives %s the option %s, which is not followed", cmd.name(), option)
		}
	}
	for _, word := range parsed.operands {
		if !word.Single && cmd.fileOf(word).isNameless() && !strings.Contains(word.Text, "/") {
			c.doubt(cmd.place, "gives %s arguments that only running it would show", cmd.name())
		}
	}
}

// checkExpression searches the code that sed or awk is given for ways to reach other files.
func (c *checker) checkExpression(cmd command, p *program, code shell.Word) {
	switch {
	case strings.Contains(code.Text, ">>"):
		c.danger(cmd.place, "has %s append to a file, which a second run would do again", cmd.name())
	case p.escapes != nil && starred(code.Text) == "*":
		c.doubt(cmd.place, "gives %s arguments that only running it would show", cmd.name())
	case p.escapes != nil && p.escapes().MatchString(code.Text):
		c.doubt(cmd.place, "may have %s write files or run commands", cmd.name())
	}
}

// appendsToLog reports whether the command's output ends up in a log that a new run keeps.
func (c *checker) appendsToLog(cmd command) bool {
	logIsKept := c.isPBS() || c.Detail.AppendsLog || cmd.script.Submission.Options["open-mode"].Value == "append"
	if !logIsKept || cmd.Captured {
		return false
	}
	calls := cmd.script.Trace.Calls
	last := cmd.index
	for cmd.Pipeline != 0 && last+1 < len(calls) && calls[last+1].Pipeline == cmd.Pipeline {
		last++
	}
	if slices.ContainsFunc(calls[last].Redirects, func(r shell.Redirect) bool { return r.Write && !r.Stderr }) {
		return false
	}
	_, namesOutput := script.Flag(calls[last].Args, "-o", "--output")
	return last == cmd.index || !namesOutput
}
