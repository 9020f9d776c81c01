package job

// Shape is how a job's cores and memory are laid out: what a restart changes.
type Shape struct {
	Nodes        int `json:"nodes"`
	Tasks        int `json:"tasks"`
	TasksPerNode int `json:"tasks_per_node,omitempty"`
	CoresPerTask int `json:"cores_per_task"`
	// At most one of the two memory fields is set.
	MemPerNode Bytes `json:"mem_per_node_bytes,omitempty"`
	MemPerCore Bytes `json:"mem_per_core_bytes,omitempty"`
	// Native is the scheduler's own syntax of the shape that this one came from.
	Native string `json:"native,omitempty"`
}

// Cores returns the cores of the whole job.
func (s Shape) Cores() int { return s.Tasks * s.CoresPerTask }

// Mem returns the memory of the whole job.
func (s Shape) Mem() Bytes {
	return s.MemPerNode*Bytes(s.Nodes) + s.MemPerCore*Bytes(s.Cores())
}

// Same compares cores and total memory, allowing for the rounding of each share.
func (s Shape) Same(other Shape) bool {
	difference := s.Mem() - other.Mem()
	s.MemPerNode = other.MemPerNode
	s.MemPerCore = other.MemPerCore
	s.Native = other.Native
	return s == other && max(difference, -difference) < Bytes(max(s.Cores(), 1))*MiB
}

// Detail holds facts that cost a scheduler call per job, so it is fetched only for
// jobs that are about to get an alert.
type Detail struct {
	Script string
	// Scheduler is the one that the script is for, or "" to go by the script.
	Scheduler string
	// Dir is the folder that it was submitted from.
	Dir   string
	Shape Shape
	// Env holds the variables that it was submitted with. They can be secret, and are never stored.
	Env map[string]string
	// Obstacle says why the scheduler cannot resize this job, if it cannot.
	Obstacle string
	// Unchecked names a fact that a restart depends on, and that the scheduler would not give,
	// as in "its environment could not be read". Only consent restarts such a job.
	Unchecked string
	// AskAgain says that the scheduler may soon give it.
	AskAgain bool
	// NodeMem and MaxMemPerCore bound a new shape, where they are set.
	NodeMem       Bytes
	MaxMemPerCore Bytes
	MinCores      int
	// MinNodes is the fewest nodes with which it could start again.
	MinNodes int
	// StaleVariable names a variable that would keep the old cores, and that srun would refuse.
	StaleVariable string
	// AppendsLog says that Slurm would add a new run's output to the log, as PBS always does.
	AppendsLog bool
	// RanksFollowCores says that a launcher starts one rank on each core.
	RanksFollowCores bool
}

// SavedOutput says where the output of a stopped attempt is.
type SavedOutput struct {
	// Appended says that the scheduler keeps it, in the same log.
	Appended bool         `json:"appended,omitempty"`
	Copies   []OutputCopy `json:"copies,omitempty"`
	// Where no copy could be made, the old file stays at Left and the
	// restarted job writes to Redirect.
	Left     string `json:"left,omitempty"`
	Redirect string `json:"redirect,omitempty"`
}

// OutputCopy is one log file and its copy.
type OutputCopy struct {
	From string `json:"from"`
	To   string `json:"to"`
}
