//go:build guest

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
)

// These tests need the sandbox with cgroups, which test/guest/run starts.

const loadProgram = "/usr/local/bin/load"

// trueUse is what the load program says of itself.
type trueUse struct {
	CPU float64 `json:"cpu_seconds"`
	Mem float64 `json:"mem_bytes"`
}

func (p *person) entry(id string) (e profile.Entry) {
	require.NoError(p.t, json.Unmarshal([]byte(p.must("jobcoach", "job", id, "--format", "json")), &e))
	return e
}

// capture saves what Slurm says, for the tests that run without the guest.
func (p *person) capture(name string, content string) {
	require.NoError(p.t, os.MkdirAll("/out/captures", 0o755))
	require.NoError(p.t, os.WriteFile(filepath.Join("/out/captures", name), []byte(content+"\n"), 0o644))
}

func TestCgroupsFiguresAreTrueOrMarked(t *testing.T) {
	root, _ := withAgent(t, "3s")
	alice := onCluster(t, "alice")
	ids := map[string]string{}
	submit := func(name, body string, options ...string) {
		// A program of its own makes each job a workload of its own.
		alice.must("ln", "-s", loadProgram, name)
		body = strings.ReplaceAll(body, loadProgram, "./"+name)
		ids[name] = alice.submit(body, append([]string{"-J", name, "--mem=400M"}, options...)...)
	}
	// The guest has four processors, and the jobs of one round do not share any.
	submit("streaming", loadProgram+" -for 90s -stream 350 >streaming.json", "-c2", "-wn1")
	alice.awaitAccounting(ids["streaming"])
	submit("detached", "setsid -f "+loadProgram+" -for 90s -threads 2 >detached.json\nuntil [ -s detached.json ]; do sleep 3; done", "-c2", "-wn1")
	alice.awaitAccounting(ids["detached"])
	// Without these, threads of Go's runtime would also wait for the one core.
	submit("confined", "GOGC=off GODEBUG=asyncpreemptoff=1 "+loadProgram+" -for 90s -threads 4 >confined.json", "-c1", "-wn1")
	alice.awaitAccounting(ids["confined"])
	submit("threads", loadProgram+" -for 70s -threads 4 >threads.json", "-c8", "-psmt")
	alice.awaitAccounting(ids["threads"])
	submit("killed", "srun "+loadProgram+" -hold 600\ntrue", "-c1")
	submit("resized", "srun sleep 2\nscontrol update JobId=$SLURM_JOB_ID NumNodes=1\nsleep 5", "-N2", "-n2")
	alice.awaitAccounting(ids["killed"], ids["resized"])

	const fields = "JobID,JobIDRaw,User,Account,Partition,QOS,Reservation,State,Submit,Start,End,ElapsedRaw,TimelimitRaw," +
		"ReqCPUS,AllocCPUS,NTasks,ReqTRES,AllocTRES,TotalCPU,MaxRSS,TRESUsageInTot,NodeList,Cluster,AdminComment,JobName"
	alice.capture("sacct.txt", alice.must("SLURM_TIME_FORMAT=%s", "sacct", "-DP", "--noconvert", "--format="+fields, "--name="+
		"streaming,detached,confined,threads,killed,resized"))
	alice.capture("config.txt", alice.must("sh", "-c", "scontrol show config | grep -E '^(JobAcct|Task|Proctrack|Prolog|Constrain|Cgroup|SLURM_V)'"))
	alice.capture("sinfo.txt", alice.must("sinfo", "--all", "--Node", "--noheader", "--format=%N|%c|%X|%Y|%Z|"))

	for _, name := range []string{"streaming", "detached", "confined", "threads"} {
		var truth trueUse
		require.NoError(t, json.Unmarshal([]byte(alice.read(name+".json")), &truth), name)
		alice.capture(name+".json", strings.TrimSpace(alice.read(name+".json")))
		bySlurm, byAgent := alice.entry(ids[name]), root.entry(ids[name])
		t.Logf("%s: truly %.1f s and %s; by Slurm %.1f s and %s (an upper bound: %t); with the agent %.1f s and %s", name, truth.CPU, job.Bytes(truth.Mem),
			bySlurm.CPU.Value, bySlurm.MemPeak, bySlurm.MemIsUpperBound(), byAgent.CPU.Value, byAgent.MemPeak)

		assert.InEpsilon(t, truth.CPU, float64(bySlurm.CPU.Value), 0.1, name)
		if bySlurm.MemIsUpperBound() {
			assert.Greater(t, float64(bySlurm.MemPeak), 0.9*truth.Mem, name)
		} else {
			assert.InEpsilon(t, truth.Mem, float64(bySlurm.MemPeak), 0.1, name)
		}
		assert.Less(t, bySlurm.Recommended.Mem, bySlurm.Mem, name)
		assert.InEpsilon(t, truth.CPU, float64(byAgent.CPU.Value), 0.1, name)
		assert.InEpsilon(t, truth.Mem, float64(byAgent.MemPeak), 0.1, name)
		assert.False(t, byAgent.MemIsUpperBound(), name)
	}

	assert.Equal(t, job.Some(true), alice.entry(ids["confined"]).Confined)
	assert.Equal(t, advice.Fits, alice.entry(ids["confined"]).Labels.Cores)
	assert.Equal(t, 4, root.entry(ids["confined"]).Recommended.Cores)

	threads := alice.entry(ids["threads"])
	assert.Equal(t, 2, threads.ThreadsPerCore)
	// A busy host cannot run all four. Each that it does run needs both threads of a core.
	load, _ := threads.Load()
	assert.Contains(t, []int{0, threads.CoresFor(load)}, threads.Recommended.Cores)
	assert.Equal(t, load >= 2.4 || threads.SpareCores(load) < 2, threads.Labels.Cores == advice.Fits)

	killed := alice.entry(ids["killed"])
	assert.Equal(t, job.OutOfMemory, killed.State)
	assert.Greater(t, killed.Recommended.Mem, killed.Mem)
	why := alice.whyFailed(ids["killed"])
	assert.Equal(t, job.CauseOutOfMemory, why.Cause)
	assert.Regexp(t, `oom[-_]kill|Out Of Memory`, strings.Join(why.Evidence, "\n"))
	assert.Contains(t, root.must("jobcoach", "monitor", "--once"), "job "+ids["killed"]+"  alice  mem_over")

	assert.Equal(t, 1, strings.Count(alice.must("jobcoach", "jobs"), "resized"))
	assert.Equal(t, job.DoubtResized, alice.entry(ids["resized"]).Doubts.CPU)
	assert.Len(t, root.entry(ids["resized"]).Nodes, 2)
	t.Log(alice.must("jobcoach", "job", ids["streaming"]), "\n", alice.must("jobcoach", "job", ids["threads"]), "\n", root.run("jobcoach", "doctor").stdout)
}

func TestCgroupsRestartCountsPhysicalCores(t *testing.T) {
	alice, root := onCluster(t, "alice"), admin(t, "  url: file:mail")
	root.write("config.yaml", strings.Replace(root.read("config.yaml"), "min_runtime: 4s", "min_runtime: 60s", 1))
	id := alice.submit(`echo "$SLURM_CPUS_PER_TASK" >cores; `+loadProgram+" -for 1h -threads 2 -hold 1", "-c16", "-psmt", "--mem=400M")
	assert.Equal(t, []alert{{Job: id, Kind: "cpu_stop", Action: "resize", Cores: 4}}, root.passesUntil(1, "--mode", "enforce"))
	alice.await(id, "RUNNING 4 1", "State", "NumCPUs", "RestartCnt")
	eventually(t, "the second run", func() bool { return alice.read("cores") == "4\n" })
}
