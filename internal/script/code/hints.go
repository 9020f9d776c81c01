package code

import (
	"slices"
	"strings"
)

// A library that is serial, or has no GPU code, by default may still have a call or an option that changes this.
// No table can list them all, but they nearly always say so in their names. A hint only ever keeps the linter silent.

func containsOneOf(s, parts string) bool {
	lower := strings.ToLower(s)
	for part := range strings.FieldsSeq(parts) {
		if strings.Contains(lower, part) {
			return true
		}
	}
	return false
}

// isSwitchedOff is true of False, None and 1. A count of 0 often means all.
func isSwitchedOff(v value) bool {
	isFalse := v.kind == boolValue && v.number == 0
	isOne := v.kind == numberValue && v.number == 1
	return !v.mayChange && (v.kind == noneValue || isFalse || isOne)
}

func isParallelName(name string) bool {
	return containsOneOf(name, "parallel pool executor asyncvector subproc begincluster futuremice mclapply mcmapply")
}

func asksForThreads(name string, v value) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "score", "")
	return containsOneOf(name, "thread worker parallel cpu core njobs nproc") && !isSwitchedOff(v)
}

// holdsThreads is true of options that come as one argument, as in control = list(cores = 4).
func holdsThreads(options value) bool {
	if options.kind != objectValue || options.object.isSettings {
		return false
	}
	for name, field := range options.object.fields {
		if field.kind == numberValue && asksForThreads(name, field.value) {
			return true
		}
	}
	return false
}

// hintsAtThreads is for a call whose workers were not counted.
func hintsAtThreads(c *call) bool {
	for name, v := range c.keywords {
		isMode := v.kind == textValue && isOneOf(v.text, "parallel rjparallel bgparallel snow multicore pyarrow")
		if isMode || asksForThreads(name, v) || holdsThreads(v) {
			return true
		}
	}
	return isParallelName(c.name) || slices.ContainsFunc(c.positional, func(v value) bool {
		isHandedOver := v.kind == libraryValue && v.text[0] == '.' && isParallelName(v.text)
		return isHandedOver || v.kind == textValue && (strings.HasPrefix(v.text, "-@") || isOneOf(v.text, "--threads GDAL_NUM_THREADS"))
	})
}

// hintsAtGPU leaves out the calls of PyTorch that are known one by one, and those that only watch.
func hintsAtGPU(c *call) bool {
	if isOneOf(c.library, "torch GPUtil wandb logging os argparse") {
		return strings.HasPrefix(c.first().text, "torch.cuda.") // a type of tensor
	}
	for name, v := range c.keywords {
		holds, known := v.truth()
		isSwitch := containsOneOf(name, "gpu cuda opencl load_in_ quantization_config") && (holds || !known || v.kind == numberValue)
		if isSwitch || v.kind == textValue && isOneOf(strings.ToLower(v.text), "gpu cuda jax numpyro blackjax") {
			return true
		}
	}
	return containsOneOf(c.path, "gpu cuda") || strings.HasPrefix(c.first().text, "torch.cuda.")
}

// takesManyDevices is true of a call that is given a list of devices, or another in each round of a loop.
func (e *evaluator) takesManyDevices(c *call) bool {
	if c.keywords["device"].kind == listValue {
		return true
	}
	if c.node == nil {
		return false
	}
	position := -1
	switch c.name {
	case "to", "default_device":
		position = 0
	case "device_put":
		position = 1
	}
	for i, argument := range c.node.kids[1:] {
		isDevice := i == position
		if argument.kind == keywordNode {
			isDevice, argument = argument.text == "device", argument.kids[0]
		}
		if isDevice && argument.kind == nameNode && slices.Contains(e.facts.loopNames, argument.text) {
			return true
		}
	}
	return false
}

// usesMCCores reports whether a package takes its workers from options(mc.cores) without being asked to.
func (e *evaluator) usesMCCores() bool {
	has := e.facts.libraries
	hasOnlyLoo := has["loo"] && len(e.model.Workers) == 0
	return e.facts.mcCores != nil && (has["vegan"] || has["phangorn"] || hasOnlyLoo)
}

// threadedParts lists, for libraries that are parallel only in part, words of which code that reaches that part has one.
func threadedParts(language Language, library string) string {
	switch string(language) + " " + library {
	case "R data.table":
		return "by= .sd := setkey setorder setindex setdtthreads frank fsort froll foverlaps dcast uniquen on="
	case "R arrow":
		return "dataset collect( compute( arrow_table as_data_frame"
	case "R mgcv":
		return "gam( gamm( bam( threads"
	case "R Rcpp":
		return "openmp"
	case "Python numba":
		return "parallel prange vectorize stencil cuda threads"
	case "Python pyarrow":
		return "compute dataset acero group_by .join( sort_by"
	case "Python ase":
		return "calc mpi parallel optimize neb ase.md phonons vibrations"
	}
	return ""
}

// isUsedSerially is true of a library whose parallel part the code does not name, not even in a comment.
func (e *evaluator) isUsedSerially(library string) bool {
	parts := threadedParts(e.Language, library)
	return parts != "" && !slices.ContainsFunc(e.model.Files, func(file File) bool {
		return containsOneOf(strings.ReplaceAll(file.Text, " ", ""), parts)
	})
}

// onlyDefinesWorkers is true of a main file that has workers in its functions, and calls none of them.
// Its call is commented out or lost, so what it does now says nothing of the cores that it is meant for.
func (e *evaluator) onlyDefinesWorkers() bool {
	if len(e.model.Files) == 0 {
		return false
	}
	main := e.model.Files[0]
	if len(e.definitions) == 0 || slices.ContainsFunc(e.definitions, func(d *definition) bool { return d.runs > 0 }) {
		return false
	}
	return isParallelName(strings.Join(WithoutComments(e.Language, main.Text), "\n"))
}

// staysOnCPU reports whether the settings chose the CPU, and no other device is made anywhere.
func (e *evaluator) staysOnCPU() bool {
	return e.facts.makesCPUDevice && !e.facts.makesOtherDevice && !e.facts.namesCUDA && !slices.ContainsFunc(e.Args, namesGPU)
}
