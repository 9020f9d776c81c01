package rerun

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/code"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// Limits on the code that is searched for dangers. Such code is never proven safe, searched or not.
const (
	maxCodeDepth = 4
	maxCodeFiles = 40
)

var (
	interpreters = text.Pattern(`^(python[\d.]*|pypy3?|ipython|Rscript|R|julia|perl|ruby|node|matlab|octave)$`)
	codeFile     = text.Pattern(`\.(py|R|r|jl|pl|rb|js|m)$`)
)

// followCode searches the user's own code for dangers: that in the command, and that in the
// files which it runs.
func (c *checker) followCode(cmd command) {
	if c.depth == maxCodeDepth {
		return
	}
	c.depth++
	defer func() { c.depth-- }()

	isShell := isOneOf(cmd.name(), "bash sh dash ksh zsh source . eval")
	if !isShell && !interpreters().MatchString(cmd.name()) {
		c.followFile(cmd, c.findOnPath(cmd), cmd.args)
		return
	}
	for _, inline := range inlineCode(cmd) {
		where := "the code on line " + strconv.Itoa(cmd.line) + " of " + cmd.file
		if isShell {
			c.followShell(cmd, starred(inline), where, nil)
		} else {
			c.followProgram(cmd, languageOfInterpreter(cmd.name()), code.File{Text: inline, FirstLine: 1}, where, nil)
		}
	}
	for i, arg := range cmd.args {
		switch {
		case arg.Text == "-m" && i+1 < len(cmd.args):
			c.followFile(cmd, fileAt(cmd.Dir, strings.ReplaceAll(cmd.args[i+1].Text, ".", "/")+".py"), nil)
			return
		case isShell && !strings.HasPrefix(arg.Text, "-"), codeFile().MatchString(arg.Text):
			c.followFile(cmd, cmd.fileOf(arg), cmd.args[i+1:])
			return
		}
	}
	for _, r := range cmd.Redirects {
		if !r.Here && !r.Write {
			c.followFile(cmd, cmd.fileOf(r.Word), nil)
		}
	}
}

func inlineCode(cmd command) (pieces []string) {
	for i, arg := range cmd.args {
		if cmd.name() == "eval" || i > 0 && isOneOf(cmd.args[i-1].Text, "-c -lc -ec -e -r -batch") {
			pieces = append(pieces, arg.Text)
		}
	}
	if cmd.name() == "eval" {
		pieces = []string{strings.Join(pieces, " ")}
	}
	for _, r := range cmd.Redirects {
		if r.Here {
			pieces = append(pieces, r.Word.Text)
		}
	}
	return pieces
}

// followFile reads a script that the job calls. A compiled program is refused as no script.
func (c *checker) followFile(cmd command, f file, args []shell.Word) {
	canRead := c.OnDisk && f.isKnown() && f.path != ""
	if !canRead || c.read[f.path] || len(c.read) == maxCodeFiles {
		return
	}
	source, err := script.ReadRegularFile(f.path)
	if err != nil {
		return
	}
	c.read[f.path] = true
	c.add(cmd, reads, f)
	if !codeFile().MatchString(f.path) {
		c.followShell(cmd, string(source), f.String(), args)
		return
	}
	c.followProgram(cmd, code.LanguageOf(f.path), code.File{Path: f.path, Text: string(source), FirstLine: 1}, f.String(), args)
}

// followShell takes another script's effects as the job's own.
func (c *checker) followShell(cmd command, source, file string, args []shell.Word) {
	variables := c.variables()
	variables["PWD"] = shell.Resolve("/", starred(cmd.Dir))
	var arguments []string
	for _, arg := range args {
		arguments = append(arguments, starred(arg.Text))
	}
	if s, err := c.parse(source, variables, arguments); err == nil {
		c.follow(s, file)
	}
}

// codeHazards are risky calls in Python, R, Julia, Perl and MATLAB, and in the shells that are not followed.
var codeHazards = []struct {
	words func() *regexp.Regexp
	does  string
}{
	{text.Pattern(`open\w*\s*\(.*["'](a[bt+]*|>>.*)["']|\b(mode|open)\s*=\s*["']a[bt+]*["']|\bappend\s*=\s*(T|TRUE|True|true)\b|O_APPEND|\s>>&?\s*[\w$"'./]*[./$]`), appendsToFile},
	{text.Pattern(`open\w*\s*\(.*["']r[b]?\+b?["']|\bFile\(.*["'](a|r\+)["']|fileinput.*inplace|\bsed -[a-zA-Z]*i`), editsFile},
	{text.Pattern(`\b(sqlite3|duckdb|psycopg2?|pymysql|pymongo|shelve)\.|\bdb(Connect|WriteTable|AppendTable)\b|\.to_sql\(|(?i:\binsert\s+into\b)`), changesDatabase},
	{text.Pattern(`\bos\.(remove|unlink|rename|replace)\(|\bshutil\.(move|rmtree)\(|\bfile\.(remove|rename)\(|\b(unlink|movefile)\(|^\s*(rm|mv)(\s+[^=<\s]|\(["'])`), removesFiles},
	{text.Pattern(`\b(exists|isfile|is_file|ispath)\(|open\s*\(.*["']x[bt]?["']|\bos\.mkdir\(|\bmakedirs\([^,]*\)\s*$`), seesLeftovers},
	{text.Pattern(`["'\s](sbatch|qsub)["'\s]`), submitsJob},
	{text.Pattern(`\brequests\.(post|put|delete)\(`), "sends data, which a second run would do again"},
}

const startsParallelWork = "starts work in parallel, which may be still to come"

var startsWorkers = text.Pattern(`Pool\(|PoolExecutor|\bParallel\(|\bProcess\(|\b(n_jobs|num_workers|mc\.cores)\s*=|cpu_count\(|sched_getaffinity|` +
	`\b(mclapply|mcmapply|makeCluster|registerDo\w+|detectCores|availableCores|pmap|parpool)\(|@threads|\bparfor\b|SLURM_(JOB_)?CPUS|\bNCPUS\b`)

func (c *checker) searchCode(lines []string, file string) {
	for i, line := range lines {
		if slices.ContainsFunc([]string{"#", "%", "//"}, func(mark string) bool { return strings.HasPrefix(strings.TrimSpace(line), mark) }) {
			continue
		}
		at := place{file, i + 1}
		for _, h := range codeHazards {
			if h.words().MatchString(line) {
				c.danger(at, "%s", h.does)
			}
		}
		// Workers that had started would show as more than one busy core.
		if c.To.CoresPerTask == 1 && startsWorkers().MatchString(line) {
			c.danger(at, startsParallelWork)
		}
	}
}
