package prometheus

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

// addDevices gives jobs 50 to 52 a busy GPU whose memory peaks once, and an untouched one.
func (s scrapes) addDevices() {
	for i, busy := range []float64{90, 0} {
		used := burst(busy/30*gib, busy/15*gib, 40, 40.5)
		card := fmt.Sprintf(`instance="g2:9445",minor_number="%d",uuid="GPU-%[1]d"}`, i)
		for _, labels := range []string{`{jobid="50",` + card, `{rack="old",` + card} {
			s.gauge("nvidia_gpu_duty_cycle"+labels, 10, 70, steady(busy))
			s.gauge("nvidia_gpu_memory_used_bytes"+labels, 10, 70, used)
			s.gauge("nvidia_gpu_memory_total_bytes"+labels, 10, 70, steady(80*gib))
		}
		s.gauge(`nvidia_gpu_jobId{rack="old",`+card, 10, 70, steady(51))

		labels := fmt.Sprintf(`{gpu="%d",UUID="GPU-%[1]d",hpc_job="52",instance="g2:9400"}`, i)
		s.gauge("DCGM_FI_DEV_GPU_UTIL"+labels, 10, 70, steady(busy))
		s.gauge("DCGM_FI_DEV_FB_USED"+labels, 10, 70, func(minute float64) float64 { return used(minute) / (1 << 20) })
		s.gauge("DCGM_FI_DEV_FB_FREE"+labels, 10, 70, func(minute float64) float64 { return (80*gib - used(minute)) / (1 << 20) })
	}
}

func testDevices(t *testing.T, url string) {
	for id, exporter := range map[int]string{50: "jobstats", 51: "jobstats", 52: "dcgm"} {
		settings := exporters(exporter)
		settings.URL = url
		jobs := []job.Job{withGPUs(ran(id, 10, 70, "g2"), 2)}
		require.NoError(t, New(settings).AddUse(t.Context(), jobs, at(present)))
		var rows []string
		for _, row := range jobs[0].GPURows() {
			rows = append(rows, fmt.Sprint(row.Name, ": ", row))
		}
		assert.Equal(t, []string{"GPU 0: 90% busy, memory 6 GiB of 80 GiB", "GPU 1: untouched"}, rows, id)
	}
}
