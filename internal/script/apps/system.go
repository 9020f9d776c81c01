package apps

import "strings"

// plainThreadFlags mean a number of threads whichever program takes them.
var plainThreadFlags = strings.Fields(`--threads --nthreads --num-threads --num_threads --n_threads --n-threads
	-threads -nthreads -num_threads --cpus --ncpus --num-cpus --num_cpus --cores --ncores --num-cores --num_cores
	--thread --cpu --ncpu --n_cpus --n-cpus --n_cores --n-cores --nprocs --nproc --n_jobs --n-jobs --njobs
	--numThreads --nThreads -nThreads --thread-num --max-threads --max_threads --num-cpu --num_cpu --n_cpu --CPU -cpu -cpus -ncpus -ncores`)

// system returns the shell's own commands, the basic tools and the interpreters.
func system() []App {
	return []App{
		{Kind: Chore, Names: strings.Fields(`: [ alias basename bc break cd chgrp chmod chown clear conda continue date deactivate
			df dirname disown du echo exit expr false free getconf getopts groups hash hostname id jobs kill ldd let ln logout ls lscpu
			mail mailx mamba mapfile micromamba mkdir mkfifo mktemp ml module mv nproc nvidia-smi popd printenv printf ps pushd pwd
			qdel qstat qsub read readarray readlink realpath return rm rmdir sacct sbatch scancel scontrol seff seq set shift
			shopt sinfo sleep squeue sstat stat sync test touch trap true type ulimit umask uname unlink unset uptime uuidgen
			wait which whoami`)},
		{Kind: Filter, Names: strings.Fields(`cat comm cmp column cp curl cut diff egrep fgrep fold grep head join less more nl
			paste rename rev rsync scp shuf split tac tail tee tr uniq wc wget zgrep`)},
		{Kind: Serial, Names: strings.Fields(`awk gawk mawk sed dd yes gzip gunzip zcat bzip2 bunzip2 bzcat zip unzip
			md5sum sha1sum sha256sum sha512sum cksum`)},
		{
			Kind: Interpreter, Names: strings.Fields(`python python2* python3* pypy* ipython papermill Rscript R julia matlab octave perl ruby node java
				math MathKernel wolfram wolframscript stata stata-se stata-mp sas idl ncl root`),
			ThreadFlags: plainThreadFlags, OpenMP: true, GPU: MayUseGPU,
		},
		{Kind: Threaded, Quick: true, GPU: MayUseGPU, Names: strings.Fields("pip pip3 virtualenv")},
		{Kind: Opaque, Names: []string{"make"}, ThreadFlags: []string{"-j", "--jobs"}, GPU: MayUseGPU},
		{Kind: Opaque, Names: []string{"xargs"}, ThreadFlags: []string{"-P", "--max-procs"}, GPU: MayUseGPU},
		{Kind: Opaque, GPU: MayUseGPU, Names: strings.Fields(`bash sh csh tcsh zsh ksh source . eval ssh pdsh pbsdsh pbs_tmrsh
			find command setsid apptainer singularity nextflow cromwell`)},
		{
			Kind: Opaque, Names: []string{"parallel"}, ThreadFlags: []string{"-j", "--jobs"}, GPU: MayUseGPU,
			OpenFlags: strings.Fields("-S --ssh --slf srun ssh mpirun mpiexec sbatch qsub wget curl prefetch rsync"),
		},
		{
			Kind: Opaque, Names: []string{"snakemake"}, ThreadFlags: []string{"--cores", "-c"}, GPU: MayUseGPU,
			OpenFlags: strings.Fields("--profile --workflow-profile --executor -e --cluster --slurm --drmaa --unlock -n --dry"),
		},
		{Kind: SelfLaunching, GPU: NeedsGPU, Names: []string{"vllm serve"}},
		{Kind: SelfLaunching, GPU: MayUseGPU, Names: strings.Fields("torchrun accelerate deepspeed horovodrun ray dask dask-mpi spark-submit")},
	}
}
