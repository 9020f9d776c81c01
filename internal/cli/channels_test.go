package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/profile"
	"jobcoach/internal/advice/report"
	"jobcoach/internal/api"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/submit/hint"
	"jobcoach/internal/testutil/jobtest"
)

// drawHistory returns alice's runs of up to three workloads, which may be arrays, in the order in which they ended.
func drawHistory(t *rapid.T) (jobs []job.Job) {
	at := time.Now().Add(-25 * jobtest.Day).Truncate(time.Hour)
	for _, name := range []string{"align", "fold", "scan"}[:rapid.IntRange(1, 3).Draw(t, "workloads")] {
		cores := rapid.SampledFrom([]int{1, 4, 16}).Draw(t, "cores")
		mem := rapid.SampledFrom([]job.Bytes{4, 16, 120}).Draw(t, "GiB") * job.GiB
		usualShare := rapid.Float64Range(0.05, 0.6).Draw(t, "share")
		array := 0
		for run := range rapid.IntRange(1, 9).Draw(t, "runs") {
			at = at.Add(12 * time.Hour)
			j := jobtest.Run(100+len(jobs), at)
			j.Name, j.Cores, j.Mem = name, cores, mem
			if run == 0 && rapid.Bool().Draw(t, "array") {
				array = int(j.Serial)
			}
			if array > 0 {
				j.ID = fmt.Sprint(array, "_", run)
			}
			share := usualShare * rapid.Float64Range(1, 1.5).Draw(t, "spread")
			j.MemPeak = job.Bytes(share * float64(mem)).RoundUp(job.MiB)
			length := time.Duration(share*600) * time.Minute
			j.State = rapid.SampledFrom(append(slices.Repeat([]job.State{job.Completed}, 9), job.OutOfMemory, job.Timeout, job.Failed)).Draw(t, "state")
			j.TimeLimit = 11 * 3600
			if j.State == job.Timeout {
				length = j.TimeLimit.Duration()
			}
			jobtest.Took(&j, length, max(1, math.Round(share*float64(cores))))
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func asDump(jobs []job.Job) string {
	var dump strings.Builder
	fmt.Fprintln(&dump, "JobID|JobIDRaw|User|Partition|State|Submit|Start|End|ElapsedRaw|TimelimitRaw|AllocTRES|TotalCPU|MaxRSS|NodeList|JobName")
	for _, j := range jobs {
		times := fmt.Sprintf("%s|%d|%d|%d|%.0f", strings.ToUpper(string(j.State)), j.Submit.Unix(), j.Start.Unix(), j.End.Unix(), float64(j.Elapsed.Value))
		use := fmt.Sprintf("cpu=%d,mem=%dG,node=1|%.0f:00", j.Cores, j.Mem/job.GiB, float64(j.CPU.Value)/60)
		fmt.Fprintf(&dump, "%s|%d|alice|short|%s|%.0f|%s||n1|%s\n", j.ID, j.Serial, times, float64(j.TimeLimit)/60, use, j.Name)
		fmt.Fprintf(&dump, "%s.batch|%d.batch|||%s||%s|%dM|n1|batch\n", j.ID, j.Serial, times, use, j.MemPeak/job.MiB)
	}
	return dump.String()
}

func asRecording(t *testing.T, jobs []job.Job) string {
	var recording strings.Builder
	for _, j := range jobs {
		require.NoError(t, json.NewEncoder(&recording).Encode(struct {
			At time.Time `json:"at"`
			job.Job
		}{jobs[len(jobs)-1].End.Add(time.Minute), j}))
	}
	return recording.String()
}

// channels are the ways in which a user hears of one history.
type channels struct {
	t       *testing.T
	folder  string
	url     string
	sources []source
}

func newChannels(t *testing.T, jobs []job.Job, policy config.Policy) channels {
	c := channels{t: t, folder: t.TempDir()}
	write := func(name, content string) string {
		path := filepath.Join(c.folder, name)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	common := fmt.Sprintf("monitor: {policy: %s, mode: notify}\nmail: {url: 'file:mail', domain: example.edu}\n", policy)
	dump := write("dump.txt", asDump(jobs))
	write("recording.jsonl", asRecording(t, jobs))
	stored := source{settings: write("store.yaml", common+"store: jobs.db\n"), path: c.folder}
	c.output(stored, "import "+dump)
	c.url = serveStore(t, filepath.Join(c.folder, "jobs.db"), config.Monitor{Policy: policy})
	c.sources = []source{
		stored,
		{settings: write("file.yaml", common+"store: none.db\n"), path: c.folder, flags: []string{"--from", dump}},
		{settings: write("server.yaml", "store: none.db\nserver: {url: '"+c.url+"'}\n"), path: c.folder},
	}
	return c
}

func (c channels) output(s source, line string) string {
	stdout, stderr, status := s.run(c.t, line)
	require.Zero(c.t, status, "%s: %s", line, stderr)
	return stdout
}

func decode[T any](t *testing.T, data string) (value T) {
	require.NoError(t, json.Unmarshal([]byte(data), &value), data)
	return value
}

func (c channels) get(path string) string {
	reply, err := http.Get(c.url + path)
	require.NoError(c.t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(c.t, err)
	require.Equal(c.t, http.StatusOK, reply.StatusCode, "%s", body)
	return string(body)
}

// recommended holds job and predict against each other, from every source.
func (c channels) recommended(id string) job.Recommended {
	want := decode[advice.Forecast](c.t, c.output(c.sources[0], "predict --format json "+id))
	for _, s := range c.sources {
		require.Equal(c.t, want, decode[advice.Forecast](c.t, c.output(s, "predict --format json "+id)))
		require.Equal(c.t, want.Recommended, decode[profile.Entry](c.t, c.output(s, "job --format json "+id)).Recommended)
	}
	for _, pair := range [][2]float64{
		{want.Cores.Amount, float64(want.Recommended.Cores)}, {want.Memory.Amount, float64(want.Recommended.Mem)}, {want.Time.Amount, float64(want.Recommended.Time)},
	} {
		require.Contains(c.t, []float64{0, pair[1]}, pair[0])
	}
	return want.Recommended
}

func requirePartOf(t *testing.T, want job.Recommended, got job.Advice) {
	require.Equal(t, want, got.Recommended)
	require.Contains(t, []int{0, want.Cores}, got.SuggestedCores)
	require.Contains(t, []job.Bytes{0, want.Mem}, got.SuggestedMem)
	require.Contains(t, []job.Seconds{0, want.Time}, got.SuggestedTime)
}

// requireEnough is the policy's floor: the job, the last six runs of its name, and all tasks of their arrays.
func requireEnough(t *testing.T, r job.Recommended, asked job.Job, jobs []job.Job) {
	runs := slices.DeleteFunc(slices.Clone(jobs), func(j job.Job) bool { return j.Name != asked.Name })
	if asked.Array() == "" {
		runs = append(runs[max(len(runs)-6, 0):], asked)
	}
	for _, run := range runs {
		memory, seconds := run.MemPeak, run.Elapsed.Value
		if run.State == job.OutOfMemory {
			memory = run.Mem + 1
		}
		if run.State == job.Timeout {
			seconds++
		}
		require.GreaterOrEqual(t, cmp.Or(r.Mem, memory), memory, run.ID)
		require.GreaterOrEqual(t, cmp.Or(r.Time, seconds), seconds, run.ID)
	}
}

func TestEveryChannelGivesTheSameSafeFigures(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("JOBCOACH_TOKEN", "any")
	t.Setenv("CALLER", "alice")
	compared := map[string]int{}
	for seed := range 24 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			jobs := rapid.Custom(drawHistory).Example(seed)
			newChannels(t, jobs, []config.Policy{config.Standard, config.Strict}[seed%2]).compareAll(jobs, compared)
		})
	}
	for _, channel := range []string{"report", "alert", "mail", "terminal", "page", "chat", "tool"} {
		assert.Greater(t, compared[channel], 5, channel)
	}
}

func (c channels) compareAll(jobs []job.Job, compared map[string]int) {
	t := c.t
	known := map[string]job.Recommended{}
	recommended := func(id string) job.Recommended {
		if _, isKnown := known[id]; !isKnown {
			known[id] = c.recommended(id)
			requireEnough(t, known[id], jobs[slices.IndexFunc(jobs, func(j job.Job) bool { return j.ID == id })], jobs)
		}
		return known[id]
	}

	for _, s := range c.sources {
		for _, change := range decode[report.Month](t, c.output(s, "report --user alice --format json")).Changes {
			requirePartOf(t, recommended(change.Last.ID), change.Advice)
			compared["report"]++
		}
	}
	alerts := c.output(c.sources[0], "monitor --format json --replay "+filepath.Join(c.folder, "recording.jsonl"))
	for _, line := range slices.Collect(strings.Lines(alerts))[:min(strings.Count(alerts, "\n"), 3)] {
		requirePartOf(t, recommended(decode[api.Line](t, line).Job), decode[job.Advice](t, line))
		compared["alert"]++
	}
	compared["mail"] += c.compareMail(recommended)

	last := jobs[len(jobs)-1]
	want := recommended(last.ID)
	hinted := decode[hint.Summary](t, c.get("/api/v1/hints")).Scripts[0]
	require.Contains(t, []float64{0, float64(want.Mem)}, hinted.Memory.Amount)
	require.Contains(t, []float64{0, float64(want.Cores)}, hinted.Cores.Amount)
	if len(decode[api.JobDetails](t, c.get("/api/v1/jobs/"+last.ID+"/details")).Advice) == 0 {
		return
	}
	for channel, words := range map[string]string{
		"terminal": c.output(c.sources[0], "job "+last.ID),
		"page":     c.get("/jobs/" + last.ID),
		"chat":     c.output(c.sources[2], "ask how efficient was job "+last.ID),
		"tool":     c.callTool("job_efficiency", last.ID),
	} {
		require.Contains(t, strings.Join(strings.Fields(words), " "), "ask for "+want.String(), channel)
		compared[channel]++
	}
}

// callTool takes the route by which MCP reaches a server.
func (c channels) callTool(name, id string) string {
	reply, err := http.Post(c.url+"/api/v1/tools/"+name, "application/json", strings.NewReader(`{"job": "`+id+`"}`))
	require.NoError(c.t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(c.t, err)
	return string(body)
}

var mailedFigure = regexp.MustCompile(`(?s)Job: +(\S+) \(.*?Suggested: +([^\r\n]+)`)

// compareMail returns how many figures of the replay's mails it has compared.
func (c channels) compareMail(recommended func(id string) job.Recommended) (count int) {
	files, _ := filepath.Glob(filepath.Join(c.folder, "mail", "*.eml"))
	for _, file := range files[:min(len(files), 2)] {
		content, err := os.ReadFile(file)
		require.NoError(c.t, err)
		for _, m := range mailedFigure.FindAllStringSubmatch(string(content), 2) {
			require.Contains(c.t, recommended(m[1]).String(), m[2])
			count++
		}
	}
	return count
}
