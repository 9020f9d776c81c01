package deploy

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// pbsServer runs the hook as a server does: with fresh variables each time, and one module pbs. As in
// OpenPBS, accept and reject raise SystemExit, any other end rejects the job, the alarm raises
// KeyboardInterrupt, and the folder comes escaped.
const pbsServer = `
import signal, sys, types
from typing import NoReturn

source, user, folder, arguments = sys.argv[1:]
folder = folder.replace("\\", "\\\\").replace(",", "\\,")
signal.signal(signal.SIGALRM, signal.default_int_handler)

def end(outcome: str) -> NoReturn:
    print(outcome)
    raise SystemExit

job = types.SimpleNamespace(Submit_arguments=arguments or None, Variable_List={"PBS_O_WORKDIR": folder})
event = types.SimpleNamespace(job=job, requestor=user, accept=lambda: end("accept"), reject=lambda why: end("reject: " + why))
sys.modules["pbs"] = types.SimpleNamespace(event=lambda: event, LOG_WARNING=1, logmsg=lambda _, line: print("log:", line))
for _ in range(2):
    try:
        exec(source, {})
    except SystemExit:
        continue
    print("the hook gave no answer")
`

func TestThePBSHook(t *testing.T) {
	const python = "/usr/bin/python3"
	succeeds(t, program(t, python, "--version"))
	user := "nobody"
	if os.Geteuid() != 0 {
		user = strings.TrimSpace(shell(t, os.Getenv("PATH"), "-c", "id -un"))
	}
	folder, err := os.MkdirTemp("", "jobcoach-pbs, a")
	require.NoError(t, err)
	defer os.RemoveAll(folder)
	require.NoError(t, os.Chmod(folder, 0o755))
	succeeds(t, program(t, "go", "build", "-race=false", "-o", folder, "../cmd/jobcoach-submit"))
	const bad = "#PBS -l select=1:mem=4\nsleep 9\n"
	for name, content := range map[string]string{
		"a <b> & 'c'.sh": bad, "closed.sh": bad, "good.sh": "#PBS -l select=1:mem=4gb\nsleep 9\n", "hangs": "#!/bin/sh\nexec /bin/sleep 600\n",
		"dies": "#!/bin/sh\nexit 2\n", "config.yaml": "wrapper: {deadline: 1m}\nlint: {reject: [memory-without-unit]}\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o755))
	}
	require.NoError(t, os.Chmod(folder+"/closed.sh", 0))

	const rejects, accepts = `(?s)^reject: .*this site rejects memory-without-unit`, "^accept\naccept\n$"
	for name, c := range map[string]struct {
		program, timeout string
		args             []string
		want             string
	}{
		"a mistake":              {"jobcoach-submit", "100", []string{"a <b> & 'c'.sh"}, rejects},
		"a shell":                {"jobcoach-submit", "100", []string{"-I", "-l", "select=1:mem=4"}, rejects},
		"no mistake":             {"jobcoach-submit", "100", []string{"good.sh"}, accepts},
		"an option replaces it":  {"jobcoach-submit", "100", []string{"-l", "select=1:mem=4gb", "a <b> & 'c'.sh"}, accepts},
		"not the user's to read": {"jobcoach-submit", "100", []string{"closed.sh"}, accepts},
		"stdin":                  {"jobcoach-submit", "100", nil, accepts},
		"no program":             {"absent", "100", []string{"good.sh"}, "^log: .*unchecked: FileNotFoundError.*\naccept\n"},
		"it dies":                {"dies", "100", []string{"good.sh"}, "^log: .*no verdict.*\naccept\n"},
		"PBS's alarm":            {"hangs", "100; import signal; signal.alarm(1)", []string{"good.sh"}, "^log: .*hangs.*\naccept\naccept\n$"},
		"it hangs, once":         {"hangs", "0.1", []string{"good.sh"}, "^log: .*hangs.*\naccept\naccept\n$"},
	} {
		t.Run(name, func(t *testing.T) {
			source := strings.NewReplacer(
				`"/usr/bin/jobcoach-submit"`, `"`+folder+"/"+c.program+`"`, "/etc/jobcoach", folder, "TIMEOUT_SECONDS = 1.0", "TIMEOUT_SECONDS = "+c.timeout,
			).Replace(readFile(t, "pbs/queuejob.py"))
			arguments := ""
			for _, arg := range c.args {
				arguments += "<jsdl-hpcpa:Argument>" + strings.ReplaceAll(html.EscapeString(arg), "&#39;", "&apos;") + "</jsdl-hpcpa:Argument>"
			}
			out, err := exec.Command(python, "-I", "-c", pbsServer, source, user, folder, arguments).CombinedOutput()
			require.NoError(t, err, "%s", out)
			assert.Regexp(t, c.want, string(out))
		})
	}
}
