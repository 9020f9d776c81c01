package assistant

import (
	"fmt"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
)

func (d draft) script() string {
	lines := d.slurmHeader()
	if d.dialect != directive.Slurm {
		lines = d.pbsHeader()
	}
	modules := d.module
	if d.copies != once && d.kind != apps.MPI && d.needsGPU && d.dialect != directive.Slurm {
		modules += " openmpi"
	}
	if modules != "" {
		lines = append(lines, "module load "+modules)
	}
	lines = append(lines, d.exports()...)
	command := d.filled(d.command)
	switch index := "$" + script.IndexVariables[d.dialect]; {
	case d.arrayTasks == 0:
	case d.takesIndex():
		command += ` "` + index + `"`
	default:
		lines = append(lines, `cd "task_`+index+`" || exit`)
	}
	// Only a shell on each node knows that node's number.
	if strings.Contains(d.command, "NODE_RANK") {
		command = "bash -c '" + command + "'"
		if d.dialect != directive.Slurm {
			command = "-x MASTER_ADDR " + command
		}
	}
	return "#!/bin/bash\n" + strings.Join(lines, "\n") + "\n" + d.launcher() + command + "\n"
}

func (d draft) exports() (lines []string) {
	startsOnePerGPU := d.gpus > 1 && d.copies != forEachGPU && d.spread.gpus.command != "" && !strings.HasPrefix(d.command, "python")
	switch {
	case d.copies == forEachCore || d.cores == d.ranks || strings.Contains(d.command, "CORES_PER_GPU") && d.dialect != directive.PBS:
	case startsOnePerGPU:
		lines = append(lines, d.filled("export OMP_NUM_THREADS=CORES_PER_GPU"))
	case !strings.Contains(d.command, "CORES"):
		lines = append(lines, d.filled("export OMP_NUM_THREADS=CORES"))
	}
	if strings.Contains(d.command, "MASTER_ADDR") {
		lines = append(lines, `export MASTER_ADDR="$(hostname)"`)
	}
	return lines
}

func (d draft) clock() string {
	return fmt.Sprintf("%02d:%02d:00", int(d.limit)/3600, int(d.limit)%3600/60)
}

func (d draft) slurmHeader() []string {
	options := []string{"--job-name=" + d.name()}
	if d.copies != once {
		options = append(options, fmt.Sprint("--nodes=", d.nodes), fmt.Sprint("--ntasks-per-node=", d.ranks))
	}
	if d.copies != forEachCore {
		options = append(options, fmt.Sprint("--cpus-per-task=", d.cores/d.ranks))
	}
	options = append(options, "--mem="+d.dialect.Size(d.memory), "--time="+d.clock())
	if d.gpus > 0 {
		options = append(options, fmt.Sprint("--gres=gpu:", d.gpus))
	}
	if d.arrayTasks > 0 {
		options = append(options, fmt.Sprint("--array=1-", d.arrayTasks))
	}
	if d.queue != "" {
		options = append(options, "--partition="+d.queue)
	}
	return append(prefixed("#SBATCH ", options), "")
}

func (d draft) pbsHeader() []string {
	layout := fmt.Sprintf("-l select=%d:ncpus=%d", d.nodes, d.cores)
	gpus := ":ngpus="
	memory := ":mem=" + d.dialect.Size(d.memory)
	switch {
	case d.dialect == directive.Torque:
		layout = fmt.Sprintf("-l nodes=%d:ppn=%d", d.nodes, d.cores)
		gpus = ":gpus="
		memory = ",mem=" + d.dialect.Size(d.memory*job.Bytes(d.nodes))
	case d.copies == forEachCore:
		layout += fmt.Sprint(":mpiprocs=", d.ranks)
	case d.copies != once:
		layout += fmt.Sprintf(":mpiprocs=%d:ompthreads=%d", d.ranks, d.cores/d.ranks)
	}
	if d.gpus > 0 {
		layout += fmt.Sprint(gpus, d.gpus)
	}
	options := []string{"-N " + d.name(), layout + memory, "-l walltime=" + d.clock()}
	// Chunks that shared a host would each take its first GPUs.
	if d.dialect == directive.PBS && d.nodes > 1 {
		options = append(options, "-l place=scatter")
	}
	if d.arrayTasks > 0 {
		options = append(options, fmt.Sprint(map[directive.Dialect]string{directive.PBS: "-J", directive.Torque: "-t"}[d.dialect], " 1-", d.arrayTasks))
	}
	if d.queue != "" {
		options = append(options, "-q "+d.queue)
	}
	return append(prefixed("#PBS ", options), "", `cd "$PBS_O_WORKDIR"`)
}

func prefixed(prefix string, lines []string) []string {
	for i := range lines {
		lines[i] = prefix + lines[i]
	}
	return lines
}
