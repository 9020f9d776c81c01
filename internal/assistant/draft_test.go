package assistant

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/config"
	"jobcoach/internal/script/convert"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
)

// firstCode returns the script in an answer.
func firstCode(t *testing.T, answer string) string {
	for _, block := range Blocks(answer) {
		if block.IsCode {
			return block.Text + "\n"
		}
	}
	require.Fail(t, "no script", answer)
	return ""
}

func TestDraftsForSeveralGPUsAndNodesAskForWhatWasNamed(t *testing.T) {
	a, d := newAssistant(t, config.LLM{}), newService(t)
	d.Site = func() *site.Site { return &site.Site{Limits: site.Limits{SlurmVersion: "22.05.8"}} }
	type shape struct{ nodes, gpus int }
	shapes := map[string][]shape{"hybrid mpi": {{1, 0}, {3, 0}}, "hybrid lammps": {{2, 0}}, "hybrid cp2k": {{2, 0}}, "mpi4py": {{2, 0}}}
	for _, name := range []string{"pytorch", "accelerate", "deepspeed", "lightning", "horovod", "jax", "tensorflow", "vllm", "gromacs", "lammps", "amber", "vasp"} {
		shapes[name] = []shape{{1, 1}, {1, 4}, {2, 1}, {3, 4}}
	}
	shapes["gromacs"] = append(shapes["gromacs"], shape{2, 0})
	for _, d.Scheduler = range []directive.Dialect{directive.Slurm, directive.PBS, directive.Torque} {
		for program, all := range shapes {
			for _, s := range all {
				arguments := fmt.Appendf(nil, `{"program":%q,"nodes":%d,"gpus":%d,"minutes":90}`, program, s.nodes, s.gpus)
				out, err := a.Call(t.Context(), d.For(alice), router.DraftTool, arguments)
				require.NoError(t, err)
				assert.Contains(t, out.Text, "The linter finds nothing wrong", "%s", arguments)
				read := convert.RequestOf(firstCode(t, out.Text), d.Scheduler)
				assert.Equal(t, []int{s.nodes, s.nodes * s.gpus, 5400}, []int{read.Nodes, read.GPUs, int(read.TimeSeconds)}, out.Text)
			}
		}
	}
}

func TestADraftHasTheRightLauncher(t *testing.T) {
	a, v := newAssistant(t, config.LLM{}), newService(t).For(alice)
	for asked, want := range map[string]string{
		"to train my PyTorch model on 4 GPUs with DDP, about 12 hours":        `(?s)--time=12:00:00\n#SBATCH --gres=gpu:4\n.*\ntorchrun --standalone --nproc_per_node=4 train.py`,
		"for pytorch with one gpu":                                            `\npython3 train.py`,
		"for pytorch on 8 gpus":                                               `(?s)--nodes=2\n#SBATCH --ntasks-per-node=1\n.*gpu:4\n.*\nsrun \S+ torchrun --nnodes=2 --nproc_per_node=4 `,
		"for pytorch with 4 gpus across 2 nodes":                              `--nnodes=2 --nproc_per_node=2 `,
		"for pytorch on 2 nodes with 4 gpus each":                             `--nnodes=2 --nproc_per_node=4 `,
		"for pytorch on 7 gpus":                                               `8 GPUs.* more than you named`,
		"to accelerate my pytorch model with 2 gpus":                          `torchrun`,
		"for accelerate on 2 nodes with 4 gpus each":                          `bash -c 'accelerate launch .*--num_processes=8 --machine_rank=\$SLURM_NODEID `,
		"for pytorch lightning on 4 gpus":                                     `(?s)--ntasks-per-node=4\n.*\nsrun \S+ python3 train.py.*devices=4, num_nodes=1`,
		"for deepspeed on 4 gpus":                                             `\ndeepspeed train.py`,
		"for vllm on 4 gpus":                                                  `--tensor-parallel-size 4\n`,
		"for gromacs on 4 gpus":                                               `gmx mdrun -ntmpi 4 -ntomp 4 `,
		"for gromacs on 128 cores":                                            `(?s)--nodes=4\n#SBATCH --ntasks-per-node=32\n.*\nsrun gmx_mpi `,
		"for lammps on 2 gpus":                                                `(?s)--ntasks-per-node=2\n.*lmp -k on g 2 -sf kk`,
		"for lammps on 2 nodes with 32 cores per node":                        `--nodes=2\n#SBATCH --ntasks-per-node=32\n`,
		"for hybrid mpi with 16 ranks and 8 threads each":                     `(?s)--nodes=4\n#SBATCH --ntasks-per-node=4\n#SBATCH --cpus-per-task=8\n.*OMP_NUM_THREADS=\$SLURM_CPUS_PER_TASK`,
		"for mpi and openmp on 2 nodes, 4 ranks per node, 8 threads per rank": `--nodes=2\n#SBATCH --ntasks-per-node=4\n#SBATCH --cpus-per-task=8\n`,
		"for python with 4 gpus":                                              `(?s)--cpus-per-task=4\n.*It starts one process`,
		"for lammps with a gpu":                                               `(?s)\nlmp -k on g 1 .*KOKKOS`,
		"for bwa on 2 nodes":                                                  `It asks for one node only`,
	} {
		assert.Regexp(t, want, ask(t, a, v, "write me a script "+asked).Text, asked)
	}
}
