package pending

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/testutil/property"
)

// A sample is the scheduler's words, the cause with ! if it is stuck, and words of the explanation.
const slurmSamples = `None | starting | not looked
Cleaning | starting | clearing up
Priority | priority | higher priority
Resources | resources | next in line
Constraints | resources | features
Dependency | dependency | other jobs
DependencyNeverSatisfied | dependency! | never starts
BeginTime | begin_time | --begin
JobHeldUser | held! | on hold
JobHeldAdmin | held! | only an admin
JobHoldMaxRequeue | held! | requeued so often
launch failed requeued held | held! | failed to start
user env retrieval failed requeued held | held! | failed to start
job requeued in held state | held! | put back
JobArrayTaskLimit | array_limit | --array
ReqNodeNotAvail, Reserved for maintenance | maintenance | maintenance
ReqNodeNotAvail, May be reserved for other job | nodes_unavailable | reserved for others
ReqNodeNotAvail, UnavailableNodes:n[1-2] | nodes_unavailable | down
Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions | nodes_unavailable | drained
Reservation | reservation | not begun
ReservationDeleted | impossible! | gone
PartitionDown | queue_closed | no jobs
PartitionTimeLimit | job_limit! | more time
PartitionNodeLimit | job_limit | nodes
PartitionConfig | job_limit! | partition
BadConstraints | impossible! | features
Licenses | licenses | licences
InvalidAccount | impossible! | account
QOSNotAllowed | impossible! | QOS
DeadLine | impossible! | --deadline
QOSUsageThreshold | usage_threshold | allocation
AssocGrpCPURunMinutesLimit | running_time_cap | cap
QOSResourceLimit | shared_limit | does not say
AssocGrpCpuLimit | shared_limit | account has a limit on cores
AssocMaxJobsLimit | shared_limit | running jobs
AssocGrpGRESRunMinutes | shared_limit | GPUs or other special resources multiplied by time
QOSMaxJobsPerUserLimit | shared_limit | together with your running jobs
MaxCpuRunMinsPerAccount | shared_limit | your account's running jobs
AssocGrpCPUMinutesLimit | allocation_spent | budget of cores multiplied by time
QOSGrpWallLimit | allocation_spent | run time
AssocMaxWallDurationPerJobLimit | job_limit! | run time for one job
QOSMaxMemoryPerNode | job_limit! | memory for one node
QOSMinGRES | job_limit! | minimum
QOSMinCpuNotSatisfied | job_limit! | cores
MaxPoweredUpNodes | unknown |`

const pbsSamples = `queued | starting | no reason
held for its dependency afterok:6.srv | dependency | other jobs
job held, too many failed attempts to run | held! | so often
Job held by root on Tue Mar  3 09:00:00 2026 | held! | admin
Not Running: Insufficient amount of resource: ncpus (R: 8 A: 4 T: 64) | resources | too little ncpus
Not Running: Insufficient amount of server resource: matlab (R: 1 A: 0 T: 2) | shared_limit | server has only so much matlab
Can Never Run: Insufficient amount of resource: mem (R: 2tb A: 1tb T: 1tb) | impossible! | more mem
Can Never Run: Job has zero shares for fairshare | impossible! | never
Not Running: Not enough total nodes available | impossible! | does not have
Not Running: Not enough free nodes available | resources | Too few
Not Running: Not enough of the right type of nodes are available | resources | Too few
Not Running: Job would conflict with reservation or top job | priority | shorter walltime
Not Running: Draining system to allow starving job to run | priority | higher priority
Not Running: Strict fifo order | priority | in turn
Not Running: Job would cross dedicated time boundary | maintenance | dedicated
Not Running: Job will cross into non-primetime | queue_closed | certain hours
Not Running: Queue not started. | queue_closed | no jobs
Not Running: Node is in an ineligible state: offline | nodes_unavailable | offline
Not Running: would exceed user bob's limit on resource ngpus in queue gpu | shared_limit | ngpus for each user
Not Running: Server per-project limit reached on resource ncpus | shared_limit | ncpus for each project
Not Running: would exceed overall limit on resource mem in complex | shared_limit | mem for all jobs
Not Running: User has reached queue workq running job limit. | shared_limit | You have
Not Running: Server job limit reached for group bio | shared_limit | Your group
Not Running: Queue workq job limit has been reached. | shared_limit | As many jobs
Not Running: Number of concurrent running subjobs limit reached | array_limit | -J
Not Running: Job has zero shares for fairshare | allocation_spent! | no share
Not Running: Node has no PBS license | licenses | licence
Job Array Began at Tue Mar 03 at 09:00 | resources | Some tasks
Not Running: the moon is full | unknown |`

func adviceOn(dialect directive.Dialect, words string) Advice {
	w := waiting(words, 1, hour)
	w.Dialect = dialect
	return advise(w)
}

func TestReasons(t *testing.T) {
	for dialect, samples := range map[directive.Dialect]string{directive.Slurm: slurmSamples, directive.PBS: pbsSamples} {
		untried := slices.Clone(map[directive.Dialect][]reason{directive.Slurm: slurmReasons, directive.PBS: pbsComments}[dialect])
		for line := range strings.Lines(samples) {
			parts := strings.Split(line, "|")
			words, a := strings.TrimSpace(parts[0]), adviceOn(dialect, strings.TrimSpace(parts[0]))
			assert.Equal(t, strings.TrimSpace(parts[1]), string(a.Cause)+map[bool]string{true: "!"}[a.Stuck], words)
			assert.Contains(t, said(a), strings.TrimSpace(parts[2]), words)
			assert.Equal(t, a.Cause == unknown, len(a.Explanation) == 0, words)
			untried = slices.DeleteFunc(untried, func(r reason) bool { return regexp.MustCompile(r.pattern).MatchString(words) })
		}
		assert.Empty(t, untried, "each entry needs a sample")
	}
}

func TestPBSStateBeatsAnOldComment(t *testing.T) {
	w := waiting("Not Running: Not enough free nodes available", 1, hour)
	w.Dialect, w.Hold = directive.PBS, scheduler.HeldByOwner
	assert.Equal(t, []string{"qrls 7"}, commands(advise(w)))
	w.Hold = scheduler.HeldByAdmin
	assert.Contains(t, said(advise(w)), "only an admin")
	assert.Empty(t, commands(advise(w)))
	w.Hold, w.NotBefore = "", in(hour)
	assert.Contains(t, said(advise(w)), "That time is Tue 3 Mar 10:00 (in 1 h).")
}

// commandsHoldNoWordsOf checks that a comment, which a hook may fill with a
// user's text, never reaches a command.
func commandsHoldNoWordsOf(t require.TestingT, words string) {
	const mark = "$(mark)"
	for _, dialect := range []directive.Dialect{directive.Slurm, directive.PBS} {
		a := adviceOn(dialect, words+mark)
		require.NotEmpty(t, a.Cause)
		require.NotContains(t, strings.Join(commands(a), " "), mark)
	}
}

func TestAnyReasonIsSafe(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split(slurmSamples+pbsSamples, " | "))
	property.Check(t, func(t *rapid.T) { commandsHoldNoWordsOf(t, pieces.Draw(t, "known")+rapid.String().Draw(t, "more")) })
}

func FuzzReason(f *testing.F) {
	f.Add("ReqNodeNotAvail, UnavailableNodes:n1")
	f.Add("Not Running: Insufficient amount of resource: ncpus")
	f.Fuzz(func(t *testing.T, words string) { commandsHoldNoWordsOf(t, words) })
}
