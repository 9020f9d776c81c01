package code

import (
	"maps"
	"slices"
	"strings"
)

// facts is what the evaluator has seen so far, and needs to draw its conclusions.
type facts struct {
	// libraries holds those that are in use.
	libraries map[string]bool
	// computesHeavily says that code calls what BLAS or OpenMP would spread over the cores.
	computesHeavily bool
	// callsByName says that any function may be called, as with getattr.
	callsByName bool
	// startsThreads is about the code's own, and loadsPickle about objects of unknown libraries.
	startsThreads, loadsPickle bool
	// mcCores is what options(mc.cores) has set, if it has.
	mcCores *value

	// namesGPU says that some text asks for a GPU, as a library's option may.
	namesGPU bool
	// These say whether a device that we lost track of can be a GPU.
	usesUnknownDevice, makesCPUDevice, makesOtherDevice, namesCUDA bool
	// movesFolder says that relative paths may lead to other files than the job started with.
	movesFolder bool
	// devices holds the GPUs that code has numbered, with -1 for an unknown number.
	devices     []int
	joinsRanks  bool
	setsRank    bool
	importDepth int
	// loopNames holds the variables of the loops around the present code.
	loopNames []string
	// hasOtherTrainer says that Lightning is set up in several ways, or with plug-ins.
	hasOtherTrainer bool

	// attributes holds the names that were taken from any object, which may be methods of the user's.
	attributes         map[string]bool
	isInUncalledMethod bool
	// hasLostOptions says that a parser may have options that were not seen.
	hasLostOptions, readsArgv bool

	settingsFiles                       int
	hasNamedSettings, hasHiddenSettings bool
}

// noteLibrary takes the path of a library's name that code has used.
func (e *evaluator) noteLibrary(path string) {
	name, _, _ := strings.Cut(path, ".")
	name = strings.TrimSuffix(name, "()")
	e.facts.libraries[name] = true
	if strings.Contains(path, "random") || strings.HasPrefix(path, "uuid") {
		e.model.MayDrawRandomly = true
	}
	e.facts.computesHeavily = e.facts.computesHeavily || isHeavy(name, path)
	if strings.HasPrefix(path, "torch.distributed.") || name == "fcntl" {
		e.model.MayShareWork = true
	}
	if strings.HasPrefix(path, "numba.cuda") {
		e.model.MayUseGPU, e.model.MayUseManyGPUs = true, true
	}
}

// isHeavy reports whether a name of a library that is otherwise serial reaches the threads of BLAS, OpenMP or Dask.
func isHeavy(library, path string) bool {
	parts := strings.Split(path, ".")
	last := parts[len(parts)-1]
	if len(parts) == 1 {
		return false
	}
	isLinearAlgebra := slices.Contains(parts[:len(parts)-1], "linalg") && last != "norm" && last != "LinAlgError"
	switch library {
	case "numpy", "pandas", "pylab":
		return isLinearAlgebra || isOneOf(last, heavyPythonCalls)
	case "scipy":
		return isLinearAlgebra || isOneOf(last, "RBFInterpolator Rbf") || !isOneOf(parts[1], lightSciPy) && parts[1] != "linalg"
	case "sklearn":
		isForest := parts[1] == "ensemble" && !strings.Contains(path, "HistGradient")
		return !isOneOf(parts[1], lightScikit) && !isForest || strings.Contains(path, "pairwise") || strings.Contains(path, "silhouette")
	case "statsmodels":
		return parts[1] != "stats"
	case "xarray", "rioxarray":
		return isOneOf(last, "open_mfdataset open_zarr chunk")
	}
	return false
}

// noteImport is for a library that does its work by being imported, as MPI or the user's installed package may.
// One from which names are taken counts when those are used.
func (e *evaluator) noteImport(name string, isWhole bool) {
	if kind := kindOfPythonLibrary(name); kind == unknownLibrary && isWhole || kind == mpiLibrary {
		e.facts.libraries[name] = true
	}
}

func (e *evaluator) noteText(s string) {
	if !e.facts.namesCUDA && len(s) >= len("gpu") {
		lower := strings.ToLower(s)
		e.facts.namesCUDA = strings.Contains(lower, "cuda")
		e.facts.namesGPU = e.facts.namesGPU || e.facts.namesCUDA || strings.Contains(lower, "gpu")
	}
}

// countOf reads the number that a call is given.
func (e *evaluator) countOf(c *call, v value, setting string) Count {
	v = e.resolved(v)
	if v.kind == textValue {
		v = v.asNumber()
	}
	count := Count{Evidence: c.evidence(), Use: c.at, Setting: setting, FromJob: v.fromJob, WholeNode: v.wholeNode}
	count.N, count.Known = v.asInt()
	count.Known = count.Known && count.N >= 0
	if count.Known && v.at.Line > 0 {
		count.At = v.at
	}
	return count
}

func (e *evaluator) addWorkers(kind WorkerKind, count Count) {
	const maxPlaces = 100
	w := Workers{kind, count, e.facts.isInUncalledMethod}
	isRepeated := slices.Contains(e.model.Workers, w)
	switch {
	case len(e.model.Workers) == maxPlaces:
		e.model.MayUseThreads = true
	case !isRepeated:
		e.model.Workers = append(e.model.Workers, w)
	}
}

// workersByKeyword finds a count in any library's call, by the name of its parameter.
func (e *evaluator) workersByKeyword(c *call) (found bool) {
	if len(c.keywords) == 0 {
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(c.keywords)) {
		kind, isCount := workerParameter(name)
		v := c.keywords[name]
		if !isCount || v.kind == noneValue && kind != Threads {
			continue
		}
		count := e.countOf(c, v, name)
		count.Known = count.Known && (count.N > 0 || kind == Loaders) // For the others 0 often means all.
		e.addWorkers(kind, count)
		found = true
	}
	return found
}

func workerParameter(name string) (WorkerKind, bool) {
	switch name {
	case "num_workers", "dataloader_num_workers":
		return Loaders, true
	case "n_jobs", "num_proc", "nb_workers", "n_workers", "n_cpus", "num_cpus", "n_cores", "num_cores", "cores", "ncores", "ncpus", "nproc",
		"n_process", "n_processes", "processes", "mc.cores", "n.cores", "nCores", "num.cores", "numCores", "nc.cores", "parallel_chains", "workers":
		return Processes, true
	case "nthread", "nthreads", "n_threads", "num_threads", "threads", "nThread", "nThreads", "num.threads", "n.threads", "thread_count":
		return Threads, true
	}
	return 0, false
}

// conclude adds what follows from the libraries in use.
func (e *evaluator) conclude() {
	m := e.model
	for _, name := range slices.Sorted(maps.Keys(e.facts.libraries)) {
		kind := kindOfPythonLibrary(name)
		if e.Language == R {
			kind = kindOfRPackage(name)
		}
		if e.isUsedSerially(name) {
			kind = serialLibrary
		}
		e.concludeFrom(name, kind)
	}
	m.OnlyDefinesWorkers = e.onlyDefinesWorkers()
	m.MayUseGPU = m.MayUseGPU || e.facts.usesUnknownDevice && !e.staysOnCPU()
	m.MayUseThreads = m.MayUseThreads || e.facts.computesHeavily || e.usesMCCores()
	m.MayShareWork = m.MayShareWork || e.facts.joinsRanks
	if e.facts.setsRank || e.facts.libraries["dotenv"] || !m.Complete {
		m.Required = nil // Code may have set any of them.
	}
	if e.facts.setsRank || m.Spawns.Found() {
		m.NeedsLauncher = Evidence{}
	}
	namesSeveral := len(e.facts.devices) > 1 || slices.Contains(e.facts.devices, -1)
	startsProcesses := slices.ContainsFunc(m.Workers, func(w Workers) bool { return w.Kind == Processes })
	if e.facts.loadsPickle && e.facts.libraries["torch"] {
		m.MayUseGPU = true
	}
	if namesSeveral && (!e.facts.joinsRanks || startsProcesses || e.facts.startsThreads) {
		m.MayUseManyGPUs = true
	}
}

func (e *evaluator) concludeFrom(name string, kind libraryKind) {
	m := e.model
	m.MayUseThreads = m.MayUseThreads || kind != serialLibrary
	switch kind {
	case unknownLibrary:
		m.UnknownLibraries = append(m.UnknownLibraries, name)
	case gpuIfAskedLibrary:
		m.MayUseGPU = m.MayUseGPU || e.facts.namesGPU || slices.ContainsFunc(e.Args, namesGPU)
	case oneGPULibrary:
		m.MayUseGPU = true
	case manyGPULibrary:
		m.MayUseGPU, m.MayUseManyGPUs, m.MayShareWork = true, true, true
	case mpiLibrary:
		m.MayShareWork = true
	case clusterLibrary:
		m.MayShareWork, m.MayReachNodes, m.MayRunPrograms = true, true, true
	default:
	}
}
