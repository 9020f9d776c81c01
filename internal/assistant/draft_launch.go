package assistant

import (
	"fmt"
	"strings"

	"jobcoach/internal/script/directive"
)

// copies says how many of a command a launcher starts.
type copies int

const (
	// once needs no launcher.
	once copies = iota
	onEachNode
	forEachGPU
	forEachCore
	// forEachGroup gives each rank a few cores for its threads.
	forEachGroup
)

// launch is one way to start a program. In its command, CORES stands for the cores of one copy, GPUS for a
// node's GPUs, NODES and ALL_GPUS for the job's, and NODE_RANK for the number of the copy's node.
type launch struct {
	copies  copies
	command string
	// needs is what the user's own code or input must do for it to work.
	needs string
}

const (
	torchrunOnOneNode = "torchrun --standalone --nproc_per_node=GPUS train.py"
	torchrunOnNodes   = `torchrun --nnodes=NODES --nproc_per_node=GPUS --rdzv_backend=c10d --rdzv_endpoint="$MASTER_ADDR:29500" train.py`
	withDeepSpeed     = " --deepspeed ds_config.json"

	needsDDP = "torchrun starts a process for each GPU. In train.py, call init_process_group, take the device from LOCAL_RANK, " +
		"wrap the model in DistributedDataParallel or FSDP, and give the DataLoader a DistributedSampler."
	needsAccelerate = "accelerate starts a process for each GPU. In train.py, pass the model and the data through Accelerator.prepare, or use Trainer."
	needsDeepSpeed  = "There is a process for each GPU. In train.py, call deepspeed.initialize, or give Trainer the file ds_config.json."
	needsLightning  = "There is a process for each GPU. Give your Trainer devices=GPUS, num_nodes=NODES and strategy=\"ddp\", to match the request."
	needsHorovod    = "There is a process for each GPU. In train.py, call hvd.init() and take the device from hvd.local_rank()."
	needsKokkos     = "There is an MPI rank for each GPU, which needs a LAMMPS with the KOKKOS package. With the GPU package, write -sf gpu -pk gpu GPUS instead."
	needsGPUBuild   = "There is an MPI rank for each GPU, so load a build of the program that uses GPUs."
)

// spread is how a program uses several GPUs of one node, and how it uses several nodes. A launch without a command is not possible.
type spread struct {
	gpus, gpuNodes, nodes launch
	// onSlurm replaces the two for GPUs, for a program that reads Slurm's variables.
	onSlurm launch
}

var (
	torchSpread = spread{gpus: launch{once, torchrunOnOneNode, needsDDP}, gpuNodes: launch{onEachNode, torchrunOnNodes, needsDDP}}

	accelerateSpread = spread{
		gpus: launch{once, "accelerate launch --multi_gpu --num_machines=1 --num_processes=GPUS train.py", needsAccelerate},
		gpuNodes: launch{onEachNode, "accelerate launch --multi_gpu --num_machines=NODES --num_processes=ALL_GPUS --machine_rank=NODE_RANK " +
			`--main_process_ip="$MASTER_ADDR" --main_process_port=29500 train.py`, needsAccelerate},
	}

	// With --num_gpus, deepspeed would ignore which GPUs the job was given. Its own way to other nodes is ssh.
	deepSpeedSpread = spread{
		gpus:     launch{once, "deepspeed train.py" + withDeepSpeed, needsDeepSpeed},
		gpuNodes: launch{onEachNode, torchrunOnNodes + withDeepSpeed, needsDeepSpeed},
	}

	lightningSpread = spread{
		gpus: launch{once, torchrunOnOneNode, needsLightning}, gpuNodes: launch{onEachNode, torchrunOnNodes, needsLightning},
		onSlurm: launch{forEachGPU, "python3 train.py", needsLightning},
	}

	horovodSpread = spread{gpus: launch{forEachGPU, "python3 train.py", needsHorovod}, gpuNodes: launch{forEachGPU, "python3 train.py", needsHorovod}}

	jaxSpread = spread{
		gpus:     launch{once, "python3 train.py", "One process sees all the GPUs. In train.py, shard the data over jax.devices(), or only the first will work."},
		gpuNodes: launch{forEachGPU, "python3 train.py", "There is a process for each GPU. Call jax.distributed.initialize() at the start of train.py."},
	}

	tensorFlowSpread = spread{
		gpus: launch{once, "python3 train.py", "One process sees all the GPUs. In train.py, build the model within tf.distribute.MirroredStrategy, or only the first will work."},
		gpuNodes: launch{onEachNode, "python3 train.py", "There is a process on each node. In train.py, use tf.distribute.MultiWorkerMirroredStrategy, " +
			"and tell it the nodes: with SlurmClusterResolver under Slurm, or else in TF_CONFIG."},
	}

	vllmSpread = spread{
		gpus: launch{once, "vllm serve MODEL --tensor-parallel-size GPUS", "The model is split over the GPUs, whose number must divide its attention heads."},
		gpuNodes: launch{onEachNode, `vllm serve MODEL --tensor-parallel-size GPUS --pipeline-parallel-size NODES --nnodes NODES --node-rank NODE_RANK ` +
			`--master-addr "$MASTER_ADDR" $([ NODE_RANK = 0 ] || echo --headless)`, "The first node serves the requests. This needs a vLLM that has --nnodes; an older one needs Ray."},
	}

	gromacsSpread = spread{
		gpus: launch{once, "gmx mdrun -ntmpi GPUS -ntomp CORES_PER_GPU -nb gpu -pme gpu -npme 1 -deffnm md -cpi md.cpt",
			"There is a rank for each GPU, one of them for PME. Only a large system gains from that, so compare its speed with a smaller job's."},
		gpuNodes: launch{forEachGPU, "gmx_mpi mdrun -ntomp CORES -nb gpu -pme gpu -npme 1 -deffnm md -cpi md.cpt", needsGPUBuild},
		nodes:    launch{forEachCore, "gmx_mpi mdrun -ntomp CORES -deffnm md -cpi md.cpt", "On several nodes it needs gmx_mpi, the build with MPI."},
	}

	lammpsOnGPUs = launch{forEachGPU, "lmp -k on g GPUS -sf kk -in input.lammps", needsKokkos}
	lammpsSpread = spread{gpus: lammpsOnGPUs, gpuNodes: lammpsOnGPUs}

	amberOnGPUs = launch{forEachGPU, "pmemd.cuda.MPI -O -i md.in -p system.prmtop -c start.rst", "Amber gains little from more GPUs, so compare its speed with a smaller job's."}
	amberSpread = spread{gpus: amberOnGPUs, gpuNodes: amberOnGPUs}
)

// filled puts the draft's numbers into a command or a sentence.
func (d draft) filled(template string) string {
	rank := "$OMPI_COMM_WORLD_RANK"
	if d.dialect == directive.Slurm {
		rank = "$SLURM_NODEID"
	}
	return strings.NewReplacer(
		"CORES_PER_GPU", fmt.Sprint(max(d.cores/max(d.gpus, 1), 1)), "CORES", d.threads(), "ALL_GPUS", fmt.Sprint(d.nodes*d.gpus),
		"GPUS", fmt.Sprint(d.gpus), "NODES", fmt.Sprint(d.nodes), "NODE_RANK", rank,
	).Replace(template)
}

// threads is shell code for the cores of one copy.
func (d draft) threads() string {
	switch {
	case d.copies == forEachCore:
		return "1"
	case d.dialect == directive.Slurm:
		return "$SLURM_CPUS_PER_TASK"
	case d.dialect == directive.PBS:
		return "$NCPUS"
	case d.ranks == 1:
		return "$PBS_NUM_PPN"
	}
	return fmt.Sprint(d.cores / d.ranks)
}

// launcher returns what stands before the command. The options of mpirun are Open MPI's.
func (d draft) launcher() string {
	switch {
	case d.copies == once:
		return ""
	case d.copies == forEachCore && d.dialect == directive.Slurm:
		return "srun "
	case d.copies == forEachCore:
		return "mpirun "
	case d.dialect == directive.Slurm:
		// In Slurm 22.05 and 23.02, srun does not take this over from the job.
		return `srun --cpus-per-task="$SLURM_CPUS_PER_TASK" `
	case d.dialect == directive.Torque:
		return fmt.Sprintf("mpirun -np %d -npernode %d --bind-to none ", d.nodes*d.ranks, d.ranks)
	}
	return "mpirun --bind-to none "
}
