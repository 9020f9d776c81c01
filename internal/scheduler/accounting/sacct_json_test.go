package accounting

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
)

func TestJSONAgreesWithTheTable(t *testing.T) {
	inMilliseconds := func(jobs []job.Job) []job.Job {
		for i := range jobs {
			jobs[i].CPU.Value = job.Seconds(math.Floor(float64(jobs[i].CPU.Value)*1000 + 1e-6))
			jobs[i].ExitCode = 0 // The JSON of 22.05 has 0 for a job that failed with 3.
		}
		return jobs
	}
	table := readAll(t, file(t, "testdata/sacct-all.txt"))
	require.Len(t, table, 6)
	assert.Equal(t, "500001 completed cores=4 elapsed=9 limit=600 cpu=2.441 mem=2 GiB peak=271 MiB", digest(table[:1]))
	assert.ElementsMatch(t, inMilliseconds(table), inMilliseconds(readAll(t, file(t, "testdata/sacct-22.05.json.gz"))))
}

// newJSON has the shapes of Slurm 23.02 and 23.11.
const newJSON = `{
  "jobs": [
    {
      "job_id": 84, "name": "a \"}\" \\", "user": "alice", "cluster": "elm", "nodes": "n1", "qos": "normal",
      "array": {"job_id": 80, "task_id": {"set": true, "infinite": false, "number": 0}, "task": ""},
      "het": {"job_id": 0, "job_offset": {"set": false, "infinite": false, "number": 0}},
      "state": {"current": ["OUT_OF_MEMORY"], "reason": "None"},
      "reservation": {"id": 3, "name": "course"},
      "time": {"submission": 100, "start": 200, "end": 300, "elapsed": 100,
        "limit": {"set": true, "infinite": false, "number": 5}, "total": {"seconds": 150, "microseconds": 500000}},
      "tres": {"allocated": [{"type": "cpu", "name": "", "count": 2}, {"type": "mem", "name": "", "count": 4096},
        {"type": "energy", "name": "", "count": -2}, {"type": "gres", "name": "gpu", "count": 1}]},
      "steps": [{
        "step": {"id": "84.batch", "name": "batch"}, "state": ["OUT_OF_MEMORY"], "tasks": {"count": 1},
        "time": {"start": {"set": true, "infinite": false, "number": 200}, "end": {"set": true, "infinite": false, "number": 300},
          "elapsed": 100, "total": {"seconds": 149, "microseconds": 1500000}},
        "tres": {"requested": {"total": [{"type": "cpu", "count": 140000}, {"type": "mem", "count": 1073741824}]}}
      }]
    },
    {
      "job_id": 85, "user": null, "association": {"user": "bob"}, "nodes": "n2", "allocation_nodes": 1, "state": {"current": "RUNNING"},
      "required": {"CPUs": 4, "memory_per_cpu": {"set": true, "number": 512}, "memory_per_node": {"set": false, "number": 0}},
      "time": {"submission": 100, "start": 200, "end": 0, "elapsed": 50, "limit": {"set": false, "infinite": true, "number": 0}},
      "steps": [{"step": {"id": {"job_id": 85, "step_id": "batch"}}, "state": "RUNNING", "time": {}}]
    }
  ],
  "warnings": [{"description": "no job"}]
}
`

func TestLaterJSON(t *testing.T) {
	jobs := readAll(t, newJSON)
	assert.Equal(t, "80_0 out_of_memory cores=2 gpus=1 elapsed=100 limit=300 cpu=150.5 mem=4 GiB peak=1 GiB; 85 running cores=4 elapsed=50 limit=-1 mem=2 GiB", digest(jobs))
	assert.Equal(t, []any{`a "}" \`, "elm", "course", at(100), false}, []any{jobs[0].Name, jobs[0].Cluster, jobs[0].Reservation, jobs[0].Submit, jobs[0].Interactive})
	assert.Equal(t, []any{"bob", true, false}, []any{jobs[1].User, jobs[1].End.IsZero(), jobs[1].Interactive})
	assert.Equal(t, append(jobs, jobs...), readAll(t, newJSON+strings.ReplaceAll(newJSON, "\n", "")))
}

func TestABadJSONJobLosesNoOther(t *testing.T) {
	for bad, cause := range map[string]string{
		`"job_id": 84,,`:          "f:3: the job is not valid JSON",
		`"job_id": "eighty",`:     `f:3: JobIDRaw is "eighty"`,
		`"job_id": 84, "het": 1,`: "f:3: the job's het is a JSON number",
		`"id": 84,`:               `f:3: the job lacks "job_id"`,
	} {
		jobs, skipped, err := read(strings.Replace(newJSON, `"job_id": 84,`, bad, 1))
		require.NoError(t, err)
		require.Len(t, jobs, 1)
		require.Len(t, skipped, 1)
		assert.Contains(t, skipped[0], cause)
	}
}
