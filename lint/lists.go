package lint

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
	"jobcoach/lint/internal/disk"
)

// The functions of this file work out what a list holds: a file, a pattern, a pipeline or a bash array.
// They return nil where that is unknown. Only the count of the items and their blanks can be relied on.

// linesOfFile leaves out the blank lines at the end.
func (s *analysis) linesOfFile(file shell.Word, call int, dir string) []string {
	if s.Has("dependency", "-W stagein") || script.IsChangedBy(s.Trace.Calls[:call], file) {
		content, _ := s.textOf(file, script.Run{Call: call})
		return splitLines(content)
	}
	mayBeWritten := slices.ContainsFunc(s.Runs, func(run script.Run) bool {
		return run.Call < call && !run.Is(apps.Filter, apps.Serial) && script.HasArg(run.Args, file.Text)
	})
	if mayBeWritten {
		return nil
	}
	found := s.Called.Find(file, dir)
	if found == nil {
		return nil
	}
	return splitLines(found.Text)
}

func splitLines(content string) []string {
	content = strings.TrimRight(content, " \t\r\n")
	if content == "" || strings.Contains(content, shell.Unknown) {
		return nil
	}
	return strings.Split(content, "\n")
}

// matchesOf expands a pattern whose stars are all in its last part.
func (s *analysis) matchesOf(word shell.Word, call int, dir string) (matches []string) {
	written := s.writtenInFull(word)
	stars := strings.Count(written, "*")
	hasWorkedBefore := slices.ContainsFunc(s.Runs, func(run script.Run) bool { return run.Call < call && !run.Captured && run.Pipeline == 0 })
	if stars == 0 || stars != strings.Count(word.Text, shell.Unknown) || hasWorkedBefore || s.Has("dependency") {
		return nil
	}
	folder, pattern := path.Split(strings.ReplaceAll(word.Text, shell.Unknown, "*"))
	folder = shell.Resolve(dir, folder+".")
	if s.opts.Dir == "" || strings.ContainsAny(folder, "*"+shell.Unknown) {
		return nil
	}
	names, _ := s.disk.List(folder)
	for _, name := range names {
		if isMatch, _ := path.Match(pattern, name); isMatch && name[0] != '.' {
			matches = append(matches, path.Join(folder, name))
		}
	}
	return matches
}

func (s *analysis) writtenInFull(word shell.Word) string {
	line := s.Line(word.Span.Line)
	start, end := word.Span.In(line)
	return line[start:end]
}

// operandsOf splits the arguments of a text tool into its options, with their values, and the rest.
func operandsOf(call shell.Call) (options string, operands []shell.Word) {
	valued := map[string]string{"cut": "-d -f -c", "head": "-n", "tail": "-n", "awk": "-F -v", "gawk": "-F -v", "sort": "-k -t"}[command(call)]
	for i := 1; i < len(call.Args); i++ {
		switch arg := call.Args[i].Text; {
		case slices.Contains(strings.Fields(valued), arg) && i+1 < len(call.Args):
			i++
			options += " " + arg + call.Args[i].Text
		case len(arg) > 1 && arg[0] == '-':
			options += " " + arg
		default:
			operands = append(operands, call.Args[i])
		}
	}
	return strings.TrimSpace(options), operands
}

// inputOfCall returns the lines that a call reads: from the files given, a redirection, or its pipeline.
func (s *analysis) inputOfCall(at int, files []shell.Word) []string {
	const maxBetween = 20
	call := s.Trace.Calls[at]
	for _, use := range redirectUses(call) {
		if use.need == reading {
			files = append(slices.Clip(files), use.word)
		}
	}
	if len(files) == 1 {
		return s.linesOfFile(files[0], at, call.Dir)
	}
	for i := at - 1; i >= max(at-maxBetween, 0) && len(files) == 0 && call.Pipeline != 0; i-- {
		if s.Trace.Calls[i].Pipeline == call.Pipeline {
			return s.outputOfCall(i)
		}
	}
	return nil
}

var (
	printsField    = text.Pattern(`^\{ *print +\$\d+;? *\}$`)
	substitutes    = text.Pattern(`^s[/|#@][^;]*[/|#@]g?$`)
	keepsLinesOfLs = text.Pattern(`^(-[1dvtr]+ ?)*$`)
)

// outputOfCall knows the commands that list things, and those that keep each line or drop a header.
func (s *analysis) outputOfCall(at int) []string {
	call := s.Trace.Calls[at]
	name := command(call)
	options, operands := operandsOf(call)
	first, rest := firstWord(operands), operands[min(1, len(operands)):]
	switch {
	case (name == "cat" || name == ":") && options == "", name == "sort" && !strings.Contains(options, "u"):
		return s.inputOfCall(at, operands)
	case name == "cut" && !strings.ContainsAny(options, "s,"):
		return without(s.inputOfCall(at, operands), "\t"+map[bool]string{true: " "}[strings.Contains(options, "-d ")])
	case name == "awk" && printsField().MatchString(first):
		return without(s.inputOfCall(at, rest), "\t"+map[bool]string{true: " "}[options == ""])
	case name == "sed" && options == "" && substitutes().MatchString(first) && !strings.Contains(first, `\n`):
		return s.inputOfCall(at, rest)
	case name == "tr" && options == "-d" && first == `\r`:
		return s.inputOfCall(at, nil)
	case name == "sed" && options == "" && first == "1d":
		return afterFirst(s.inputOfCall(at, rest))
	case name == "tail" && (options == "-n+2" || options == "--lines=+2"):
		return afterFirst(s.inputOfCall(at, operands))
	case name == "seq" && options == "":
		return sequence(operands)
	case name == "ls" && len(operands) == 1 && keepsLinesOfLs().MatchString(options):
		return s.listing(operands[0], at, strings.Contains(options, "d"))
	}
	return nil
}

func without(lines []string, blanks string) (kept []string) {
	for _, line := range lines {
		kept = append(kept, strings.Join(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(blanks, r) }), ""))
	}
	return kept
}

func afterFirst(lines []string) []string {
	if len(lines) < 2 {
		return nil
	}
	return lines[1:]
}

func sequence(operands []shell.Word) []string {
	if len(operands) == 0 || len(operands) > 2 {
		return nil
	}
	return numbers(append([]shell.Word{{Text: "1"}}, operands...)[len(operands)-1].Text, operands[len(operands)-1].Text)
}

func numbers(first, last string) []string {
	const most = 100_000
	from, errFrom := strconv.ParseInt(first, 10, 32)
	to, errTo := strconv.ParseInt(last, 10, 32)
	if errFrom != nil || errTo != nil || to < from || to-from > most {
		return nil
	}
	return slices.Repeat([]string{"0"}, int(to-from+1))
}

// listing is what ls prints for a pattern. For a folder among the matches, it would print what that holds.
func (s *analysis) listing(word shell.Word, at int, namesFolders bool) []string {
	dir := s.Trace.Calls[at].Dir
	matches := s.matchesOf(word, at, dir)
	if matches == nil || !namesFolders && s.disk.Stat(matches[0]).State != disk.File {
		return nil
	}
	return matches
}

// outputWithin returns the output of the substitution that a word consists of. Its calls come before end.
func (s *analysis) outputWithin(word shell.Word, end int) []string {
	const maxBack = 200
	if containsAny(s.writtenInFull(word), ";", "&&", "||") {
		return nil
	}
	for i := end - 1; i >= max(end-maxBack, 0); i-- {
		at := s.Trace.Calls[i].Args[0].Span
		if at.Line == word.Span.Line && at.Start > word.Span.Start && at.Start < word.Span.End {
			return s.outputOfCall(i)
		}
	}
	return nil
}

var (
	isSubstitution = text.Pattern("^(\\$\\([^(].*\\)|`.*`)$")
	bracedRange    = text.Pattern(`^[^{}*?\[$]*\{(\d+)\.\.(\d+)\}[^{}*?\[$]*$`)
	variablePart   = text.Pattern(`\$\{\w+\}`)
)

// lengthOf counts the items of a bash array, and returns 0 if it cannot.
func (s *analysis) lengthOf(list shell.List) (n int) {
	if list.Lines.Text != "" {
		if strings.HasPrefix(s.writtenInFull(list.Lines), "<(") {
			return len(s.outputWithin(list.Lines, list.Call))
		}
		return len(s.linesOfFile(list.Lines, list.Call-1, list.Dir))
	}
	for _, item := range list.Items {
		count := s.itemsIn(item, list)
		if count == 0 {
			return 0
		}
		n += count
	}
	return n
}

func (s *analysis) itemsIn(item shell.Word, list shell.List) int {
	if item.Known() {
		return 1
	}
	written := s.writtenInFull(item)
	isQuoted := strings.Count(written, `"`) == 2 && written[0] == '"' && written[len(written)-1] == '"'
	switch braced := bracedRange().FindStringSubmatch(written); {
	case braced != nil && !strings.ContainsAny(written, `"'`):
		return len(numbers(braced[1], braced[2]))
	case isSubstitution().MatchString(written):
		lines := s.outputWithin(item, list.Call)
		words := len(strings.Fields(strings.Join(lines, " ")))
		if words != len(lines) && s.Mentions("IFS=") {
			return 0
		}
		return words
	case strings.Contains(written, "*"):
		return len(s.matchesOf(item, list.Call, list.Dir))
	case item.Single && item.Source == item.Span && !strings.ContainsAny(variablePart().ReplaceAllString(written, ""), "?[{@"),
		item.Single && isQuoted && !strings.Contains(written, "@"):
		return 1
	}
	return 0
}
