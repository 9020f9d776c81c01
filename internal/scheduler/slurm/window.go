package slurm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// timestamp is a form that sacct takes as it is. It turns all others, also now-5minutes,
// into a local time and back, which is an hour off when the clocks have just gone back.
func timestamp(t time.Time) string {
	const earliest = 1_000_000
	return "uts" + strconv.FormatInt(max(t.Unix(), earliest), 10)
}

// maxPieces bounds the calls for one period. Under a limit of a day, it is nearly three years.
const maxPieces = 1000

func isTooWide(err error) bool {
	return err != nil && strings.Contains(err.Error(), "Too wide of a date range")
}

// accountingBetween returns the attempts of a period, also where MaxQueryTimeRange makes
// slurmdbd refuse it as a whole.
func (c *Cluster) accountingBetween(ctx context.Context, from, to time.Time, args ...string) ([]attempt, []error, error) {
	all, problems, err := c.accountingIn(ctx, from, to, args)
	if !isTooWide(err) {
		return all, problems, err
	}
	const shortest = 30 * time.Second
	length := to.Sub(from) / 2
	// sacct adds a second to a period that ends just now.
	if limit := queryLimit(c.accountingConfig(ctx)); limit > shortest {
		length = min(limit, to.Sub(from)) - 2*time.Second
	}
	// The latest go first, since they matter most.
	var pieces [][]attempt
	for to.After(from) && len(pieces) < maxPieces {
		start := slices.MaxFunc([]time.Time{from, to.Add(-length)}, time.Time.Compare)
		piece, more, err := c.accountingIn(ctx, start, to, args)
		if isTooWide(err) && length > shortest {
			length /= 2
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		pieces = append(pieces, piece)
		problems = append(problems, more...)
		to = start
	}
	if to.After(from) {
		problems = append(problems, fmt.Errorf("jobs from before %s are left out: MaxQueryTimeRange in slurmdbd.conf is so short that they need more than %d queries",
			to.Format(time.DateOnly), maxPieces))
	}
	return joinPieces(pieces), problems, nil
}

func (c *Cluster) accountingIn(ctx context.Context, from, to time.Time, args []string) ([]attempt, []error, error) {
	return c.accounting(ctx, slices.Concat(args, []string{"--starttime=" + timestamp(from), "--endtime=" + timestamp(to)})...)
}

// joinPieces takes them latest first. A job is in each piece that it ran in, with all its
// steps; the record that was read last is the freshest.
func joinPieces(pieces [][]attempt) (all []attempt) {
	type identity struct{ cluster, id, user, submit string }
	isInEarlier := map[identity]bool{}
	for _, piece := range slices.Backward(pieces) {
		var added []identity
		for _, a := range piece {
			who := identity{a.row["Cluster"], rawID(a.row), a.row["User"], a.row["Submit"]}
			if !isInEarlier[who] {
				all = append(all, a)
				added = append(added, who)
			}
		}
		for _, who := range added {
			isInEarlier[who] = true
		}
	}
	return all
}

// accountingConfig returns slurmdbd's settings, or none. Those of slurm.conf come before them.
func (c *Cluster) accountingConfig(ctx context.Context) record {
	out, _ := c.run(ctx, "sacctmgr", []string{"show", "config"})
	_, own, _ := strings.Cut(out.Stdout, "SlurmDBD configuration")
	config := record{}
	for _, m := range configLine().FindAllStringSubmatch(own, -1) {
		config[m[1]] = m[2]
	}
	return config
}

// queryLimit is 0 where there is none, or it is unknown.
func queryLimit(accountingConfig record) time.Duration {
	return duration(accountingConfig["MaxQueryTimeRange"]).Value.Duration()
}
