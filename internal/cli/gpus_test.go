package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

// gpuDump has 20 runs each of frank, who keeps 1 of 4 GPUs busy, kim, who keeps 2, and heidi, who fills 6 of her one GPU's 80 GiB.
// Their last jobs are 119, 219 and 319.
func gpuDump(t *testing.T) string {
	var dump strings.Builder
	fmt.Fprintln(&dump, "JobID|User|Account|Partition|State|Start|End|ElapsedRaw|TimelimitRaw|AllocTRES|TotalCPU|MaxRSS|NodeList|AdminComment|JobName")
	for i, w := range []struct {
		user, name                            string
		seconds, limit, cores, load, mem, gib int
		use                                   []int
	}{
		{"frank", "submitit", 35000, 2880, 32, 2, 120, 20, []int{92, 0, 0, 0}},
		{"kim", "ddp", 36000, 720, 8, 7, 64, 50, []int{95, 95, 0, 0}},
		{"heidi", "finetune", 30000, 600, 30, 2, 120, 9, []int{60}},
	} {
		use, used, total := map[int]int{}, map[int]int{}, map[int]int{}
		for id, percent := range w.use {
			use[id], used[id], total[id] = percent, min(percent, 1)*6<<30, 80<<30
		}
		var summary bytes.Buffer
		zipper := gzip.NewWriter(&summary)
		node := map[string]any{"used_memory": w.gib << 30, "gpu_utilization": use, "gpu_used_memory": used, "gpu_total_memory": total}
		require.NoError(t, json.NewEncoder(zipper).Encode(map[string]any{"total_time": w.seconds, "nodes": map[string]any{"n4": node}}))
		require.NoError(t, zipper.Close())
		for day := range 20 {
			start := time.Date(2026, 3, 1+day, 12, 0, 0, 0, time.Local).Unix()
			fmt.Fprintf(&dump, "%d|%s|physics|gpu|COMPLETED|%d|%d|%d|%d|billing=%d,cpu=%d,mem=%dG,node=1,gres/gpu=%d|%d:00||n4|JS1:%s|%s\n",
				100*(i+1)+day, w.user, start, start+int64(w.seconds), w.seconds, w.limit, w.cores+30*len(w.use), w.cores, w.mem, len(w.use),
				w.load*w.seconds/60, base64.StdEncoding.EncodeToString(summary.Bytes()), w.name)
		}
	}
	return dump.String()
}

func TestAMonthOfGPUJobs(t *testing.T) {
	c := channels{t: t, folder: t.TempDir()}
	for name, value := range map[string]string{"HOME": c.folder, "XDG_CACHE_HOME": c.folder, "JOBCOACH_TOKEN": "any", "CALLER": "chief"} {
		t.Setenv(name, value)
	}
	write := func(name, content string) string {
		path := filepath.Join(c.folder, name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	dump := write("dump.txt", gpuDump(t))
	stored := source{settings: write("store.yaml", "store: jobs.db\n"), path: c.folder}
	c.output(stored, "import "+dump)
	c.url = serveStore(t, filepath.Join(c.folder, "jobs.db"), config.Monitor{})
	served := source{settings: write("server.yaml", "store: none.db\nserver: {url: '"+c.url+"'}\n"), path: c.folder}
	c.sources = []source{stored, served, {settings: write("file.yaml", "store: none.db\n"), path: c.folder, flags: []string{"--from", dump}}}

	assert.Equal(t, 1, c.recommended("119").GPUs)
	assert.Equal(t, 2, c.recommended("219").GPUs)
	assert.Empty(t, c.recommended("319").GPUType, "the site has no smaller one")
	for _, s := range c.sources {
		frank := c.output(s, "job 119")
		assert.Regexp(t, `GPU 0 +92% +6 GiB of 80 GiB\nGPU 1 +0% +untouched\n`, frank)
		assert.NotContains(t, frank, "loader")
		assert.Equal(t, job.GPUDevice{Node: "n4", ID: "1", Busy: 0.95, MemPeak: job.Some(6 * job.GiB), MemTotal: 80 * job.GiB},
			decode[profile.Entry](t, c.output(s, "job 219 --format json")).GPUDevices[1])
		kim := c.output(s, "report --user kim")
		assert.Contains(t, kim, "1. ddp: ask for 2 GPUs, not 4")
		assert.Regexp(t, `GPU-hours by workload\n(?s:.*)ddp +800 +420 +48%`, kim)
		var ranked []string
		for _, u := range decode[report.Cluster](t, c.output(s, "report --all --format json")).GPUUsers {
			ranked = append(ranked, u.Name)
		}
		assert.Equal(t, []string{"frank", "kim", "heidi"}, ranked)
	}
	assert.Regexp(t, `(?s)Its GPUs.*GPU 0.*92%.*6 GiB of 80 GiB.*GPU 3.*untouched`, c.get("/jobs/119"))
	t.Setenv("CALLER", "frank")
	assert.Contains(t, strings.Join(strings.Fields(c.output(served, "ask how efficient was job 119")), " "), "GPU 0: 92% busy, memory 6 GiB of 80 GiB; GPU 1: untouched")

	write("site.yaml", "queues:\n  gpu:\n    max_time: 48h\n    nodes: [{cores: 32, mem: 128G, gpus: 4, gpu_types: [a100, 3g.40gb, 1g.10gb]}]\n")
	withSlices := source{settings: write("slices.yaml", "store: jobs.db\nlint: {site: site.yaml}\n"), path: c.folder}
	heidi := c.output(withSlices, "job 319")
	assert.Contains(t, heidi, "#SBATCH --gres=gpu:3g.40gb:1")
	assert.Contains(t, heidi, "Holding 30 cores and 120 GiB with 1 GPU")
	assert.Greater(t, decode[profile.Entry](t, c.output(withSlices, "job 319 --format json")).Recommended.Time, job.Seconds(1.8*30000))
}
