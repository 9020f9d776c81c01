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
	"cpus-per-node": "cpus-per-task", "cpu-per-node": "cpus-per-task", "ncpus-per-node": "cpus-per-task", "cores-per-task": "cpus-per-task",
	"cpus-per-socket": "cores-per-socket", "ntasks-per-cpu": "ntasks-per-core",
	"include": "nodelist", "time-max": "time", "pmem": "mem-per-cpu", "vmem": "mem",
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
