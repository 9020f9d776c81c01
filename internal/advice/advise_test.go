package advice

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/testutil/property"
)

const gib = job.GiB

func ran(cores int, load float64, mem, peak job.Bytes) job.Job {
	return job.Job{
		State: job.Completed, User: "alice", Nodes: []string{"n1"}, Cores: cores, Mem: mem, MemPeak: peak,
		Elapsed: job.Some[job.Seconds](3600), CPU: job.Some(job.Seconds(3600 * load)),
	}
}

func with(j job.Job, change func(*job.Job)) job.Job {
	change(&j)
	return j
}

func TestMemoryFormula(t *testing.T) {
	for peak, want := range map[job.Bytes]job.Bytes{
		1: 100 * job.MiB, 250 * job.MiB: 300 * job.MiB, 840 * job.MiB: gib, 900 * job.MiB: 2 * gib, 10 * gib: 12 * gib,
		40 * gib: 48 * gib, 41 * gib: 48 * gib, 51 * gib: 55 * gib, 200 * gib: 210 * gib,
	} {
		assert.Equal(t, want, measure.Memory(peak), peak)
	}
}

func TestMemoryCoversThePeakAndNeverFalls(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		peak := job.Bytes(rapid.Int64Range(1, 1<<42).Draw(t, "peak"))
		assert.Greater(t, measure.Memory(peak), peak)
		assert.GreaterOrEqual(t, measure.Memory(peak+job.Bytes(rapid.Int64Range(0, 1<<34).Draw(t, "more"))), measure.Memory(peak))
	})
}

func TestFinished(t *testing.T) {
	for name, c := range map[string]struct {
		job              job.Job
		strict, standard string
	}{
		"nearly full":        {ran(31, 29.03, gib, gib), "cpu_under 31 cores → 29", ""},
		"at 60%":             {ran(10, 6, gib, gib), "cpu_under 10 cores → 6", ""},
		"one of two":         {ran(2, 1, gib, gib), "cpu_serial 2 cores → 1", ""},
		"slightly over":      {ran(10, 11, gib, gib), "cpu_over 10 cores → 11", ""},
		"memory at 8 unused": {ran(1, 1, 9*gib, gib), "", ""},
		"memory over half":   {ran(1, 1, 100*gib, 60*gib), "mem_under 100 GiB → 64 GiB", ""},
		"both":               {ran(8, 2, 64*gib, gib), "cpu_under 8 cores → 2, mem_under 64 GiB → 2 GiB", "same"},
		"killed for memory":  {with(ran(8, 1, 16*gib, 2*gib), func(j *job.Job) { j.State = job.OutOfMemory }), "mem_over 16 GiB → 20 GiB", "same"},
		"failed early":       {with(ran(1, 1, 64*gib, gib), func(j *job.Job) { j.State = job.Failed }), "", ""},
		"killed, uncounted":  {with(ran(8, 0.001, gib, gib), func(j *job.Job) { j.State = job.Timeout }), "", ""},
		"not measured":       {with(ran(8, 0, 64*gib, 0), func(j *job.Job) { j.CPU.Known = false }), "", ""},
		"too short":          {with(ran(8, 0, 64*gib, gib), func(j *job.Job) { j.Elapsed.Value = 899 }), "", ""},
		"hardware thread":    {with(ran(2, 1, gib, gib), func(j *job.Job) { j.CoresAsked = 1 }), "", ""},
		"requeued":           {with(ran(8, 1, gib, gib), func(j *job.Job) { j.State = "requeued" }), "", ""},
	} {
		summary := func(by Thresholds) string {
			var parts []string
			for _, a := range by.Finished(c.job) {
				parts = append(parts, fmt.Sprint(a.Kind, " ", a.Change(c.job)))
			}
			return strings.Join(parts, ", ")
		}
		assert.Equal(t, c.strict, summary(Strict), name)
		assert.Equal(t, strings.Replace(c.standard, "same", c.strict, 1), summary(Standard), name)
	}
}

func TestEdits(t *testing.T) {
	cores := func(n int) job.Advice { return job.Advice{Kind: job.CPUUnder, SuggestedCores: n} }
	memory := job.Advice{Kind: job.MemUnder, SuggestedMem: 6 * gib}
	memoryOn := func(n int) job.Advice { return job.Advice{Kind: job.MemUnder, SuggestedMem: 6 * gib, ForCores: n} }
	eight, busy := ran(8, 2, 16*gib, gib), ran(8, 8, 16*gib, gib)
	twoNodes := with(eight, func(j *job.Job) { j.Nodes = []string{"n1", "n2"} })
	for source, c := range map[string]struct {
		advice job.Advice
		job    job.Job
		want   string
	}{
		"#SBATCH -c8 -t 5 # cores":                                                 {cores(2), eight, "#SBATCH -c2 -t 5 # cores"},
		"#SBATCH -c 8\nN=8\nbwa mem -t $N x":                                       {cores(2), eight, "#SBATCH -c 2|N=2"},
		"#SBATCH -n 8\nmpirun -np 8 ./a":                                           {cores(2), eight, "#SBATCH -n 2|mpirun -np 2 ./a"},
		"#SBATCH -N 2 --ntasks-per-node=4\n./a":                                    {cores(1), twoNodes, "#SBATCH -N 1 --ntasks-per-node=1"},
		"#SBATCH -n 2 -c 4\nsrun ./a":                                              {cores(3), eight, "#SBATCH -n 2 -c 2"},
		"#SBATCH --exclusive\n./a":                                                 {cores(2), eight, "|#SBATCH --cpus-per-task=2"},
		"#SBATCH -c 8\n#SBATCH --mem-per-cpu=2G":                                   {cores(1), ran(8, 1, 16*gib, 10*gib), "#SBATCH -c 1|#SBATCH --mem-per-cpu=12G"},
		"#SBATCH -c 8 # default memory":                                            {cores(1), ran(8, 1, 16*gib, 10*gib), "#SBATCH -c 1 # default memory|#SBATCH --mem=12G"},
		"#PBS -l select=2:ncpus=4:mpiprocs=4:mem=8gb":                              {cores(2), twoNodes, "#PBS -l select=1:ncpus=2:mpiprocs=2:mem=16gb"},
		"#PBS -l nodes=1:ppn=8,pmem=2gb\nbwa mem -t 8":                             {cores(2), eight, "#PBS -l nodes=1:ppn=2,pmem=8gb|bwa mem -t 2"},
		"#PBS -l select=1:ncpus=8":                                                 {memory, busy, "#PBS -l select=1:ncpus=8:mem=6gb"},
		"#PBS -l ncpus=8,mem=16gb":                                                 {memory, busy, "#PBS -l ncpus=8,mem=6gb"},
		"#PBS -l walltime=9:00:00":                                                 {job.Advice{SuggestedTime: 5400}, eight, "#PBS -l walltime=1:30:00"},
		"#SBATCH -N 2 --ntasks-per-node=4 --mem=8G":                                {job.Advice{Kind: job.Fragmented, SuggestedNodes: 1}, twoNodes, "#SBATCH -N 1 --ntasks-per-node=8 --mem=16G"},
		"#SBATCH -N 2 --ntasks-per-node=2 -c 2 --gres=gpu:2\nsrun ./a":             {cores(4), with(twoNodes, func(j *job.Job) { j.GPUs = 4 }), "#SBATCH -N 2 --ntasks-per-node=2 -c 1 --gres=gpu:2"},
		"#PBS -l select=2:ncpus=4:ngpus=1":                                         {cores(2), with(twoNodes, func(j *job.Job) { j.GPUs = 2 }), "#PBS -l select=2:ncpus=1:ngpus=1"},
		"#SBATCH --mem=16G\njava -Xmx12g a\njava -Xmx2g b":                         {memory, busy, "#SBATCH --mem=6G|java -Xmx5120m a"},
		"#SBATCH -N 2 -n 8\nsrun -N2 ./a":                                          {job.Advice{Kind: job.Fragmented, SuggestedNodes: 1}, twoNodes, "#SBATCH -N 1 -n 8|srun -N1 ./a"},
		"#SBATCH --mincpus=8":                                                      {cores(2), eight, "#SBATCH --mincpus=2|#SBATCH --cpus-per-task=2"},
		"#SBATCH -c 8\n./a $SLURM_MEM_PER_CPU":                                     {memory, busy, "#SBATCH --mem-per-cpu=768M"},
		"#SBATCH --mem=16G\njava -Xms8g -Xmx12g a\nsbatch --wrap 'java -Xmx90g b'": {memory, busy, "#SBATCH --mem=6G|java -Xms5120m -Xmx5120m a"},
		"#PBS -l select=2:ncpus=4:mem=9gb":                                         {memory, twoNodes, "#PBS -l select=2:ncpus=4:mem=3gb"},
		"#SBATCH -N 2 -n 8 --mem=10G":                                              {cores(2), with(ran(8, 2, 20*gib, 9*gib), func(j *job.Job) { j.Nodes, j.MemUneven = twoNodes.Nodes, 16*gib }), "#SBATCH -N 1 -n 2 --mem=11G"},
		"#SBATCH --mem 16G":                                                        {memory, eight, "#SBATCH --mem 6G"},
		"#SBATCH -N 2 --mem=8G":                                                    {memory, with(twoNodes, func(j *job.Job) { j.CPU.Value *= 4 }), "#SBATCH -N 2 --mem=3G"},
		"#SBATCH -N 2 --ntasks-per-node=4 --mem=9G":                                {memoryOn(2), twoNodes, "#SBATCH -N 1 --ntasks-per-node=2 --mem=6G"},
		"#SBATCH -c 8 --mem-per-cpu=2G\nbwa mem -t 8 x":                            {memoryOn(2), eight, "#SBATCH -c 2 --mem-per-cpu=3G|bwa mem -t 2 x"},
		"#SBATCH -p gpu --exclusive\n./a":                                          {cores(2), with(eight, func(j *job.Job) { j.GPUs = 4 }), "#SBATCH -p gpu |#SBATCH --gres=gpu:4|#SBATCH --cpus-per-task=2"},
		"#SBATCH -c 8\r\n#SBATCH --mem-per-cpu=2048\r\n./a":                        {memory, busy, "#SBATCH --mem-per-cpu=768M"},
	} {
		var after []string
		for _, edit := range WithEdits(c.advice, c.job, job.Detail{Script: "#!/bin/bash\n" + source + "\n"}).Edits {
			after = append(after, edit.After)
		}
		assert.Equal(t, c.want, strings.Join(after, "|"), source)
	}
	assert.True(t, WithEdits(cores(2), eight, job.Detail{Script: "#!/bin/bash\n#SBATCH -c 4\n"}).Overridden)
	assert.True(t, WithEdits(memory, eight, job.Detail{Script: "#!/bin/sh\n# This script was created by sbatch --wrap.\n\n./a\n"}).Overridden)
	assert.Empty(t, WithEdits(cores(2), eight, job.Detail{}).Edits)
}

func TestAdviceThatIsAskedFor(t *testing.T) {
	asked := func(j job.Job, source string) (said []string) {
		for _, a := range Asked(j, "", func() job.Detail { return job.Detail{Script: source} }) {
			said = append(said, a.Amount()+": "+a.Edits[len(a.Edits)-1].After+": "+a.Instead)
		}
		return said
	}
	assert.Equal(t, []string{
		"1 core: #SBATCH -c 1: ",
		"2 GiB of memory: #SBATCH --mem-per-cpu=2G: That line is for a job of 1 core, which is all that this one needs. Use it only with that many.",
	}, asked(ran(8, 1, 32*gib, gib), "#!/bin/sh\n#SBATCH -c 8\n#SBATCH --mem-per-cpu=4G\n"))
	assert.Contains(t, asked(ran(4, 1, 4*gib, gib/2), "#!/bin/sh\n#SBATCH -n 4\nsrun ./part\n")[0], "its own fixed part")

	assert.Contains(t, asked(ran(8, 1, gib, gib/2), "#!/bin/sh\n#SBATCH -c 8\n./a $((SLURM_CPUS_PER_TASK - 1))\n")[0], "Line 3 would then compute 0")
	wide := with(ran(64, 31, 4*gib, gib), func(j *job.Job) { j.Nodes, j.FirstNodeOnly = []string{"n1", "n2"}, true })
	assert.Empty(t, asked(wide, ""), "the other node's ranks may have gone uncounted")
	assert.Empty(t, asked(with(ran(4, 1, gib, gib/2), func(j *job.Job) { j.GPUs = 4 }), ""), "a core for each GPU")
	onGPUs := with(ran(16, 1, gib, gib/2), func(j *job.Job) { j.ID, j.GPUs = "7.head", 4 })
	assert.Contains(t, asked(onGPUs, "")[0], "4 cores: #PBS -l select=1:ncpus=4:mem=1gb:ngpus=4")
	uneven := with(ran(1, 1, 100*gib, 10*gib), func(j *job.Job) { j.MemUneven = 20 * gib })
	assert.Contains(t, asked(uneven, "")[0], "24 GiB of memory")
	assert.Contains(t, asked(with(uneven, func(j *job.Job) { j.ID = "7_1" }), "")[0], "Other tasks")
	assert.Contains(t, asked(with(ran(32, 8, gib, gib/2), func(j *job.Job) { j.TimeLimit = 4000 }), "")[0], "at worst 1 h 45 min")
	assert.Contains(t, asked(with(ran(32, 1, gib, gib/2), func(j *job.Job) { j.State = job.Failed }), "")[0], "This run failed")

	timedOut := with(ran(1, 1, gib, gib/2), func(j *job.Job) { j.State, j.TimeLimit = job.Timeout, 7200 })
	assert.Equal(t, []string{"a time limit of 3 h: #SBATCH -t 3:00:00: "}, asked(timedOut, "#!/bin/sh\n#SBATCH -t 120\n"))
	assert.Equal(t, []string{"a time limit of 3 h: #SBATCH --time=3:00:00: " + ScriptLost}, asked(timedOut, ""))
	assert.Empty(t, asked(timedOut, "#!/bin/sh\n./run --resume\n"))
}

func TestAllTheAdviceTogetherLeavesEnoughMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		nodes, each, perCore := 1+random.IntN(3), 2<<random.IntN(5), 2+random.IntN(7)
		cores := nodes * each
		source := []string{
			fmt.Sprintf("#SBATCH -N %d\n#SBATCH --ntasks-per-node=%d\n#SBATCH --mem-per-cpu=%dG", nodes, each, perCore),
			fmt.Sprintf("#SBATCH -N %d --ntasks-per-node=%d --mem=%dG", nodes, each, each*perCore),
			fmt.Sprintf("#SBATCH -N %d\n#SBATCH -n %[1]d\n#SBATCH -c %d\n#SBATCH --mem=%dG", nodes, each, each*perCore),
			fmt.Sprintf("#PBS -l select=%d:ncpus=%d:mem=%dgb", nodes, each, each*perCore),
			fmt.Sprintf("#PBS -l nodes=%d:ppn=%d\n#PBS -l pmem=%dgb", nodes, each, perCore),
		}[random.IntN(5)]
		mem := job.Bytes(cores*perCore) * gib
		j := ran(cores, float64(1+random.IntN(cores)), mem, mem/job.Bytes(2+random.IntN(40)))
		j.Nodes = []string{"n1", "n2", "n3"}[:nodes]
		lines := strings.Split("#!/bin/bash\n"+source, "\n")
		wanted := cores
		for _, a := range Asked(j, "", func() job.Detail { return job.Detail{Script: "#!/bin/bash\n" + source} }) {
			wanted = cmp.Or(a.SuggestedCores, wanted)
			for _, edit := range a.Edits {
				if edit.Line == 0 {
					lines = append(lines, edit.After)
				} else {
					lines[edit.Line-1] = edit.After
				}
			}
		}
		s, err := ScriptOf(job.Detail{Script: strings.Join(lines, "\n")})
		require.NoError(t, err)
		require.GreaterOrEqual(t, s.Submission.Request.Mem, j.MemPeak, "%s became %q", source, lines)
		require.InDelta(t, wanted, s.Submission.Request.Cores, float64(nodes), "%s became %q", source, lines)
	}
}

func TestShrink(t *testing.T) {
	threads := job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 8, MemPerCore: gib}
	tasks := job.Shape{Nodes: 2, Tasks: 8, TasksPerNode: 4, CoresPerTask: 1, MemPerNode: 4 * gib}
	small := job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 8 * gib}
	hybrid := job.Shape{Nodes: 2, Tasks: 2, CoresPerTask: 4, MemPerCore: gib}
	for name, c := range map[string]struct {
		detail job.Detail
		want   any
	}{
		"memory per core is kept":    {job.Detail{Shape: threads, Script: "./a"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 8 * gib}},
		"unused tasks collapse":      {job.Detail{Shape: tasks, Script: "./a"}, job.Shape{Nodes: 1, Tasks: 1, TasksPerNode: 1, CoresPerTask: 2, MemPerNode: 8 * gib}},
		"ranks keep their places":    {job.Detail{Shape: hybrid, Script: "srun ./a"}, job.Shape{Nodes: 2, Tasks: 2, CoresPerTask: 1, MemPerCore: 4 * gib}},
		"threads follow":             {job.Detail{Shape: threads, Script: "bwa mem -t $SLURM_CPUS_PER_TASK"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 8 * gib}},
		"a notebook":                 {job.Detail{Shape: threads, Script: "apptainer exec lab.sif jupyter lab --no-browser"}, "a notebook or a desktop"},
		"a portal's session":         {job.Detail{Shape: threads, Script: "./a", Dir: "/home/a/ondemand/data/sys/dashboard/batch_connect/sys/rstudio/output/1"}, "a notebook or a desktop"},
		"a notebook run in batch":    {job.Detail{Shape: threads, Script: "# not jupyter lab\njupyter nbconvert --execute a.ipynb"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerNode: 8 * gib}},
		"launcher":                   {job.Detail{Shape: tasks, Script: "mpirun ./a"}, "all 8 of its tasks"},
		"reads the task count":       {job.Detail{Shape: tasks, Script: "./a $SLURM_NTASKS"}, "all 8 of its tasks"},
		"hidden script":              {job.Detail{Shape: tasks, Script: "bash inner"}, "all 8 of its tasks"},
		"memory needs two nodes":     {job.Detail{Shape: tasks, Script: "./a", NodeMem: 6 * gib}, "all 8 of its tasks"},
		"memory limit per core":      {job.Detail{Shape: threads, Script: "./a", MaxMemPerCore: 2 * gib}, "at most 2 GiB"},
		"fixed OpenMP":               {job.Detail{Shape: threads, Script: "export OMP_NUM_THREADS=8\n./a"}, "line 2 of its script"},
		"fixed srun":                 {job.Detail{Shape: hybrid, Script: "srun -c 4 ./a"}, "sets -c to 4"},
		"arithmetic reaches zero":    {job.Detail{Shape: threads, Script: "./a $((SLURM_CPUS_PER_TASK-6))"}, "line 2 of its script would compute 0 or less"},
		"a core more avoids zero":    {job.Detail{Shape: threads, Script: "./a $((SLURM_CPUS_PER_TASK-2))"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 3, MemPerNode: 8 * gib}},
		"submits last":               {job.Detail{Shape: threads, Script: "./a\nsbatch next.sh"}, job.Shape{Nodes: 1, Tasks: 1, CoresPerTask: 2, MemPerCore: 4 * gib}},
		"a queue of two nodes":       {job.Detail{Shape: tasks, Script: "./a", MinNodes: 2}, "fewer than 2 nodes"},
		"two nodes that it keeps":    {job.Detail{Shape: hybrid, Script: "srun ./a", MinNodes: 2}, job.Shape{Nodes: 2, Tasks: 2, CoresPerTask: 1, MemPerCore: 4 * gib}},
		"a stale variable, and srun": {job.Detail{Shape: threads, Script: "srun ./a", StaleVariable: "SLURM_TRES_PER_TASK"}, "SLURM_TRES_PER_TASK would keep"},
		"a stale variable, unused":   {job.Detail{Shape: threads, Script: "bwa mem x", StaleVariable: "SLURM_TRES_PER_TASK"}, small},
		"steps side by side":         {job.Detail{Shape: threads, Script: "for i in 1 2 3; do srun -n1 -c1 ./a & done; wait"}, "would run in turn"},
		"a step's memory":            {job.Detail{Shape: threads, Script: "srun --mem-per-cpu=1G ./a"}, "less memory"},
		"threads from outside":       {job.Detail{Shape: threads, Script: "bwa mem -t $THREADS"}, "how it was submitted"},
		"threads as an argument":     {job.Detail{Shape: threads, Script: "bwa mem -t $1"}, "how it was submitted"},
		"threads from nproc":         {job.Detail{Shape: threads, Script: "N=$(nproc)\nbwa mem -t $N"}, small},
		"inherited OpenMP":           {job.Detail{Shape: threads, Script: "./a", Env: map[string]string{script.OpenMPVariable: "8"}}, "submitted with OMP_NUM_THREADS=8"},
		"inherited srun cores":       {job.Detail{Shape: threads, Script: "srun ./a", Env: map[string]string{script.SrunCoresVariable: "8"}}, "submitted with SRUN_CPUS"},
	} {
		c.detail.Script = "#!/bin/bash\n" + c.detail.Script
		got, err := Shrink(job.Job{Cores: 8}, c.detail, 2)
		if reason, refused := c.want.(string); refused {
			assert.ErrorContains(t, err, reason, name)
		} else {
			require.NoError(t, err, name)
			assert.Equal(t, c.want, got, name)
		}
	}
}

func TestRecentMean(t *testing.T) {
	// One letter a job, from the newest down: good, failed, another's, unmeasured.
	for walk, want := range map[string]int{"ggggggggggggg": 11, "gfgoggug": 4, "ffgg": 2, "fffg": 0, "g..g.g": 2} {
		var jobs []job.Job
		for i, letter := range walk {
			j := ran(8, 2, gib, gib)
			j.Serial = int64(100 - i)
			switch letter {
			case 'f':
				j.State = job.Failed
			case 'o':
				j.User = "bob"
			case 'u':
				j.CPU.Known = false
			case '.':
				continue
			}
			jobs = append(jobs, j)
		}
		mean, taken := RecentMean(jobs[0], jobs, job.Job.Load)
		assert.Equal(t, want, taken, walk)
		assert.InDelta(t, 2*min(want, 1), mean, 0, walk)
	}
}

func TestRewriteSharesMemoryAmongTheNewCores(t *testing.T) {
	to := job.Advice{SuggestedCores: 2, SuggestedMem: 6 * job.GiB, SuggestedTime: 5400}
	for source, want := range map[string][]string{
		"#SBATCH -c 16 --mem-per-cpu=2G\n#SBATCH -t 1-0": {"#SBATCH -c 2 --mem-per-cpu=3G", "#SBATCH -t 1:30:00"},
		"#SBATCH -c 16":                     {"#SBATCH -c 2", "#SBATCH --mem=6G", "#SBATCH --time=1:30:00"},
		"#PBS -l select=2:ncpus=8:mem=16gb": {"#PBS -l select=1:ncpus=2:mem=6gb", "#PBS -l walltime=1:30:00"},
	} {
		s, err := ScriptOf(job.Detail{Script: "#!/bin/sh\n" + source + "\n./run\n"})
		assert.NoError(t, err)
		var lines []string
		for _, edit := range Rewrite(s, job.Job{Cores: 16, Mem: 32 * job.GiB}, to) {
			lines = append(lines, edit.After)
		}
		assert.Equal(t, want, lines)
	}
}

func TestACaseThatIsSplitForItsRanksGetsNoEditThatWouldBreakIt(t *testing.T) {
	for body, isSplit := range map[string]bool{"srun simpleFoam -parallel": true, "runParallel interFoam": true, "srun ./solver -parallel": false} {
		detail := job.Detail{Script: "#!/bin/bash\n#SBATCH -n 8\n" + body + "\n"}
		fewer := job.Advice{Kind: job.CPUUnder, SuggestedCores: 4}
		advice := WithEdits(fewer, ran(8, 4, gib, gib), detail)
		assert.Equal(t, isSplit, len(advice.Edits) == 0, body)
		assert.Equal(t, isSplit, strings.Contains(advice.Instead, "numberOfSubdomains in system/decomposeParDict to 4"), body)
		s, err := ScriptOf(detail)
		require.NoError(t, err)
		assert.Equal(t, isSplit, len(Rewrite(s, ran(8, 4, gib, gib), fewer)) == 0, body)
	}
}
