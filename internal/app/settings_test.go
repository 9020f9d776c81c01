package app

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"jobcoach/internal/config"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/testutil/property"
)

const sample = `scheduler: slurm   # or pbs
store: jobcoach.db
monitor:
  schedule: "*/5 * * * *"
  mode: notify
  min_runtime: 1d12h
  unused_mem: 1.5 GiB
  queues:
    short: &gentle
      idle_below: 0.25
    long: *gentle
mail:
  url: file:mail
  domain: example.edu
server:
  url: https://jobcoach.example.edu
llm:
`

func loadText(t testing.TB, content string) (config.Config, error) {
	require.NoError(t, os.WriteFile("c.yaml", []byte(content), 0o600))
	return LoadSettings("c.yaml")
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	t.Chdir(t.TempDir())
	want, err := loadText(t, sample)
	require.NoError(t, err)
	assert.Equal(t, 36*time.Hour, *want.Monitor.Overrides.MinRuntime)
	assert.InDelta(t, 0.25, *want.Monitor.Queues["long"].IdleBelow, 0)
	assert.Equal(t, "https://jobcoach.example.edu", want.Mail.MonitorURL)

	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(sample)
	for _, variant := range []string{"\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), utf16, "---\n# caf\xe9\n\n" + sample + "...\n"} {
		got, err := loadText(t, variant)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, empty := range []string{"", "# nothing\n", "---\n"} {
		_, err = loadText(t, empty)
		assert.NoError(t, err)
	}
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]string{
		"monitor:\n  polcy: strict":               "c.yaml:2: unknown setting monitor.polcy; did you mean policy?",
		"monitor:\nmode: enforce":                 "c.yaml:2: unknown setting mode; indent it under monitor",
		"monitor:\n  mode: enforced":              `c.yaml:2: monitor.mode: cannot be "enforced"; use observe, notify or enforce`,
		"monitor:\n  min_runtime: 30":             "c.yaml:2: monitor.min_runtime: cannot be \"30\"; write a length of time with its unit",
		"monitor:\n  strike_gap: -5m":             "c.yaml:2: monitor.strike_gap",
		"monitor:\n  idle_below: 50":              "use a number from 0 to 1",
		"monitor:\n  idle_cores: 2.5":             "use a whole number",
		"monitor:\n  unused_mem: 8":               "write a size with its unit",
		"monitor:\n  schedule: often":             "write a cron line",
		"monitor:\n  schedule: 0 0 30 2 *":        "that day never comes",
		"monitor:\n  schedule: TZ=UTC":            "a time zone is no schedule",
		"monitor:\n  exempt:\n    users: a, b":    "c.yaml:3: monitor.exempt.users: put a list in brackets: [a, b]",
		"monitor: enforce":                        "c.yaml:1: monitor: expected lines of the form key: value",
		"store: a\nstore: b":                      "c.yaml:2: ",
		"store: a\n---\nstore: b":                 "c.yaml:3: a second document",
		"monitor:\n\tmode: enforce":               "indent with spaces",
		"mail:\n  url: smtp://me:hunter2@mail":    `cannot be "smtp://…@mail"; keep the password out of the URL`,
		"mail:\n  from: nobody":                   "write an address",
		"store: " + strings.Repeat("[", 100):      "c.yaml:1: nested deeper than the limit of 64",
		"\x7fELF\x00":                             "c.yaml: the file is binary",
		strings.Repeat("#", yamlfile.MaxSize+100): "c.yaml: the file is larger than the limit of 256 KiB",
	} {
		_, err := loadText(t, content)
		assert.ErrorContains(t, err, want)
	}
	_, err := LoadSettings("absent.yaml")
	assert.EqualError(t, err, "absent.yaml: no such file or directory")
}

func TestWhereSettingsComeFrom(t *testing.T) {
	home := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("JOBCOACH_CONFIG", "")
	path := func(name string) string { return filepath.Join(home, "jobcoach", name) }
	require.NoError(t, os.Mkdir(path(""), 0o700))
	for _, name := range []string{"config", "variable", "flag"} {
		require.NoError(t, os.WriteFile(path(name+".yaml"), []byte("store: "+name+".db"), 0o600))
	}
	storeWith := func(flag string) string {
		c, err := LoadSettings(flag)
		require.NoError(t, err)
		return c.Store
	}
	assert.Equal(t, path("config.db"), storeWith(""))
	t.Setenv("JOBCOACH_CONFIG", path("variable.yaml"))
	assert.Equal(t, path("variable.db"), storeWith(""))
	assert.Equal(t, path("flag.db"), storeWith(path("flag.yaml")))
}

func TestAnUnknownKeyIsFoundOnAnyLine(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		lines := strings.Split(sample, "\n")
		at := rapid.IntRange(0, len(lines)-2).Draw(t, "line")
		if strings.Contains(lines[at], "gentle") {
			return // a queue may have any name
		}
		lines[at] = strings.Replace(lines[at], ":", rapid.StringMatching(`[xyz]{1,5}`).Draw(t, "slip")+":", 1)
		err := yamlfile.Parse("c", strings.Join(lines, "\n"), &config.Config{}, SettingsChecks...)
		assert.ErrorContains(t, err, fmt.Sprintf("c:%d: unknown setting", at+1))
	})
}

func FuzzSettings(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, content string) {
		if err := yamlfile.Parse("c.yaml", content, &config.Config{}, SettingsChecks...); err != nil {
			require.Regexp(t, `^c\.yaml:`, err.Error())
		}
	})
}
