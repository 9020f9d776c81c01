package cli

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// monthRun is one job of the made-up month. Its memory is in GiB, and its limit in minutes.
type monthRun struct {
	user, name, id, comment, cluster, state string
	start, seconds, load, peak              float64
	limit, cores, mem                       int
	gpuUse                                  []int
}

// monthDump is a month of arrays, pipelines, GPUs and failures, as sacct -P prints it.
type monthDump struct {
	strings.Builder
	serial int
}

func (d *monthDump) add(r monthRun) {
	d.serial++
	id, state := cmp.Or(r.id, fmt.Sprint(d.serial)), cmp.Or(r.state, "COMPLETED")
	account := "physics"
	if r.user < "f" {
		account = "biology"
	}
	queue, node, gpus := "short", "n1", len(r.gpuUse)
	tres := fmt.Sprintf("billing=%d,cpu=%d,mem=%dG,node=1", r.cores+30*gpus, r.cores, r.mem)
	if gpus > 0 {
		queue, node = "gpu", "n4"
		tres += fmt.Sprint(",gres/gpu=", gpus)
	}
	exit := cmp.Or(map[string]string{"FAILED": "1:0", "OUT_OF_MEMORY": "0:125"}[state], "0:0")
	start := time.Date(2026, 12, 1, 8, 0, 0, 0, time.UTC).Unix() + int64(r.start)
	times := fmt.Sprintf("%d|%d|%d", start, start+int64(r.seconds), int64(r.seconds))
	cpu := fmt.Sprintf("%d:%02d", int(r.load*r.seconds)/60, int(r.load*r.seconds)%60)
	cluster := cmp.Or(r.cluster, "sandbox")
	cores := fmt.Sprintf("%d|%d", r.cores, r.cores)
	fmt.Fprintf(d, "%s|%d|%s|%s|%s|%s|normal|%s|%s|%d|%s|%d|%s||%s|%s|%s||%s|%s|%s|%s\n",
		id, d.serial, cluster, r.user, account, queue, state, exit, start-60, times, r.limit, cores, tres, tres, cpu, node, r.jobstats(), r.comment, r.name)
	fmt.Fprintf(d, "%s.batch|%d.batch|%s||%s|||%s|%s|%d|%s||%s|1||%s|%s|%dK|%s|||batch\n",
		id, d.serial, cluster, account, state, exit, start, times, cores, tres, cpu, int(r.peak*(1<<20)), node)
}

func (r monthRun) jobstats() string {
	if r.gpuUse == nil {
		return ""
	}
	use, total, used := map[int]int{}, map[int]int{}, map[int]int{}
	for i, percent := range r.gpuUse {
		use[i], total[i], used[i] = percent, 80<<30, min(percent, 1)*6<<30
	}
	node := map[string]any{
		"cpus": r.cores, "total_memory": r.mem << 30, "used_memory": int(r.peak * (1 << 30)), "total_time": r.load * r.seconds,
		"gpu_utilization": use, "gpu_total_memory": total, "gpu_used_memory": used,
	}
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_ = json.NewEncoder(writer).Encode(map[string]any{"gpus": len(use), "nodes": map[string]any{"n4": node}, "total_time": int(r.seconds)})
	_ = writer.Close()
	return "JS1:" + base64.StdEncoding.EncodeToString(zipped.Bytes())
}

// month FILE writes that month. erin's array is 100225, and ivan's 101285.
func month(ts *testscript.TestScript, _ bool, args []string) {
	const day = 86400
	random := rand.New(rand.NewPCG(1, 1))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	d := &monthDump{serial: 100_000}
	d.WriteString("JobID|JobIDRaw|Cluster|User|Account|Partition|QOS|State|ExitCode|Submit|Start|End|ElapsedRaw|TimelimitRaw|ReqCPUS|AllocCPUS|" +
		"NTasks|ReqTRES|AllocTRES|TotalCPU|MaxRSS|NodeList|AdminComment|Comment|JobName\n")
	for _, at := range []float64{3 * day, 12 * day} {
		for i := range 24 {
			name := func(process string) string {
				return fmt.Sprintf("nf-RNASEQ_%s_(%c_%c)", process, 'a'+i, 'a'+int(at/day))
			}
			d.add(monthRun{user: "carol", name: name("FASTQC"), start: at + between(0, 600), seconds: between(500, 900), limit: 480, cores: 6, load: 1.1, mem: 36, peak: between(.4, .7)})
			d.add(monthRun{user: "carol", name: name("STAR_ALIGN"), start: at + between(1000, 3000), seconds: between(3000, 5000), limit: 960, cores: 12, load: 10.5, mem: 72, peak: between(33, 38)})
			d.add(monthRun{user: "carol", name: name("MARKDUP"), start: at + between(9000, 9900), seconds: between(2000, 3000), limit: 480, cores: 6, load: 1.2, mem: 36, peak: between(8, 11)})
		}
	}
	for _, at := range []float64{5 * day, 15 * day} {
		r := monthRun{user: "dave", name: fmt.Sprintf("%08x-1c2d-4e3f-8a4b-5c6d7e8f9a0b", random.Uint32()), limit: 240, cores: 16, mem: 64}
		for i := range 40 {
			r.seconds = between(3000, 4000)
			r.comment, r.start, r.load, r.peak = fmt.Sprint("rule_assemble_wildcards_s", i), at+between(0, 600), 14, between(45, 50)
			if i >= 20 {
				r.comment, r.start, r.load, r.peak = fmt.Sprint("rule_stats_wildcards_s", i), at+between(5000, 5600), 1, between(.5, 1)
			}
			d.add(r)
		}
	}
	for i := 1; i <= 1000; i++ {
		r := monthRun{user: "erin", name: "callvar", id: fmt.Sprint("100225_", i), start: float64(20*day + 20*i), seconds: between(1500, 2500), limit: 720, cores: 8, load: 1, mem: 16, peak: between(2, 5)}
		if i%97 == 0 {
			r.state, r.peak = "OUT_OF_MEMORY", 15.9
		} else if i%211 == 0 {
			r.state = "FAILED"
		}
		d.add(r)
	}
	for at := 0.0; at < 20*day; at += day {
		d.add(monthRun{user: "frank", name: "submitit", start: at, seconds: between(30000, 40000), limit: 2880, cores: 32, load: 2, mem: 120, peak: 20, gpuUse: []int{92, 0, 0, 0}})
		d.add(monthRun{user: "grace", name: "md", start: at, seconds: 80000, limit: 1440, cores: 32, load: 31, mem: 64, peak: 50})
		d.add(monthRun{user: "heidi", name: "finetune", start: at, seconds: 30000, limit: 600, cores: 30, load: 2, mem: 120, peak: 9, gpuUse: []int{60}})
	}
	for i := 1; i <= 3000; i++ {
		d.add(monthRun{user: "ivan", name: "tiny", id: fmt.Sprint("101285_", i), start: float64(22*day + 3*i), seconds: between(3, 9), limit: 1440, cores: 1, load: .9, mem: 2, peak: .1})
	}
	for i := range 300 {
		d.add(monthRun{user: "judy", name: "crash", state: "FAILED", start: float64(23*day + 200*i), seconds: between(70, 90), limit: 1440, cores: 32, load: .5, mem: 64, peak: .1})
	}
	for at := 0.0; at < 6*day; at += day {
		d.add(monthRun{user: "grace", name: "md", cluster: "second", start: at + 500, seconds: 80000, limit: 1440, cores: 64, load: 2, mem: 64, peak: 5})
	}
	for at := 0.0; at < 20*day; at += day {
		d.add(monthRun{user: "kim", name: "ddp", start: at, seconds: 36000, limit: 720, cores: 8, load: 7, mem: 64, peak: 50, gpuUse: []int{95, 95, 0, 0}})
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(d.String()), 0o600))
}
