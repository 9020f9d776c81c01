package assistant

import (
	"slices"
	"strings"

	"jobcoach/internal/script/apps"
	"jobcoach/internal/text"
)

// recipe is how a program is usually started. CORES stands for its threads.
type recipe struct {
	// names are what people call it; the first names the job.
	names           string
	module, command string
	kind            apps.Kind
	// onGPU is the command for a job with one GPU, and hybrid that for ranks with threads, where they differ.
	onGPU, hybrid string
	spread        spread
	needsGPU      bool
}

var recipes = []recipe{
	{names: "gromacs gmx mdrun", module: "gromacs", kind: apps.Threaded, command: "gmx mdrun -nt CORES -deffnm md -cpi md.cpt", onGPU: "gmx mdrun -ntmpi 1 -ntomp CORES -nb gpu -deffnm md -cpi md.cpt", spread: gromacsSpread},
	{names: "gaussian g16 g09", module: "gaussian", kind: apps.Threaded, command: "g16 -p=CORES input.com"},
	{names: "espresso quantum qe pw.x pwscf", module: "quantum-espresso", kind: apps.MPI, command: "pw.x -in scf.in > scf.out"},
	{names: "abinit", module: "abinit", kind: apps.MPI, command: "abinit run.abi > run.log"},
	{names: "amber pmemd sander", module: "amber", kind: apps.MPI, command: "pmemd.MPI -O -i md.in -p system.prmtop -c start.rst", onGPU: "pmemd.cuda -O -i md.in -p system.prmtop -c start.rst", spread: amberSpread},
	{names: "vina autodock", module: "autodock-vina", kind: apps.Threaded, command: "vina --config dock.txt --cpu CORES"},
	{names: "lammps lmp", module: "lammps", kind: apps.MPI, command: "lmp -in input.lammps", onGPU: lammpsOnGPUs.command, hybrid: "lmp -sf omp -in input.lammps", spread: lammpsSpread},
	{names: "vasp", module: "vasp", kind: apps.MPI, command: "vasp_std"},
	{names: "cp2k", module: "cp2k", kind: apps.MPI, command: "cp2k.popt -i run.inp -o run.out", hybrid: "cp2k.psmp -i run.inp -o run.out"},
	{names: "orca", module: "orca", kind: apps.Serial, command: `"$(command -v orca)" run.inp > run.out`},
	{names: "nwchem", module: "nwchem", kind: apps.MPI, command: "nwchem run.nw > run.out"},
	{names: "wrf", module: "wrf", kind: apps.MPI, command: "./wrf.exe"},
	{names: "namd", module: "namd", kind: apps.Threaded, command: "namd3 +pCORES run.conf > run.log"},
	{names: "openfoam", module: "openfoam", kind: apps.MPI, command: "simpleFoam -parallel"},
	{names: "blast blastn blastp", module: "blast", kind: apps.Threaded, command: "blastn -query query.fa -db nt -out hits.txt -num_threads CORES"},
	{names: "bwa", module: "bwa", kind: apps.Threaded, command: "bwa mem -t CORES ref.fa reads.fq > aligned.sam"},
	onGPUs("vllm", "vllm serve MODEL", vllmSpread),
	onGPUs("horovod", "python3 train.py", horovodSpread),
	onGPUs("lightning", "python3 train.py", lightningSpread),
	onGPUs("accelerate huggingface", "python3 train.py", accelerateSpread),
	onGPUs("deepspeed", "deepspeed train.py"+withDeepSpeed, deepSpeedSpread),
	onGPUs("jax flax", "python3 train.py", jaxSpread),
	onGPUs("pytorch torch torchrun ddp fsdp", "python3 train.py", torchSpread),
	onGPUs("tensorflow keras", "python3 train.py", tensorFlowSpread),
	{names: "matlab", module: "matlab", kind: apps.Serial, command: "matlab -batch analysis"},
	{names: "julia", module: "julia", kind: apps.Threaded, command: "julia --threads CORES analysis.jl"},
	{names: "mpi4py", module: "python openmpi", kind: apps.MPI, command: "python3 analysis.py"},
	{names: "python python3", module: "python", kind: apps.Serial, command: "python3 analysis.py"},
	{names: "r rscript", module: "R", kind: apps.Serial, command: "Rscript analysis.R"},
	{names: "mpi openmpi", module: "openmpi", kind: apps.MPI, command: "./my_program"},
	{names: "openmp multithreaded threaded", kind: apps.Threaded, command: "./my_program"},
}

func onGPUs(names, command string, s spread) recipe {
	return recipe{names: names, module: "python", kind: apps.Threaded, command: command, spread: s, needsGPU: true}
}

func (r recipe) name() string { return strings.Fields(r.names)[0] }

var (
	programName    = text.Pattern(`\w+(?:\.x)?`)
	verbAccelerate = text.Pattern(`\b(?:to|i|can) accelerate\b|\baccelerate (?:my|the|it|this|a)\b`)
)

// recipeFor finds a program among some words. It falls back on what the linter knows of a program's threads.
func recipeFor(program string, site []apps.App) (_ recipe, known bool) {
	words := programName().FindAllString(verbAccelerate().ReplaceAllString(strings.ToLower(program), ""), -1)
	for _, r := range recipes {
		if slices.ContainsFunc(strings.Fields(r.names), func(name string) bool { return slices.Contains(words, name) }) {
			return r, true
		}
	}
	for _, app := range slices.Concat(site, apps.BuiltIn()) {
		for _, name := range app.Names {
			first, _, _ := strings.Cut(strings.TrimSuffix(strings.ToLower(name), ".py"), " ")
			takesThreads := app.Kind == apps.Threaded && !app.Quick && len(app.ThreadFlags) > 0
			if takesThreads && slices.Contains(words, first) && !text.InList(first, commonWords) {
				flag := app.ThreadFlags[0]
				if !strings.HasSuffix(flag, "=") {
					flag += " "
				}
				return recipe{names: first, module: first, kind: apps.Threaded, command: name + " " + flag + "CORES ARGUMENTS"}, true
			}
		}
	}
	return recipe{names: "job", kind: apps.Serial, command: "./my_program"}, false
}

func namesProgram(message string) bool {
	_, known := recipeFor(message, nil)
	return known
}

// commonWords are also programs' names.
const commonWords = " make sort parallel populations beast centrifuge chopper skewer snippy sniffles liftoff exonerate mash "
