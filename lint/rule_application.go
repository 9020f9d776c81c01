package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
	"jobcoach/lint/internal/inputs"
)

// inputRun is a run whose input file can set its cores or memory.
type inputRun struct {
	script.Run
	// read is false if the input is out of reach, or may be rewritten first.
	read     bool
	name     string
	at       shell.Word
	settings []inputs.Settings
}

func (s *analysis) inputs() []inputRun {
	return s.inputRuns.get(func() (all []inputRun) {
		const maxInputs = 50
		for _, run := range s.Runs {
			if run.App.Input == "" {
				continue
			}
			if len(all) == maxInputs {
				s.reachLimit("only the first %d input files were read", maxInputs)
				break
			}
			all = append(all, s.readInput(run))
		}
		return all
	})
}

func (s *analysis) inputOf(run script.Run) inputRun {
	for _, input := range s.inputs() {
		if input.Call == run.Call {
			return input
		}
	}
	return inputRun{}
}

func (s *analysis) readInput(run script.Run) inputRun {
	input := inputRun{Run: run, at: run.Program}
	content := ""
	file := shell.Word{}
	config, given := script.Flag(run.Args, "--config")
	if run.App.Input == apps.Vina {
		file = config.Word
		input.read = !given && !slices.ContainsFunc(run.Args, func(w shell.Word) bool { return !w.Known() && !w.Single })
	} else if at := slices.IndexFunc(run.Args, func(w shell.Word) bool { return !strings.HasPrefix(w.Text, "-") }); at >= 0 {
		file = run.Args[at]
	}
	for _, redirect := range s.Trace.Calls[run.Call].Redirects {
		if redirect.Here && file.Text == "" {
			content = redirect.Word.Text
			input.name = "its input"
			input.read = redirect.Word.Text != shell.Unknown
		} else if !redirect.Write && file.Text == "" {
			file = redirect.Word
		}
	}
	if file.Text != "" {
		input.at = file
		input.name = file.Base()
		content, input.read = s.textOf(file, run)
	}
	input.settings = inputs.Read(run.App.Input, content)
	if run.App.Input == apps.Gaussian {
		s.addGaussianDefaults(&input)
	}
	return input
}

// addGaussianDefaults fills in what the input leaves out, from flags and then variables.
func (s *analysis) addGaussianDefaults(input *inputRun) {
	outside := func(flag, variable string) (value, by string) {
		if given, ok := script.Flag(input.Args, flag+"="); ok {
			return given.Word.Text, flag + "=" + given.Word.Text
		}
		value = cmp.Or(s.Trace.Calls[input.Call].Env[variable].Text, s.env[variable])
		return value, variable + "=" + value
	}
	for i := range input.settings {
		part := &input.settings[i]
		if cores, by := outside("-p", "GAUSS_PDEF"); cores != "" && part.CoresBy == "" {
			part.Cores, _ = strconv.Atoi(cores)
			part.CoresBy = by
			part.Unsure = part.Unsure || part.Cores <= 0
		}
		if list, _ := outside("-c", "GAUSS_CDEF"); list != "" && part.CoresBy == "" {
			part.Unsure = true
		}
		if memory, by := outside("-m", "GAUSS_MDEF"); memory != "" && part.MemBy == "" {
			part.SetGaussianMemory(memory, by)
		}
		part.ManyNodes = part.ManyNodes || s.Mentions("GAUSS_WDEF", " -w=")
	}
}

// threadsWithInput returns a run's threads, counting those that its input file sets.
func (s *analysis) threadsWithInput(run script.Run) script.Count {
	if run.App.Input != apps.Gaussian && run.App.Input != apps.Vina {
		return s.usefulThreads(run)
	}
	input := s.inputOf(run)
	if !input.read || slices.ContainsFunc(input.settings, func(part inputs.Settings) bool { return part.Unsure || part.ManyNodes }) {
		return run.Threads
	}
	widest := slices.MaxFunc(input.settings, func(a, b inputs.Settings) int { return a.Cores - b.Cores })
	t := run.Threads
	if widest.Cores > 0 && t.By == "" {
		t = script.Count{N: widest.Cores, Known: true, By: widest.CoresBy + " in " + input.name, Word: input.at}
		if strings.HasPrefix(widest.CoresBy, "-") || strings.HasPrefix(widest.CoresBy, "GAUSS") {
			t.By = widest.CoresBy[:strings.IndexByte(widest.CoresBy, '=')+1]
			t.Word.Text = strconv.Itoa(widest.Cores)
		}
	}
	if run.App.Input == apps.Gaussian {
		// A file called Default.Route may set the cores too.
		if t.By == "" && !s.Mentions("Default.Route") && !s.exists("Default.Route", run) {
			t = script.Count{N: 1, Known: true}
		}
		return t
	}
	const defaultExhaustiveness = 8
	flag, given := script.Flag(run.Args, "--exhaustiveness")
	useful := cmp.Or(flag.N, widest.MaxThreads, defaultExhaustiveness)
	bothKnown := (!given || flag.Known) && t.Known
	if bothKnown && t.N > useful && t.N <= s.Request.Cores {
		t.N = useful
		t.By = fmt.Sprintf("an exhaustiveness of %d in this run of vina", useful)
	}
	return t
}

func (s *analysis) inputMemory(have job.Bytes) (findings []Finding) {
	for _, input := range s.inputs() {
		for _, part := range input.settings {
			need := part.Mem
			spare := min(2*job.GiB, have/8)
			if part.MemPerCore {
				need = part.Mem * job.Bytes(min(max(part.Cores, 1), s.Request.MaxCoresOnNode()))
				spare = 1
			}
			if input.read && need > have-spare {
				findings = append(findings, newFinding(Warning, input.at.Span,
					fmt.Sprintf("%s lets %s fill %s, and it needs more on top, but the job has %s", part.MemBy, input.Name, need, have),
					fmt.Sprintf("lower it so that it comes to about %s, or ask for more memory", have*3/4)))
			}
		}
	}
	return findings
}

// inputRanks compares the ranks in ORCA and Abinit inputs with the job's.
func (s *analysis) inputRanks() (findings []Finding) {
	for _, input := range s.inputs() {
		part := input.settings[0]
		ranks, known := ranksOf(input.Run, s.Request)
		if input.App.Input == apps.ORCA {
			ranks = max(s.Request.Cores, 1)
			known = input.Launch == nil && input.Job == 0 && (len(s.inputs()) == 1 || part.Cores > s.Request.Cores)
			part.Cores = max(part.Cores, 1)
			part.CoresBy = cmp.Or(part.CoresBy, "the lack of %pal")
		} else if input.App.Input != apps.Abinit || input.Launch == nil {
			continue
		}
		bothKnown := input.read && known && !part.Unsure && !s.Request.CoresOpen
		if bothKnown && part.Cores > 0 && part.Cores != ranks {
			findings = append(findings, newFinding(Warning, input.at.Span,
				fmt.Sprintf("%s in %s makes %s, but the job has %d", part.CoresBy, input.name, text.Count(part.Cores, "rank"), ranks),
				"make the two numbers the same"))
		}
	}
	return findings
}

var applicationMisuse = rule{
	id: "application-misuse",
	why: `Some settings make a program stop at once, or never: -nt for the MPI build of GROMACS, -ntomp against
		OMP_NUM_THREADS, a Gaussian %Mem without a unit, which counts 8-byte words, and matlab -r without exit.`,
	bad:   "#SBATCH --ntasks=8\nsrun gmx_mpi mdrun -nt 8",
	good:  "#SBATCH --ntasks=8\nsrun gmx_mpi mdrun",
	check: checkApplications,
}

func checkApplications(s *analysis) (findings []Finding) {
	for _, run := range s.Runs {
		if fatal, _ := script.Flag(run.Args, run.App.FatalFlags...); fatal.N > 0 {
			findings = append(findings, newFinding(Error, fatal.Word.Span,
				fmt.Sprintf("%s stops at once if it is given %s", run.Name, fatal.By), "drop "+fatal.By+"; the launcher sets the ranks"))
		}
		openMP := script.CountOf("", s.Trace.Calls[run.Call].Env[script.OpenMPVariable])
		threads, _ := script.Flag(run.Args, "-ntomp")
		disagree := threads.N > 0 && openMP.N > 0 && threads.N != openMP.N
		setInScript := openMP.Word.Span.Line > 0
		if disagree && setInScript && strings.Contains(run.Name, "mdrun") && !containsAny(s.lineStart(run.Program.Span.Line), "omp_num_threads") {
			findings = append(findings, newFinding(Error, threads.Word.Span,
				fmt.Sprintf("mdrun stops at once: -ntomp is %d, and OMP_NUM_THREADS is %d", threads.N, openMP.N), "drop -ntomp, or make the two the same"))
		}
		if code, ok := script.Flag(run.Args, "-r"); ok && run.Name == "matlab" && code.Word.Known() && !containsAny(code.Word.Text, "exit", "quit") {
			findings = append(findings, newFinding(Note, code.Word.Span,
				"after -r, MATLAB can wait at its prompt until the time limit, unless the code ends in exit", "write -batch in place of -r"))
		}
	}
	for _, input := range s.inputs() {
		for _, part := range input.settings {
			if input.read && part.MemInWords && part.Mem < 8*job.MiB {
				findings = append(findings, newFinding(Error, input.at.Span,
					fmt.Sprintf("%s is only %s, since a bare number counts 8-byte words", part.MemBy, part.Mem), "add MB or GB"))
			}
		}
	}
	return findings
}
