package lsp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/script"
	"jobcoach/lint"
)

type fields = map[string]any

// reply is any message from the server.
type reply struct {
	ID     *int
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *responseError
}

// editor is a client whose time is synctest's, so that nothing depends on the machine's speed.
type editor struct {
	t        *testing.T
	dir      string
	toServer io.Writer
	replies  chan reply
	shown    map[string][]diagnostic
	// publications counts the times that diagnostics came.
	publications int
	warnings     []string
}

func withEditor(t *testing.T, config Config, test func(*testing.T, *editor)) {
	synctest.Test(t, func(t *testing.T) {
		serverIn, toServer := io.Pipe()
		fromServer, serverOut := io.Pipe()
		e := &editor{t: t, dir: t.TempDir(), toServer: toServer, replies: make(chan reply, 1000), shown: map[string][]diagnostic{}}
		go func() {
			defer serverOut.Close()
			assert.NoError(t, Serve(serverIn, serverOut, config))
		}()
		go func() {
			for m := range receive(fromServer, nil) {
				var r reply
				if m.err != nil || !assert.NoError(t, json.Unmarshal(m.body, &r)) {
					return
				}
				e.replies <- r
			}
		}()
		defer toServer.Close()
		e.ask("initialize", fields{"rootUri": e.uri("")})
		e.tell("initialized", fields{})
		test(t, e)
	})
}

func (e *editor) uri(name string) string { return "file://" + filepath.Join(e.dir, name) }

func (e *editor) tell(method string, params any) {
	require.NoError(e.t, writeMessage(e.toServer, fields{"method": method, "params": params}))
}

func (e *editor) ask(method string, params any) reply {
	require.NoError(e.t, writeMessage(e.toServer, fields{"id": 1, "method": method, "params": params}))
	return e.answer()
}

func (e *editor) answer() reply {
	for {
		r := <-e.replies
		if r.Method == "" {
			return r
		}
		e.take(r)
	}
}

func (e *editor) take(r reply) {
	var p struct {
		publishedDiagnostics
		Message string
	}
	require.NoError(e.t, json.Unmarshal(r.Params, &p))
	if r.Method == "window/showMessage" {
		e.warnings = append(e.warnings, p.Message)
		return
	}
	e.shown[p.URI] = p.Diagnostics
	e.publications++
}

// rest stops typing, and takes what the server then sends.
func (e *editor) rest() {
	time.Sleep(2 * typingPause)
	synctest.Wait()
	for len(e.replies) > 0 {
		e.take(<-e.replies)
	}
}

func (e *editor) open(name, text string) {
	e.tell("textDocument/didOpen", fields{"textDocument": fields{"uri": e.uri(name), "version": 1, "text": text}})
	e.rest()
}

// change types in job.sh.
func (e *editor) change(text string) {
	e.tell("textDocument/didChange", fields{"textDocument": fields{"uri": e.uri("job.sh"), "version": 2}, "contentChanges": []fields{{"text": text}}})
}

func (e *editor) save(name, text string) {
	path := filepath.Join(e.dir, name)
	require.NoError(e.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(e.t, os.WriteFile(path, []byte(text), 0o755))
	e.tell("textDocument/didSave", fields{"textDocument": fields{"uri": e.uri(name)}})
	e.rest()
}

func (e *editor) rules(name string) (ids []string) {
	for _, d := range e.shown[e.uri(name)] {
		ids = append(ids, d.Code)
	}
	return ids
}

func (e *editor) hover(name string, line, character int) string {
	var h hover
	answer := e.ask("textDocument/hover", fields{"textDocument": fields{"uri": e.uri(name)}, "position": position{line, character}})
	require.NoError(e.t, json.Unmarshal(answer.Result, &h))
	return h.Contents.Value
}

func (e *editor) actions(name string, line int, only ...string) (actions []codeAction) {
	at := textRange{position{line, 0}, position{line, 0}}
	answer := e.ask("textDocument/codeAction", fields{"textDocument": fields{"uri": e.uri(name)}, "range": at, "context": fields{"only": only}})
	require.NoError(e.t, json.Unmarshal(answer.Result, &actions))
	return actions
}

// apply makes an action's edits as an editor does, each at its place in the old text.
func (e *editor) apply(name, text string, action codeAction) string {
	c := newContent(text)
	offset := func(p position) int { return c.editorLines[p.Line] + byteIndex(c.line(p.Line), p.Character) }
	edits := slices.Clone(action.Edit.Changes[e.uri(name)])
	slices.SortStableFunc(edits, func(a, b textEdit) int { return offset(a.Range.Start) - offset(b.Range.Start) })
	for _, edit := range slices.Backward(edits) {
		text = text[:offset(edit.Range.Start)] + edit.NewText + text[offset(edit.Range.End):]
	}
	return text
}

const (
	misspelt = "#!/bin/bash\n#SBATCH -J 😀é --cpu-per-task=1\n./run\n"
	correct  = "#!/bin/bash\n#SBATCH -J 😀é --cpus-per-task=1\n./run\n"
)

var portable = Config{Options: lint.Options{Disable: MachineRules()}}

func TestFindingsFollowTheText(t *testing.T) {
	withEditor(t, portable, func(t *testing.T, e *editor) {
		e.open("job.sh", misspelt)
		require.Equal(t, []string{"directive-bad-option"}, e.rules("job.sh"))
		assert.Equal(t, textRange{position{1, 15}, position{1, 31}}, e.shown[e.uri("job.sh")][0].Range, "the emoji is two units")

		for i := range 20 {
			e.change(misspelt + strings.Repeat("#", i))
		}
		e.rest()
		assert.Equal(t, 2, e.publications, "a burst of typing is checked once")

		e.change(correct)
		e.rest()
		assert.Empty(t, e.rules("job.sh"))
	})
}

func TestOtherFilesGetNoFindings(t *testing.T) {
	withEditor(t, portable, func(t *testing.T, e *editor) {
		e.open("clean.sh", "rm -rf $BUILD/*\n")
		e.open("Snakefile", "rule all:\n")
		e.open("new.sbatch", "")
		assert.Zero(t, e.publications)
		assert.Empty(t, e.actions("clean.sh", 0))
		assert.Empty(t, e.hover("Snakefile", 0, 0))
	})
}

func TestAFindingInACalledFileMarksBothFiles(t *testing.T) {
	withEditor(t, portable, func(t *testing.T, e *editor) {
		e.save("align.sh", "#!/bin/bash\nbwa mem -t 32 ref.fa a.fq > a.sam\n")
		e.open("job.sh", "#!/bin/bash\n#SBATCH -c 4\nbash align.sh\n")
		require.Equal(t, []string{"threads-exceed-cores"}, e.rules("align.sh"))
		require.Equal(t, []string{"threads-exceed-cores"}, e.rules("job.sh"))
		there, here := e.shown[e.uri("align.sh")][0], e.shown[e.uri("job.sh")][0]
		assert.Equal(t, 1, there.Range.Start.Line)
		assert.Equal(t, 2, here.Range.Start.Line)
		assert.Equal(t, location{e.uri("align.sh"), there.Range}, here.Related[0].Location)
		assert.Contains(t, e.hover("align.sh", 1, there.Range.Start.Character), "**threads-exceed-cores**")

		e.save("align.sh", "#!/bin/bash\nbwa mem -t 4 ref.fa a.fq > a.sam\n")
		assert.Empty(t, e.rules("align.sh"))
		assert.Empty(t, e.rules("job.sh"))

		e.save("align.sh", "#!/bin/bash\nbwa mem -t 32 ref.fa a.fq > a.sam\n")
		require.NotEmpty(t, e.rules("align.sh"))
		e.tell("textDocument/didClose", fields{"textDocument": fields{"uri": e.uri("job.sh")}})
		e.rest()
		assert.Empty(t, e.rules("align.sh"))
	})
}

func TestAFindingInPythonHasTheEditorsColumns(t *testing.T) {
	withEditor(t, portable, func(t *testing.T, e *editor) {
		const code = "from multiprocessing import Pool\nmark = '😀'; pool = Pool(64)\npool.map(print, range(1000))\n"
		e.save("fit.py", code)
		e.open("job.sh", "#!/bin/bash\n#SBATCH -c 4\npython fit.py\n")
		require.Len(t, e.shown[e.uri("fit.py")], 1)
		start := e.shown[e.uri("fit.py")][0].Range.Start
		line := newContent(code).line(start.Line)
		assert.Regexp(t, `^(Pool\()?64`, line[byteIndex(line, start.Character):])
	})
}

func TestAScriptMayBeSubmittedFromTheWorkspace(t *testing.T) {
	withEditor(t, Config{}, func(t *testing.T, e *editor) {
		e.open("jobs/long/job.sh", "#!/bin/bash\n#SBATCH -c 1\n./run\n")
		e.save("jobs/long/notes", "")
		assert.Equal(t, []string{"missing-program"}, e.rules("jobs/long/job.sh"))
		e.save("run", "#!/bin/bash\n./fit\n")
		e.save("fit", "")
		assert.Empty(t, e.rules("jobs/long/job.sh"))
	})
}

func TestQuickFixes(t *testing.T) {
	for _, c := range []struct {
		before string
		line   int
		after  string
	}{
		{misspelt, 1, correct},
		{"#SBATCH -c 1\n./run", 0, "#!/bin/bash\n#SBATCH -c 1\n./run"},
		{"\n#!/bin/bash\n#SBATCH -c 1\n", 0, "#!/bin/bash\n\n#SBATCH -c 1\n"},
		{"#!/bin/bash\nset -e\n#SBATCH -c 1\n./run\n", 2, "#!/bin/bash\n#SBATCH -c 1\nset -e\n./run\n"},
	} {
		withEditor(t, portable, func(t *testing.T, e *editor) {
			e.change(c.before) // The request comes before the pause ends.
			for _, kind := range []string{"quickfix", "source.fixAll"} {
				actions := e.actions("job.sh", c.line, kind)
				require.Len(t, actions, 1, c.before)
				assert.Equal(t, c.after, e.apply("job.sh", c.before, actions[0]), kind)
			}
			assert.Empty(t, e.actions("job.sh", 9, "quickfix"))
		})
	}
}

func TestAnEditNamesItsVersionIfTheEditorTakesThat(t *testing.T) {
	withEditor(t, portable, func(t *testing.T, e *editor) {
		e.ask("initialize", json.RawMessage(`{"capabilities": {"workspace": {"workspaceEdit": {"documentChanges": true}}}}`))
		e.change(misspelt)
		assert.Equal(t, versionedDocument{e.uri("job.sh"), 2}, e.actions("job.sh", 1)[0].Edit.DocumentChanges[0].TextDocument)
	})
}

func TestAWarningCanBeSilenced(t *testing.T) {
	withEditor(t, portable, func(t *testing.T, e *editor) {
		const idle = "#!/bin/bash\n#SBATCH -c 16\nbwa mem ref.fa a.fq > a.sam\n"
		e.open("job.sh", idle)
		require.Len(t, e.rules("job.sh"), 1)
		found := e.shown[e.uri("job.sh")][0]
		actions := e.actions("job.sh", found.Range.Start.Line, "quickfix")
		require.NotEmpty(t, actions)
		e.change(e.apply("job.sh", idle, actions[len(actions)-1]))
		assert.Contains(t, e.hover("job.sh", 1, 22), "**"+found.Code+"**", "the comment explains its rule")
		assert.Empty(t, e.rules("job.sh"))
	})
}

func TestHover(t *testing.T) {
	withEditor(t, portable, func(t *testing.T, e *editor) {
		e.open("job.sh", "#!/bin/bash\n#SBATCH -J 😀😀😀 -c 2 --mem=16\n./run\n")
		assert.Contains(t, e.hover("job.sh", 1, 18), "`-c, --cpus-per-task=N`")
		onMemory := e.hover("job.sh", 1, 30)
		assert.Contains(t, onMemory, "`--mem=SIZE`")
		assert.Contains(t, onMemory, "2 cores, 16 MiB of memory")
		assert.Contains(t, onMemory, "**memory-without-unit**")
		assert.Empty(t, e.hover("job.sh", 2, 1))
		assert.Empty(t, e.hover("job.sh", 99, 99))
	})
}

func TestLimitsAreNamed(t *testing.T) {
	withEditor(t, portable, func(t *testing.T, e *editor) {
		e.open("big.sh", misspelt+strings.Repeat("#", script.MaxSize))
		require.Len(t, e.shown[e.uri("big.sh")], 1)
		assert.Equal(t, "not checked: the script is larger than the limit of 4 MiB", e.shown[e.uri("big.sh")][0].Message)

		e.open("huge.sh", strings.Repeat("#", maxMessageSize))
		assert.Empty(t, e.shown[e.uri("big.sh")])

		for i := range maxScripts + 1 {
			e.open(fmt.Sprint(i, ".sh"), misspelt)
		}
		assert.NotEmpty(t, e.rules("99.sh"))
		assert.Empty(t, e.rules("100.sh"))
		require.Len(t, e.warnings, 2)
		assert.Contains(t, e.warnings[0], "over 32 MiB")
		assert.Contains(t, e.warnings[1], "only 100 open job scripts")
	})
}

func TestABadRequestGetsAnErrorAndTheServerGoesOn(t *testing.T) {
	withEditor(t, Config{Warning: "bad settings"}, func(t *testing.T, e *editor) {
		assert.Equal(t, methodNotFound, e.ask("textDocument/rename", fields{}).Error.Code)
		assert.Equal(t, invalidParams, e.ask("textDocument/hover", fields{"position": 1}).Error.Code)
		fmt.Fprint(e.toServer, "Content-Length: 1\r\n\r\n{")
		assert.Equal(t, parseError, e.answer().Error.Code)
		assert.JSONEq(t, "null", string(e.ask("shutdown", nil).Result))
		assert.Equal(t, invalidRequest, e.ask("textDocument/hover", fields{}).Error.Code)
		assert.Equal(t, []string{"jobcoach: bad settings"}, e.warnings)
		e.tell("exit", nil)
	})
}

func TestABrokenStreamEndsTheServer(t *testing.T) {
	for input, message := range map[string]string{
		"hello\n":                                     "no Content-Length",
		strings.Repeat("a:", 5000):                    "no Content-Length",
		"Content-Length: -1\r\n\r\n":                  "no Content-Length",
		"Content-Length: many\r\n\r\n":                "invalid syntax",
		"Content-Length: 9\r\n\r\n{}":                 "ends within a message",
		"content-length:17\n\n" + `{"method":"exit"}`: "exit before shutdown",
	} {
		assert.ErrorContains(t, Serve(strings.NewReader(input), io.Discard, Config{}), message)
	}
}

// FuzzSession sends any text and any message, and every position that comes back must be in the text.
func FuzzSession(f *testing.F) {
	for _, rule := range lint.Rules() {
		f.Add("#SBATCH -c 2\n"+rule.Bad, 1, 9, `{"id":1,"method":"textDocument/hover"}`)
		f.Add(rule.Bad, 1, 9, `{"method":"textDocument/didSave"}`)
	}
	f.Add("\ufeff#PBS -l select=1:ncpus=😀\r\r\n", 0, 20, "[]")
	f.Fuzz(func(t *testing.T, text string, line, character int, raw string) {
		text = string([]rune(text))
		var in, out bytes.Buffer
		at := position{line, character}
		all := fields{"textDocument": fields{"uri": "untitled:1", "text": text}, "position": at, "range": textRange{End: at}}
		for _, method := range []string{"initialize", "textDocument/didOpen", "textDocument/hover", "textDocument/codeAction"} {
			require.NoError(t, writeMessage(&in, fields{"id": 1, "method": method, "params": all}))
		}
		require.NoError(t, Serve(&in, &out, portable))
		c := newContent(text)
		for reader := bufio.NewReader(&out); ; {
			body, err := readMessage(reader)
			if err != nil {
				break
			}
			var r struct{ Params publishedDiagnostics }
			require.NoError(t, json.Unmarshal(body, &r))
			for _, d := range r.Params.Diagnostics {
				assert.NotContains(t, d.Message, "the linter failed")
				assert.Less(t, d.Range.End.Line, len(c.editorLines))
				assert.True(t, d.Range.contains(d.Range.Start), "%+v", d)
			}
		}
		_ = Serve(strings.NewReader(fmt.Sprintf("Content-Length: %d\r\n\r\n%s%[2]s", len(raw), raw)), io.Discard, portable) // It must only not panic.
	})
}
