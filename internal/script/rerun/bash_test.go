package rerun

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/testutil/property"
)

// In these, A and B stand for files. Each line that writes does so by way of "cat".
var madeUpLines = []string{
	"cat A > B", "cat A > B", "cat A A > B", "cat A >> B", "echo x > A", "> A", "cat A | tee B > /dev/null", "cat A | tee -a B",
	"cp A B", "cp A d/", "cp -r d e", "mv A B", "mv A d", "rm A", "rm -f A", "rm -rf d", "mkdir d", "mkdir -p d", "touch A",
	"sed -i s/^/y/ A", "sed s/^/y/ A > B", "gzip A", "gzip -f A", "gzip -kf A", "set -e", "cd d", "cd ..", "x=A", "cat $x > B", "cat A > $x",
	"[ -e A ] || cat B > A", "[ -s A ] && exit", "[ -e A ] && rm A", "[ -d d ] || mkdir d", "[ -f A ] || exit 1", "cat A > B && rm A",
	"if [[ -s A ]]; then cat A > B; fi", "cat *.txt > B", "ls > B", "ls d > B", "wc -l < A > B", "(cd d; cat ../A > B)",
	"for f in *.txt; do cat $f > $f.out; done", "for f in *.txt; do cat $f >> B; done", "for f in A B; do cat in.dat > $f; done",
	"mv d e", "rmdir d", "cp -r d/. .", "p='*.txt'; cat $p > B", "a=(*.txt); echo ${#a[@]} > B",
	"for f in A B; do cat $f > $f.txt; done", "while read l; do echo $l > B; done < A",
}

// stoppable has each cat write half of its output and kill the script, when a count reaches 0.
const stoppable = `cat() {
	local left=$(<"$COUNT")
	echo $((left - 1)) > "$COUNT"
	((left != 0)) || { command cat "$@" | head -c 1; kill -9 0; }
	command cat "$@"
}
`

// filesAfter runs scripts in turn in a new folder, and returns what is in it then,
// and what the last script complained of.
func filesAfter(t require.TestingT, root, stopAtCat string, scripts ...string) (files map[string]string, complaints string) {
	work := filepath.Join(root, "top", "1", "2", "3", "4", "5", "w")
	require.NoError(t, os.RemoveAll(filepath.Join(root, "top")))
	require.NoError(t, os.MkdirAll(work, 0o755))
	for _, name := range []string{"a.txt", "in.dat"} {
		require.NoError(t, os.WriteFile(filepath.Join(work, name), []byte(name+"\n"), 0o644))
	}
	count := filepath.Join(root, "count")
	require.NoError(t, os.WriteFile(count, []byte(stopAtCat), 0o644))
	for _, body := range scripts {
		run := exec.Command("setsid", "--wait", "bash", "-c", stoppable+body)
		run.Dir, run.Env = work, append(os.Environ(), "COUNT="+count, "x=in.dat")
		output, _ := run.CombinedOutput() // An exit status is no file.
		complaints = string(output)
		require.NoError(t, os.WriteFile(count, []byte("-1"), 0o644))
	}
	files = map[string]string{}
	require.NoError(t, filepath.WalkDir(filepath.Join(root, "top"), func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(name)
		const gzipHeader = 10 // it holds the time
		if strings.HasSuffix(name, ".gz") {
			content = content[min(gzipHeader, len(content)):]
		}
		files[name] = string(content)
		return err
	}))
	return files, complaints
}

// Real bash is the judge: a script that is shown repeatable ends alike, wherever it was stopped.
func TestAProofHoldsInRealBash(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs setsid")
	}
	root, shown := t.TempDir(), 0
	names := rapid.SampledFrom([]string{"a.txt", "in.dat", "b.txt", "c.out", "d/c.out"})
	line := rapid.Custom(func(t *rapid.T) string {
		return strings.NewReplacer("A", names.Draw(t, "A"), "B", names.Draw(t, "B")).Replace(rapid.SampledFrom(madeUpLines).Draw(t, "line"))
	})
	property.Check(t, func(t *rapid.T) {
		// Few random scripts both work and are repeatable, so each keeps the lines that leave it so.
		var lines []string
		undisturbed := map[string]string{}
		for _, next := range rapid.SliceOfN(line, 5, 8).Draw(t, "lines") {
			longer := strings.Join(append(lines, next), "\n")
			j := shrinking(longer)
			j.Detail.Env["x"] = "in.dat"
			if v := Check(j); v.Danger+v.Doubt != "" {
				continue
			}
			if files, complaints := filesAfter(t, root, "-1", longer); complaints == "" {
				lines, undisturbed = append(lines, next), files
			}
		}
		shown += len(lines)
		whole := strings.Join(lines, "\n")
		for stop := range lines {
			files, _ := filesAfter(t, root, "-1", strings.Join(lines[:stop+1], "\n"), whole)
			require.Equal(t, undisturbed, files, "stopped after line %d of\n%s", stop+1, whole)
		}
		if len(lines) > 0 {
			cat := rapid.SampledFrom([]string{"0", "1"}).Draw(t, "cat")
			files, _ := filesAfter(t, root, cat, whole, whole)
			require.Equal(t, undisturbed, files, "stopped in cat %s of\n%s", cat, whole)
		}
	})
	assert.Greater(t, shown, 150, "too few lines were tried")
}
