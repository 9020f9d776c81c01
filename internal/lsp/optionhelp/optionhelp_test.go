package optionhelp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/script/directive"
)

func TestEveryOptionIsExplained(t *testing.T) {
	for _, d := range []directive.Dialect{directive.Slurm, directive.PBS, directive.Torque} {
		for _, name := range directive.OptionNames(d) {
			usage := strings.Trim(lookUp(d, name), "`")
			written := usage[:max(strings.IndexAny(usage, " ,=[`"), 0)]
			assert.Equal(t, name, directive.OptionName(d, written), "the entry for %s %s", d, name)
		}
	}
}

func TestTheOptionUnderTheCursor(t *testing.T) {
	for _, c := range []struct {
		dialect directive.Dialect
		// ^ stands before the cursor.
		line, usage string
	}{
		{directive.Slurm, "#SBATCH ^--mem=4G", "--mem=SIZE"},
		{directive.Slurm, "#SBATCH -N1 -c ^8", "-c, --cpus-per-task=N"},
		{directive.Slurm, "#SBATCH -N^1 -c 8", "-N, --nodes"},
		{directive.Slurm, "#SBATCH --cpus-per-^t=", "-c, --cpus-per-task=N"},
		{directive.Slurm, "#SBATCH --tasks-per-^node 4", "--ntasks-per-node"},
		{directive.Slurm, `#SBATCH -J "a ^-c"`, "-J, --job-name"},
		{directive.Slurm, "#SBATCH -c 8 # not ^-n", ""},
		{directive.Slurm, "#SBA^TCH -c 8", ""},
		{directive.Slurm, "#SBATCH --^nonsense", ""},
		{directive.Slurm, "sort ^-c", ""},
		{directive.PBS, "#PBS ^-l select=1:ncpus=8", "-l NAME"},
		{directive.PBS, "#PBS -l select=1:ncpus=^8:mem=4gb", "ncpus=N"},
		{directive.PBS, "#PBS -l^walltime=1:00:00", "walltime="},
		{directive.PBS, "#PBS -l ^site_thing=1", "-l NAME"},
		{directive.PBS, "#PBS -W depend=after^ok:1", "depend="},
		{directive.PBS, "#PBS ^-J 1-4", "-J FIRST"},
		{directive.Torque, "#PBS ^-t 1-4", "-t FIRST"},
	} {
		help := At(c.dialect, strings.Replace(c.line, "^", "", 1), strings.Index(c.line, "^"))
		if c.usage == "" {
			assert.Empty(t, help, c.line)
		} else {
			assert.Contains(t, help, "`"+c.usage, c.line)
		}
	}
}
