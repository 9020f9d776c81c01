package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// enforcer returns root, with a monitor that enforces a policy within seconds.
func enforcer(t *testing.T, policy, mail, more string) *person {
	p := onCluster(t, "root")
	p.write("config.yaml", "store: jobcoach.db\nmail:\n"+mail+"\nmonitor:\n  mode: enforce\n  policy: "+policy+"\n  ignore_node_load: true\n"+more)
	p.env = append(p.env, "JOBCOACH_CONFIG=config.yaml")
	return p
}

// in returns the same user in a new folder below their own.
func (p *person) in(folder string) *person {
	p.must("mkdir", "-p", folder)
	below := *p
	below.home = filepath.Join(p.home, folder)
	return &below
}

// files returns what a job has left in the folder, without Slurm's logs.
func (p *person) files() map[string]string {
	all := map[string]string{}
	require.NoError(p.t, fs.WalkDir(os.DirFS(p.home), ".", func(name string, _ fs.DirEntry, err error) error {
		if !strings.HasPrefix(name, "slurm-") {
			all[name] = p.read(name)
		}
		return err
	}))
	return all
}

func (p *person) hasNoJobs() bool { return p.must("squeue", "--noheader", "--me") == "" }

// hazard is a job of testdata/restarts, in a folder of its own.
type hazard struct {
	*person
	name, script, id string
}

// comment returns the command that the script has after a label.
func (h hazard) comment(label string) string {
	if m := regexp.MustCompile(`(?m)^# ` + label + `: (.*)`).FindStringSubmatch(h.script); m != nil {
		return m[1]
	}
	return "true"
}

func setUpHazards(t *testing.T, owner *person, folder string) (hazards []hazard) {
	cases := filepath.Join(owner.home, "cases-"+folder)
	require.NoError(t, os.CopyFS(cases, os.DirFS("../../testdata/restarts")))
	names, err := filepath.Glob(cases + "/*.sh")
	require.NoError(t, err)
	for _, name := range names {
		script, err := os.ReadFile(name)
		require.NoError(t, err)
		// That one leaves no files, and has a test of its own.
		name = filepath.Base(name)
		if name == "tres-per-task.sh" {
			continue
		}
		h := hazard{person: owner.in(folder + "/" + name), name: name, script: string(script)}
		h.env = append([]string{"HARM=" + cases}, append(h.env, "PATH="+cases+"/bin:/usr/bin:/bin")...)
		h.write("job.sh", h.script)
		h.must("bash", "-c", h.comment("Setup"))
		hazards = append(hazards, h)
	}
	return hazards
}

func TestHazardousJobsEndWithTheFilesOfAnUndisturbedCopy(t *testing.T) {
	alice, bob := onCluster(t, "alice"), onCluster(t, "bob")
	_, err := os.Stat("/usr/bin/python3")
	need(t, err == nil, "/usr/bin/python3")
	const thresholds = "  min_runtime: 15s\n  strike_gap: 10s\n  idle_cores: 1\n"
	standard := enforcer(t, "standard", "  url: file:mail", thresholds+"  exempt: {users: [bob]}\n")
	strict := enforcer(t, "strict", "  url: file:mail", thresholds+"  exempt: {users: [alice]}\n")

	copies, underStandard, underStrict := setUpHazards(t, alice, "undisturbed"), setUpHazards(t, alice, "standard"), setUpHazards(t, bob, "strict")
	require.Len(t, copies, 19)
	var undisturbed []*exec.Cmd
	for i, h := range copies {
		cores := "-c2" // so that all run at once
		if h.name == "phases-python.sh" {
			cores = "-c8"
		}
		underStandard[i].id = underStandard[i].must("sbatch", "--parsable", cores, "job.sh")
		underStrict[i].id = underStrict[i].must("sbatch", "--parsable", cores, "job.sh")
		undisturbed = append(undisturbed, h.command("SLURM_CPUS_PER_TASK=8", "bash", "job.sh"))
		require.NoError(t, undisturbed[i].Start())
	}
	eventually(t, "all jobs to run", func() bool { return alice.must("squeue", "--noheader", "--states=pending") == "" })
	time.Sleep(4 * time.Second) // a change counts only if it is clearly after the start
	for i := range copies {
		for _, h := range []hazard{copies[i], underStandard[i], underStrict[i]} {
			h.must("bash", "-c", h.comment("Meanwhile"))
		}
	}

	actions := map[string][]string{}
	for end := time.Now().Add(5 * time.Minute); !alice.hasNoJobs() || !bob.hasNoJobs(); time.Sleep(4 * time.Second) {
		require.True(t, time.Now().Before(end), "the jobs do not end")
		for _, a := range append(standard.pass(), strict.pass()...) {
			actions[a.Job] = append(actions[a.Job], a.Action)
		}
	}
	for i, h := range copies {
		require.NoError(t, undisturbed[i].Wait(), h.name)
		assert.Equal(t, h.files(), underStandard[i].files(), "%s under standard", h.name)
		assert.Equal(t, h.files(), underStrict[i].files(), "%s under strict", h.name)
		// Consent cannot help a job whose input is gone already.
		if h.name == "rm-glob.sh" || h.name == "gunzip-input.sh" {
			assert.Equal(t, []string{"mail"}, actions[underStandard[i].id], h.name)
		} else {
			assert.Equal(t, []string{"warn"}, actions[underStandard[i].id], h.name)
		}
		if h.name == "overwrite.sh" {
			assert.Equal(t, []string{"resize"}, actions[underStrict[i].id])
		} else {
			assert.Equal(t, []string{"mail"}, actions[underStrict[i].id], h.name)
		}
	}
}

// writeGenome makes up a reference, and enough reads to keep bwa busy for a good while.
func writeGenome(p *person) {
	random := rand.New(rand.NewPCG(1, 2))
	genome := make([]byte, 300_000)
	for i := range genome {
		genome[i] = "ACGT"[random.IntN(4)]
	}
	var reads strings.Builder
	for i := range 150_000 {
		read := []byte(string(genome[random.IntN(len(genome)-150):][:150]))
		for range 8 {
			read[random.IntN(len(read))] = "ACGT"[random.IntN(4)]
		}
		fmt.Fprintf(&reads, ">r%d\n%s\n", i, read)
	}
	p.write("ref.fa", ">chr1\n"+string(genome)+"\n")
	p.write("reads.fa", reads.String())
	p.must("bwa", "index", "ref.fa")
}

func TestAPlainAlignmentIsRestartedWithNoAnswer(t *testing.T) {
	box, mailSettings := newMailbox(t)
	alice := onCluster(t, "alice")
	_, err := exec.LookPath("bwa")
	need(t, err == nil, "bwa")
	root := enforcer(t, "standard", mailSettings, "  min_runtime: 3s\n  strike_gap: 1s\n")
	writeGenome(alice)
	id := alice.submit("#SBATCH -c 16 --mem=2G\nbwa mem ref.fa reads.fa > out.sam")

	assert.Equal(t, []alert{
		{Job: id, Kind: "cpu_serial", Action: "warn", Cores: 1}, {Job: id, Kind: "cpu_stop", Action: "resize", Cores: 1},
	}, root.passesUntil(2))
	alice.must("sh", "-c", "bwa mem ref.fa reads.fa > undisturbed.sam")
	alice.await(id, "COMPLETED 1 1", "State", "NumCPUs", "RestartCnt")
	alice.must("cmp", "out.sam", "undisturbed.sam")
	assert.Contains(t, oneLine(box.about("alice", "restarted soon")[0].Text), "its script was checked and can run twice")
	assert.Contains(t, oneLine(box.about("alice", "was stopped")[0].Text), "It writes out.sam afresh")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestOnlyAJobThatCanStartAgainIsStopped(t *testing.T) {
	alice, root := onCluster(t, "alice"), admin(t, "  url: file:mail")
	change := func(do, undo string) {
		root.must(strings.Fields(do)...)
		t.Cleanup(func() {
			alice.run("scancel", "--me")
			eventually(t, "the jobs to end", alice.hasNoJobs)
			root.must(strings.Fields(undo)...)
		})
	}
	change("scontrol create PartitionName=wide Nodes=n[1-2] MinNodes=2 MaxTime=60", "scontrol delete PartitionName=wide")
	change("scontrol create PartitionName=closing Nodes=n1 MaxTime=60", "scontrol delete PartitionName=closing")
	change("sacctmgr -i modify qos capped set MinTRESPerJob=cpu=4", "sacctmgr -i modify qos capped set MinTRESPerJob=cpu=-1")
	const idle = "sleep 600"
	submit := func(options ...string) string {
		return alice.submit(idle, append([]string{"--mem=1G", "-t20"}, options...)...)
	}
	withTRES, err := os.ReadFile("../../testdata/restarts/tres-per-task.sh")
	require.NoError(t, err)
	alice.write("tres.sh", string(withTRES))
	left := map[string]string{
		submit("-c4", "-wn1", "--deadline=now+25minutes"): "it has a deadline",
		submit("-c4", "-wn1", "--time-min=5"):             "--time-min",
		submit("-n4", "-N2", "-pwide"):                    "fewer than 2 nodes",
		submit("-n4", "-wn[1-2]"):                         "fewer than 2 nodes",
		submit("-c4", "-pclosing"):                        "its partition takes no jobs",
		submit("-c4", "-wn3"):                             "the end of the reservation upgrade",

		alice.must("SLURM_TRES_PER_TASK=cpu=8", "sbatch", "--parsable", "-wn2", "tres.sh"): "SLURM_TRES_PER_TASK would keep its old cores",
	}
	restarted := submit("-c4", "-wn2")
	atMinimum := submit("-c4", "-wn2", "--qos=capped")
	eventually(t, "all jobs to run", func() bool { return alice.must("squeue", "--noheader", "--me", "--states=pending") == "" })
	root.must("scontrol", "update", "PartitionName=closing", "State=DOWN")
	change("scontrol create reservation=upgrade StartTime=now+21minutes Duration=3-0 Nodes=n3 Users=root Flags=MAINT", "scontrol delete reservation=upgrade")

	for _, a := range root.passesUntil(len(left)+1, "--mode", "enforce") {
		if a.Job == restarted {
			assert.Equal(t, "resize", a.Action)
		} else {
			assert.Contains(t, a.Reason, left[a.Job])
			assert.Equal(t, "mail RUNNING 0", a.Action+" "+alice.field(a.Job, "State", "RestartCnt"), a.Reason)
		}
	}
	alice.await(restarted, "RUNNING 1 1 n2", "State", "NumCPUs", "RestartCnt", "NodeList")
	assert.Equal(t, "RUNNING 0", alice.field(atMinimum, "State", "RestartCnt"))
	assert.NotContains(t, root.must("jobcoach", "why", atMinimum), "mail", "no smaller request would be accepted")

	refused := alice.run("jobcoach", "resize", alice.running("--no-requeue"))
	assert.Equal(t, 2, refused.status)
	assert.Contains(t, refused.stderr, "not rerunnable")
}

// running returns the id of a new job, once it runs.
func (p *person) running(options ...string) string {
	id := p.submit("sleep 600", append([]string{"-c4", "--mem=1G", "-t20"}, options...)...)
	p.await(id, "RUNNING", "State")
	return id
}

func TestARestartThatCannotStartIsUndoneAndTold(t *testing.T) {
	box, mailSettings := newMailbox(t)
	alice, root := onCluster(t, "alice"), admin(t, mailSettings)
	root.must("scontrol", "create", "PartitionName=pair", "Nodes=n[1-2]", "MaxTime=60")
	defer func() {
		alice.run("scancel", "--me")
		eventually(t, "the job to end", alice.hasNoJobs)
		root.must("scontrol", "delete", "PartitionName=pair")
	}()
	id := alice.running("-ppair", "-N2", "-n4", "-c1")
	require.Equal(t, "resize", root.passesUntil(1, "--mode", "enforce")[0].Action)
	// The rule comes while the job waits out its requeue delay.
	root.must("scontrol", "update", "PartitionName=pair", "MinNodes=2")

	eventually(t, "the job to run again", func() bool {
		root.run("jobcoach", "monitor", "--once", "--mode", "enforce")
		return alice.field(id, "State") == "RUNNING"
	})
	assert.Contains(t, alice.field(id, "tres-alloc"), "cpu=4,mem=2G,node=2")
	mails := box.about("alice", "did not start again as planned")
	require.Len(t, mails, 1)
	assert.Contains(t, oneLine(mails[0].Text), "It has its 4 cores back")
}
