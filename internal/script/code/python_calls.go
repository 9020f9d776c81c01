package code

import (
	"math"
	"path"
	"slices"
	"strings"

	"jobcoach/internal/script/shell"
)

func isPythonBuiltIn(name string) bool {
	return isOneOf(name, `True False None int float str bool min max len open print range list dict set tuple vars getattr setattr
		eval exec round sum abs sorted enumerate zip map isinstance globals`)
}

func (e *evaluator) libraryAttribute(of, name string) value {
	const maxPath = 120
	switch {
	case of == "sys" && name == "argv":
		e.facts.readsArgv = true
		return e.arguments(1)
	case len(of) > maxPath:
		first, _, _ := strings.Cut(of, ".")
		return library(first + "." + name)
	case of[0] == '.':
		return library("?." + name)
	}
	return library(of + "." + name)
}

// callOfPython handles a call of anything but the user's own code.
func (e *evaluator) callOfPython(c *call) value {
	e.noteLostParser(c)
	if c.library == "" {
		return e.builtIn(c)
	}
	if v, ok := e.standardCall(c); ok {
		return v
	}
	if v, ok := e.settingsCall(c); ok {
		return v
	}
	if e.takesManyDevices(c) {
		e.model.MayUseGPU, e.model.MayUseManyGPUs = true, true
	}
	e.model.MayUseGPU = e.model.MayUseGPU || hintsAtGPU(c)
	if v, ok := e.deviceCall(c); ok {
		return v
	}
	e.rankCall(c)
	if !e.poolCall(c) && !e.workersByKeyword(c) && hintsAtThreads(c) {
		e.model.MayUseThreads = true
	}
	if _, isChunked := c.keywords["chunks"]; isChunked || c.name == "chunk" {
		e.facts.computesHeavily = true
	}
	if c.library != "?" {
		return library(c.path + "()")
	}
	usesPickledModel := e.facts.loadsPickle && isOneOf(c.name, "fit predict predict_proba transform fit_transform")
	e.facts.computesHeavily = e.facts.computesHeavily || usesPickledModel || isOneOf(c.name, heavyPythonCalls)
	return value{}
}

func (e *evaluator) builtIn(c *call) value {
	first := c.first()
	switch c.name {
	case "int", "round":
		n := e.resolved(first).asNumber()
		n.number = math.Trunc(n.number)
		return n
	case "float":
		return first.asNumber()
	case "str":
		return textOf(first.asText()).derived(first)
	case "min", "max":
		return extreme(c)
	case "open":
		return value{kind: fileValue, text: first.asText()}
	case "vars":
		return first
	case "dict":
		return e.dictOf(c)
	case "getattr":
		return e.getattr(c)
	case "setattr":
		if len(c.positional) == 3 {
			e.store(first, c.positional[1], c.positional[2], c.node)
		}
	case "globals", "locals":
		e.facts.callsByName = true
	case "eval":
		e.facts.callsByName = true
		e.model.MayUseThreads = true
	case "exec", "execfile", "__import__":
		e.model.Complete = false
	}
	return value{}
}

func (e *evaluator) dictOf(c *call) value {
	dict := newObject(nil)
	dict.isOpen = c.hasRest || len(c.positional) > 0
	for name, v := range c.keywords {
		e.setField(dict, name, v)
	}
	return dict.asValue()
}

func (e *evaluator) getattr(c *call) value {
	name, _, _ := c.argument(1)
	if name.isKnownText() {
		return e.mention(e.attribute(c.first(), name.text))
	}
	e.facts.callsByName = true
	return value{}
}

// extreme is min and max. The least of a node's cores and something else is no longer the node's.
func extreme(c *call) value {
	if len(c.positional) < 2 || c.hasRest {
		return value{}
	}
	best := c.first()
	for _, v := range c.positional[1:] {
		switch {
		case c.name == "max" && v.wholeNode != "":
			best = v
		case c.name == "max" && best.wholeNode != "":
		case best.kind != numberValue || v.kind != numberValue:
			return value{}
		case v.number > best.number == (c.name == "max"):
			best = v.derived(best)
		}
	}
	return best
}

func (e *evaluator) standardCall(c *call) (value, bool) {
	switch {
	case c.path == "os.environ.get" || c.path == "os.getenv":
		return e.optionalVariable(c, value{kind: noneValue}), true
	case isOneOf(c.path, "os.environ.setdefault os.environ.update os.putenv"):
		e.stored[c.first().text] = true
		e.facts.setsRank = true
	case c.name == "cpu_count" && isOneOf(c.library, "os multiprocessing multiprocess pathos psutil torch"):
		return value{wholeNode: "cpu_count()"}, true
	case c.path == "os.path.join" || c.path == "pathlib.Path":
		return joinedPath(c.positional), true
	case isOneOf(c.path, "os.path.abspath os.path.realpath os.path.expanduser copy.deepcopy copy.copy"):
		return c.first(), true
	case c.path == "os.path.dirname" && c.first().isKnownText():
		return textOf(path.Dir(c.first().text)), true
	case c.path == "sys.path.append" || c.path == "sys.path.insert":
		e.addImportFolder(c)
	case c.library == "subprocess" || strings.HasPrefix(c.path, "asyncio.create_subprocess") || isOneOf(c.path, "os.system os.popen os.fork os.execv os.execvp os.execl os.spawnv os.spawnl os.posix_spawn"):
		e.runsProgram(c)
	case c.library == "runpy" || c.library == "importlib" && isOneOf(c.name, "import_module spec_from_file_location SourceFileLoader"):
		e.model.Complete = false
	case isOneOf(c.name, "load loads read_pickle") && isOneOf(c.library, "pickle joblib dill cloudpickle"):
		// What was pickled may be a model, which brings its library.
		e.facts.loadsPickle = true
	default:
		return value{}, false
	}
	return value{}, true
}

func joinedPath(parts []value) value {
	joined := ""
	for _, part := range parts {
		if s := part.asText(); joined == "" || path.IsAbs(s) {
			joined = s
		} else {
			joined += "/" + s
		}
	}
	return textOf(joined)
}

func (e *evaluator) addImportFolder(c *call) {
	const maxFolders = 12
	if len(c.positional) == 0 || len(e.ImportPath) == 0 || len(e.ImportPath) >= maxFolders {
		return
	}
	if folder := c.positional[len(c.positional)-1]; folder.isKnownText() {
		e.ImportPath = append(slices.Clone(e.ImportPath), shell.Resolve(e.ImportPath[0], folder.text))
	}
}

// runsProgram passes over the commands that only look something up or move files.
func (e *evaluator) runsProgram(c *call) {
	command := c.first()
	if command.kind == listValue && len(command.object.items) > 0 {
		command = command.object.items[0]
	}
	name, _, _ := strings.Cut(command.asText(), " ")
	isAlone := !strings.ContainsAny(command.asText(), "|;&")
	if isAlone && isOneOf(name, "git nvidia-smi mkdir rm cp mv ls echo hostname date touch chmod ln module sbatch qsub squeue wget unzip") {
		return
	}
	e.model.MayRunPrograms = true
}

// settingsCall handles the calls that read options and files of settings.
func (e *evaluator) settingsCall(c *call) (value, bool) {
	switch {
	case c.path == "argparse.ArgumentParser" || c.path == "optparse.OptionParser":
		return e.newParser(c), true
	case isOneOf(c.library, "yaml json omegaconf") && isOneOf(c.name, "load loads safe_load full_load unsafe_load"):
		if name := c.first(); isSettingsFile(name.text) {
			return e.loadSettings(name), true
		}
		return value{}, true
	case c.library == "omegaconf" && isOneOf(c.name, "merge update from_cli merge_with"):
		for _, v := range c.positional {
			if v.kind == objectValue {
				v.object.forget()
			}
		}
		return value{}, true
	case c.library == "hydra" && isOneOf(c.name, "instantiate call get_class get_method"):
		e.model.Complete = false // It imports what the settings name.
		if target := c.first(); target.kind == objectValue {
			e.instantiateByHydra(c, target.object)
		}
		return value{}, true
	}
	return value{}, false
}

// instantiateByHydra takes settings as the call that their _target_ names.
func (e *evaluator) instantiateByHydra(c *call, settings *object) {
	target := settings.fields["_target_"]
	if target == nil || !target.isKnownText() || !strings.Contains(target.text, ".") {
		return
	}
	made := &call{keywords: valuesOf(settings), hasRest: settings.isOpen || c.hasRest, at: c.at}
	made.setPath(target.text, Python)
	for name, v := range c.keywords {
		made.keywords[name] = v
	}
	e.rankCall(made)
	e.workersByKeyword(made)
}

// decorate notes a decorator that gives a function its arguments.
func (e *evaluator) decorate(d *definition, decorator *node) {
	if decorator.kind != callNode {
		e.eval(decorator)
		return
	}
	c := &call{at: decorator.at, node: decorator}
	callee := e.callee(decorator.kids[0], c)
	e.addArguments(c, decorator.kids[1:])
	if callee.kind != libraryValue {
		return
	}
	c.setPath(callee.text, Python)
	e.model.MayUseGPU = e.model.MayUseGPU || c.library == "numba" && hintsAtGPU(c)
	switch c.path {
	case "click.option", "click.argument":
		if d.options == nil {
			d.options = &optionParser{}
		}
		e.addOption(d.options, c)
	case "hydra.main":
		d.settings = new(e.hydraSettings(c))
	}
}

// poolCall handles the calls that start workers.
func (e *evaluator) poolCall(c *call) bool {
	isPoolLibrary := isOneOf(c.library, "multiprocessing multiprocess pathos billiard") || strings.HasPrefix(c.path, "torch.multiprocessing")
	switch {
	case strings.HasPrefix(c.name, "Thread") || strings.Contains(c.path, ".dummy."), c.keywords["prefer"].text == "threads", c.keywords["backend"].text == "threading":
		e.model.MayUseThreads = true // They mostly wait, so their number says little.
		e.facts.startsThreads = true
	case isPoolLibrary && isOneOf(c.name, "Pool ProcessPool ProcessingPool"), c.name == "ProcessPoolExecutor":
		v, setting, isGiven := c.argument(0, "processes", "max_workers", "nodes", "ncpus")
		if !isGiven || v.kind == noneValue {
			v = value{wholeNode: c.name + "()"}
		}
		e.addWorkers(Processes, e.countOf(c, v, setting))
	case isPoolLibrary && c.name == "Process", strings.HasPrefix(c.path, "tqdm.contrib.concurrent"):
		e.model.MayRunPrograms = true
	case c.path == "joblib.Parallel":
		v, setting, isGiven := c.argument(0, "n_jobs")
		if isGiven {
			e.addWorkers(Processes, e.countOf(c, v, setting))
		}
	case strings.HasPrefix(c.path, "joblib.Parallel()"): // The tasks of one that was counted.
	case isOneOf(c.name, "set_num_threads setNumThreads set_intra_op_parallelism_threads") && len(c.positional) == 1:
		e.addWorkers(Threads, e.countOf(c, c.first(), ""))
	default:
		return false
	}
	return true
}
