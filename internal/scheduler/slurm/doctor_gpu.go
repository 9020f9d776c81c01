package slurm

import (
	"strings"

	"jobcoach/internal/doctor/check"
)

const gpuCheck check.Check = "gpus"

// examineGPUs says which of a job's GPU figures Slurm itself gives.
func examineGPUs(config record) check.Finding {
	const otherSources = "run jobcoach agent, or set prometheus.exporters"
	present, untracked := gpuKindsOf(config)
	switch {
	case len(present) == 0:
		return gpuCheck.Skips("this cluster has no GPUs in GresTypes")
	case len(untracked) > 0:
		source := "its command line"
		if strings.Contains(config["AccountingStoreFlags"], "job_script") {
			source += " and script"
		}
		resources := "gres/" + strings.Join(untracked, ",gres/")
		return gpuCheck.Warns("accounting does not record "+resources+", so GPUs are counted from the request: "+
			"for a finished job that the monitor never saw, only from "+source+". Slurm gives no figure of their use",
			"add "+resources+" to AccountingStorageTRES in slurm.conf; for their use, "+otherSources)
	case !strings.Contains(config["AccountingStorageTRES"], "gres/gpuutil"):
		return gpuCheck.Passes("accounting counts each job's GPUs, but not their use; for that, %s, or use Slurm %s with AutoDetect=nvml in gres.conf",
			otherSources, releaseAddingGPUs)
	case strings.Contains(strings.ToLower(config["JobAcctGatherParams"]), "disablegpuacct"):
		return gpuCheck.Warns("accounting counts each job's GPUs, but is set not to measure their use",
			"remove DisableGPUAcct from JobAcctGatherParams in slurm.conf, or "+otherSources)
	case config["SLURM_VERSION"] < releaseAddingGPUs:
		return gpuCheck.Passes("accounting counts each job's GPUs; before Slurm %s their use is known only for one GPU to a task. For the rest, and for idle GPUs, %s",
			releaseAddingGPUs, otherSources)
	}
	return gpuCheck.Passes("accounting counts each job's GPUs, and with AutoDetect=nvml in gres.conf gives an upper bound of their use at its end; to see idle GPUs, %s", otherSources)
}
