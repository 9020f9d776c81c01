package experiments

import (
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// attempt is one run of a job, as Slurm's accounting has it.
type attempt struct {
	state              string
	cores              int
	submit, start, end time.Time
}

func (a attempt) elapsed() time.Duration { return a.end.Sub(a.start) }

// accounts returns the attempts of each of alice's jobs, by id, the oldest first.
func (c *cluster) accounts() map[string][]attempt {
	sacct := c.asAlice("sacct", "--noheader", "--parsable2", "--allocations", "--duplicates", "--starttime=now-7days",
		"--format=JobID,State,AllocCPUS,Submit,Start,End")
	sacct.Env = append([]string{"SLURM_TIME_FORMAT=%s"}, sacct.Env...)
	all := map[string][]attempt{}
	for line := range strings.Lines(c.must(sacct)) {
		f := strings.Split(strings.TrimSpace(line), "|")
		require.Len(c.b, f, 6, line)
		state, _, _ := strings.Cut(f[1], " ")
		cores, _ := strconv.Atoi(f[2])
		all[f[0]] = append(all[f[0]], attempt{state, cores, epoch(f[3]), epoch(f[4]), epoch(f[5])})
	}
	return all
}

// epoch is zero for what is no time, such as sacct's "None".
func epoch(seconds string) time.Time {
	value, err := strconv.ParseFloat(seconds, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMicro(int64(value * 1e6))
}

// awaitAccounts waits until accounting, which lags, has the end of all but that many jobs.
func (c *cluster) awaitAccounts(unended int) (all map[string][]attempt) {
	c.await("the accounts", func() bool {
		all = c.accounts()
		open := 0
		for _, attempts := range all {
			if last := attempts[len(attempts)-1]; last.end.IsZero() {
				open++
			}
		}
		return open <= unended
	})
	return all
}
