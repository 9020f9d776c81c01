package pbs

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/testutil/property"
)

// reserve adds a reservation as pbs_rstat -f prints it.
func (w *watched) reserve(queue, node string, from, to time.Duration) {
	w.more["qstat -Q"] += "\nQueue: " + queue + "\n"
	w.more["pbs_rstat"] += fmt.Sprintf("Resv ID: %s.n1\nReserve_Name = NULL\nreserve_start = %s\nreserve_end = %s\nqueue = %[1]s\nresv_nodes = (%[4]s:ncpus=64)\n\n",
		queue, w.now.Add(from).Format(time.ANSIC), w.now.Add(to).Format(time.ANSIC), node)
}

func (w *watched) dedicate(from, to time.Duration) {
	const layout = "01/02/2006 15:04"
	folder := filepath.Join(os.Getenv("PBS_HOME"), "sched_priv")
	lines := "# FORMAT: FROM TO\n4/15/1998 16:00 4/15/1998 16:40\n" + w.now.Add(from).Local().Format(layout) + " " + w.now.Add(to).Local().Format(layout) + "\n"
	require.NoError(w.t, os.MkdirAll(folder, 0o700))
	require.NoError(w.t, os.WriteFile(filepath.Join(folder, "dedicated_time"), []byte(lines), 0o600))
}

type preparation func(*watched, *fakeJob)

func with(name, value string) preparation {
	return func(_ *watched, j *fakeJob) { j.more = append(j.more, attribute{name, value}) }
}

func printing(command, line string) preparation {
	return func(w *watched, _ *fakeJob) { w.more[command] = "    " + line + "\n" }
}

// twoHourJob watches an idle job with a limit of two hours.
func twoHourJob(t *testing.T, prepare preparation) (*watched, *fakeJob) {
	w := watch(t)
	w.more = map[string]string{}
	j := w.submit("alice", idleJob)
	with("Resource_List.walltime", "02:00:00")(w, j)
	prepare(w, j)
	w.passes(4)
	return w, j
}

func TestAJobThatWouldNotStartAgainAsPromisedIsNotStopped(t *testing.T) {
	for reason, prepare := range map[string]preparation{
		"it is checkpointed":                 with("Checkpoint", "w=30"),
		"its files are staged in":            with("stagein", "in@n1:/data/in"),
		"it works in a private folder":       with("sandbox", "PRIVATE"),
		"a shorter time limit":               with("Resource_List.min_walltime", "00:30:00"),
		"not to start again until later":     with("Execution_Time", "Thu Mar  5 09:00:00 2026"),
		"started so often":                   func(_ *watched, j *fakeJob) { j.starts = make([]string, maxRunCount) },
		"its queue is not starting jobs":     printing("qstat -Q", "started = False"),
		"a minimum of MPI processes":         printing("qstat -Q", "resources_min.mpiprocs = 4"),
		"more walltime than its queue":       printing("qstat -Q", "resources_max.walltime = 01:00:00"),
		"more mem than its queue":            printing("qstat -Q", "resources_max.mem = 2gb"),
		"the scheduler is not starting jobs": printing("qstat -B", "scheduling = False"),
		"its node takes no new jobs":         printing("pbsnodes", "state = offline"),
		"starts jobs only at certain times":  func(_ *watched, j *fakeJob) { j.queue = "np_night" },
		"until after dedicated time":         func(w *watched, _ *fakeJob) { w.dedicate(2*time.Hour, 9*time.Hour) },
		"its node is reserved":               func(w *watched, _ *fakeJob) { w.reserve("M7", "n1", 2*time.Hour, 9*time.Hour) },
		"its reservation ends before a new run": func(w *watched, j *fakeJob) {
			j.queue = "R7"
			w.reserve("R7", "n1", -time.Hour, 2*time.Hour)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			w, j := twoHourJob(t, prepare)
			require.Len(t, w.reasons, 1)
			assert.Contains(t, w.reasons[0], reason)
			assert.Empty(t, w.stops)
			assert.Equal(t, "R", j.state+j.holds)
		})
	}
}

func TestWhatLeavesRoomForANewRunIsNoObstacle(t *testing.T) {
	for name, prepare := range map[string]preparation{
		"the usual checkpoint setting": with("Checkpoint", "u"),
		"a start time that has passed": with("Execution_Time", "Wed Mar  4 08:00:00 2026"),
		"a limit that it meets":        printing("qstat -Q", "resources_max.walltime = 02:00:00"),
		"dedicated time tomorrow":      func(w *watched, _ *fakeJob) { w.dedicate(24*time.Hour, 30*time.Hour) },
		"maintenance tomorrow":         func(w *watched, _ *fakeJob) { w.reserve("M7", "n1", 24*time.Hour, 30*time.Hour) },
		"another node's reservation":   func(w *watched, _ *fakeJob) { w.reserve("R7", "n2", time.Hour, 9*time.Hour) },
		"a node that would checkpoint": func(w *watched, _ *fakeJob) { w.checkpoints = true },
		"its own long reservation": func(w *watched, j *fakeJob) {
			j.queue = "R7"
			w.reserve("R7", "n1", -time.Hour, 9*time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, j := twoHourJob(t, prepare)
			assert.Len(t, j.starts, 2, w.reasons)
			assert.False(t, j.checkpointed)
		})
	}
}

func TestRecordedReservations(t *testing.T) {
	reservations := parseReservations(capture(t, "reservations.txt"))
	now := time.Date(2026, 12, 31, 7, 16, 0, 0, time.UTC)
	obstacle := func(j job.Job, length time.Duration) string {
		j.Nodes = []string{"n1"}
		return obstacleInReservations(j, reservations, now, now.Add(length))
	}
	outside, inside := job.Job{Queue: "workq"}, job.Job{Queue: "R35", Reservation: "R35"}
	assert.Empty(t, obstacle(outside, 30*time.Minute))
	assert.Contains(t, obstacle(outside, time.Hour), "its node is reserved")
	assert.Empty(t, obstacle(inside, 15*time.Minute))
	assert.Contains(t, obstacle(inside, 39*time.Minute), "its reservation ends")
}

func TestChunksAreNotMergedWhereThatWouldLoseSomething(t *testing.T) {
	for name, c := range map[string]struct{ chunk, queue string }{
		"scratch space":     {":scratch=100gb", ""},
		"a queue's minimum": {"", "    resources_min.nodect = 2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := watch(t)
			w.more = map[string]string{"qstat -Q": c.queue}
			j := w.submit("alice", "-l select=2:ncpus=4:mem=2gb"+c.chunk+" work.sh")
			w.passes(4)
			assert.Regexp(t, `^2:ncpus=\d:mem=2gb`+c.chunk+`$`, j.asked)
		})
	}
}

func TestAHoldThatComesJustBeforeTheStopIsKept(t *testing.T) {
	w := watch(t)
	j := w.submit("alice", idleJob)
	running := w.read(j)
	j.setHolds("u")
	require.ErrorContains(t, w.cluster("root").Stop(t.Context(), running), "someone has put a hold on it")
	assert.Equal(t, "Ru", j.state+j.holds)
}

func TestAFactThatCannotBeHadIsNamed(t *testing.T) {
	failing := func(command string) preparation {
		return func(w *watched, _ *fakeJob) {
			w.reserve("R7", "n2", time.Hour, 2*time.Hour)
			w.fault = func(name string, _ bool) error { return map[string]error{command: errors.New("no answer")}[name] }
		}
	}
	for want, prepare := range map[string]preparation{
		"":                                       func(*watched, *fakeJob) {},
		"its environment could not be read":      func(_ *watched, j *fakeJob) { j.variables = "F=() {\n  x = 1\n}" },
		"its queue's settings could not be read": func(_ *watched, j *fakeJob) { j.queue = "hidden" },
		"the state of its nodes could not be read": failing("pbsnodes"),
		"the reservations could not be read":       failing("pbs_rstat"),
	} {
		w := watch(t)
		w.more = map[string]string{}
		j := w.submit("alice", idleJob)
		prepare(w, j)
		d, err := w.cluster("root").Detail(t.Context(), w.read(j))
		require.NoError(t, err)
		assert.Equal(t, want, d.Unchecked)
	}
}

func TestTorqueObstacles(t *testing.T) {
	for line, want := range map[string]string{
		"Checkpoint = u":                    "",
		"req_information.task_count.0 = 1":  "its old layout",
		"Checkpoint = enabled":              "checkpointed",
		"Checkpoint = interval=10,periodic": "checkpointed",
		"x = ADVRES:course.1":               "a reservation or a deadline",
		"Resource_List.deadline = 12:00:00": "a reservation or a deadline",
	} {
		record := blocks("Job Id: 1.srv\n    Hold_Types = n\n    "+line+"\n", "Job Id:")[0]
		c, _ := recorded(directive.Torque, nil)
		obstacle := c.obstacleInRecord(record)
		assert.Contains(t, obstacle, want, line)
		assert.Equal(t, want == "", obstacle == "", line)
	}
}

func TestTheEnvironmentIsWhatANewRunWouldInherit(t *testing.T) {
	w := watch(t)
	j := w.submit("alice", idleJob, "-v", `THREADS=8,LIST=a\,b,QUOTED=\"it\'s\",OMP_NUM_THREADS=8`)
	d, err := w.cluster("root").Detail(t.Context(), job.Job{ID: j.id, State: job.Running})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"PBS_O_WORKDIR": "/home/alice", "PBS_O_HOST": "n1", "THREADS": "8", "LIST": "a,b", "QUOTED": `"it's"`}, d.Env)
	assert.Equal(t, "/home/alice", d.Dir)
}

var escapeVariable = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `"`, `\"`, `'`, `\'`)

func listOf(variables map[string]string) string {
	var entries []string
	for name, value := range variables {
		entries = append(entries, escapeVariable.Replace(name+"="+value))
	}
	return strings.Join(entries, ",")
}

func TestVariablesSurviveEscaping(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.StringMatching(`[A-Za-z_]\w{0,10}`), rapid.StringMatching(`[a-c,\\"'= \n]{0,20}`)).Draw(t, "variables")
		require.Equal(t, want, parseVariables(listOf(want)))
	})
}

func FuzzVariablesAndCalendar(f *testing.F) {
	f.Add(`A=1,B=x\,y,C=\\`)
	f.Add("04/15/2027 12:00 04/15/2027 15:30\n")
	f.Add("Resv ID: R1.n1\nreserve_end = Wed Mar  4 08:00:00 2026\nresv_nodes = (n1:ncpus=1)\n")
	f.Fuzz(func(t *testing.T, input string) {
		variables := parseVariables(input)
		require.True(t, maps.Equal(variables, parseVariables(listOf(variables))))
		longAfter := time.Date(10001, 1, 1, 0, 0, 0, 0, time.UTC)
		for _, dedicated := range parseDedicatedTimes(input) {
			require.True(t, dedicated.End.Before(longAfter))
		}
		require.Empty(t, obstacleInReservations(job.Job{Nodes: []string{"n1"}, Queue: "workq"}, parseReservations(input), longAfter, longAfter.Add(time.Hour)))
	})
}
