package guard

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWrapperSetting(t *testing.T) {
	for settings, want := range map[string]string{
		"wrapper:\n  sbatch: /opt/sbatch\n":                                "/opt/sbatch",
		"\ufeffwrapper:\r\n\r\n  # why\r\n  sbatch: bin/real # here\r\n":   "bin/real",
		"wrapper: {deadline: 1s, sbatch: '/a b/sbatch', history: no}":      "/a b/sbatch",
		`{"mail": {}, "wrapper": {"qsub": "/q", "sbatch": "/opt/sbatch"}}`: "/opt/sbatch",
		"wrapper:\n  qsub: /opt/sbatch\n":                                  "",
		"wrapper:\n  # sbatch: /opt/sbatch\n":                              "",
		"wrapper:\n  deadline: 1s\naccounts:\n  sbatch: {}\n":              "",
	} {
		assert.Equal(t, want, wrapperSetting(settings, "sbatch"), settings)
	}
}

func TestMentions(t *testing.T) {
	for settings, want := range map[string]bool{
		"lint:\n  reject: [crlf]\n":                  true,
		"# reject: []\nlint:\n  reject: [crlf]\n":    true,
		"lint: {site: 'a #b', reject: [crlf]}\n":     true,
		"lint:\n  # reject: [crlf]\n":                false,
		"lint:\n  disable: [] # we reject nothing\n": false,
	} {
		assert.Equal(t, want, mentions(settings, "reject"), settings)
	}
}

func TestCallsJobcoach(t *testing.T) {
	for script, want := range map[string]bool{
		"#!/bin/sh\nexec jobcoach sbatch \"$@\"":                true,
		"#!/bin/sh\n'/opt/jobcoach/bin/jobcoach' qsub \"$@\"":   true,
		"#!/bin/sh\n/usr/bin/jobcoach-submit sbatch \"$@\"":     true,
		"#!/bin/sh\n# not jobcoach sbatch\n/usr/bin/sbatch":     false,
		"#!/bin/sh\njobcoach lint \"$1\"; /opt/jobcoach/sbatch": false,
	} {
		assert.Equal(t, want, CallsJobcoach(script), script)
	}
}

// A panic or an allocation before the runtime has started would lose the submission.
func FuzzEarlyText(f *testing.F) {
	f.Add("wrapper: {sbatch: \"/opt/sbatch\"} # reject")
	f.Add("#!/bin/sh\nexec jobcoach sbatch")
	f.Fuzz(func(t *testing.T, content string) {
		var value string
		allocations := testing.AllocsPerRun(10, func() {
			value = wrapperSetting(content, "sbatch")
			mentions(content, "reject")
			CallsJobcoach(content)
		})
		assert.Zero(t, allocations)
		assert.True(t, strings.Contains(content, value))
	})
}
