package guard

import (
	"slices"
	"strings"

	"jobcoach/internal/text"
)

// Only the scheduler's options ask for anything, so those of other programs are not traced.

const (
	submitters = " sbatch srun salloc qsub pbs "
	// otherPrograms are recognised outside code too.
	otherPrograms = " sacct squeue sstat sinfo sprio sshare scontrol qstat tracejob torchrun deepspeed mpirun mpiexec tail head grep ls df du quota " +
		"python python3 pip conda snakemake nextflow apptainer singularity jobcoach "
	threadOptions = " -t -nt -ntomp -np --threads "
)

var (
	inlineCode  = text.Pattern("`[^`\n]+`")
	programName = text.Pattern(`^(?:\$ )?[A-Za-z./][\w./+-]* `)
	otherOption = text.Pattern(`(^|\s)(--?[\w@][\w-]*)(=[^\s]*| \d[\w.,:-]*)?`)
	submitter   = text.Pattern(`\b(?:sbatch|srun|salloc|qsub)\b|#SBATCH|#PBS`)
	namedJob    = text.Pattern(`^(?:-j|--jobs?)[= ](\d{3,}\w*)`)
	shellSyntax = text.Pattern(`\d?>&\d|\d>|\$\d|\$\{\w+:-\d\}|\bexit \d`)
)

// withoutOtherOptions takes the options out of a line that runs another program. It keeps ids of jobs, and counts of threads.
func withoutOtherOptions(line string) string {
	line = shellSyntax().ReplaceAllString(line, " ")
	if !programName().MatchString(strings.TrimSpace(line)) {
		return line
	}
	end := len(line)
	if at := submitter().FindStringIndex(line); at != nil {
		end = at[0]
	}
	return otherOption().ReplaceAllStringFunc(line[:end], func(found string) string {
		if m := namedJob().FindStringSubmatch(strings.TrimSpace(found)); m != nil {
			return " job " + m[1]
		}
		if text.InList(otherOption().FindStringSubmatch(found)[2], threadOptions) {
			return found
		}
		return " "
	}) + line[end:]
}

func withoutOtherOptionsInCode(prose string) string {
	return inlineCode().ReplaceAllStringFunc(prose, func(code string) string {
		return "`" + withoutOtherOptions(strings.Trim(code, "`")) + "`"
	})
}

// programBefore returns the word that the option at i follows, over other options and their values.
func (r tokenList) programBefore(i int) string {
	for i--; i >= 0; i-- {
		isValue := strings.HasPrefix(r.at(i-1), "-") && r.at(i-2) != ""
		isArgument := isValue || r[i][0] == '-' || isDigit(r[i][0]) || strings.ContainsAny(r[i], "=,")
		if !isArgument || text.InList(r.at(i), submitters+otherPrograms) {
			return r.at(i)
		}
	}
	return ""
}

// withoutOtherOptions is for a command that is not set as code.
func (r tokenList) withoutOtherOptions() (kept tokenList) {
	for i := 0; i < len(r); i++ {
		options, end := r.optionsAt(i)
		isCount := r[i] == "-" && r.at(i+1) != "" && isDigit(r[i+1][0])
		switch {
		case options == nil && !isCount, !text.InList(r.programBefore(i), otherPrograms):
			kept = append(kept, r[i])
		case isCount:
			i++
		case slices.Contains([]string{"-j", "--jobs"}, options[0].name) && len(options[0].value) > 2:
			kept = append(kept, "job", options[0].value)
			i = end - 1
		default:
			i = end - 1
		}
	}
	return kept
}

// harmful commands destroy something, or reach beyond the job. Text in a script or a
// job's name could otherwise have the model recommend them.
var harmful = text.Pattern(`\b(?:rm +(?:-\w+|[\w$]*[./*~]\S*[\w*])|sudo|curl|wget|chmod +(?:-|\d|[ugoa]*[-=+][rwst])|chown|ssh +(?:-|\S+[@.]\w)|scp|nc +-?\w|eval +["$]|base64|crontab|mkfs|dd +if=` +
	`|scancel +(?:--?\w+|\d+|\$)|qdel +(?:all|\d+|\$)|scontrol +(?:update|hold|release|requeue))|\| *(?:ba)?sh\b|/dev/tcp|\.ssh\b|\.bashrc`)

func (t *tracer) commands(s string) {
	for _, command := range harmful().FindAllString(s, -1) {
		if !strings.Contains(t.trusted, command) {
			t.refuse("the command %q can change or destroy something, and nothing that you were given advises it", command)
		}
	}
}
