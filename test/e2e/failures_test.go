package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice/diagnose"
	"jobcoach/internal/job"
)

func (p *person) whyFailed(id string, env ...string) (d diagnose.Diagnosis) {
	p.t.Helper()
	require.NoError(p.t, json.Unmarshal([]byte(p.must(append(env, "jobcoach", "why", id, "--format", "json")...)), &d))
	return d
}

func (p *person) awaitAccounting(ids ...string) {
	eventually(p.t, "the jobs to be accounted", func() bool {
		states := p.must("sacct", "--noheader", "--format=State", "--jobs="+strings.Join(ids, ","))
		return states != "" && p.must("squeue", "--noheader", "--me") == "" && !strings.Contains(states, "RUNNING")
	})
}

// without returns a PATH on which a command fails if its arguments match a pattern of the shell.
func (p *person) without(command, pattern string) string {
	folder := filepath.Join(p.home, "without")
	require.NoError(p.t, os.MkdirAll(folder, 0o755))
	p.write("without/"+command, "#!/bin/bash\n[[ $* == "+pattern+" ]] && exit 1\nexec /usr/bin/"+command+` "$@"`+"\n")
	return "PATH=" + folder + ":" + bin + ":/usr/bin:/bin"
}

func TestWhyAJobFailed(t *testing.T) {
	// Each question reads the owner's history, and bob has little of it.
	bob, alice, root := onCluster(t, "bob"), onCluster(t, "alice"), onCluster(t, "root")
	root.write("secret", "cp: Permission denied, root's secret\n")
	require.NoError(t, os.Chmod(filepath.Join(root.home, "secret"), 0o600))
	bob.must("mkdir", "logs")
	cases := []struct {
		body, option string
		cause        job.Cause
		code         int
		log          string
		id           string
	}{
		{body: "echo start\npyhton --token=hunter2hunter2 run.py", cause: job.CauseCommandNotFound, code: 127, log: "slurm-ID.out"},
		{body: "#SBATCH -J apart -o logs/%x-%j.out -e logs/%x-%u-%j.err\necho fine\ncat input.txt", cause: job.CauseFileNotFound, code: 1, log: "logs/apart-bob-ID.err"},
		{body: "bash -c 'kill -SEGV $$'\nexit $?", option: "--output=logs/%A.log", cause: job.CauseCrash, code: 139, log: "logs/ID.log"},
		{body: "perl -e 'use Not::There'\necho done", cause: job.CauseMissingPackage, log: "slurm-ID.out"},
		{body: "echo results >/dev/full", option: "--array=7", cause: job.CauseDiskFull, code: 1, log: "slurm-ID.out"},
		{body: "true", option: "--output=/nowhere/%j.out", cause: job.CauseFileNotFound, log: "/nowhere/ID.out"},
		{body: "ln -sf " + root.home + "/secret slurm-$SLURM_JOB_ID.out\nexit 1", cause: job.CauseUnknown, code: 1, log: "slurm-ID.out"},
		{body: "rm slurm-$SLURM_JOB_ID.out\nmkfifo slurm-$SLURM_JOB_ID.out\nexit 1", cause: job.CauseUnknown, code: 1, log: "slurm-ID.out"},
	}
	var ids []string
	for i, c := range cases {
		cases[i].id = bob.submit(c.body, strings.Fields("--mem=50 "+c.option)...)
		if c.option == "--array=7" {
			cases[i].id += "_7"
		}
		ids = append(ids, cases[i].id)
	}
	bob.write("on-disk.sh", "#!/bin/bash\n#SBATCH --mem=50 -o logs/disk-%j.txt\n./on-disk.txt\n")
	onDisk := bob.must("sbatch", "--parsable", "on-disk.sh")
	bob.awaitAccounting(append(ids, onDisk)...)
	// Accounting can hear of a short job's end before its start.
	eventually(t, "the jobs' folders to be accounted", func() bool {
		return strings.Count(bob.must("sacct", "-nXP", "-oWorkDir", "-j", strings.Join(append(ids, onDisk), ",")), bob.home) == len(ids)+1
	})

	// Root asks while the controller knows the jobs, and their owner once it has forgotten them.
	forgotten := bob.without("squeue", "*")
	for _, c := range cases {
		log := strings.ReplaceAll(c.log, "ID", c.id)
		if !filepath.IsAbs(log) {
			log = filepath.Join(bob.home, log)
		}
		for _, d := range []diagnose.Diagnosis{root.whyFailed(c.id), bob.whyFailed(c.id, forgotten)} {
			assert.Equal(t, []any{c.cause, c.code, log}, []any{d.Cause, d.ExitCode.Value, d.Log}, c.body)
			assert.NotContains(t, strings.Join(d.Evidence, ""), "secret")
		}
	}
	assert.Equal(t, job.LogOfOtherUser, alice.whyFailed(ids[1]).LogUnread)
	assert.Contains(t, bob.must("jobcoach", "job", ids[1]), "| cat: input.txt: No such file or directory")
	assert.Contains(t, bob.must("jobcoach", "ask", "why did job "+ids[1]+" fail?"), "cat: input.txt: No such file or directory")

	// Most sites keep no scripts in accounting.
	bob.without("sacct", "*--batch-script*")
	assert.Equal(t, filepath.Join(bob.home, "logs", "disk-"+onDisk+".txt"), bob.whyFailed(onDisk, forgotten).Log)
}

func TestAStormIsMailedAtOnceAndOnce(t *testing.T) {
	box, settings := newMailbox(t)
	alice, root := onCluster(t, "alice"), admin(t, settings)
	root.write("config.yaml", strings.Replace(root.read("config.yaml"), "policy: strict", "policy: standard\n  mode: notify", 1))
	storm := func() string {
		id := alice.submit("#SBATCH -J storm --mem=50\nperl -e 'use Storm::Absent'", "--array=1-10")
		eventually(t, "the tasks to fail", func() bool { return strings.Count(alice.must("sacct", "-nXP", "-oState", "-j", id), "FAILED") == 10 })
		root.must("jobcoach", "monitor", "--once")
		return id
	}
	id := storm()
	mails := box.about("alice", "storm failed")
	require.Len(t, mails, 1)
	for _, want := range []string{"a missing package", "Can't locate Storm/Absent.pm", "scancel --state=PENDING " + id, alice.home + "/slurm-" + id} {
		assert.Contains(t, strings.Join(strings.Fields(mails[0].Text), " "), want)
	}
	storm()
	assert.Len(t, box.about("alice", "storm failed"), 1)

	// The store still has the evidence.
	alice.must("sh", "-c", "rm slurm-*.out")
	assert.Equal(t, job.CauseMissingPackage, root.whyFailed(id+"_3").Cause)
}
