package code

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"jobcoach/internal/script/shell"
	"jobcoach/internal/testutil/property"
	"jobcoach/internal/text"
)

// folder holds files under /job.
type folder map[string]string

func (f folder) Open(name string) (File, bool) {
	content, ok := f[strings.TrimPrefix(name, "/job/")]
	return File{Path: name, Text: content, FirstLine: 1}, ok
}

func (f folder) Find(name string) (File, bool) { return f.Open(shell.Resolve("/job", name)) }

// read takes a command such as "main.py --n 4", where ? stands for unknown words. The job has 8 cores and 2 GPUs.
func read(files folder, command string) *Model {
	words := strings.Fields(command)
	p := Program{Language: LanguageOf(words[0]), Files: files, GPUs: 2, ImportPath: []string{"/job"}}
	p.Env = map[string]string{"SLURM_CPUS_PER_TASK": "8", "SLURM_NTASKS": "", "RANK": "", "LOCAL_RANK": ""}
	p.Main, _ = files.Open(path.Join("/job", words[0]))
	for _, word := range words[1:] {
		p.Args = append(p.Args, shell.Word{Text: strings.ReplaceAll(word, "?", shell.Unknown), Span: text.Span{Line: 1, End: len(word)}})
	}
	return Read(p)
}

// describe lists what a model says, in the words of testdata/programs.txtar.
func describe(m *Model) string {
	var facts []string
	for _, w := range m.Workers {
		count := fmt.Sprint(w.N)
		if w.WholeNode != "" {
			count = "node"
		} else if !w.Known {
			count = "?"
		}
		facts = append(facts, w.What+"="+count)
	}
	if m.GPUs.Found() {
		facts = append(facts, fmt.Sprint("gpus=", m.GPUs.N))
	}
	for _, name := range m.UnknownLibraries {
		facts = append(facts, "unknown="+name)
	}
	for _, fact := range []struct {
		name  string
		holds bool
	}{
		{"incomplete", !m.Complete}, {"threads", m.MayUseThreads}, {"programs", m.MayRunPrograms}, {"nodes", m.MayReachNodes},
		{"gpu", m.MayUseGPU}, {"needs-gpu", m.NeedsGPU.Found()}, {"many-gpus", m.MayUseManyGPUs},
		{"shares", m.MayShareWork}, {"needs-launcher", m.NeedsLauncher.Found()}, {"unset", m.UnsetVariable.Found()},
	} {
		if fact.holds {
			facts = append(facts, fact.name)
		}
	}
	if facts == nil {
		return "serial"
	}
	return strings.Join(facts, " ")
}

func programs(t testing.TB) (files folder, cases []string) {
	archive, err := txtar.ParseFile("testdata/programs.txtar")
	require.NoError(t, err)
	files = folder{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	for line := range strings.Lines(string(archive.Comment)) {
		if strings.Contains(line, " => ") {
			cases = append(cases, strings.TrimSpace(line))
		}
	}
	return files, cases
}

func TestPrograms(t *testing.T) {
	files, cases := programs(t)
	require.Greater(t, len(cases), 40)
	for _, c := range cases {
		command, want, _ := strings.Cut(c, " => ")
		assert.Equal(t, want, describe(read(files, command)), command)
	}
}

func TestCommentsAndBlankLinesChangeNothing(t *testing.T) {
	files, cases := programs(t)
	property.Check(t, func(t *rapid.T) {
		command, want, _ := strings.Cut(rapid.SampledFrom(cases).Draw(t, "case"), " => ")
		main := strings.Fields(command)[0]
		mark := "#"
		if LanguageOf(main) == MATLAB {
			mark = "%"
		}
		noise := rapid.SampledFrom([]string{"", "   ", mark + " Pool(99).cuda() '", "\t" + mark + ` makeCluster(99) "(`})
		var noisy strings.Builder
		for line := range strings.Lines(files[main]) {
			noisy.WriteString(noise.Draw(t, "noise") + "\n" + line)
		}
		original := files[main]
		files[main] = noisy.String()
		defer func() { files[main] = original }()
		assert.Equal(t, want, describe(read(files, command)))
	})
}

func TestWithoutCommentsKeepsLinesAndStrings(t *testing.T) {
	lines := WithoutComments(Python, "def f():\n  '''os.remove(x)\n  '''\n  run('a # b')  # open(x, 'a')\n")
	assert.Equal(t, []string{"def f():", strings.Repeat(" ", 17), "     ", "  run('a # b')                ", ""}, lines)
}

func TestHostileCodeEndsAsIncomplete(t *testing.T) {
	const many = 50_000
	for name, source := range map[string]string{
		"brackets.py": strings.Repeat("(", many), "brackets.R": strings.Repeat("(", many),
		"signs.py": "x = " + strings.Repeat("-", many) + "1", "signs.R": strings.Repeat("-", many) + "1",
		"sum.py": "x = 1" + strings.Repeat("+1", many), "sum.R": "x <- 1" + strings.Repeat("+1", many),
		"chain.py": strings.Repeat("x = ", many) + "1", "chain.R": strings.Repeat("x <- ", many) + "1",
		"loops.py": "[x " + strings.Repeat("for x in y ", many) + "]", "braces.R": strings.Repeat("{", many),
		"elif.py": "if a: pass\n" + strings.Repeat("elif a: pass\n", many),
	} {
		assert.False(t, read(folder{name: source}, name).Complete, name)
	}
}

func fuzz(f *testing.F, main string, run string) {
	files, _ := programs(f)
	for name, content := range files {
		if path.Ext(name) == path.Ext(main) {
			f.Add(content, "--config settings.yaml --workers 3")
		}
	}
	f.Fuzz(func(t *testing.T, source, args string) {
		files[main] = source
		m := read(files, run+" "+args)
		for _, w := range m.Workers {
			require.False(t, w.Known && w.N < 0)
			require.LessOrEqual(t, w.At.Start, w.At.End)
		}
		if language := LanguageOf(main); language != "" {
			require.Len(t, WithoutComments(language, source), strings.Count(source, "\n")+1)
		}
	})
}

func FuzzPython(f *testing.F)   { fuzz(f, "fuzz.py", "fuzz.py") }
func FuzzR(f *testing.F)        { fuzz(f, "fuzz.R", "fuzz.R") }
func FuzzJulia(f *testing.F)    { fuzz(f, "fuzz.jl", "fuzz.jl") }
func FuzzMATLAB(f *testing.F)   { fuzz(f, "fuzz.m", "fuzz.m") }
func FuzzSettings(f *testing.F) { fuzz(f, "settings.yaml", "configured.py") }
