// Package filekind tells job scripts from the other files of a project, by name and content.
package filekind

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"jobcoach/internal/text"
)

// Kind is a kind of file that is not shell code.
type Kind struct {
	// Name has its article, and Advice says what to check in its place.
	Name, Advice string
	// Submittable says that a #! line and directives make a job script of it.
	Submittable bool

	// names lists file names and extensions in lower case, between spaces.
	names string
	// opening matches a first line of code that no shell script has.
	opening func() *regexp.Regexp
}

const (
	checkCaller = "check the job script that runs it"
	checkUser   = "check the job script that uses it"
	checkEngine = "check the job script that starts the workflow; jobcoach workloads says what its steps should ask for"
)

var (
	snakefile = Kind{
		Name: "a Snakefile", Advice: checkEngine, names: " snakefile .smk .snakefile ",
		opening: text.Pattern(`^(rule \w+:|(configfile|localrules|wildcard_constraints):)`),
	}
	makefile = Kind{
		Name: "a Makefile", Advice: "check the job script that runs make", names: " makefile gnumakefile .mk ",
		opening: text.Pattern(`^(\.PHONY:|\w+ *[:?]= )`),
	}
	python = Kind{
		Name: "Python code", Advice: checkCaller, Submittable: true, names: " .py ",
		opening: text.Pattern(`^(import [\w.]+(,|$| as )|from [\w.]+ import |def \w+\(|""")`),
	}
	yaml     = Kind{Name: "YAML", Advice: checkUser, names: " .yaml .yml ", opening: text.Pattern(`^(---$|[\w-]+:( |$))`)}
	jsonData = Kind{Name: "JSON", Advice: checkUser, names: " .json .jsonl "}
)

// kinds are tried in this order.
var kinds = []Kind{
	snakefile,
	{
		Name: "a Nextflow file", Advice: checkEngine, names: " .nf nextflow.config ",
		opening: text.Pattern(`^(nextflow\.enable\.|params\.\w+ *=|process \w+ *\{|workflow( \w+)? *\{|include *\{)`),
	},
	makefile,
	python,
	{Name: "R code", Advice: checkCaller, Submittable: true, names: " .r ", opening: text.Pattern(`^((library|require)\(\S|[\w.]+ <- )`)},
	{Name: "Julia code", Advice: checkCaller, Submittable: true, names: " .jl "},
	{Name: "Perl code", Advice: checkCaller, Submittable: true, names: " .pl .pm "},
	{Name: "MATLAB code", Advice: checkCaller, Submittable: true, names: " .m "},
	yaml,
	jsonData,
	{Name: "a workflow's definition", Advice: "check the job script that starts the workflow", names: " .wdl .cwl "},
	{Name: "a notebook", Advice: checkCaller, names: " .ipynb .rmd .qmd "},
	{Name: "source code to compile", Advice: checkCaller, names: " .c .cc .cpp .cu .h .hpp .f .f90 .go .rs .java cmakelists.txt "},
	{Name: "a container's recipe", Advice: checkUser, names: " dockerfile containerfile "},
	{Name: "a file of settings", Advice: checkUser, names: " .toml .ini "},
	{Name: "a table", Advice: checkUser, names: " .csv .tsv "},
	{Name: "a document", Advice: "save the script that it shows in a file of its own", names: " .md .rst .tex .html "},
}

// Of returns the kind of a file that is no job script. Shell code, a script with directives of
// its own, and whatever is in doubt have none.
func Of(name string, source []byte) (Kind, bool) {
	lines := firstLines(source)
	if _, isNamed := byName(name); !isNamed && isTemplate(lines) {
		return template, true
	}
	if startsWithDirectives(lines) || isShell(lines[0]) {
		return Kind{}, false
	}
	kind, found := byName(name)
	if !found && !strings.HasPrefix(lines[0], "#!") && !hasScriptName(name) {
		kind, found = byContent(source, lines)
	}
	if kind.Submittable && hasLateDirective(lines) {
		return Kind{}, false
	}
	return kind, found
}

func byName(name string) (Kind, bool) {
	base := strings.ToLower(path.Base(name))
	for _, kind := range kinds {
		if text.InList(base, kind.names) || text.InList(path.Ext(base), kind.names) {
			return kind, true
		}
	}
	return Kind{}, false
}

var snakemakeRule = text.Pattern(`(?m)^rule \w+:\s*$`)

// byContent goes by the first line of code, since a shell script may hold any language further down.
func byContent(source []byte, lines []string) (Kind, bool) {
	header := headerLength(lines)
	if header == len(lines) {
		return Kind{}, false
	}
	first := strings.TrimSpace(lines[header])
	if strings.ContainsAny(first[:1], "{[") && json.Valid(source) {
		return jsonData, true
	}
	for _, kind := range kinds {
		switch {
		case kind.opening == nil || !kind.opening().MatchString(first):
		case snakemakeRule().Match(source):
			return snakefile, true
		case kind.Name == yaml.Name && strings.Contains(string(source), "\n\t"):
			return makefile, true // A target reads like a key, but YAML is never indented with tabs.
		default:
			return kind, true
		}
	}
	return Kind{}, false
}

var shellLine = text.Pattern(`^#!.*\b(ba|da|k|z|c|tc)?sh\b`)

func isShell(firstLine string) bool {
	return strings.HasPrefix(firstLine, "#!") && shellLine().MatchString(firstLine)
}

func hasScriptName(name string) bool {
	return hasJobName(name) || text.InList(strings.ToLower(path.Ext(name)), " .sh .bash .job .sub .sl ")
}
