package directive

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// The options of sbatch from Slurm 22.05 to 26.05, as "long" or "long/short".
const (
	sbatchValued = `account/A acctg-freq array/a batch bb bbf begin/b chdir/D cluster
		cluster-constraint clusters/M comment constraint/C container context core-spec/S
		cores-per-socket cpu-freq cpus-per-gpu cpus-per-task/c deadline delay-boot dependency/d
		distribution/m error/e exclude/x export export-file extra-node-info/B gid gpu-bind gpu-freq
		gpus/G gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint input/i job-name/J
		kill-on-invalid-dep licenses/L mail-type mail-user mcs-label mem mem-bind mem-per-cpu
		mem-per-gpu mincpus network nodefile/F nodelist/w nodes/N ntasks/n ntasks-per-core
		ntasks-per-gpu ntasks-per-node ntasks-per-socket ntasks-per-tres open-mode output/o
		partition/p power prefer priority profile qos/q reservation signal sockets-per-node
		switches tasks-per-node thread-spec threads-per-core time/t time-min tmp uid
		wait-all-nodes wckey wrap`
	sbatchOptionalValue = `exclusive get-user-env nice no-kill/k propagate requeue`
	sbatchFlags         = `contiguous help/h hold/H ignore-pbs no-requeue overcommit/O
		oversubscribe/s parsable quiet/Q reboot spread-job test-only usage use-min-nodes
		verbose/v version/V wait/W`

	// Options added after 22.05 must not make an older abbreviation ambiguous.
	sbatchLaterValued = `autocomplete container-id container-type extra mem-update resources
		segment tres-bind tres-per-task`
	sbatchLaterOptionalValue = `oom-kill-step resv-ports`
	sbatchLaterFlags         = `consolidate-segments external spread-segments stepmgr`

	// Widespread plug-ins add these: Shifter, uenv, EAR and X11 forwarding.
	pluginValued        = `image module volume uenv view`
	pluginOptionalValue = `x11 ear ear-policy ear-cpufreq ear-tag ear-verbose ear-user-db`
	pyxisValued         = `container-env container-image container-mounts container-name container-save
		container-unshare container-workdir`
	pyxisFlags = `container-entrypoint container-entrypoint-log container-mount-home container-readonly
		container-remap-root container-writable no-container-entrypoint no-container-mount-home
		no-container-remap-root`
)

// sbatchVariables maps the environment onto the options that shape a request.
var sbatchVariables = [][2]string{
	{"SBATCH_ACCOUNT", "account"}, {"SBATCH_ARRAY_INX", "array"}, {"SBATCH_CONSTRAINT", "constraint"},
	{"SBATCH_CPUS_PER_GPU", "cpus-per-gpu"}, {"SBATCH_ERROR", "error"}, {"SBATCH_EXCLUSIVE", "exclusive"},
	{"SBATCH_EXPORT", "export"}, {"SBATCH_GPUS", "gpus"}, {"SBATCH_GPUS_PER_NODE", "gpus-per-node"},
	{"SBATCH_GPUS_PER_SOCKET", "gpus-per-socket"}, {"SBATCH_GPUS_PER_TASK", "gpus-per-task"},
	{"SBATCH_GRES", "gres"}, {"SBATCH_IGNORE_PBS", "ignore-pbs"}, {"SBATCH_INPUT", "input"},
	{"SBATCH_JOB_NAME", "job-name"}, {"SBATCH_MEM_PER_CPU", "mem-per-cpu"},
	{"SBATCH_MEM_PER_GPU", "mem-per-gpu"}, {"SBATCH_MEM_PER_NODE", "mem"}, {"SBATCH_OUTPUT", "output"},
	{"SBATCH_OVERCOMMIT", "overcommit"}, {"SBATCH_PARTITION", "partition"}, {"SBATCH_QOS", "qos"},
	{"SBATCH_RESERVATION", "reservation"}, {"SBATCH_THREADS_PER_CORE", "threads-per-core"},
	{"SBATCH_TIMELIMIT", "time"}, {"SBATCH_TRES_PER_TASK", "tres-per-task"}, {"SLURM_CLUSTERS", "clusters"},
	{"SBATCH_CLUSTERS", "clusters"},
}

var sbatchOptions = sync.OnceValue(func() *optionTable {
	t := newOptionTable("sbatch")
	t.add(sbatchValued, needsValue, false)
	t.add(sbatchOptionalValue, mayHaveValue, false)
	t.add(sbatchFlags, noValue, false)
	t.add(sbatchLaterValued, needsValue, true)
	t.add(sbatchLaterOptionalValue, mayHaveValue, true)
	t.add(pluginValued, needsValue, true)
	t.add(pluginOptionalValue, mayHaveValue, true)
	t.add(pyxisValued, needsValue, true)
	t.add(pyxisFlags, noValue, true)
	t.add(sbatchLaterFlags, noValue, true)
	t.long["tasks-per-node"] = t.long["ntasks-per-node"]
	t.names = slices.Sorted(maps.Keys(t.long))
	return t
})

type arity int

const (
	noValue arity = iota
	needsValue
	mayHaveValue
)

type optionSpec struct {
	name  string
	arity arity
	later bool
}

// optionTable is the options of one command.
type optionTable struct {
	command string
	long    map[string]optionSpec
	short   map[byte]optionSpec
	names   []string
}

func newOptionTable(command string) *optionTable {
	return &optionTable{command: command, long: map[string]optionSpec{}, short: map[byte]optionSpec{}}
}

func (t *optionTable) add(list string, a arity, later bool) {
	for entry := range strings.FieldsSeq(list) {
		name, letter, hasLetter := strings.Cut(entry, "/")
		t.long[name] = optionSpec{name, a, later}
		if hasLetter {
			t.short[letter[0]] = t.long[name]
		}
	}
}

// with adds a site's plug-in options. One that ends in = takes a value.
func (t *optionTable) with(plugins []string) *optionTable {
	if len(plugins) == 0 {
		return t
	}
	wider := *t
	wider.long = maps.Clone(t.long)
	for _, plugin := range plugins {
		name, valued := strings.CutSuffix(strings.TrimLeft(plugin, "-"), "=")
		wider.long[name] = (optionSpec{name, mayHaveValue, true})
		if valued {
			wider.long[name] = optionSpec{name, needsValue, true}
		}
	}
	wider.names = slices.Sorted(maps.Keys(wider.long))
	return &wider
}

// match returns the long options that a name or an abbreviation can mean.
func (t *optionTable) match(written string) []string {
	if _, exact := t.long[written]; exact {
		return []string{written}
	}
	var old, later []string
	for _, name := range t.names {
		switch {
		case !strings.HasPrefix(name, written):
		case t.long[name].later:
			later = append(later, name)
		default:
			old = append(old, name)
		}
	}
	if len(old) > 0 {
		return old
	}
	return later
}
