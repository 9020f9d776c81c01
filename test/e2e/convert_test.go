package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/script/directive"
)

// recordedCase is a script with what the real scheduler made of it.
type recordedCase struct {
	ID       string
	Script   string
	Args     []string
	Accepted bool
	Request  struct {
		Nodes, Tasks, GPUs int
		Cores              int    `json:"cpus_total"`
		MiB                int    `json:"mem_total_mib"`
		Seconds            int    `json:"time_seconds"`
		Name               string `json:"job_name"`
		Queue              string
	}
}

func recordedCases(t *testing.T, scheduler string) (cases []recordedCase) {
	lines, err := os.ReadFile("../../lint/testdata/directives/" + scheduler + ".jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(lines)) {
		var c recordedCase
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		cases = append(cases, c)
	}
	return cases
}

// convert rewrites job.sh, and reports whether it is said to be the same job.
func (p *person) convert(from, to string) bool {
	r := p.run("jobcoach", "convert", "--portable", "--scheduler", from, "--to", to, "job.sh")
	require.Less(p.t, r.status, 2, r.stderr)
	p.write("job.sh", r.stdout)
	return r.status == 0
}

// heldRequest submits job.sh, and returns what the controller has for it, or else why it was refused.
func (p *person) heldRequest() (fields map[string]string, refusal string) {
	submitted := p.run("/usr/bin/sbatch", "--hold", "--parsable", "job.sh")
	if submitted.status != 0 {
		return nil, submitted.stderr
	}
	fields = map[string]string{}
	for field := range strings.FieldsSeq(p.must("scontrol", "--oneliner", "show", "job", strings.TrimSpace(submitted.stdout))) {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	for resource := range strings.SplitSeq(fields["TRES"]+fields["ReqTRES"], ",") {
		name, value, _ := strings.Cut(resource, "=")
		fields[name] = value
	}
	return fields, ""
}

func TestPBSCasesAskSlurmForWhatPBSGaveThem(t *testing.T) {
	alice := onCluster(t, "alice")
	var flagged, tooLarge []string
	for _, c := range recordedCases(t, "pbs") {
		alice.write("job.sh", c.Script)
		isSame := alice.convert("pbs", "slurm")
		got, refusal := alice.heldRequest()
		if refusal != "" {
			assert.Contains(t, refusal, "Batch job submission failed", "%s: sbatch can read every conversion", c.ID)
			tooLarge = append(tooLarge, c.ID)
			continue
		}
		if !c.Accepted || len(c.Args) > 0 {
			continue
		}
		if !isSame {
			flagged = append(flagged, c.ID)
			continue
		}
		mem, _ := directive.SlurmSize(got["mem"])
		limit, _ := directive.SlurmTime(got["TimeLimit"])
		want := c.Request
		for _, pair := range [][2]any{
			{want.Cores, got["NumCPUs"]}, {want.Nodes, got["node"]}, {want.Tasks, got["NumTasks"]}, {want.MiB, int(mem >> 20)},
			{(want.Seconds + 59) / 60, int(limit / 60)}, {want.Name, got["JobName"]}, {want.Queue, got["Partition"]}, {want.GPUs, got["gres/gpu"]},
		} {
			if pair[0] != 0 && pair[0] != "" {
				assert.Equal(t, fmt.Sprint(pair[0]), fmt.Sprint(pair[1]), "%s: %v", c.ID, got)
			}
		}
	}
	assert.ElementsMatch(t, []string{"old-nodes-pmem"}, flagged)
	assert.ElementsMatch(t, []string{"plain-mpi", "select-gpus", "select-two-chunk-kinds", "time-many-hours"}, tooLarge, "more than the sandbox has")
}

func TestSlurmCasesAskForTheSameAfterARoundTrip(t *testing.T) {
	alice := onCluster(t, "alice")
	compared := 0
	for _, c := range recordedCases(t, "slurm") {
		if c.Script == "" {
			continue
		}
		alice.write("job.sh", c.Script)
		before, refusal := alice.heldRequest()
		if refusal != "" || !alice.convert("slurm", "pbs") || !alice.convert("pbs", "slurm") {
			continue
		}
		after, refusal := alice.heldRequest()
		require.Empty(t, refusal, c.ID)
		compared++
		for _, name := range []string{"NumCPUs", "node", "mem", "gres/gpu", "TimeLimit", "Partition", "Account", "ArrayTaskId", "OverSubscribe", "CPUs/Task"} {
			assert.Equal(t, before[name], after[name], "%s: %s", c.ID, name)
		}
	}
	assert.Greater(t, compared, 60, "most of what sbatch accepts comes back")
}

func TestAConvertedJobFindsWhatPBSWouldHaveGivenIt(t *testing.T) {
	alice := onCluster(t, "alice")
	alice.write("job.sh", `#PBS -N old -J 3-5:2 -j oe -o log.^array_index^ -v GIVEN=yes
#PBS -l select=2:ncpus=4:mpiprocs=2:mem=100mb,walltime=5:00
cd $PBS_O_WORKDIR
ranks=$(wc -l < $PBS_NODEFILE)
echo $PBS_JOBNAME $PBS_ARRAY_INDEX $GIVEN $ranks $NCPUS $OMP_NUM_THREADS $(uniq -c $PBS_NODEFILE | awk '{print $1}') $(pbsdsh -- echo x) >&2
`)
	require.True(t, alice.convert("pbs", "slurm"))
	alice.must("/usr/bin/sbatch", "--wait", "job.sh")
	assert.Equal(t, "old 3 yes 4 2 2 2 2 x x x x\n", alice.read("log.3"))
	assert.Equal(t, "old 5 yes 4 2 2 2 2 x x x x\n", alice.read("log.5"))
}
