package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"jobcoach/internal/testutil/redistest"
)

func TestScriptsOnRedis(t *testing.T) {
	server := redistest.Start(t, "--requirepass", "hunter2", "--appendfsync", "everysec")
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "redis"), RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			url := server.URL + "?password_env=SECRET"
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			env.Setenv("REDIS", url)
			return os.WriteFile(filepath.Join(env.WorkDir, "redis.yaml"), []byte("store: "+url+"\n"), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}
