package hook

import (
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/submit/wrapper"
)

// unlikeSbatch begins the options that sbatch has too, but reads in another way.
var unlikeSbatch = strings.Fields("-e --error -i --input -o --output -W --wait -a -H -k --export")

var shells = strings.Fields("sh bash dash ksh zsh csh tcsh fish")

// fromAllocation turns a call of salloc or srun into the sbatch that asks for the same.
// The last commandWords of its arguments are the command.
func fromAllocation(client string, args []string, commandWords int) wrapper.Submission {
	isStep := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--jobid") })
	isHeterogeneous := slices.Contains(args, ":")
	if isStep || isHeterogeneous || commandWords > len(args) {
		return wrapper.Submission{}
	}
	options, command := args[:len(args)-commandWords], args[len(args)-commandWords:]
	// Slurm 22.05 does not show a filter the command of salloc, whose options are nearly sbatch's.
	if invocation := directive.ParseArgs(directive.Slurm, args, nil); len(command) == 0 && invocation.Script != "" {
		options = args[:len(args)-len(invocation.ScriptArgs)-1]
		if invocation.Understood {
			command = args[len(options):]
		}
	}
	switch {
	case len(command) == 0, slices.Contains(options, "--multi-prog"):
		command = nil
	case slices.Contains(shells, path.Base(command[0])) && !slices.ContainsFunc(command[1:], isOperand):
		command = nil
	case client == "srun":
		command = append([]string{"srun"}, args...)
	}
	return wrapper.FromCommand(client, sharedWithSbatch(options), command)
}

func isOperand(word string) bool { return !strings.HasPrefix(word, "-") }

// sharedWithSbatch takes options that their command has accepted, so a word without a dash is a value.
func sharedWithSbatch(options []string) (shared []string) {
	for len(options) > 0 {
		option := options[:1]
		if len(options) > 1 && isOperand(options[1]) {
			option = options[:2]
		}
		options = options[len(option):]
		invocation := directive.ParseArgs(directive.Slurm, option, nil)
		isUnlike := slices.ContainsFunc(unlikeSbatch, func(start string) bool { return strings.HasPrefix(option[0], start) })
		if invocation.ReadsStdin() && !isUnlike && option[0] != "--" {
			shared = append(shared, option...)
		}
	}
	return shared
}
