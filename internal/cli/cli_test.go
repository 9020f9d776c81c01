package cli

import (
	"errors"
	"flag"
	"io"
	"mime/multipart"
	"net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/app"
	"jobcoach/internal/demo"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"jobcoach": func() { os.Exit(Main(os.Args, os.Stdin, os.Stdout, os.Stderr)) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			// Only our program is on PATH, and only empty settings are in reach.
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			env.Setenv("JOBCOACH_CONFIG", os.DevNull)
			cases, err := filepath.Abs(filepath.Join("testdata", "cases"))
			env.Setenv("CASES", cases)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "mails": mails, "month": month},
	})
}

// exits STATUS COMMAND... runs a command that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d", status)
	}
}

// mails FOLDER prints each mail's subject and text, on a line each.
func mails(ts *testscript.TestScript, _ bool, args []string) {
	files, err := filepath.Glob(ts.MkAbs(args[0]) + "/*.eml")
	ts.Check(err)
	for _, file := range files {
		message, err := mail.ReadMessage(strings.NewReader(ts.ReadFile(file)))
		ts.Check(err)
		_, boundary, _ := strings.Cut(message.Header.Get("Content-Type"), "boundary=")
		part, err := multipart.NewReader(message.Body, boundary).NextPart()
		ts.Check(err)
		plain, err := io.ReadAll(part)
		ts.Check(err)
		_, err = io.WriteString(ts.Stdout(), message.Header.Get("Subject")+" | "+strings.Join(strings.Fields(string(plain)), " ")+"\n")
		ts.Check(err)
	}
}

func TestReadmeShowsTheRealReport(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	s, err := (&app.App{}).Demo(t.Context())
	require.NoError(t, err)
	assert.Contains(t, string(readme), demo.Script)
	assert.Contains(t, string(readme), strings.TrimSpace(s.Files[0].Text()))
}
