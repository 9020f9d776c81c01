package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script/directive"
)

// The options of srun that mpirun can do without: they tune binding and output, or repeat the job's request.
var (
	srunValued = strings.Fields(`-c --cpus-per-task --mpi --cpu-bind --cpu_bind --hint -m --distribution --mem --mem-per-cpu -W --wait
		-J --job-name --threads-per-core`)
	srunSwitches = strings.Fields("-l --label -u --unbuffered -K --kill-on-bad-exit -v --verbose -Q --quiet --exclusive --exact --overlap")
)

// step is what the options of one srun ask for, as they are written.
type step struct {
	tasks, nodes, perNode string
	// dropped are options that have no effect on what is computed.
	dropped []string
	// command is the index of the program's word.
	command int
}

// readStep fails at an option that decides what runs where, and that mpirun lacks.
func readStep(words []string) (s step, ok bool) {
	for s.command = 1; s.command < len(words) && strings.HasPrefix(words[s.command], "-"); s.command++ {
		flag, value, hasValue := strings.Cut(words[s.command], "=")
		if !strings.HasPrefix(flag, "--") && len(flag) > 2 {
			flag, value, hasValue = flag[:2], words[s.command][2:], true
		}
		target := map[string]*string{
			"-n": &s.tasks, "--ntasks": &s.tasks, "-N": &s.nodes, "--nodes": &s.nodes, "--ntasks-per-node": &s.perNode, "--tasks-per-node": &s.perNode,
		}[flag]
		takesValue := target != nil || slices.Contains(srunValued, flag)
		if takesValue && !hasValue && s.command+1 < len(words) {
			s.command++
			value = words[s.command]
		}
		switch {
		case target != nil:
			*target = value
		case takesValue || slices.Contains(srunSwitches, flag):
			s.dropped = append(s.dropped, flag)
		case words[s.command] != "--export=ALL":
			return s, false
		}
	}
	return s, s.command < len(words) && !slices.Contains(words, ":")
}

// convertSrun leaves what it cannot convert, for noteCommands to name.
func (c *converter) convertSrun(b *body, words []stretch) []change {
	var written []string
	for _, word := range words {
		written = append(written, b.at(word))
	}
	s, ok := readStep(written)
	l, line := c.layout, b.lineAt(words[0].start)
	isOneTask := s.tasks == "1" || s.tasks+s.perNode == "" && l.ranks() == 1
	onAllNodes := s.nodes == "" || s.nodes == fmt.Sprint(l.count()) || strings.Contains(s.nodes, "SLURM_") && strings.HasSuffix(strings.Trim(s.nodes, `"}`), "NODES")
	// Slurm would have put such steps on whichever node had room.
	runsBeside := strings.HasSuffix(strings.TrimSpace(c.Line(b.lineAt(words[len(words)-1].end-1))), "&")
	hidesOptions := ok && strings.HasPrefix(written[s.command], "$") && strings.Contains(strings.ToUpper(written[s.command]), "SRUN")
	if !ok || hidesOptions || runsBeside && l.count() > 1 {
		return nil
	}
	if !isOneTask && !onAllNodes {
		return nil
	}
	if len(s.dropped) > 0 {
		c.note(line, "srun's %s is left out", strings.Join(s.dropped, " and "))
	}
	if runsBeside {
		c.differs(line, "srun made this wait for free cores, and nothing does now: check that no more start at once than the job has")
	}
	if isOneTask {
		return []change{{stretch{words[0].start, words[s.command].start}, ""}}
	}
	c.note(line, "srun is now mpirun, so the job needs an MPI module, and its tasks no longer have $SLURM_PROCID")
	return []change{{stretch{words[0].start, words[s.command-1].end}, c.mpirun(s, line)}}
}

func (c *converter) mpirun(s step, line int) string {
	l := c.layout
	count := s.tasks
	if c.to == directive.Torque && l.ranks() != l.cores() && s.perNode == "" {
		count = cmp.Or(count, fmt.Sprint(l.ranks()))
	}
	if count != "" {
		count = " -np " + count
	}
	return "mpirun" + count + c.placement(line, s.perNode)
}
