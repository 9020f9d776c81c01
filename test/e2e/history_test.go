package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPastRunsReachPredictTheWrapperAndTheStore(t *testing.T) {
	alice := onCluster(t, "alice")
	// No other test's jobs run this program.
	program := "fold" + strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(time.Now().Unix()))
	alice.write(program, "#!/bin/bash\nhead -c 200M /dev/zero | sort | sleep 6\n")
	script := "#!/bin/bash\n#SBATCH --cpus-per-task=2\n#SBATCH --mem=24G\n#SBATCH --time=20:00:00\n./" + program + " %s\n"
	alice.write("first.sh", fmt.Sprintf(script, "a.dat"))
	var ids []string
	for range 6 {
		ids = append(ids, alice.must("sbatch", "--parsable", "first.sh"))
	}
	eventually(t, "the jobs to be accounted", func() bool {
		return strings.Count(alice.must("sacct", "-n", "-o", "State", "-j", strings.Join(ids, ",")), "COMPLETED") == 2*len(ids)
	})

	alice.write("renamed.sh", fmt.Sprintf(script, "b.dat --fast"))
	var p struct {
		Memory struct {
			Verdict, Match string
			Runs           []string
		}
		Directives []string
	}
	require.NoError(t, json.Unmarshal([]byte(alice.must("jobcoach", "predict", "renamed.sh", "--format", "json")), &p))
	assert.Equal(t, []string{"less", "script"}, []string{p.Memory.Verdict, p.Memory.Match})
	assert.ElementsMatch(t, ids, p.Memory.Runs)
	alice.write("smaller.sh", fmt.Sprintf("#!/bin/bash\n%s\n./%s\n", strings.Join(p.Directives, "\n"), program))
	alice.must("/usr/bin/sbatch", "--test-only", "smaller.sh")

	assert.Contains(t, alice.must("jobcoach", "ask", "what should I request for renamed.sh?"), "going by your last 6 similar runs")
	assert.Regexp(t, `Job `+ids[0]+` \(first.sh\) completed\.(?s).* of\sthe\s24\sGiB\srequested`, alice.must("jobcoach", "ask", "how efficient was job", ids[0]))
	assert.Contains(t, onCluster(t, "bob").must("jobcoach", "ask", "how efficient was job", ids[0]), "I find no job "+ids[0]+" of yours")
	held := alice.must("sbatch", "--parsable", "--hold", "smaller.sh")
	assert.Contains(t, alice.must("jobcoach", "ask", "why is my job not starting?"), "scontrol release "+held)
	_, draft, _ := strings.Cut(alice.must("jobcoach", "ask", "write me a GROMACS script for 20 minutes"), "#!")
	draft, _, _ = strings.Cut(draft, "The linter finds nothing wrong")
	alice.write("draft.sh", "#!"+draft)
	alice.must("/usr/bin/sbatch", "--test-only", "draft.sh")

	// The first submission made a summary without these runs; a new cache does not wait for it to age.
	alice.env = append(alice.env, "XDG_CACHE_HOME="+filepath.Join(alice.home, "fresh"))
	var said string
	eventually(t, "the hint", func() bool {
		said = alice.run("sbatch", "--hold", "renamed.sh").stderr
		return strings.Contains(said, "your last")
	})
	assert.Regexp(t, `jobcoach: your last 6 runs of this script used at most \d+ MiB of 24 GiB.*; see: jobcoach predict renamed.sh\n`, said)
	assert.NotContains(t, alice.run("sbatch", "--hold", "renamed.sh").stderr, "your last", "a loop hears it once")

	root := admin(t, "  url: file:mail")
	assert.Regexp(t, `^Added [1-9]\d* jobs`, root.must("jobcoach", "import", "--since", "2d"))
	assert.Contains(t, root.must("PATH="+bin, "jobcoach", "predict", ids[0]), "runs of "+program, "the store has the script, with no scheduler on PATH")
	assert.Contains(t, alice.must("jobcoach", "report"), "The jobs of alice in")
}
