package slurm

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"jobcoach/internal/doctor/check"
)

// Examine only reads.
func (c *Cluster) Examine(ctx context.Context, needs check.Needs) []check.Finding {
	config, err := c.config(ctx)
	if err != nil {
		return []check.Finding{check.Scheduler.Fails(err, "see that scontrol ping works here; a service may lack the PATH or SLURM_CONF of your shell")}
	}
	found := []check.Finding{examineVersion(config), examineRights(config, needs), c.examineAccounting(ctx, config), examineScripts(config)}
	found = append(found, c.examineFigures(ctx, config)...)
	found = append(found, examineGPUs(config))
	found = append(found, c.examineAccess(ctx, config, needs)...)
	if needs.Stops && config["JobRequeue"] == "0" {
		return append(found, check.Restarts.Warns("JobRequeue is 0, so only jobs submitted with --requeue can be restarted",
			"set JobRequeue=1 in slurm.conf, or use mode notify"))
	}
	if needs.Stops && !strings.Contains(config["AccountingStoreFlags"], "job_env") {
		return append(found, check.Restarts.Warns("accounting keeps no job's environment, so a job is restarted only with its owner's consent",
			"add job_env to AccountingStoreFlags in slurm.conf"))
	}
	return found
}

func examineVersion(config record) check.Finding {
	const oldest = "22.05"
	for _, name := range []string{"squeue", "sinfo", "sacct", "sstat"} {
		if _, err := exec.LookPath(name); err != nil {
			return check.Scheduler.Fails(name+" is not on PATH", "install all of Slurm's client commands on this machine")
		}
	}
	if version := config["SLURM_VERSION"]; version < oldest {
		return check.Scheduler.Warns("Slurm "+version+" is older than "+oldest+", and was never tried",
			"stay in mode observe until jobcoach monitor --once --dry-run looks right")
	}
	return check.Scheduler.Passes("Slurm %s answers, for the cluster %s", config["SLURM_VERSION"], config["ClusterName"])
}

func examineRights(config record, needs check.Needs) check.Finding {
	switch slurmUser, _, _ := strings.Cut(config["SlurmUser"], "("); {
	case needs.IsRoot:
		return check.Rights.Passes("root may measure and restart every job")
	case needs.User == slurmUser:
		return check.Rights.Warns("SlurmUser may measure and restart jobs, but cannot look at their files or copy their logs",
			"run the monitor as root, if it is to restart jobs")
	}
	return needs.OrdinaryRights()
}

func (c *Cluster) examineAccounting(ctx context.Context, config record) check.Finding {
	if !strings.HasSuffix(config["AccountingStorageType"], "slurmdbd") {
		return check.Accounting.Fails("Slurm keeps no accounting, so finished jobs cannot be read",
			"run slurmdbd, and set AccountingStorageType=accounting_storage/slurmdbd in slurm.conf")
	}
	gather := config["JobAcctGatherType"]
	if !strings.HasSuffix(gather, "/cgroup") && !strings.HasSuffix(gather, "/linux") {
		return check.Accounting.Fails("Slurm measures no job's use",
			"set JobAcctGatherType=jobacct_gather/cgroup in slurm.conf, or jobacct_gather/linux without cgroups")
	}
	if _, err := c.run(ctx, "sacct", []string{"--noheader", "--allocations", "--format=JobID", "--starttime=" + timestamp(time.Now().Add(-10*time.Second))}); err != nil {
		return check.Accounting.Fails(err, "start slurmdbd and its database, and see that this machine can reach it")
	}
	return check.Accounting.Passes("sacct answers, and use is measured by %s", gather)
}

func examineScripts(config record) check.Finding {
	if !strings.Contains(config["AccountingStoreFlags"], "job_script") {
		return check.Scripts.Warns("accounting keeps no scripts, so advice on a job that ended a while ago cannot name its lines",
			"add job_script to AccountingStoreFlags in slurm.conf")
	}
	return check.Scripts.Passes("accounting keeps each job's script")
}
