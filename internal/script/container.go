package script

import (
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

// Container is an Apptainer or Singularity container that a program runs in.
type Container struct {
	// Command is the word exec or run.
	Command shell.Word
	// MaySeeGPUs is false if none of its options passes the GPUs in.
	MaySeeGPUs bool
}

// containerOf takes a command line that starts with a wrapper.
func containerOf(args []shell.Word) *Container {
	if name := args[0].Base(); name != "apptainer" && name != "singularity" {
		return nil
	}
	own, rest, ok := execOrRun().split(args[1:])
	if !ok {
		return nil
	}
	// What was taken for the image may be more options, and an instance was started with its own.
	mayHideOptions := slices.ContainsFunc(slices.Concat(own, rest[:min(len(rest), 1)]), func(arg shell.Word) bool {
		return arg.Text == shell.Unknown && !arg.Single || strings.HasPrefix(arg.Text, "instance:")
	})
	hasFlag := slices.ContainsFunc(args, func(arg shell.Word) bool {
		return strings.HasPrefix(arg.Text, "--nv") || arg.Text == "--rocm" || strings.Contains(arg.Text, "nvidia.com/gpu") || strings.Contains(arg.Text, "/dev/dri")
	})
	at := slices.IndexFunc(own, func(arg shell.Word) bool { return listed(execOrRun().subcommands, arg.Text) })
	return &Container{Command: own[at], MaySeeGPUs: hasFlag || mayHideOptions}
}

func execOrRun() wrapper {
	either := container
	either.subcommands = "exec run"
	return either
}

// commandAfterRun takes "run IMAGE python …" for exec. Other words are for the image's own program.
func commandAfterRun(args []shell.Word) (own, rest []shell.Word, ok bool) {
	own, rest, ok = execOrRun().split(args)
	return own, rest, ok && len(rest) > 0 && listed("python python3 Rscript julia bash sh torchrun accelerate deepspeed", rest[0].Base())
}
