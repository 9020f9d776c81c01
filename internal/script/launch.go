package script

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

// Launch is how a launcher such as srun starts a program.
type Launch struct {
	Name string
	// Args are the launcher's own.
	Args []shell.Word
	// Ranks and CoresPerRank have no By where the launcher is left to choose.
	Ranks, CoresPerRank Count
	// Placed says that options we do not model decide where ranks go.
	Placed bool
}

// wrapper is a command that runs another one, given after its own options.
type wrapper struct {
	// valued lists the options that take the next word, and twoValued those
	// that take two.
	valued, twoValued string
	// subcommands, if any, lists the words of which one must come first.
	subcommands string
	// operands counts the words between the options and the command.
	operands int

	// encloses says that the command sees other files and programs than we do, as in a container.
	encloses                     bool
	launcher                     bool
	rankFlags, coreFlags, placed string
}

var (
	mpirun = wrapper{
		launcher: true, rankFlags: "-np --np -n --n -c",
		placed: "-N -npernode --npernode -ppn --ppn -perhost --map-by -map-by -pernode --pernode -npersocket " +
			"-H -host --host -hosts -d --depth --oversubscribe -oversubscribe :",
		valued: "-np --np -n --n -c -N -npernode --npernode -ppn --ppn -perhost -npersocket -hostfile --hostfile " +
			"-machinefile --machinefile -f -H -host --host -hosts --map-by -map-by --bind-to -bind-to --rank-by " +
			"-x -wdir --wdir -d --depth --cpu-bind --env -bootstrap -launcher --prefix -envlist -genvlist",
		twoValued: "--mca -mca --gmca -genv -env",
	}
	container = wrapper{
		subcommands: "exec", operands: 1, encloses: true,
		valued: "-B --bind -H --home --pwd --cwd -W --workdir -o --overlay -S --scratch --env --env-file --mount",
	}
	conda = wrapper{subcommands: "run", encloses: true, valued: "-n --name -p --prefix --cwd -r --root-prefix"}
	// runner is a manager of projects, which runs a command in the project's environment.
	runner = wrapper{
		subcommands: "run", encloses: true,
		valued: "--with --with-requirements --with-editable --project --python -p --extra --group --only-group --no-group --package " +
			"--env-file --directory --index --cache-dir -e --environment --manifest-path -C -P --venv",
	}

	wrappers = map[string]wrapper{
		"srun": {
			launcher: true, rankFlags: "-n --ntasks", coreFlags: "-c --cpus-per-task",
			placed: "-N --nodes --ntasks-per-node --tasks-per-node --multi-prog --het-group --jobid -O --overcommit :",
			valued: "-n --ntasks -c --cpus-per-task -N --nodes --ntasks-per-node --tasks-per-node -A --account " +
				"-C --constraint -D --chdir -e --error -G --gpus -i --input -J --job-name -m --distribution " +
				"-o --output -p --partition -q --qos -r --relative -t --time -w --nodelist -W --wait -x --exclude " +
				"--cpu-bind --cpu_bind --export --gpu-bind --gpus-per-node --gpus-per-task --gres --hint --jobid " +
				"--mem --mem-per-cpu --mpi --threads-per-core --cpus-per-gpu --container-image --container-mounts " +
				"--container-workdir --container-name --environment --uenv",
		},
		"mpirun": mpirun, "mpiexec": mpirun, "mpiexec.hydra": mpirun, "orterun": mpirun,
		"mpirun.openmpi": mpirun, "mpiexec_mpt": mpirun, "mpirun_rsh": mpirun, "prun": mpirun,
		"aprun": {launcher: true, rankFlags: "-n", coreFlags: "-d", placed: "-N -S -j :", valued: "-n -d -N -S -j -cc -e"},
		"ibrun": {launcher: true, rankFlags: "-n -np", valued: "-n -np -o"},

		"env": {valued: "-u --unset -C --chdir"}, "time": {valued: "-f --format -o --output"},
		"timeout": {valued: "-s --signal -k --kill-after", operands: 1},
		"nice":    {valued: "-n --adjustment"}, "ionice": {valued: "-c -n"}, "stdbuf": {valued: "-i -o -e"},
		"nohup": {}, "exec": {valued: "-a"}, "taskset": {operands: 1}, "numactl": {valued: "-C -N -m -i -p"},
		"apptainer": container, "singularity": container,
		"shifter": {encloses: true}, "ch-run": {operands: 1, encloses: true, valued: "-b --bind -c --cd"},
		"conda": conda, "mamba": conda, "micromamba": conda,
		"uv": runner, "pixi": runner, "poetry": runner, "pdm": runner, "pipenv": runner, "hatch": runner, "rye": runner,
	}
)

// command is a call with its wrappers removed.
type command struct {
	args     []shell.Word
	launch   *Launch
	openMP   *shell.Word
	enclosed bool
	// container is nil outside one.
	container *Container
}

func unwrap(call shell.Call) command {
	c := command{args: call.Args}
	if threads, ok := call.Env[OpenMPVariable]; ok {
		c.openMP = &threads
	}
	for len(c.args) > 0 {
		name := c.args[0].Base()
		w, ok := wrappers[name]
		if !ok {
			break
		}
		c.container = cmp.Or(containerOf(c.args), c.container)
		own, rest, ok := w.split(c.args[1:])
		if !ok && c.container != nil {
			own, rest, ok = commandAfterRun(c.args[1:])
		}
		if !ok {
			break
		}
		if name == "uv" && HasArg(own, "-m", "--module") {
			python := c.args[0]
			python.Text = "python"
			rest = slices.Concat([]shell.Word{python, {Text: "-m"}}, rest)
		}
		c.args = rest
		c.enclosed = c.enclosed || w.encloses
		c.takeThreadsFrom(own)
		if w.launcher {
			c.launch = w.launch(name, own, rest)
			_, contained := Flag(own, "--container", "--container-image", "--container-name", "--environment", "--uenv")
			c.enclosed = c.enclosed || contained
			if cores, ok := call.Env[SrunCoresVariable]; ok && name == "srun" && c.launch.CoresPerRank.By == "" {
				c.launch.CoresPerRank = CountOf(SrunCoresVariable, cores)
			}
		}
	}
	return c
}

// Unwrap returns the command that a call runs, without srun, time and the like.
func Unwrap(call shell.Call) []shell.Word { return unwrap(call).args }

// split divides a wrapper's arguments into its own and the command's.
func (w wrapper) split(args []shell.Word) (own, rest []shell.Word, ok bool) {
	i := 0
	if w.subcommands != "" {
		for i < len(args) && listed("-q --quiet -s --silent -v --verbose -d --debug", args[i].Text) {
			i++
		}
		if i == len(args) || !listed(w.subcommands, args[i].Text) {
			return nil, nil, false
		}
		i++
	}
	for ; i < len(args); i++ {
		arg := args[i].Text
		switch {
		case listed(w.twoValued, arg):
			i += 2
		case listed(w.valued, arg):
			i++
		case !strings.HasPrefix(arg, "-") && !isAssignment(arg):
			i = min(i+w.operands, len(args))
			return args[:i], args[i:], true
		}
	}
	return args, nil, true
}

func isAssignment(arg string) bool {
	name, _, found := strings.Cut(arg, "=")
	return found && !strings.ContainsAny(name, "/"+shell.Unknown)
}

func (w wrapper) launch(name string, own, rest []shell.Word) *Launch {
	l := &Launch{Name: name, Args: own}
	l.Ranks, _ = Flag(own, strings.Fields(w.rankFlags)...)
	l.CoresPerRank, _ = Flag(own, strings.Fields(w.coreFlags)...)
	_, l.Placed = Flag(own, strings.Fields(w.placed)...)
	// An unknown first word may be more options; a colon starts a second program.
	l.Placed = l.Placed || len(rest) == 0 || rest[0].Base() == "" ||
		slices.ContainsFunc(rest, func(arg shell.Word) bool { return arg.Text == ":" })
	return l
}

// takeThreadsFrom notices a wrapper that sets the thread count, as env can.
func (c *command) takeThreadsFrom(own []shell.Word) {
	for _, arg := range own {
		if strings.HasPrefix(arg.Text, OpenMPVariable+"=") {
			c.openMP = new(arg.From(len(OpenMPVariable) + 1))
		} else if strings.Contains(arg.Text, OpenMPVariable) {
			c.openMP = &shell.Word{Text: shell.Unknown}
		}
	}
}

// listed reports whether word is in a list with blanks between.
func listed(list, word string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}
