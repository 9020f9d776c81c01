package convert

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"jobcoach/internal/script/directive"
)

var update = flag.Bool("update", false, "rewrite the expected scripts in testdata")

var dialects = []directive.Dialect{directive.Slurm, directive.PBS, directive.Torque}

// shown is a converted script, followed by its notes.
func shown(r Result) string {
	all := r.Script
	for _, n := range r.Notes {
		all += fmt.Sprintf("%s %d: %s\n", map[bool]string{false: "NOTE", true: "DIFFERS"}[n.Differs], n.Line, n.Message)
	}
	return all
}

// Each file in testdata holds a script under its scheduler's name, and then what it becomes for the others.
func TestWholeScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			source := archive.Files[0]
			for i, want := range archive.Files[1:] {
				r, err := Script(source.Data, "", directive.Dialect(want.Name))
				require.NoError(t, err)
				assert.EqualValues(t, source.Name, r.From)
				archive.Files[i+1].Data = []byte(shown(r))
				if !*update {
					assert.Equal(t, string(want.Data), shown(r), want.Name)
				}
			}
			if *update {
				require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o600))
			}
		})
	}
}

func TestSingleOptions(t *testing.T) {
	const slurm, pbs, torque = directive.Slurm, directive.PBS, directive.Torque
	for _, c := range []struct {
		from, to    directive.Dialect
		given, want string
		differs     bool
	}{
		{slurm, pbs, "-t 1-12", "#PBS -l walltime=36:00:00\n", false},
		{slurm, pbs, "-t 90", "walltime=01:30:00\n", false},
		{pbs, slurm, "-l walltime=10:30", "--time=00:10:30\n", false},
		{torque, pbs, "-l walltime=2:00:00:00", "walltime=48:00:00\n", false},
		{slurm, pbs, "-t UNLIMITED", "# not converted: #SBATCH -t UNLIMITED\n", true},
		{slurm, pbs, "-a 1,3,5,7%2", "-J 1-7:2%2\n", false},
		{slurm, pbs, "-a 1-21:11", "-J 1-21:11\n", false},
		{slurm, pbs, "-a 1,2,9", "# not converted: #SBATCH -a 1,2,9\n", true},
		{slurm, pbs, "-a 5", "# not converted", true},
		{slurm, torque, "-a 0-9:3%2", "-t 0,3,6,9%2\n", false},
		{pbs, slurm, "-J 1-9 -W max_run_subjobs=4", "--array=1-9%4\n", false},
		{slurm, pbs, "-n 16 --mem-per-cpu=2G", "select=16:ncpus=1:mpiprocs=1:mem=2gb\n#PBS -l place=free\n", false},
		{slurm, torque, "-n 16 --mem-per-cpu=2G", "procs=16\n#PBS -l pmem=2gb\n", false},
		{slurm, pbs, "-n 16 --mem=32G", "select=1:ncpus=16:mpiprocs=16:mem=32gb\n", true},
		{slurm, pbs, "-N 3 -n 8", "select=2:ncpus=3:mpiprocs=3+1:ncpus=2:mpiprocs=2\n", false},
		{slurm, pbs, "-G 2 --cpus-per-gpu=4 --mem-per-gpu=8G", "select=1:ncpus=8:ngpus=2:mem=16gb\n", false},
		{slurm, torque, "-N 2 --ntasks-per-node=1 --gpus-per-node=4 --mem=8G", "nodes=2:ppn=1:gpus=4\n#PBS -l mem=16gb\n", false},
		{slurm, pbs, "--gres=gpu:a100:2", "ngpus=2\n", true},
		{slurm, pbs, "--mem=0", "# not converted: #SBATCH --mem=0\n", true},
		{slurm, pbs, "-N 2 --exclusive", "place=scatter:excl\n", false},
		{slurm, torque, "--exclusive", "#PBS -n\n", false},
		{torque, slurm, "-l naccesspolicy=singlejob", "--exclusive\n", false},
		{pbs, slurm, "-l select=4:ncpus=2:mem=1gb -l place=pack", "--nodes=1\n#SBATCH --ntasks-per-node=4\n#SBATCH --cpus-per-task=2\n#SBATCH --mem=4G\n", false},
		{pbs, slurm, "-l select=64:ncpus=1:mem=1gb", "--ntasks=64\n#SBATCH --mem-per-cpu=1G\n", false},
		{pbs, slurm, "-l select=2:ncpus=10:mpiprocs=4", "--cpus-per-task=2\n#SBATCH --mincpus=10\n", false},
		{pbs, slurm, "-l select=1:ncpus=2:model=bro", "# not converted: #PBS -l select=1:ncpus=2:model=bro\n", true},
		{torque, slurm, "-l nodes=2:ppn=4:ib:big,mem=16gb", "--mem=8G\n#SBATCH --constraint=ib&big\n", false},
		{torque, pbs, "-l nodes=n1:ppn=2+n2:ppn=2", "select=1:ncpus=2:mpiprocs=2:host=n1+1:ncpus=2:mpiprocs=2:host=n2\n", false},
		{torque, slurm, "-l vmem=4gb", "# not converted: #PBS -l vmem=4gb\n", true},
		{slurm, pbs, "-d afterok:12:13_4", "-W depend=afterok:12:13[4]\n", false},
		{pbs, torque, "-W depend=afterok:12[].srv", "-W depend=afterokarray:12[]\n", false},
		{torque, slurm, "-W depend=afterokarray:12[].srv,afterany:7.srv", "--dependency=afterok:12,afterany:7\n", false},
		{slurm, pbs, "-d singleton", "# not converted", true},
		{slurm, pbs, "--export=NONE -H --no-requeue", "#PBS -j oe\n", false},
		{slurm, pbs, "--export=ALL,A=1", "#PBS -V\n#PBS -v A=1\n", false},
		{pbs, slurm, "-v A=1,B -h -r n", "--export=ALL,A=1,B\n#SBATCH --hold\n#SBATCH --no-requeue\n", false},
		{slurm, pbs, "-a 1-4 --no-requeue", "# not converted: #SBATCH --no-requeue\n", true},
		{slurm, pbs, "--mail-type=ALL", "-m abe\n", false},
		{pbs, slurm, "-m ae", "--mail-type=END,FAIL\n", false},
		{slurm, pbs, `-J "my run #3"`, "-N my_run_3\n", false},
		{slurm, pbs, "-J fit -o logs/%x_%a.out -a 1-2", "-o logs/fit_^array_index^.out\n", false},
		{slurm, pbs, "-o logs/%j.out -e logs/%j.err", "-o logs/\n", false},
		{slurm, pbs, "-D /data -o run.log", "-o /data/run.log\n#PBS -V\ncd /data || exit\n", false},
		{pbs, slurm, "-o host:/data/100%.log", "--error=%x.e%j\n#SBATCH --output=/data/100%%.log\n", false},
		{pbs, slurm, "-j eo -e err.log", "#SBATCH --output=err.log\n./run", false},
		{torque, slurm, "-t 1-3 -j oe -o run.log -d /data", "--output=run.log-%a\n#SBATCH --chdir=/data\n", false},
		{pbs, slurm, "-a 203001201230", "--begin=2030-01-20T12:30\n", false},
		{slurm, torque, "-b 16:00", "-a 1600\n", false},
		{pbs, slurm, "-J 1-3 -j oe -o run/logs", "--output=run/logs/%x.o%A.%a\n", false},
		{torque, slurm, "-o ${SAMPLE}.log", "--output=${SAMPLE}.log\n", true},
		{pbs, slurm, "-l select=3", "--nodes=3\n", false},
		{pbs, slurm, "-l select=1:ncpus=12:mpiprocs=24", "--ntasks-per-node=12\n", true},
		{pbs, slurm, "-P proj", "--account=proj\n", false},
		{pbs, torque, "-k oe -W umask=022 -l cput=1:00:00", "#PBS -k oe\n#PBS -W umask=022\n#PBS -l cput=1:00:00\n", false},
		{slurm, pbs, "--comment=hi", "# not converted: #SBATCH --comment=hi\n", false},
		{slurm, pbs, "--time=soon", "# not converted: #SBATCH --time=soon\n", true},
	} {
		r, err := Script([]byte("#!/bin/bash\n"+c.from.Marker()+" "+c.given+"\n./run\n"), c.from, c.to)
		require.NoError(t, err)
		assert.Contains(t, r.Script, c.want, c.given)
		assert.Equal(t, c.differs, r.Differs(), "%s: %v", c.given, r.Notes)
	}
}

func TestAChangedRequestIsNoticed(t *testing.T) {
	const asked = "#!/bin/bash\n#PBS -l select=2:ncpus=4:mpiprocs=4:ngpus=1:mem=8gb -l walltime=60:00 -J 1-9:2%2\n"
	const same = "#!/bin/bash\n#SBATCH -N 2 -n 8 --gres=gpu:1 --mem=8G -t 60 -a 1-9:2%2\n"
	for slip, want := range map[string]string{
		"": "", "-c 2": "cores", "-N 4 --gres=none -G 2 --mem=4G": "nodes", "-n 4 -c 2": "tasks", "--mem=16G": "memory", "-t 61": "time",
		"--gres=gpu:2": "GPUs", "-a 1-9:2": "array", "-a 2-10:2%2": "array",
	} {
		c := &converter{from: directive.PBS, to: directive.Slurm, original: strings.Split(asked, "\n")}
		require.NoError(t, c.readAccepted())
		c.verify(requestOf(c.Submission), same+"#SBATCH "+slip)
		if want == "" {
			assert.Empty(t, c.notes)
		} else {
			assert.Contains(t, c.notes, Note{Message: "the new request differs in its " + want, Differs: true}, slip)
		}
	}
}

type directiveCase struct {
	ID       string
	Script   *string
	Accepted bool
}

func directiveCases(t testing.TB, d directive.Dialect) (cases []directiveCase) {
	lines, err := os.ReadFile("../../../lint/testdata/directives/" + string(d) + ".jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(lines)) {
		var c directiveCase
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		if c.Script != nil && *c.Script != "" {
			cases = append(cases, c)
		}
	}
	return cases
}

func TestSlurmCasesComeBackFromQsub(t *testing.T) {
	for _, via := range dialects[1:] {
		var flagged []string
		for _, c := range directiveCases(t, directive.Slurm) {
			there, err := Script([]byte(*c.Script), directive.Slurm, via)
			require.NoError(t, err, c.ID)
			back, err := Script([]byte(there.Script), via, directive.Slurm)
			require.NoError(t, err, c.ID)
			if via == directive.Torque {
				back.After.Tasks = 0 // ppn does not say how its cores are used
			}
			if !there.Differs() && !back.Differs() {
				assert.Empty(t, there.Before.changesTo(back.After), c.ID)
			} else if c.Accepted {
				flagged = append(flagged, c.ID)
			}
		}
		want := strings.Fields(`value-missing-eats-next shebang-python pbs-only pbs-select pbs-mixed pbs-after-command pbs-ignored bsub-read
			var-in-output mem-zero tasks-over-per-node nodes-range exclusive-oversubscribe partition-list gpu-typed gpu-unknown-type`)
		if via == directive.PBS {
			want = append(want, "qos-over-limit")
		}
		assert.ElementsMatch(t, want, flagged, via)
	}
}

func TestLimitsAndOtherFiles(t *testing.T) {
	for source, want := range map[string]string{
		"#!/bin/bash\n#$ -l h_rt=1:00:00\n./run\n":  "Grid Engine",
		"#!/bin/bash\n./run\n":                      "no #SBATCH or #PBS line",
		strings.Repeat("#PBS -l ncpus=1\n", 70_000): "larger than 1 MiB",
		"":                   "empty",
		"\xff\xfe#\x00!\x00": "UTF-16",
		"#!/bin/bash\n" + strings.Repeat("#SBATCH -c 1\n", 30_000): "directives beyond the first 256 KiB",
	} {
		_, err := Script([]byte(source), "", directive.PBS)
		assert.ErrorContains(t, err, want)
	}
	const both = "#!/bin/bash\n#SBATCH -c 2\n#PBS -l select=1:ncpus=2\n./run\n"
	for _, to := range dialects[:2] {
		r, err := Script([]byte(both), "", to)
		require.NoError(t, err)
		assert.Equal(t, both, r.Script)
	}
	r, err := Script([]byte("\ufeff#!/bin/bash\r\n#PBS -l ncpus=2\r\n./run\r\n"), "", directive.Torque)
	require.NoError(t, err)
	assert.Equal(t, "#!/bin/bash\n#PBS -l nodes=1:ppn=2\n./run\n", r.Script)
}
