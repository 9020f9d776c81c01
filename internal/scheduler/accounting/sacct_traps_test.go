package accounting

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rows lets a table be written with " / " between its lines.
func rows(s string) string { return strings.ReplaceAll(s, " / ", "\n") + "\n" }

func TestAccountingTraps(t *testing.T) {
	for trap, c := range map[string]struct{ table, want string }{
		"steps are not jobs, and CPUTime is not use": {
			"JobID|State|NCPUS|Elapsed|TotalCPU|CPUTime / 71|COMPLETED|4|01:00:00|03:00:00|04:00:00 / 71.batch|COMPLETED|4|01:00:00|01:00:00|04:00:00 / 71.0|COMPLETED|4|01:00:00|02:00:00|04:00:00",
			"71 completed cores=4 elapsed=3600 cpu=10800",
		},
		"CPUTime alone": {
			"JobID|State|CPUTime|MaxRSS / 1|COMPLETED|04:00:00| / 1.batch|COMPLETED|04:00:00|1G", "1 completed peak=1 GiB",
		},
		"memory is on steps": {
			"JobID|State|NNodes|ReqMem|MaxRSS|TotalCPU / 1|COMPLETED|2|8G||00:00:00", "1 completed mem=8 GiB",
		},
		"one heavy rank sets the memory of every node": {
			"JobID|State|NodeList|NTasks|MaxRSS|TRESUsageInTot|AllocTRES / 1|COMPLETED|n[1-2]||||mem=64G / 1.0|COMPLETED|n[1-2]|4|10G|mem=13G| / " +
				"2|COMPLETED|n[1-2]||||mem=64G / 2.0|COMPLETED|n[1-2]|4|3G|mem=12G|",
			"1 completed mem=64 GiB peak=13 GiB uneven=22 GiB; 2 completed mem=64 GiB peak=12 GiB",
		},
		"MaxRSS is one task": {
			"JobID|State|AllocTRES|NTasks|MaxRSS|TRESUsageInTot / 1|COMPLETED|mem=24G||| / 1.0|COMPLETED||6|3G|mem=9G / 2|COMPLETED|mem=24G||| / 2.0|COMPLETED||6|3G|",
			"1 completed mem=24 GiB peak=9 GiB; 2 completed mem=24 GiB peak=18 GiB",
		},
		"MaxRSS of who knows how many tasks": {
			"JobID|State|NCPUS|MaxRSS / 1|COMPLETED|8| / 1.batch|COMPLETED|8|20M / 1.0|COMPLETED|8|1800M / 2|COMPLETED|1| / 2.0|COMPLETED|1|1G",
			"1 completed cores=8; 2 completed cores=1 peak=1 GiB",
		},
		"consecutive steps": {
			"JobID|State|Start|End|NTasks|MaxRSS / 1|COMPLETED|10|40|| / 1.0|COMPLETED|10|20|1|5G / 1.1|COMPLETED|20|30|1|7G / 1.2|COMPLETED|30|40|1|6G",
			"1 completed elapsed=30 peak=7 GiB",
		},
		"steps without times": {
			"JobID|State|NTasks|MaxRSS / 1|COMPLETED|| / 1.0|COMPLETED|1|5G / 1.1|COMPLETED|1|7G / 1.2|COMPLETED|1|6G", "1 completed peak=7 GiB",
		},
		"overlapping steps": {
			"JobID|State|Start|ElapsedRaw|NTasks|MaxRSS / 1|COMPLETED|10|30|| / 1.0|COMPLETED|10|20|1|5G / 1.1|COMPLETED|20|20|1|7G",
			"1 completed elapsed=30 peak=12 GiB",
		},
		"the scope of ReqMem": {
			"JobID|State|NCPUS|NNodes|ReqMem / 1|FAILED|4|1|3072Mc / 2|FAILED|4|2|10Gn / 3|FAILED|4|2|20G / 4|FAILED|4|2|0n / 5|FAILED|4|2|0? / 6|FAILED|4||10Gn / 7|FAILED|4|1|1.50Gc",
			"1 failed cores=4 mem=12 GiB; 2 failed cores=4 mem=20 GiB; 3 failed cores=4 mem=20 GiB; 4 failed cores=4; 5 failed cores=4; 6 failed cores=4; 7 failed cores=4 mem=6 GiB",
		},
		"AllocTRES comes before ReqMem": {
			"JobID|State|ReqMem|AllocTRES / 1|FAILED|1Gc|cpu=2,mem=4096 / 2|FAILED|1Gc|cpu=2", "1 failed cores=2 mem=4 GiB; 2 failed cores=2 mem=2 GiB",
		},
		"units": {
			"JobID|State|NCPUS|ReqMem|MaxRSS / 1|FAILED|1.50K|1.25T| / 1.batch|FAILED|1||1048576", "1 failed cores=1536 mem=1280 GiB peak=1 MiB",
		},
		"a sampled peak below the request that was exceeded": {
			"JobID|State|ReqMem|MaxRSS / 1|OUT_OF_MEMORY|16G| / 1.batch|OUT_OF_MEMORY||2G", "1 out_of_memory mem=16 GiB peak=2 GiB",
		},
		"accounting off": {
			"JobID|State|Elapsed|TotalCPU|MaxRSS / 1|COMPLETED|01:00:00|00:00:00| / 1.batch|COMPLETED|01:00:00|00:00:00|", "1 completed elapsed=3600",
		},
		"a running job has only its finished steps' time": {
			"JobID|State|Elapsed|TotalCPU / 1|RUNNING|01:00:00|00:02.023", "1 running elapsed=3600",
		},
		"a killed step's children, and its other state": {
			"JobID|State|TotalCPU|TRESUsageInTot / 1|TIMEOUT|00:00.500| / 1.batch|CANCELLED|00:00.500|cpu=02:00:00,mem=1M", "1 timeout cpu=7200 peak=1 MiB",
		},
		"untracked ranks": {
			"JobID|State|NCPUS|NNodes|ElapsedRaw|TotalCPU / 1|COMPLETED|128|4|60|32:00 / 1.batch|COMPLETED|32|1|60|32:00",
			"1 completed cores=128 elapsed=60 cpu=1920 measured=first-node",
		},
		"hardware threads": {"JobID|State|ReqCPUS|AllocCPUS / 1|FAILED|1|2", "1 failed cores=2 asked=1"},
		"no cores at all":  {"JobID|State|ReqCPUS|Elapsed|Timelimit / 1|FAILED|0|00:00:00|", "1 failed elapsed=0"},
		"durations":        {"JobID|State|Elapsed|TotalCPU / 1|FAILED|2-03:00:00|07:30.250", "1 failed elapsed=183600 cpu=450.25"},
		"user and system":  {"JobID|State|UserCPU|SystemCPU / 1|FAILED|01:00|00:00.500", "1 failed cpu=60.5"},
		"raw units":        {"JobID|State|TimelimitRaw|ElapsedRaw / 1|FAILED|120|1800", "1 failed elapsed=1800 limit=7200"},
		"words in number fields": {
			"JobID|State|Timelimit|TimelimitRaw|Elapsed|End / 1|FAILED|UNLIMITED||INVALID|Unknown / 2|FAILED|Partition_Limit|Partition_Limit|Unknown|None / 3|FAILED||UNLIMITED||",
			"1 failed limit=-1; 2 failed; 3 failed limit=-1",
		},
		"never ran": {
			"JobID|State|Start|End|Elapsed|NodeList / 1|CANCELLED by 4021|None|9|00:00:00|None assigned / 2|FAILED|9|9|00:00:00|None assigned / 3|CANCELLED|9|9|00:00:00|",
			"1 cancelled; 2 failed; 3 cancelled",
		},
		"a state never seen before": {"JobID|State / 1|FROZEN_SOLID", "1 frozen_solid"},
		"requeues":                  {"JobID|State|Elapsed / 80|REQUEUED|02:00:00 / 80|COMPLETED|01:00:00", "80 requeued elapsed=7200; 80 completed elapsed=3600"},
		"id forms": {
			"JobID|State|MaxRSS / 80_3|FAILED| / 80_3.batch|FAILED|1G / 80_[4-9,11%2]|PENDING| / 90+0|FAILED| / 90+0.batch|FAILED|2G / 90+1|FAILED|",
			"80_3 failed peak=1 GiB; 80_[4-9,11%2] pending; 90+0 failed peak=2 GiB; 90+1 failed",
		},
		"GPU counts": {
			"JobID|State|AllocTRES|AllocGRES / 1|FAILED|gres/gpu=2,gres/gpu:a100=2| / 2|FAILED|gres/gpu:a100=2| / 3|FAILED|gres/gpumem=30G| / 4|FAILED||gpu:v100:2,mps:50",
			"1 failed gpus=2; 2 failed gpus=2; 3 failed; 4 failed gpus=2",
		},
		"GPU use, and a MIG slice's": {
			"JobID|State|Elapsed|AllocTRES|TRESUsageInTot / 1|FAILED|10:00|gres/gpu=2| / 1.batch|FAILED|10:00||gres/gpuutil=150 / 2|FAILED|10:00|gres/gpu:1g.10gb=1| / 2.batch|FAILED|10:00||gres/gpuutil=0",
			"1 failed gpus=2 busy=1.5 elapsed=600; 2 failed gpus=1 elapsed=600",
		},
		"columns of other releases": {"JobID|Reserved|Planned|SLUID|State / 1|00:01:00|INVALID|sEKNKTV3WPV500|FAILED", "1 failed"},
	} {
		t.Run(trap, func(t *testing.T) { assert.Equal(t, c.want, digest(readAll(t, rows(c.table)))) })
	}
}

func TestWhatTellsRecycledIDsApart(t *testing.T) {
	jobs := readAll(t, rows("jobid|JOBIDRAW|cluster|uid|Submit / 80_3|84|elm|1001|1550000000 / 80_3|4000000084|oak|1002|1790000000"))
	require.Len(t, jobs, 2)
	assert.Equal(t, []any{"80_3", int64(84), "elm", "1001", at(1550000000)}, []any{jobs[0].ID, jobs[0].Serial, jobs[0].Cluster, jobs[0].User, jobs[0].Submit})
	assert.Equal(t, []any{int64(4000000084), "oak", at(1790000000)}, []any{jobs[1].Serial, jobs[1].Cluster, jobs[1].Submit})
}

func TestTimes(t *testing.T) {
	for table, want := range map[string]string{
		"Start|End / 2026-03-04T09:00:00|2026-03-04 10:00:00":               "03-04 08:00 03-04 09:00 1 h",
		"Start|End / 2026-03-04T09:00:00Z|2026-03-04T05:00:00-0500":         "03-04 09:00 03-04 10:00 1 h",
		"Start|Elapsed / 1772614800|01:00:00":                               "03-04 09:00 03-04 10:00 1 h",
		"End|ElapsedRaw / 1772618400|3600":                                  "03-04 09:00 03-04 10:00 1 h",
		"Start|End / 2026-03-29T01:30:00|2026-03-29T03:30:00":               "03-29 00:30 03-29 01:30 1 h",
		"Start|End|Elapsed / 1772614800|1772622000|01:00:00":                "03-04 09:00 03-04 11:00 1 h", // it was suspended
		"Start|End|Elapsed / 2026-10-25T02:50:00|2026-10-25T02:10:00|20:00": "10-25 01:50 10-25 02:10 20 min",
	} {
		j := readAll(t, rows("JobID|"+strings.Replace(table, " / ", " / 1|", 1)))[0]
		assert.Equal(t, want, j.Start.Format("01-02 15:04 ")+j.End.Format("01-02 15:04 ")+j.Elapsed.Value.String(), table)
	}
	assert.Equal(t, time.Time{}, readAll(t, rows("JobID|State|Start|Elapsed / 1|RUNNING|1772614800|01:00:00"))[0].End)
}
