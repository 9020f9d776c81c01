package directive

import (
	"strconv"
	"strings"
)

// translateForeign returns the options that sbatch makes of #BSUB lines or,
// if there are none, of #PBS lines.
func translateForeign(lines []string) []Option {
	if words, found := foreignWords(lines, "#BSUB"); found {
		return translateBSUB(words)
	}
	words, _ := foreignWords(lines, "#PBS")
	return translatePBS(words)
}

// foreignWords reads on past commands, as sbatch does for these prefixes.
func foreignWords(lines []string, prefix string) (words []word, found bool) {
	const maxOtherLines = 100
	others := 0
	for i, line := range lines {
		if strings.HasPrefix(line, prefix) {
			more, _ := sbatchWords(line, i+1, len(prefix), "")
			words = append(words, more...)
			found = true
		} else if !strings.HasPrefix(line, "#") {
			others++
			if others > maxOtherLines {
				break
			}
		}
	}
	return words, found
}

// foreignOptions reads words by a table whose names are sbatch's own.
func foreignOptions(words []word, valued, flags string) []Option {
	table := newOptionTable("sbatch")
	table.add(valued, needsValue, false)
	table.add(flags, noValue, false)
	g := getopt{table: table, origin: Translated, rest: words}
	g.run()
	return g.options
}

func translateBSUB(words []word) []Option {
	options := foreignOptions(words,
		"chdir/c error/e job-name/J nodelist/m mem-per-cpu/M ntasks/n output/o partition/q time/W", "exclusive/x")
	for i, o := range options {
		switch {
		case o.Name == "ntasks":
			options[i].Value = o.Value[strings.IndexByte(o.Value, ',')+1:]
		case o.Name == "mem-per-cpu" && count(o.Value) > 0:
			options[i].Value += "K"
		}
	}
	return options
}

func translatePBS(words []word) []Option {
	const valued = `begin/a account/A ignored/c ignored/C error/e ignored/j array/J ignored/k resources/l
		ignored/m mail-user/M job-name/N output/o nice/p partition/q ignored/r ignored/S array/t
		ignored/u export/v ignored/W`
	var options []Option
	for _, o := range foreignOptions(words, valued, "hold/h ignored/I ignored/V ignored/z") {
		switch o.Name {
		case "resources":
			options = append(options, translateResources(o)...)
		case "ignored":
		default:
			options = append(options, o)
		}
	}
	return options
}

// translateResources turns one -l list into options.
func translateResources(list Option) []Option {
	var options []Option
	set := func(name, value string) {
		o := list
		o.Name, o.Value = name, value
		options = append(options, o)
	}
	var nodes, perNode, cores, ranks int
	selected := false
	for resource := range strings.SplitSeq(list.Value, ",") {
		if key, value, _ := strings.Cut(resource, "="); key == "walltime" || key == "cput" || key == "pcput" {
			set("time", value)
			continue
		}
		for part := range strings.FieldsFuncSeq(resource, func(r rune) bool { return r == ':' || r == '+' }) {
			switch key, value, _ := strings.Cut(part, "="); key {
			case "select":
				selected = true
				set("nodes", value)
			case "nodes":
				nodes += count(value)
			case "ppn":
				perNode += count(value)
			case "ncpus":
				cores = count(value)
				set("mincpus", strconv.Itoa(cores))
			case "mpiprocs":
				ranks = count(value)
				set("ntasks-per-node", strconv.Itoa(ranks))
			case "gpus":
				set("gpus-per-node", value)
			case "mem":
				set("mem", strings.TrimRight(value, "bB"))
			}
		}
	}
	if nodes > 0 {
		set("nodes", strconv.Itoa(nodes))
	}
	if perNode > 0 {
		set("ntasks", strconv.Itoa(perNode*max(nodes, 1)))
	}
	if selected && ranks > 0 && cores > ranks {
		set("cpus-per-task", strconv.Itoa(cores/ranks))
	}
	return options
}
