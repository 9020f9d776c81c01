package rerun

import (
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// withoutFiles are the commands that touch no file. Only a pattern among their arguments reads
// a directory.
const withoutFiles = `: for echo printf true false exit return break continue shift unset read mapfile readarray getopts
	popd pwd wait sleep date hostname uname whoami id groups nproc lscpu free uptime printenv which type hash
	basename dirname expr let seq bc tr ulimit umask shopt module ml deactivate sync mktemp nvidia-smi squeue sinfo sstat qstat`

// runSystemTool handles the shell's own commands, and the tools that need more than a table.
func (c *checker) runSystemTool(cmd command) (isKnown bool) {
	switch name := cmd.name(); {
	case cmd.Hook || isOneOf(name, "source .") && shell.SetsUpEnvironment(cmd.Args) || isActivation(cmd):
	case isOneOf(name, "cd pushd"):
		c.readPatterns(cmd)
		c.enter(cmd)
	case isOneOf(name, withoutFiles):
		c.readPatterns(cmd)
	case name == "set":
		c.readPatterns(cmd)
		if turnsOn(cmd.Call, 'C', "noclobber") {
			c.danger(cmd.place, "forbids overwriting, which a second run has to do")
		}
	case isOneOf(name, "[ test"):
		c.test(cmd)
	case isOneOf(name, "ls stat du df realpath readlink file"):
		c.list(cmd)
	case isOneOf(name, "mkdir mkfifo touch"):
		c.make(cmd)
	case isOneOf(name, "rm rmdir unlink shred"):
		c.remove(cmd)
	case isOneOf(name, "cp mv"):
		c.copy(cmd)
	case name == "ln":
		c.link(cmd)
	case compressors[name].suffix != "":
		c.compress(cmd, compressors[name])
	case name == "tar":
		return c.tar(cmd)
	case name == "trap":
		c.trap(cmd)
	default:
		return false
	}
	return true
}

func isActivation(cmd command) bool {
	if !isOneOf(cmd.name(), "conda mamba micromamba spack") || len(cmd.args) == 0 {
		return false
	}
	return isOneOf(cmd.args[0].Text, "activate deactivate shell shell.bash info list load")
}

// plain parses a command that has no entry in the table. The options listed take a value.
func (cmd command) plain(values string) arguments {
	return (&program{values: values}).parse(cmd.args)
}

func (c *checker) readPatterns(cmd command) {
	if !isOneOf(cmd.name(), "for set") && !cmd.isUsed() {
		return
	}
	for _, arg := range cmd.args {
		if f := cmd.fileOf(arg); f.isGlob() && !isBraceList(cmd, arg) {
			c.add(cmd, reads, f)
		}
	}
}

// isBraceList is true of a word such as {1..22}, which looks at no directory.
func isBraceList(cmd command, arg shell.Word) bool {
	line := cmd.script.Line(arg.Span.Line)
	spelled := line[min(arg.Span.Start, len(line)):min(arg.Span.End, len(line))]
	return strings.Contains(spelled, "{") && !strings.ContainsAny(spelled, "*?[$")
}

// enter notes the directory of a cd, which may fail in the first run and succeed in the second.
func (c *checker) enter(cmd command) {
	for _, word := range cmd.plain("").operands {
		c.add(cmd, enters, cmd.fileOf(word))
	}
}

const fileTests = "-e -a -f -d -s -r -w -x -h -L -p -N -O -G -S -nt -ot"

func (c *checker) test(cmd command) {
	for i, arg := range cmd.args[:max(len(cmd.args)-1, 0)] {
		next := cmd.args[i+1]
		if !isOneOf(arg.Text, fileTests) || strings.HasPrefix(next.Text, "-") || next.Text == "!" {
			continue
		}
		c.addTest(cmd, cmd.fileOf(next))
		if i > 0 && isOneOf(arg.Text, "-nt -ot") {
			c.addTest(cmd, cmd.fileOf(cmd.args[i-1]))
		}
	}
}

// addTest ignores a test that only guards a mkdir or rm, and treats one that only
// leads to a failure as a check of the input.
func (c *checker) addTest(cmd command, f file) {
	guarded := cmd.guarded()
	preparesIt := func(call shell.Call) bool {
		last := fileAt(call.Dir, call.Args[len(call.Args)-1].Text)
		return isOneOf(call.Args[0].Text, "mkdir rm") && last.is(f)
	}
	switch {
	case len(guarded) > 0 && areAll(guarded, preparesIt):
	case len(guarded) > 0 && areAll(guarded, isFailure):
		c.add(cmd, reads, f)
	default:
		c.add(cmd, tests, f)
	}
}

// areAll skips the commands that only print or test.
func areAll(calls []shell.Call, holds func(shell.Call) bool) bool {
	return !slices.ContainsFunc(calls, func(call shell.Call) bool {
		isSilent := isOneOf(call.Args[0].Text, ": true echo printf date [ test") && len(call.Redirects) == 0
		return !isSilent && !holds(call)
	})
}

func isFailure(call shell.Call) bool {
	return call.Args[0].Text == "exit" && len(call.Args) > 1 && call.Args[1].Text != "0"
}

func (c *checker) list(cmd command) {
	if !cmd.isUsed() {
		return
	}
	operands := cmd.plain("-c --format").operands
	if len(operands) == 0 {
		operands = []shell.Word{{Text: "."}}
	}
	for _, word := range operands {
		if cmd.GuardsUntil > 0 && !cmd.Captured {
			c.addTest(cmd, cmd.fileOf(word))
		} else {
			c.add(cmd, reads, cmd.fileOf(word))
		}
	}
}

func (c *checker) make(cmd command) {
	parsed := cmd.plain("-m --mode -d -r -t")
	mayExist := cmd.name() == "touch" || parsed.has("-p --parents")
	for _, word := range parsed.operands {
		if f := cmd.fileOf(word); mayExist || !cmd.mustSucceed() || cmd.isAfterTestOf(f) {
			c.add(cmd, makes, f)
		} else {
			c.add(cmd, makesNew, f)
		}
	}
}

// isAfterTestOf is true of the mkdir in "[ -d out ] || mkdir out".
func (cmd command) isAfterTestOf(f file) bool {
	const reach = 10
	return slices.ContainsFunc(cmd.script.Trace.Calls[max(cmd.index-reach, 0):cmd.index], func(call shell.Call) bool {
		namesIt := func(arg shell.Word) bool { return fileAt(call.Dir, arg.Text).is(f) }
		return isOneOf(call.Args[0].Text, "[ test") && call.GuardsUntil > cmd.index && slices.ContainsFunc(call.Args[1:], namesIt)
	})
}

func (c *checker) remove(cmd command) {
	parsed := cmd.plain("")
	cmd.keepsContents = !parsed.has("-r -R --recursive")
	for _, word := range parsed.operands {
		f := cmd.fileOf(word)
		if !parsed.has("-f --force") && cmd.mustSucceed() && !cmd.isAfterTestOf(f) {
			c.add(cmd, reads, f) // it fails without the file
		}
		c.add(cmd, removes, f)
		if cmd.isAfterTestOf(f) {
			c.markGoneAfterBranch()
		}
	}
}

// markGoneAfterBranch is for the rm in "[ -e x ] && rm x", after which x is gone either way.
func (c *checker) markGoneAfterBranch() {
	if len(c.effects) > 0 {
		last := &c.effects[len(c.effects)-1]
		outer, _ := path.Split(strings.TrimSuffix(last.Branch, "/"))
		last.Branch = outer
	}
}

// unsure ends the Branch of a write that may go to another name.
const unsure = "?/"

// copy handles cp and mv.
func (c *checker) copy(cmd command) {
	parsed := (&program{outputs: "-t --target-directory", values: "-S --suffix"}).parse(cmd.args)
	sources := slices.Concat(parsed.operands, parsed.outputs)
	if len(sources) < 2 {
		c.doubt(cmd.place, "gives %s arguments that only running it would show", cmd.name())
		return
	}
	target := cmd.fileOf(sources[len(sources)-1])
	sources = sources[:len(sources)-1]
	isDirectory := len(sources) > 1 || len(parsed.outputs) > 0 || c.isDirectory(target)
	if parsed.has("-n --no-clobber -u --update -i --interactive -b --backup -l --link -s --symbolic-link") {
		c.danger(cmd.place, "has %s take notice of what a stopped run left in %s", cmd.name(), target)
	}
	cmd.keepsContents = parsed.has("-r -R -a --recursive --archive")
	if cmd.keepsContents && !isDirectory && !parsed.has("-T --no-target-directory") {
		c.add(cmd, makesNew, target) // a second copy would land inside the first
	}
	for _, word := range sources {
		source := cmd.fileOf(word)
		c.add(cmd, reads, source)
		if cmd.name() == "mv" {
			c.add(cmd, moves, source)
			c.moveDirectory(cmd, source, target, isDirectory)
		} else if !parsed.has("-f --force --remove-destination") {
			c.checkCopyCanBeReplaced(cmd, source)
		}
		switch {
		case strings.HasSuffix(word.Text, "/.") || parsed.has("-T --no-target-directory"):
			c.add(cmd, writes, target) // only the contents are copied
		case isDirectory:
			if cmd.keepsContents && len(sources) == 1 {
				c.checkCopyLandsInside(cmd, source, target)
			}
			c.add(cmd, writes, source.in(target))
		case path.Ext(target.path) == "":
			// It may be a directory, so neither write is sure.
			either := cmd
			either.Branch += unsure
			c.add(either, writes, source.in(target))
			c.add(either, writes, target)
		default:
			c.add(cmd, writes, target)
		}
	}
}

// moveDirectory notes that mv does not replace a directory. It fails, or puts the second inside the first.
func (c *checker) moveDirectory(cmd command, source, target file, isIntoTarget bool) {
	isMade := func(e effect) bool { return e.needsNoDirectory && e.is(source) }
	if !c.isDirectory(source) && !slices.ContainsFunc(c.effects, isMade) {
		return
	}
	if isIntoTarget {
		target = source.in(target)
	}
	c.add(cmd, makesNew, target)
}

func (c *checker) isDirectory(f file) bool {
	return strings.HasSuffix(f.written, "/") || c.isExistingDirectory(f)
}

func (c *checker) isExistingDirectory(f file) bool {
	if isOneOf(path.Base(f.written), ". ..") || f.path == c.Detail.Dir {
		return true
	}
	return slices.ContainsFunc(c.effects, func(e effect) bool {
		if e.action == reads || e.action == writes {
			return e.isUnder(f) && !strings.HasSuffix(e.Branch, unsure)
		}
		return e.action == makes && e.is(f)
	})
}

// link does not follow links, through which a file has two names.
func (c *checker) link(cmd command) {
	parsed := cmd.plain("-t -S")
	c.doubt(cmd.place, "makes a link, which is not followed")
	if len(parsed.operands) > 0 && !parsed.has("-f --force") && cmd.mustSucceed() {
		c.add(cmd, makesNew, cmd.fileOf(parsed.operands[len(parsed.operands)-1]))
	}
}

type compressor struct {
	suffix  string
	unpacks bool
	// values are the options that take one.
	values string
}

var compressors = map[string]compressor{
	"gzip": {".gz", false, "-S"}, "gunzip": {".gz", true, "-S"}, "pigz": {".gz", false, "-S -p -b"}, "unpigz": {".gz", true, "-S -p"},
	"bgzip": {".gz", false, "-@ -l --threads"}, "bzip2": {".bz2", false, ""}, "bunzip2": {".bz2", true, ""},
	"xz": {".xz", false, "-T -S"}, "unxz": {".xz", true, "-T -S"},
}

// compress follows gzip and similar tools, which replace their input, and keep an output that is there already.
func (c *checker) compress(cmd command, tool compressor) {
	parsed := cmd.plain(tool.values)
	if parsed.has("-r --recursive") {
		c.doubt(cmd.place, "has %s go through a directory, which is not followed", cmd.name())
	}
	for _, word := range parsed.operands {
		source := cmd.fileOf(word)
		c.add(cmd, reads, source)
		if parsed.has("-c --stdout --to-stdout -t --test -l --list") {
			continue
		}
		target := source.with(tool.suffix)
		if tool.unpacks || parsed.has("-d --decompress") {
			target = cmd.fileOf(shell.Word{Text: strings.TrimSuffix(word.Text, tool.suffix)})
		}
		if !parsed.has("-k --keep") {
			c.add(cmd, removes, source)
		}
		if !parsed.has("-f --force") {
			c.add(cmd, makesNew, target)
		}
		c.add(cmd, writes, target)
	}
}

// tar handles creating an archive. The files that unpacking creates are unknown.
func (c *checker) tar(cmd command) (isKnown bool) {
	args := slices.Clone(cmd.args)
	if len(args) > 0 && !strings.HasPrefix(args[0].Text, "-") {
		args[0].Text = "-" + args[0].Text
	}
	parsed := (&program{outputs: "-f --file", values: "--exclude"}).parse(args)
	if parsed.has("-r --append -u --update -A --concatenate -k --keep-old-files --skip-old-files -g --listed-incremental --delete") {
		c.danger(cmd.place, "has tar take notice of what a stopped run left")
	}
	if !parsed.has("-c --create") || parsed.has("-C --directory -T --files-from -I --remove-files") {
		return false
	}
	for _, word := range parsed.operands {
		c.add(cmd, reads, cmd.fileOf(word))
	}
	for _, word := range parsed.outputs {
		c.add(cmd, writes, cmd.fileOf(word))
	}
	return true
}

var onlyPrints = text.Pattern(`^(-|)$|^(echo|printf|exit|kill)\b[^;&|>` + "`" + `(]*(;\s*exit\s*\d*)?$`)

// trap matters because the stop itself sets it off.
func (c *checker) trap(cmd command) {
	if len(cmd.args) > 1 && !onlyPrints().MatchString(cmd.args[0].Text) {
		c.danger(cmd.place, "has a trap, which the stop would set off")
	}
}
