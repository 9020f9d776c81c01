package attempt

import (
	"fmt"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// Touched returns the entries that these writes add to the log of changes.
func (c Changes) Touched() store.ChangedJobs {
	touched := store.ChangedJobs{}
	for _, attempts := range [][]Stored{c.Remove, c.Put} {
		for _, a := range attempts {
			touched.Add(a.User, store.EndRange{From: a.Ended, To: a.Ended})
		}
	}
	return touched
}

// Visit unpacks each attempt in turn, into one job.
func Visit(attempts []Stored, visit func(store.JobKey, *job.Job)) error {
	var j job.Job
	fields := packedFields(&j)
	for _, a := range attempts {
		if err := unpack([]byte(a.Record), &j, fields); err != nil {
			return fmt.Errorf("job %q of %q: %w; importing it again fixes that", a.ID, a.User, err)
		}
		visit(store.JobKey{User: a.User, ID: a.ID, Started: a.Started, Ended: a.Ended}, &j)
	}
	return nil
}
