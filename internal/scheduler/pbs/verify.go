package pbs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/script/directive"
	"jobcoach/internal/text"
)

// qstat prints the newlines in a user's text raw, so that text can pose as attributes of
// its job, or as the records of other jobs.

var (
	errForged  = errors.New("its record holds text that imitates the scheduler's own")
	errTooMany = errors.New("too many records are in doubt")
)

// maxChecks is how many commands one listing may spend on records that are in doubt.
const maxChecks = 50

// verifier checks the records of one listing.
type verifier struct {
	*Cluster
	checks int
	// owned tests the ids that the server gave for an owner and a queue.
	owned    map[[2]string]func(string) bool
	leftOut  int
	problems []error
}

func (c *Cluster) newVerifier() *verifier {
	return &verifier{Cluster: c, owned: map[[2]string]func(string) bool{}}
}

// verified returns the real records of a listing, in its order. A heading that is not real, or
// that comes twice, may be a user's text that cuts the record before it short. So both are read again.
func (c *Cluster) verified(ctx context.Context, all []block, isReal func(shortID string) bool) ([]block, []error) {
	count := map[string]int{}
	for _, b := range all {
		count[job.ShortID(b.heading)]++
	}
	isFake := func(b block) bool { return checkIDs(b.heading) != nil || !isReal(job.ShortID(b.heading)) }
	inDoubt := func(b block) bool { return isFake(b) || count[job.ShortID(b.heading)] > 1 }

	var order, doubtful []string
	listed := map[string]bool{}
	records := map[string]block{}
	for i, b := range all {
		id := job.ShortID(b.heading)
		if isFake(b) || listed[id] {
			continue
		}
		listed[id] = true
		order = append(order, id)
		mayBeCutShort := i+1 < len(all) && inDoubt(all[i+1])
		if inDoubt(b) || mayBeCutShort {
			doubtful = append(doubtful, id)
		} else {
			records[id] = b
		}
	}
	v := c.newVerifier()
	for _, b := range v.reread(ctx, doubtful) {
		records[job.ShortID(b.heading)] = b
	}
	var confirmed []block
	for _, id := range order {
		b, isRead := records[id]
		if isRead && v.note(v.confirm(ctx, b), 1) {
			confirmed = append(confirmed, b)
		}
	}
	if v.leftOut > 0 {
		v.problems = append(v.problems, fmt.Errorf("%s left out, because some job's text imitates the scheduler's records", text.Count(v.leftOut, "job")))
	}
	return confirmed, v.problems
}

// note records what went wrong with some jobs, and reports whether all went well.
func (v *verifier) note(err error, jobs int) bool {
	switch {
	case errors.Is(err, errTooMany):
		v.leftOut += jobs
	case err != nil && !errors.Is(err, scheduler.ErrUnknownJob):
		v.problems = append(v.problems, err)
	}
	return err == nil
}

func (v *verifier) spendCheck() error {
	if v.checks == maxChecks {
		return errTooMany
	}
	v.checks++
	return nil
}

// reread halves a group of jobs until no heading is forged in it, or it is one job. So the
// jobs that a forger names cost a few commands, however many they are.
func (v *verifier) reread(ctx context.Context, ids []string) (records []block) {
	var groups [][]string
	var together []string
	for _, id := range ids {
		// Torque cannot list several jobs at once, and an array would bring its tasks.
		if v.dialect == directive.Torque || isArray(id) {
			groups = append(groups, []string{id})
		} else {
			together = append(together, id)
		}
	}
	groups = append(groups, together)
	for ; len(groups) > 0; groups = groups[1:] {
		group := groups[0]
		if len(group) == 0 || !v.note(v.spendCheck(), len(group)) {
			continue
		}
		if len(group) == 1 {
			b, err := v.unconfirmedRecord(ctx, group[0])
			if v.note(err, 1) {
				records = append(records, b)
			}
			continue
		}
		some, err := v.qstatTogether(ctx, group)
		switch {
		case !v.note(err, len(group)):
		case hasExactly(some, group):
			records = append(records, some...)
		default:
			groups = append(groups, group[:len(group)/2], group[len(group)/2:])
		}
	}
	return records
}

func hasExactly(records []block, shortIDs []string) bool {
	headings := make([]string, len(records))
	for i, b := range records {
		headings[i] = job.ShortID(b.heading)
	}
	slices.Sort(headings)
	return slices.Equal(headings, slices.Sorted(slices.Values(shortIDs)))
}

// record returns one job's own record.
func (c *Cluster) record(ctx context.Context, id string) (block, error) {
	b, err := c.unconfirmedRecord(ctx, id)
	if err != nil {
		return block{}, err
	}
	return b, c.newVerifier().confirm(ctx, b)
}

// unconfirmedRecord takes all that follows the first heading as that job's, since it may be
// its owner's invention.
func (c *Cluster) unconfirmedRecord(ctx context.Context, id string) (block, error) {
	if err := checkIDs(id); err != nil {
		return block{}, err
	}
	all, err := c.qstat(ctx, !isArray(id), true, id)
	if err != nil {
		return block{}, err
	}
	if len(all) == 0 || job.ShortID(all[0].heading) != job.ShortID(id) {
		return block{}, fmt.Errorf("job %s: %w", id, scheduler.ErrUnknownJob)
	}
	b := all[0]
	for _, rest := range all[1:] {
		b.split = true
		b.repeated = append(b.repeated, rest.repeated...)
		for name, value := range rest.attributes {
			b.add(name, value)
		}
	}
	return b, nil
}

// confirm asks the server to verify the owner and queue in a doubtful record.
func (v *verifier) confirm(ctx context.Context, b block) error {
	if !b.isForged() {
		return nil
	}
	owner, _, _ := strings.Cut(b.attributes["Job_Owner"], "@")
	queue := b.attributes["queue"]
	if !isName(owner) || !isName(queue) {
		return fmt.Errorf("job %s: %w", b.heading, errForged)
	}
	key := [2]string{owner, queue}
	if v.owned[key] == nil {
		if err := v.spendCheck(); err != nil {
			return err
		}
		ids, _, err := v.selectedEver(ctx, "-u", owner, "-q", queue)
		if err != nil {
			return err
		}
		v.owned[key] = among(ids)
	}
	if !v.owned[key](job.ShortID(b.heading)) {
		return fmt.Errorf("job %s: %w", b.heading, errForged)
	}
	return nil
}
