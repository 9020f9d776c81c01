package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEverySourceFiltersSortsAndTotalsAlike(t *testing.T) {
	sources := newSources(t)
	ago := func(hours float64) string {
		return time.Now().Add(-time.Duration(hours * float64(time.Hour))).Format("2006-01-02T15:04")
	}
	for line, want := range map[string]string{
		"jobs --all --name SW* --name private --sort memory":                   `^JOB.*\n130 .*\n120_9 .*\n120_10 .*\n$`,
		"jobs --all --state cd,timeout --reverse --totals":                     `\n101 .*\n\nTotal: 11 jobs \(11 completed\)\.\nHeld: 176 core-hours \(154 idle\)\.\n$`,
		"jobs --all --state unsuccessful --format json --totals":               `"jobs": \[\],\n  "totals": \{\n    "jobs": 0`,
		"jobs --all --account physics --format csv":                            `^id,.*\n$`,
		"jobs --user bob --format csv":                                         `\n130,,bob,,,,private,completed,.*,3600,86400,1,16,2.00,`,
		fmt.Sprint("jobs --all --since ", ago(25.5), " --until ", ago(23)):     `^JOB.*\n102 .*\n103 .*\n$`,
		fmt.Sprint("report --all --since ", ago(26.5), " --until ", ago(22.5)): `Its 2 finished jobs held 32 core-hours`,
		"report --user alice --days 3":                                         `Your 10 finished jobs held 160 core-hours`,
	} {
		expected, _, _ := sources["file"].run(t, line)
		require.Regexp(t, want, expected, line)
		for name, s := range sources {
			stdout, stderr, status := s.run(t, line)
			require.Zero(t, status, "%s, %s: %s", line, name, stderr)
			assert.Equal(t, expected, stdout, "%s, %s", line, name)
		}
	}
	t.Setenv("CALLER", "bob")
	stdout, _, _ := sources["server"].run(t, "jobs --all --name * --format csv")
	assert.Equal(t, 2, strings.Count(stdout, "\n"), "a filter shows nobody else's jobs")
}
