package lint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const eightCores = "#!/bin/bash\n#SBATCH -c 8 -t 2:00:00\n"

// checkWith lints a script of eight cores in a folder that holds the files.
func checkWith(t testing.TB, dir, commands string, files map[string]string) Report {
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
	report, err := Check("job.sh", []byte(eightCores+commands+"\n"), Options{Dir: dir, Env: []string{"HOME=/nonexistent"}})
	require.NoError(t, err)
	return report
}

func placesOf(report Report) (places []string) {
	for _, f := range report.Findings {
		places = append(places, fmt.Sprintf("%s %s:%d", f.Rule, filepath.Base(f.Path), f.Line))
	}
	return places
}

func TestAFindingPointsIntoACalledFile(t *testing.T) {
	pool := "import multiprocessing as mp\nmp.Pool(64).map(abs, range(9))"
	for name, c := range map[string]struct {
		command, file, content string
		want                   []string
	}{
		"workers":           {"python fit.py", "fit.py", pool + "\n", []string{"threads-exceed-cores fit.py:2"}},
		"silenced there":    {"python fit.py", "fit.py", pool + " # jobcoach disable=threads-exceed-cores\n", nil},
		"Python on Windows": {"python fit.py", "fit.py", "\ufeff" + strings.ReplaceAll(pool+"\n", "\n", "\r\n"), []string{"threads-exceed-cores fit.py:2"}},
		"shell on Windows":  {"bash step.sh", "step.sh", "#!/bin/bash\r\n$TOOL\r\n", []string{"crlf step.sh:1"}},
		"converted first":   {"dos2unix step.sh\nbash step.sh", "step.sh", "#!/bin/bash\r\n$TOOL\r\n", nil},
		"syntax":            {"bash step.sh\nbash step.sh", "step.sh", "true\nfor f in a b; do\n  $TOOL\n", []string{"shell-syntax-error step.sh:2"}},
		"prose after exit":  {"bash step.sh", "step.sh", "$TOOL\nexit\nit's done (or not\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			report := checkWith(t, t.TempDir(), c.command, map[string]string{c.file: c.content})
			assert.Equal(t, c.want, placesOf(report))
		})
	}
}

func TestNoCalledFileStallsACheck(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"pipe.py", "pipe.sh"} {
		require.NoError(t, syscall.Mkfifo(filepath.Join(dir, name), 0o700))
	}
	require.NoError(t, os.Symlink("link.py", filepath.Join(dir, "link.py")))
	require.NoError(t, os.Symlink("/dev/zero", filepath.Join(dir, "zero.py")))
	files := map[string]string{
		"a.py": "import b\nb.run()\n", "b.py": "import a\ndef run():\n    run()\n", "imports.py": "import pipe, link, zero\n",
		"self.sh": "bash self.sh\nsource self.sh\n", "large.py": strings.Repeat("x = 1\n", 50_000),
	}
	for command, limit := range map[string]string{
		"python pipe.py": "", "source pipe.sh": "", "python link.py": "", "python zero.py": "", "python imports.py": "",
		"bash self.sh":    "followed only 6 deep",
		"python large.py": "over 256 KiB",
	} {
		report := checkWith(t, dir, command, files)
		assert.Empty(t, placesOf(report), command)
		assert.Equal(t, limit != "", len(report.LimitsReached) > 0, command)
		assert.Contains(t, strings.Join(report.LimitsReached, "; "), limit, command)
	}
	assert.Equal(t, []string{"serial-on-many-cores .:2"}, placesOf(checkWith(t, dir, "python a.py", nil)), "a loop of imports is read once")
}

func TestOnlySoManyCalledFilesAreRead(t *testing.T) {
	files := map[string]string{}
	for i := range 101 {
		files[fmt.Sprint("m", i, ".py")] = "x = 1\n"
		files["main.py"] += fmt.Sprint("import m", i, "\n")
	}
	report := checkWith(t, t.TempDir(), "python main.py", files)
	assert.Empty(t, report.Findings)
	assert.Equal(t, []string{"only the first 100 called files, or 2 MiB of them, were read"}, report.LimitsReached)
}

func TestAFileBesideTheScriptIsPointedOut(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "jobs"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "jobs", "fit.py"), nil, 0o600))
	report, err := Check("jobs/fit.sh", []byte("#!/bin/bash\npython fit.py\n"), Options{Dir: dir})
	require.NoError(t, err)
	require.Len(t, report.Findings, 1)
	assert.Contains(t, report.Findings[0].Fix, "submit from jobs, which has this file")
}

func TestAFindingsEditsDoWhatFixDoes(t *testing.T) {
	for _, source := range []string{
		"#!/bin/bash\n#SBATCH --job-name=größe --mem=16\n./run\n",
		"#!/bin/bash\n#SBTACH --time=10:00\n./run\n",
		"#!/bin/bash\nset -e\n#SBATCH --time=10:00\n./run\n",
		"#SBATCH --time=10:00\n./run\n",
	} {
		report, err := Check("job.sh", []byte(source), Options{})
		require.NoError(t, err)
		require.Len(t, report.Findings, 1, source)
		fixed, err := Fix([]byte(source), Options{})
		require.NoError(t, err)
		require.NotEqual(t, source, string(fixed))
		assert.Equal(t, string(fixed), edited(source, report.Findings[0].Edits))
	}
}

// edited takes edits that are in the order of the text.
func edited(source string, edits []Edit) string {
	lines := strings.SplitAfter(source, "\n")
	offset := func(line, column int) int {
		return len(strings.Join(lines[:line-1], "")) + len(string([]rune(lines[line-1])[:column-1]))
	}
	var b strings.Builder
	from := 0
	for _, e := range edits {
		b.WriteString(source[from:offset(e.Line, e.Column)] + e.Text)
		from = offset(e.EndLine, e.EndColumn)
	}
	return b.String() + source[from:]
}

func FuzzCalledScript(f *testing.F) {
	f.Add("bash step.sh 4 \"$@\"", "cd sub\nsrun bash -c 'torchrun --node_rank $SLURM_PROCID t.py'\n")
	f.Add("N=2\nsource step.sh\neval \"$CMD\"", "CMD=\"bwa mem -t $N\"\npython - <<END\nimport os\nEND\n")
	f.Add("./step.sh", "#!/bin/sh\ncat <<END\nfor f in (\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, commands, called string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "step.sh"), []byte(called), 0o700))
		report, err := Check("job.sh", []byte(eightCores+commands), Options{Dir: dir, Env: []string{"HOME=/nonexistent"}})
		if err != nil {
			return
		}
		for _, finding := range report.Findings {
			if filepath.Base(finding.Path) == "step.sh" {
				require.Positive(t, finding.Line)
				require.LessOrEqual(t, finding.Line, strings.Count(called, "\n")+strings.Count(called, "\r")+1)
				require.Empty(t, finding.Edits)
			}
		}
		require.NotContains(t, report.Text(), "\x1b")
	})
}
