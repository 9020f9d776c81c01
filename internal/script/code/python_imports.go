package code

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// maxImportDepth bounds the modules that import one another. A loop of imports ends by itself.
const maxImportDepth = 20

// module is a file of the user's code, or a folder of such files.
type module struct {
	// folder is where its relative imports start. A package has its submodules there.
	folder    string
	isPackage bool
	scope     *object
	// starLibrary is the library whose every name it has imported.
	starLibrary string
}

func (e *evaluator) runPython() {
	main := e.Main
	if e.Module != "" {
		var found bool
		if main, found = e.findMain(); !found {
			e.model.Complete = false
			return
		}
	}
	e.model.Read = true
	if main.Path != "" {
		// A project's top is often put on the path by code or by an install, which we do not see.
		own := path.Dir(main.Path)
		e.ImportPath = slices.Concat([]string{own}, e.ImportPath, []string{path.Dir(own), path.Dir(path.Dir(own))})
	}
	e.runModule(main, "__main__")
}

func (e *evaluator) findMain() (File, bool) {
	name := strings.ReplaceAll(e.Module, ".", "/")
	for _, folder := range e.ImportPath {
		for _, candidate := range []string{name + ".py", name + "/__main__.py", "src/" + name + ".py"} {
			if file, ok := e.Files.Open(path.Join(folder, candidate)); ok {
				return file, true
			}
		}
	}
	return File{}, false
}

func (e *evaluator) runModule(file File, name string) *module {
	if m := e.modules[file.Path]; m != nil {
		return m
	}
	m := newModule(path.Dir(file.Path))
	m.isPackage = path.Base(file.Path) == "__init__.py"
	e.modules[file.Path] = m
	if e.facts.importDepth == maxImportDepth || !e.Budget.allows(file) {
		e.model.Complete = false
		return m
	}
	e.model.Files = append(e.model.Files, file)
	tree, isWhole := parsePython(file.Text, file.FirstLine)
	e.model.Complete = e.model.Complete && isWhole
	e.set(m.scope, "__name__", textOf(name))
	e.set(m.scope, "__file__", textOf(file.Path))

	scope, returned := e.scope, e.returned
	e.scope, e.returned = m.scope, false
	e.facts.importDepth++
	e.eval(tree)
	e.facts.importDepth--
	e.scope, e.returned = scope, returned
	return m
}

func newModule(folder string) *module {
	m := &module{folder: folder, scope: newObject(nil)}
	m.scope.module = m
	return m
}

func (e *evaluator) currentModule() *module {
	scope := e.scope
	for scope.outer != nil {
		scope = scope.outer
	}
	return scope.module
}

// moduleAt loads name.py or name/__init__.py from a folder.
func (e *evaluator) moduleAt(folder, name string) *module {
	for _, candidate := range []string{name + ".py", name + "/__init__.py"} {
		if file, ok := e.Files.Open(path.Join(folder, candidate)); ok {
			return e.runModule(file, name)
		}
	}
	return nil
}

// packageAt stands for a folder that has no __init__.py.
func (e *evaluator) packageAt(folder string) *module {
	if e.modules[folder] == nil {
		e.modules[folder] = newModule(folder)
		e.modules[folder].isPackage = true
	}
	return e.modules[folder]
}

// submodule is for a name that a module has not set.
func (e *evaluator) submodule(m *module, name string) value {
	if m.isPackage {
		if sub := e.moduleAt(m.folder, name); sub != nil {
			return sub.scope.asValue()
		}
	}
	if m.starLibrary != "" {
		return library(m.starLibrary + "." + name)
	}
	// It may be compiled code, or a file that was not read.
	e.model.Complete = e.model.Complete && !m.isPackage
	return library("?." + name)
}

// load follows a dotted name down from a folder, and returns its first and last module.
func (e *evaluator) load(folder string, parts []string) (first, last *module) {
	for _, part := range parts {
		m := e.moduleAt(folder, part)
		folder = path.Join(folder, part)
		if m == nil {
			m = e.packageAt(folder)
		}
		if last == nil {
			first = m
		} else if last.scope.fields[part] == nil {
			e.set(last.scope, part, m.scope.asValue())
		}
		last = m
	}
	return first, last
}

// findFolder returns the folder that holds the user's own module of a name, or "". Inner is a name taken from it.
func (e *evaluator) findFolder(parts []string, inner string) string {
	if isOneOf(parts[0], pythonStandardLibrary) {
		return ""
	}
	folders := e.ImportPath
	if kindOfPythonLibrary(parts[0]) != unknownLibrary {
		folders = folders[:min(len(folders), 1)] // Only a neighbour hides an installed one.
	} else if own := e.currentModule().folder; own != "." {
		folders = append(slices.Clone(folders), own)
	}
	name := path.Join(parts...)
	candidates := []string{parts[0] + ".py", parts[0] + "/__init__.py", name + ".py", name + "/__init__.py", name + "/" + inner + ".py"}
	for _, below := range []string{"", "src"} {
		for _, folder := range folders {
			folder = path.Join(folder, below)
			if slices.ContainsFunc(candidates, func(candidate string) bool { return e.exists(path.Join(folder, candidate)) }) {
				return folder
			}
		}
	}
	return ""
}

func (e *evaluator) exists(name string) bool {
	if strings.HasSuffix(name, "/.py") || strings.HasSuffix(name, "/*.py") {
		return false
	}
	_, ok := e.Files.Open(name)
	return ok
}

func (e *evaluator) importModule(n *node) {
	parts := strings.Split(n.text, ".")
	if slices.Contains(parts, "") {
		return
	}
	whole, top := library(n.text), library(parts[0])
	if folder := e.findFolder(parts, ""); folder != "" {
		first, last := e.load(folder, parts)
		whole, top = last.scope.asValue(), first.scope.asValue()
	} else {
		e.noteImport(parts[0], len(n.kids) == 0)
	}
	if len(n.kids) > 0 {
		e.set(e.scope, n.kids[0].text, whole)
	} else {
		e.set(e.scope, parts[0], top)
	}
}

func (e *evaluator) importFrom(n *node) {
	if len(n.kids) == 0 || n.text == "" {
		return
	}
	from := e.sourceOfImport(n)
	for _, item := range n.kids {
		name := item.text
		if len(item.kids) > 0 {
			name = item.kids[0].text
		}
		if name != "*" {
			e.set(e.scope, name, e.attribute(from, item.text))
		} else {
			e.importAll(from)
		}
	}
}

func (e *evaluator) sourceOfImport(n *node) value {
	name := strings.TrimLeft(n.text, ".")
	parts := strings.Split(name, ".")
	folder := ""
	if dots := len(n.text) - len(name); dots > 0 {
		folder = path.Join(e.currentModule().folder, strings.Repeat("../", dots-1))
		if name == "" {
			folder, parts = path.Dir(folder), []string{path.Base(folder)}
		}
	} else {
		folder = e.findFolder(parts, n.kids[0].text)
	}
	if !path.IsAbs(folder) {
		e.noteImport(parts[0], false)
		return library(cmp.Or(name, "?"))
	}
	_, last := e.load(folder, parts)
	return last.scope.asValue()
}

func (e *evaluator) importAll(from value) {
	own := e.currentModule()
	if from.kind == libraryValue {
		own.starLibrary = e.mention(from).text
		return
	}
	e.Budget.steps += len(from.object.fields)
	for name, v := range valuesOf(from.object) {
		if !strings.HasPrefix(name, "__") {
			e.set(e.scope, name, v)
		}
	}
	if m := from.object.module; m.starLibrary != "" {
		own.starLibrary = m.starLibrary
	} else if m.isPackage && len(from.object.fields) <= 2 {
		e.model.Complete = false
	}
}
