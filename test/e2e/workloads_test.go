package e2e

import (
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/api"
	"jobcoach/internal/job"
)

// The rules have names of their own in each run of the test, since the sandbox remembers jobs.
const snakefile = `
rule all:
    input: expand("{sample}.{step}", sample=["a", "b"], step=["count", "sort"])

rule count_RUN:
    output: "{sample}.count"
    threads: 8
    resources: mem_mb=8000, runtime=600
    shell: "/usr/bin/python3 work.py 50 > {output}"

rule sort_RUN:
    output: "{sample}.sort"
    threads: 4
    resources: mem_mb=16000, runtime=600
    shell: "/usr/bin/python3 work.py 400 > {output}"
`

const holdMemory = `import sys, time
held = b"x" * (int(sys.argv[1]) << 20)
time.sleep(5)
print(len(held))
`

func (p *person) workloads(args ...string) []api.Workload {
	var list api.Workloads
	require.NoError(p.t, json.Unmarshal([]byte(p.must(append([]string{"jobcoach", "workloads", "--format", "json"}, args...)...)), &list))
	return list.Workloads
}

// awaitRuns waits until accounting has so many completed jobs of the workloads of a name.
func (p *person) awaitRuns(name string, runs int) (list []api.Workload) {
	eventually(p.t, "accounting", func() bool {
		list = p.workloads(name)
		completed := 0
		for _, w := range list {
			completed += w.States[job.Completed]
		}
		return completed == runs
	})
	return list
}

func TestSnakemakeReservesUnderHalfWithTheEmittedProfile(t *testing.T) {
	_, err := os.Stat("/usr/bin/snakemake")
	need(t, err == nil, "Debian's snakemake")
	alice := onCluster(t, "alice")
	run := alice.home[strings.LastIndexByte(alice.home, '-')+1:]
	alice.write("Snakefile", strings.ReplaceAll(snakefile, "RUN", run))
	alice.write("work.py", holdMemory)
	alice.write("config.yaml", "monitor: {min_runtime: 4s}\n")
	alice.env = append(alice.env, "JOBCOACH_CONFIG="+alice.home+"/config.yaml")
	reserved := func(runs int, args ...string) (cores int, mem job.Bytes) {
		const submit = "sbatch --parsable -c {threads} --mem {resources.mem_mb} -t {resources.runtime}"
		alice.must(append([]string{"snakemake", "--forceall", "--jobs", "4", "--cluster", submit}, args...)...)
		list := alice.awaitRuns(run, runs)
		require.Len(t, list, 2)
		for _, w := range list {
			assert.EqualValues(t, "snakemake", w.Kind)
			assert.Empty(t, w.Edits)
			cores += w.Request.Cores
			mem += w.Request.Mem
		}
		return cores, mem
	}

	coresBefore, memBefore := reserved(4)
	alice.must("mkdir", "jobcoach")
	alice.write("jobcoach/config.yaml", alice.must("jobcoach", "workloads", run, "--emit", "snakemake"))
	cores, mem := reserved(8, "--profile", "jobcoach")
	t.Logf("%d cores and %s, then %d and %s", coresBefore, memBefore, cores, mem)
	assert.Less(t, 2*cores, coresBefore)
	assert.Less(t, 2*mem, memBefore)
	assert.Greater(t, mem, 450*job.MiB)
	assert.Equal(t, strconv.Itoa(400<<20)+"\n", alice.read("b.sort"))
}

// The sandbox keeps no comments, as by Slurm's default.
func TestTheRulesOfSnakemakesSlurmPluginAreToldApart(t *testing.T) {
	alice := onCluster(t, "alice")
	run := alice.home[strings.LastIndexByte(alice.home, '-')+1:]
	for _, rule := range []string{"map_" + run, "call_" + run} {
		alice.must("sbatch", "--job-name", "0b9e6a52-7c1d-4f3a-9e2b-5d8c7a6f4e31", "--output", alice.home+"/.snakemake/slurm_logs/rule_"+rule+"/a/%j.log",
			"--export=ALL", "--comment", "rule_"+rule+"_wildcards_a", "--output=/dev/null", "--wrap=sleep 1")
	}
	list := alice.awaitRuns(run, 2)
	require.Len(t, list, 2)
	assert.ElementsMatch(t, []string{"map_" + run, "call_" + run}, []string{list[0].Name, list[1].Name})
}

func TestAnArraysFailedTasksRunAgainAsItsSummarySays(t *testing.T) {
	alice := onCluster(t, "alice")
	const body = "#SBATCH --array=1-9%5\ncat in.$SLURM_ARRAY_TASK_ID && echo done >>out.$SLURM_ARRAY_TASK_ID"
	alice.must("sh", "-c", "touch in.1 in.2 in.3 in.5 in.6 in.7 in.8")
	id := alice.submit(body)
	var summary string
	eventually(t, "the array to end", func() bool {
		summary = alice.run("jobcoach", "job", id).stdout
		return strings.Contains(summary, "has 9 tasks: 7 completed, 2 failed.")
	})
	assert.Regexp(t, `2 +file not found +4,9\n`, summary)
	why := alice.must("jobcoach", "why", id)
	assert.Contains(t, why, "cat: in.4: No such file or directory")
	option := regexp.MustCompile(`--array=\S+`).FindString(why)
	require.Equal(t, "--array=4,9%5", option)

	alice.must("touch", "in.4", "in.9")
	alice.must("sbatch", "--wait", option, "job.sh")
	assert.Equal(t, strings.Repeat("done\n", 9), alice.must("sh", "-c", "cat out.*")+"\n")
}
