package convert

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/testutil/property"
)

// header writes one request as each scheduler's users would.
func header(d directive.Dialect, nodes, ranks, threads, gpus, gib, minutes int) string {
	clock := fmt.Sprintf("%d:%02d:00", minutes/60, minutes%60)
	switch d {
	case directive.PBS:
		return fmt.Sprintf("#PBS -l select=%d:ncpus=%d:mpiprocs=%d:ngpus=%d:mem=%dgb\n#PBS -l place=scatter,walltime=%s\n", nodes, ranks*threads, ranks, gpus, gib, clock)
	case directive.Torque:
		return fmt.Sprintf("#PBS -l nodes=%d:ppn=%d:gpus=%d\n#PBS -l mem=%dgb,walltime=%s\n", nodes, ranks*threads, gpus, nodes*gib, clock)
	}
	return fmt.Sprintf("#SBATCH -N %d --ntasks-per-node=%d -c %d\n#SBATCH --gres=gpu:%d --mem=%dG -t %d\n", nodes, ranks, threads, gpus, gib, minutes)
}

func TestEveryPathKeepsTheRequestAndTheBody(t *testing.T) {
	line := rapid.SampledFrom([]string{
		"# $PBS_JOBID, $SLURM_JOB_ID, srun and qsub  ", "", "\t./solve  'a  b' # caf\xe9 $PBS_NP", "x=$((1 + 2))", "cat <<E\n  text\nE", "./a \\\n  -b",
	})
	property.Check(t, func(t *rapid.T) {
		draw := func(name string, least, most int) int { return rapid.IntRange(least, most).Draw(t, name) }
		nodes, ranks, threads := draw("nodes", 1, 300), draw("ranks", 1, 16), draw("threads", 1, 8)
		gpus, gib, minutes := draw("gpus", 0, 8), draw("gib", 1, 2000), draw("minutes", 1, 50_000)
		body := "./first\n" + strings.Join(rapid.SliceOfN(line, 0, 6).Draw(t, "body"), "\n") + "\n"
		path := rapid.Permutation(dialects).Draw(t, "path")
		source := "#!/bin/bash\n" + header(path[0], nodes, ranks, threads, gpus, gib, minutes) + body
		for i, from := range path {
			r, err := Script([]byte(source), from, path[(i+1)%len(path)])
			require.NoError(t, err)
			require.False(t, r.Differs(), shown(r))
			r.After.Tasks = 0
			require.Equal(t, Request{
				Cores: nodes * ranks * threads, Nodes: nodes, GPUs: nodes * gpus, MemBytes: int64(nodes*gib) << 30, TimeSeconds: int64(60 * minutes),
			}, r.After, r.Script)
			require.True(t, strings.HasSuffix(r.Script, body), r.Script)
			source = r.Script
		}
	})
}

func FuzzScript(f *testing.F) {
	for i, d := range dialects[:2] {
		for _, c := range directiveCases(f, d) {
			f.Add(*c.Script+"srun -n2 ./a $SLURM_NTASKS\nmpirun -np $(wc -l < $PBS_NODEFILE) ./a\n", uint8(i), uint8(i+1))
		}
	}
	f.Fuzz(func(t *testing.T, source string, from, to uint8) {
		r, err := Script([]byte(source), dialects[from%3], dialects[to%3])
		if err != nil || r.Differs() || r.From == r.To {
			return
		}
		require.Empty(t, r.Before.changesTo(RequestOf(r.Script, r.To)))
		for _, n := range r.Notes {
			require.NotContains(t, n.Message, "\x1b")
		}
	})
}
