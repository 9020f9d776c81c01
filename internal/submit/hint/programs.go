package hint

import (
	"maps"
	"slices"
	"strings"

	"jobcoach/internal/advice/measure"
	"jobcoach/internal/job"
	"jobcoach/internal/script/apps"
)

// Program is what the latest runs show of a program that no table lists.
type Program struct {
	Runs int `json:"runs"`
	// Cores is the most that one of them kept busy.
	Cores float64 `json:"cores"`
}

const (
	maxPrograms                    = 100
	minProgramRuns, maxProgramRuns = 3, 20
	// A shorter run may be all start-up.
	minProgramSeconds = 5 * 60
)

// Programs returns the unlisted programs that left most of their cores idle in each of their latest runs.
// The history is in the order in which the jobs ended.
func Programs(history []job.Job) map[string]Program {
	programs := map[string]Program{}
	usedItsCores := map[string]bool{}
	for _, j := range slices.Backward(history) {
		name := onlyProgramOf(j.Work)
		p, isListed := programs[name]
		isFull := p.Runs == maxProgramRuns || !isListed && len(programs) == maxPrograms
		if name == "" || isFull || !showsThreads(&j) {
			continue
		}
		load, _ := j.Need()
		programs[name] = Program{Runs: p.Runs + 1, Cores: max(p.Cores, load)}
		usedItsCores[name] = usedItsCores[name] || job.WholeCores(load)*2 > j.PhysicalCores()
	}
	maps.DeleteFunc(programs, func(name string, p Program) bool { return p.Runs < minProgramRuns || usedItsCores[name] })
	return programs
}

// showsThreads is true of a whole run that had more than one core to use.
func showsThreads(j *job.Job) bool {
	isWhole := j.State == job.Completed && j.Elapsed.Value >= minProgramSeconds
	return isWhole && j.PhysicalCores() > 1 && j.GPUs == 0 && measure.ShowsCores(j)
}

// onlyProgramOf returns the unlisted program of a job that ran nothing else but quick steps, or "". Beside
// other work, its own use could hide in the mean.
func onlyProgramOf(work string) (program string) {
	if strings.Contains(work, "#") {
		return ""
	}
	for name := range strings.SplitSeq(work, ", ") {
		command, subcommand, _ := strings.Cut(name, " ")
		_, app := apps.With(nil).Find(command, subcommand)
		switch {
		case app.Quick:
		case app.Kind == apps.Unlisted && subcommand == "" && program == "":
			program = name
		default:
			return ""
		}
	}
	return program
}
