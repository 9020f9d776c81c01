package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// freePorts finds a run of them above those of the shared sandbox.
func freePorts(t *testing.T, count int) int {
	conf, err := os.ReadFile(filepath.Join(os.Getenv("SANDBOX_DIR"), "etc", "slurm.conf"))
	require.NoError(t, err)
	first, _ := strconv.Atoi(regexp.MustCompile(`SlurmctldPort=(\d+)`).FindStringSubmatch(string(conf))[1])
	first += 6
	for port := first; port < first+count; port++ {
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err != nil {
			first = port + 1
		} else {
			require.NoError(t, listener.Close())
		}
	}
	return first
}

// newSandbox starts a cluster that ends with the test.
func newSandbox(t *testing.T, env ...string) (folder string) {
	folder, err := os.MkdirTemp("", "sandbox")
	require.NoError(t, err)
	run := func(verb string) {
		cmd := exec.Command("../../.ci/slurm-sandbox", verb, folder)
		cmd.Env = append(os.Environ(), env...)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	t.Cleanup(func() {
		run("down")
		require.NoError(t, os.RemoveAll(folder))
	})
	run("up")
	return folder
}

// twoClusters share a slurmdbd that hides all it can, and refuses queries of over a week.
func twoClusters(t *testing.T) (elm, oak string) {
	need(t, os.Getenv("SANDBOX_DIR") != "" && os.Geteuid() == 0, "root and the Slurm sandbox")
	const private = "PrivateData=accounts,events,jobs,reservations,usage,users"
	port := freePorts(t, 12)
	elm = newSandbox(t, "SANDBOX_NAME=elm", fmt.Sprint("SANDBOX_PORT=", port), "SANDBOX_CONF="+private+",nodes,partitions", "SANDBOX_DBD="+private+"\nMaxQueryTimeRange=7-0")
	oak = newSandbox(t, "SANDBOX_NAME=oak", fmt.Sprint("SANDBOX_PORT=", port+6), "SANDBOX_CONF="+private, "SANDBOX_JOIN="+elm)
	return elm, oak
}

func TestTwoPrivateClustersWithOneStoreAndServer(t *testing.T) {
	elm, oak := twoClusters(t)
	box, mail := newMailbox(t)
	t.Setenv("SANDBOX_DIR", elm)
	server := newService(t, mail, noPasses)
	alice, bob := onCluster(t, "alice"), onCluster(t, "bob")
	t.Setenv("SANDBOX_DIR", oak)
	oakAdmin, aliceOnOak := admin(t, mail), server.user("alice")
	oakAdmin.write("config.yaml", strings.Replace(oakAdmin.read("config.yaml"), "jobcoach.db", server.home+"/jobcoach.db", 1))

	// Jobs 1 to 3 are idle on both clusters, and job 4 has ended on oak.
	for _, cluster := range []string{"elm", "oak"} {
		for id := 1; id <= 3; id++ {
			require.Equal(t, fmt.Sprint(id, ";", cluster), alice.submit("sleep 600", "-M", cluster, "-J", cluster+"-job", "-c", "8", "-o", "/dev/null"))
		}
	}
	alice.submit("sleep 1", "-M", "oak", "-J", "short", "-o", "/dev/null")
	alice.await("3", "RUNNING", "State")
	aliceOnOak.await("3", "RUNNING", "State")
	eventually(t, "accounting", func() bool { return strings.Contains(alice.must("sacct", "-M", "oak", "-X", "-j", "4"), "COMPLETED") })
	isKept := func(p *person) (kept string) {
		for _, id := range []string{"1", "2", "3"} {
			if strings.Contains(p.field(id, "Comment"), "jobcoach:keep") {
				kept += id
			}
		}
		return kept
	}

	t.Log("with only Slurm, -M and SLURM_CLUSTERS choose the job")
	assert.Contains(t, alice.must("jobcoach", "keep", "1", "-M", "oak"), "Job 1 on oak will be left")
	assert.Equal(t, []string{"", "1"}, []string{isKept(alice), isKept(aliceOnOak)})
	assert.Contains(t, alice.must("SLURM_CLUSTERS=oak", "jobcoach", "job", "1"), "Job 1 on oak (oak-job)")
	assert.Contains(t, alice.must("jobcoach", "job", "1"), "Job 1 (elm-job)")
	assert.Regexp(t, `(?s)1 +elm +running.*1 +oak +running.*4 +oak +completed`, alice.must("jobcoach", "jobs", "-M", "all"))
	assert.Contains(t, alice.run("jobcoach", "why", "1", "-M", "ash").stderr, "no cluster ash is known here, only elm, oak")

	t.Log("long periods are read in pieces, in any time zone")
	require.Contains(t, alice.run("sacct", "-S", "now-90days").stderr, "Too wide")
	for _, zone := range []string{"TZ=Pacific/Kiritimati", "TZ=America/Adak"} {
		report := alice.run(zone, "jobcoach", "report", "-M", "oak", "--format", "csv")
		assert.Equal(t, result{stdout: report.stdout}, report)
		assert.Regexp(t, `(?m)^month,[\d-]+,1,`, report.stdout)
	}
	assert.Zero(t, alice.run("jobcoach", "predict", "4;oak").status)

	t.Log("what PrivateData hides is not taken for missing")
	assert.Contains(t, bob.run("jobcoach", "job", "1").stderr, "only your own jobs (PrivateData)")
	assert.Contains(t, bob.run("jobcoach", "report", "--all").stderr, "only your own jobs (PrivateData)")
	assert.Contains(t, bob.run("jobcoach", "nodes").stderr, "only to its admins (PrivateData")
	assert.NotContains(t, bob.must("jobcoach", "nodes", "-M", "oak"), "WAITING")
	bob.write("after.sh", "#!/bin/bash\n#SBATCH --dependency=afterok:1\ntrue\n")
	assert.NotContains(t, bob.must("jobcoach", "lint", "after.sh"), "dependency-unknown")
	doctor := bob.run("jobcoach", "doctor").stdout
	for _, words := range []string{"MaxQueryTimeRange is", "PrivateData has jobs", "slurmdbd also serves oak"} {
		assert.Contains(t, doctor, words)
	}

	t.Log("through elm's server, keep on oak goes to oak's job, and each monitor restarts only its own")
	server.pass()
	oakAdmin.pass()
	server.start()
	assert.Contains(t, aliceOnOak.must("jobcoach", "keep", "2"), "Job 2 will be left")
	alice.must("jobcoach", "keep", "3")
	var restarted []string
	eventually(t, "three restarts", func() bool {
		for name, p := range map[string]*person{"elm": server.person, "oak": oakAdmin} {
			for _, a := range p.pass("--mode", "enforce") {
				if a.Action == "resize" {
					restarted = append(restarted, a.Job+";"+name)
				}
			}
		}
		return len(restarted) >= 3
	})
	assert.ElementsMatch(t, []string{"1;elm", "2;elm", "3;oak"}, restarted)
	assert.Equal(t, []string{"3", "12"}, []string{isKept(alice), isKept(aliceOnOak)})
	stops := box.about("alice", "Job 3 on Node")
	require.Len(t, stops, 1)
	assert.Contains(t, stops[0].Subject, "[oak] ")
	assert.Contains(t, stops[0].Text, "jobcoach job 3 -M oak")
	away := aliceOnOak.withoutSlurm()
	served := away.run("jobcoach", "job", "4;oak")
	assert.Equal(t, result{stdout: served.stdout}, served)
	assert.Regexp(t, `(?s)3 +elm +running.*4 +oak +completed`, away.must("jobcoach", "jobs"))
}
