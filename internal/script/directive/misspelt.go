package directive

import (
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// commonWrongNames are wrong names that are far from the right ones, or nearer to others.
var commonWrongNames = map[string]string{
	"memory": "mem", "walltime": "time", "queue": "partition", "name": "job-name", "tasks": "ntasks",
	"email": "mail-user", "workdir": "chdir", "ncpus": "cpus-per-task", "cpus": "cpus-per-task",
	"cpu": "cpus-per-task", "cores": "cpus-per-task", "gpu": "gpus", "node": "nodes",
	"cores-per-task": "cpus-per-task", "ntasks-per-cpu": "ntasks-per-core", "mem-per-node": "mem", "mem-per-core": "mem-per-cpu",
	"memory-per-cpu": "mem-per-cpu", "time-limit": "time", "timelimit": "time", "num-nodes": "nodes", "num-tasks": "ntasks", "ngpus": "gpus",
	"include": "nodelist", "time-max": "time", "pmem": "mem-per-cpu", "vmem": "mem",
}

// srunOptions are those that srun has and sbatch lacks, other than its switches for output.
const srunOptions = `accel-bind bcast compress cpu-bind epilog exact het-group kill-on-bad-exit label mpi multi-prog overlap
	preserve-env prolog pty relative task-epilog task-prolog unbuffered`

// fixWithoutRenaming is for a wrong option that no other can stand in for, since each means something else.
func fixWithoutRenaming(written string) string {
	written = strings.ToLower(strings.ReplaceAll(written, "_", "-"))
	switch written {
	case "cpus-per-node", "cpu-per-node", "ncpus-per-node", "cores-per-node", "ppn":
		return "ask for threads with --cpus-per-task, or for MPI ranks with --ntasks-per-node"
	case "cpus-per-socket":
		return "ask for cores with --cpus-per-task"
	case "mem-per-task":
		return "ask for memory with --mem, which is for each node, or with --mem-per-cpu"
	}
	if slices.Contains(strings.Fields(srunOptions), written) {
		return "remove it here, and write srun --" + written + ": it is an option of srun"
	}
	return ""
}

// meantOption guesses the long option that was meant. Only a typo is
// certain, not a word that has a meaning of its own.
func meantOption(written string, names []string) (meant string, found, certain bool) {
	written = strings.ToLower(strings.ReplaceAll(written, "_", "-"))
	if meant, ok := commonWrongNames[written]; ok {
		return meant, true, written == "memory"
	}
	if meant, found = text.Nearest(written, names); !found {
		return "", false, false
	}
	// Words are compared without their plural, and tasks is short for ntasks.
	stems := func(name string) (words []string) {
		for word := range strings.SplitSeq(name, "-") {
			words = append(words, strings.TrimSuffix(strings.Replace(word, "ntask", "task", 1), "s"))
		}
		return words
	}
	if strings.ReplaceAll(written, "-", "") == strings.ReplaceAll(meant, "-", "") {
		return meant, true, true
	}
	vocabulary := stems(strings.Join(names, "-") + "-max-ncpu-ngpu")
	inMeant := stems(meant)
	for i, word := range stems(written) {
		if slices.Contains(vocabulary, word) && (i >= len(inMeant) || inMeant[i] != word) {
			return meant, true, false
		}
	}
	return meant, true, true
}
