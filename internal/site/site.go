// Package site describes a cluster: its limits, and what it adds to the
// scheduler and to our knowledge of programs.
package site

import (
	"cmp"
	"slices"
	"time"

	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/job"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/directive"
)

// Site is the content of a site file. A limit that is left out is no limit.
type Site struct {
	Limits    Limits    `yaml:",inline"`
	Additions Additions `yaml:",inline"`
}

// Limits can be read from the scheduler.
type Limits struct {
	// Scheduler keeps the limits from scripts for another one, where it is set.
	Scheduler    directive.Dialect `yaml:"scheduler" json:",omitempty"`
	SlurmVersion string            `yaml:"slurm_version"`
	// Cluster is Slurm's name for the one that they were read from. A site file has none.
	Cluster string
	// RoutesJobs says that a plug-in may choose or rename a job's queue.
	RoutesJobs bool             `yaml:"routes_jobs"`
	Queues     map[string]Queue `yaml:"queues"`
	QOS        map[string]QOS   `yaml:"qos"`
	// Accounts lists those that have a limit, or are below one that has.
	Accounts map[string]Account `yaml:"accounts"`
	// GPUTypes describes those that the nodes name.
	GPUTypes map[string]GPUType `yaml:"gpu_types"`
	Users    map[string]User    `yaml:"users"`
}

// Additions only a site's admins know.
type Additions struct {
	// Options are sbatch options from plug-ins. One that takes a value ends in =.
	Options      []string   `yaml:"options" name:"word"`
	Applications []apps.App `yaml:"applications"`
	// NodePaths are folders that exist only on compute nodes.
	NodePaths []string `yaml:"node_paths"`
	Policy    Policy   `yaml:",inline"`
	// Failures are tried before the built-in signatures.
	Failures []Signature `yaml:"failures"`
}

// QOS is a Slurm quality of service. Its minima and maxima are for one job.
type QOS struct {
	MaxTime         time.Duration `yaml:"max_time"`
	MinNodes        int           `yaml:"min_nodes"`
	MaxNodes        int           `yaml:"max_nodes"`
	MinCores        int           `yaml:"min_cores"`
	MaxCores        int           `yaml:"max_cores"`
	MinMem          job.Bytes     `yaml:"min_mem"`
	MaxMem          job.Bytes     `yaml:"max_mem"`
	MinGPUs         int           `yaml:"min_gpus"`
	MaxGPUs         int           `yaml:"max_gpus"`
	MaxCoresPerNode int           `yaml:"max_cores_per_node"`
	MaxMemPerNode   job.Bytes     `yaml:"max_mem_per_node"`
	// LiftsLimits lets a job pass its queue's most time and nodes, and LiftsMinNodes its fewest nodes.
	LiftsLimits   bool `yaml:"lifts_limits"`
	LiftsMinNodes bool `yaml:"lifts_min_nodes"`
	// RunningCoreHours caps the cores times remaining time of all its running jobs.
	RunningCoreHours float64 `yaml:"running_core_hours"`
	// UsageFactor multiplies what its running jobs hold of a cap, and is nil for 1.
	UsageFactor *float64 `yaml:"usage_factor"`
	// UsageFactorSafe applies the factor also to a job that has yet to start.
	UsageFactorSafe bool `yaml:"usage_factor_safe"`
	// OverridesQueue puts its limits and cap before those of the queue's QOS.
	OverridesQueue bool `yaml:"overrides_queue"`
	// These limit the running jobs of each user, of each account, and of all together.
	PerUser    Amounts `yaml:"per_user"`
	PerAccount Amounts `yaml:"per_account"`
	Together   Amounts `yaml:"together"`
}

// Load reads a site file.
func Load(path string) (*Site, error) {
	var s Site
	if err := yamlfile.Load(path, &s); err != nil {
		return nil, err
	}
	return &s, nil
}

// Add puts more additions before those that the site has.
func (s *Site) Add(more Additions) {
	a := &s.Additions
	a.Options = slices.Concat(more.Options, a.Options)
	a.NodePaths = slices.Concat(more.NodePaths, a.NodePaths)
	a.Applications = slices.Concat(a.Applications, more.Applications)
	a.Failures = slices.Concat(more.Failures, a.Failures)
	a.Policy = Policy{
		UsageThreshold: cmp.Or(more.Policy.UsageThreshold, a.Policy.UsageThreshold),
		Bonus:          cmp.Or(more.Policy.Bonus, a.Policy.Bonus),
		Development:    slices.Concat(more.Policy.Development, a.Policy.Development),
	}
}
