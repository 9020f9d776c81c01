package script

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var cshBodies = []struct{ body, programs string }{
	{"set tool = gzip\n$tool a", "gzip"},
	{"setenv TOOL bzip2\nif ($?A) then\n$TOOL a\nelse\ngzip a\nendif", "bzip2 gzip"},
	{"foreach f (*.fq)\n  gzip $f >& log\nend", "gzip"},
	{"set all = (a b)\ngzip $all", ""},
	{"gzip $f:r.fq", ""},
	{"if (-e a) gzip a", ""},
	{"source settings.csh\ngzip a", ""},
	{"foreach f (a b)\ngzip $f", ""},
}

func TestOnlyPlainCshIsFollowed(t *testing.T) {
	for _, c := range cshBodies {
		s, err := Parse([]byte("#!/bin/csh\n"+c.body), Submitted{Follow: true})
		require.NoError(t, err)
		var programs []string
		if other := s.AsShell(); other != nil {
			for _, run := range other.Runs {
				programs = append(programs, run.Name)
			}
		}
		assert.Equal(t, c.programs, strings.Join(programs, " "), c.body)
		assert.Empty(t, s.Runs, "the script itself stays unfollowed")
	}
}

func FuzzCshKeepsItsLines(f *testing.F) {
	for _, c := range cshBodies {
		f.Add(c.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		lines := strings.Split(body, "\n")
		if bash, ok := cshAsBash(lines); ok {
			assert.Equal(t, len(lines), strings.Count(bash, "\n"))
		}
	})
}
