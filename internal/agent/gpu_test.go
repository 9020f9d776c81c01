package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/proc"
	"jobcoach/internal/testutil/property"
)

// card is a GPU as nvidia-smi shows it.
type card struct {
	// use is its MIG mode and the percentages of its engines.
	use  string
	pids []int
	// A lost card fails, and one that hangs blocks, every call that includes it.
	isLost bool
	hangs  chan struct{}
}

const (
	idleCard = "Disabled, 0, 0, 0, 0, 0"
	busyCard = "Disabled, 80, 0, 0, [N/A], [N/A]"
	migCard  = "Enabled, [N/A], [N/A], [N/A], [N/A], [N/A]"
)

func nvidiaSMIOf(cards []card) proc.Runner {
	return func(_ context.Context, c proc.Command) (proc.Output, error) {
		args := strings.Join(c.Args, " ")
		var out proc.Output
		for i, card := range cards {
			switch {
			case strings.Contains(args, "--id=") && !strings.Contains(args, fmt.Sprintf("--id=0000:%db:00.0", i)):
			case card.isLost:
				return proc.Output{Stdout: "Unable to determine the device handle for GPU0000:1B:00.0: GPU is lost\n"}, errors.New("exit status 15")
			case card.hangs != nil:
				<-card.hangs
			case strings.Contains(args, "--query-gpu"):
				out.Stdout += fmt.Sprintf("%d, 00000000:%[1]dB:00.0, GPU-%[1]d, 81920, %s\r\n", i, card.use)
			default:
				for _, pid := range card.pids {
					out.Stdout += fmt.Sprintf("GPU-%d, %d, 4096\n", i, pid)
				}
			}
		}
		return out, nil
	}
}

// gpuMachine runs job 7, whose process 120 has some devices open, and job 8 with process 300.
func gpuMachine(t *testing.T, cards []card, opened ...int) *machine {
	m := newMachine(t)
	m.run = nvidiaSMIOf(cards)
	const job8 = "0::/system.slice/slurmstepd.scope/job_8"
	m.show(stepd, shell, child(120, 2), fake{pid: 300, parent: 1, uid: bob, cgroup: job8}, fake{pid: 310, parent: 1, uid: bob, cgroup: job8, name: "nvidia-cuda-mps"})
	for i := range cards {
		m.write(fmt.Sprintf("proc/driver/nvidia/gpus/0000:%db:00.0/information", i), fmt.Sprintf("Model: \t\t NVIDIA\nDevice Minor: \t %d\n", i))
	}
	m.write("proc/120/fd/0", "")
	for _, minor := range opened {
		require.NoError(t, os.Symlink(fmt.Sprint("/dev/nvidia", minor), filepath.Join(m.root, fmt.Sprint("proc/120/fd/1", minor))))
	}
	return m
}

func (m *machine) gpusOfJob7() job.Maybe[float64] {
	m.look()
	return m.look().Jobs[0].GPUs
}

func TestGPUsOfAJob(t *testing.T) {
	var unknown job.Maybe[float64]
	ours, theirs := []int{120}, []int{300}
	lost := card{isLost: true}
	for name, c := range map[string]struct {
		cards  []card
		opened []int
		want   job.Maybe[float64]
	}{
		"busy":                         {[]card{{use: busyCard, pids: ours}, {use: busyCard, pids: theirs}}, []int{0}, job.Some(0.8)},
		"on two":                       {[]card{{use: busyCard, pids: ours}, {use: busyCard, pids: ours}}, []int{0, 1}, job.Some(1.6)},
		"only holds memory":            {[]card{{use: idleCard, pids: ours}, {use: busyCard, pids: theirs}}, []int{0, 1}, job.Some(0.0)},
		"on none":                      {[]card{{use: idleCard}, {use: busyCard, pids: theirs}}, nil, job.Some(0.0)},
		"encodes video":                {[]card{{use: "Disabled, 0, 70, 0, 0, 0", pids: ours}}, []int{0}, job.Some(0.7)},
		"decodes video":                {[]card{{use: "[N/A], 5, [N/A], 40, 0, 0", pids: ours}}, []int{0}, job.Some(0.4)},
		"not available":                {[]card{{use: "Disabled, [N/A], 0, 0, 0, 0", pids: ours}}, []int{0}, unknown},
		"on MIG":                       {[]card{{use: migCard, pids: ours}}, []int{0}, unknown},
		"on MIG, and not listed":       {[]card{{use: migCard}}, []int{0}, unknown},
		"idle beside MIG":              {[]card{{use: idleCard, pids: ours}, {use: migCard}}, []int{0, 1}, job.Some(0.0)},
		"on none, beside MIG":          {[]card{{use: idleCard}, {use: migCard, pids: theirs}}, nil, job.Some(0.0)},
		"busy beside a lost one":       {[]card{{use: busyCard, pids: ours}, lost}, []int{0}, job.Some(0.8)},
		"idle beside a lost one":       {[]card{{use: idleCard, pids: ours}, lost}, []int{0}, job.Some(0.0)},
		"on a lost one":                {[]card{{use: idleCard, pids: ours}, lost}, []int{0, 1}, unknown},
		"through the site's MPS":       {[]card{{use: busyCard, pids: []int{999}}}, nil, unknown},
		"through another job's MPS":    {[]card{{use: busyCard, pids: []int{310}}}, nil, unknown},
		"idle beside MPS":              {[]card{{use: idleCard, pids: ours}, {use: busyCard, pids: []int{999}}}, []int{0}, job.Some(0.0)},
		"graphics, on a shared device": {[]card{{use: busyCard, pids: theirs}}, []int{0}, unknown},
		"no devices":                   {nil, nil, unknown},
	} {
		t.Run(name, func(t *testing.T) {
			m := gpuMachine(t, c.cards, c.opened...)
			assert.Equal(t, c.want, m.gpusOfJob7())
			if name == "busy" {
				assert.Equal(t, []Device{{Busy: job.Some(0.8), Mem: 4 * job.GiB}}, m.look().Jobs[0].Devices)
				assert.Empty(t, m.GPUProblems)
			}
		})
	}
}

func TestAJobWhoseFilesCannotBeSeenMayBeOnALostGPU(t *testing.T) {
	m := gpuMachine(t, []card{{use: idleCard, pids: []int{120}}, {isLost: true}})
	m.write("proc/110/fd", "not a folder")
	assert.False(t, m.gpusOfJob7().Known)
}

func TestAnOlderDriverGivesVideoInItsLongReport(t *testing.T) {
	cards := []card{{use: "Disabled, 0"}, {use: "Disabled, 1", pids: []int{120}}}
	m := gpuMachine(t, cards)
	m.run = func(ctx context.Context, c proc.Command) (proc.Output, error) {
		const section = "GPU 00000000:%dB:00.0\n    Utilization\n        Gpu   : 1 %%\n        Encoder   : %d %%\n        Decoder   : 0 %%\n    GPU Utilization Samples\n"
		switch {
		case strings.Contains(c.Args[0], "utilization.encoder"):
			return proc.Output{Stdout: "Field \"utilization.encoder\" is not a valid field to query.\n\n"}, errors.New("exit status 2")
		case c.Args[0] == "--query":
			return proc.Output{Stdout: fmt.Sprintf(section+section, 0, 90, 1, 12)}, nil
		}
		return nvidiaSMIOf(cards)(ctx, c)
	}
	assert.Equal(t, job.Some(0.12), m.gpusOfJob7())
	assert.Empty(t, m.GPUProblems)
}

func TestAGPUThatHangsLosesOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cards := []card{{use: busyCard, pids: []int{120}}, {hangs: make(chan struct{})}}
		defer close(cards[1].hangs)
		m := gpuMachine(t, cards)
		var underWay atomic.Int32
		m.run = func(ctx context.Context, c proc.Command) (proc.Output, error) {
			underWay.Add(1)
			defer underWay.Add(-1)
			return nvidiaSMIOf(cards)(ctx, c)
		}
		for range 3 {
			assert.Equal(t, job.Some(0.8), m.gpusOfJob7())
		}
		assert.Equal(t, []string{"GPU 0000:1b:00.0: nvidia-smi gave no answer within 10s"}, m.GPUProblems)
		assert.EqualValues(t, 4, underWay.Load(), "two calls for all devices and two for that one, and none piles up")
	})
}

func TestAnNvidiaSmiThatIsSlowForAllGPUsIsAskedForEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cards := []card{{use: busyCard, pids: []int{120}}, {use: idleCard}}
		m := gpuMachine(t, cards)
		m.run = func(ctx context.Context, c proc.Command) (proc.Output, error) {
			time.Sleep(8 * time.Second)
			if !strings.HasPrefix(c.Args[len(c.Args)-1], "--id=") {
				time.Sleep(8 * time.Second)
			}
			return nvidiaSMIOf(cards)(ctx, c)
		}
		assert.Equal(t, job.Some(0.8), m.gpusOfJob7())
	})
}

func TestAGPUsProblemIsLoggedWhenItComesAndGoes(t *testing.T) {
	cards := []card{{use: busyCard}, {isLost: true}, {use: migCard}}
	m := gpuMachine(t, cards)
	var log bytes.Buffer
	var logged []string
	for i := range 4 {
		if i == 2 {
			cards[1], cards[2] = cards[0], cards[0]
		}
		m.look()
		logged = logGPUProblems(slog.New(slog.NewTextHandler(&log, nil)), logged, m.GPUProblems)
	}
	assert.Regexp(t, `^.*0000:1b:00.0: nvidia-smi says: .*GPU is lost.*\n.*0000:2b:00.0: .*MIG.*\n.*all GPUs are measured again\"\n$`, log.String())
}

func busyIsAShare(t assert.TestingT, devices, users string) {
	all, _ := parseGPUs(devices)
	all.addUsers(users)
	all.addVideo(users)
	for _, g := range all {
		assert.InDelta(t, 0.5, g.Busy.Value, 0.5)
		for _, mem := range g.users {
			assert.GreaterOrEqual(t, mem, job.Bytes(0))
		}
	}
}

func TestAnyOutputGivesSaneGPUs(t *testing.T) {
	line := rapid.StringMatching(`((-?\d{1,3}|\d{12}|GPU-a|\[N/A\]|NaN|Enabled|GPU 1\n Encoder : \d{1,3} %)(, |, |, |, |, |\n)){0,16}`)
	property.Check(t, func(t *rapid.T) { busyIsAShare(t, line.Draw(t, "devices"), line.Draw(t, "users")) })
}

func FuzzGPUs(f *testing.F) {
	f.Add("0, 00000000:1B:00.0, GPU-a, "+busyCard, "GPU-a, 120, 4096\n")
	f.Fuzz(func(t *testing.T, devices, users string) { busyIsAShare(t, devices, users) })
}

func TestEachDeviceOfAJobIsReported(t *testing.T) {
	devices := func(cards ...card) []job.GPUDevice {
		m := gpuMachine(t, cards, 0, 1)
		m.look()
		report := m.look()
		require.NoError(t, report.Check(report.At))
		return report.Jobs[0].GPUDevices
	}
	ours := card{use: busyCard, pids: []int{120}}
	want := []job.GPUDevice{{ID: "0", Busy: 0.8, MemPeak: job.Some(4 * job.GiB), MemTotal: 80 * job.GiB}}
	assert.Equal(t, want, devices(ours, card{use: idleCard}))
	assert.Equal(t, want, devices(ours, card{use: busyCard, pids: []int{300}}))
	assert.Empty(t, devices(ours, card{use: busyCard, pids: []int{999}}), "its work may be on the second too, through MPS")
	assert.True(t, isBadDevice(job.GPUDevice{ID: "0", Busy: 2}))
}
