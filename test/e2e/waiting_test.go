package e2e

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sweepScript is for an array of 8 cores. Its first three tasks are short, and the others run until a file appears.
const sweepScript = `#!/bin/bash
#SBATCH -c 8 --mem-per-cpu=100M -t 5 --comment=mine
echo "$SLURM_CPUS_PER_TASK $(srun printenv SLURM_CPUS_ON_NODE)" >"saw.$SLURM_ARRAY_TASK_ID"
./NAME "$SLURM_ARRAY_TASK_ID"
`

// sweep submits such an array, whose later tasks wait for a time that is far off.
func (p *person) sweep() string {
	// No earlier job is to be taken for the same work.
	name := "sweep" + strings.ToLower(rand.Text()) + "x"
	p.write(name, "#!/bin/bash\nif (($1 <= 3)); then sleep 4; else until [ -e end.$1 ]; do sleep 0.2; done; fi\n! grep -qs fail end.$1\n")
	p.write(name+".sh", strings.Replace(sweepScript, "NAME", name, 1))
	id := p.must("sbatch", "--parsable", "--array=1-8", "--begin=now+1hour", name+".sh")
	p.must("scontrol", "update", "JobId="+id+"_[1-4]", "StartTime=now")
	return id
}

func (p *person) awaitAccounts(id, state string, count int) {
	eventually(p.t, "the accounts of "+id, func() bool {
		return strings.Count(p.must("sacct", "-n", "-j", id, "-o", "State"), state) >= 3*count // the job, and its two steps
	})
}

func TestWaitingTasksAreResizedByTheirOwnerAndByEnforce(t *testing.T) {
	alice, bob, root := onCluster(t, "alice"), onCluster(t, "bob"), admin(t, "  url: file:mail")
	own, enforced := alice.sweep(), bob.sweep()
	alice.write("config.yaml", "monitor: {min_runtime: 4s}\n")
	alice.env = append(alice.env, "JOBCOACH_CONFIG=config.yaml")
	assert.Contains(t, alice.run("jobcoach", "resize", own).stderr, "No run of this work has finished yet")
	alice.awaitAccounts(own, "COMPLETED", 3)
	bob.awaitAccounts(enforced, "COMPLETED", 3)
	size := []string{"State", "NumCPUs", "MinMemory", "TimeLimit"}

	assert.Equal(t, 2, bob.run("jobcoach", "resize", own).status)
	assert.Contains(t, alice.must("jobcoach", "resize", own), "Changed the 4 waiting tasks of array "+own+": 1 core in place of 8, going by 3 finished runs.")
	assert.Equal(t, "PENDING 1 800M 5:00", alice.field(own+"_8", size...))
	assert.Equal(t, "RUNNING 8 100M 5:00 mine", alice.field(own+"_4", append(size, "Comment")...))
	assert.Contains(t, alice.must("jobcoach", "resize", own), "stays as it is")
	assert.Contains(t, alice.must("jobcoach", "why", own+"_8", "--format", "json"), "jobcoach gave it 1 core in place of 8")
	alice.must("scontrol", "update", "JobId="+own+"_5", "StartTime=now")
	eventually(t, "the changed task to start", func() bool { return alice.read("saw.5") == "1 1\n" })
	assert.Contains(t, alice.must("jobcoach", "keep", own), "Put back 8 cores in place of 1 for the 3 waiting tasks")
	assert.Equal(t, "PENDING 8 100M 5:00", alice.field(own+"_8", size...))

	// The running tasks are not what this is about.
	root.write("config.yaml", root.read("config.yaml")+"  restart_until: 1s\n")
	until := func(what string) {
		eventually(t, what, func() bool {
			return strings.Contains(root.must("jobcoach", "monitor", "--once", "--mode", "enforce"), "job "+enforced+"  bob  "+what)
		})
	}
	until("waiting_resize  warn")
	assert.Equal(t, "PENDING 8 100M 5:00", bob.field(enforced+"_8", size...))
	until("waiting_resize  change")
	assert.Equal(t, "PENDING 1 800M 5:00", bob.field(enforced+"_8", size...))
	assert.Equal(t, "PENDING 8 100M 5:00", alice.field(own+"_8", size...), "she has kept it")

	// Task 4 holds 8 cores, and a changed task is still held to its owner's limit.
	limit := func(cores string) { root.must("sacctmgr", "-i", "modify", "user", "bob", "set", "GrpTRES=cpu="+cores) }
	t.Cleanup(func() { root.run("sacctmgr", "-i", "modify", "user", "bob", "set", "GrpTRES=cpu=-1") })
	limit("8")
	eventually(t, "the controller to know the limit", func() bool {
		return strings.Contains(root.must("scontrol", "show", "assoc_mgr", "users=bob"), "GrpTRES=cpu=8(")
	})
	bob.write("end.5", "fail")
	bob.must("scontrol", "update", "JobId="+enforced+"_5", "StartTime=now")
	bob.await(enforced+"_5", "AssocGrpCpuLimit", "Reason")
	limit("-1")
	until("waiting_restored  restore")
	assert.Equal(t, "PENDING 8 100M 5:00 mine", bob.field(enforced+"_8", append(size, "Comment")...))
	require.Contains(t, root.must("jobcoach", "why", enforced), "job "+enforced+"_5 failed")
}
