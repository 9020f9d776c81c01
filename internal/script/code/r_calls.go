package code

import (
	"cmp"
	"maps"
	"math"
	"path"
	"strings"

	"jobcoach/internal/script/shell"
)

func (e *evaluator) runR() {
	e.model.Read = true
	e.scope = newObject(nil)
	e.runFileOfR(e.Main)
}

func (e *evaluator) runFileOfR(file File) {
	if e.modules[file.Path] != nil || !e.Budget.allows(file) {
		return
	}
	e.modules[file.Path] = &module{}
	e.model.Files = append(e.model.Files, file)
	tree, isWhole := parseR(file.Text, file.FirstLine)
	e.model.Complete = e.model.Complete && isWhole
	e.eval(tree)
	e.returned = false
}

// specialFormOfR handles the calls whose arguments are not simply evaluated.
func (e *evaluator) specialFormOfR(name string, n *node) bool {
	arguments := n.kids[1:]
	switch name[1:] {
	case "library", "require", "p_load", "requireNamespace", "loadNamespace", "shelf":
		e.loadPackages(name[1:], arguments)
	case "return":
		if len(arguments) == 1 {
			e.statement(&node{kind: returnNode, kids: arguments})
		}
	case "tryCatch", "try", "switch", "ifelse":
		for _, argument := range arguments {
			if argument.kind == keywordNode {
				argument = argument.kids[0]
			}
			e.perhaps(func() { e.handedOver(e.eval(argument)) })
		}
	default:
		return false
	}
	return true
}

func (e *evaluator) loadPackages(by string, arguments []*node) {
	isByValue := strings.HasSuffix(by, "Namespace")
	for _, argument := range arguments {
		isByValue = isByValue || argument.kind == keywordNode && isOneOf(argument.text, "character.only char")
	}
	for i, argument := range arguments {
		isPackage := i == 0 || by == "p_load" || by == "shelf"
		switch {
		case argument.kind == keywordNode && !isOneOf(argument.text, "package char") || !isPackage:
		case argument.kind == stringNode || argument.kind == nameNode && !isByValue:
			e.facts.libraries[argument.text] = true
		case argument.kind == keywordNode:
			e.loadNamedPackages(e.eval(argument.kids[0]))
		default:
			e.loadNamedPackages(e.eval(argument))
		}
	}
}

func (e *evaluator) loadNamedPackages(names value) {
	all := []value{names}
	if names.kind == listValue && !names.object.isOpen {
		all = names.object.items
	}
	for _, name := range all {
		if name.isKnownText() {
			e.facts.libraries[name.text] = true
		} else {
			e.model.Complete = false
		}
	}
}

// callOfR handles a call of anything but the user's own code.
func (e *evaluator) callOfR(c *call) value {
	if inner, ok := callOfDoCall(c); ok {
		return e.callOfR(inner)
	}
	if v, ok := e.valueOfR(c); ok {
		return v
	}
	if v, ok := e.optionsOfR(c); ok {
		return v
	}
	e.model.MayUseGPU = e.model.MayUseGPU || hintsAtGPU(c)
	if e.workersOfR(c) {
		return library("parallel." + c.name + "()")
	}
	if !e.workersByKeyword(c) {
		e.effectsOfR(c)
		isSetUp := strings.HasPrefix(c.name, "stop") || isOneOf(c.name, "foreach lapply sapply")
		e.model.MayUseThreads = e.model.MayUseThreads || !isSetUp && hintsAtThreads(c)
	}
	return value{}
}

// callOfDoCall returns the call of a package's function that do.call makes.
func callOfDoCall(c *call) (*call, bool) {
	function, _, _ := c.argument(0, "what")
	if c.name != "do.call" || function.kind != libraryValue || function.text[0] != '.' {
		return nil, false
	}
	inner := &call{at: c.at, node: c.node, hasRest: true}
	inner.setPath(function.text, R)
	if arguments, _, _ := c.argument(1, "args"); arguments.kind == objectValue {
		inner.keywords = valuesOf(arguments.object)
		inner.hasRest = arguments.object.isOpen
	}
	return inner, true
}

func (e *evaluator) valueOfR(c *call) (value, bool) {
	first := c.first()
	switch c.name {
	case "as.integer", "as.numeric", "strtoi", "floor", "round":
		n := first.asNumber()
		n.number = math.Trunc(n.number)
		return n, true
	case "min", "max":
		return extreme(c), true
	case "c", "list":
		if len(c.keywords) > 0 {
			return e.dictOf(c), true
		}
		return list(c.positional), true
	case "file.path", "here":
		return joinedPath(c.positional), true
	case "paste0":
		var joined strings.Builder
		for _, part := range c.positional {
			joined.WriteString(part.asText())
		}
		return textOf(joined.String()), true
	case "suppressMessages", "suppressWarnings", "suppressPackageStartupMessages", "invisible", "as.character", "normalizePath":
		return first, true
	case "is.null":
		return comparison("is", first, value{kind: noneValue}).derived(first), true
	case "Sys.getenv":
		return e.optionalVariable(c, textOf("")), true
	case "detectCores":
		return value{wholeNode: "detectCores()"}, true
	case "getOption":
		if first.text == "mc.cores" && e.facts.mcCores != nil {
			return *e.facts.mcCores, true
		}
	}
	return value{}, false
}

func (e *evaluator) optionsOfR(c *call) (value, bool) {
	parser := c.first()
	hasParser := parser.kind == objectValue && parser.object.parser != nil
	switch {
	case c.name == "commandArgs":
		if only, _, _ := c.argument(0, "trailingOnly"); only.number == 1 {
			return e.arguments(0), true
		}
	case c.name == "ArgumentParser" || c.name == "OptionParser":
		return e.newParser(c), true
	case c.name == "make_option":
		one := &optionParser{}
		e.addOption(one, c)
		return parserValue(one), true
	case hasParser && isOneOf(c.name, "add_option parse_args"):
		c.positional = c.positional[1:]
		return e.parserMethod(parser, c), true
	case c.name == "get" && c.node.kids[0].text == "config::get":
		return e.configOfR(c), true
	case isOneOf(c.name, "read_yaml yaml.load_file read_json fromJSON") && isSettingsFile(parser.text):
		return e.loadSettings(parser), true
	}
	return value{}, false
}

// configOfR reads the package config's file, where a named section overrides the default one.
func (e *evaluator) configOfR(c *call) value {
	file, _, hasFile := c.argument(2, "file")
	if !hasFile {
		file = textOf("config.yml")
	}
	name, _, hasName := c.argument(1, "config")
	_, _, takesOne := c.argument(0, "value")
	all := e.loadSettings(file)
	if takesOne || all.kind != objectValue || hasName && !name.isKnownText() {
		return value{}
	}
	settings := e.field(all, "default")
	section := e.field(all, name.text)
	if settings.kind == objectValue && section.kind == objectValue {
		maps.Copy(settings.object.fields, section.object.fields)
	}
	return settings
}

// workersOfR handles the calls that start workers, each with its own default.
func (e *evaluator) workersOfR(c *call) bool {
	add := func(kind WorkerKind, otherwise value, position int, names ...string) {
		v, setting, isGiven := c.argument(position, names...)
		if !isGiven {
			v = otherwise
		}
		e.addWorkers(kind, e.countOf(c, v, setting))
	}
	switch {
	case c.name == "options":
		if v, ok := c.keywords["mc.cores"]; ok {
			e.facts.mcCores = &v
		}
	case isOneOf(c.name, "mclapply mcmapply mcMap pvec pbmclapply pbmcmapply"):
		add(Processes, *cmp.Or(e.facts.mcCores, new(number(2, c.at))), -1, "mc.cores")
	case isOneOf(c.name, "makeCluster makeForkCluster makePSOCKcluster makeSOCKcluster makeClusterPSOCK"):
		add(Processes, value{}, 0, "spec", "nnodes", "names", "workers")
		isLocal := c.first().kind == numberValue || c.first().wholeNode != ""
		e.model.MayReachNodes = e.model.MayReachNodes || !isLocal || c.keywords["type"].text == "MPI"
	case strings.HasPrefix(c.name, "registerDo") && c.name != "registerDoSEQ" && c.name != "registerDoRNG":
		if v, _, isGiven := c.argument(0, "cores", "cl"); !isGiven || !strings.HasPrefix(v.text, "parallel.") {
			add(Processes, value{}, 0, "cores", "cl")
		}
	case isOneOf(c.name, "MulticoreParam SnowParam"):
		add(Processes, value{}, 0, "workers")
	case c.name == "plan" && c.first().text != ".sequential" && c.first().text != "sequential":
		add(Processes, value{}, -1, "workers")
		e.model.MayReachNodes = e.model.MayReachNodes || !isOneOf(strings.TrimPrefix(c.first().text, "."), "multisession multicore multiprocess")
	case isOneOf(c.name, "setDTthreads blas_set_num_threads omp_set_num_threads"):
		add(Threads, value{}, 0, "threads")
	case isOneOf(c.name, "stan sampling brm") || strings.HasPrefix(c.name, "stan_") && !isOneOf(c.name, "stan_model stan_trace stan_plot stan_rdump"),
		c.name == "sample" && c.library == "?":
		e.stanChains(c)
	default:
		return false
	}
	return true
}

// stanChains counts the chains that run at once: no more than there are, whatever the cores.
func (e *evaluator) stanChains(c *call) {
	if _, _, isThreaded := c.argument(-1, "threads", "threads_per_chain"); isThreaded {
		e.model.MayUseThreads = true
		return
	}
	cores, setting, isGiven := c.argument(-1, "cores", "parallel_chains")
	if !isGiven {
		cores = *cmp.Or(e.facts.mcCores, new(number(1, c.at)))
	}
	chains, _, isGiven := c.argument(-1, "chains")
	if !isGiven {
		chains = number(4, c.at)
	}
	if cores.wholeNode != "" || chains.kind != numberValue || cores.kind == numberValue && chains.number < cores.number {
		cores, setting = chains, "chains"
	}
	e.addWorkers(Processes, e.countOf(c, cores, setting))
}

func (e *evaluator) effectsOfR(c *call) {
	switch m := e.model; {
	case c.name == "source" || c.name == "sys.source":
		e.sourceFile(c)
	case isOneOf(c.name, "lapply sapply vapply walk map") && len(c.positional) > 1 && isOneOf(c.positional[1].text, ".library .require"):
		e.loadNamedPackages(c.first())
	case isOneOf(c.name, "lapply sapply walk map") && len(c.positional) > 1 && c.positional[1].text == ".source":
		m.Complete = false
	case isOneOf(c.name, "render knit load_all tar_make dyn.load sourceCpp cppFunction sourceDirectory source_python use"):
		m.Complete = false
	case isOneOf(c.name, "setwd local_dir download.file unzip untar file.copy purl"):
		e.facts.movesFolder = true
	case isOneOf(c.name, "do.call match.fun get eval Recall UseMethod"):
		e.facts.callsByName = e.facts.callsByName || c.name != "do.call" || c.first().kind == textValue
	case isOneOf(c.name, "system system2 pipe mcparallel"):
		e.runsProgram(c)
	case isOneOf(c.name, "sample rnorm runif rbinom rpois rexp rgamma rbeta sample.int"):
		m.MayDrawRandomly = true
	case isOneOf(c.name, heavyRCalls):
		e.facts.computesHeavily = true
	}
	for name, v := range c.keywords {
		holds, known := v.truth()
		if isOneOf(name, "parallel .parallel BPPARAM cl cluster multithread multicore nt allowParallel") && (holds || !known) {
			e.model.MayUseThreads = true
		}
	}
}

func (e *evaluator) sourceFile(c *call) {
	name, _, _ := c.argument(0, "file")
	file, ok := e.Files.Find(name.asText())
	for _, beside := range []string{name.asText(), path.Base(name.asText())} {
		if !ok && !strings.Contains(beside, shell.Unknown) {
			file, ok = e.Files.Open(path.Join(path.Dir(e.Main.Path), beside))
		}
	}
	e.noteSourced(c, name)
	if !ok || e.facts.importDepth == maxImportDepth {
		e.model.Complete = false
		return
	}
	e.facts.importDepth++
	e.runFileOfR(file)
	e.facts.importDepth--
}
