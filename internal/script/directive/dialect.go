package directive

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"jobcoach/internal/text"
)

// Dialect names a scheduler. PBS is OpenPBS and PBS Professional.
type Dialect string

// The dialects.
const (
	Slurm  Dialect = "slurm"
	PBS    Dialect = "pbs"
	Torque Dialect = "torque"
)

// UnmarshalText refuses an unknown name.
func (d *Dialect) UnmarshalText(text []byte) error {
	*d = Dialect(text)
	if *d != Slurm && *d != PBS && *d != Torque {
		return errors.New("use slurm, pbs or torque")
	}
	return nil
}

// Command is the program that submits a job.
func (d Dialect) Command() string {
	if d == Slurm {
		return "sbatch"
	}
	return "qsub"
}

// Marker is what usually starts a directive.
func (d Dialect) Marker() string {
	if d == Slurm {
		return "#SBATCH"
	}
	return "#PBS"
}

// Title is the scheduler's name in a sentence.
func (d Dialect) Title() string {
	return map[Dialect]string{Slurm: "Slurm", PBS: "PBS", Torque: "Torque"}[d]
}

func (d Dialect) otherPBS() Dialect {
	if d == PBS {
		return Torque
	}
	return PBS
}

// Signs of each kind of PBS, the surest first.
var pbsSigns = []struct {
	pattern func() *regexp.Regexp
	dialect Dialect
	sure    bool
}{
	{text.Pattern(`\b(select|place)=|\s-J\s*\d`), PBS, true},
	{text.Pattern(`\s-t\s*\d|\s-[dw]\s|:gpus=|\b(procs|feature|mppwidth|naccesspolicy)=`), Torque, true},
	{text.Pattern(`\b(ngpus|mpiprocs|ompthreads)=`), PBS, true},
	{text.Pattern(`\b(nodes|pmem|size)=`), Torque, false},
	{text.Pattern(`\bncpus=`), PBS, true},
}

// detect uses the script's own header, or else any directive in it.
func detect(in Input) (dialect Dialect, sure bool) {
	var sbatch, qsub [2]int // in the header, and after it
	var directives strings.Builder
	part := 0
	for _, line := range in.Lines {
		line = strings.TrimLeft(line, blanks)
		switch {
		case strings.HasPrefix(line, "#SBATCH"):
			sbatch[part]++
		case strings.HasPrefix(line, "#PBS"):
			qsub[part]++
			const enough = 1 << 14
			if directives.Len() < enough {
				directives.WriteString(line[:min(len(line), enough)] + "\n")
			}
		case IsCommand(line):
			part = 1
		}
	}
	if sbatch[0]+qsub[0] > 0 {
		part = 0
	}
	hintsPBS := in.Hint == PBS || in.Hint == Torque
	byDirectives := qsub[part] > 0 && (sbatch[part] == 0 || hintsPBS)
	byContext := sbatch[part] == 0 && (hintsPBS || looksLikeQsub(in.Args))
	forQsub := byDirectives || byContext
	if !forQsub && !in.AnyPBS {
		return Slurm, true
	}
	if hintsPBS {
		return in.Hint, true
	}
	signs := directives.String() + " " + strings.Join(in.Args, " ")
	for _, sign := range pbsSigns {
		if sign.pattern().MatchString(signs) {
			dialect, sure = sign.dialect, sign.sure
			break
		}
	}
	return cmp.Or(dialect, PBS), sure
}

// looksLikeQsub relies on -l, which sbatch does not have.
func looksLikeQsub(args []string) bool {
	for _, arg := range args {
		if strings.HasPrefix(arg, "-l") {
			return true
		}
	}
	return false
}
