package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"jobcoach/internal/app"
)

const clustersFlag = "clusters"

// addClustersFlag gives commands Slurm's -M. A monitor never takes it, nor SLURM_CLUSTERS.
func addClustersFlag(root *cobra.Command, paths ...string) {
	for _, path := range paths {
		cmd, _, _ := root.Find(strings.Fields(path))
		cmd.Flags().StringP(clustersFlag, "M", "", "work on the clusters in `LIST`, with commas between, or on all")
	}
}

// chooseClusters also takes an id such as 91;elm, as sbatch --parsable prints it, and cuts it to 91.
func chooseClusters(cmd *cobra.Command, run *app.App, args []string) error {
	flag := cmd.Flags().Lookup(clustersFlag)
	if flag == nil {
		return nil
	}
	option := flag.Value.String()
	if flag.Changed && option == "" {
		return errors.New("--clusters needs a name")
	}
	if len(args) == 1 && strings.HasSuffix(strings.TrimSuffix(cmd.Use, "..."), "ID") {
		id, cluster, isOnCluster := strings.Cut(args[0], ";")
		if isOnCluster && jobIDForm().MatchString(id) {
			if option != "" && option != cluster {
				return errors.New("the id and --clusters name different clusters")
			}
			args[0], option = id, cluster
		}
	}
	from := cmd.Flags().Lookup("from")
	importsFiles := cmd.Name() == "import" && len(args) > 0
	return run.ChooseClusters(option, importsFiles || from != nil && from.Changed)
}
