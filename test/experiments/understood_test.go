package experiments

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"jobcoach/internal/script"
	"jobcoach/internal/script/apps"
)

var sampleFolder = flag.String("sample", "", "a folder with a checkout OWNER+NAME of each repository in testdata/sample.tsv, for Understood")

// coverage counts the scripts that run named programs, and those of which the table lists every one.
type coverage struct {
	scripts, understood, repositories int
	// shares adds up each repository's share, so that a large one does not decide the figure.
	shares float64
}

// BenchmarkUnderstood measures how much of public job scripts the table of programs covers. With -v, it ranks
// the programs that the table lacks, in the repositories that entries may be added from.
func BenchmarkUnderstood(b *testing.B) {
	require.NotEmpty(b, *sampleFolder, "name a folder with -sample")
	list, err := os.ReadFile("testdata/sample.tsv")
	require.NoError(b, err)
	sets := map[string]coverage{}
	inRepositories, inScripts := map[string]int{}, map[string]int{}
	for line := range strings.Lines(string(list)) {
		fields := strings.Fields(line)
		set := fields[2]
		scripts, understood, unknown := readRepository(b, filepath.Join(*sampleFolder, strings.Replace(fields[0], "/", "+", 1)))
		if scripts > 0 {
			c := sets[set]
			sets[set] = coverage{c.scripts + scripts, c.understood + understood, c.repositories + 1, c.shares + float64(understood)/float64(scripts)}
		}
		for name, count := range unknown {
			if set == "tuning" {
				inRepositories[name]++
				inScripts[name] += count
			}
		}
	}
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		c := sets[set]
		fmt.Printf("%-8s %4d of %4d scripts, %.1f%%; mean of %d repositories %.1f%%\n",
			set, c.understood, c.scripts, 100*float64(c.understood)/float64(c.scripts), c.repositories, 100*c.shares/float64(c.repositories))
	}
	if testing.Verbose() {
		for _, name := range slices.SortedFunc(maps.Keys(inScripts), func(a, b string) int {
			return cmp.Or(inRepositories[b]-inRepositories[a], inScripts[b]-inScripts[a], strings.Compare(a, b))
		}) {
			fmt.Printf("%d\t%d\t%s\n", inRepositories[name], inScripts[name], name)
		}
	}
	b.ReportMetric(0, "ns/op")
}

var (
	hasDirective = regexp.MustCompile(`(?m)^#(SBATCH|PBS) `)
	commandName  = regexp.MustCompile(`^[A-Za-z0-9][\w.+-]*[\w+]$`)
	notJobScript = []string{".md", ".Rmd", ".rst", ".txt", ".html", ".ipynb", ".py", ".R", ".pl", ".yaml", ".yml", ".json", ".out", ".log"}
)

// readRepository counts the scripts that run named programs, and for each unknown program the scripts that run it.
func readRepository(b *testing.B, root string) (scripts, understood int, unknown map[string]int) {
	var files []string
	own := map[string]bool{}
	require.NoError(b, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(name, "/.git/") {
			files = append(files, name)
			own[entry.Name()] = true
			own[strings.TrimSuffix(entry.Name(), filepath.Ext(name))] = true
		}
		return err
	}))
	unknown = map[string]int{}
	for _, name := range files {
		source, _ := script.ReadRegularFile(name)
		if slices.Contains(notJobScript, filepath.Ext(name)) || !hasDirective.Match(source) {
			continue
		}
		s, err := script.Parse(source, script.Submitted{})
		if err != nil {
			continue
		}
		listed, lacking := namedPrograms(s, own)
		for _, program := range lacking {
			unknown[program]++
		}
		if listed+len(lacking) > 0 {
			scripts++
		}
		if listed > 0 && len(lacking) == 0 {
			understood++
		}
	}
	return scripts, understood, unknown
}

// namedPrograms leaves out shells, interpreters, text tools and the user's own programs: those that are run by
// a relative path, or are named as a file of the repository is.
func namedPrograms(s *script.Script, own map[string]bool) (listed int, lacking []string) {
	for _, run := range s.Runs {
		isRelative := strings.HasPrefix(run.Program.Text, ".")
		isTextTool := slices.Contains([]string{"awk", "gawk", "sed", "sort"}, run.Name)
		switch {
		case run.App.Names != nil:
			if !run.Is(apps.Filter, apps.Opaque, apps.Interpreter) && !isTextTool {
				listed++
			}
		case run.Is(apps.Filter, apps.Serial) || isRelative || own[run.Name] || !commandName.MatchString(run.Name):
		case !slices.Contains(lacking, run.Name):
			lacking = append(lacking, run.Name)
		}
	}
	return listed, lacking
}
