package rerun

import (
	"regexp"
	"slices"
	"strings"

	"jobcoach/internal/script"
	"jobcoach/internal/script/shell"
	"jobcoach/internal/text"
)

// hazard is a use of a program that goes wrong a second time.
type hazard struct {
	// names is empty for any program.
	names string
	// arguments must match the arguments, each with a blank before and after it, unless it is nil.
	arguments func() *regexp.Regexp
	does      string
}

const (
	changesDatabase = "may add to a database, which a second run would do again"
	removesFiles    = "removes or moves files, which a second run may need"
	appendsToFile   = "appends to a file, which a second run would do again"
	editsFile       = "changes a file in place, which a second run would do again"
	seesLeftovers   = "takes notice of what a stopped run left"
	submitsJob      = "submits a job, which a second run would do again"
)

var hazards = []hazard{
	{"sbatch qsub bsub", nil, submitsJob},
	{"scontrol", text.Pattern(` (requeue|requeuehold|release|update) `), "changes a job, which a second run would do again"},
	{"sqlite3 duckdb psql mysql mariadb mongo mongosh mongoimport redis-cli", nil, changesDatabase},
	{"curl", text.Pattern(` (-d|-F|-T|--data\S*|--json|--form|--upload-file|-X ?(POST|PUT|DELETE)) `), "sends data, which a second run would do again"},
	{"curl", text.Pattern(` -C `), seesLeftovers},
	{"git", text.Pattern(` (clone|commit|push|apply|am|tag) `), seesLeftovers},
	{"snakemake nextflow cromwell make lockfile dotlockfile", nil, seesLeftovers},
	{"", text.Pattern(` -m snakemake `), seesLeftovers},
	{"conda mamba micromamba", text.Pattern(` (create|install|update) `), "changes an environment, which a stop can leave broken"},
	{"patch rename truncate mogrify dos2unix", nil, editsFile},
	{"perl ruby", text.Pattern(` -[plan]*i\S* `), editsFile},
	{"dd", text.Pattern(`append|notrunc`), appendsToFile},
	{"zip", text.Pattern(` -[a-z]*m[a-z]* `), removesFiles},
	{"rsync", text.Pattern(` (-[a-zA-Z]*u[a-zA-Z]*|--update|--ignore-existing) `), seesLeftovers},
	{"find xargs parallel ssh", text.Pattern(`[ ;&](-delete|rm|mv|gzip|gunzip|bgzip|pigz) `), removesFiles},
	{"find xargs parallel ssh", text.Pattern(`>>|\btee -a`), appendsToFile},
	{"find xargs parallel ssh", text.Pattern(`\bsed -[a-zA-Z]*i`), editsFile},
	{"find xargs parallel ssh", text.Pattern(`\b(sbatch|qsub) `), submitsJob},
	{"", text.Pattern(` --?append[ =]`), appendsToFile},
	{"", text.Pattern(` --?(in[-_]?place|i inplace)[ =]`), editsFile},
	{"", text.Pattern(` --(rm|delete\S*|remove[-_](source|input|files)\S*)[ =]`), removesFiles},
	{"", text.Pattern(` (--?(resume\S*|continue|restart|no[-_]clobber|skip[-_](existing|done)\S*|(no|dont)[-_]overwrite)|-cpi)[ =]`), seesLeftovers},
}

// runUnknown handles a program that cannot be proven safe. It is still searched for dangers.
func (c *checker) runUnknown(cmd command) {
	name := starred(cmd.program.Text)
	if cmd.name() == "" {
		name = "a program"
	}
	c.doubt(cmd.place, "runs %s, and jobcoach cannot tell what a second run of that would do", text.Clip(name, 60))
	c.searchArguments(cmd)
	for _, arg := range cmd.args {
		if !strings.HasPrefix(arg.Text, "-") && !isOutputOf(cmd, arg) {
			c.add(cmd, mayRead, cmd.fileOf(arg))
		}
	}
	c.followCode(cmd)
	c.add(cmd, runsUnknown, file{})
	if output, found := script.Flag(cmd.args, outputOptions...); found && output.Word.Text != output.By {
		c.add(cmd, writes, cmd.fileOf(output.Word))
	}
}

var outputOptions = []string{"-o", "-out", "--out", "--output", "--outfile"}

func isOutputOf(cmd command, arg shell.Word) bool {
	at := slices.Index(cmd.args, arg)
	return at > 0 && slices.Contains(outputOptions, cmd.args[at-1].Text)
}

// joined puts a blank before and after each word.
func joined(words []shell.Word) string {
	var all strings.Builder
	for _, word := range words {
		all.WriteString(" " + word.Text)
	}
	return all.String() + " "
}

func (c *checker) searchArguments(cmd command) {
	arguments := joined(cmd.args)
	for _, h := range hazards {
		isNamed := h.names == "" || isOneOf(cmd.name(), h.names)
		if isNamed && (h.arguments == nil || h.arguments().MatchString(arguments)) {
			c.danger(cmd.place, "%s", h.does)
		}
	}
	// These number a second copy, or ask before they overwrite.
	_, namesOutput := script.Flag(cmd.args, "-O", "--output-document")
	if cmd.name() == "wget" && !namesOutput || cmd.name() == "unzip" && !cmd.plain("-d").has("-o -p -l") {
		c.danger(cmd.place, seesLeftovers)
	}
}
