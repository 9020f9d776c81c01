package lint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/lint"
)

func TestAFileThatIsNoJobScriptIsNamed(t *testing.T) {
	_, err := lint.Check("Snakefile", []byte("rule all:\n  input: 'a'\n"), lint.Options{Submitting: true})
	var other *lint.OtherFileError
	require.ErrorAs(t, err, &other)
	assert.Equal(t, "a Snakefile", other.Kind)
}

func TestAProgramThatIsSubmittedIsAJobScript(t *testing.T) {
	program := []byte("#!/usr/bin/env python3\nprint(1)\n")
	_, err := lint.Check("fit.py", program, lint.Options{})
	require.ErrorContains(t, err, "this is Python code, not a job script")
	for _, opts := range []lint.Options{{Submitting: true}, {Restarting: true}, {Args: []string{"-c", "1"}}} {
		_, err := lint.Check("fit.py", program, opts)
		assert.NoError(t, err, "%+v", opts)
	}
}
