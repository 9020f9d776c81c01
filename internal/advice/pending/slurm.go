package pending

import (
	"cmp"
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

var slurmReasons = []reason{
	{pattern: `^(None)?$`, cause: starting, meaning: "The scheduler has not looked at it yet. Ask again in a minute."},
	{
		pattern: `^(Prolog|Cleaning|SchedDefer|BurstBufferStageIn)$`, cause: starting,
		meaning: "The cluster is preparing for it, or clearing up after its last run. It needs nothing from you.",
	},
	{
		pattern: `^Priority$`, cause: priority,
		meaning: "Jobs of higher priority are waiting for the same nodes. Priority usually grows as a job waits, so cancelling it and submitting it again does not help.",
	},
	{pattern: `^Resources$`, cause: resources, meaning: "It is next in line, and waits for running jobs to free the cores, memory or GPUs that it asks for."},
	{pattern: `^Dependency$`, cause: dependency, meaning: "It was told to wait for other jobs, and starts its turn when they are done."},
	{
		pattern: `^DependencyNeverSatisfied$`, cause: dependency, stuck: true,
		meaning: "A job that it depends on did not end in the way that it waits for, so it never starts.",
		remedy:  "Cancel it, fix the earlier job and submit both again. Or, if it can do without that job's results, drop all its dependencies.",
		command: "scontrol update JobId={id} Dependency=",
	},
	{pattern: `^BeginTime$`, cause: beginTime, meaning: "It may not start before a set time: one given with --begin, or the short pause after a requeue."},
	{
		pattern: `^JobHeldUser$`, cause: held, stuck: true,
		meaning: "It is on hold, as after sbatch --hold or scontrol hold.",
		remedy:  "Release it.", command: "scontrol release {id}",
	},
	{
		pattern: `^JobHeldAdmin$`, cause: held, stuck: true,
		meaning: "An admin has put it on hold, and only an admin can release it.",
		remedy:  askAdmins,
	},
	{
		pattern: `^JobHoldMaxRequeue$`, cause: held, stuck: true,
		meaning: "It was requeued so often that the scheduler has put it on hold.",
		remedy:  "Look in its output for why its runs failed, then release it.", command: "scontrol release {id}",
	},
	{
		pattern: `^(launch.failed|user.env.retrieval.failed).requeued.held`, cause: held, stuck: true,
		meaning: "A node failed to start it, so it was put back and held. That is usually the fault of the node, not of the script.",
		remedy:  "Release it, and tell the admins if this happens again.", command: "scontrol release {id}",
	},
	{
		pattern: `^job.requeued.in.(held|special.exit).state`, cause: held, stuck: true,
		meaning: "It ran, and was then put back and held: by a person, by its exit status, or for the moment that a restart takes.",
		remedy:  "If it stays so, release it. It then runs from the top.", command: "scontrol release {id}",
	},
	{
		pattern: `^JobArrayTaskLimit$`, cause: arrayLimit,
		meaning: "As many tasks of its array are running as the number after % in --array allows. The next starts when one ends.",
	},
	{pattern: `^ReqNodeNotAvail.*[Mm]aintenance`, cause: maintenance, meaning: "It would not end before a maintenance of its nodes begins, so it waits until that is over."},
	{pattern: `^ReqNodeNotAvail.*[Rr]eserved`, cause: nodesUnavailable, meaning: "Nodes that it needs are reserved for others during the time that it asks for."},
	{
		pattern: `^(ReqNodeNotAvail|NodeDown$|Nodes.required.for.job.are.DOWN)`, cause: nodesUnavailable,
		meaning: "Nodes that it needs are down, drained, reserved, or promised to a queue that ranks higher.",
		remedy:  "If it names nodes or features that it can do without, submit it again without them. This lists the nodes that are out, and why.",
		command: "sinfo -R",
	},
	{
		pattern: `^Reservation$`, cause: reservation,
		meaning: "Its reservation has not begun, or has no room for it at present.",
		remedy:  "See when the reservation begins and ends.", command: "scontrol show reservation",
	},
	{
		pattern: `^Reservation(Deleted|Invalid)$`, cause: impossible, stuck: true,
		meaning: "The reservation that it names is gone, or cannot be used.",
		remedy:  "Submit it again without that reservation, and cancel this job.",
	},
	{pattern: `^Partition(Down|Inactive)$`, cause: queueClosed, meaning: "Its partition starts no jobs at present. It keeps its place until the admins open that again."},
	{
		pattern: `^PartitionTimeLimit$`, cause: jobLimit, stuck: true,
		meaning: "It asks for more time than its partition allows, so it never starts as it is.",
		remedy:  submitLess,
	},
	{
		pattern: `^PartitionNodeLimit$`, cause: jobLimit,
		meaning: "It asks for more or fewer nodes than its partition allows, or for more than are up.",
		remedy:  submitLess,
	},
	{
		pattern: `^(PartitionConfig|MaxMemPerLimit)$`, cause: jobLimit, stuck: true,
		meaning: "It asks for more than its partition has or allows, so it never starts as it is.",
		remedy:  submitLess,
	},
	{
		pattern: `^BadConstraints$`, cause: impossible, stuck: true,
		meaning: "No set of nodes has the features, cores and memory that it asks for together.",
		remedy:  "Compare its request with what the nodes have, and submit it again.", command: "sinfo -e -o '%P %D %c %m %f %G'",
	},
	{pattern: `^Constraints$`, cause: resources, meaning: "No free nodes have the features that it asks for."},
	{
		pattern: `^Licenses$`, cause: licenses,
		meaning: "The software licences that it asks for are all in use. It starts when some come back.",
		remedy:  "See how many there are.", command: "scontrol show licenses",
	},
	{
		pattern: `^(InvalidAccount|AccountNotAllowed)$`, cause: impossible, stuck: true,
		meaning: "Its account is not valid, or may not use this partition.",
		remedy:  "Submit it again with another account or partition. This lists your accounts.", command: "sshare -U",
	},
	{
		pattern: `^(InvalidQOS|QOSNotAllowed)$`, cause: impossible, stuck: true,
		meaning: "Its QOS is not valid, or may not be used in this partition.",
		remedy:  "Submit it again with another QOS or partition, and cancel this job.",
	},
	{
		pattern: `^DeadLine$`, cause: impossible, stuck: true,
		meaning: "It can no longer end by the time given with --deadline.",
	},
	{pattern: `^QOSUsageThreshold$`, cause: usageThreshold, meaning: "Its project has used more than its share of the cluster, or its allocation has ended."},
	{
		pattern: `^(Assoc|QOS)GrpCPURunMinutesLimit$`, cause: runningTimeCap,
		meaning: "A running-time cap holds it back. Each running job holds its cores times the time left to its limit, " +
			"and the jobs that share a cap may hold only so much together.",
	},
	{
		pattern: `^(Association|QOS)(Job|Resource|Time)Limit$|^AccountingPolicy$`, cause: sharedLimit,
		meaning: "Its account or QOS has reached a limit. The scheduler does not say which.",
	},
}

// limitName splits a reason such as QOSMaxCpuPerUserLimit into whose limit it
// is, its kind, the resource, whether that is multiplied by time, and its scope.
var limitName = text.Pattern(`^(Assoc|QOS|)(Grp|Max|Min)([A-Za-z]+?)(RunMinutes|RunMins|Minutes|)(?:Per(Job|Node|User|Account))?(?:Limit|NotSatisfied)?$`)

var limitedResources = map[string]string{
	"cpu": "cores", "mem": "memory", "memory": "memory", "node": "nodes", "gres": "GPUs or other special resources",
	"jobs": "running jobs", "submitjob": "submitted jobs", "submitjobs": "submitted jobs", "wall": "run time", "wallduration": "run time",
	"billing": "billing units", "license": "licences", "energy": "energy", "bb": "burst buffer space", "unknown": "a resource of the site's own",
}

// slurmLimit explains the 150 or so limits of accounts and QOSs, or returns the zero reason.
func slurmLimit(name string) reason {
	m := limitName().FindStringSubmatch(name)
	if m == nil || limitedResources[strings.ToLower(m[3])] == "" {
		return reason{}
	}
	kind := m[2]
	what := limitedResources[strings.ToLower(m[3])]
	timed := m[4]
	scope := m[5]
	owner, listing := "QOS", "sacctmgr -p show qos"
	if m[1] == "Assoc" {
		owner, listing = "account", `sacctmgr -p show assoc user="$USER"`
	}
	if timed != "" {
		what += " multiplied by time"
	}
	r := reason{remedy: "See the limits.", command: listing}
	switch {
	case kind == "Min":
		r.cause = jobLimit
		r.stuck = true
		r.remedy = "See the limits, and submit it again with more, or to another queue or QOS."
		r.meaning = fmt.Sprintf("It asks for less than the minimum that its QOS sets on %s, so it never starts as it is.", what)
	case scope == "Job" || scope == "Node":
		r.cause = jobLimit
		r.stuck = true
		r.remedy = "See the limits, and submit it again within them, or with another " + owner + "."
		r.meaning = fmt.Sprintf("It exceeds its %s's limit on %s for one %s, so it never starts as it is.", owner, what, strings.ToLower(scope))
	case kind == "Grp" && (timed == "Minutes" || m[3] == "Wall"):
		r.cause = allocationSpent
		r.remedy = "Ask the project's leader or the admins for more. A smaller or shorter job may still fit."
		r.command = ""
		r.meaning = fmt.Sprintf("Its %s has too little left of its budget of %s. It waits until that is raised or renewed, or old use has faded.", owner, what)
	default:
		whose := cmp.Or(map[string]string{"User": "your running jobs", "Account": "your account's running jobs"}[scope], "the jobs that run under it")
		r.cause = sharedLimit
		r.meaning = fmt.Sprintf("Its %s has a limit on %s, which this job would exceed together with %s. "+
			"It starts when enough of those end, unless it exceeds the limit alone.", owner, what, whose)
	}
	return r
}
