package service

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"jobcoach/internal/auth"
	"jobcoach/internal/job"
)

func TestOfRecordsWithOneIDTheAskersLatestThatStartedIsShown(t *testing.T) {
	record := func(name, user string, year int, state job.State) job.Job {
		at := time.Date(year, 3, 4, 0, 0, 0, 0, time.UTC)
		j := job.Job{ID: "25", Name: name, User: user, State: state, Submit: at}
		if state != job.Pending {
			j.End = at.Add(time.Hour)
		}
		if state == job.Completed {
			j.Start = at
		}
		return j
	}
	records := []job.Job{
		record("first", "ann", 2015, job.Completed), record("second", "ann", 2017, job.Completed), record("refused", "ann", 2019, job.Failed),
		record("bob's", "bob", 2020, job.Completed), record("old", "cid", 2021, job.Completed), record("waiting", "cid", 2022, job.Pending),
		record("never ran", "dee", 2023, job.Cancelled),
	}
	for asker, want := range map[string]string{"ann": "second", "bob": "bob's", "cid": "waiting", "dee": "never ran", "root": "waiting"} {
		picked := new(Service).For(auth.Caller{User: asker}).pick(records)
		assert.Len(t, picked, 1, asker)
		assert.Equal(t, want, picked.current().Name, asker)
	}
}
