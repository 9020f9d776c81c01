package script

import (
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

// Count is a number of threads, ranks or cores.
type Count struct {
	// N holds if Known. A count can be set by the script and still be unknown.
	N     int
	Known bool
	// By is the flag or variable that sets the count, and Word its value.
	// By is "" where the count is the program's default.
	By   string
	Word shell.Word
	// Capped says that the program uses only N, although it is given more.
	Capped bool
}

// CountOf reads a word as a count.
func CountOf(by string, value shell.Word) Count {
	n, ok := value.Int()
	return Count{N: n, Known: ok, By: by, Word: value}
}

// Flag finds the last of the flags, as "-t 8", "-t8" or "--threads=8".
func Flag(args []shell.Word, flags ...string) (count Count, found bool) {
	for i, arg := range args {
		for _, flag := range flags {
			rest, ok := strings.CutPrefix(arg.Text, flag)
			switch {
			case !ok:
				continue
			case strings.HasSuffix(flag, "="):
				count = CountOf(flag, arg.From(len(flag)))
			case rest == "" && i+1 < len(args):
				count = CountOf(flag, args[i+1])
			case rest == "":
				count = Count{By: flag, Word: arg}
			case rest[0] == '=':
				count = CountOf(flag, arg.From(len(flag)+1))
			case (len(flag) == 2 || flag[0] == '+') && strings.ContainsAny(rest[:1], "0123456789"+shell.Unknown):
				count = CountOf(flag, arg.From(len(flag)))
			default:
				continue
			}
			found = true
		}
	}
	return count, found
}

// HasArg reports whether any argument is one of the words.
func HasArg(args []shell.Word, words ...string) bool {
	return slices.ContainsFunc(args, func(arg shell.Word) bool { return slices.Contains(words, arg.Text) })
}
