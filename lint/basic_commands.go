package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// basicCommand is what one of GNU's file commands takes.
type basicCommand struct {
	// switches are its one-letter options, and valued those of them that take a value.
	switches, valued string
	operands         int
}

func basicCommandOf(name string) (basicCommand, bool) {
	switch name {
	case "mv":
		return basicCommand{"bfinTuvZ", "St", 2}, true
	case "cp":
		return basicCommand{"abdfHilLnpPrRsTuvxZ", "St", 2}, true
	case "rm":
		return basicCommand{"dfiIrRv", "", 0}, true
	case "mkdir":
		return basicCommand{"pvZ", "m", 1}, true
	case "ln":
		return basicCommand{"bdfFiLnPrsTv", "St", 1}, true
	}
	return basicCommand{}, false
}

// misusedCommand finds a basic command that is sure to refuse its arguments.
func (s *analysis) misusedCommand(_ int, call shell.Call) (Finding, bool) {
	first := call.Args[0]
	args := call.Args[1:]
	// A broken continuation or a placeholder explains a command that ends early.
	isCutShort := strings.ContainsAny(s.after(call.Args[len(call.Args)-1].Span), `\<`)
	switch basic, isBasic := basicCommandOf(first.Text); {
	case call.Tried || isCutShort:
	case isBasic:
		return s.misusedBasic(basic, first, args)
	case first.Text == "mktemp":
		return s.badTemplate(args)
	case first.Text == "cd" && len(args) > 1 && args[1].Known() && !strings.HasPrefix(args[0].Text, "-"):
		return newFinding(Error, args[1].Span, "cd fails with more than one folder, and the job goes on where it was", "quote a path that holds spaces"), true
	case isDataFile(first) && !s.isStrayOption(first):
		return newFinding(Warning, first.Span, fmt.Sprintf("the shell takes %s for a command, which fails", s.written(first)),
			"if it belongs to the command above, end that line with a backslash; otherwise remove it"), true
	}
	return Finding{}, false
}

func (s *analysis) misusedBasic(basic basicCommand, name shell.Word, args []shell.Word) (Finding, bool) {
	operands := 0
	for _, arg := range args {
		letters, isOption := strings.CutPrefix(arg.Text, "-")
		// After an option with a value, or a word that may be several, nothing is sure.
		isOpen := !arg.Known() && (isOption || s.mayBeManyFiles(arg) || !arg.Single)
		if isOpen || isOption && strings.ContainsAny(letters, "-"+basic.valued) {
			return Finding{}, false
		}
		if at := strings.IndexFunc(letters, func(r rune) bool { return !strings.ContainsRune(basic.switches, r) }); isOption && at >= 0 {
			return newFinding(Error, arg.Span, fmt.Sprintf("%s has no option -%.1s, so it fails and does nothing", name.Text, letters[at:]),
				"remove it; "+name.Text+" --help lists the options"), true
		}
		if !isOption {
			operands++
		}
	}
	// A variable that is empty here may be set when the script is really submitted.
	if operands >= basic.operands || strings.Count(s.after(name.Span), "$") > operands {
		return Finding{}, false
	}
	if operands == 0 {
		return newFinding(Error, name.Span, name.Text+" fails, since it is given no path", "add the path, or remove the line"), true
	}
	return newFinding(Error, name.Span, name.Text+" fails, since it is given no destination", "add the destination, which is . for the current folder"), true
}

func (s *analysis) badTemplate(args []shell.Word) (Finding, bool) {
	if len(args) == 0 {
		return Finding{}, false
	}
	last := args[len(args)-1]
	isValue := len(args) > 1 && slices.Contains([]string{"-p", "-dp", "--suffix"}, args[len(args)-2].Text)
	name := strings.ReplaceAll(s.written(last), "$$", "")
	name = name[strings.LastIndexByte(name, '/')+1:]
	if isValue || strings.HasPrefix(last.Text, "-") || strings.Contains(last.Text, "XXX") || strings.ContainsAny(name, "$`…") {
		return Finding{}, false
	}
	return newFinding(Error, last.Span, "mktemp fails on a name without XXX in it, and prints nothing", "put XXXXXX in the name, where mktemp makes it unique"), true
}

// isDataFile is true of a name that no program has.
func isDataFile(word shell.Word) bool {
	const endings = ".txt .csv .tsv .fa .fasta .fna .faa .fq .fastq .gz .bam .sam .vcf .bed .gff .gff3 .gtf .RData .rds .json .yaml .yml .log .nc .tif"
	return !strings.ContainsAny(word.Text, "= \n") && slices.Contains(strings.Fields(endings), path.Ext(word.Text))
}

// copiedFolder finds a cp without -r of what is surely a folder.
func (s *analysis) copiedFolder(at int, call shell.Call) (Finding, bool) {
	isCopy := call.Args[0].Text == "cp" && len(call.Args) > 2
	if !isCopy || call.Tried || at >= maxCallsChecked || s.Mentions("alias cp") {
		return Finding{}, false
	}
	mayRecurse := slices.ContainsFunc(call.Args[1:], func(arg shell.Word) bool {
		return strings.HasPrefix(arg.Text, "-") && strings.Trim(arg.Text, "-fpuvin") != "" || arg.Text == shell.Unknown && !arg.Single
	})
	for _, source := range call.Args[1 : len(call.Args)-1] {
		if !mayRecurse && !strings.HasPrefix(source.Text, "-") && s.isFolder(source, at) {
			return newFinding(Warning, source.Span, "cp leaves out the folder "+s.written(source)+", since it has no -r", "write cp -r"), true
		}
	}
	return Finding{}, false
}

// isFolder goes by a closing slash, by an earlier command that made it or wrote into it, or by the disk.
func (s *analysis) isFolder(name shell.Word, at int) bool {
	if strings.HasSuffix(s.written(name), "/") || strings.HasSuffix(name.Text, "/.") {
		return true
	}
	if !name.Known() {
		return false
	}
	calls := s.Trace.Calls
	for _, call := range slices.Backward(calls[:at]) {
		i := slices.IndexFunc(call.Args, func(arg shell.Word) bool { return path.Clean(arg.Text) == path.Clean(name.Text) })
		switch {
		case command(call) == "cd" || command(call) == "pushd" || command(call) == "popd":
			if !path.IsAbs(name.Text) {
				return s.isFolderOnDisk(name, at)
			}
		case i > 0 && (command(call) == "mkdir" || folderOption().MatchString(call.Args[i-1].Text)):
			return true
		case i > 0 && (command(call) == "rm" || command(call) == "mv" || command(call) == "rmdir"):
			return false
		}
	}
	return s.isFolderOnDisk(name, at)
}

var folderOption = text.Pattern(`^--?out(put)?[-_]?(dir|directory|folder)$`)

func (s *analysis) isFolderOnDisk(name shell.Word, at int) bool {
	file := s.pathOf(name.Text, at)
	return file != "" && s.disk.IsFolder(file) && !s.history().wasNamed(file, at)
}

var shellOperator = text.Pattern(`^([12&]?>>?(&[12]|[\w./]*)|<|\||&&)$`)

// operatorInVariable finds a command in a variable with a redirection or a pipe, which the shell does not read again.
func (s *analysis) operatorInVariable(_ int, call shell.Call) (Finding, bool) {
	first := call.Args[0]
	if first.Variable == "" || first.Single || len(call.Args) < 2 || call.FollowedUntil > 0 {
		return Finding{}, false
	}
	// These hand their arguments to another shell, or only show them.
	passesOn := slices.ContainsFunc(call.Args, func(arg shell.Word) bool {
		return slices.Contains(strings.Fields("eval echo printf ssh pdsh parallel sbatch qsub bsub bash sh su sg watch test [ expr"), arg.Base())
	})
	for _, arg := range call.Args[1:] {
		if !passesOn && first.Known() && arg.Span == first.Span && shellOperator().MatchString(arg.Text) {
			return newFinding(Warning, first.Span,
				fmt.Sprintf("the %s in $%s is passed to %s as an argument: the shell does not act on one in a variable", arg.Text, first.Variable, first.Base()),
				"write that part here, outside the variable, or make the command a function"), true
		}
	}
	return Finding{}, false
}
