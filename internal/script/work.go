package script

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"jobcoach/internal/job"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/text"
)

// Work names what the script runs, as in "bwa mem, samtools sort". It stays the same
// when directives, parameters or input files change. It is "" for a script that runs
// nothing, and has a # where it does not name every program. For an engine's script it names the rule.
func (s *Script) Work() string {
	if generated := job.PipelineInScript(s.source).Work(); generated != "" {
		return generated
	}
	var programs []string
	vague := !s.IsBash()
	for _, run := range s.Runs {
		name := withoutNumbers(run.Name)
		code, hasCode := run.Code()
		entry, _ := s.EntryOf(run)
		switch {
		case run.Is(apps.Filter):
			continue
		case !hasCode && entry.Name() != "":
			name += " " + withoutNumbers(entry.Name())
		case hasCode && code.Base() != "" && code.Text != run.Program.Text:
			name += " " + withoutNumbers(code.Base())
		case name == "", run.Is(apps.Interpreter) && !hasCode, hasCode && code.Base() == "":
			vague = true
		}
		programs = append(programs, name)
	}
	slices.Sort(programs)
	work := strings.TrimLeft(strings.Join(slices.Compact(programs), ", "), ", ")
	// Where the programs' names are not enough, a hash of the code stands in.
	const maxLength = 100
	switch {
	case vague || work == "" && len(s.Runs) > 0:
		return strings.TrimSpace(fmt.Sprintf("%s #%.4x", text.Clip(work, maxLength), sha256.Sum256([]byte(withoutNumbers(s.code)))))
	case len(work) > maxLength:
		return fmt.Sprintf("%s #%.4x", text.Clip(work, maxLength), sha256.Sum256([]byte(work)))
	}
	return work
}

// withoutNumbers makes python3 like python, and step-2.py like step-10.py, but leaves
// a number within a word, as in g16c.
func withoutNumbers(s string) string {
	return strings.Join(strings.FieldsFunc(trailingNumber().ReplaceAllString(s, ""), unicode.IsSpace), " ")
}

var trailingNumber = text.Pattern(`[-_]?\d+(\.\d+)*\b`)
