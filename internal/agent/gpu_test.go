package agent

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/testutil/property"
)

func TestGPUsOfAJob(t *testing.T) {
	var unknown job.Maybe[float64]
	const ours, others = "GPU-a, 120, 4096\n", "GPU-b, 300, 100\n"
	for name, c := range map[string]struct {
		devices, users string
		want           job.Maybe[float64]
	}{
		"busy":                  {"0, GPU-a, 80, Disabled\n1, GPU-b, 100, Disabled\n", ours + others, job.Some(0.8)},
		"on two, with CRLF":     {"0, GPU-a, 80, [N/A]\r\n1, GPU-b, 20, [N/A]\r\n", ours + "GPU-b, 120, [N/A]\r\n", job.Some(1.0)},
		"only holds memory":     {"0, GPU-a, 0, Disabled\n1, GPU-b, 100, Disabled\n", ours + others, job.Some(0.0)},
		"on none":               {"0, GPU-a, 0, Disabled\n1, GPU-b, 100, Disabled\n", others, job.Some(0.0)},
		"MIG":                   {"0, GPU-a, 0, Enabled\n", ours, unknown},
		"not available":         {"0, GPU-a, [N/A], Disabled\n", ours, unknown},
		"on none, beside MIG":   {"0, GPU-a, [N/A], Enabled\n", "", unknown},
		"work through MPS":      {"0, GPU-a, 90, Disabled\n", "GPU-a, 999, 30\n", unknown},
		"a device that is lost": {"Unable to determine the device handle for GPU0\n1, GPU-b, 0, Disabled\n", "", unknown},
		"no devices":            {"", "", unknown},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.outputs["--query-gpu"], m.outputs["--query-compute-apps"] = c.devices, c.users
			m.look(stepd, shell, child(120, 2), fake{pid: 300, parent: 1, uid: bob, cgroup: "0::/system.slice/slurmstepd.scope/job_8"})
			use := m.look().Jobs[0]
			assert.Equal(t, c.want, use.GPUs)
			if name == "busy" {
				assert.Equal(t, []Device{{Busy: job.Some(0.8), Mem: 4 * job.GiB}}, use.Devices)
			}
		})
	}
}

func TestAHungNvidiaSmiLosesOnlyTheGPUs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, calls, unstuck := newMachine(t), 0, make(chan struct{})
		m.run = func(context.Context, proc.Command) (proc.Output, error) {
			<-unstuck
			calls++
			return proc.Output{Stdout: "0, GPU-a, 0, Disabled\n"}, nil
		}
		m.look(stepd, shell, child(120, 2))
		use := m.look(stepd, shell, child(120, 2, thread{ran: 10})).Jobs[0]
		assert.Equal(t, []any{1.0, false}, []any{use.Used, use.GPUs.Known})
		close(unstuck)
		synctest.Wait()
		assert.Equal(t, 2, calls, "one query, of two calls, was under way")
		assert.True(t, m.look().Jobs[0].GPUs.Known)
	})
}

func busyIsAShare(t assert.TestingT, devices, users string) {
	for _, g := range parseGPUs(devices, users) {
		assert.InDelta(t, 0.5, g.Busy.Value, 0.5)
		for _, mem := range g.users {
			assert.GreaterOrEqual(t, mem, job.Bytes(0))
		}
	}
}

func TestAnyOutputGivesSaneGPUs(t *testing.T) {
	line := rapid.StringMatching(`((-?\d{1,12}|GPU-a|\[N/A\]|NaN|Enabled)(, |, |, |\n)){0,12}`)
	property.Check(t, func(t *rapid.T) { busyIsAShare(t, line.Draw(t, "devices"), line.Draw(t, "users")) })
}

func FuzzGPUs(f *testing.F) {
	f.Add("0, GPU-a, 80, Disabled\n", "GPU-a, 120, 4096\n")
	f.Fuzz(func(t *testing.T, devices, users string) { busyIsAShare(t, devices, users) })
}
