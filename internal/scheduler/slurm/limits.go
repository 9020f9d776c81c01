package slurm

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// Limits reads the partitions, their nodes, the QOSs and the accounts' caps.
func (c *Cluster) Limits(ctx context.Context) (site.Limits, error) {
	limits := site.Limits{Scheduler: directive.Slurm, Queues: map[string]site.Queue{}, QOS: map[string]site.QOS{}}
	partitions, err := c.show(ctx, "partition")
	if unlessPrivate(err) != nil {
		return limits, err
	}
	config, configErr := c.config(ctx)
	for _, fields := range partitions {
		if partition := fields["PartitionName"]; partition != "" {
			limits.Queues[partition] = queueLimits(fields, config)
		}
	}
	nodes, nodesErr := c.run(ctx, "sinfo", []string{"--all", "--noheader", "--exact", "--noconvert", "--format=%R|%c|%m|%G|%X|%Y|%Z|%D|"})
	rows, _ := records("sinfo", nodes.Stdout, "|", []string{"Partition", "Cores", "Memory", "Gres", "Sockets", "CoresPerSocket", "Threads", "Count"})
	for _, row := range rows {
		if q, ok := limits.Queues[row["Partition"]]; ok && number(row["Cores"]) > 0 {
			q.AddNode(node(row))
			limits.Queues[row["Partition"]] = q
		}
	}
	limits.ListGPUTypes()
	limits.SlurmVersion = config["SLURM_VERSION"]
	limits.Cluster = config["ClusterName"]
	limits.RoutesJobs = name(config["JobSubmitPlugins"]) != "" || name(config["CliFilterPlugins"]) != ""
	enforced := strings.Contains(config["AccountingStorageEnforce"], "limits")
	c.addQOS(ctx, limits.QOS, enforced)
	if enforced {
		c.addAssociations(ctx, config["ClusterName"], &limits)
	}
	return limits, errors.Join(unlessPrivate(nodesErr), configErr)
}

// show asks scontrol about things whose values no ordinary user writes.
func (c *Cluster) show(ctx context.Context, what ...string) ([]record, error) {
	out, err := c.run(ctx, "scontrol", append([]string{"--all", "--oneliner", "show"}, what...))
	return keyedLines(out.Stdout), err
}

// keyedLines reads a record of key=value words from each line.
func keyedLines(output string) (rows []record) {
	for line := range strings.Lines(output) {
		row := record{}
		for word := range strings.FieldsSeq(line) {
			if key, value, ok := strings.Cut(word, "="); ok {
				row[key] = value
			}
		}
		if len(row) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// config returns the first word of each setting.
func (c *Cluster) config(ctx context.Context) (record, error) {
	out, err := c.run(ctx, "scontrol", []string{"show", "config"})
	config := record{}
	for _, m := range configLine().FindAllStringSubmatch(out.Stdout, -1) {
		config[m[1]] = m[2]
	}
	return config, err
}

func queueLimits(partition, config record) site.Queue {
	q := site.Queue{
		Default: partition["Default"] == "YES", MaxTime: duration(partition["MaxTime"]).Value.Duration(),
		MaxNodes: number(partition["MaxNodes"]), NodeCount: number(partition["TotalNodes"]), QOS: name(partition["QoS"]),
		MaxCoresPerNode: number(partition["MaxCPUsPerNode"]), WholeNodes: givesWholeNodes(partition, config),
	}
	if fewest := number(partition["MinNodes"]); fewest > 1 {
		q.MinNodes = fewest
	}
	q.MaxMemPerCore, q.MaxMemPerNode = memorySetting("MaxMem", partition, config)
	q.DefaultMemPerCore, q.DefaultMemPerNode = memorySetting("DefMem", partition, config)
	return q
}

// memorySetting reads a setting that is either for each CPU or for each node. A partition's
// replaces the cluster's, of whichever kind; where it has none, it shows PerNode=UNLIMITED.
func memorySetting(prefix string, partition, config record) (perCore, perNode job.Bytes) {
	from := config
	if partition[prefix+"PerCPU"] != "" || number(partition[prefix+"PerNode"]) > 0 {
		from = partition
	}
	return size(from[prefix+"PerCPU"], job.MiB), size(from[prefix+"PerNode"], job.MiB)
}

// givesWholeNodes is false of ExclusiveUser, under which a user's other jobs take the spare cores.
func givesWholeNodes(partition, config record) bool {
	isLinear := strings.HasSuffix(config["SelectType"], "linear") && !strings.HasPrefix(partition["OverSubscribe"], "FORCE")
	return isLinear || partition["OverSubscribe"] == "EXCLUSIVE" || exclusivity(partition["Exclusive"]).takesWholeNodes()
}

var (
	configLine = text.Pattern(`(?m)^(\w+) += (\S+)`)
	gpuGres    = text.Pattern(`(?:^|,)gpu:(?:([^:,(]+):)?(?:no_consume:)?(\d+)`)
)

func node(row record) site.Node {
	n := site.Node{Cores: number(row["Cores"]), Mem: size(row["Memory"], job.MiB), Count: number(row["Count"])}
	// Slurm's default of 1 MiB means that memory is not scheduled.
	if n.Mem <= job.MiB {
		n.Mem = 0
	}
	// A site may set CPUs to the physical cores, and a Slurm CPU is then a whole core.
	threads := number(row["Threads"])
	if threads > 1 && n.Cores == number(row["Sockets"])*number(row["CoresPerSocket"])*threads {
		n.ThreadsPerCore = threads
	}
	for _, m := range gpuGres().FindAllStringSubmatch(row["Gres"], -1) {
		n.GPUs += number(m[2])
		if m[1] != "" && !slices.Contains(n.GPUTypes, m[1]) {
			n.GPUTypes = append(n.GPUTypes, m[1])
		}
	}
	return n
}

var qosFields = strings.Fields("Name Flags MaxWall MaxTRES GrpTRESRunMins UsageFactor MinTRES MaxTRESPerNode MaxTRESPerUser MaxTRESPerAccount GrpTRES")

// addQOS adds none where there is no accounting, or it is private.
func (c *Cluster) addQOS(ctx context.Context, all map[string]site.QOS, limitsEnforced bool) {
	for _, row := range c.listed(ctx, qosFields, "qos") {
		var qos site.QOS
		if limitsEnforced {
			qos = qosLimits(row)
		}
		flags := strings.Split(row["Flags"], ",")
		qos.LiftsLimits = slices.Contains(flags, "PartitionTimeLimit") || slices.Contains(flags, "PartitionMaxNodes")
		qos.LiftsMinNodes = slices.Contains(flags, "PartitionMinNodes")
		qos.OverridesQueue = slices.Contains(flags, "OverPartQOS")
		qos.UsageFactorSafe = slices.Contains(flags, "UsageFactorSafe")
		if factor, err := strconv.ParseFloat(row["UsageFactor"], 64); err == nil && factor != 1 && factor >= 0 && factor < 1e9 {
			qos.UsageFactor = &factor
		}
		all[row["Name"]] = qos
	}
}

func qosLimits(row record) site.QOS {
	least, most, perNode := tres(row["MinTRES"]), tres(row["MaxTRES"]), tres(row["MaxTRESPerNode"])
	return site.QOS{
		MaxTime: duration(row["MaxWall"]).Value.Duration(), RunningCoreHours: runningCoreHours(row),
		MinNodes: amount(least.get("node")), MaxNodes: amount(most.get("node")),
		MinCores: amount(least.get("cpu")), MaxCores: amount(most.get("cpu")),
		MinMem: size(least.get("mem"), job.MiB), MaxMem: size(most.get("mem"), job.MiB),
		MinGPUs: amount(least.get("gres/gpu")), MaxGPUs: amount(most.get("gres/gpu")),
		MaxCoresPerNode: amount(perNode.get("cpu")), MaxMemPerNode: size(perNode.get("mem"), job.MiB),
		PerUser: amountsOf(row["MaxTRESPerUser"]), PerAccount: amountsOf(row["MaxTRESPerAccount"]), Together: amountsOf(row["GrpTRES"]),
	}
}

// listed returns what sacctmgr shows, which is nothing if it fails.
func (c *Cluster) listed(ctx context.Context, fields []string, what ...string) []record {
	rows, _ := c.listedOrError(ctx, fields, what...)
	return rows
}

// NoSuchJob also asks accounting, since a job that ended a while ago is a
// dependency that has been met.
func (c *Cluster) NoSuchJob(ctx context.Context, id string) bool {
	if checkIDs(id) != nil {
		return false
	}
	if rows, problems, err := c.queue(ctx, []string{"JobID"}, "--states=all", "--jobs="+id); err != nil || len(rows)+len(problems) > 0 {
		return false
	}
	// Each question to slurmdbd takes a good part of a submission's time.
	showsEveryJob := make(chan bool, 1)
	go func() { showsEveryJob <- c.showsEveryJob(ctx) }()
	past, problems, err := c.accounting(ctx, "--allusers", "--allocations", "--jobs="+id)
	return <-showsEveryJob && err == nil && len(past)+len(problems) == 0
}
