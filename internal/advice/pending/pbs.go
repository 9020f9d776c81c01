package pending

var (
	pbsOwnHold       = reason{cause: held, stuck: true, meaning: "It is on hold, as after qsub -h or qhold.", remedy: "Release it.", command: "qrls {id}"}
	pbsAdminHold     = reason{cause: held, stuck: true, meaning: "It is on a hold that only an admin can release.", remedy: askAdmins}
	pbsExecutionTime = reason{
		cause:   beginTime,
		meaning: "It may not start before a set time: one given with qsub -a, or a pause after its files could not be staged in.",
	}
)

// pbsComments are those of OpenPBS, and of Torque's own scheduler.
var pbsComments = []reason{
	{pattern: `^held for its dependency`, cause: dependency, meaning: "It was told to wait for other jobs, and starts its turn when they are done."},
	{
		pattern: `too many failed attempts to run`, cause: held, stuck: true,
		meaning: "It failed to start so often that the server has put it on hold. A missing home folder or a faulty node can cause that.",
		remedy:  askAdmins,
	},
	{
		pattern: `^[Jj]ob held|^held$`, cause: held, stuck: true,
		meaning: pbsAdminHold.meaning,
		remedy:  askAdmins,
	},
	{
		pattern: `^Can Never Run: Insufficient amount of (?:\w+ )?resource:? (\w+)`, cause: impossible, stuck: true,
		meaning: "It asks for more $1 than the nodes or the queue can ever give, so it never starts as it is.",
		remedy:  submitLess,
	},
	{
		pattern: `^Can Never Run`, cause: impossible, stuck: true,
		meaning: "The scheduler has found that the cluster, as it is set up, can never run it.",
		remedy:  submitLess,
	},
	{
		pattern: `Insufficient amount of (queue|server) resource:? (\w+)`, cause: sharedLimit,
		meaning: "The $1 has only so much $2 for all its jobs, and running jobs hold too much of it. " + startsByItself,
	},
	{
		pattern: `Insufficient amount of resource:? (\w+)`, cause: resources,
		meaning: "The nodes that it may use have too little $1 free. It waits for running jobs to end.",
	},
	{
		pattern: `Not enough (free nodes|of the right type of nodes)|No available resources on nodes|too few free resources|nodes are too loaded`, cause: resources,
		meaning: "Too few of the nodes that it may use are free. It waits for running jobs to end.",
	},
	{
		pattern: `Not enough total nodes|fit in the largest placement set|Specified .* does not exist`, cause: impossible, stuck: true,
		meaning: "The cluster does not have the nodes that it asks for.",
		remedy:  submitLess,
	},
	{
		pattern: `(conflict|interfere) with .*(top job|reservation)|Draining system to allow`, cause: priority,
		meaning: "Cores are free, but it would not end before they are due to a reservation or to a job of higher priority. A shorter walltime may fit in.",
	},
	{pattern: `[Ss]trict (sorted|fifo) order`, cause: priority, noBackfill: true, meaning: "Jobs start strictly in turn here, and one ahead of it is still waiting."},
	{
		pattern: `[Dd]edicated time`, cause: maintenance, noBackfill: true,
		meaning: "The cluster is set aside for dedicated time, usually maintenance, now or before this job would end. " +
			"It waits until that is over, unless a shorter walltime ends first.",
	},
	{pattern: `(run in|cross into) (non-?)?prime ?time`, cause: queueClosed, meaning: "Its queue runs jobs only in certain hours, and it must fit within them."},
	{
		pattern: `Queue not (started|an execution queue)|Queue is configured to be ignored`, cause: queueClosed,
		meaning: "Its queue starts no jobs at present. It waits until the admins start the queue, or move the job.",
	},
	{
		pattern: `Node is in an ineligible state`, cause: nodesUnavailable,
		meaning: "A node that it needs is down, offline or taken.",
		remedy:  "This lists the nodes that are out.", command: "pbsnodes -l",
	},
	{
		pattern: `(?i)(user|group|project)\b.* limit (?:reached )?on resource (\w+)`, cause: sharedLimit,
		meaning: "There is a limit on $2 for each $1, which this job would exceed together with those that run. " +
			"It starts when enough of them end, unless it exceeds the limit alone.",
	},
	{
		pattern: `overall limit on resource (\w+)`, cause: sharedLimit,
		meaning: "There is a limit on $1 for all jobs together, and running jobs hold too much of it. " + startsByItself,
	},
	{
		pattern: `User has reached|limit reached for user|reached user run limit`, cause: sharedLimit,
		meaning: "You have as many jobs running as one user may. " + startsByItself,
	},
	{
		pattern: `(Group|Project) has reached|limit reached for (group|project)|reached group run limit`, cause: sharedLimit,
		meaning: "Your group or project has as many jobs running as it may. " + startsByItself,
	},
	{
		pattern: `job limit has been reached|reached job run limit`, cause: sharedLimit,
		meaning: "As many jobs are running as the queue, the server or a node allows. " + startsByItself,
	},
	{pattern: `(?i)running subjobs`, cause: arrayLimit, meaning: "As many tasks of its array are running as the number after % in -J allows. The next starts when one ends."},
	{
		pattern: `zero shares`, cause: allocationSpent, stuck: true,
		meaning: "Its owner or project has no share of the cluster.",
		remedy:  askAdmins,
	},
	{pattern: `(?i)licen[sc]e`, cause: licenses, meaning: "A licence that it needs is not available at present."},
	{pattern: `^Job Array Began`, cause: resources, meaning: "Some tasks of the array have started, and the others wait their turn."},
	{
		pattern: `^queued$`, cause: starting,
		meaning: "The scheduler has given no reason. It may not have looked at the job yet; under Maui or Moab, checkjob has the reason.",
	},
}
