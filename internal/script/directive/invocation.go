package directive

// Invocation is a command line of sbatch or qsub, taken apart.
type Invocation struct {
	// Script is the file named, or "" where the script comes from Wrap or stdin.
	Script     string
	ScriptArgs []string
	Wrap       string
	HasWrap    bool
	// Program is set where qsub runs a program or a terminal, and reads no script.
	Program bool
	// Command is that program with its arguments.
	Command []string
	// Informational is set where the command prints its help or version and exits.
	Informational bool
	// Understood is false if an option is unknown, so that Script is a guess.
	Understood bool

	options       []Option
	problems      []Problem
	heterogeneous bool
}

// ParseArgs reads a command's arguments.
func ParseArgs(dialect Dialect, args, plugins []string) Invocation {
	if dialect == Slurm {
		return parseSbatchArgs(sbatchOptions().with(plugins), args)
	}
	return parseQsubArgs(dialect, args)
}

// ReadsStdin reports whether the command is sure to take its script from stdin.
func (inv Invocation) ReadsStdin() bool {
	hasOtherSource := inv.HasWrap || inv.Program || inv.Script != ""
	return inv.Understood && !inv.Informational && !hasOtherSource
}
