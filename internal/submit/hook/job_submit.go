package hook

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/submit/actual"
	"jobcoach/internal/text"
	"jobcoach/lint"
)

// description holds fields of Slurm's job_desc, by their names in Lua.
type description map[string]string

// jobSubmit reads NAME=VALUE entries, each ended by a NUL.
func (g gate) jobSubmit(request io.Reader) (reason string, _ error) {
	content, err := script.Read(request)
	if err != nil {
		return "", err
	}
	d := description(script.Environment(strings.Split(string(content), "\x00")))
	source := []byte(d["script"])
	opts := g.options
	opts.Args = d.names()
	report, err := lint.Check("script", source, opts)
	if overrides := actual.SbatchArgs(report.Request, d.request()); err == nil && len(overrides) > 0 {
		opts.Args = append(opts.Args, overrides...)
		report, _ = lint.Check("script", source, opts)
	}
	// What is no script has no findings, and is Slurm's to refuse.
	report.Findings = slices.DeleteFunc(report.Findings, actual.IsArtefact)
	return g.reason(report, true), nil
}

// names returns the options that are words. Slurm keeps these as they were written.
func (d description) names() (args []string) {
	for _, names := range [][2]string{
		{"partition", "partition"}, {"qos", "qos"}, {"account", "account"}, {"array_inx", "array"}, {"std_out", "output"}, {"std_err", "error"},
	} {
		value := d[names[0]]
		isInScript := strings.Contains(d["script"], value)
		if value != "" && !isInScript {
			args = append(args, "--"+names[1]+"="+value)
		}
	}
	return args
}

func (d description) request() lint.Request {
	const unset16, unset32 = 0xfffe, 0xfffffffe
	r := lint.Request{
		Nodes: int(d.number("min_nodes", unset32)), Tasks: int(d.number("num_tasks", unset32)), CPUsPerTask: int(d.number("cpus_per_task", unset16)),
		MemPerNodeBytes: d.number("min_mem_per_node", unset32) * int64(job.MiB), MemPerCPUBytes: d.number("min_mem_per_cpu", unset32) * int64(job.MiB),
		TimeSeconds: d.number("time_limit", unset32) * 60,
	}
	r.GPUs = max(gpusIn(d["tres_per_job"]), gpusIn(d["tres_per_node"])*max(r.Nodes, 1))
	return r
}

// number is 0 for a field that is unset or unlimited. Lua may write any number as a float.
func (d description) number(name string, unset float64) int64 {
	n, err := strconv.ParseFloat(d[name], 64)
	if err != nil || !(n > 0 && n < unset) {
		return 0
	}
	return int64(n)
}

var gpuCount = text.Pattern(`\bgpu(?::[\w.+-]*[A-Za-z][\w.+-]*)?(?:[:=](\d+))?(?:,|$)`)

// gpusIn reads gres:gpu:a100:2, and gres/gpu=2 as later releases write it.
func gpusIn(tres string) int {
	if tres == "" {
		return 0
	}
	match := gpuCount().FindStringSubmatch(tres)
	if match == nil {
		return 0
	}
	count, _ := strconv.Atoi(match[1]) // "" is one GPU.
	return max(count, 1)
}
