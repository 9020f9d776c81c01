package experiments

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"
)

// preparePrograms makes the inputs of the six real programs.
func (c *cluster) preparePrograms() {
	for _, p := range programs {
		prepare := c.asAlice("bash", "-e", "prepare.sh")
		prepare.Dir = filepath.Join(c.home, p.name)
		if _, err := os.Stat(filepath.Join(prepare.Dir, "prepare.sh")); err == nil {
			c.must(prepare)
		}
	}
}

// The server makes no pass of its own. The sandbox's nodes all report the load
// of the one machine, so that is ignored.
const settings = `store: jobcoach.db
server: {listen: "%[1]s", url: "http://%[1]s"}
agent: {interval: 500ms, token_file: token}
monitor: {policy: strict, min_runtime: 1s, mode: observe, ignore_node_load: true, schedule: "0 0 1 1 *"}
`

// watch starts the server and an agent.
func (c *cluster) watch() {
	address := c.nextAddress()
	require.NoError(c.b, os.WriteFile(filepath.Join(c.admin, "token"), []byte(rand.Text()), 0o600))
	require.NoError(c.b, os.WriteFile(filepath.Join(c.admin, "config.yaml"), fmt.Appendf(nil, settings, address), 0o600))
	c.daemon("serve")
	c.awaitListener(address)
	c.daemon("agent")
}

// run returns the jobs' ids when all have ended.
func (c *cluster) run(trials []trial) (ids []string) {
	const atOnce, seconds = 3, 8
	c.b.Cleanup(func() {
		if c.b.Failed() && len(ids) > 0 {
			_ = c.asAlice("scancel", ids...).Run()
		}
	})
	queued := func() int {
		ids, err := c.queued()
		require.NoError(c.b, err)
		return len(ids)
	}
	for i, t := range trials {
		c.await("a job to end", func() bool { return queued() < atOnce })
		// Each has a name of its own, since the monitor alerts only once for similar jobs.
		ids = append(ids, c.must(c.asAlice("sbatch", "--parsable", fmt.Sprintf("--job-name=%s-%c%c", t.name, 'a'+i/26, 'a'+i%26),
			fmt.Sprint("--cpus-per-task=", t.cores), "--mem=4G", "--time=5",
			"job.sh", t.name, strconv.Itoa(t.width), t.start, strconv.Itoa(seconds))))
	}
	c.await("the last jobs to end", func() bool { return queued() == 0 })
	return ids
}

// load returns Slurm's CPU time over the elapsed time, for a job that ran well.
func (c *cluster) load(id string) float64 {
	var fields []string
	c.await("the accounts of job "+id, func() bool {
		rows := c.must(c.asAlice("sacct", "--noheader", "--parsable2", "--jobs="+id, "--format=State,ElapsedRaw,TotalCPU"))
		first, _, hasStep := strings.Cut(rows, "\n")
		fields = strings.Split(first, "|")
		return hasStep && !strings.Contains(rows, "RUNNING")
	})
	if fields[0] != "COMPLETED" {
		out, _ := os.ReadFile(filepath.Join(c.home, "slurm-"+id+".out"))
		c.b.Fatalf("job %s is %s:\n%s", id, fields[0], out[max(len(out)-600, 0):])
	}
	var elapsed, minutes, seconds float64
	_, err := fmt.Sscanf(fields[1]+" "+fields[2], "%f %f:%f", &elapsed, &minutes, &seconds)
	require.NoError(c.b, err, fields)
	return (60*minutes + seconds) / elapsed
}
