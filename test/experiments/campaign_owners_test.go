package experiments

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// kind is how a job behaves, and what its owner does.
type kind string

const (
	idle      kind = "idle"
	array     kind = "array"
	parent    kind = "parent"
	dependant kind = "dependant"
	busy      kind = "busy"
	kept      kind = "kept"
	cancelled kind = "cancelled"
	// ending is idle, and ends at about the time that it is due to be stopped.
	ending kind = "ending"
	// memoryWaster is owed a mail about its memory, once it has ended.
	memoryWaster kind = "hoarder"
)

var mix = []kind{idle, idle, idle, array, parent, busy, busy, kept, kept, cancelled, ending, memoryWaster}

const (
	// idleRuntime is how long an idle job runs if nobody restarts it.
	idleRuntime = 240 * time.Second
	// maxQueued stays under the 20 jobs from which the monitor distrusts its measurements.
	maxQueued = 16
)

// submission is a job or an array, and what its owner did about it.
type submission struct {
	kind      kind
	id, after string
	// cancelFrom is when the owner means to cancel it; keptAt and cancelledAt are when Slurm agreed.
	cancelFrom, keptAt, cancelledAt time.Time
}

// owners are the users of the site. They put up with servers that are down.
type owners struct {
	*site
	submitted []*submission
	// handled has what the owner did about each job that a mail left to them.
	handled map[string]handling
}

type handling string

const (
	released handling = "released"
	removed  handling = "removed"
)

func (o *owners) work(ctx context.Context, random *rand.Rand) {
	var next []kind
	for sleep(ctx, 2*time.Second) {
		if len(next) == 0 {
			next = slices.Clone(mix)
			random.Shuffle(len(next), func(i, j int) { next[i], next[j] = next[j], next[i] })
		}
		o.quiet.Lock()
		if queued, err := o.queued(); err == nil {
			o.answer(queued)
			if len(queued) < maxQueued {
				o.submit(next[0], random)
				next = next[1:]
			}
		}
		o.quiet.Unlock()
	}
}

func (o *owners) submit(k kind, random *rand.Rand) {
	s, due := &submission{kind: k}, between(random, 35, 60)
	first, percent, options := idleRuntime, 0, []string{fmt.Sprint("--cpus-per-task=", 4+random.IntN(3)), "--mem=1G"}
	switch k {
	case array:
		options = append(options, "--array=1-3")
	case busy:
		first, percent, options[0] = 70*time.Second, 12, "--cpus-per-task=2"
	case kept:
		first = 90 * time.Second
	case cancelled:
		s.cancelFrom = time.Now().Add(due)
	case ending:
		first = due
	case memoryWaster:
		first, options = 16*time.Second, []string{"--mem=20G"}
	}
	o.sbatch(s, first, percent, options...)
	if k == parent && s.id != "" {
		condition := []string{"afterok", "afterany"}[random.IntN(2)]
		o.sbatch(&submission{kind: dependant, after: s.id}, time.Second, 0, "--mem=1G", "--dependency="+condition+":"+s.id)
	}
}

func (o *owners) sbatch(s *submission, first time.Duration, percent int, options ...string) {
	options = append(options, "--parsable", "--time=20", "--job-name="+string(s.kind), "load.sh", fmt.Sprint(first.Seconds()), "8", fmt.Sprint(percent))
	out, err := o.asAlice("sbatch", options...).Output()
	if err != nil {
		o.b.Errorf("submitting a job that is %s: %v", s.kind, err)
		return
	}
	s.id, o.submitted = strings.TrimSpace(string(out)), append(o.submitted, s)
}

// answer keeps the jobs whose warning has come, and cancels those whose time has.
func (o *owners) answer(queued []string) {
	mails, _ := o.mailbox.latest(30)
	for _, s := range o.submitted {
		o.handleHeld(s, mails[s.id])
		switch {
		case !slices.Contains(queued, s.id):
		case s.kind == kept && s.keptAt.IsZero() && slices.ContainsFunc(mails[s.id], mailMessage.isWarning):
			if o.asAlice(filepath.Join(o.admin, "jobcoach"), "keep", s.id).Run() == nil {
				s.keptAt = time.Now()
			}
		case s.kind == cancelled && s.cancelledAt.IsZero() && time.Now().After(s.cancelFrom):
			if o.asAlice("scancel", s.id).Run() == nil {
				s.cancelledAt = time.Now()
			}
		}
	}
}

func (s *submission) taskIDs() []string {
	if s.kind == array {
		return []string{s.id + "_1", s.id + "_2", s.id + "_3"}
	}
	return []string{s.id}
}

// handleHeld does as the mail about a held job says: it looks at the job's own file, and then
// releases the job, or removes it with those that wait for it.
func (o *owners) handleHeld(s *submission, mails []mailMessage) {
	for _, id := range s.taskIDs() {
		if o.handled[id] != "" || !slices.ContainsFunc(mails, func(l mailMessage) bool { return l.isHeldAbout(id) }) {
			continue
		}
		how, command := released, o.asAlice("scontrol", "release", id)
		if len(o.notes(id, "end")) > 0 {
			how, command = removed, o.asAlice("scancel", id)
		}
		if command.Run() != nil {
			continue
		}
		o.handled[id] = how
		for _, other := range o.submitted {
			if how == removed && other.after == id {
				other.cancelledAt = time.Now()
				o.must(o.asAlice("scancel", "--quiet", other.id))
			}
		}
	}
}

// collect lets the last jobs end, and gathers the evidence on each.
func (o *owners) collect() (tasks []task) {
	var left []string
	for end := time.Now().Add(idleRuntime + time.Minute); time.Now().Before(end); time.Sleep(2 * time.Second) {
		o.resumeNodes()
		var err error
		left, err = o.queued()
		require.NoError(o.b, err)
		o.answer(left)
		if len(left) == 0 {
			break
		}
	}
	held := strings.Fields(o.must(o.asAlice("squeue", "--noheader", "--me", "--array", "--states=PD,RH", "--format=%i,%Q")))
	accounts := o.awaitAccounts(len(left))
	time.Sleep(15 * time.Second) // for the passes that mail about the last jobs
	mails, err := o.mailbox.latest(1_000_000)
	require.NoError(o.b, err)
	commands := o.commands()
	for _, s := range o.submitted {
		for i, l := range mails[s.id] {
			require.NoError(o.b, o.mailbox.get("message/"+l.ID, &mails[s.id][i]))
		}
		for _, id := range s.taskIDs() {
			t := task{submission: *s, attempts: accounts[id], letters: mails[s.id], held: slices.Contains(held, id+",0")}
			t.handled = o.handled[id]
			t.id, t.starts, t.ends = id, o.notes(id, "start"), o.notes(id, "end")
			t.commands = slices.DeleteFunc(slices.Clone(commands), func(c command) bool { return c.job != id })
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// notes returns the times at which a job wrote the word in its own file.
func (o *owners) notes(id, word string) (times []time.Time) {
	content, _ := os.ReadFile(filepath.Join(o.home, "runs."+id))
	for line := range strings.Lines(string(content)) {
		if at, found := strings.CutPrefix(strings.TrimSpace(line), word+" "); found {
			times = append(times, epoch(at))
		}
	}
	return times
}
