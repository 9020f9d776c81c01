// Package job is the shared vocabulary: jobs, their use, alerts and units.
package job

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// State is a job's state in lower case. States not named here are kept as the
// scheduler gave them, and never acted on.
type State string

// The states that decisions depend on.
const (
	Pending     State = "pending"
	Running     State = "running"
	Completed   State = "completed"
	Failed      State = "failed"
	Timeout     State = "timeout"
	OutOfMemory State = "out_of_memory"
	Cancelled   State = "cancelled"
)

// Ended reports whether the job is over for good.
func (s State) Ended() bool {
	return slices.Contains([]State{Completed, Failed, Timeout, OutOfMemory, Cancelled}, s)
}

// Unlimited is the time limit of a job that has none.
const Unlimited Seconds = -1

// Job is one attempt of a job: what it asked for and what it used. A zero
// field is unknown; where zero is a real value, the field is a Maybe.
type Job struct {
	ID string `json:"id"`
	// Serial is the scheduler's own number, which an array task has too.
	Serial      int64     `json:"serial,omitempty"`
	Cluster     string    `json:"cluster,omitempty"`
	User        string    `json:"user,omitempty"`
	Name        string    `json:"name,omitempty"`
	State       State     `json:"state"`
	Account     string    `json:"account,omitempty"`
	Queue       string    `json:"queue,omitempty"`
	QOS         string    `json:"qos,omitempty"`
	Reservation string    `json:"reservation,omitempty"`
	Nodes       []string  `json:"nodes,omitempty"`
	Submit      time.Time `json:"submit,omitzero"`
	Start       time.Time `json:"start,omitzero"`
	End         time.Time `json:"end,omitzero"`
	// SchedulerState is set where the scheduler's own word differs from State, and
	// KilledStep names a step that was killed for memory.
	SchedulerState State  `json:"scheduler_state,omitempty"`
	KilledStep     string `json:"killed_step,omitempty"`
	// ZoneAssumed says that the times come from a file that names no time zone.
	ZoneAssumed bool `json:"-"`

	Cores int `json:"cores,omitempty"`
	// CoresAsked is set where the scheduler gave more cores than were asked for.
	CoresAsked int `json:"cores_asked,omitempty"`
	// ThreadsPerCore is above 1 where each of Cores is a hardware thread.
	ThreadsPerCore int     `json:"threads_per_core,omitempty"`
	GPUs           int     `json:"gpus,omitempty"`
	TimeLimit      Seconds `json:"time_limit_seconds,omitempty"`
	Mem            Bytes   `json:"mem_bytes,omitempty"`
	// Layout is the request in the words of PBS or Torque, as in select=2:ncpus=4:mpiprocs=4.
	Layout string `json:"layout,omitempty"`
	// CPULimit is the cput of PBS or Torque: a limit on the CPU time of all its cores together.
	CPULimit Seconds `json:"cpu_time_limit_seconds,omitempty"`

	Elapsed  Maybe[Seconds] `json:"elapsed_seconds,omitzero"`
	CPU      Maybe[Seconds] `json:"cpu_seconds,omitzero"`
	MemPeak  Bytes          `json:"mem_peak_bytes,omitempty"`
	VMemPeak Bytes          `json:"vmem_peak_bytes,omitempty"`
	// MemHasCache says that MemPeak counts the file cache, and so is only an upper bound.
	MemHasCache bool `json:"mem_peak_has_cache,omitempty"`
	// MemSource is set where MemPeak is not the scheduler's figure.
	MemSource Source `json:"mem_peak_source,omitempty"`
	// MemPeakFloor is the least that it needed, where MemPeak counts some memory more than once:
	// as one task's peak times the tasks does.
	MemPeakFloor Bytes `json:"mem_peak_floor_bytes,omitempty"`
	// MemUneven is the fullest node's peak times the nodes, where that is well above MemPeak.
	MemUneven Bytes `json:"mem_uneven_bytes,omitempty"`
	// GPUsUsed is the mean number of GPUs that were busy.
	GPUsUsed Maybe[float64] `json:"gpus_used,omitzero"`
	// SharesGPUs says that it has only a part of each of its GPUs, as shards or through MPS.
	SharesGPUs bool `json:"shares_gpus,omitempty"`
	// GPUActivity is what Prometheus shows of a running job.
	GPUActivity GPUActivity `json:"gpu_activity,omitzero"`
	// Profile is there where agents have watched the job.
	Profile *Profile `json:"profile,omitempty"`
	// Doubts say why figures that the scheduler gave were dropped.
	Doubts Doubts `json:"unknown_because,omitzero"`
	// FirstNodeOnly says that use was measured on the first of several nodes.
	FirstNodeOnly bool `json:"first_node_only,omitempty"`
	// StaysOnFirstNode says that its script starts nothing on the others.
	StaysOnFirstNode bool `json:"stays_on_first_node,omitempty"`
	// Confined says whether the job can use only its own cores.
	Confined Maybe[bool] `json:"confined,omitzero"`

	// Work is the same for jobs that run the same programs, and Script names the
	// stored copy of its script.
	Work   string `json:"work,omitempty"`
	Script string `json:"script_id,omitempty"`

	Interactive bool `json:"interactive,omitempty"`
	NoRerun     bool `json:"no_rerun,omitempty"`
	Restarts    int  `json:"restarts,omitempty"`
	// Answer is what the owner has said about this attempt.
	Answer Answer `json:"answer,omitempty"`
	// AnsweredBy names the user who gave the answer, if that was not the owner.
	AnsweredBy string `json:"answered_by,omitempty"`
	// Waiting is the scheduler's reason why a pending job does not run, and
	// Stuck says that it never will unless someone acts.
	Waiting string `json:"waiting,omitempty"`
	Stuck   bool   `json:"stuck,omitempty"`
	// Hosts describes the job's nodes, where the monitor has looked at them.
	Hosts Hosts `json:"hosts,omitzero"`

	// ExitCode is the scheduler's. Slurm's accounting takes 128 off a code above 127.
	ExitCode int `json:"exit_code,omitempty"`
	// Signal ended its script, or else FailedStep, which is the first step that srun started in vain.
	Signal     int    `json:"signal,omitempty"`
	FailedStep string `json:"failed_step,omitempty"`
	// Failure is there once its logs were looked at. It is shared between copies, and never changed.
	Failure *Failure `json:"failure,omitempty"`
	// GPUDevices has each of its GPUs, or none. GPUType is set where accounting names one.
	GPUDevices []GPUDevice `json:"gpu_devices,omitempty"`
	GPUType    string      `json:"gpu_type,omitempty"`
	// Billing is what Slurm charges for each moment of the run: its billing TRES.
	Billing int `json:"billing,omitempty"`
	// Lately is what the monitor's last samples showed of a running job.
	Lately Lately `json:"lately,omitzero"`
}

// Answer is an owner's consent to a restart, or refusal of one.
type Answer string

// The answers.
const (
	Keep    Answer = "keep"
	Consent Answer = "resize"
)

// Hosts is what a job's nodes say of it.
type Hosts struct {
	// Cores and Mem are those of its first node.
	Cores int   `json:"cores,omitempty"`
	Mem   Bytes `json:"mem_bytes,omitempty"`
	// Load is the load on its nodes that other jobs do not account for.
	Load Maybe[float64] `json:"load,omitzero"`
	// Idle lists those of its nodes that have no load at all.
	Idle []string `json:"idle,omitempty"`
}

// Class labels a job by the cores that it kept busy: "hpc", "htc" or "mixed",
// or "" if it was not measured.
func (j Job) Class() string {
	const longRun = 12 * 3600
	load, measured := j.Load()
	switch used := WholeCores(load); {
	case !measured:
		return ""
	case used >= 8 || used >= 4 && j.Elapsed.Value > longRun:
		return "hpc"
	case used <= 3:
		return "htc"
	}
	return "mixed"
}

// ShortID drops the server's name, which PBS ids may or may not carry.
func ShortID(id string) string {
	short, _, _ := strings.Cut(id, ".")
	return short
}

// NodeID is the id by which a compute node knows the job.
func (j Job) NodeID() string {
	if j.Serial > 0 && !strings.Contains(j.ID, "[") {
		return fmt.Sprint(j.Serial)
	}
	return ShortID(j.ID)
}

// Attempt names this run of the job. Ids alone repeat: a requeued job keeps
// its id, and schedulers recycle them.
func (j Job) Attempt() string {
	return j.ID + "@" + strconv.FormatInt(j.Start.Unix(), 10)
}

// Array returns the id of the array that the job is a task of, or "".
func (j Job) Array() string {
	array, index, isTask := strings.Cut(j.ID, "_")
	if !isNumber(array) {
		array, index, _ = strings.Cut(j.ID, "[")
		index, _, isTask = strings.Cut(index, "]")
	}
	if !isTask || !isNumber(array) || !isNumber(index) {
		return ""
	}
	return array
}

func isNumber(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// Node returns the node that runs the job's script.
func (j Job) Node() string {
	if len(j.Nodes) == 0 {
		return "unknown"
	}
	return j.Nodes[0]
}

// Load returns the mean number of busy cores, if CPU time was measured.
func (j Job) Load() (float64, bool) {
	if !j.CPU.Known || j.Elapsed.Value <= 0 {
		return 0, false
	}
	return float64(j.CPU.Value / j.Elapsed.Value), true
}

// CoresChosen returns the cores that the owner is responsible for. Schedulers round a
// request up to whole cores of several hardware threads, which is not the owner's waste.
func (j Job) CoresChosen() int {
	if j.CoresAsked > 0 && j.Cores <= max(j.ThreadsPerCore, 2)*j.CoresAsked {
		return j.CoresAsked
	}
	return j.Cores
}

// WholeCores rounds a load to the nearest core, and to at least one.
func WholeCores(load float64) int {
	return max(1, int(math.Round(min(load, math.MaxInt32))))
}
