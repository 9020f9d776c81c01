package guard

import (
	"cmp"
	"strconv"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// option is a directive's name, in its long form, and its value.
type option struct{ name, value string }

var (
	longNames = map[string]string{
		"-c": "--cpus-per-task", "-n": "--ntasks", "-N": "--nodes", "-G": "--gpus", "-p": "--partition", "-J": "--job-name", "-o": "--output", "-e": "--error",
	}
	optionUnits = map[string]unit{
		"--cpus-per-task": cores, "--ntasks": cores, "--ntasks-per-node": cores, "--cpus-per-gpu": cores, "ncpus": cores, "ppn": cores, "mpiprocs": cores, "ompthreads": cores,
		"--mem": memory, "--mem-per-cpu": memory, "--mem-per-gpu": memory, "mem": memory, "pmem": memory, "mem_mb": memory, "runtime": duration,
		"--time": duration, "walltime": duration, "--nodes": nodes, "nodes": nodes, "select": nodes,
		"--gpus": gpus, "--gres": gpus, "--gpus-per-node": gpus, "ngpus": gpus, "gpus": gpus,
	}
)

// plainOptions each ask for a whole job's resource, so a fact alone supports them.
const plainOptions = " --cpus-per-task --mem --time --gpus --gres --nodes ncpus ppn mem walltime select nodes ngpus mem_mb runtime "

// optionsAt returns the options of a token, and the index after them. PBS joins several by colons.
func (r tokenList) optionsAt(i int) (options []option, end int) {
	token := strings.TrimRight(r[i], ".:")
	name, value, hasValue := strings.Cut(token, "=")
	switch next := r.raw(i + 1); {
	case len(name) < 2 && !hasValue || name == "":
		return nil, i + 1
	case name[0] == '-':
		name = cmp.Or(longNames[name], name)
		end = i + 1
		if !hasValue && next != "" && isDigit(next[0]) {
			value = next
			end = i + 2
			if optionUnits[name] == memory && len(r.raw(end)) <= 2 && (units()[r.at(end)].unit == memory || r.at(end) == "m") {
				value += r[end]
				end++
			}
		}
		if name == "-t" && strings.Contains(value, ":") {
			name = "--time"
		}
		return []option{{name, value}}, end
	case !hasValue:
		return nil, i + 1
	}
	for part := range strings.SplitSeq(token, ":") {
		if name, value, isNew := strings.Cut(part, "="); isNew {
			options = append(options, option{name, value})
		} else if len(options) > 0 {
			options[len(options)-1].value += ":" + part
		}
	}
	return options, i + 1
}

// figure returns the amount that an option asks for, if it is one that we can read.
func (o option) figure() (f figure, ok bool) {
	f = figure{unit: optionUnits[o.name], isOption: true, text: o.name + "=" + o.value}
	switch f.unit {
	case memory:
		size, ok := directive.SlurmSize(strings.TrimRight(o.value, "bB"))
		f.value = float64(size)
		return f, ok
	case duration:
		seconds, ok := directive.SlurmTime(o.value)
		f.value = float64(seconds)
		return f, ok
	case plain:
		if !strings.HasSuffix(o.name, "_THREADS") && !text.InList(o.name, threadOptions) {
			return f, false
		}
		f.unit = cores
	}
	n, err := strconv.Atoi(strings.TrimPrefix(o.value, "gpu:"))
	f.value = float64(n)
	f.written = f.value
	return f, err == nil
}

func optionFigures(r tokenList, i int) (figures []figure) {
	options, end := r.optionsAt(i)
	for _, o := range options {
		if f, ok := o.figure(); ok {
			f.from, f.to = i, end
			figures = append(figures, f)
		}
	}
	return figures
}
