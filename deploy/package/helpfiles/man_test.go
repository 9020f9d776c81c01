package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/proc/owner"
)

func TestPagesAndCompletionsComeFromTheCommands(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, run([]string{folder, "1.2.3", "2026-01-31"}))
	for file, want := range map[string]string{
		"man1/jobcoach.1":              `.BR jobcoach\-doctor (1)`,
		"man1/jobcoach-monitor.1":      `\fB\-\-replay\fR \fIFILE\fR`,
		"man1/jobcoach-token-create.1": `\fB\-\-config\fR`,
		"man1/jobcoach-calccpu.1":      `2026-01-31 "jobcoach 1.2.3"`,
		"man1/calccpu.1":               ".so man1/jobcoach-calccpu.1",
		"jobcoach.bash":                "__start_jobcoach",
		"jobcoach.zsh":                 "#compdef jobcoach",
		"jobcoach.fish":                "complete -c jobcoach",
	} {
		content, err := os.ReadFile(filepath.Join(folder, file))
		require.NoError(t, err)
		assert.Contains(t, string(content), want, file)
	}
	assert.NoFileExists(t, filepath.Join(folder, "man1", "jobcoach-"+owner.InspectCommand+".1"))
	assert.NoFileExists(t, filepath.Join(folder, "man1", "sbatch.1"), "that page is Slurm's")
}

func TestTextIsNeverARequest(t *testing.T) {
	assert.Equal(t, "\\&.a \\e \\-b\n\\&.c\n\\(aqd", roff(".a \\ -b\n.c\n'd"))
}
