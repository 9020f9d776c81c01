package experiments

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
)

// fault's inject reports whether it came in the middle of a restart. Each makes its
// random choices at the start, so that timing cannot change those of the next.
type fault struct {
	name   string
	inject func(*rand.Rand) (aimed bool, repair func())
}

func (s *site) faults() []fault {
	faults := []fault{
		{"server killed", s.killServer},
		{"controller killed", s.killController},
		{"mail server killed", s.killer(s.mailpit)},
		{"store out of space", s.fillVolume},
		{"clock set forward", s.clockSetter(1)},
		{"clock set back", s.clockSetter(-1)},
	}
	if s.redis != nil {
		faults = append(faults, fault{"Redis killed", s.killer(s.redis)})
	}
	return faults
}

type faultCount struct{ all, aimed int }

// injectFaults goes through all the faults in a new order each round. A clock stays wrong
// through the faults that follow it, until its next jump.
func (s *site) injectFaults(ctx context.Context, random *rand.Rand) map[string]faultCount {
	struck, faults, begun := map[string]faultCount{}, s.faults(), time.Now()
	for {
		for _, i := range random.Perm(len(faults)) {
			if !sleep(ctx, between(random, 5, 15)) {
				return struck
			}
			f, lasting := faults[i], between(random, 2, 15)
			aimed, repair := f.inject(random)
			fmt.Printf("%s  %4.0f s  %s\n", time.Now().Format(time.TimeOnly), time.Since(begun).Seconds(), f.name)
			n := struck[f.name]
			n.all++
			if aimed {
				n.aimed++
			}
			struck[f.name] = n
			if repair != nil {
				time.Sleep(lasting)
				repair()
			}
		}
	}
}

func between(random *rand.Rand, least, limit int) time.Duration {
	return time.Duration(least+random.IntN(limit-least+1)) * time.Second
}

// aim waits for one of the replicas to send a stop, and for a moment more. A fault at a
// random time would hardly ever meet a restart.
func (s *site) aim(random *rand.Rand, replicas ...replica) bool {
	moment, before := time.Duration(random.IntN(700))*time.Millisecond, s.stopsBy(replicas...)
	for end := time.Now().Add(25 * time.Second); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		if s.stopsBy(replicas...) > before {
			time.Sleep(moment)
			return s.isRestarting()
		}
	}
	return false
}

// isRestarting says that the last job to be stopped has not been released.
func (s *site) isRestarting() bool {
	open := ""
	for _, c := range s.commands() {
		if c.verb == "requeuehold" {
			open = c.job
		} else if c.job == open {
			open = ""
		}
	}
	return open != ""
}

// killServer pauses the other replica first, so that it is the leader that dies.
func (s *site) killServer(random *rand.Rand) (bool, func()) {
	s.steady.signal(syscall.SIGSTOP)
	defer s.steady.signal(syscall.SIGCONT)
	return s.killer(s.victim.process)(random)
}

func (s *site) killer(p *process) func(*rand.Rand) (bool, func()) {
	return func(random *rand.Rand) (bool, func()) {
		require.True(s.b, p.alive(), "%s ended by itself", p.name)
		aimed := s.aim(random, s.steady, s.victim)
		p.kill()
		return aimed, p.start
	}
}

// killController lets it save what the owners did first: it does so every 5 s, and would
// otherwise forget their submissions and answers. What jobcoach did gets no such care.
func (s *site) killController(random *rand.Rand) (bool, func()) {
	s.quiet.Lock()
	defer s.quiet.Unlock()
	s.resumeNodes()
	time.Sleep(6 * time.Second)
	aimed := s.aim(random, s.steady, s.victim)
	s.crashController()
	return aimed, s.reviveController
}

// resumeNodes does what an admin would: Slurm drains a node on which a crashed controller
// has launched one job twice, and three such crashes would leave no node.
func (s *site) resumeNodes() {
	drained, _ := exec.Command("sinfo", "--noheader", "--states=drain", "--format=%N").Output()
	if nodes := strings.TrimSpace(string(drained)); nodes != "" {
		said, _ := exec.Command("scontrol", "update", "NodeName="+nodes, "State=RESUME").CombinedOutput()
		fmt.Printf("resumed %s %s\n", nodes, said)
	}
}

func (s *site) crashController() {
	written, err := os.ReadFile(filepath.Join(os.Getenv("SANDBOX_DIR"), "run", "slurmctld.pid"))
	require.NoError(s.b, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(written)))
	require.NoError(s.b, err)
	require.NoError(s.b, syscall.Kill(pid, syscall.SIGKILL))
}

func (s *site) fillVolume(random *rand.Rand) (bool, func()) {
	filler, err := os.Create(filepath.Join(s.volume, "filler"))
	require.NoError(s.b, err)
	defer filler.Close()
	aimed := s.aim(random, s.steady, s.victim)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(block)
	}
	require.ErrorIs(s.b, err, syscall.ENOSPC)
	return aimed, func() {
		require.NoError(s.b, os.Remove(filler.Name()))
		// Redis exits when it cannot write its journal, which takes it a moment.
		time.Sleep(time.Second)
		if s.redis != nil {
			s.redis.start()
		}
	}
}

// clockSetter moves both replicas' clocks, or one time in three only one's.
func (s *site) clockSetter(direction int64) func(*rand.Rand) (bool, func()) {
	const minute, hour, day = 60, 3600, 86400
	steps := []int64{2 * minute, 7 * minute, 40 * minute, 5 * hour, 3 * day, 9 * day}
	return func(random *rand.Rand) (bool, func()) {
		step, replicas := direction*steps[random.IntN(len(steps))], []replica{s.steady, s.victim}
		if alone := random.IntN(6); alone < len(replicas) {
			replicas = replicas[alone : alone+1]
		}
		aimed := s.aim(random, s.steady, s.victim)
		for _, r := range replicas {
			r.offset.Add(step)
		}
		s.checkClock(s.steady)
		return aimed, nil
	}
}

// checkClock makes sure that a jump has reached the server, by the date on its replies.
func (s *site) checkClock(r replica) {
	reply, err := web.Get("http://" + r.address + "/healthz")
	require.NoError(s.b, err)
	defer reply.Body.Close()
	date, err := time.Parse(time.RFC1123, reply.Header.Get("Date"))
	require.NoError(s.b, err)
	require.WithinDuration(s.b, time.Now().Add(time.Duration(r.offset.Load())*time.Second), date, 30*time.Second)
}
