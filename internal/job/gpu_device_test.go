package job

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func afterMinutesOnGPUs(minutes int, devices func(minute int) []GPUDevice, listsThem bool) Job {
	timeline := Timeline{Node: "n1"}
	for minute := range minutes {
		p := Point{End: begun.Add(time.Duration(minute+1) * time.Minute), Span: 60, Used: 1, Wanted: float64(1 + minute%7), GPUs: Some(0.0)}
		for _, d := range devices(minute) {
			p.GPUs.Value += d.Busy
			if listsThem {
				p.GPUDevices = append(p.GPUDevices, d)
			}
		}
		timeline.Add(p)
	}
	end := begun.Add(time.Duration(minutes) * time.Minute)
	j := Job{State: Completed, Start: begun, End: end, Elapsed: Some(Seconds(60 * minutes)), Nodes: []string{"n1"}, GPUs: 4}
	return j.WithTimelines([]Timeline{timeline}, end)
}

func TestJoinedPointsKeepADeviceThatWorkedOnce(t *testing.T) {
	devices := func(minute int) []GPUDevice {
		main := GPUDevice{ID: "2", Busy: 0.5, MemPeak: Some(4 * GiB), MemTotal: 80 * GiB}
		switch {
		case minute < 100:
			return nil
		case minute == 300:
			main.MemPeak = Some(30 * GiB)
			return []GPUDevice{main, {ID: "3", Busy: 1, MemPeak: Some(GiB), MemTotal: 80 * GiB}}
		}
		return []GPUDevice{main}
	}
	j := afterMinutesOnGPUs(1000, devices, true)
	assert.Equal(t, "[45% busy, memory 30 GiB of 80 GiB <1% busy, memory 1 GiB of 80 GiB untouched untouched]", fmt.Sprint(j.GPURows()))
	assert.Equal(t, 2, j.UntouchedGPUs())

	j = afterMinutesOnGPUs(1000, devices, false)
	assert.True(t, j.GPUsUsed.Known)
	assert.Empty(t, j.GPUDevices, "work that no device accounts for leaves none untouched")
}

func TestALargeJobHasFewRows(t *testing.T) {
	j := Job{GPUs: 64, Nodes: []string{"a", "b"}}
	var devices []GPUDevice
	for i := range j.GPUs {
		devices = append(devices, GPUDevice{Node: j.Nodes[i%2], ID: fmt.Sprint(i / 2), Busy: float64(max(i-3, 0)) / 100})
	}
	rows := j.WithGPUDevices(devices).GPURows()
	require.Len(t, rows, 8)
	assert.Equal(t, "GPU 31 of b", rows[0].Name)
	assert.Equal(t, "54 more GPUs", rows[3].Name)
	assert.Equal(t, GPURow{Name: "4 GPUs", Use: "0%", IsUntouched: true}, rows[7])
	assert.Empty(t, j.WithGPUDevices(devices[1:]).GPUDevices, "a list that lacks one proves nothing")
}
