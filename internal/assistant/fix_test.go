package assistant

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/store"
	"jobcoach/store/backend"
)

func callWith(t *testing.T, settings config.LLM, tool string, arguments map[string]string) (Output, error) {
	data, err := json.Marshal(arguments)
	require.NoError(t, err)
	return newAssistant(t, settings).Call(t.Context(), newService(t).For(alice), tool, data)
}

func TestFixingShowsTheWholeScriptAndBothRequests(t *testing.T) {
	out, err := callWith(t, config.LLM{}, router.FixTool, map[string]string{"script": "#!/bin/bash\n#SBATCH --job-name=align\n#SBATCH --ntasks=16\n" +
		"#SBATCH --mem=32\nmodule load bwa samtools\n#SBATCH --time=12:00:00\nbwa mem ref.fa reads_1.fq reads_2.fq | samtools sort -o aligned.bam\n"})
	require.NoError(t, err)
	assert.Equal(t, "#!/bin/bash\n#SBATCH --job-name=align\n#SBATCH --cpus-per-task=16\n#SBATCH --mem=32G\n#SBATCH --time=12:00:00\nmodule load bwa samtools\n"+
		"bwa mem -t \"$SLURM_CPUS_PER_TASK\" ref.fa reads_1.fq reads_2.fq | samtools sort -o aligned.bam\n", firstCode(t, out.Text))
	assert.Contains(t, out.Text, "\n-#SBATCH --mem=32\n")
	assert.Contains(t, out.Text, "Line 6, error: sbatch ignores this directive")
	assert.Contains(t, out.Text, "The linter finds nothing wrong")
	assert.Subset(t, out.Facts, map[string]string{
		"script_cores_requested": "16 cores", "new_script_cores_requested": "16 cores", "new_script_time_requested": "12 h",
		"script_memory_requested": "32 MiB per node", "new_script_memory_requested": "32 GiB",
	})
}

func TestFixingSaysWhenNothingIsCertain(t *testing.T) {
	for source, want := range map[string]string{
		"#!/bin/bash\n#SBATCH -t 5:00:00\n./run\n":               "^I found nothing to fix",
		"#!/bin/bash\n#SBATCH -c 2\nbwa mem -t 16 ref.fa a.fq\n": "(?s)^I changed nothing.*threads-exceed-cores",
	} {
		out, err := callWith(t, config.LLM{}, router.FixTool, map[string]string{"script": source})
		require.NoError(t, err)
		assert.Regexp(t, want, out.Text)
	}
}

func TestConvertingIsForThisClusterUnlessAnotherIsNamed(t *testing.T) {
	const old = "#!/bin/bash\n#PBS -l select=2:ncpus=32:mpiprocs=32:mem=60gb\n#PBS -l cput=9:00:00\ncd $PBS_O_WORKDIR\nmpirun lmp -in in.melt\n"
	out, err := callWith(t, config.LLM{}, router.ConvertTool, map[string]string{"script": old})
	require.NoError(t, err)
	assert.Contains(t, firstCode(t, out.Text), "#SBATCH --nodes=2\n#SBATCH --ntasks-per-node=32\n#SBATCH --mem=60G\n")
	assert.Contains(t, out.Text, "It asks for the same as before: 64 cores, 2 nodes, 64 tasks, 120 GiB.")
	assert.Contains(t, out.Text, "before you submit it:\n- Old line 3: -l cput=9:00:00 is not converted")

	out, err = callWith(t, config.LLM{}, router.ConvertTool, map[string]string{"job": "102", "to": "torque"})
	require.NoError(t, err)
	assert.Contains(t, firstCode(t, out.Text), "#PBS -l nodes=1:ppn=16\n")
	assert.NotContains(t, out.Text, password)
	assert.Contains(t, out.Text, "put it back in your copy")

	out, err = callWith(t, config.LLM{}, router.ConvertTool, map[string]string{"job": "102"})
	require.NoError(t, err)
	assert.Contains(t, out.Text, "is already for Slurm")

	_, err = callWith(t, config.LLM{}, router.ConvertTool, map[string]string{"script": old, "to": "lsf"})
	assert.ErrorIs(t, err, service.ErrInvalid)
}

func TestRewritingShowsNoScriptThatIsWithheldOrAnothers(t *testing.T) {
	for tool, arguments := range map[string]map[string]string{router.FixTool: {"job": "102"}, router.ConvertTool: {"job": "102", "to": "pbs"}} {
		out, err := callWith(t, config.LLM{WithholdScripts: true}, tool, arguments)
		require.NoError(t, err)
		assert.Contains(t, out.Text, "16 cores")
		assert.NotContains(t, out.Text, "private_ref")
		assert.NotContains(t, out.Text, "777")

		arguments["job"] = "200"
		_, err = callWith(t, config.LLM{}, tool, arguments)
		assert.ErrorIs(t, err, service.ErrNotFound)
	}
}

func TestAJobWithNoScriptStillGetsItsLines(t *testing.T) {
	db, err := backend.NewMemory(t.Context(), store.State{})
	require.NoError(t, err)
	defer db.Close()
	_, err = db.AddJobs(t.Context(), []job.Job{jobtest.Run(301, time.Now().Add(-5*time.Hour))}, nil)
	require.NoError(t, err)
	s := newService(t)
	s.Store, s.Live = db, waitingJobs{}
	answer := ask(t, newAssistant(t, config.LLM{}), s.For(alice), "fix the script of job 301").Text
	assert.Contains(t, answer, "I do not have the script of job 301")
	assert.Contains(t, answer, "#SBATCH --cpus-per-task=")
}
