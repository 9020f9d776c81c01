package directive

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

var pbsSize = text.Pattern(`(?i)^(\d{1,18})([kmgtp]?)([bw]?)$`)

// PBSSize reads a size, in which a bare number is bytes and a word is eight.
func PBSSize(s string) (job.Bytes, bool) {
	m := pbsSize().FindStringSubmatch(s)
	if m == nil {
		return 0, false
	}
	n, _ := strconv.ParseInt(m[1], 10, 64)
	unit := job.Bytes(1)
	if m[2] != "" {
		unit = job.KiB << (10 * strings.Index("kmgtp", strings.ToLower(m[2])))
	}
	if strings.EqualFold(m[3], "w") {
		unit *= 8
	}
	return min(job.Bytes(n), (1<<60)/unit) * unit, true
}

var pbsTime = text.Pattern(`^(?:(?:(?:(\d{1,9}):)?(\d{1,9}):)?(\d{1,9}):)?(\d{1,10}(?:\.\d*)?)$`)

// PBSTime reads [[hours:]minutes:]seconds. Torque takes days before the hours.
func PBSTime(dialect Dialect, s string) (job.Seconds, bool) {
	m := pbsTime().FindStringSubmatch(s)
	if m == nil || m[1] != "" && dialect != Torque {
		return 0, false
	}
	var total float64
	for i, unit := range []float64{86400, 3600, 60, 1} {
		n, _ := strconv.ParseFloat(m[i+1], 64)
		total += n * unit
	}
	return job.Seconds(math.Round(total)), true
}

type valueRule struct {
	pattern func() *regexp.Regexp
	fix     string
}

func takes(pattern, fix string) valueRule { return valueRule{text.Pattern(pattern), fix} }

func (r valueRule) check(value string) string {
	if r.pattern == nil || r.pattern().MatchString(value) {
		return ""
	}
	return r.fix
}

var qsubValues = map[string]valueRule{
	"join":       takes(`^(oe|eo|n)$`, "use oe, eo or n"),
	"keep":       takes(`^(n|d?[oe][oed]{0,2})$`, "use o, e, oe or n"),
	"remove":     takes(`^(o|e|oe|eo)$`, "use o, e or oe"),
	"checkpoint": takes(`^[^u]|..`, "use n, s, c or c=MINUTES"),
	"-W block":   takes(`(?i)^(true|false)$`, "use true or false"),
	"rerun":      takes(`^[yn]$`, "use y or n"),
	"priority":   takes(`^\s*[+-]?(\d{1,3}|10[01]\d|102[0-3])$|^-1024$`, "give a number from -1024 to 1023"),
	"begin":      takes(`^(\d\d){2,6}(\.\d\d)?$`, "write [[[[CC]YY]MM]DD]hhmm, as in 2130"),
}

var pbsValues = map[string]valueRule{
	"mail-type": takes(`^\s*(n|j*[abe][abej]*)$`, "combine a (abort), b (begin) and e (end), or use n"),
	"job-name":  takes(`^[A-Za-z0-9_+.-]{1,236}$`, "use only letters, digits and _ + . -"),
	"dependency": takes(`^((on|synccount):\d+|(after|before)(ok|notok|any)?(:\d+[^:,]*)+|(runone|syncwith)(:\d+[^:,]*)+)(,|$)`,
		"write afterok:ID, or after, afterany or afternotok, with a job's id"),
}

var torqueValues = map[string]valueRule{
	"mail-type": takes(`^\s*[abefnp]+$`, "combine a (abort), b (begin) and e (end), or use n"),
	"job-name":  takes(`^[!-~]{1,256}$`, "use only ASCII characters, and no spaces"),
	"array":     takes(`^\d+(-\d+)?(,\d+(-\d+)?)*(%\d+)?$`, "write a range such as 1-10, or 1-10%2 to run two at once"),
	"dependency": takes(`^((on|synccount):\d+|((after|before)(ok|notok|any|start)?(array)?|syncwith)(:\d+[^:,]*)+)(,|$)`,
		"write afterok:ID, or after, afterany or afternotok, with a job's id"),
	"proxy-job": takes(`^\d+(\.|$)`, "-J is PBS Professional's way to ask for an array; Torque has -t, as in -t 1-10, and $PBS_ARRAYID"),
}

var pbsArray = text.Pattern(`^(\d+)-(\d+)(?::0*[1-9]\d*)?(?:%\d+)?$`)

// qsubCheck returns how to fix a value that qsub refuses, or "".
func qsubCheck(dialect Dialect, o Option) string {
	if dialect == Torque {
		return qsubValues[o.Name].check(o.Value) + torqueValues[o.Name].check(o.Value)
	}
	if m := pbsArray().FindStringSubmatch(o.Value); o.Name == "array" && (m == nil || count(m[1]) >= count(m[2]) && count(m[2]) < maxCount) {
		return "write one range of two or more, such as 1-10, 1-10:2 or 1-10%3"
	}
	return qsubValues[o.Name].check(o.Value) + pbsValues[o.Name].check(o.Value)
}

// resourceCheck returns how to fix a resource's value, or "".
func resourceCheck(dialect Dialect, o Option) string {
	switch o.Name {
	case "mem", "vmem", "pmem", "pvmem", "file":
		if _, ok := PBSSize(o.Value); !ok {
			return "give a whole number and kb, mb, gb or tb, as in 1500mb or 16gb"
		}
	case "walltime", "cput", "pcput", "min_walltime", "max_walltime", "soft_walltime":
		if _, ok := PBSTime(dialect, o.Value); !ok {
			return "write hours:minutes:seconds, as in 48:00:00"
		}
	case "ncpus", "mpiprocs", "ompthreads", "ngpus", "ppn", "procs", "gpus":
		if _, err := strconv.ParseUint(o.Value, 10, 63); err != nil {
			return "give a whole number"
		}
	case "place":
		return pbsPlace.check(o.Value)
	}
	return ""
}

var pbsPlace = takes(`(?i)^((free|pack|scatter|vscatter|excl|exclhost|shared|group=\w+)(:|$))+$`,
	"combine free, pack or scatter with excl or shared, as in scatter:excl")

// knownResources are those worth suggesting. Sites define many more, so an
// unknown name is a mistake only if it is nearly one of these.
var knownResources = strings.Fields("walltime select nodes ncpus mpiprocs ompthreads place mem ppn")

var wrongResourceNames = map[string]string{
	"time": "walltime", "wall": "walltime", "memory": "mem", "cpus": "ncpus", "cpu": "ncpus", "ncpu": "ncpus", "node": "nodes",
	"pnn": "ppn", "ngpu": "ngpus",
}

// lookAlikes are real resources that are nearly a known one.
var lookAlikes = strings.Fields(`vmem pmem pvmem dmem gmem hbmem smem ngpus gpus nodect nodeset nodetype vnode model ncores
	nmics procs ssinodes tpn mppnodes nomps nnodes`)

func meantResource(name string) string {
	for _, list := range [][]string{knownResources, lookAlikes} {
		for _, resource := range list {
			if name == resource {
				return ""
			}
		}
	}
	if meant, ok := wrongResourceNames[name]; ok || len(name) < len("select") {
		return meant
	}
	meant, _ := text.Nearest(name, knownResources)
	return meant
}
