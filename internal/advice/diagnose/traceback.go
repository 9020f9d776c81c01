package diagnose

import (
	"strings"

	"jobcoach/internal/text"
)

const traceStart = "Traceback (most recent call last)"

var (
	// ignoredTrace begins a traceback that Python prints and goes on from.
	ignoredTrace = text.Pattern(`^Exception ignored |^--- Logging error ---|^Error in atexit|^Error processing line \d+ of `)
	lastOfTrace  = text.Pattern(`^\s*((?:\w+\.)*[A-Za-z_]\w*)(?:: |$)`)
)

// traceState follows Python's tracebacks, and the scripts that Nextflow and Snakemake quote. The
// code in them is indented, and must not be taken for messages.
type traceState struct {
	isOpen bool
	indent int
	// end is the place of the first line that is indented no deeper.
	end tracePlace
}

type tracePlace int

const (
	outsideTrace tracePlace = iota
	inTrace
	endOfTrace
	endOfIgnoredTrace
)

func (t *traceState) next(body string) tracePlace {
	words := strings.TrimLeft(body, " \t")
	indent := len(body) - len(words)
	switch {
	case t.isOpen && indent > t.indent, strings.HasPrefix(words, "│"): // The box is that of rich.
	case ignoredTrace().MatchString(words):
		*t = traceState{true, indent, endOfIgnoredTrace}
	case strings.HasSuffix(words, traceStart+":"):
		if t.end != endOfIgnoredTrace {
			*t = traceState{true, indent, endOfTrace}
		}
	case words == "Command executed:" || words == "shell:":
		*t = traceState{true, indent, outsideTrace}
	default:
		place := t.end
		*t = traceState{}
		return place
	}
	return inTrace
}

// exceptionIn returns the name of the exception that ends a traceback.
func (p tracePlace) exceptionIn(body string) string {
	if p != endOfTrace {
		return ""
	}
	if m := lastOfTrace().FindStringSubmatch(body); m != nil && strings.ToLower(m[1]) != m[1] {
		return m[1]
	}
	return ""
}
