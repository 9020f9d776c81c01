package slurm

import (
	"context"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
)

var (
	snapshotNodeFields = strings.Fields("NodeList PartitionName StateLong CPUs CPUsState CPUsLoad Memory AllocMem FreeMem")
	snapshotJobFields  = strings.Fields("State Partition TimeUsed NumCPUs tres-alloc NodeList")
)

// Snapshot makes one call for the nodes, and one for the jobs.
func (c *Cluster) Snapshot(ctx context.Context) (scheduler.Snapshot, error) {
	out, err := c.run(ctx, "sinfo", []string{"--all", "--Node", "--noheader", "--noconvert", "--Format=" + strings.Join(snapshotNodeFields, ":|,") + ":|"})
	if err != nil {
		return scheduler.Snapshot{}, err
	}
	rows, problems := records("sinfo", out.Stdout, "|", snapshotNodeFields)
	s := scheduler.Snapshot{Nodes: map[string]scheduler.Node{}, Queues: map[string]scheduler.Queue{}, Problems: problems}
	for _, row := range rows {
		// A partition without nodes has a row too.
		s.Queues[row["PartitionName"]] = (scheduler.Queue{})
		if number(row["CPUs"]) > 0 {
			s.Nodes[row["NodeList"]] = nodeStatus(row)
		}
	}
	rows, problems, err = c.queue(ctx, snapshotJobFields, "--array", "--states=RUNNING,PENDING")
	s.Problems = append(s.Problems, problems...)
	if err != nil {
		s.Queues = nil
		s.Problems = append(s.Problems, err)
	}
	for _, row := range rows {
		addJob(s, queuedJob(row))
	}
	// One user's jobs would pass for the whole queue.
	if err == nil && c.hidesQueue(ctx) {
		s.Queues, s.HidesJobs = nil, true
	}
	return s, nil
}

func addJob(s scheduler.Snapshot, j job.Job) {
	// A job may wait in several partitions.
	for partition := range strings.SplitSeq(j.Queue, ",") {
		q := s.Queues[partition]
		if j.State == job.Pending {
			q.Waiting++
		} else {
			q.Running++
		}
		s.Queues[partition] = q
	}
	for _, name := range j.Nodes {
		if n, ok := s.Nodes[name]; ok {
			n.CoresDue += scheduler.CoresDue(j)
			s.Nodes[name] = n
		}
	}
}

// stateSigns are the marks that sinfo puts after a state.
var stateSigns = strings.NewReplacer("*", ",not_responding", "~", ",powered_off", "#", ",powering_up", "%", ",powering_down",
	"!", ",power_down_pending", "$", ",maintenance", "@", ",reboot_pending", "^", ",rebooting", "-", ",planned", "+", ",completing")

func nodeStatus(row record) scheduler.Node {
	n := scheduler.Node{Cores: number(row["CPUs"]), State: stateSigns.Replace(row["StateLong"])}
	allocated, _, _ := strings.Cut(row["CPUsState"], "/")
	n.CoresAllocated = count(allocated)
	// Slurm's default of 1 MiB means that memory is not scheduled.
	if mem := size(row["Memory"], job.MiB); mem > job.MiB {
		n.Mem = mem
		// Where memory is not a consumable resource, jobs are given none.
		if given := count(row["AllocMem"]); given.Value > 0 || given.Known && n.CoresAllocated.Value == 0 {
			n.MemAllocated = job.Some(job.Bytes(given.Value) * job.MiB)
		}
	}
	// Slurm keeps the last figures of a node that has gone silent.
	if strings.ContainsAny(row["StateLong"], "*~#%^") {
		return n
	}
	if load, err := strconv.ParseFloat(row["CPUsLoad"], 64); err == nil && load >= 0 && load < 1e6 {
		n.Load = job.Some(load)
	}
	if free := count(row["FreeMem"]); free.Known {
		n.MemUsed = max(n.Mem-job.Bytes(free.Value)*job.MiB, 0)
	}
	return n
}

// count is like number, for a field in which 0 is a real value.
func count(s string) job.Maybe[int] {
	n := number(s)
	return job.Maybe[int]{Value: n, Known: n > 0 || s == "0"}
}
