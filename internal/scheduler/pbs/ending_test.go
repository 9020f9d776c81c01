package pbs

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
)

// ended is a job of 16 GiB, 10 h and a cput of 16 h that used little of each, unless the changes say otherwise.
func ended(dialect directive.Dialect, changes string) job.Job {
	a := map[string]string{
		"job_state": "F", "Resource_List.mem": "16gb", "Resource_List.walltime": "10:00:00", "Resource_List.cput": "16:00:00",
		"resources_used.mem": "1gb", "resources_used.walltime": "02:00:00", "resources_used.cput": "01:00:00",
	}
	maps.Copy(a, namedValues(strings.NewReplacer("used.", "resources_used.", "list.", "Resource_List.").Replace(changes), ";", "="))
	return (&Cluster{dialect: dialect}).job(block{heading: "1.srv", attributes: a})
}

func TestTheFiguresSettleHowAJobEnded(t *testing.T) {
	const pbs, torque = directive.PBS, directive.Torque
	for _, c := range []struct {
		dialect       directive.Dialect
		changes, want string
	}{
		{pbs, "Exit_status=-28;used.cput=16:00:10", "timeout by cput"},
		{pbs, "Exit_status=-28;list.cput=", "timeout by cput"},
		{pbs, "Exit_status=-29;used.walltime=09:59:00", "timeout"},
		{pbs, "Exit_status=-29;used.walltime=10:00:10;used.cput=16:00:10", "timeout"},
		{pbs, "Exit_status=-29;used.mem=17gb", "out_of_memory, said timeout"},
		{pbs, "Exit_status=-27", "out_of_memory"},
		{pbs, "Exit_status=137;used.cput=15:59:58", "timeout by cput"},
		{pbs, "Exit_status=137;used.mem=16gb;used.cput=16:00:10;list.cput=", "out_of_memory"},
		{pbs, `Exit_status=137;used.diag_messages={"b":"Cgroup mem limit exceeded"}`, "out_of_memory"},
		{pbs, "Exit_status=137", "failed"},
		{pbs, "Exit_status=1;used.mem=16gb", "failed"},
		{pbs, "Exit_status=0;used.mem=16gb;used.cput=16:00:10", "completed"},
		{pbs, "Exit_status=265;substate=91;used.mem=16gb", "cancelled"},
		{pbs, "Exit_status=143;used.walltime=10:00:10", "timeout"},
		{torque, "Exit_status=-10;used.walltime=10:00:10", "timeout, said out_of_memory"},
		{torque, "Exit_status=-10;used.cput=16:00:10", "timeout by cput, said out_of_memory"},
		{torque, "Exit_status=-10;used.walltime=10:00:10;used.mem=17gb", "out_of_memory"},
		{torque, "Exit_status=-12;used.cput=16:00:10", "timeout by cput"},
		{torque, "Exit_status=-12;list.pcput=01:00:00", "failed, said timeout"},
	} {
		j := ended(c.dialect, c.changes)
		got := string(j.State)
		if j.RanOutOfCPUTime() {
			got += " by cput"
		}
		if j.SchedulerState != "" {
			got += fmt.Sprint(", said ", j.SchedulerState)
		}
		assert.Equal(t, c.want, got, c.changes)
	}
}

func TestMemoryHasTheCacheWhereACgroupMeasuredIt(t *testing.T) {
	for changes, want := range map[string]bool{
		"used.vmem=2gb": false, "used.vmem=1gb": true, "used.mem=16gb": true, "used.diag_messages='{}'": true, "used.hpmem=0b": true,
		"used.mem=0kb;used.vmem=0kb": false,
	} {
		assert.Equal(t, want, ended(directive.PBS, changes).MemHasCache, changes)
	}
	assert.True(t, ended(directive.Torque, "memset_string=n1:0").MemHasCache)
	assert.False(t, ended(directive.Torque, "used.vmem=2gb").MemHasCache)
}

func TestAnyChunkMayHaveHeldAllTheMemory(t *testing.T) {
	for changes, want := range map[string]job.Bytes{
		"Exit_status=0;list.select=1:ncpus=4:mem=16gb":              0,
		"Exit_status=0;list.select=4:mem=4gb":                       4,
		"Exit_status=0;list.select=4:ncpus=1":                       4,
		"Exit_status=0;list.select=4:mem=4gb;list.place=pack":       0,
		"Exit_status=0;list.select=4:mem=4gb;used.mem=5gb":          16,
		"Exit_status=-27;list.select=4:mem=4gb;used.mem=5gb":        20,
		"Exit_status=-27;list.select=16:mem=1gb;used.mem=15gb":      64,
		"Exit_status=-27;list.select=mem=12gb+mem=4gb;used.mem=5gb": 17,
	} {
		assert.Equal(t, want*job.GiB, ended(directive.PBS, changes).MemUneven, changes)
	}
}

func TestRealKillsForCPUTimeAndMemory(t *testing.T) {
	c := &Cluster{dialect: directive.PBS}
	records := blocks(capture(t, "killed.txt"), "Job Id:")
	assert.True(t, c.job(records[0]).RanOutOfCPUTime())
	twoChunks := c.job(records[1])
	assert.Equal(t, job.OutOfMemory, twoChunks.State)
	assert.Equal(t, 2*twoChunks.MemPeak, twoChunks.MemUneven)
	assert.False(t, twoChunks.MemHasCache)
}
