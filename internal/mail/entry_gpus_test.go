package mail

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

func TestAMailOnGPUsShowsEachDevice(t *testing.T) {
	a := typical(job.GPUUnder)
	a.Job.GPUs, a.Job.GPUsUsed, a.SuggestedGPUs = 2, job.Some(0.92), 1
	a.Job.GPUDevices = []job.GPUDevice{{ID: "0", Busy: 0.92, MemPeak: job.Some(6 * job.GiB), MemTotal: 80 * job.GiB}, {ID: "1"}}
	mail := writeUnder(t, config.Standard, config.Mail{}, a)
	assert.Contains(t, mail.Subject, "ask for 1 GPU, not 2 GPUs")
	assert.Contains(t, mail.Text, "GPU 0: 92% busy, memory 6 GiB of 80 GiB GPU 1: untouched")
	assert.NotContains(t, mail.Text, "loader")
}
