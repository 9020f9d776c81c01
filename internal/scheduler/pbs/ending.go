package pbs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// limitKind is what an exit status says that a job has exceeded.
type limitKind int

const (
	memoryLimit limitKind = iota + 1
	walltimeLimit
	cputLimit
)

var limitStatuses = map[directive.Dialect]map[string]limitKind{
	directive.PBS:    {"-26": memoryLimit, "-27": memoryLimit, "-28": cputLimit, "-29": walltimeLimit},
	directive.Torque: {"-10": memoryLimit, "-11": walltimeLimit, "-12": cputLimit},
}

// A signal adds 256 to the status where it ended the job's shell, and 128 where the shell passed it on.
var (
	killStatuses = []string{"137", "265"}
	// stopStatuses also have SIGTERM and SIGXCPU.
	stopStatuses = []string{"137", "265", "143", "271", "152", "280"}
)

var hookOutOfMemory = text.Pattern(`Cgroup mem(sw)? limit exceeded`)

// deletedSubstate is that of a job that qdel ended.
const deletedSubstate = "91"

func exitStatus(a map[string]string) string { return cmp.Or(a["Exit_status"], a["exit_status"]) }

func (c *Cluster) wasDeleted(a map[string]string) bool {
	return c.dialect == directive.PBS && a["substate"] == deletedSubstate
}

// state goes by the scheduler's words alone.
func (c *Cluster) state(a map[string]string) job.State {
	switch letter := a["job_state"]; letter {
	case "R":
		return job.Running
	case "Q", "H", "W", "T":
		return job.Pending
	case "F", "X", "C":
	default:
		names := map[string]string{"E": "completing", "S": "suspended", "U": "suspended", "B": "begun", "M": "moved"}
		return job.State(cmp.Or(names[letter], strings.ToLower(letter)))
	}
	status := exitStatus(a)
	switch exceeded := limitStatuses[c.dialect][status]; {
	case status == "0":
		return job.Completed
	case exceeded == memoryLimit:
		return job.OutOfMemory
	case exceeded != 0:
		return job.Timeout
	case c.wasDeleted(a):
		return job.Cancelled // its shell may have exited with a status of its own
	case status == "" || status == "271" || status == "265" || status == "-11":
		return job.Cancelled
	}
	return job.Failed
}

// settleEnding goes by the figures where they disagree with the status. Older Torque has one status
// for every limit, and cgroups, rlimits, Moab and older servers end a job with a plain signal.
func (c *Cluster) settleEnding(j *job.Job, a map[string]string) {
	if !j.State.Ended() || j.State == job.Completed {
		return
	}
	status := exitStatus(a)
	said := j.State
	isPastWalltime := j.TimeLimit > 0 && j.Elapsed.Value > j.TimeLimit
	isOutOfTime := isPastWalltime || j.HasSpentCPULimit()
	switch exceeded := limitStatuses[c.dialect][status]; {
	case exceeded == memoryLimit:
		if isOutOfTime && !isPastMemory(j, a) {
			j.State = job.Timeout
		}
	case exceeded != 0:
		j.State = stateAtTimeLimit(j, a, exceeded)
	case isPastWalltime && (said == job.Cancelled || slices.Contains(stopStatuses, status)):
		j.State = job.Timeout
	case c.wasDeleted(a):
	case isOutOfTime && slices.Contains(stopStatuses, status):
		j.State = job.Timeout
	case slices.Contains(killStatuses, status) && isAtMemoryLimit(j, a):
		j.State = job.OutOfMemory
	}
	if j.State != said && limitStatuses[c.dialect][status] != 0 {
		j.SchedulerState = said
	}
}

// stateAtTimeLimit checks a status that blames walltime or cput.
func stateAtTimeLimit(j *job.Job, a map[string]string, exceeded limitKind) job.State {
	// The last sample of walltime may be a poll old.
	const longestPoll = 180
	isNearWalltime := j.TimeLimit > 0 && j.Elapsed.Value+longestPoll >= j.TimeLimit
	switch {
	case j.HasSpentCPULimit() || !j.Elapsed.Known:
	case exceeded == cputLimit && a["Resource_List.pcput"] != "" && !isNearWalltime:
		return job.Failed // One process passed pcput, which neither cput nor walltime would cure.
	case exceeded == cputLimit && j.CPULimit == 0 && !isNearWalltime:
		j.CPULimit = j.CPU.Value // The record lacks the limit, which was what it had used.
	case j.TimeLimit > 0 && !isNearWalltime && isPastMemory(j, a):
		return job.OutOfMemory
	}
	return job.Timeout
}

func isPastMemory(j *job.Job, a map[string]string) bool {
	vmem := size(a["Resource_List.vmem"])
	return j.Mem > 0 && j.MemPeak > j.Mem || vmem > 0 && j.VMemPeak > vmem
}

// isAtMemoryLimit is true where the peak has reached the request, or the cgroup hook says so of some node.
func isAtMemoryLimit(j *job.Job, a map[string]string) bool {
	const nearly = 0.98
	hookSaysSo := hookOutOfMemory().MatchString(a["resources_used.diag_messages"])
	return hookSaysSo || j.Mem > 0 && float64(j.MemPeak) >= nearly*float64(j.Mem)
}

// addExit leaves out a negative status, which is the scheduler's own.
func addExit(j *job.Job, a map[string]string) {
	const killedShell = 256
	status, _ := strconv.Atoi(exitStatus(a))
	switch {
	case !j.State.Ended() || status <= 0:
	case status > killedShell:
		j.Signal = status % 128 // A core dump adds 128.
	default:
		j.ExitCode = status
		j.Signal = job.SignalIn(status)
	}
}
