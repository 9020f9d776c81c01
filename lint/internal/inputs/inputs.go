// Package inputs reads what applications' own input files say of cores and memory.
package inputs

import (
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/text"
)

// Settings are those of one run. Zero means that the input does not say.
type Settings struct {
	// Cores is set by CoresBy, which is written as in the input.
	Cores   int
	CoresBy string
	// Mem is for the whole run, unless MemPerCore.
	Mem        job.Bytes
	MemBy      string
	MemPerCore bool
	// MemInWords marks a Gaussian size without a unit.
	MemInWords bool
	// ManyNodes says that the program starts workers on other nodes.
	ManyNodes bool
	// MaxThreads is the most that the program can keep busy.
	MaxThreads int
	// Unsure says that a count is given in a way that we cannot read.
	Unsure bool
}

// Read returns the settings of each run in an input.
func Read(format apps.InputFormat, content string) []Settings {
	switch format {
	case apps.Gaussian:
		var runs []Settings
		for _, part := range gaussianLink().Split(content, 100) {
			runs = append(runs, gaussian(part))
		}
		return runs
	case apps.ORCA:
		return []Settings{orca(uncommented(content, "#"))}
	case apps.Abinit:
		return []Settings{abinit(uncommented(content, "#!"))}
	case apps.Vina:
		return []Settings{vina(uncommented(content, "#"))}
	}
	return nil
}

func uncommented(content, marks string) string {
	var b strings.Builder
	for line := range strings.Lines(content) {
		if at := strings.IndexAny(line, marks); at >= 0 {
			line = line[:at] + "\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

func number(s string) int {
	n, err := strconv.ParseUint(s, 10, 20)
	if err != nil {
		return 0
	}
	return int(n)
}

var (
	gaussianLink = text.Pattern(`(?im)^\s*--link1--\s*$`)
	gaussianSize = text.Pattern(`(?i)^(\d{1,12})(?:([kmgt])([bw]))?$`)
)

func gaussian(part string) (s Settings) {
	for line := range strings.Lines(part) {
		line = strings.TrimSpace(uncommented(line, "!"))
		key, value, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(line, " ", "")), "=")
		switch {
		case strings.HasPrefix(key, "%nprocl") || strings.HasPrefix(key, "%linda"):
			s.ManyNodes = true
		case strings.HasPrefix(key, "%nproc"):
			s.Cores = number(value)
			s.CoresBy = line
			s.Unsure = s.Cores == 0
		case key == "%cpu":
			s.Unsure = true
		case key == "%mem":
			s.SetGaussianMemory(value, line)
		}
	}
	return s
}

// SetGaussianMemory reads a size in which a bare number counts 8-byte words.
func (s *Settings) SetGaussianMemory(value, by string) {
	m := gaussianSize().FindStringSubmatch(strings.ToLower(value))
	s.MemBy = by
	if m == nil {
		return
	}
	n, _ := strconv.ParseFloat(m[1], 64)
	if m[2] != "" {
		n *= float64(job.KiB << (10 * strings.Index("kmgt", m[2])))
	}
	s.MemInWords = m[2] == ""
	if m[3] != "b" {
		n *= 8
	}
	s.Mem = job.Bytes(min(n, 1<<60))
}

var (
	orcaProcs   = text.Pattern(`(?is)%pal\b.{0,200}?\bnprocs\s*=?\s*(\S+)`)
	orcaKeyword = text.Pattern(`(?im)^\s*!.*?\b(pal(\d+))\b`)
	orcaMemory  = text.Pattern(`(?i)%maxcore\s+(\d+)`)
)

func orca(content string) (s Settings) {
	if m := orcaProcs().FindStringSubmatch(content); m != nil {
		s.Cores = number(m[1])
		s.CoresBy = "%pal nprocs " + m[1]
		s.Unsure = s.Cores == 0
	} else if m := orcaKeyword().FindStringSubmatch(content); m != nil {
		s.Cores = number(m[2])
		s.CoresBy = "!" + m[1]
	}
	if m := orcaMemory().FindStringSubmatch(content); m != nil {
		s.Mem = job.Bytes(number(m[1])) * job.MiB
		s.MemBy = m[0]
		s.MemPerCore = true
	}
	return s
}

// abinit knows the ranks only of one dataset that is laid out by hand.
func abinit(content string) (s Settings) {
	values := map[string]int{}
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(content, "=", " ")))
	for i := 1; i < len(words); i++ {
		values[words[i-1]] = number(words[i])
	}
	if values["paral_kgb"] != 1 || values["autoparal"] > 0 || values["ndtset"] > 1 {
		return s
	}
	var factors []string
	s.Cores = 1
	for _, name := range []string{"np_spkpt", "npkpt", "npband", "npfft", "npspinor", "npimage"} {
		if n := values[name]; n > 0 {
			s.Cores = min(s.Cores*n, 1<<30)
			factors = append(factors, name+" "+strconv.Itoa(n))
		}
	}
	if len(factors) == 0 {
		return Settings{}
	}
	s.CoresBy = strings.Join(factors, " × ")
	return s
}

func vina(content string) (s Settings) {
	for line := range strings.Lines(content) {
		switch key, value, _ := strings.Cut(strings.Join(strings.Fields(line), ""), "="); key {
		case "cpu":
			s.Cores = number(value)
			s.CoresBy = "cpu = " + value
		case "exhaustiveness":
			s.MaxThreads = number(value)
		}
	}
	return s
}
