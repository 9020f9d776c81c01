package directive

import (
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// These keep products of counts and sizes far from overflow.
const (
	maxCount = 1 << 20
	maxCores = 1 << 24
)

// count reads a positive whole number as C's strtol does, or returns 0.
func count(s string) int {
	n, err := strconv.Atoi(strings.TrimLeft(s, blanks))
	if err != nil || n < 0 {
		return 0
	}
	return min(n, maxCount)
}

var slurmSize = text.Pattern(`(?i)^\s*\+?(\d{1,18})(?:([kmgt])b?)?$`)

// SlurmSize reads a memory value. Slurm counts in whole MiB, the default unit.
func SlurmSize(s string) (job.Bytes, bool) {
	m := slurmSize().FindStringSubmatch(s)
	if m == nil {
		return 0, false
	}
	n, _ := strconv.ParseInt(m[1], 10, 64)
	unit := map[string]job.Bytes{"k": job.KiB, "": job.MiB, "m": job.MiB, "g": job.GiB, "t": job.TiB}[strings.ToLower(m[2])]
	const maxSize = 1024 * job.TiB
	return (min(job.Bytes(n), maxSize/unit) * unit).RoundUp(job.MiB), true
}

var slurmTime = text.Pattern(`^(?:(\d*)-)?(\d*)(?::(\d+))?(?::(\d+))?$`)

// SlurmTime reads a time limit, which Slurm rounds up to whole minutes.
func SlurmTime(s string) (job.Seconds, bool) {
	if s == "-1" || strings.EqualFold(s, "infinite") || strings.EqualFold(s, "unlimited") {
		return job.Unlimited, true
	}
	m := slurmTime().FindStringSubmatch(s)
	if m == nil || strings.HasPrefix(s, "-") {
		return 0, false
	}
	if m[2] == "" && (m[1] == "" || m[3] != "") {
		return 0, false
	}
	var n [5]int64
	for i := 1; i < len(n); i++ {
		n[i], _ = strconv.ParseInt(m[i], 10, 32)
	}
	seconds := n[1]*86400 + n[2]*3600 + n[3]*60 + n[4]
	if m[1] == "" && m[4] == "" {
		seconds = n[2]*60 + n[3]
	}
	if seconds == 0 {
		return job.Unlimited, true
	}
	return job.Seconds((seconds + 59) / 60 * 60), true
}

var slurmNodes = text.Pattern(`^\s*(\d*)([kKmM]?)(?:-(\d*)([kKmM]?)(?::\d+)?|(?:,\d+)*,(\d+))?\s*$`)

// nodeRange reads a node count, a range of counts or a list of them.
func nodeRange(s string) (minNodes, maxNodes int, ok bool) {
	m := slurmNodes().FindStringSubmatch(s)
	if m == nil {
		return 0, 0, false
	}
	scale := map[string]int{"": 1, "k": 1 << 10, "m": 1 << 20}
	minNodes = min(count(m[1])*scale[strings.ToLower(m[2])], maxCount)
	maxNodes = min(count(m[3]+m[5])*scale[strings.ToLower(m[4])], maxCount)
	if maxNodes == 0 {
		maxNodes = minNodes
	}
	return minNodes, maxNodes, minNodes <= maxNodes
}

// gpuCount reads "2" or "a100:2", or several of those with commas between.
func gpuCount(s string) int {
	total := 0
	for part := range strings.SplitSeq(s, ",") {
		if last := part[strings.LastIndexByte(part, ':')+1:]; strings.Trim(last, "0123456789") == "" {
			total += count(last)
		} else {
			total++ // a type alone
		}
	}
	return min(total, maxCount)
}

// resourceCount reads one resource's total from a --gres or --tres-per-task
// list, such as "gpu:a100:2,tmp:10G". A resource without a count is one.
func resourceCount(list, resource string) int {
	total := 0
	for part := range strings.SplitSeq(list, ",") {
		fields := strings.FieldsFunc(part, func(r rune) bool { return r == ':' || r == '=' || r == '/' })
		if len(fields) > 0 && fields[0] == "gres" {
			fields = fields[1:]
		}
		if len(fields) == 0 || fields[0] != resource {
			continue
		}
		if last := fields[len(fields)-1]; strings.Trim(last, "0123456789") == "" {
			total += count(last)
		} else {
			total++
		}
	}
	return min(total, maxCount)
}

const dependencyClause = `(singleton|\d+(_(\d+|\*))?|(after(any|ok|notok|corr|burstbuffer)?|expand)(:\d+(_(\d+|\*))?(\+\d+)?)+)`

var startTime = takes(`(?i)^(now(\s*[+-]\s*\d+\s*(s|sec|seconds?|min|minutes?|hours?|days?|weeks?)?)?|uts\d+|`+
	`((\d[\d:/.T-]*\s*([ap]m)?|today|tomorrow|midnight|elevenses|noon|fika|teatime)[\sT]*)+)$`,
	"write a time such as now+1hour, 16:00 or 2030-01-20T12:00")

// sbatchValues are lenient where Slurm's releases differ.
var sbatchValues = map[string]valueRule{
	"mail-type": takes(`(?i)(^|,)(NONE|BEGIN|END|FAIL|REQUEUE|ALL|INVALID_DEPEND|STAGE_OUT|TIME_LIMIT(_90|_80|_50)?|ARRAY_TASKS)(,|$)`,
		"choose from BEGIN, END, FAIL, ALL and NONE"),
	"distribution": takes(`(?i)^((\*|block|cyclic|fcyclic|arbitrary|hostfile|plane(=\d+)?|pack|nopack)([:,]|$))+$`,
		"use block, cyclic or plane=N; a long option such as --mem needs two dashes"),
	"dependency": takes(`(?i)^(`+dependencyClause+`([,?]|$))*$`, "write afterok:ID, or after, afterany or afternotok, with a job's id"),
	"signal": takes(`(?i)^([RB]{1,2}:)?(\d+|(SIG)?(HUP|INT|QUIT|ABRT|KILL|ALRM|TERM|CHLD|USR[12]|URG|CONT|STOP|TSTP|TTIN|TTOU|XCPU|PIPE))(@([0-5]?\d{1,4}|6[0-5]\d{3}))?$`,
		"write a signal and the seconds before the end, as in B:USR1@120"),
	"begin": startTime, "deadline": startTime,
	"open-mode":           takes(`(?i)^[at]`, "use append or truncate"),
	"exclusive":           takes(`(?i)^(user|mcs|topo|exclusive|allocation|oversubscribe|)$`, "write --exclusive alone"),
	"hint":                takes(`(?i)^((compute_bound|memory_bound|(no)?multithread|help)(,|$))+$`, "use nomultithread, multithread, compute_bound or memory_bound"),
	"kill-on-invalid-dep": takes(`(?i)^(yes|no)$`, "use yes or no"),
	"no-kill":             takes(`(?i)^(set|off|no|)$`, "write --no-kill alone"),
	"wait-all-nodes":      takes(`^[01]$`, "use 0 or 1"),
	"core-spec":           takes(`^\+?\d+$`, "give a number of cores; the shell, which -S names under PBS, goes after #!"),
	"requeue":             takes(`(?i)^(expedite|)$`, "write --requeue alone, or --requeue=expedite"),
	"mem-update":          takes(`^\+?0*[1-9]\d*@[\d:-]*[1-9][\d:-]*$`, "write a margin in percent and a delay, as in 20@30:00"),
	"switches":            takes(`^\d+(@.*)?$`, "give a number of switches"),
	"extra-node-info":     takes(`^[\d*kKmM-]+(:[\d*kKmM-]*){0,2}$`, "write sockets:cores:threads"),
	"get-user-env":        takes(`^\d*[sSlL]?$`, "write --get-user-env alone"),
	"gres": takes(`^(([A-Za-z][\w./+-]*(:[^:,=]+)?(:no_consume)?(:\d+[A-Za-z]{0,3})?)(,|$))*$`,
		"write NAME:COUNT or NAME:TYPE:COUNT, as in gpu:2 or gpu:a100:2"),
	"gres-flags": takes(`(?i)binding|shar|per-task`, "use enforce-binding or disable-binding"),
	"profile":    takes(`(?i)all|none|energy|task|lustre|network|filesystem`, "use all, none, energy, task, lustre or network"),
	"mem-bind":   takes(`(?i)^((q|quiet|v|verbose|no|none|rank|local|p|prefer|sort|nosort|help|(map|mask)_?mem[:=].*)(,|$))+$`, "use local, none or rank"),
	"cpu-freq":   takes(`(?i)^(\d|lo|me|hi|co|on|pe|po|us|sc)`, "give kilohertz, low, medium or high"),
	"acctg-freq": takes(`^(\d+$|\w+=)`, "write task=SECONDS"),
	"gpu-bind":   takes(`(?i)closest|none|verbose|_gpu:|per_task:|single:`, "use closest, none, single:N or per_task:N"),
	"propagate":  takes(`(?i)^(((RLIMIT_)?(ALL|NONE|AS|CORE|CPU|DATA|FSIZE|MEMLOCK|NOFILE|NPROC|RSS|STACK))(,|$))*$`, "name a limit such as STACK, or ALL"),
}

// sbatchCheck returns how to fix a value that Slurm refuses, or "".
func sbatchCheck(o Option) string {
	var ok bool
	var fix string
	switch o.Name {
	case "ntasks", "cpus-per-task", "ntasks-per-node", "ntasks-per-core", "ntasks-per-socket", "ntasks-per-gpu",
		"cpus-per-gpu", "mincpus", "threads-per-core", "cores-per-socket", "sockets-per-node", "thread-spec":
		ok = count(o.Value) > 0
		fix = "give a whole number from 1 up"
	case "nodes":
		_, _, ok = nodeRange(o.Value)
		fix = "give a number of nodes, or a range such as 2-4"
	case "mem", "mem-per-cpu", "mem-per-gpu", "tmp":
		_, ok = SlurmSize(o.Value)
		fix = "give a whole number and K, M, G or T, as in 1500M or 16G"
	case "time", "time-min", "delay-boot":
		_, ok = SlurmTime(o.Value)
		fix = "write hours:minutes:seconds or days-hours, as in 2:00:00 or 1-12"
	case "array":
		_, ok = parseArray(o.Value)
		fix = "write a range such as 1-10, 1-10:2 or 1-10%3"
	case "gres":
		ok = !strings.HasPrefix(o.Value, "gpus:") && sbatchValues["gres"].check(o.Value) == ""
		fix = sbatchValues["gres"].fix
	case "gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket":
		ok = !HoldsShellSyntax(o.Value) && !strings.ContainsAny(o.Value, "=<")
		fix = "give a number, or TYPE:NUMBER"
	default:
		return sbatchValues[o.Name].check(o.Value)
	}
	if ok {
		return ""
	}
	return fix
}
