package convert

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

const (
	theNodeFile = `"?\$\{?PBS_NODEFILE\}?"?`
	pipe        = `[ \t]*\|[ \t]*`
	// lineCount may be followed by a command that takes the number from before the file's name.
	lineCount = `wc -l(?:` + pipe + `(?:awk '\{ ?print \$1 ?;? ?\}'|tr -d ' '))?`
	eachOnce  = `(?:sort -u|uniq|sort` + pipe + `uniq)`
)

var (
	countOfSlots = substitution(`wc -l[ \t]*<[ \t]*` + theNodeFile + `|cat ` + theNodeFile + pipe + lineCount +
		`|wc -l ` + theNodeFile + pipe + `(?:awk '\{ ?print \$1 ?;? ?\}'|cut -d ?["'] ["'] -f ?1)`)
	countOfNodes = substitution(`(?:(?:sort -u|uniq) <? ?` + theNodeFile + `|(?:cat|sort) ` + theNodeFile + pipe + eachOnce + `)` + pipe + lineCount)
	hostFileFlag = text.Pattern(`[ \t]+(?:--?(?:machinefile|hostfile)[ =]|-f )[ \t]*` + theNodeFile)
	listOfHosts  = text.Pattern(`scontrol show hostnames?(?:[ =]+"?\$\{?SLURM_(?:JOB_)?NODELIST\}?"?|([ \t]*(?:[|)>` + "`" + `]|(?m:$))))`)
	showsOwnJob  = text.Pattern(`(?m)^([ \t]*)(?:qstat -f|scontrol show jobi?d?)([ =]+"?\$\{?(?:PBS_JOBID|SLURM_JOB_?ID)\}?"?[ \t]*$)`)
	startsMPI    = text.Pattern(`\bmpi(?:run|exec)\b`)
)

type pattern = func() *regexp.Regexp

// substitution matches a command within $( ) or backquotes.
func substitution(command string) pattern {
	return text.Pattern(`\$\([ \t]*(?:` + command + `)[ \t]*\)|` + "`[ \t]*(?:" + command + ")[ \t]*`")
}

// convertIdioms replaces the usual ways to count and list a job's nodes, and to print its record.
func (c *converter) convertIdioms(b *body) (changes []change) {
	each := func(p pattern, with func(at stretch, m []int) string) {
		for _, m := range p().FindAllStringSubmatchIndex(b.text, -1) {
			if at := (stretch{m[0], m[1]}); !b.isFixed[at.start] {
				changes = append(changes, change{at, with(at, m)})
			}
		}
	}
	variable := func(m meaning) func(stretch, []int) string {
		return func(at stretch, _ []int) string {
			if name := c.variableFor(m); name != "" {
				return "${" + name + "}"
			}
			return b.at(at)
		}
	}
	each(showsOwnJob, func(_ stretch, m []int) string {
		return b.text[m[2]:m[3]] + c.spelling("scontrol show job ", "qstat -f ") + strings.TrimLeft(b.text[m[4]:m[5]], " =")
	})
	switch {
	case c.from == directive.Slurm:
		each(listOfHosts, func(_ stretch, m []int) string {
			if m[2] >= 0 {
				return `uniq "$PBS_NODEFILE"` + b.text[m[2]:m[3]]
			}
			return `uniq "$PBS_NODEFILE"`
		})
	case c.to == directive.Slurm:
		each(countOfSlots, variable(tasks))
		each(countOfNodes, variable(nodes))
		// Under Slurm, mpirun finds the job's nodes by itself.
		each(hostFileFlag, func(at stretch, _ []int) string {
			if startsMPI().MatchString(text.Clip(c.Line(b.lineAt(at.start)), 1000)) {
				return ""
			}
			return b.at(at)
		})
	case c.to == directive.Torque && c.layout.ranks() != c.layout.cores():
		// Torque lists a node once for each core, and PBS once for each rank.
		each(countOfSlots, variable(tasks))
	}
	return changes
}

// beforeLauncher are the commands that may stand before a launcher.
const beforeLauncher = " time exec nohup env command eval "

func (c *converter) convertLaunchers(b *body) (changes []change) {
	if c.language() == otherLanguage {
		return nil
	}
	for _, words := range b.calls {
		for len(words) > 1 && text.InList(path.Base(b.at(words[0])), beforeLauncher) {
			words = words[1:]
		}
		if len(words) < 2 || words[0].start == words[0].end || b.isFixed[words[0].start] {
			continue
		}
		switch name := path.Base(b.at(words[0])); {
		case name == "srun" && c.from == directive.Slurm:
			changes = append(changes, c.convertSrun(b, words)...)
		case name == "pbsdsh" && c.to == directive.Slurm:
			changes = append(changes, c.convertPbsdsh(b, words)...)
		case name == "pbsdsh" && strings.HasPrefix(b.at(words[1]), "-"):
			c.differs(b.lineAt(words[0].start), "the options of pbsdsh differ between PBS and Torque, and are not converted")
		case name == "mpirun" || name == "mpiexec":
			changes = append(changes, c.convertMpirun(b, words)...)
		case name == "aprun":
			c.differs(b.lineAt(words[0].start), "aprun is the old machine's launcher, and is not converted")
		}
	}
	return changes
}

// convertMpirun leaves mpirun, which works under each scheduler, while srun starts only an MPI that was built for it.
func (c *converter) convertMpirun(b *body, words []stretch) []change {
	l, line := c.layout, b.lineAt(words[0].start)
	if c.to != directive.Torque || l.ranks() == l.cores() {
		return nil
	}
	has := func(flags string) bool {
		return slices.ContainsFunc(words, func(w stretch) bool { return text.InList(b.at(w), flags) })
	}
	if has(" -npernode --npernode -ppn --ppn -perhost --map-by -map-by -N ") || l.ranks() == 1 && has(" -np -n --np ") {
		return nil
	}
	options := c.placement(line, "")
	if !has(" -np -n --np ") {
		options = fmt.Sprint(" -np ", l.ranks(), options)
	}
	return []change{{stretch{words[0].end, words[0].end}, options}}
}

// placement returns the options with which mpirun gives each rank its cores, as srun does.
func (c *converter) placement(line int, perNode string) (options string) {
	l := c.layout
	// Torque offers mpirun a slot for each core, so the ranks would all fit on the first nodes.
	if perNode == "" && c.to == directive.Torque && l.ranks() != l.cores() && l.count() > 1 {
		perNode = fmt.Sprint(l.chunks[0].ranks)
	}
	if perNode != "" {
		options = " -npernode " + perNode
	}
	if l.coresPerRank() > 1 {
		options += " --bind-to none"
	}
	if options != "" {
		c.note(line, "%s is for Open MPI; another MPI has its own options for placing ranks", strings.TrimSpace(options))
	}
	return options
}

func (c *converter) convertPbsdsh(b *body, words []stretch) []change {
	with := "srun"
	i := 1
	for ; i < len(words)-1 && strings.HasPrefix(b.at(words[i]), "-"); i++ {
		switch flag := b.at(words[i]); {
		case flag == "-v" || flag == "--":
		case flag == "-u":
			with += ` --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1`
		case flag == "-c" && i+2 < len(words):
			i++
			with += " --ntasks=" + b.at(words[i])
		default:
			return nil
		}
	}
	return []change{{stretch{words[0].start, words[i-1].end}, with}}
}
