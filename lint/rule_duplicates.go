package lint

import (
	"fmt"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
)

var duplicateTasks = rule{
	id: "duplicate-tasks",
	why: `A launcher starts one copy of the program for each task. Unless the program uses MPI or reads its rank, all
		copies do the same work and overwrite each other's output.`,
	bad:   "#SBATCH --ntasks=8\nsrun bwa mem ref.fa reads.fq",
	good:  "#SBATCH --cpus-per-task=8\nbwa mem -t \"$SLURM_CPUS_PER_TASK\" ref.fa reads.fq",
	check: checkDuplicates,
}

var rankWords = append(strings.Fields(`mpi procid localid rank distrib parallel lightning horovod deepspeed ddp petsc jax gpaw fenics dask
	firedrake dolfin dedalus lammps meep`), "import nest")

func checkDuplicates(s *analysis) (findings []Finding) {
	if !s.isAsIntended(coreOptions...) {
		return nil
	}
	for _, run := range s.Runs[:min(len(s.Runs), maxCallsChecked)] {
		if l := s.Launcher(run); l != nil {
			findings = append(findings, s.duplicateProcesses(run, l)...)
			continue
		}
		ranks, known := ranksOf(run, s.Request)
		if run.Launch == nil || !known || ranks < 2 || s.mayTellRank(run) {
			continue
		}
		if sure, doubt := s.repeatsWork(run, ranks); sure {
			fix := "unless it uses MPI, ask for one task and give it its cores as threads; for many inputs, use a job array"
			if s.modelOf(run).IsKnown() {
				fix = "ask for one task, on one node; for many inputs, use a job array"
			}
			findings = append(findings, newFinding(noteIf(doubt, Warning), run.Program.Span,
				fmt.Sprintf("%s starts %d copies of %s, and nothing shows that they share out the work", run.Launch.Name, ranks, s.workName(run)), fix))
		}
	}
	return findings
}

// mayTellRank reports whether the script may give each task its own part.
func (s *analysis) mayTellRank(run script.Run) bool {
	isInOwnShell := s.Trace.Calls[run.Call].Subshell != 0
	return s.Mentions("PROCID", "LOCALID") || isInOwnShell && s.Mentions("NODEID", "RANK", "hostname", "NODENAME")
}

func (s *analysis) repeatsWork(run script.Run, ranks int) (sure, doubt bool) {
	r := s.Request
	if !run.Is(apps.Interpreter) {
		// Some sites install the MPI build of GROMACS under the plain name.
		mayBeMPIBuild := run.Launch.Name != "srun" && run.App.RankFlags != nil
		matters := !run.App.Quick || strings.HasSuffix(run.Name, " grompp")
		unpacksOnEachNode := (run.Name == "tar" || run.Name == "unzip") && ranks <= r.NodeCount()
		return run.Is(apps.Serial, apps.Threaded) && !mayBeMPIBuild && matters && !unpacksOnEachNode, false
	}
	m := s.modelOf(run)
	entry, _ := s.EntryOf(run)
	if m.MayShareWork || m.MayReachNodes {
		return false, false
	}
	if m.IsKnown() {
		// A line of inline code on each node is a check of the set-up.
		return entry.Inline.Text == "" || ranks > r.NodeCount() && r.GPUs == 0, false
	}
	oneTaskPerNode := run.Launch.Ranks.By == "" && r.Tasks < 2
	if oneTaskPerNode || run.Launch.Name != "srun" || r.GPUs != 0 {
		return false, false
	}
	isThinWrapper := len(m.Files) == 1 && strings.Count(m.Files[0].Text, "\n") < 10
	return !s.codeMentions(run, rankWords...) && !s.Mentions(rankWords...), !m.Read && run.Launch.Ranks.By != "" || isThinWrapper
}

// duplicateProcesses is for torchrun and the like, with code that never learns its rank.
func (s *analysis) duplicateProcesses(run script.Run, l *script.Launcher) []Finding {
	m := s.modelOf(run)
	readsRank := m.MayShareWork || s.codeMentions(run, "local_rank", "local-rank")
	if !l.Processes.Known || l.Processes.N < 2 || !m.IsKnown() || readsRank {
		return nil
	}
	return []Finding{newFinding(Warning, l.Processes.Word.Span,
		fmt.Sprintf("%s starts %d copies of %s, which never reads its rank, so all do the same work", l.Name, l.Processes.N, s.workName(run)),
		"run it with python on one GPU, or have it use DistributedDataParallel")}
}
