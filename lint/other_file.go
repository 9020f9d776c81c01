package lint

import (
	"bytes"
	"fmt"

	"jobcoach/internal/script/filekind"
)

// OtherFileError says that a file is no job script, but a Snakefile, a Python module or the like.
type OtherFileError struct {
	// Kind is such as "a Snakefile", and Advice says what to check in its place.
	Kind, Advice string
}

func (e *OtherFileError) Error() string {
	return fmt.Sprintf("this is %s, not a job script; %s", e.Kind, e.Advice)
}

// Identify returns an *OtherFileError if a file's name or content shows that it is no job script.
// Check does so by itself. Fix knows no name, so call Identify before it.
func Identify(path string, source []byte, opts Options) error {
	if opts.Wrapped || opts.Restarting {
		return nil
	}
	kind, isOther := filekind.Of(path, source)
	// A program with a #! line needs no directives if its request is on the command line.
	isSubmitted := opts.Submitting || len(opts.Args) > 0
	if !isOther || isSubmitted && bytes.HasPrefix(source, []byte("#!")) {
		return nil
	}
	return &OtherFileError{Kind: kind.Name, Advice: kind.Advice}
}
