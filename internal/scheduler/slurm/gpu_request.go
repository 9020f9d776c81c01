package slurm

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// gpuKinds are the GRES that stand for a GPU, or for a part of one.
var gpuKinds = []string{"gpu", "shard", "mps"}

// gresEntry matches gpu:2, gres:gpu:a100:2 and gres/gpu=2, as the options and the releases write them.
var gresEntry = text.Pattern(`^(?:gres[:/])?(gpu|shard|mps)(?::[^:=]*?)??(?:[:=](\d+)[kKmM]?)?$`)

// gresIn counts the GPUs in a list of GRES, and says whether it has shards or MPS.
func gresIn(list string) (gpus int, hasShare bool) {
	if list == "" || list == "N/A" {
		return 0, false
	}
	for entry := range strings.SplitSeq(list, ",") {
		m := gresEntry().FindStringSubmatch(entry)
		if m == nil {
			continue
		}
		n := min(number(cmp.Or(m[2], "1")), maxGPUs)
		if m[1] == "gpu" {
			gpus += n
		} else if n > 0 {
			hasShare = true
		}
	}
	return min(gpus, maxGPUs), hasShare
}

const maxGPUs = 1 << 20

// gresRequest is a job's lists of GRES, each for its own unit.
type gresRequest struct {
	perJob, perNode, perSocket, perTask string
	nodes, socketsPerNode, tasks        int
}

// addTo gives a job the GPUs that it asked for, unless accounting has counted them.
// Shards and MPS are part of one GPU on each node.
func (r gresRequest) addTo(j job.Job) job.Job {
	if j.GPUs > 0 {
		return j
	}
	nodes := max(cmp.Or(len(j.Nodes), r.nodes), 1)
	lists := []string{r.perJob, r.perNode, r.perSocket, r.perTask}
	units := []int{1, nodes, nodes * max(r.socketsPerNode, 1), cmp.Or(r.tasks, nodes)}
	isShared := false
	for i, list := range lists {
		gpus, hasShare := gresIn(list)
		j.GPUs = max(j.GPUs, min(gpus*min(units[i], maxGPUs), maxGPUs))
		isShared = isShared || hasShare
	}
	if j.GPUs == 0 && isShared {
		j.GPUs = nodes
		j.SharesGPUs = true
	}
	return j
}

// withTrackedShares reads the shards and MPS in a job's TRES.
func withTrackedShares(j job.Job, resources tres) job.Job {
	if !strings.Contains(string(resources), "gres/") {
		return j
	}
	return gresRequest{perJob: string(resources)}.addTo(j)
}

// queuedGPURequest reads a row of squeue.
func queuedGPURequest(row record) gresRequest {
	return gresRequest{
		perJob: row["tres-per-job"], perNode: row["tres-per-node"], perSocket: row["tres-per-socket"], perTask: row["tres-per-task"],
		nodes: number(tres(row["tres-alloc"]).get("node")), socketsPerNode: number(row["Sockets"]), tasks: number(row["NumTasks"]),
	}
}

// submittedGPURequest reads a job's command line, as accounting has it, over its script.
func submittedGPURequest(submitLine, script string) gresRequest {
	s := directive.Read(directive.Input{Dialect: directive.Slurm, Args: submitArgs(submitLine), Lines: strings.Split(script, "\n")})
	gpus := func(option string) (list string) {
		for entry := range strings.SplitSeq(s.Options[option].Value, ",") {
			if entry != "" {
				list += "gpu:" + entry + ","
			}
		}
		return list
	}
	return gresRequest{
		perJob: gpus("gpus"), perNode: gpus("gpus-per-node") + s.Options["gres"].Value,
		perSocket: gpus("gpus-per-socket"), perTask: gpus("gpus-per-task") + s.Options["tres-per-task"].Value,
		socketsPerNode: number(s.Options["sockets-per-node"].Value), tasks: s.Request.Tasks,
	}
}

// submitArgs ends at --wrap: accounting drops the quotes, so the wrapped program's options would look like sbatch's.
func submitArgs(submitLine string) []string {
	words := strings.Fields(submitLine)
	if wrap := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "--wr") }); wrap >= 0 {
		words = words[:wrap]
	}
	return words[min(len(words), 1):]
}
