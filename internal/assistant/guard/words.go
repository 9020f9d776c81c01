package guard

import (
	"slices"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

var (
	// commonName has digits, and is no figure: python3, bf16, mpi4py.
	commonName = text.Pattern(`^(?:utf-8|x86[_-]64|g16|g09|avx-?512|sha256|h5py|[a-z_./-]{2,}(?:\d|16|32|64)(?:[a-z_./-][a-z_./-]+)?)$`)
	numbered   = text.Pattern(`^(?:job|task|node|line|array)`)
	// defaultLog is where Slurm and PBS write a job's output.
	defaultLog = text.Pattern(`^(?:slurm-(\d+(?:_\d+)?)(?:\.out)?|(?:[\w.-]+\.)?[oe](\d{2,}))$`)
)

// switches are options that change a job without a value. Any other can be named freely.
const switches = " --exclusive --oversubscribe --overcommit --contiguous --spread-job --requeue --no-requeue --no-kill --hold "

// words checks a sentence's options, and its names with digits.
func (t *tracer) words(r tokenList) {
	for i, token := range r {
		options, _ := r.optionsAt(i)
		for _, o := range options {
			if !t.allows(o, r.programBefore(i)) {
				t.refuse("%s is neither in the user's script nor among the computed lines", text.Clip(token, 60))
			}
		}
		word := r.at(i)
		isNameWithDigits := options == nil && !isDigit(word[0]) && !strings.HasPrefix(word, wordMark) && strings.ContainsAny(word, "0123456789")
		if isNameWithDigits && !t.knowsName(word) {
			t.refuse("the name %s is in nothing that you were given", text.Clip(token, 60))
		}
	}
}

func (t *tracer) knowsName(word string) bool {
	if m := defaultLog().FindStringSubmatch(word); m != nil && t.knowsJob(m[1]+m[2]) {
		return true
	}
	// As in "slurm-100225_<index>.out", and German's "A100-GPU".
	parts := strings.FieldsFunc(word, func(r rune) bool { return r == '-' || r == '/' || r == '_' })
	hasUnknownPart := slices.ContainsFunc(parts, func(part string) bool {
		return digitRun().MatchString(part) && !t.ids[part] && (isDigit(part[0]) || !t.names[part])
	})
	return t.names[word] || !hasUnknownPart || commonName().MatchString(word) && !numbered().MatchString(word)
}

func (t *tracer) knowsJob(id string) bool {
	index := strings.Trim(strings.TrimPrefix(id, arrayOf(id)), "_[]")
	return t.ids[id] || t.ids[arrayOf(id)] && (index == "" || t.indexes[index])
}

// allows leaves an amount to be traced as a figure. program is the word before the option.
func (t *tracer) allows(o option, program string) bool {
	_, isAmount := o.figure()
	isSchedulers := optionUnits[o.name] != plain || strings.HasPrefix(o.name, "--") && slices.Contains(directive.OptionNames(directive.Slurm), o.name[2:])
	isInDirective := text.InList(program, " sbatch qsub pbs ")
	isPattern := o.value == "" || strings.ContainsAny(o.value[:1], "$<.") || text.InList(o.value, " … NAME N ID LIST FILE ")
	switch {
	case t.options[o], !isSchedulers && !isInDirective:
		return true
	case isAmount:
		return text.InList(o.name, plainOptions) || t.options[option{name: o.name}] || !isSchedulers
	case o.name == "--array" && !isPattern:
		return !slices.ContainsFunc(digitRun().FindAllString(o.value, -1), func(index string) bool { return !t.indexes[index] })
	case text.InList(o.name, " --output --error --job-name "):
		return true
	case isPattern:
		isReal := isSchedulers || len(o.name) == 2
		return isReal && !text.InList(o.name, switches)
	}
	return false
}
