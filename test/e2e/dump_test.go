package e2e

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSavedHistoriesAgreeWithTheScheduler(t *testing.T) {
	alice := onCluster(t, "alice")
	ids := []string{
		alice.submit("srun sleep 3", "--job-name=cut|sort,uniq", "--nodes=2", "--ntasks=4", "--mem-per-cpu=100M", "--time=10"),
		alice.submit("sleep 3; exit 3", "--job-name=two\nlines", "--array=1-2", "--mem=200M"),
	}
	chosen := "--jobs=" + strings.Join(ids, ",")
	eventually(t, "the jobs to be accounted for", func() bool {
		ends := alice.must("sacct", chosen, "--noheader", "--parsable2", "--format=End")
		return len(strings.Fields(ends)) == 7 && !strings.Contains(ends, "Unknown")
	})
	list := func(args ...string) []map[string]any {
		r := alice.run(append([]string{"jobcoach", "jobs", "--format", "json"}, args...)...)
		require.Equal(t, result{stdout: r.stdout}, r)
		var listing struct{ Jobs []map[string]any }
		require.NoError(t, json.Unmarshal([]byte(r.stdout), &listing))
		for _, j := range listing.Jobs {
			delete(j, "confined") // Only Slurm's settings tell that.
			// JSON has microseconds, and a table has milliseconds.
			if cpu, ok := j["cpu_seconds"].(float64); ok {
				j["cpu_seconds"] = math.Floor(cpu*1000 + 1e-6)
			}
		}
		return slices.DeleteFunc(listing.Jobs, func(j map[string]any) bool {
			array, _, _ := strings.Cut(j["id"].(string), "_")
			return !slices.Contains(ids, array)
		})
	}
	// A zone other than UTC shows whether local times are read as such.
	alice.env = append(alice.env, "TZ=Asia/Kolkata")
	live := list()
	require.Len(t, live, 3)
	require.NotEmpty(t, live[0]["submit"])
	require.NotEmpty(t, live[0]["cluster"])

	const fields = "JobID%30,JobIDRaw%30,User,JobName%30,Cluster,Account,Partition,QOS,State,ExitCode,Submit,Start,End,Elapsed,Timelimit," +
		"ReqCPUS,NCPUS,NTasks,AllocTRES%80,TotalCPU,MaxRSS,TRESUsageInTot%200,NodeList"
	for _, form := range []string{
		"--json", "--noconvert --parsable2 --format=" + fields, "--noconvert --parsable --delimiter=, --format=" + fields,
		"--noconvert --format=" + fields, "--noconvert --parsable --format=ALL",
	} {
		alice.write("dump", alice.must(append([]string{"sacct", "--duplicates", chosen}, strings.Fields(form)...)...))
		saved := list("--from", "dump")
		// The JSON of Slurm 22.05 says that every job exited with 0.
		for _, j := range saved {
			if form == "--json" && j["state"] == "failed" && j["exit_code"] == nil {
				j["exit_code"] = 3.0
			}
		}
		assert.ElementsMatch(t, live, saved, form)
	}
}
