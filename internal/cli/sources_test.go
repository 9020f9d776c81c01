package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/assistant"
	"jobcoach/internal/config"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/logging"
	"jobcoach/internal/scheduler/driver"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/service"
	"jobcoach/internal/site"
	"jobcoach/server"
	"jobcoach/store/backend"
)

// fakeSacct prints the columns and the jobs that are asked for, from the dump in $DUMP.
const fakeSacct = `#!/bin/sh
for arg; do
	case $arg in
	--delimiter=*) delimiter=${arg#*=} ;;
	--format=*) format=${arg#*=} ;;
	--jobs=*) ids=${arg#*=} ;;
	--user=*) user=${arg#*=} ;;
	esac
done
exec awk -F'|' -v d="$delimiter" -v format="$format" -v ids="$ids" -v user="$user" '
NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; n = split(format, wanted, ","); next }
{ id = $1; sub(/\..*/, "", id); array = id; sub(/_.*/, "", array); raw = $2; sub(/\..*/, "", raw) }
$3 != "" { owner = $3 }
ids != "" && !index("," ids ",", "," id ",") && !index("," ids ",", "," array ",") && !index("," ids ",", "," raw ",") { next }
user != "" && owner != user { next }
{ for (i = 1; i <= n; i++) printf "%s%s", (wanted[i] in column) ? $column[wanted[i]] : "", d; print "" }' "$DUMP"
`

// recentDump has alice's jobs 101 to 108 of one script, her array 120, and bob's job 130.
func recentDump() string {
	var dump strings.Builder
	fmt.Fprintln(&dump, "JobID|JobIDRaw|User|State|Submit|Start|End|ElapsedRaw|TimelimitRaw|AllocTRES|TotalCPU|MaxRSS|NodeList|JobName")
	start := time.Now().Add(-30 * time.Hour).Unix()
	add := func(id string, serial int, user, name string) {
		start += 7200
		times := fmt.Sprintf("COMPLETED|%d|%d|%d|3600", start-60, start, start+3600)
		const use = "cpu=16,mem=32G,node=1|02:00:00"
		fmt.Fprintf(&dump, "%s|%d|%s|%s|1440|%s||n1|%s\n", id, serial, user, times, use, name)
		fmt.Fprintf(&dump, "%s.batch|%d.batch||%s||%s|%dM|n1|batch\n", id, serial, times, use, 3000+serial)
	}
	for id := 101; id <= 108; id++ {
		add(fmt.Sprint(id), id, "alice", "align")
	}
	add("120_9", 121, "alice", "sweep")
	add("120_10", 120, "alice", "sweep")
	add("130", 130, "bob", "private")
	return dump.String()
}

// source is one way to reach the same jobs.
type source struct {
	settings, path string
	flags          []string
}

func (s source) run(t *testing.T, line string) (stdout, stderr string, status int) {
	t.Setenv("PATH", s.path)
	var out, errs strings.Builder
	args := slices.Concat([]string{"jobcoach", "--config", s.settings}, strings.Fields(line), s.flags)
	status = Main(args, strings.NewReader(alignScript), &out, &errs)
	return out.String(), errs.String(), status
}

const alignScript = "#!/bin/bash\n#SBATCH -J align -c 16 --mem=32G -t 24:00:00\n./align\n"

// newSources returns the same jobs in a scheduler, a file, a store and a server. The server
// believes a proxy, which names the caller in $CALLER, and has chief in server.admins.
func newSources(t *testing.T) map[string]source {
	folder := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(folder, name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o700))
		return path
	}
	t.Setenv("HOME", folder)
	t.Setenv("XDG_CACHE_HOME", folder)
	t.Setenv("JOBCOACH_TOKEN", "any")
	t.Setenv("CALLER", "chief")
	t.Setenv("DUMP", write("dump.txt", recentDump()))
	write("sacct", fakeSacct)
	write("squeue", "#!/bin/sh\n")
	awk, err := exec.LookPath("awk")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(awk, filepath.Join(folder, "awk")))

	bare := t.TempDir()
	none := write("none.yaml", "store: none.db\n")
	stored := source{settings: write("store.yaml", "store: jobs.db\n"), path: bare}
	_, stderr, status := stored.run(t, "import "+os.Getenv("DUMP"))
	require.Zero(t, status, stderr)
	return map[string]source{
		"scheduler": {settings: none, path: folder},
		"file":      {settings: none, path: bare, flags: []string{"--from", os.Getenv("DUMP")}},
		"store":     stored,
		"server":    {settings: write("server.yaml", "store: none.db\nserver: {url: '"+serveStore(t, filepath.Join(folder, "jobs.db"), config.Monitor{})+"'}\n"), path: bare},
	}
}

// serveStore has no scheduler in reach.
func serveStore(t *testing.T, path string, policy config.Monitor) (url string) {
	db, err := backend.Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	report := func(err error) { t.Error(err) }
	web := &server.Server{Logger: logging.Plain(report), Service: &service.Service{
		Store: db, Live: driver.For(directive.Slurm), Scheduler: directive.Slurm, Site: func() *site.Site { return &site.Site{} }, Warn: report,
		Monitor: policy,
	}}
	web.Assistant, err = assistant.New(config.LLM{}, nil, report)
	require.NoError(t, err)
	require.NoError(t, yamlfile.Parse("test", "{proxy_header: X-User, proxy_addresses: [127.0.0.1], admins: [chief]}", &web.Config))
	routes := web.Handler()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Authorization")
		r.Header.Set("X-User", os.Getenv("CALLER"))
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

func TestEverySourceGivesTheSameAnswer(t *testing.T) {
	sources := newSources(t)
	for line, want := range map[string]string{
		"job 103":                "Next time, ask for 2 cores",
		"job 120":                "has 2 tasks: 2 completed",
		"job 120 --tasks":        "120_10",
		"workloads --user alice": "sweep",
		"job 120_9":              "Job 120_9 (sweep)",
		"jobs --all":             "private",
		"why 103":                "Job 103 completed",
		"calccpu 108":            "2",
		"calcmem 108":            "3105mb",
		"predict 108":            "#SBATCH --cpus-per-task=",
		"predict - --user alice": "Paste these lines",
		"report --user alice":    "The jobs of alice",
		"report --all":           "alice",
	} {
		t.Run(line, func(t *testing.T) {
			// Only a store and a server have the monitor's log.
			const noDecision = "The monitor has made no decision on it.\n"
			expected, _, _ := sources["file"].run(t, line)
			require.Contains(t, expected, want)
			for name, s := range sources {
				stdout, stderr, status := s.run(t, line)
				require.Zero(t, status, "%s: %s", name, stderr)
				assert.NotContains(t, stderr, "going on without", name)
				assert.Equal(t, expected, strings.TrimSuffix(stdout, noDecision), name)
			}
		})
	}
}

func TestEverySourceSaysThatAJobIsMissing(t *testing.T) {
	sources := newSources(t)
	for name, want := range map[string]string{
		"scheduler": "no record of this job", "file": "dump.txt has no job 99", "store": "jobs.db has no job 99", "server": "no such job of yours",
	} {
		for _, command := range []string{"job", "why", "predict", "calccpu"} {
			stdout, stderr, status := sources[name].run(t, command+" 99")
			assert.Equal(t, couldNotWork, status, name, command)
			assert.Empty(t, stdout, name, command)
			assert.Contains(t, stderr, want, name, command)
		}
	}
}

func TestTheServerGivesItsSummaryOnlyToAdmins(t *testing.T) {
	sources := newSources(t)
	expected, _, _ := sources["store"].run(t, "summary")
	stdout, stderr, status := sources["server"].run(t, "summary")
	require.Zero(t, status, stderr)
	assert.Equal(t, expected, stdout)

	t.Setenv("CALLER", "bob")
	_, stderr, status = sources["server"].run(t, "summary")
	assert.Equal(t, couldNotWork, status)
	assert.Contains(t, stderr, "this is for admins")
}

func TestACommandGoesOnWithoutTheServer(t *testing.T) {
	sources := newSources(t)
	expected, _, _ := sources["scheduler"].run(t, "job 103")
	both := source{settings: sources["server"].settings, path: sources["scheduler"].path}

	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer down.Close()
	t.Setenv("CALLER", "bob")
	stdout, stderr, _ := both.run(t, "job 103")
	assert.Equal(t, expected, stdout, "the scheduler shows what the server hides")
	assert.Empty(t, stderr)

	require.NoError(t, os.WriteFile(both.settings, []byte("store: none.db\nserver: {url: '"+down.URL+"'}\n"), 0o600))
	stdout, stderr, _ = both.run(t, "job 103")
	assert.Equal(t, expected, stdout)
	assert.Contains(t, stderr, "going on without the server")
}

func TestAHistoryOnStdinServesAPrediction(t *testing.T) {
	file := newSources(t)["file"]
	expected, _, _ := file.run(t, "predict 108")
	var stdout, stderr strings.Builder
	status := Main([]string{"jobcoach", "--config", file.settings, "predict", "108", "--from", "-"}, strings.NewReader(recentDump()), &stdout, &stderr)
	require.Zero(t, status, stderr.String())
	assert.Equal(t, expected, stdout.String())
}
