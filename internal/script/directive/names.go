package directive

import (
	"maps"
	"slices"
	"strings"
)

func optionsOf(d Dialect) *optionTable {
	if d == Slurm {
		return sbatchOptions()
	}
	return qsubOptions()[d]
}

// OptionName returns the Option.Name of what is written as "-c" or "--cpus-per-t", or "" if there is none.
func OptionName(d Dialect, written string) string {
	table := optionsOf(d)
	if long, isLong := strings.CutPrefix(written, "--"); isLong {
		if matches := table.match(long); len(matches) == 1 {
			return table.long[matches[0]].name
		}
		return ""
	}
	if len(written) != len("-c") || written[0] != '-' {
		return ""
	}
	return table.short[written[1]].name
}

// OptionNames lists the options that can be written in a directive: all of sbatch, and qsub's letters.
func OptionNames(d Dialect) (names []string) {
	specs := slices.Collect(maps.Values(optionsOf(d).short))
	if d == Slurm {
		specs = slices.Collect(maps.Values(optionsOf(d).long))
	}
	for _, spec := range specs {
		names = append(names, spec.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
