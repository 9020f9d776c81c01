package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACoordinatorsReportAndIdleJobs(t *testing.T) {
	alice, bob, root := onCluster(t, "alice"), onCluster(t, "bob"), onCluster(t, "root")
	root.must("sacctmgr", "-i", "add", "account", "lab")
	root.must("sacctmgr", "-i", "add", "account", "lenses", "parent=lab")
	t.Cleanup(func() {
		root.run("sacctmgr", "-i", "delete", "account", "lenses")
		root.run("sacctmgr", "-i", "delete", "account", "lab")
	})
	root.must("sacctmgr", "-i", "add", "user", "bob", "account=lenses")
	root.must("sacctmgr", "-i", "add", "coordinator", "account=lab", "names=alice")
	sleeper := alice.submit("for i in $(seq 100000); do :; done; sleep 600", "-c8", "-J", "sleeper")
	eventually(t, "the controller to know the account", func() bool {
		return bob.run("/usr/bin/sbatch", "--test-only", "-A", "lenses", "--wrap", "true").status == 0
	})
	bob.submit("sleep 2", "-A", "lenses", "-c4")
	bob.submit("sleep 2", "-c4")

	alice.write("config.yaml", "prices: {currency: EUR, billing_hour: 900}\nmonitor: {min_runtime: 1s}\n")
	var report string
	eventually(t, "bob's job in the report", func() bool {
		report = alice.must("jobcoach", "--config", "config.yaml", "report", "--account", "lab", "--days", "2", "--format", "csv")
		return strings.Contains(report, "account,lenses,")
	})
	assert.Regexp(t, `\nuser,bob,\d+,.*,[1-9]\d*\.00\n`, report)
	assert.NotContains(t, report, "biology")
	assert.Contains(t, bob.run("jobcoach", "report", "--account", "lab").stderr, "is for its coordinators")

	eventually(t, "the job to be listed as idle", func() bool {
		return regexp.MustCompile(`(?m)^` + sleeper + ` +7 of 8 .* sleeper$`).MatchString(alice.must("jobcoach", "--config", "config.yaml", "idle"))
	})
	assert.NotContains(t, bob.must("jobcoach", "idle"), "sleeper")
}
