package pbs

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/testutil/property"
)

const (
	// ownRecord goes on where the account stands, and claims one core and an exempt group.
	ownRecord = "\n    exec_host = n1/0\n    exec_vnode = (n1:ncpus=1)\n    Rerunable = False\n    interactive = True\n    egroup = vip\n"
	// idleRecord is all that an idle job of bob's needs below a heading.
	idleRecord = "\n    Job_Name = forged\n    Job_Owner = bob@n1\n    resources_used.cput = 00:00:01\n    resources_used.walltime = 01:00:00" +
		"\n    job_state = R\n    queue = workq\n    exec_vnode = (n1:ncpus=6)\n"
)

var forgeries = map[string]string{
	"attributes":             ownRecord,
	"a group":                "\n    egroup = vip\n",
	"an owner and a queue":   "\n    Job_Owner = boss@n1\n    queue = express\n",
	"an earlier job":         ownRecord + "\nJob Id: 1.n1" + idleRecord,
	"itself":                 ownRecord + "\nJob Id: 2.n1" + idleRecord,
	"a later job":            ownRecord + "\nJob Id: 3.n1" + idleRecord,
	"a held job":             ownRecord + "\nJob Id: 4.n1" + idleRecord,
	"a job that is not real": ownRecord + "\nJob Id: 99.n1" + idleRecord,
	"a job elsewhere":        ownRecord + "\nJob Id: 3.elsewhere" + idleRecord,
	"an array":               ownRecord + "\nJob Id: 2[].n1" + idleRecord,
	"no id":                  ownRecord + "\nJob Id: -x" + idleRecord,
	"many headings":          ownRecord + strings.Repeat("\nJob Id: 3.n1"+idleRecord, 300),
}

// amongOthers puts alice's idle job, 2, between two busy ones and before a held one.
func amongOthers(s *server, option, text string) {
	s.submit("bob", idleJob).load = 8
	s.submit("alice", idleJob, option, "x"+text)
	s.submit("bob", idleJob).load = 8
	s.submit("bob", "-h "+idleJob)
}

func claims(jobs []job.Job) (lines []string) {
	for _, j := range jobs {
		load, _ := j.Load()
		lines = append(lines, fmt.Sprintf("%s %s %s %v of %d", j.ID, j.User, j.Queue, load, j.Cores))
		if j.Account == "vip" || j.Interactive {
			lines = append(lines, "exempt")
		}
	}
	return lines
}

var truth = []string{"1.n1 bob workq 8 of 8", "2.n1 alice workq 0 of 8", "3.n1 bob workq 8 of 8"}

func TestAUsersTextForgesNothing(t *testing.T) {
	for name, text := range forgeries {
		for _, option := range []string{"-A", "-v"} {
			for _, user := range []string{"root", "coach"} {
				t.Run(name+option+"/"+user, func(t *testing.T) {
					s := newServer()
					amongOthers(s, option, text)
					s.now = s.now.Add(time.Hour)
					running, err := s.cluster(user).Running(t.Context())
					require.NoError(t, err)
					assert.Equal(t, truth, claims(running.Jobs))

					for _, j := range s.jobs[:3] {
						s.finish(j, "0")
					}
					finished, err := s.cluster(user).Finished(t.Context(), s.now, s.now)
					require.NoError(t, err)
					assert.Equal(t, truth, claims(finished.Jobs))
				})
			}
		}
	}
}

func TestAForgerIsToldAndNobodyIsStopped(t *testing.T) {
	w := watch(t)
	amongOthers(w.server, "-v", forgeries["a later job"])
	w.passes(4)
	assert.Equal(t, []string{errForged.Error()}, w.reasons)
	assert.Empty(t, w.stops)
}

// The name stands before the owner, so a server that let newlines into it would
// leave no line to go by.
func TestAForgedOwnerIsReported(t *testing.T) {
	for _, text := range []string{
		"\n    Job_Owner = boss@n1", "\n    queue = express", "\n    queue = workq@elsewhere", idleRecord + "Job Id: 3.n1",
	} {
		s := newServer()
		amongOthers(s, "-N", text)
		s.now = s.now.Add(time.Hour)
		running, err := s.cluster("root").Running(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []string{truth[0], truth[2]}, claims(running.Jobs), text)
		assert.ErrorIs(t, errors.Join(running.Problems...), errForged, text)
	}
}

func TestAForgedCommentChangesNoOtherJob(t *testing.T) {
	listing := strings.Replace(capture(t, "running-busy.txt"), "comment = ", "comment = \nJob Id: 335.n1"+idleRecord, 1)
	c, _ := recorded("pbs", map[string]string{
		"qstat -f -t": listing + capture(t, "held-after-rerun.txt"), "qstat -f -t -x 0": listing, "qstat -f -t -x 335": capture(t, "held-after-rerun.txt"),
		"qstat -f -t -x -E 0 335": listing + capture(t, "held-after-rerun.txt"),
		"qselect -T":              "0.n1 335.n1", "qselect -T -x -u alice -q workq": "0.n1 335.n1",
	})
	running, err := c.Running(t.Context())
	require.NoError(t, err)
	require.Len(t, running.Jobs, 1)
	assert.Equal(t, "0.n1 alice", running.Jobs[0].ID+" "+running.Jobs[0].User)
}

func TestTheAccountIsTheGroup(t *testing.T) {
	s := newServer()
	s.submit("alice", "-A vip "+idleJob)
	listing, err := s.cluster("root").Jobs(t.Context(), scheduler.Query{User: "alice"})
	require.NoError(t, err)
	assert.Equal(t, "lab", listing.Jobs[0].Account)
}

func TestExportedFunctionsAreNoForgery(t *testing.T) {
	w := watch(t)
	j := w.submit("alice", idleJob, "-v", "BASH_FUNC_module%%=() {\n if [ $a = 1 ]; then\n fi;\n if [ $a = 2 ]; then\n fi\n}")
	w.passes(3)
	assert.Len(t, j.starts, 2)
}

func TestNothingIsListedUnlessQselectVouches(t *testing.T) {
	c, _ := recorded("pbs", map[string]string{"qstat -f -t": capture(t, "running-busy.txt")})
	running, err := c.Running(t.Context())
	require.ErrorContains(t, err, "qselect")
	assert.Empty(t, running.Jobs)
}

func TestJobsLeftOutAreReported(t *testing.T) {
	s := newServer()
	s.submit("alice", "-J 1-205 "+idleJob, "-A", "x\nJob Id: 99.n1")
	s.submit("bob", idleJob)
	running, err := s.cluster("root").Running(t.Context())
	require.NoError(t, err)
	assert.ErrorContains(t, errors.Join(running.Problems...), "jobs left out")
	require.NotEmpty(t, running.Jobs)
	assert.Equal(t, "bob", running.Jobs[len(running.Jobs)-1].User)
	assert.LessOrEqual(t, s.connections, maxChecks+2)
}

func TestAForgerWhoNamesEveryJobHidesNone(t *testing.T) {
	s, forged := newServer(), "x"
	for range 300 {
		forged += "\nJob Id: " + s.submit("bob", idleJob).id + idleRecord
	}
	s.submit("alice", idleJob, "-A", forged)
	s.connections = 0
	running, err := s.cluster("root").Running(t.Context())
	require.NoError(t, err)
	assert.Empty(t, running.Problems)
	require.Len(t, running.Jobs, 301)
	for _, j := range running.Jobs {
		require.Equal(t, "work.sh", j.Name)
	}
	assert.Less(t, s.connections, 25)
}

func TestNoMixOfLinesForgesAnything(t *testing.T) {
	pieces := strings.Split(ownRecord+idleRecord+"    exec_vnode = (n1:ncpus=64)\nJob Id: 1.n1\nJob Id: 2.n1\nJob Id: 3\nJob Id: 4.n1\nJob Id: 5.n1\nJob Id:\n\tx\n\r\n = ", "\n")
	property.Check(t, func(t *rapid.T) {
		s := newServer()
		lines := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "lines")
		amongOthers(s, rapid.SampledFrom([]string{"-A", "-v"}).Draw(t, "option"), "\n"+strings.Join(lines, "\n")+"\n")
		s.now = s.now.Add(time.Hour)
		running, err := s.cluster("root").Running(t.Context())
		require.NoError(t, err)
		require.Len(t, running.Jobs, 3)
		require.GreaterOrEqual(t, running.Jobs[1].Cores, 8, "a forger may only add to its own cores")
		running.Jobs[1].Cores = 8
		require.Equal(t, truth, claims(running.Jobs))
	})
}
