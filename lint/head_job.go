package lint

import (
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// idleHeadJob finds many cores around a workflow engine that sends its steps to the scheduler.
func (s *analysis) idleHeadJob() []Finding {
	const enough, many = 4, 8
	cores := s.physical(s.Request.Cores)
	if cores < enough || !s.Trace.Complete || !s.isAsIntended(coreOptions...) || s.fewestCores(2) == 0 {
		return nil
	}
	var head script.Run
	for _, run := range s.Runs {
		isSmall := run.Is(apps.Filter, apps.Serial) || run.App.Quick || run.Name == "sort" || run.Name == "tar"
		switch {
		case s.submitsItsSteps(run):
			head = run
		case !isSmall && !isEngineChore(run):
			return nil
		}
	}
	first, oneCore := s.oneCoreFix()
	submits := slices.ContainsFunc(s.Trace.Calls, func(call shell.Call) bool { return command(call) == "sbatch" || command(call) == "qsub" })
	if len(s.Runs) == 0 && submits && oneCore != "" {
		return []Finding{newFinding(Warning, first.Span,
			fmt.Sprintf("the job asks for %d cores, but only submits other jobs, which get cores of their own", s.Request.Cores), oneCore)}
	}
	if head.App == nil || cores == enough {
		return nil
	}
	return []Finding{newFinding(noteIf(cores < many, Warning), first.Span,
		fmt.Sprintf("the job asks for %d cores, but %s only submits other jobs, which get cores of their own", s.Request.Cores, head.Name),
		fmt.Sprintf("ask for %d cores and a few GiB, and size the steps in the workflow's own settings", s.fewestCores(2)))}
}

func isEngineChore(run script.Run) bool {
	return run.Name == "snakemake" && script.HasArg(run.Args, "--unlock", "-n", "--dry-run", "--dag") ||
		run.Name == "nextflow" && !script.HasArg(run.Args, "run")
}

var (
	schedulerName = text.Pattern(`(?i)(^|[^a-z])(slurm|pbs|pbspro|torque|sbatch|qsub|cluster-generic|drmaa)($|[^a-z])`)
	executorLine  = text.Pattern(`(?m)^\s*(?:process\.executor|executor(?:\.name)?)\s*[=:]\s*['"]?([\w-]+)`)
)

func namesScheduler(value string) bool {
	return schedulerName().MatchString(value) && !containsAny(value, "local", "single")
}

func (s *analysis) submitsItsSteps(run script.Run) bool {
	valueOf := func(flags ...string) shell.Word {
		flag, _ := script.Flag(run.Args, flags...)
		return flag.Word
	}
	switch {
	case isEngineChore(run):
		return false
	case run.Name == "nextflow":
		if namesScheduler(valueOf("-profile").Text) || namesScheduler(valueOf("-process.executor", "-executor.name").Text) {
			return true
		}
		if s.Mentions("NXF_EXECUTOR=slurm", `NXF_EXECUTOR="slurm`, "NXF_EXECUTOR=pbs", `NXF_EXECUTOR="pbs`) {
			return true
		}
		config := valueOf("-c", "-config", "-C")
		if config.Text == "" {
			config.Text = "nextflow.config"
		}
		return s.setsOnlySchedulers(config, run)
	case run.Name == "snakemake":
		if executor := valueOf("--executor", "-e"); executor.Text != "" {
			return namesScheduler(executor.Text)
		}
		profile := valueOf("--profile", "--workflow-profile")
		if script.HasArg(run.Args, "--slurm", "--cluster", "--cluster-sync", "--drmaa") || namesScheduler(profile.Base()) {
			return true
		}
		return profile.Text != "" && s.setsOnlySchedulers(shell.Word{Text: profile.Text + "/config.yaml"}, run)
	case strings.HasSuffix(run.Program.Base(), "ranger"):
		return namesScheduler(valueOf("--jobmode").Base())
	}
	return false
}

// setsOnlySchedulers reads an engine's settings. With profiles in them, we cannot tell which executor applies.
func (s *analysis) setsOnlySchedulers(file shell.Word, run script.Run) bool {
	settings, _ := s.textOf(file, run)
	executors := executorLine().FindAllStringSubmatch(settings, maxFindingsPerRule)
	isLocal := func(m []string) bool { return !namesScheduler(m[1]) }
	return len(executors) > 0 && !slices.ContainsFunc(executors, isLocal) && !containsAny(settings, "profiles", "withname", "withlabel")
}
