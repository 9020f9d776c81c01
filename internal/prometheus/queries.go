package prometheus

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"jobcoach/internal/config"
)

// figure is one thing that is read of a job.
type figure int

const (
	// cores and memory have a series for each node, and the rest one for each device.
	cores figure = iota
	memory
	gpu
	gpuMemory
	gpuSize
	figureCount
)

func (f figure) String() string {
	return [...]string{"cores", "memory", "gpu", "gpu_memory", "gpu_memory_total"}[f]
}

func (f figure) isOfDevice() bool { return f >= gpu }

// isPeak is true of a figure whose steps keep their maximum, and not their mean.
func (f figure) isPeak() bool { return f == memory || f == gpuMemory || f == gpuSize }

// busyCores uses irate, which is exact from a job's second sample, and ends with the series.
func busyCores(counter string) string {
	return fmt.Sprintf(`irate(%s[5m]) and %[1]s`, counter)
}

const (
	// With --collect.fullslurm, Jobstats' exporter also has a series for each step and task.
	jobstatsJob = `{jobid=~"$ids",step="",task="",$selector}`
	jobstatsGPU = `{jobid=~"$ids",$selector}`
	// Older releases of its GPU exporter have the job as a metric's value, and not as a label.
	jobstatsOlderJob = ` * ignoring (jobid) group_left (jobid) count_values without () ("jobid", nvidia_gpu_jobId{jobid="",$selector} > 0)`
	jobstatsOlderGPU = `nvidia_gpu_duty_cycle{jobid="",$selector} / 100` + jobstatsOlderJob

	// The cgroup exporter names a job's cgroup, and gives zeros for one that it could not read.
	cgroupJob    = `{cgroup=~"(.*/job_|/torque/)($ids)(\\..*)?",$selector}`
	cgroupFailed = `count_over_time(cgroup_exporter_collect_error` + cgroupJob + `[5m])`

	dcgmJob = `hpc_job=~"$ids",$selector}`
)

func byCgroup(query string) string {
	return `label_replace((` + query + `) unless ` + cgroupFailed + `, "jobid", "$1", "cgroup", "(?:.*/job_|/torque/)([^./]+).*")`
}

func jobstatsDevices(metric string) string {
	return metric + jobstatsGPU + " or " + metric + `{jobid="",$selector}` + jobstatsOlderJob
}

// dcgmBytes takes a figure in MiB.
func dcgmBytes(query string) string {
	return `label_replace((` + query + `) * 1048576, "jobid", "$1", "hpc_job", "(.*)")`
}

var presets = map[string]config.PrometheusQueries{
	"jobstats": {
		Cores:  busyCores("cgroup_cpu_total_seconds" + jobstatsJob),
		Memory: "cgroup_memory_rss_bytes" + jobstatsJob + " + cgroup_memory_shmem_bytes" + jobstatsJob + " or cgroup_memory_rss_bytes" + jobstatsJob,
		// A MIG slice has only the second, which despite its name goes from 0 to 1.
		GPU:       "nvidia_gpu_duty_cycle" + jobstatsGPU + " / 100 or nvidia_gpu_graphics_util_percent" + jobstatsGPU + " or " + jobstatsOlderGPU,
		GPUMemory: jobstatsDevices("nvidia_gpu_memory_used_bytes"), GPUMemoryTotal: jobstatsDevices("nvidia_gpu_memory_total_bytes"),
	},
	"cgroup": {
		Cores: byCgroup(busyCores("cgroup_cpu_total_seconds" + cgroupJob)),
		// Under cgroup v2, its cgroup_memory_rss_bytes has the file cache in it.
		Memory: byCgroup("cgroup_memory_used_bytes" + cgroupJob + " - cgroup_memory_cache_bytes" + cgroupJob),
	},
	"dcgm": {
		GPU: `label_replace(max without () ({__name__=~"DCGM_FI_DEV_(GPU|ENC|DEC)_UTIL",` + dcgmJob + `) / 100 and DCGM_FI_DEV_GPU_UTIL{` + dcgmJob +
			` or DCGM_FI_PROF_GR_ENGINE_ACTIVE{GPU_I_ID!="",` + dcgmJob + `, "jobid", "$1", "hpc_job", "(.*)")`,
		GPUMemory:      dcgmBytes("DCGM_FI_DEV_FB_USED{" + dcgmJob),
		GPUMemoryTotal: dcgmBytes("DCGM_FI_DEV_FB_USED{" + dcgmJob + " + DCGM_FI_DEV_FB_FREE{" + dcgmJob),
	},
}

// queriesOf returns each figure's PromQL, or "". Its series have only the labels that are read.
func queriesOf(c config.Prometheus) (queries [figureCount]string) {
	for _, name := range c.Exporters {
		queries = override(queries, presets[name])
	}
	queries = override(queries, c.Queries)
	for f, query := range queries {
		if query == "" {
			continue
		}
		// The newline ends a comment that a site's query may have.
		query = strings.ReplaceAll(query, "$selector", c.Selector) + "\n"
		if c.NodeLabel != "" {
			query = fmt.Sprintf(`label_replace(%s, "instance", "$1", %q, "(.*)")`, query, c.NodeLabel)
		}
		labels := "jobid, instance, cluster"
		if figure(f).isOfDevice() {
			labels += ", gpu, minor_number, uuid, GPU_I_ID"
		}
		queries[f] = fmt.Sprintf("max by (%s) (%s)", labels, query)
	}
	return queries
}

func override(queries [figureCount]string, with config.PrometheusQueries) [figureCount]string {
	for f, query := range [figureCount]string{with.Cores, with.Memory, with.GPU, with.GPUMemory, with.GPUMemoryTotal} {
		queries[f] = cmp.Or(query, queries[f])
	}
	return queries
}

// forJobs fills in a query's ids, as a regular expression within quotes.
func forJobs(query string, ids []string) string {
	patterns := make([]string, len(ids))
	for i, id := range ids {
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(id), `\`, `\\`)
	}
	return strings.ReplaceAll(query, "$ids", strings.Join(patterns, "|"))
}

// overStep applies a function, with its opening parenthesis, to the samples of one step. A second
// short of the step, the range has the same samples in Prometheus 2, which includes both ends, and 3.
func overStep(function, query string, step int64) string {
	return fmt.Sprintf("%s%s[%ds:%ds])", function, query, step-1, resolution)
}
