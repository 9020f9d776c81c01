package slurm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/text"
)

var hostFields = slices.Concat(snapshotNodeFields, strings.Fields("Threads features_act Gres GresUsed"))

// hostsFor returns the nodes that suit a job, or none if it asks for something
// whose supply we cannot count.
func (c *Cluster) hostsFor(ctx context.Context, own record, ahead []record) []scheduler.Host {
	suits, ok := suitability(own)
	if !ok {
		return nil
	}
	// Slurm 22.05 has no long name for this field.
	excluded, excludedErr := c.run(ctx, "squeue", []string{"--noheader", "--all", "--jobs=" + own["JobArrayID"], "--format=%x"})
	out, err := c.run(ctx, "sinfo", []string{"--all", "--Node", "--noheader", "--noconvert", "--Format=" + strings.Join(hostFields, ":|,") + ":|"})
	if err != nil || excludedErr != nil {
		return nil
	}
	list, _, _ := strings.Cut(excluded.Stdout, "\n")
	unwanted := nodeNames(strings.TrimSpace(list))
	due := dueTimes(ahead)
	rows, _ := records("sinfo", out.Stdout, "|", hostFields)
	var hosts []scheduler.Host
	for _, row := range rows {
		if number(row["CPUs"]) > 0 && suits(row) && !slices.Contains(unwanted, row["NodeList"]) {
			hosts = append(hosts, hostOf(row, due[row["NodeList"]]))
		}
	}
	return hosts
}

// dueTimes counts whole nodes, as the backfill scheduler does.
func dueTimes(ahead []record) map[string]time.Time {
	due := map[string]time.Time{}
	for _, row := range ahead {
		start := parseTime(row["StartTime"])
		for _, node := range nodeNames(row["SchedNodes"]) {
			if earlier, seen := due[node]; !start.IsZero() && (!seen || start.Before(earlier)) {
				due[node] = start
			}
		}
	}
	return due
}

// takesJobs matches the states of a node that is up. A dash marks one that is
// planned for a waiting job.
var takesJobs = text.Pattern(`^(idle|mixed|planned|reserved)-?$`)

func hostOf(row record, due time.Time) scheduler.Host {
	n := nodeStatus(row)
	h := scheduler.Host{Name: row["NodeList"], Cores: n.Cores, Threads: number(row["Threads"]), Due: due}
	if takesJobs().MatchString(row["StateLong"]) && n.CoresAllocated.Known {
		h.FreeCores = max(n.Cores-n.CoresAllocated.Value, 0)
		h.FreeGPUs = max(node(record{"Gres": row["Gres"]}).GPUs-node(record{"Gres": row["GresUsed"]}).GPUs, 0)
	}
	if n.MemAllocated.Known {
		h.FreeMem = job.Some(max(n.Mem-n.MemAllocated.Value, 0))
	}
	return h
}

var (
	// plainFeatures are all needed, or else any one of them.
	plainFeatures = text.Pattern(`^[\w.-]*((?:[&,][\w.-]+)*|(?:\|[\w.-]+)*)$`)
	gpuRequest    = text.Pattern(`^(?:gres[:/])?gpu(?::([A-Za-z][^:=,]*))?(?:[:=]\d+)?$`)
	cpuRequest    = text.Pattern(`^cpu[:=]\d+$`)
)

// suitability returns a test of whether a job may use a node of sinfo's.
func suitability(own record) (suits func(host record) bool, ok bool) {
	j := queuedJob(own)
	feature := name(own["Feature"])
	required := nodeNames(own["ReqNodes"])
	gpuType := ""
	for _, field := range []string{"tres-per-node", "tres-per-job", "tres-per-task", "tres-per-socket"} {
		if asked := name(own[field]); asked != "" && !cpuRequest().MatchString(asked) {
			m := gpuRequest().FindStringSubmatch(asked)
			if m == nil || j.GPUs == 0 {
				return nil, false
			}
			gpuType = cmp.Or(m[1], gpuType)
		}
	}
	needsUncounted := name(own["Licenses"]) != "" || name(own["cpus-per-tres"]) != ""
	hasSpecialLayout := number(own["HetJobID"]) > 0 || own["Contiguous"] == "1"
	namesSomeNodes := len(required) > 0 && len(required) != shape(own).Nodes
	if needsUncounted || hasSpecialLayout || namesSomeNodes || !plainFeatures().MatchString(feature) {
		return nil, false
	}
	return func(host record) bool {
		n := node(record{"Gres": host["Gres"]})
		isAllowed := host["PartitionName"] == firstQueue(j) && (len(required) == 0 || slices.Contains(required, host["NodeList"]))
		hasGPUs := (j.GPUs == 0 || n.GPUs > 0) && (gpuType == "" || slices.Equal(n.GPUTypes, []string{gpuType}))
		return isAllowed && hasGPUs && hasFeatures(host["features_act"], feature)
	}, true
}

func hasFeatures(list, wanted string) bool {
	has := func(feature string) bool { return slices.Contains(strings.Split(list, ","), feature) }
	if strings.Contains(wanted, "|") {
		return slices.ContainsFunc(strings.Split(wanted, "|"), has)
	}
	all := strings.FieldsFunc(wanted, func(r rune) bool { return r == '&' || r == ',' })
	return !slices.ContainsFunc(all, func(feature string) bool { return !has(feature) })
}
