package slurm

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/proc"
)

func TestEachSettingThatWouldHinderUsIsNamedWithItsRemedy(t *testing.T) {
	const sound = "AccountingStorageType = accounting_storage/slurmdbd\nAccountingStoreFlags = job_env,job_script\nJobAcctGatherType = jobacct_gather/cgroup\n" +
		"JobRequeue = 1\nSlurmUser = slurm(64030)\nSLURM_VERSION = 24.05.1\n"
	examine := func(from, to, user string) (remedies string) {
		c := &Cluster{runner: func(_ context.Context, call proc.Command) (proc.Output, error) {
			if call.Name == from {
				return proc.Output{}, errors.New("connection refused")
			}
			return proc.Output{Stdout: strings.Replace(sound, from, to, 1)}, nil
		}}
		for _, f := range c.Examine(t.Context(), check.Needs{User: user, IsRoot: user == "root", Acts: true, Stops: true}) {
			// The client commands need not be installed here.
			if f.Status != check.OK && !strings.Contains(f.Detail, "not on PATH") {
				remedies += f.Remedy
			}
		}
		return remedies
	}
	assert.Empty(t, examine("", "", "root"))
	assert.Contains(t, examine("accounting_storage/slurmdbd", "(null)", "root"), "AccountingStorageType=")
	assert.Contains(t, examine("jobacct_gather/cgroup", "jobacct_gather/none", "root"), "JobAcctGatherType=")
	assert.Contains(t, examine(",job_script", "", "root"), "add job_script")
	assert.Contains(t, examine("JobRequeue = 1", "JobRequeue = 0", "root"), "JobRequeue=1")
	assert.Contains(t, examine("sacct", "", "root"), "start slurmdbd")
	assert.Contains(t, examine("scontrol", "", "root"), "scontrol ping")
	assert.Contains(t, examine("", "", "slurm"), "if it is to restart jobs")
	assert.Equal(t, "run the monitor as root", examine("", "", "alice"))
}
