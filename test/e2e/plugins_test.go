package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	slip        = "#!/bin/bash\n#SBATCH --mem=4\nsleep 600\n"
	slipFinding = "[memory-without-unit]"
	patient     = "wrapper: {deadline: 1m}\n"
	rejecting   = patient + "lint: {reject: [memory-without-unit]}\n"
)

// addPlugin puts one of our Lua files, after a site's own lines, into a person's folder.
func (p *person) addPlugin(name, sitesOwn string) {
	ours, err := os.ReadFile("../../deploy/slurm/" + name)
	require.NoError(p.t, err)
	p.write("jobcoach-"+name, string(ours))
	p.write(name, fmt.Sprintf("jobcoach_program = %q\n%s\ndofile(%q)\n", p.home+"/check", sitesOwn, p.home+"/jobcoach-"+name))
	p.write("check", "#!/bin/sh\necho call >>"+p.home+"/calls\nexec "+bin+"/jobcoach-submit \"$@\"\n")
	p.write("calls", "")
	require.NoError(p.t, os.Chmod(p.home+"/calls", 0o666))
}

func (p *person) checksMade() int { return strings.Count(p.read("calls"), "\n") }

func filterConf() string {
	return "Include " + os.Getenv("SANDBOX_DIR") + "/etc/slurm.conf\nCliFilterPlugins=lua\n"
}

// withFilter gives only this person's commands the cli_filter, by a slurm.conf of their own.
func withFilter(t *testing.T, sitesOwn string) *person {
	alice := onCluster(t, "alice")
	alice.write("slurm.conf", filterConf())
	alice.addPlugin("cli_filter.lua", sitesOwn)
	alice.write("config.yaml", patient)
	alice.write("job.sh", slip)
	alice.env = append(alice.env, "SLURM_CONF="+alice.home+"/slurm.conf", "JOBCOACH_CONFIG=config.yaml")
	return alice
}

func TestTheFilterShowsAFindingOnce(t *testing.T) {
	alice := withFilter(t, "")
	for _, line := range []string{
		"/usr/bin/sbatch -H job.sh", "GOMEMLIMIT=8G /usr/bin/sbatch -H job.sh", "/usr/bin/sbatch -H --mem=4 --wrap true",
		"sbatch -H job.sh", "sbatch -H <job.sh", "jobcoach sbatch -H job.sh", "/usr/bin/sbatch -H -n1 : -n1 job.sh",
		"srun -l --mem 4 true", "salloc --mem=4 true",
	} {
		r := alice.run("bash", "-c", line)
		assert.Equal(t, []int{0, 1}, []int{r.status, strings.Count(r.stderr, slipFinding)}, "%s: %s", line, r.stderr)
	}
	assert.Regexp(t, `^\d+$`, alice.must("bash", "-c", "/usr/bin/sbatch -H --parsable job.sh 2>&1"), "a program reads both streams")

	r := alice.run("bash", "-c", "echo input | srun -c8 gzip | gunzip")
	assert.Equal(t, "input\n", r.stdout)
	assert.Contains(t, r.stderr, "[serial-on-many-cores]")

	before := alice.checksMade()
	alice.must("salloc", "--mem=1G", "bash", "-c", "srun --mem=4 true && srun true")
	assert.Equal(t, before+1, alice.checksMade(), "the steps of a job are not checked")
}

func TestTheFilterRejectsOnlyForARule(t *testing.T) {
	alice := withFilter(t, `function slurm_cli_pre_submit(o) return o["job-name"] == "banned" and slurm.ERROR or slurm.SUCCESS end`)
	assert.NotZero(t, alice.run("/usr/bin/sbatch", "-H", "-J", "banned", "job.sh").status, "the site's own filter still runs")

	alice.write("config.yaml", rejecting)
	for _, args := range []string{"/usr/bin/sbatch -H job.sh", "sbatch -H job.sh", "srun --mem=4 true"} {
		r := alice.run(strings.Fields(args)...)
		assert.NotZero(t, r.status, args)
		assert.Equal(t, 1, strings.Count(r.stderr, slipFinding), "%s: %s", args, r.stderr)
	}
	assert.Empty(t, alice.must("squeue", "--noheader", "--user=alice"))

	alice.write("check", "#!/bin/sh\nkill -INT $PPID $$\n")
	assert.NotZero(t, alice.run("env", "--default-signal=INT", "/usr/bin/sbatch", "-H", "job.sh").status)
	assert.Empty(t, alice.must("squeue", "--noheader", "--user=alice"), "Ctrl-C during the check stops the submission")
	alice.addPlugin("cli_filter.lua", "")

	submitsQuietly := func(why, before string) {
		r := alice.run("bash", "-c", before+"exec /usr/bin/sbatch -H job.sh")
		assert.Equal(t, result{stdout: r.stdout}, r, why)
	}
	submitsQuietly("Go cannot start", "ulimit -v 524288; ")
	alice.write("check", "#!/bin/sh\nkill -SEGV $$\n")
	submitsQuietly("the check crashes", "")
	require.NoError(t, os.Remove(alice.home+"/check"))
	submitsQuietly("the check is gone", "")
}

func TestTheWrapperSubmitsOnceWhereGoCannotStart(t *testing.T) {
	alice := onCluster(t, "alice")
	alice.write("job.sh", slip)
	limits := []string{"ulimit -v 524288", "ulimit -u 1", "export GOMEMLIMIT=8G"}
	for _, limit := range limits {
		assert.Regexp(t, `^\d+$`, alice.must("bash", "-c", limit+"; exec sbatch -H --parsable job.sh"), limit)
	}
	assert.Len(t, strings.Fields(alice.must("squeue", "--noheader", "--user=alice", "--format=%i")), len(limits))
	assert.Equal(t, 3, alice.run("sbatch", "--wait", "--wrap", "exit 3").status)
}

// withController starts a controller that runs as bob and has our job_submit. It has no node that
// works, and shares only MUNGE with the sandbox.
func withController(t *testing.T) (bob, alice *person) {
	bob, alice = onCluster(t, "bob"), onCluster(t, "alice")
	bob.write("slurm.conf", fmt.Sprintf(`ClusterName=gate
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=%s
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=bob
AuthInfo=socket=%s/run/munge.sock
StateSaveLocation=%[3]s
SlurmctldPidFile=%[3]s/pid
SlurmctldLogFile=%[3]s/log
MessageTimeout=100
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
JobSubmitPlugins=lua
NodeName=g1 NodeAddr=127.0.0.1 Port=%s CPUs=8 RealMemory=8192 State=DOWN
PartitionName=all Nodes=g1 Default=YES
`, closedPort(t), os.Getenv("SANDBOX_DIR"), bob.home, closedPort(t)))
	bob.addPlugin("job_submit.lua", fmt.Sprintf("jobcoach_settings = %q\njobcoach_timeout_seconds = 90", bob.home+"/config.yaml"))
	bob.addPlugin("cli_filter.lua", "")
	bob.write("config.yaml", rejecting)
	conf := "SLURM_CONF=" + bob.home + "/slurm.conf"
	controller := bob.command(conf, "/usr/sbin/slurmctld", "-D")
	require.NoError(t, controller.Start())
	sandboxEnv := alice.env
	t.Cleanup(func() {
		alice.env = sandboxEnv
		_ = controller.Process.Kill()
		_ = controller.Wait()
	})
	alice.env = append(alice.env, conf, "JOBCOACH_CONFIG="+bob.home+"/config.yaml")
	eventually(t, "the controller", func() bool { return alice.run("sinfo").status == 0 })
	return bob, alice
}

func TestJobSubmitRejectsAndFailsOpen(t *testing.T) {
	bob, alice := withController(t)
	alice.write("job.sh", slip)
	for _, line := range []string{"/usr/bin/sbatch -H job.sh", "/usr/bin/sbatch -H <job.sh", "sbatch -H job.sh"} {
		r := alice.run("bash", "-c", line)
		assert.NotZero(t, r.status, line)
		assert.Equal(t, 1, strings.Count(r.stderr, slipFinding), "%s: %s", line, r.stderr)
		assert.Contains(t, r.stderr, "this site rejects memory-without-unit")
	}
	alice.must("/usr/bin/sbatch", "-H", "--mem=4G", "job.sh")

	// To open the FIFO would hang the check, which the log would tell.
	alice.must("mkfifo", "fifo")
	alice.write("sources.sh", "#!/bin/bash\n#SBATCH --mem=4\nsource "+filepath.Join(alice.home, "fifo")+" # 100%s\n")
	assert.Contains(t, alice.run("/usr/bin/sbatch", "-H", "sources.sh").stderr, slipFinding)

	bob.write("config.yaml", patient)
	bob.write("slurm.conf", bob.read("slurm.conf")+"CliFilterPlugins=lua\n")
	for _, sbatch := range []string{"sbatch", "/usr/bin/sbatch"} {
		r := alice.run(sbatch, "-H", "job.sh")
		assert.Equal(t, []int{0, 1}, []int{r.status, strings.Count(r.stderr, slipFinding)}, "all three together: %s", r.stderr)
	}
	assert.NotContains(t, bob.read("log"), "unchecked")

	bob.write("config.yaml", rejecting)
	bob.write("slurm.conf", strings.Replace(bob.read("slurm.conf"), "CliFilterPlugins=lua", "", 1))
	bob.addPlugin("job_submit.lua", "jobcoach_timeout_seconds = 1.5")
	// Like one that is stuck on a disk, this check outlives its timeout with its output open.
	bob.write("check", "#!/bin/sh\necho call >>"+bob.home+"/calls\nsetsid tail -f --pid="+fmt.Sprint(os.Getpid())+" /dev/null\n")
	later := time.Now().Add(time.Hour) // Slurm reloads a file whose time has changed.
	require.NoError(t, os.Chtimes(bob.home+"/job_submit.lua", later, later))
	for range 3 {
		alice.must("/usr/bin/sbatch", "-H", "job.sh")
	}
	assert.Less(t, bob.checksMade(), 3, "a check that hung is not tried again at once")
	assert.Contains(t, bob.read("log"), "jobcoach: accepting jobs unchecked")
}

func TestTheMonitorMailsTheErrorsThatNobodySaw(t *testing.T) {
	box, settings := newMailbox(t)
	root, bob := admin(t, settings), onCluster(t, "bob")
	bob.write("config.yaml", patient)
	ids := map[string]string{}
	for name, sbatch := range map[string]string{"seen": "sbatch", "portal": "/usr/bin/sbatch"} {
		bob.write(name, "#!/bin/bash\nset -e\n#SBATCH --time=7\n/bin/"+map[string]string{"seen": "date", "portal": "uname"}[name]+"\n")
		ids[name] = bob.must("JOBCOACH_CONFIG=config.yaml", sbatch, "--parsable", "--array=1-3", name)
	}
	eventually(t, "both arrays in accounting", func() bool {
		states := bob.must("sacct", "-nXP", "-o", "State", "-j", ids["seen"]+","+ids["portal"])
		return strings.Count(states, "COMPLETED") == 6
	})
	// A pass reads only so many scripts, and other tests have left jobs.
	eventually(t, "the mail", func() bool {
		root.must("jobcoach", "monitor", "--once", "--mode", "notify")
		return len(box.about("bob", "Script error Alert: Job "+ids["portal"]+"_")) > 0
	})
	root.must("jobcoach", "monitor", "--once", "--mode", "notify")
	mails := box.about("bob", "Script error Alert: Job "+ids["portal"]+"_")
	require.Len(t, mails, 1)
	assert.Contains(t, mails[0].Text, "#SBATCH --time=7")
	assert.Empty(t, box.about("bob", "Script error Alert: Job "+ids["seen"]+"_"))
}
