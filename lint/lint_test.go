package lint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/testutil/property"
)

// samples returns every script of the rules' tests.
func samples(t testing.TB) (scripts []string) {
	paths, err := filepath.Glob("testdata/rules/*.txtar")
	require.NoError(t, err)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		for _, c := range archive.Files[:len(archive.Files)-1] {
			source, _ := ruleCase(string(c.Data), nil, Options{}, false)
			scripts = append(scripts, source)
		}
	}
	return scripts
}

// holdsFor checks what must be true of any input at all.
func holdsFor(t require.TestingT, source string, opts Options) {
	report, err := Check("job.sh", []byte(source), opts)
	if err != nil {
		return
	}
	for _, f := range report.Findings {
		require.LessOrEqual(t, f.Line, strings.Count(source, "\n")+strings.Count(source, "\r")+1)
		require.NotEmpty(t, f.Fix)
	}
	r := report.Request
	require.GreaterOrEqual(t, min(int64(r.Cores), int64(r.Nodes), int64(r.GPUs), r.MemBytes), int64(0), "%+v", r)
	require.GreaterOrEqual(t, r.TimeSeconds, int64(-1))
	require.False(t, strings.ContainsFunc(report.Text(), func(c rune) bool { return unicode.IsControl(c) && c != '\n' }), "%q", report.Text())
	if once, err := Fix([]byte(source), opts); err == nil {
		twice, err := Fix(once, opts)
		require.NoError(t, err)
		require.Equal(t, string(once), string(twice))
	}
}

var schedulers = []string{"", "slurm", "pbs", "torque"}

func TestAnyMixOfLinesIsHandled(t *testing.T) {
	lines := strings.Split(strings.Join(samples(t), "")+"\x1b[2J\n\xff\n", "\n")
	property.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 1, 12).Draw(t, "lines"), "\n")
		holdsFor(t, source, Options{Scheduler: rapid.SampledFrom(schedulers).Draw(t, "scheduler")})
	})
}

func TestARequestReadsBackHoweverItIsSpelt(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		nodes, cores, gib := rapid.IntRange(1, 99).Draw(t, "nodes"), rapid.IntRange(1, 99).Draw(t, "cores"), rapid.IntRange(1, 999).Draw(t, "gib")
		header := rapid.SampledFrom([]string{
			"#SBATCH -N %d\n#SBATCH -c%d --mem=%dG", "#SBATCH --nodes %d --cpus-per-t=%d\n\n# memory\n#SBATCH --mem '%dgb' # each",
			"#PBS -l select=%d:ncpus=%d:mem=%dgb", "  #PBS -l \"select=%d:NCPUS=%d:\\\nmem=%dG\"",
		}).Draw(t, "header")
		ending := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending")
		report, err := Check("job.sh", []byte(strings.ReplaceAll(fmt.Sprintf("#!/bin/sh\n"+header+"\n", nodes, cores, gib), "\n", ending)), Options{})
		require.NoError(t, err)
		assert.Equal(t, nodes*cores, report.Request.Cores)
		assert.Equal(t, int64(nodes*gib)<<30, report.Request.MemBytes)
	})
}

func FuzzCheck(f *testing.F) {
	for i, source := range samples(f) {
		f.Add(source, uint8(i))
	}
	f.Fuzz(func(t *testing.T, source string, scheduler uint8) {
		holdsFor(t, source, Options{Scheduler: schedulers[scheduler%4]})
	})
}

func FuzzDirectives(f *testing.F) {
	for _, name := range []string{"slurm", "pbs"} {
		for _, c := range readCases[directiveCase](f, "testdata/directives/"+name+".jsonl") {
			if c.Script != nil {
				f.Add(strings.TrimPrefix(strings.TrimSuffix(*c.Script, "./run\n"), "#!/bin/bash\n"), strings.Join(c.Args, " "))
			}
		}
	}
	f.Fuzz(func(t *testing.T, header, args string) {
		for _, scheduler := range schedulers[1:] {
			// Under another language, only the directives are read.
			holdsFor(t, "#!/usr/bin/env python3\n"+header, Options{Scheduler: scheduler, Args: strings.Fields(args)})
		}
	})
}

func TestDialectIsDetected(t *testing.T) {
	for header, want := range map[string]string{
		"./run": "slurm", "#SBATCH -c 2\n#PBS -l ncpus=2": "slurm", "#PBS -l select=1": "pbs", "#PBS -l walltime=1:00:00": "pbs",
		"#PBS -l nodes=1:ppn=2": "torque", "#PBS -t 1-3": "torque", "#PBS -l nodes=1 -J 1-3": "pbs", "#PBS -N x # remark": "torque",
	} {
		report, err := Check("job.sh", []byte(header), Options{})
		require.NoError(t, err)
		assert.Equal(t, want, report.Scheduler, header)
	}
}

func TestWhatIsNoScriptIsNamed(t *testing.T) {
	for source, want := range map[string]string{
		"\t\n": "empty", "\xff\xfe#\x00!\x00": "UTF-16", "\x7fELF\x00\x01": "binary", strings.Repeat("#", script.MaxSize+1): "limit of 4 MiB",
	} {
		_, err := Check("job.sh", []byte(source), Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestDirectivesAreCheckedWhateverTheBody(t *testing.T) {
	for name, body := range map[string]string{
		"deep subshells":  strings.Repeat("( ", 100_000) + "x" + strings.Repeat(" )", 100_000),
		"deep expansions": "echo " + strings.Repeat("${a:-", 100_000) + strings.Repeat("}", 100_000),
		"long chain":      strings.Repeat("a | ", 100_000) + "b",
		"doubling value":  "a=xx\n" + strings.Repeat("a=$a$a\n", 1000),
		"recursion":       "f() { f; f; f; f; }\nf",
		"parser panic":    "x=$((echo a || echo b) | cat)",
	} {
		report, err := Check("job.sh", []byte("#!/bin/bash\n#SBATCH --mem=4\n"+body+"\n"), Options{})
		require.NoError(t, err, name)
		require.Len(t, report.Findings, 1, name)
		assert.Equal(t, "memory-without-unit", report.Findings[0].Rule, name)
	}
}

func TestAPipeAsInputIsNeverOpened(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, syscall.Mkfifo(dir+"/in.com", 0o600))
	assert.Empty(t, findingsOf(t, "serial-on-many-cores", "#!/bin/bash\n#SBATCH -c 8\ng16 in.com\n", Options{Dir: dir}))
}

func TestSilencing(t *testing.T) {
	const id, source = "threads-exceed-cores", "#!/bin/bash\n#SBATCH -c 2\nbwa mem -t 8 r a%s\nbwa mem -t 8 r b\n%s\n"
	assert.Len(t, findingsOf(t, id, fmt.Sprintf(source, "", ""), Options{}), 2)
	assert.Len(t, findingsOf(t, id, fmt.Sprintf(source, " # jobcoach disable="+id, ""), Options{}), 1)
	assert.Empty(t, findingsOf(t, id, fmt.Sprintf(source, "", "# jobcoach: disable=crlf,"+id), Options{}))
	assert.Empty(t, findingsOf(t, id, fmt.Sprintf(source, "", ""), Options{Disable: []string{id}}))
}

func TestEveryApplicationEntryWorks(t *testing.T) {
	var names []string
	for _, app := range apps.BuiltIn() {
		require.NoError(t, app.Check(), app.Names)
		for _, name := range app.Names {
			assert.NotContains(t, names, name, "listed twice")
			names = append(names, name)
			command := strings.TrimSuffix(name, "*")
			if strings.HasSuffix(name, ".jar") {
				command = "java -jar /opt/" + name
			}
			const header = "#!/bin/bash\n#SBATCH -c 6\n"
			for _, flag := range app.ThreadFlags {
				call := header + command + " " + strings.Replace(flag+" 64", "= ", "=", 1) + " in\n"
				assert.Len(t, findingsOf(t, "threads-exceed-cores", call, Options{}), 1, call)
			}
			if app.Kind == apps.Serial || app.Kind == apps.Threaded && app.DefaultThreads == 1 {
				assert.Len(t, findingsOf(t, "serial-on-many-cores", header+command+" in\n", Options{}), 1, name)
			}
		}
	}
	assert.True(t, slices.Contains(names, "g16"))
}
