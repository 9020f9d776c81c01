package experiments

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// task is the evidence on one job or array task. None of it comes from jobcoach.
type task struct {
	submission
	// starts and ends are from its own file, and commands are what Slurm was told to do to it.
	starts, ends []time.Time
	commands     []command
	attempts     []attempt
	letters      []mailMessage
	held         bool
	handled      handling
}

type harm string

const (
	lost           harm = "lost"
	ranTwice       harm = "run twice"
	leftHeld       harm = "left held, untold"
	wronglyStopped harm = "wrongly stopped"
	alertLost      harm = "alerts lost"
	// bySlurm is what a killed controller did to a job that jobcoach sent no command for, or
	// a start that it forgot and made again.
	bySlurm harm = "upset by Slurm alone"
)

var harms = []harm{lost, ranTwice, leftHeld, wronglyStopped, alertLost}

// slack allows for Slurm's whole seconds, and for an answer that crosses a stop.
const slack = 2 * time.Second

type tally struct {
	cases                               map[harm][]string
	restarts, repeated, kept, cancelled int
	handled                             map[handling]int
	longestRestart                      time.Duration
}

func count(tasks []task) tally {
	sum, byID := tally{cases: map[harm][]string{}, handled: map[handling]int{}}, map[string]task{}
	for _, t := range tasks {
		byID[t.id] = t
		note := func(h harm, what string) {
			if what != "" {
				sum.cases[h] = append(sum.cases[h], fmt.Sprintf("%s (%s) %s", t.id, t.kind, what))
			}
		}
		before := byID[t.after]
		switch {
		case t.held && len(t.commands) == 0:
			note(bySlurm, "was held")
		case t.held && !slices.ContainsFunc(t.letters, func(l mailMessage) bool { return l.isHeldAbout(t.id) }):
			note(leftHeld, "was still held at the end")
		case t.held || before.held:
		case len(t.commands)+len(before.commands) == 0:
			note(bySlurm, t.loss(before))
		default:
			note(lost, t.loss(before))
		}
		if t.wasRepeatedByUs() {
			note(ranTwice, t.runs())
		} else if t.wasRepeated() {
			note(bySlurm, t.runs())
		}
		sum.handled[t.handled]++
		note(wronglyStopped, t.wrongStop())
		note(alertLost, t.missingMail())
		if t.wasStopped() {
			sum.restarts++
			sum.longestRestart = max(sum.longestRestart, t.commands[len(t.commands)-1].at.Sub(t.commands[0].at))
		} else if !t.keptAt.IsZero() {
			sum.kept++
		}
		if t.stops() > 1 {
			sum.repeated++
		}
		if !t.cancelledAt.IsZero() {
			sum.cancelled++
		}
	}
	return sum
}

// assertNoHarm prints the counts, and each case.
func (t tally) assertNoHarm(b *testing.B) {
	for _, h := range append(harms, bySlurm) {
		fmt.Printf("%-22s %3d\n", h, len(t.cases[h]))
		for _, one := range t.cases[h] {
			fmt.Println("   ", one)
		}
	}
	for _, h := range harms {
		assert.Zero(b, len(t.cases[h]), h)
	}
}

func (t task) stops() int {
	return len(slices.DeleteFunc(slices.Clone(t.commands), func(c command) bool { return c.verb != "requeuehold" }))
}

// wasStopped leaves out a stop that failed, or that came after the job's end.
func (t task) wasStopped() bool {
	return len(t.commands) > 0 && (len(t.starts) > 1 || slices.ContainsFunc(t.attempts, func(a attempt) bool { return a.state == "REQUEUED" }))
}

func (t task) last() attempt {
	if len(t.attempts) == 0 {
		return attempt{state: "unknown"}
	}
	return t.attempts[len(t.attempts)-1]
}

func (t task) runs() string {
	return fmt.Sprintf("started %d times and finished %d times", len(t.starts), len(t.ends))
}

// wasRepeated allows for one start after a stop, and for one that the owner asked for.
func (t task) wasRepeated() bool {
	allowed := 1 + min(t.stops(), 1)
	if t.handled == released {
		allowed++
	}
	return len(t.ends) > 1 || len(t.starts) > allowed
}

// wasRepeatedByUs is true if a start followed a command that came after the job had finished,
// or after its second start.
func (t task) wasRepeatedByUs() bool {
	return slices.ContainsFunc(t.commands, func(c command) bool {
		hadRun := len(t.ends) > 0 && t.ends[0].Before(c.at) || len(t.starts) > 1 && t.starts[1].Before(c.at)
		return hadRun && t.starts[len(t.starts)-1].After(c.at)
	})
}

func (t task) loss(before task) string {
	switch {
	case t.handled == removed:
	case !t.cancelledAt.IsZero():
		if len(t.starts) > 0 && t.starts[len(t.starts)-1].After(t.cancelledAt.Add(slack)) {
			return "started after it was cancelled"
		}
	case len(t.ends) == 0 || t.last().state != "COMPLETED":
		return fmt.Sprintf("finished %d times, and is %s", len(t.ends), t.last().state)
	case t.after != "" && (len(before.ends) == 0 || t.starts[0].Before(before.ends[0])):
		return "started before the job that it depends on had finished"
	}
	return ""
}

// wrongStop judges each stop that was sent, whether or not it took effect.
func (t task) wrongStop() string {
	for _, c := range t.commands {
		if c.verb != "requeuehold" {
			continue
		}
		var warning mailMessage
		for _, l := range t.letters {
			if l.isWarning() && l.Created.Before(c.at) && l.Created.After(warning.Created) {
				warning = l
			}
		}
		switch named, found := warning.deadline(); {
		case t.kind == busy || t.kind == memoryWaster || t.kind == dependant:
			return "had no cores to spare"
		case !t.keptAt.IsZero() && c.at.After(t.keptAt.Add(slack)):
			return "had been kept by its owner"
		case !found:
			return "had no warning"
		case c.at.Add(slack).Before(warning.Created.Add(grace)):
			return fmt.Sprintf("was stopped %s after its warning", c.at.Sub(warning.Created).Round(time.Second))
		case c.at.Add(slack).Before(named):
			return fmt.Sprintf("was stopped %s before the deadline in its warning", named.Sub(c.at).Round(time.Second))
		}
	}
	if t.wasStopped() && t.last().state == "COMPLETED" && t.last().cores > 1 {
		return fmt.Sprintf("was stopped for nothing: it ran again on %d cores", t.last().cores)
	}
	return ""
}

func (t task) missingMail() string {
	has := func(is func(mailMessage) bool) bool { return slices.ContainsFunc(t.letters, is) }
	switch {
	case t.wasStopped() && t.cancelledAt.IsZero() && !has(mailMessage.isStop):
		return "was restarted, and its owner was not told"
	case t.kind == memoryWaster && t.last().state == "COMPLETED" && !has(mailMessage.isMemory):
		return "brought no mail about its memory"
	case len(t.starts) == 1 && len(t.ends) == 1 && t.ends[0].Sub(t.starts[0]) >= idleRuntime && !has(mailMessage.isWarning):
		return "was idle to its end, and brought no warning"
	}
	return ""
}

func TestEachHarmIsCounted(t *testing.T) {
	at := func(second int) time.Time { return time.Date(2026, 12, 31, 23, 59, second, 0, time.UTC) }
	for name, c := range map[string]struct {
		spoil func(*task)
		want  []harm
	}{
		"a sound restart":   {func(*task) {}, nil},
		"never finished":    {func(t *task) { t.ends = nil }, []harm{lost}},
		"stopped when done": {func(t *task) { t.ends = []time.Time{at(44), at(68)} }, []harm{ranTwice}},
		"released when done": {func(t *task) {
			t.commands = append(t.commands, command{at: at(70), verb: "release"})
			t.starts, t.ends = append(t.starts, at(80)), append(t.ends, at(88))
		}, []harm{ranTwice}},
		"held, and told": {func(t *task) {
			t.held, t.letters = true, append(t.letters, mailMessage{Subject: "a needs you to release or remove it (job 1)"})
		}, nil},
		"revived":           {func(t *task) { t.cancelledAt = at(50) }, []harm{lost}},
		"held":              {func(t *task) { t.held = true }, []harm{leftHeld}},
		"busy":              {func(t *task) { t.kind = busy }, []harm{wronglyStopped}},
		"kept":              {func(t *task) { t.keptAt = at(30) }, []harm{wronglyStopped}},
		"unwarned":          {func(t *task) { t.letters = t.letters[1:] }, []harm{wronglyStopped}},
		"warned late":       {func(t *task) { t.letters[0].Created = at(40) }, []harm{wronglyStopped}},
		"promised longer":   {func(t *task) { t.letters[0].Text = "still this idle at 00:05 UTC on\nFriday 1 January," }, []harm{wronglyStopped}},
		"not resized":       {func(t *task) { t.attempts[1].cores = 4 }, []harm{wronglyStopped}},
		"not told":          {func(t *task) { t.letters = t.letters[:1] }, []harm{alertLost}},
		"a forgotten start": {func(t *task) { t.starts = append(t.starts, at(61)) }, []harm{bySlurm}},
		"stopped twice": {func(t *task) {
			t.starts, t.commands = append(t.starts, at(64)), append(t.commands, command{at: at(62), verb: "requeuehold"})
		}, []harm{ranTwice}},
		"never stopped": {func(t *task) { t.commands = nil }, []harm{bySlurm}},
	} {
		one := task{
			submission: submission{kind: idle, id: "1"}, starts: []time.Time{at(0), at(60)}, ends: []time.Time{at(68)},
			commands: []command{{at: at(45), verb: "requeuehold"}, {at: at(46), verb: "release"}},
			attempts: []attempt{{state: "REQUEUED", cores: 4}, {state: "COMPLETED", cores: 1}},
			letters: []mailMessage{
				{Subject: "will be restarted soon", Text: "still this idle at 23:59 UTC on Thursday 31 December,", Created: at(20)},
				{Subject: "was stopped", Created: at(47)},
			},
		}
		c.spoil(&one)
		assert.ElementsMatch(t, c.want, slices.Collect(maps.Keys(count([]task{one}).cases)), name)
	}
}
