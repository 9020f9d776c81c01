package prompts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func folderWith(t *testing.T, name, content string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, ".mail.txt.swp"), nil, 0o600))
	return dir
}

func TestASiteReplacesOnePrompt(t *testing.T) {
	set, err := Load(folderWith(t, "mail.txt", "\ufeffIn {{.Language}},\r\nname {{fact \"job\"}}.\r\n"))
	require.NoError(t, err)
	data := map[string]string{"Language": "German", "Problem": "it is wrong"}
	own, err := set.Text("mail", data)
	require.NoError(t, err)
	assert.Equal(t, "In German,\nname {{job}}.", own)
	builtIn, err := set.Text("mail_retry.txt", data)
	require.NoError(t, err)
	assert.Contains(t, builtIn, "it is wrong")

	_, err = set.Text("mail", map[string]string{})
	assert.ErrorContains(t, err, "mail.txt:1")
	_, err = set.Text("none", data)
	assert.ErrorContains(t, err, "no prompt")
}

func TestBadPromptsAreNamed(t *testing.T) {
	for want, file := range map[string][2]string{
		"mails.txt: there is no such prompt; the names are": {"mails.txt", "x"},
		`mail.txt:2: function "job" not defined`:            {"mail.txt", "a\n{{job}}"},
		"mail.txt: the file is not UTF-8":                   {"mail.txt", "Gr\xfc\xdfe"},
		"mail.txt: the file is binary":                      {"mail.txt", "a\x00b\x00"},
		"mail.txt: the file is empty":                       {"mail.txt", " \n"},
		"mail.txt: the file is larger than the limit of 32": {"mail.txt", strings.Repeat("x", maxFileBytes+1)},
	} {
		_, err := Load(folderWith(t, file[0], file[1]))
		assert.ErrorContains(t, err, want)
	}
	_, err := Load("missing")
	assert.EqualError(t, err, "llm.prompts: missing: no such file or directory")
}
