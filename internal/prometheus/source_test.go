package prometheus

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
)

const (
	gib = float64(job.GiB)
	// present is the minute at which the tests ask.
	present = 720
)

// ran is a job as Slurm gives it, with the file cache in its memory. One that ends at present still runs.
func ran(id int, from, to float64, nodes ...string) job.Job {
	j := job.Job{
		ID: strconv.Itoa(id), Serial: int64(id), Cluster: "elm", State: job.Completed, Nodes: nodes, Start: at(from), End: at(to),
		Elapsed: job.Some(job.Seconds(60 * (to - from))), Cores: 16, Mem: 64 * job.GiB, MemPeak: 64 * job.GiB, MemHasCache: true,
	}
	if to == present {
		j.State, j.End = job.Running, job.Job{}.End
	}
	return j
}

func withGPUs(j job.Job, gpus int) job.Job {
	j.GPUs = gpus
	return j
}

// figures rounds to what samples can show.
func figures(j job.Job) string {
	var parts []string
	if load, measured := j.Load(); measured {
		parts = append(parts, fmt.Sprintf("cores=%.0f peak=%.0f", load, j.Profile.Peak))
	}
	if j.MemSource == job.FromPrometheus {
		parts = append(parts, fmt.Sprintf("mem=%.0f", float64(j.MemPeak)/gib))
	}
	if j.MemUneven > 0 {
		parts = append(parts, fmt.Sprintf("uneven=%.0f", float64(j.MemUneven)/gib))
	}
	if j.GPUsUsed.Known {
		parts = append(parts, fmt.Sprintf("gpus=%.1f/%d", j.GPUsUsed.Value, j.GPUs))
	}
	if j.GPUActivity.Idle > 0 {
		parts = append(parts, fmt.Sprintf("idle=%.0fh", math.Round(float64(j.GPUActivity.Idle)/3600)))
	}
	return strings.Join(parts, " ")
}

// jobstats writes what its cgroup exporter does, with a step beside the job.
func (s scrapes) jobstats(id any, target string, from, to float64, busy, heldGiB byMinute) {
	for _, step := range []string{"", `,step="batch"`} {
		labels := fmt.Sprintf(`{jobid="%v",%s%s}`, id, target, step)
		s.counter("cgroup_cpu_total_seconds"+labels, from, to, busy)
		s.gauge("cgroup_memory_rss_bytes"+labels, from, to, func(minute float64) float64 { return heldGiB(minute) * gib })
		s.gauge("cgroup_memory_cache_bytes"+labels, from, to, steady(50*gib))
		busy, heldGiB = steady(99), steady(99)
	}
}

func (s scrapes) cgroupExporter(cgroup string, from, to float64, busy float64) {
	labels := fmt.Sprintf(`{cgroup=%q,instance="c1:9306"}`, cgroup)
	s.counter("cgroup_cpu_total_seconds"+labels, from, to, steady(busy))
	s.gauge("cgroup_memory_used_bytes"+labels, from, to, steady(53*gib))
	s.gauge("cgroup_memory_rss_bytes"+labels, from, to, steady(53*gib))
	s.gauge("cgroup_memory_cache_bytes"+labels, from, to, steady(50*gib))
}

func (s scrapes) dcgm(metric string, id, device int, from, to float64, percent byMinute) {
	s.gauge(fmt.Sprintf(`DCGM_FI_DEV_%s_UTIL{gpu="%d",UUID="GPU-%[2]d",hostname="g1",hpc_job="%d",instance="g1:9400"}`, metric, device, id), from, to, percent)
}

const n1, n2 = `cluster="elm",instance="n1:9306"`, `cluster="elm",instance="n2.example.edu:9306"`

func clusterHistory() scrapes {
	s := scrapes{}
	s.jobstats(1, n1, 0, present, steady(4), burst(2, 9, 300, 300.5))
	s.jobstats(2, n1, 10, 70, steady(8), steady(1))
	s.gauge(`cgroup_memory_shmem_bytes{jobid="2",`+n1+`}`, 10, 70, steady(2*gib))
	s.jobstats(3, n1, 10, 210, steady(8), steady(10))
	s.jobstats(3, n2, 10, 210, steady(2), steady(2))
	// It is requeued after a short and heavy run, and again later.
	s.jobstats(4, n1, 10, 20, steady(16), steady(60))
	s.jobstats(4, n1, 22, 680, steady(1), steady(3))
	s.jobstats(4, n1, 682, present, steady(12), steady(40))
	s.jobstats(5, n1, 10, 110, steady(2), steady(5))
	s.jobstats(5, `cluster="oak",instance="n1:9306"`, 10, 110, steady(16), steady(60))
	s.jobstats(5, n2, 10, 110, steady(16), steady(60))
	// These two have a gap, of a third and of a twentieth.
	s.jobstats(6, n1, 0, 100, steady(4), steady(5))
	s.jobstats(6, n1, 200, 300, steady(4), steady(5))
	s.jobstats(7, n1, 0, 330, steady(4), steady(5))
	s.jobstats(7, n1, 365, 700, steady(4), steady(5))
	s.jobstats(8, n1, 0, 700, func(minute float64) float64 { return 1 + 8*float64(int(minute)%4/3) }, burst(1, 30, 699.5, 700))
	s.jobstats(9, `instance="n1.north:9306"`, 10, 70, steady(1), steady(1))
	s.jobstats(9, `instance="n1.south:9306",site="south"`, 10, 70, steady(6), steady(6))
	s.jobstats(10, `instance="10.0.0.1:9306",host="n1"`, 600, present, steady(3), steady(3))
	s.jobstats("s0R9MB58ZF5A00", `instance="n9:9306",site="new"`, 600, present, steady(3), steady(3))

	s.cgroupExporter("/system.slice/slurmstepd.scope/job_20", 10, 130, 6)
	s.cgroupExporter("/system.slice/slurmstepd.scope/job_200", 10, 130, 16)
	s.cgroupExporter("/torque/21[3].head", 10, 70, 2)
	const failing = `{cgroup="/slurm/uid_1001/job_22",instance="c1:9306"}`
	s.gauge("cgroup_cpu_total_seconds"+failing, 10, 130, func(minute float64) float64 { return 120 * minute * burst(1, 0, 100, 100.5)(minute) })
	s.gauge("cgroup_exporter_collect_error"+failing, 100, 100.5, steady(1))

	const card = `instance="g1:9445",minor_number="0",uuid="GPU-0"`
	s.gauge(`nvidia_gpu_duty_cycle{jobid="30",`+card+`}`, 10, 70, steady(80))
	s.gauge(`nvidia_gpu_graphics_util_percent{jobid="30",`+card+`}`, 10, 70, steady(0.7))
	s.gauge(`nvidia_gpu_graphics_util_percent{jobid="31",GPU_I_ID="3",`+card+`}`, 10, 70, steady(0.5))
	s.gauge(`nvidia_gpu_duty_cycle{`+card+`}`, 100, 220, burst(90, 20, 160, 220))
	s.gauge(`nvidia_gpu_jobId{`+card+`}`, 100, 220, burst(32, 12345678, 160, 220))

	s.dcgm("GPU", 40, 0, 0, present, burst(0, 100, 0, 360))
	s.dcgm("GPU", 40, 1, 0, present, burst(0, 50, 590, 590.5))
	s.dcgm("GPU", 41, 2, 600, present, steady(0))
	s.dcgm("ENC", 41, 2, 600, present, steady(60))
	s.dcgm("DEC", 41, 2, 600, present, steady(10))
	s.dcgm("GPU", 42, 3, 600, present, steady(0))
	s.dcgm("ENC", 42, 4, 600, present, steady(0))
	s.dcgm("GPU", 43, 5, 0, 560, steady(0))
	s.dcgm("GPU", 43, 5, 600, present, steady(0))
	s.dcgm("GPU", 44, 6, 0, 700, steady(0))
	s.dcgm("GPU", 45, 7, 600, present, steady(0x7ffffff0))
	s.gauge(`DCGM_FI_PROF_GR_ENGINE_ACTIVE{gpu="0",GPU_I_ID="2",hpc_job="46",instance="g1:9400"}`, 10, 70, steady(0.3))
	s.addDevices()
	return s
}

func TestAgainstARealPrometheus(t *testing.T) {
	url := clusterHistory().serve(t)
	t.Run("figures", func(t *testing.T) { testFigures(t, url) })
	t.Run("pass by pass", func(t *testing.T) { testPassByPass(t, url) })
	t.Run("a bad query", func(t *testing.T) { testBadQuery(t, url) })
	t.Run("devices", func(t *testing.T) { testDevices(t, url) })
	t.Run("doctor", func(t *testing.T) { testDoctor(t, url) })
}

func exporters(names ...string) config.Prometheus { return config.Prometheus{Exporters: names} }

func testFigures(t *testing.T, url string) {
	type expected struct {
		name string
		job  job.Job
		want string
	}
	requeued, unnamed, shared, task := ran(4, 10, 20, "n1"), ran(5, 10, 110, "n1"), withGPUs(ran(42, 600, present, "g1"), 1), ran(2, 10, 70, "n1")
	requeued.State = "requeued"
	unnamed.Cluster = ""
	shared.SharesGPUs = true
	task.ID = "1_7"
	torque := ran(21, 10, 70, "c1")
	torque.ID = "21[3].head"
	for _, group := range []struct {
		settings config.Prometheus
		cases    []expected
	}{
		{exporters("jobstats"), []expected{
			{"running, with a peak of one sample", ran(1, 0, present, "n1"), "cores=4 peak=4 mem=9"},
			{"an array's task, with shared memory", task, "cores=8 peak=8 mem=3"},
			{"on two nodes", ran(3, 10, 210, "n1", "n2"), "cores=10 peak=10 mem=12 uneven=20"},
			{"before a requeue", requeued, "cores=16 peak=16 mem=60"},
			{"between two other attempts", ran(4, 22, 680, "n1"), "cores=1 peak=1 mem=3"},
			{"after a requeue", ran(4, 682, present, "n1"), "cores=12 peak=12 mem=40"},
			{"a recycled id", ran(2, 300, 400, "n1"), ""},
			{"beside another cluster and node", ran(5, 10, 110, "n1"), "cores=2 peak=2 mem=5"},
			{"a node without series", ran(7, 0, 300, "n1", "n2"), ""},
			{"a long gap", ran(6, 0, 300, "n1"), ""},
			{"a gap that could hide the peak", ran(7, 0, 700, "n1"), "cores=4 peak=4"},
			{"short phases, and a peak at the end", ran(8, 0, 700, "n1"), "cores=3 peak=9 mem=30"},
			{"two machines of one name", ran(9, 10, 70, "n1"), ""},
			{"a GPU", withGPUs(ran(30, 10, 70, "g1"), 1), "gpus=0.8/1"},
			{"a MIG slice that accounting lacks", ran(31, 10, 70, "g1"), "gpus=0.5/1"},
			{"the older GPU exporter", withGPUs(ran(12345678, 160, 220, "g1"), 1), "gpus=0.2/1"},
		}},
		{exporters("jobstats"), []expected{{"one of two clusters, unnamed", unnamed, ""}}},
		{config.Prometheus{Exporters: []string{"jobstats"}, Cluster: "oak"}, []expected{{"a named cluster", unnamed, "cores=16 peak=16 mem=60"}}},
		{config.Prometheus{Exporters: []string{"jobstats"}, Selector: `site="south"`}, []expected{{"a selector", ran(9, 10, 70, "n1"), "cores=6 peak=6 mem=6"}}},
		{
			config.Prometheus{Exporters: []string{"jobstats"}, NodeLabel: "host", Queries: config.PrometheusQueries{Memory: `2 * cgroup_memory_rss_bytes{jobid=~"$ids",step=""} # twice`}},
			[]expected{{"a site's label and query", ran(10, 600, present, "n1"), "cores=3 peak=3 mem=6"}},
		},
		{exporters("cgroup", "dcgm"), []expected{
			{"the cgroup exporter", ran(20, 10, 130, "c1"), "cores=6 peak=6 mem=3"},
			{"Torque", torque, "cores=2 peak=2 mem=3"},
			{"a cgroup that it once could not read", ran(22, 10, 130, "c1"), "cores=2 peak=2"},
			{"idle since one sample of one GPU", withGPUs(ran(40, 0, present, "g1"), 2), "gpus=0.5/2 idle=2h"},
			{"video", withGPUs(ran(41, 600, present, "g1"), 1), "gpus=0.6/1"},
			{"one of two GPUs unseen", withGPUs(ran(42, 600, present, "g1"), 2), ""},
			{"a shared GPU", shared, "idle=2h"},
			{"idle since a gap", withGPUs(ran(43, 0, present, "g1"), 1), "gpus=0.0/1 idle=2h"},
			{"not seen lately", withGPUs(ran(44, 0, present, "g1"), 1), "gpus=0.0/1"},
			{"DCGM's blank value", withGPUs(ran(45, 600, present, "g1"), 1), ""},
			{"a MIG slice", withGPUs(ran(46, 10, 70, "g1"), 1), "gpus=0.3/1"},
		}},
	} {
		group.settings.URL = url
		require.NoError(t, group.settings.Check())
		var jobs []job.Job
		for _, c := range group.cases {
			jobs = append(jobs, c.job)
		}
		require.NoError(t, New(group.settings).AddUse(t.Context(), jobs, at(present)))
		for i, c := range group.cases {
			assert.Equal(t, c.want, figures(jobs[i]), c.name)
		}
	}
}

func testPassByPass(t *testing.T, url string) {
	source := New(config.Prometheus{URL: url, Exporters: []string{"jobstats", "dcgm"}})
	var jobs []job.Job
	for minute := 20.0; minute <= present; minute += 35 {
		jobs = []job.Job{ran(1, 0, present, "n1"), withGPUs(ran(40, 0, present, "g1"), 2)}
		jobs[0].Elapsed = job.Some(job.Seconds(60 * minute))
		require.NoError(t, source.AddUse(t.Context(), jobs, at(minute)))
	}
	assert.Equal(t, "cores=4 peak=4 mem=9", figures(jobs[0]))
	assert.Equal(t, "gpus=0.5/2 idle=2h", figures(jobs[1]))
	assert.True(t, jobs[1].GPUActivity.Worked)
	_, unread, _ := source.plan(jobs[:1], at(present+5))
	require.Len(t, unread[cores], 1)
	assert.EqualValues(t, 300, unread[cores][0].to-unread[cores][0].from, "only the time since is asked for")
}

func testBadQuery(t *testing.T, url string) {
	jobs := []job.Job{ran(2, 10, 70, "n1")}
	source := New(config.Prometheus{URL: url, Exporters: []string{"jobstats"}, Queries: config.PrometheusQueries{Cores: `rate(cpu{jobid=~"$ids"})`}})
	assert.ErrorContains(t, source.AddUse(t.Context(), jobs, at(present)), "reading cores from Prometheus: "+url+" refused the query: ")
	assert.Equal(t, "mem=3", figures(jobs[0]))
}

func testDoctor(t *testing.T, url string) {
	elsewhere := ran(1, 0, present, "n1")
	elsewhere.Cluster = "ash"
	for _, c := range []struct {
		settings config.Prometheus
		job      job.Job
		want     string
	}{
		{exporters("jobstats"), ran(1, 0, present, "n1"), "ok memory: seen for 1 of 1 running job \n"},
		{exporters("jobstats"), ran(1, 0, present, "n1"), "does not show video"},
		{exporters("cgroup"), ran(1, 719, present, "n1"), "cannot tell shared memory"},
		{exporters("dcgm"), withGPUs(ran(40, 0, present, "g1"), 2), "ok GPUs: seen for 1 of 1 running job \n"},
		{exporters("dcgm"), withGPUs(ran(1, 0, present, "g1"), 2), "warning GPUs: seen for 0 of 1 running job; no series names job 1 have the prolog"},
		{exporters("dcgm"), ran(1, 0, present, "n1"), "skipped cores: "},
		{exporters("jobstats"), ran(1, 0, present, "n1", "n2"), "PrologFlags=Contain"},
		{exporters("jobstats"), elsewhere, `cluster="elm", not "ash"`},
		{exporters("jobstats"), ran(10, 0, present, "n1"), `name "10.0.0.1:9306" set prometheus.node_label`},
		{exporters("jobstats"), ran(99, 0, present, "n9"), "by SLUID set CgroupJobIdPaths=yes"},
		{config.Prometheus{Queries: config.PrometheusQueries{GPU: "$ids("}}, elsewhere, "failed GPUs: "},
	} {
		c.settings.URL = url
		said := ""
		for _, f := range New(c.settings).Examine(t.Context(), []job.Job{c.job}, at(present)) {
			said += fmt.Sprintln(f.Status, f.Detail, f.Remedy)
		}
		assert.Contains(t, said, c.want)
	}
}
