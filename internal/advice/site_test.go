package advice

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
	"jobcoach/internal/script/edit"
	"jobcoach/internal/site"
	"jobcoach/internal/testutil/property"
	"jobcoach/lint"
)

// inQueue is the policy of a site whose default queue, q, has the given keys.
func inQueue(t require.TestingT, keys string) Policy {
	var s site.Site
	source := "queues:\n  q: {default: true, " + keys + "}\n  shared: {}\nqos:\n  big: {min_cores: 8}\n  tiny: {lifts_min_nodes: true}\n"
	require.NoError(t, yamlfile.Parse("site.yaml", source, &s))
	return Policy{Site: &s}
}

func on(nodes int, j job.Job) job.Job {
	j.Queue = "q"
	j.Nodes = nil
	for i := range nodes {
		j.Nodes = append(j.Nodes, fmt.Sprint("n", i))
	}
	return j
}

func TestAdviceKeepsToTheQueue(t *testing.T) {
	const kinds = "nodes: [{cores: 128, mem: 128G}, {cores: 16, mem: 1T, count: 1}]"
	const whole = "whole_nodes: true, nodes: {cores: 32, mem: 128G}"
	const mpi = "#SBATCH -N 4 --ntasks-per-node=32 --mem=8G\nsrun ./a"
	serial := on(1, ran(16, 1, 32*gib, 30*gib))
	wide := on(4, ran(128, 20, 32*gib, 30*gib))
	killed := func(j job.Job) job.Job { return with(j, func(j *job.Job) { j.State = job.OutOfMemory }) }
	for name, c := range map[string]struct {
		queue  string
		job    job.Job
		script string
		// want is the request, its lines, and a part of its notes.
		want, lines, note string
	}{
		"fewest cores":       {"min_cores: 4", serial, "#SBATCH -c 16 --mem=32G", "4 cores", "#SBATCH -c 4 --mem=32G", "no job of under 4 cores"},
		"already the fewest": {"min_cores: 16", serial, "#SBATCH -c 16 --mem=32G", "", "", "no job of under 16 cores"},
		"its own QOS":        {"", with(serial, func(j *job.Job) { j.QOS = "big" }), "#SBATCH -c 16 --mem=32G", "8 cores", "#SBATCH -c 8 --mem=32G", "under 8"},
		"the queue's QOS":    {"qos: big", serial, "#SBATCH -c 16 --mem=32G", "8 cores", "#SBATCH -c 8 --mem=32G", "under 8"},
		"fewest nodes":       {"min_nodes: 2", wide, mpi, "2 nodes and 20 cores", "#SBATCH -N 2 --ntasks-per-node=10 --mem=16G", "under 2 nodes"},
		"a lifted minimum": {"min_nodes: 2", with(wide, func(j *job.Job) { j.QOS = "tiny" }), "#SBATCH -q tiny\n" + mpi,
			"1 node and 20 cores", "#SBATCH -N 1 --ntasks-per-node=20 --mem=32G", ""},
		"a task for each node": {"min_nodes: 2", on(2, ran(16, 1, 8*gib, 7*gib)), "#SBATCH -N 2 -n 2 -c 8 --mem=4G\ngzip x",
			"2 cores", "#SBATCH -N 2 -n 2 -c 1 --mem=4G", "under 2 nodes"},
		"least memory": {"min_mem: 16G", on(1, ran(1, 1, 64*gib, gib)), "#SBATCH --mem=64G", "16 GiB of memory", "#SBATCH --mem=16G", "under 16 GiB"},
		"fewest GPUs": {"min_gpus: 4", with(on(1, ran(4, 4, gib, gib)), onGPUs(90, 0, 0, 0)),
			"#SBATCH -c 4 --gpus=4", "", "", "under 4 GPUs"},

		"memory takes cores":     {"max_mem_per_core: 8G", serial, "#SBATCH -c 16 --mem=32G", "4 cores", "#SBATCH -c 4 --mem=32G", "32 GiB take 4 cores"},
		"memory takes all cores": {"max_mem_per_core: 2G", serial, "#SBATCH -c 16", "", "", "32 GiB take 16 cores"},
		"more memory, more cores": {"max_mem_per_core: 4G", killed(on(1, ran(4, 4, 16*gib, 16*gib))), "#SBATCH -c 4 --mem-per-cpu=4G",
			"5 cores and 20 GiB of memory", "#SBATCH -c 5 --mem-per-cpu=4G", "20 GiB take 5 cores"},
		"most memory of a node": {"max_mem_per_node: 16G", wide, mpi, "2 nodes and 20 cores", "#SBATCH -N 2 --ntasks-per-node=10 --mem=16G", ""},
		"a margin is trimmed":   {"max_mem_per_node: 18G", killed(on(1, ran(1, 1, 16*gib, gib))), "#SBATCH --mem=16G", "18 GiB of memory", "#SBATCH --mem=18G", ""},
		"default memory without accounting": {"default_mem_per_core: 2G", on(1, ran(16, 1, 0, 0)), "#SBATCH -c 16",
			"1 core", "#SBATCH -c 1|#SBATCH --mem=32G", "keeps its 32 GiB"},

		"no kind has both": {kinds, killed(on(1, ran(64, 64, 128*gib, gib))), "#SBATCH -c 64 --mem=128G", "", "", "more than the 128 GiB"},
		"the large kind":   {kinds, killed(on(1, ran(16, 16, 128*gib, gib))), "#SBATCH -c 16 --mem=128G", "135 GiB of memory", "#SBATCH -c 16 --mem=135G", ""},
		"too few are large": {kinds, killed(on(2, ran(16, 16, 256*gib, gib))), "#SBATCH -N 2 -n 16 --mem=128G\nsrun ./a",
			"", "", "more than the 256 GiB"},
		"memory needs two of any kind": {"nodes: [{cores: 32, mem: 16G}, {cores: 64, mem: 24G}]", wide, mpi,
			"2 nodes and 20 cores", "#SBATCH -N 2 --ntasks-per-node=10 --mem=16G", ""},

		"a whole node":      {whole, on(1, ran(32, 1, 128*gib, gib)), "#SBATCH -N 1", "", "", "use a queue that shares its nodes: shared"},
		"fewer whole nodes": {whole, wide, mpi, "1 node and 32 cores", "#SBATCH -N 1 --ntasks-per-node=32 --mem=32G", ""},
		"its tasks on fewer whole nodes": {whole, with(wide, func(j *job.Job) { j.CoresAsked = 20 }), "#SBATCH -N 4 -n 20 --mem-per-cpu=256M\nsrun ./a",
			"1 node and 32 cores", "#SBATCH -N 1 -n 20 --mem=32G", ""},
		"a smaller whole node": {"whole_nodes: true, nodes: [{cores: 32, mem: 64G}, {cores: 128, mem: 64G}]", on(1, ran(128, 20, 32*gib, 30*gib)),
			"#SBATCH -c 128 --mem=32G", "32 cores", "#SBATCH -c 32 --mem=32G", ""},

		"fewest chunks": {"min_nodes: 2, min_cores: 4", with(on(1, ran(16, 1, 8*gib, 7*gib)), func(j *job.Job) { j.Layout = "select=4:ncpus=4:mem=2gb" }),
			"#PBS -l select=4:ncpus=4:mem=2gb", "4 cores", "#PBS -l select=2:ncpus=2:mem=4gb", "under 4 cores"},
		"a chunk's default memory": {"default_mem_per_node: 2G", on(4, ran(16, 1, 8*gib, 7*gib)), "#PBS -l select=4:ncpus=4",
			"1 node and 1 core", "#PBS -l select=1:ncpus=1:mem=8gb", "keeps its 8 GiB"},
		"Torque's default pmem": {"default_mem_per_core: 2G", serial, "#PBS -l nodes=1:ppn=16\n#PBS -d .",
			"1 core", "#PBS -l nodes=1:ppn=1|#PBS -l pmem=32gb", "keeps its 32 GiB"},
	} {
		r := evaluate(inQueue(t, c.queue), c.job, nil, c.script)
		assert.Equal(t, c.want, r.String(), name)
		assert.Equal(t, c.lines, strings.Join(newLines(r), "|"), name)
		assert.Contains(t, strings.Join(r.Notes, " "), c.note, name)
		assert.False(t, r.Overridden, name)
		for _, part := range r.Advice() {
			assert.NotEqual(t, job.CPUOver, part.Kind, name)
		}
	}
}

func TestAShorterTimeIsNotBelowTheQueuesLeast(t *testing.T) {
	var jobs []job.Job
	for day := range 12 {
		jobs = append(jobs, with(on(1, ran(1, 1, gib, gib)), func(j *job.Job) {
			j.ID, j.Name, j.TimeLimit = fmt.Sprint(day), "align", 100*3600
			j.Start = j.Start.AddDate(0, 0, day)
			j.End = j.Start.Add(time.Hour)
		}))
	}
	assert.Equal(t, "a time limit of 1 d", evaluate(inQueue(t, "min_time: 24h"), jobs[11], jobs, "").String())
}

func TestAScriptWithFewerCoresHasLessDefaultMemoryThanItsRuns(t *testing.T) {
	run := with(on(1, ran(16, 1, 32*gib, 10*gib)), func(j *job.Job) { j.Name = "align" })
	next := job.Job{Name: "align", Cores: 1, Submit: run.End}
	r := evaluate(inQueue(t, "default_mem_per_core: 2G"), next, []job.Job{run}, "#SBATCH -c 1")
	assert.Equal(t, 2*gib, r.Job.Mem)
	assert.GreaterOrEqual(t, r.Mem, 12*gib)
}

func TestAdviceOnAnAcceptedRequestIsAccepted(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		upTo := func(most int, name string) int { return rapid.IntRange(1, most).Draw(t, name) }
		nodes, tasks, cores, mem := upTo(4, "nodes"), upTo(8, "tasks"), upTo(4, "cores"), upTo(64, "mem")
		total := nodes * tasks * cores
		p := inQueue(t, fmt.Sprintf("min_nodes: %d, min_cores: %d, min_mem: %dG, max_mem_per_node: %dG, max_mem_per_core: %dG, whole_nodes: %t, nodes: {cores: 32, mem: 128G}",
			upTo(nodes, "min nodes"), upTo(total, "min cores"), upTo(nodes*mem, "min mem"), mem+upTo(32, "spare")-1,
			job.CeilDiv(mem, tasks*cores)+upTo(4, "spare per core")-1, rapid.Bool().Draw(t, "whole")))
		source := fmt.Sprintf("#SBATCH -N %d --ntasks-per-node=%d -c %d --mem=%dG\n%s", nodes, tasks, cores, mem,
			rapid.SampledFrom([]string{"srun ./a", "./a", "gzip x"}).Draw(t, "command"))
		j := on(nodes, ran(total, float64(upTo(total, "load")), job.Bytes(nodes*mem)*gib, job.Bytes(upTo(nodes*mem, "peak"))*gib))
		j.State = rapid.SampledFrom([]job.State{job.Completed, job.OutOfMemory}).Draw(t, "state")
		if p.Site.Limits.Queues["q"].WholeNodes && total < 32*nodes {
			j.Cores, j.CoresAsked = 32*nodes, total
		}

		r := evaluate(p, j, nil, source)
		require.NotContains(t, strings.Join(r.Notes, " "), "by hand")
		s, err := p.Parse(job.Detail{Script: "#!/bin/bash\n" + source})
		require.NoError(t, err)
		report, err := lint.Check("", []byte(edit.Apply(s, r.Edits)), lint.Options{Site: p.Site})
		require.NoError(t, err)
		for _, f := range report.Findings {
			require.NotEqual(t, "site-limit", f.Rule, "%s: %s", newLines(r), f.Message)
		}
		require.GreaterOrEqual(t, job.Bytes(report.Request.MemBytes), r.NextMem(), newLines(r))
	})
}
