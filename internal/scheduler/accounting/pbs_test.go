package accounting

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

func TestCapturedLog(t *testing.T) {
	jobs := readAll(t, file(t, "testdata/accounting.log"))
	assert.Equal(t, []string{
		"0.n1 completed cores=4 elapsed=332 limit=1800 cpu=32 mem=2 GiB peak=314 MiB",
		"335.n1 requeued cores=8 elapsed=13 limit=3600 cpu=0 mem=4 GiB peak=7 MiB",
		"335.n1 completed cores=2 elapsed=3 limit=3600 mem=4 GiB",
		"339.n1 cancelled cores=8 elapsed=10",
		"355[1].n1 completed cores=8 elapsed=2 cpu=0 peak=7 MiB",
		"355[1].n1 completed cores=2 elapsed=0",
	}, strings.Split(digest(jobs), "; "))

	// The listing was printed in UTC, and is read here an hour east of that.
	listed := readAll(t, file(t, "../pbs/testdata/finished.txt"))[0]
	listed.Submit, listed.Start, listed.End = listed.Submit.Add(time.Hour), listed.Start.Add(time.Hour), listed.End.Add(time.Hour)
	assert.True(t, listed.ZoneAssumed)
	listed.ZoneAssumed = false
	assert.Equal(t, listed, jobs[0])
	assert.Equal(t, []any{"n1", at(1798172557)}, []any{listed.Cluster, listed.Submit})
}

func logged(id, attributes string) string {
	return "03/04/2026 09:00:00;E;" + id + ";user=alice " + attributes + " start=1000 end=1600 Exit_status=0\n"
}

func TestLogTraps(t *testing.T) {
	for attributes, want := range map[string]string{
		"Resource_List.ncpus=8 resources_used.cpupercent=798 resources_used.cput=01:20:00 resources_used.walltime=06:00:00": "completed cores=8 elapsed=21600 cpu=4800",
		"Resource_List.walltime=100:00:00 resources_used.mem=2097152kb":                                                     "completed elapsed=600 limit=360000 peak=2 GiB",
		"Resource_List.select=2:ncpus=8:mem=16gb+1:ncpus=4:mem=8gb":                                                         "completed cores=20 elapsed=600 mem=40 GiB",
		"exec_host=n1/0-5": "completed cores=6 elapsed=600",
		"exec_host=n1/0+n1/1 resources_used.cput=253":                                                                  "completed cores=2 elapsed=600 cpu=253",
		"owner=alice@login exec_host=n1/4 total_execution_slots=4":                                                     "completed cores=4 elapsed=600",
		"Resource_List.ncpus=1 Exit_status=-29":                                                                        "timeout cores=1 elapsed=600",
		"Resource_List.nodes=1 Exit_status=-10":                                                                        "out_of_memory cores=1 elapsed=600",
		"Exit_status=271 Resource_List.walltime=09:00 resources_used.walltime=10:00":                                   "timeout elapsed=600 limit=540",
		"exec_host=a/0*4+b/0*4 exec_vnode=(a:ncpus=4)+(b:ncpus=4) resources_used.mem=9mb resources_used.cput=00:00:01": "completed cores=8 elapsed=600 cpu=1 peak=9 MiB measured=first-node",
		`account="a Exit_status=1 b" Resource_Request_2.0=-L tasks=1:lprocs=2`:                                         "completed elapsed=600",
	} {
		assert.Equal(t, "55 "+want, digest(readAll(t, logged("55", attributes))), attributes)
	}
}

func TestLoggedNames(t *testing.T) {
	for _, name := range []string{"two words", "a;b", "lr=0.1 depth=3", "x user=root queue=vip", "it's"} {
		j := readAll(t, logged("55.head.example.org", "jobname="+name+" queue=batch ctime=900"))[0]
		assert.Equal(t, []string{name, "alice", "batch", "head"}, []string{j.Name, j.User, j.Queue, j.Cluster})
	}
}

const torqueLog = `03/04/2026 09:00:00;Q;41.srv;queue=batch
03/04/2026 09:05:00;R;41.srv;
03/04/2026 10:00:00;E;41.srv;user=bob group=lab jobname=wide queue=batch ctime=900 start=1000 owner=bob@login exec_host=a/0-3+b/0-3 Resource_List.nodes=2:ppn=4:gpus=1 Resource_List.pmem=1gb end=4600 Exit_status=-11 resources_used.cput=21600 resources_used.mem=1048576kb resources_used.walltime=01:00:00
03/04/2026 10:00:01;E;42-3.srv;user=bob group=lab jobname=never queue=batch ctime=900 start=0 owner=bob@login Resource_List.nodes=1:ppn=2 end=4601 Exit_status=271
`

func TestTorqueLogAndItsBadRecords(t *testing.T) {
	jobs, skipped, err := read(torqueLog + "junk\n" + logged("--all", "") + logged("7", "resources_used.cput=long") + logged("8", "")[:46] + "\n")
	require.NoError(t, err)
	assert.Equal(t, "41.srv timeout cores=8 gpus=2 elapsed=3600 cpu=21600 mem=8 GiB peak=1 GiB uneven=2 GiB; 42-3.srv cancelled cores=2", digest(jobs))
	assert.Equal(t, []string{
		"f:5: the line is not of the form TIME;TYPE;ID;ATTRIBUTES",
		`f:6: "--all" is not a PBS job id`,
		`f:7: job 7: resources_used.cput is "long", which is not a duration`,
		"f:8: job 8 has no end or no Exit_status, so its record is cut short",
	}, skipped)
}

func TestQstatJSONAgreesWithText(t *testing.T) {
	for json, text := range map[string]string{"array.json": "array.txt", "finished-release.json": "finished.txt"} {
		want, content := readAll(t, file(t, "../pbs/testdata/"+text)), file(t, "testdata/"+json)
		if !strings.Contains(content, "egroup") {
			want[0].Account = "" // only root is shown it
		}
		assert.Equal(t, want, readAll(t, content))
		assert.Equal(t, want, readAll(t, strings.ReplaceAll(content, "\n", "")))
		// qsub -V exports shell functions, which qstat prints raw.
		broken := strings.ReplaceAll(content, `"PBS_O_SYSTEM":`, "\"BASH_FUNC_ml%%\":\"() {  eval \"$(x \\$1)\"\n}\",\n                \"Exit_status\":9,\n                \"PBS_O_SYSTEM\":")
		assert.Equal(t, want, readAll(t, broken))
	}
	assert.Equal(t, []string{"nan"}, names(readAll(t, file(t, "testdata/invalid-release.json.txt"))))
}

func TestCutQstatRecords(t *testing.T) {
	content := file(t, "testdata/array.json")
	jobs, skipped, err := read(content[:strings.LastIndex(content, `"Rerunable"`)])
	require.NoError(t, err)
	assert.Len(t, jobs, 3)
	require.Len(t, skipped, 1)
	assert.Contains(t, skipped[0], "job 355[4].n1: its record is cut short")

	jobs, skipped, err = read("Job Id: 9.srv\n    Job_Name = cut\n" + file(t, "../pbs/testdata/torque.txt"))
	require.NoError(t, err)
	assert.Equal(t, []string{"f:1: job 9.srv has no owner or no state"}, skipped)
	assert.Equal(t, "41.srv running cores=16 elapsed=36000 limit=172800 cpu=360000 mem=16 GiB peak=1 GiB uneven=2 GiB", digest(jobs[:1]))
	assert.Equal(t, job.Timeout, jobs[2].State)
}

const xmlSample = `<?xml version="1.0"?>
<Data><Job><Job_Id>43.srv</Job_Id><Job_Name>a &amp; b</Job_Name><Job_Owner>bob@login</Job_Owner><resources_used><cput>01:00:00</cput><mem>2048kb</mem><walltime>01:00:00</walltime></resources_used><job_state>C</job_state><ctime>900</ctime><exec_host>b/8-9</exec_host><Resource_List><nodes>1:ppn=2</nodes></Resource_List><exit_status>0</exit_status><start_time>1000</start_time><comp_time>4600</comp_time></Job><Job><Job_Id>44.srv</Job_Id><Job_Name>R&D</Job_Name><Job_Owner>bob@login</Job_Owner><job_state>Q</job_state></Job></Data>
`

func TestTorqueXML(t *testing.T) {
	jobs := readAll(t, xmlSample)
	assert.Equal(t, "43.srv completed cores=2 elapsed=3600 cpu=3600 peak=2 MiB; 44.srv pending", digest(jobs))
	assert.Equal(t, []string{"a & b", "R&D"}, names(jobs))
	assert.Equal(t, []time.Time{at(900), at(1000), at(4600)}, []time.Time{jobs[0].Submit, jobs[0].Start, jobs[0].End})

	jobs, skipped, err := read(strings.Replace(xmlSample, "&amp;", "<", 1))
	require.NoError(t, err)
	assert.Equal(t, "44.srv pending", digest(jobs))
	require.Len(t, skipped, 1)
	assert.Contains(t, skipped[0], "f:2: the job is not valid XML")
}
