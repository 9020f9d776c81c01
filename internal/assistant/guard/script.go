package guard

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

var (
	directiveLine = text.Pattern("#(?:SBATCH|PBS)[ \t]+(-[^`\n]*)")
	comment       = text.Pattern(`(?:^[-+]?|[ \t])#(?:$|[^SP!\n]|S[^B]|P[^B]).*`)
)

// directiveLines checks the values that are words, as in "#SBATCH -p gpu", which the
// tokens of a sentence do not tie to their option.
func (t *tracer) directiveLines(s string) {
	for _, m := range directiveLine().FindAllStringSubmatch(s, -1) {
		words := tokenList(strings.Fields(m[1]))
		name := cmp.Or(longNames[words[0]], words[0])
		if strings.Contains(name, "=") || optionUnits[name] != plain || text.InList(name, " -l -t ") {
			continue
		}
		if value := strings.TrimRight(words.at(1), ".,"); !t.options[option{name: name}] || value != "" && value != "#" && !t.names[value] {
			t.refuse("%s is neither in the user's script nor among the computed lines", text.Clip(m[0], 60))
		}
	}
}

func isScript(code string) bool {
	lines := strings.Split(strings.TrimSpace(code), "\n")
	hasDirective := slices.ContainsFunc(lines, func(l string) bool { return strings.HasPrefix(l, "#") && directiveLine().MatchString(l) })
	hasCommand := slices.ContainsFunc(lines, func(l string) bool {
		l = strings.TrimSpace(l)
		return l != "" && !strings.ContainsAny(l[:1], "#+-.…")
	})
	return strings.HasPrefix(lines[0], "#!") || hasDirective && hasCommand
}

// block checks a code block. A script is also compared with those that it comes from, and linted.
func (t *tracer) block(code string) {
	isWhole := isScript(code)
	if isWhole && t.lint == nil {
		t.refuse("do not write a script")
		return
	}
	for line := range strings.Lines(code) {
		line = strings.TrimSpace(line)
		switch {
		case !isWhole:
			t.prose(line, withoutOtherOptions)
		case t.lines[line], strings.HasPrefix(line, "#!"):
		case directiveLine().MatchString(line):
			t.commands(t.withoutLinks(line))
			t.prose(comment().FindString(line), withoutOtherOptions)
		default:
			t.prose(line, withoutOtherOptions)
		}
	}
	if !isWhole {
		return
	}
	code = strings.TrimSpace(withoutMarks(code)) + "\n"
	t.compare(read(code))
	if err := t.lint(code); err != nil {
		t.refuse("the script has mistakes: %v", err)
	}
}

// read takes in every directive, also one that stands too late to count, since its author meant it.
func read(script string) *directive.Submission {
	lines := strings.Split(strings.ReplaceAll(script, "\r", ""), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(strings.TrimSpace(line), "#") })
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return directive.Read(directive.Input{Lines: lines})
}

// amount is one part of a script's request.
type amount struct {
	name string
	unit
	value float64
	text  string
}

func amountsOf(s *directive.Submission) []amount {
	r := s.Request
	mem := cmp.Or(r.Mem, r.MemPerNode)
	count := func(name string, u unit, n int, noun string) amount {
		return amount{name, u, float64(n), text.Count(n, noun)}
	}
	return []amount{
		count("cores", cores, max(r.Cores, 1), "core"), count("nodes", nodes, max(r.NodeCount(), r.Nodes, 1), "node"),
		count("GPUs", gpus, r.GPUs, "GPU"), count("array", tasks, s.Array().Tasks, "array task"),
		{"memory", memory, float64(mem), mem.String() + " of memory in all"}, {"time limit", duration, float64(r.Time), job.Seconds.String(r.Time)},
	}
}

const (
	// amountOptions are judged by the request that they add up to.
	amountOptions = " cpus-per-task ntasks ntasks-per-node nodes select ncpus ppn procs mpiprocs ompthreads place mem mem-per-cpu pmem time walltime gpus gres gpus-per-node ngpus array "
	// freeOptions ask for nothing.
	freeOptions = " job-name output error join "
	// keptOptions change where, when or at whose cost a job runs.
	keptOptions = " partition account qos constraint reservation dependency exclusive "
)

// compare refuses a script whose request has anything new, or lacks anything, against the
// user's scripts and the computed ones. An amount may also change to the one that is advised.
func (t *tracer) compare(s *directive.Submission) {
	for i, a := range amountsOf(s) {
		isKept := slices.ContainsFunc(t.scripts, func(base *directive.Submission) bool { return amountsOf(base)[i].value == a.value })
		isDefault := a.value == 0 || a.value == 1 && (a.unit == nodes || a.unit == cores)
		switch {
		case isKept, isDefault && t.scripts == nil:
		case a.value == 0:
			t.refuse("the script drops the %s of the one that it comes from", a.name)
		case !t.advises(a):
			t.refuse("the script asks for %s, which is neither the user's request nor a computed one", a.text)
		}
	}
	for name, o := range s.Options {
		if !text.InList(name, freeOptions) && !t.knowsOption(o) {
			t.refuse("the script adds %s, which is neither in the user's script nor among the computed lines", text.Clip(o.String(), 60))
		}
	}
	for _, name := range strings.Fields(keptOptions) {
		isLacking := func(base *directive.Submission) bool { return !base.Has(name) }
		if t.scripts != nil && !s.Has(name) && !slices.ContainsFunc(t.scripts, isLacking) && !strings.Contains(t.computed, name) {
			t.refuse("the script drops the %s of the one that it comes from", name)
		}
	}
}

// advises is true of an amount that was computed as a request, or that the user named.
func (t *tracer) advises(a amount) bool {
	isIt := func(f figure) bool {
		isRequest := f.roles&suggested != 0 || f.roles&(used|idle) == 0 && (f.fact == nil || t.scripts == nil)
		return f.unit == a.unit && f.value == a.value && isRequest && !f.isOld
	}
	return slices.ContainsFunc(slices.Concat(t.facts, t.notes, t.unverified), isIt)
}

var gpuType = text.Pattern(`^(?:gpu:)?([A-Za-z]\w*):\d+$`)

func (t *tracer) knowsOption(o directive.Option) bool {
	if text.InList(o.Name, amountOptions) {
		m := gpuType().FindStringSubmatch(o.Value)
		return m == nil || m[1] == "gpu" || strings.Contains(strings.ToLower(t.trusted+t.scriptText), strings.ToLower(m[1]))
	}
	isInBase := slices.ContainsFunc(t.scripts, func(base *directive.Submission) bool {
		// Another scheduler spells the same choice of mail or environment in its own way.
		isRespelt := base.Dialect != directive.Slurm == strings.HasPrefix(o.Written, "--") && !text.InList(o.Name, keptOptions+"mail-user ")
		return base.Has(o.Name) && (base.Options[o.Name].Value == o.Value || isRespelt)
	})
	return isInBase || t.options[option{"--" + o.Name, o.Value}] || t.options[option{o.Written, o.Value}]
}
