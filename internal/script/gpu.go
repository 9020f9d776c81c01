package script

import (
	"slices"
	"strings"

	"jobcoach/internal/script/apps"
)

// GPUStart is how a script starts its work on the GPUs of a node.
type GPUStart struct {
	Run Run
	// Flag sets how many GPUs the program uses. It is "" for one that has no such flag that we know.
	Flag string
	// Count is not Known where the program takes all that it sees, or the script computes the number.
	Count Count
}

// GPUStart returns false unless one program alone may be the one that uses the GPUs.
func (s *Script) GPUStart() (start GPUStart, found bool) {
	if s == nil {
		return start, false
	}
	var launched, others []GPUStart
	for _, run := range s.Runs {
		isListed := func(other GPUStart) bool { return other.Run.Program.Span == run.Program.Span }
		if l := LauncherOf(run); l != nil && !slices.ContainsFunc(launched, isListed) {
			launched = append(launched, l.gpuStart(run))
		} else if l == nil && run.App.GPU != apps.NoGPU && !run.App.Quick && !slices.ContainsFunc(others, isListed) {
			others = append(others, GPUStart{Run: run})
		}
	}
	if len(launched) == 0 {
		launched = others
	}
	if len(launched) != 1 {
		return start, false
	}
	return launched[0], true
}

func (l *Launcher) gpuStart(run Run) GPUStart {
	if l.IsProduct {
		return GPUStart{Run: run, Flag: l.Flag}
	}
	return GPUStart{Run: run, Flag: l.Flag, Count: l.Processes}
}

// GPUType returns the type that the script asks Slurm for, or "".
func (s *Script) GPUType() string {
	if s == nil {
		return ""
	}
	for _, name := range []string{"gpus", "gpus-per-node", "gpus-per-task"} {
		if kind, _, isTyped := strings.Cut(s.Submission.Options[name].Value, ":"); isTyped {
			return kind
		}
	}
	for entry := range strings.SplitSeq(s.Submission.Options["gres"].Value, ",") {
		parts := strings.Split(entry, ":")
		if len(parts) > 1 && parts[0] == "gpu" && strings.Trim(parts[1], "0123456789") != "" {
			return parts[1]
		}
	}
	return ""
}
