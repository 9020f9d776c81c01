package e2e

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// doctor returns the worst status of each check, and the exit status.
func (p *person) doctor(args ...string) (map[string]string, int) {
	said := p.run(append(args, "--format", "json")...)
	var report struct {
		Checks []struct{ Check, Status, Remedy string }
	}
	require.NoError(p.t, json.Unmarshal([]byte(said.stdout), &report), said.stderr)
	statuses := map[string]string{}
	for _, c := range report.Checks {
		isAmiss := c.Status == "failed" || c.Status == "warning"
		assert.False(p.t, isAmiss && c.Remedy == "", "%s needs a remedy", c.Check)
		if statuses[c.Check] == "" || c.Status == "failed" {
			statuses[c.Check] = c.Status
		}
	}
	return statuses, said.status
}

func TestInitWritesSettingsThatDoctorFindsSoundOrBroken(t *testing.T) {
	root := onCluster(t, "root")
	box, mail := newMailbox(t)
	root.env = append(root.env, "JOBCOACH_CONFIG="+root.home+"/etc/config.yaml")
	root.must("jobcoach", "init")
	written := root.read("etc/config.yaml")
	assert.Contains(t, written, "\n  mode: observe\n")
	root.write("long.sh", "#!/bin/bash\n#SBATCH --time=99-0\ntrue\n")
	assert.Contains(t, root.run("jobcoach", "lint", "long.sh").stdout, "[site-limit]")

	root.write("etc/config.yaml", "store: jobcoach.db\nlint:\n  site: site.yaml\nmail:\n"+mail+"\n")
	assert.Contains(t, root.must("jobcoach", "init"), "Left "+root.home+"/etc/config.yaml as it is")
	root.must("jobcoach", "monitor", "--once")
	statuses, status := root.doctor("jobcoach", "doctor", "--mail-to", "root@"+box.domain)
	assert.Zero(t, status)
	for _, check := range []string{"settings", "scheduler", "rights", "accounting", "scripts", "site file", "store", "monitor", "mail", "wrapper"} {
		assert.Equal(t, "ok", statuses[check], check)
	}
	assert.Len(t, box.about("root", "A trial from jobcoach"), 1)
	statuses, _ = root.doctor("PATH=/usr/bin:/bin:"+bin, "jobcoach", "doctor")
	assert.Equal(t, "warning", statuses["wrapper"])

	// Every commented example is a setting that exists. Port 1 has no server.
	all := regexp.MustCompile(`(?m)^(  )?# ( *[a-z_]+:(?: |$))`).ReplaceAllString(written, "$1$2")
	all = regexp.MustCompile(`(https?|smtp)://\S+`).ReplaceAllString(all, "$1://127.0.0.1:1")
	root.write("etc/config.yaml", strings.NewReplacer("/var/lib/jobcoach", "missing", `"sendmail:"`, "smtp://127.0.0.1:1").Replace(all))
	root.write("etc/site.yaml", strings.Replace(root.read("etc/site.yaml"), "max_time: 24h", "max_time: 1h", 1))
	statuses, status = root.doctor("jobcoach", "doctor")
	assert.Equal(t, 2, status)
	assert.Equal(t, []string{"ok", "warning", "warning"}, []string{statuses["settings"], statuses["site file"], statuses["server"]})
	for _, check := range []string{"store", "mail", "model", "docs", "agents"} {
		assert.Equal(t, "failed", statuses[check], check)
	}
}

func TestDoctorFindsNothingAmissForAResearcherWithoutSettings(t *testing.T) {
	statuses, status := onCluster(t, "alice").doctor("jobcoach", "doctor")
	assert.Zero(t, status)
	assert.Equal(t, []string{"ok", "ok", "skipped"}, []string{statuses["rights"], statuses["wrapper"], statuses["store"]})
}

func TestAResearcherWithoutJobsIsNotSentToAnotherUsers(t *testing.T) {
	said := onCluster(t, "nobody").run("jobcoach", "report")
	assert.Contains(t, said.stderr, "You have no finished job")
	assert.NotContains(t, said.stderr, "--user")
}
