package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice"
	"jobcoach/internal/advice/workload"
	"jobcoach/internal/job"
	"jobcoach/internal/script/edit"
	"jobcoach/internal/site"
)

// withLimits adds a partition for each kind of limit, and returns the site as jobcoach site writes it.
func withLimits(t *testing.T) (*person, *site.Site) {
	setUp := []string{"sacctmgr -i add qos site_sized MinTRESPerJob=cpu=8,mem=4G MaxTRESPerNode=cpu=16 Flags=DenyOnLimit"}
	var tearDown []string
	for name, limits := range map[string]string{
		"site_two": "MinNodes=2", "site_lean": "MaxMemPerCPU=4096", "site_whole": "OverSubscribe=EXCLUSIVE",
		"site_small": "MaxMemPerNode=16384 MaxCPUsPerNode=16", "site_qos": "",
	} {
		setUp = append(setUp, "scontrol create PartitionName="+name+" Nodes=n[1-3] "+limits)
		tearDown = append(tearDown, "scontrol delete PartitionName="+name)
	}
	arrange(t, setUp, append(tearDown, "sacctmgr -i delete qos site_sized"))
	root := onCluster(t, "root")
	eventually(t, "the controller to know the QOS", func() bool {
		return root.run("scontrol", "update", "PartitionName=site_qos", "QOS=site_sized").status == 0
	})
	alice := onCluster(t, "alice")
	alice.write("site.yaml", alice.must("jobcoach", "site"))
	limits, err := site.Load(filepath.Join(alice.home, "site.yaml"))
	require.NoError(t, err)
	return alice, limits
}

// start returns a script's job as Slurm has allocated it.
func (p *person) start(source string) job.Job {
	p.t.Helper()
	p.write("job.sh", source)
	id := p.must("/usr/bin/sbatch", "--parsable", "job.sh")
	defer p.must("scancel", id)
	eventually(p.t, "job "+id+" to start", func() bool { return p.field(id, "State") != "PENDING" })
	fields := strings.Fields(p.field(id, "Partition", "QOS", "NumNodes", "NumCPUs", "tres-alloc"))
	j := job.Job{ID: id, Name: "work", Queue: fields[0], QOS: fields[1]}
	nodes, _ := strconv.Atoi(fields[2])
	for i := range nodes {
		j.Nodes = append(j.Nodes, fmt.Sprint("n", i))
	}
	j.Cores, _ = strconv.Atoi(fields[3])
	_, mem, _ := strings.Cut(fields[4], "mem=")
	mem, _, _ = strings.Cut(mem, ",")
	var err error
	j.Mem, err = job.ParseBytes(mem)
	require.NoError(p.t, err)
	return j
}

func TestSlurmGivesWhatIsAdvisedAndRefusesWhatTheLinterDoes(t *testing.T) {
	alice, limits := withLimits(t)
	policy := advice.Policy{Site: limits}

	// The allocations are real. The use is made up, since a real one would take minutes.
	for _, c := range []struct {
		request string
		load    float64
		peak    job.Bytes
		state   job.State
		want    string
	}{
		{"-p site_two -N3 --ntasks-per-node=8", 1, 40, job.Completed, "2 nodes, 2 cores, 48 GiB"},
		{"-p site_qos -c16 --mem=32G", 1, 1, job.Completed, "1 nodes, 8 cores, 4 GiB"},
		{"-p site_lean -c16 --mem-per-cpu=2G", 1, 10, job.Completed, "1 nodes, 3 cores, 12 GiB"},
		{"-p site_lean -c4 --mem=16G", 4, 16, job.OutOfMemory, "1 nodes, 5 cores, 20 GiB"},
		{"-p site_small -N3 --ntasks-per-node=4 --mem=10G", 2, 28, job.Completed, "2 nodes, 2 cores, 30 GiB"},
		{"-p site_whole -N3 --ntasks-per-node=32 --mem-per-cpu=1G", 8, 80, job.Completed, "1 nodes, 32 cores, 84 GiB"},
	} {
		source := "#!/bin/bash\n#SBATCH " + c.request + "\nsrun true\n"
		run := alice.start(source)
		run.State, run.MemPeak = c.state, c.peak*job.GiB
		run.Start = time.Now().Add(-time.Hour)
		run.End = time.Now()
		run.Elapsed, run.CPU = job.Some[job.Seconds](3600), job.Some(job.Seconds(3600*c.load))

		r := advice.Evaluate(policy, workload.Of(run, nil), func(job.Job) job.Detail { return job.Detail{Script: source} })
		s, err := policy.Parse(job.Detail{Script: source})
		require.NoError(t, err)
		next := alice.start(edit.Apply(s, r.Edits))
		assert.Equal(t, c.want, fmt.Sprintf("%d nodes, %d cores, %s", len(next.Nodes), next.Cores, next.Mem), "%s: %v", c.request, r.Edits)
		assert.Equal(t, r.Cores, next.Cores, c.request)
	}

	for _, request := range []string{
		"-p site_two -N1 -n4", "-p site_two -n4", "-p site_two -N2 -n1", "-p site_two -N2", "-p site_two -N4",
		"-p site_qos -c7", "-p site_qos -c8", "-p site_qos -c8 --mem=3G", "-p site_qos -c17", "-p site_qos -n20", "-p site_qos",
		"-p site_small --mem=16G", "-p site_small --mem=17G", "-p site_small --mem=0", "-p site_small -c8 --mem-per-cpu=3G",
		"-p site_small -n8 --mem-per-cpu=3G", "-p site_small -c17 --mem=1G", "-p site_lean --mem=64G", "-p site_whole -c1",
	} {
		alice.write("job.sh", "#!/bin/bash\n#SBATCH "+request+"\ntrue\n")
		_, findings := alice.lint("--site", "site.yaml", "job.sh")
		isReported := slices.ContainsFunc(findings, isRefusal)
		tried := alice.run("/usr/bin/sbatch", "--test-only", "job.sh")
		assert.Equal(t, tried.status != 0, isReported, "%s: %s", request, tried.stderr)
	}
}
