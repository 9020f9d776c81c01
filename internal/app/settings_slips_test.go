package app

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/config"
	"jobcoach/internal/config/load"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/testutil/property"
)

func TestAListOfNamesThatCanMatchNobodyIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	lists := []string{"server:\n  admins: ", "monitor:\n  interactive:\n    queues: "}
	for _, key := range []string{"users", "accounts", "queues", "reservations", "qos"} {
		lists = append(lists, "monitor:\n  exempt:\n    "+key+": ")
	}
	for _, list := range lists {
		for _, value := range []string{
			"alice bob", `"alice bob"`, "[alice bob]", "alice,bob", `["alice,bob"]`, "alice;bob", "alice|bob", "alice\n      bob", "|\n      alice\n      bob",
			`""`, `[""]`, `[" alice"]`, "[alice, ~]", "\n      - alice\n      -\n", "\n      -alice", `"*"`, "[svc_*]", `["user?"]`, `["^a.+"]`, "$USER",
			`["@staff"]`, `["%staff"]`, `["!bob"]`, "[christop+]", "[“alice”]", "[ali\u200bce]", "alice:bob", "alice#note", `"[alice]"`,
		} {
			_, err := loadText(t, list+value+"\n")
			require.Error(t, err, list+value)
			assert.Regexp(t, `^c\.yaml:\d: (server|monitor)\.`, err.Error())
		}
	}
	for content, want := range map[string]string{
		"monitor:\n  queues:\n    short long: {min_runtime: 1h}": "give each name its own entry",
		"monitor: {exempt: {queues: [short@head]}}":              "write only the name of one queue",
		"mail:\n  addresses:\n    alice bob: a@example.edu":      "give each name its own entry",
		"monitor: {exempt: {users: [0]}}":                        "write the name, root",
		"lint: {options: vnc project=}":                          "give each name its own entry",
		"scheduler: pbs\nmonitor: {exempt: {qos: [urgent]}}":     "has no QOS",
	} {
		_, err := loadText(t, content)
		assert.ErrorContains(t, err, want)
	}
}

func TestUnusualNamesAreAccepted(t *testing.T) {
	t.Chdir(t.TempDir())
	c, err := loadText(t, `monitor:
  exempt:
    users: [christopher.lee, "007", alice@ad.example.edu, 'AD\bob', host$, _svc-1, zoë, o'hara]
    accounts: ["domain users"]
    queues:
    qos: []
`)
	require.NoError(t, err)
	assert.Len(t, c.Monitor.Exempt.Users, 8)
	assert.Equal(t, []string{"domain users"}, c.Monitor.Exempt.Accounts)
}

func TestARetentionThatLooksLikeASlipIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, key := range []string{"keep_history", "keep_log"} {
		for written, want := range map[string]string{"24m": "m means minutes", "9000m": "m means minutes", "730s": "would be deleted after", "2y": "in days", "730": "in days"} {
			_, err := loadText(t, fmt.Sprintf("monitor: {%s: %s}", key, written))
			assert.ErrorContains(t, err, want)
		}
	}
	_, err := loadText(t, "monitor: {keep_history: 12h}")
	require.ErrorContains(t, err, "would be deleted after 12 h")

	c, err := loadText(t, "monitor: {keep_history: 8760h0m0s, keep_log: 12h}")
	require.NoError(t, err)
	assert.Equal(t, 365*24*time.Hour, c.Monitor.KeepHistory)
	assert.Equal(t, 12*time.Hour, c.Monitor.KeepLog)
}

func loadForWrapper(t require.TestingT, content string) (config.Config, error) {
	require.NoError(t, os.WriteFile("c.yaml", []byte(content), 0o600))
	return load.ForWrapper("c.yaml")
}

func TestTheWrappersSettingsSurviveMistakesElsewhere(t *testing.T) {
	t.Chdir(t.TempDir())
	mistakes := []string{
		"mail: {domian: example.edu}\n", "mial:\n  from: a@b\n", "monitor:\n  mode: enforced\n", "monitor:\n\tmode: enforce\n",
		"server:\n  admins: [alice\n", "llm:\n  model: \"open\n", "store: a\nstore: b\n", "mail:\n    from: a@b\n  domain: c\n",
		"agent: " + strings.Repeat("[", 100) + "\n", "scheduler: slrum\n", "mail\n  domain: example.edu\n", "predict:\n  risk: *nowhere\n",
	}
	property.Check(t, func(t *rapid.T) {
		sections := rapid.SliceOfN(rapid.SampledFrom(mistakes), 1, 3).Draw(t, "mistakes")
		sections = append(sections, "wrapper:\n  sbatch: /opt/sbatch\n  history: no\n", "lint: {reject: [crlf]}\n")
		c, err := loadForWrapper(t, strings.Join(rapid.Permutation(sections).Draw(t, "order"), ""))
		require.ErrorContains(t, err, "c.yaml:")
		require.Equal(t, "/opt/sbatch", c.Wrapper.Sbatch)
		require.False(t, *c.Wrapper.History)
		require.Equal(t, []config.RuleID{"crlf"}, c.Lint.Reject)
	})
}

func TestTheRealCommandSurvivesOtherMistakes(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, content := range []string{
		"wrapper: {deadlin: 1s, sbatch: /opt/sbatch}",
		"wrapper:\n  deadline: 5\n  sbatch: /opt/sbatch\n",
		"wrapper:\n  sbatch: /opt/sbatch\n  deadline: [\n",
		`{"mail": {"domian": "x"}, "wrapper": {"sbatch": "/opt/sbatch"}}`,
		"store: &path /opt/sbatch\nmial: 1\nwrapper: {sbatch: *path}\n",
		"wrapper: {sbatch: /opt/sbatch}\nmail:\n" + strings.Repeat("  # a long comment\n", yamlfile.MaxSize/10),
		"wrapper: {sbatch: /opt/sbatch}\nlint: {reject: [crlf], disable: [no-such-rule]}\n",
	} {
		c, err := loadForWrapper(t, content)
		require.Error(t, err)
		assert.Equal(t, "/opt/sbatch", c.Wrapper.Sbatch, "%.80s", content)
		assert.Empty(t, c.Lint.Reject)
	}
}

func TestTheWrapperSkipsLongSectionsThatItDoesNotNeed(t *testing.T) {
	t.Chdir(t.TempDir())
	long := "mail:\n  admins:\n" + strings.Repeat("    - [not an address\n", 20_000)
	c, err := loadForWrapper(t, long+"wrapper: {sbatch: /opt/sbatch}\n")
	require.NoError(t, err)
	assert.Equal(t, "/opt/sbatch", c.Wrapper.Sbatch)

	_, err = loadForWrapper(t, long+"wrapper: {deadlin: 1s}\n")
	require.ErrorContains(t, err, "c.yaml:20003: unknown setting wrapper.deadlin")

	c, err = loadForWrapper(t, "mail:\n  templates: &path /opt/sbatch\n  admins:\n"+strings.Repeat("    - a@example.edu\n", 100)+"wrapper: {sbatch: *path}\n")
	require.NoError(t, err)
	assert.Equal(t, "/opt/sbatch", c.Wrapper.Sbatch, "a section with an anchor is read")
}

func FuzzSalvage(f *testing.F) {
	f.Add("mail: {domian: [\n")
	f.Add(sample)
	f.Fuzz(func(t *testing.T, content string) {
		var c config.Config
		damaged := yamlfile.Salvage("c.yaml", yamlfile.Trim(content, []string{"wrapper"}), &c, []string{"wrapper"})
		require.Zero(t, c.Monitor)
		require.False(t, slices.ContainsFunc(damaged, func(key string) bool { return key != "wrapper" }))
	})
}
