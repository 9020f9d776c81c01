package profile

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

func fitting(j *job.Job) { j.Cores, j.Mem, j.TimeLimit = 2, 4*job.GiB, 3*3600 }

func tally(jobs []job.Job) *Tally { return Count(advice.Policy{}, jobs, jobs[len(jobs)-1].End) }

func cores(jobs []job.Job, prior Prior) Estimate { return tally(jobs).Profile(prior).Habits[0] }

func TestEvidenceOutweighsThePriorAndNarrowsTheInterval(t *testing.T) {
	prior := Prior{Rates: map[Habit]Belief{TooManyCores: {0.2, 4}}}
	one, many := cores(jobtest.Daily(1, nil), prior), cores(jobtest.Daily(40, nil), prior)
	assert.InDelta(t, (0.8+1)/(4+1), one.Share, 1e-9)
	assert.Greater(t, many.Share, 0.85)
	assert.Less(t, many.High-many.Low, (one.High-one.Low)/2)
	assert.Nil(t, tally(jobtest.Daily(1, nil)).Profile(prior).Focus, "one job is no habit")
}

func TestAnArrayIsOneDecision(t *testing.T) {
	array := slices.Repeat(jobtest.Daily(1, nil), 1000)
	assert.Equal(t, cores(array[:1], Prior{}).Share, cores(array, Prior{}).Share)
}

func TestOldJobsFade(t *testing.T) {
	jobs := jobtest.Daily(1, nil)
	assert.InDelta(t, 0.5, Count(advice.Policy{}, jobs, jobs[0].End.Add(halfLife))[TooManyCores].earlier.yes, 1e-9)
	assert.Zero(t, Count(advice.Policy{}, jobs, jobs[0].Start)[TooManyCores].jobs, "it had not ended")
}

func TestTheFocusIsTheHabitThatCostsMost(t *testing.T) {
	assert.Equal(t, TooManyCores, tally(jobtest.Daily(20, nil)).Profile(Prior{}).Focus.Habit)
	hoarder := jobtest.Daily(20, func(_ int, j *job.Job) { j.Mem = 500 * job.GiB })
	assert.Equal(t, TooMuchMemory, tally(hoarder).Profile(Prior{}).Focus.Habit)
}

func TestImprovementIsNoticedAndEndsTheFocus(t *testing.T) {
	p := tally(jobtest.Daily(120, func(day int, j *job.Job) {
		if day >= 90 {
			j.Cores = 2
		}
	})).Profile(Prior{})
	assert.Equal(t, &Change{Before: 1, Lately: 0}, p.Habits[0].Improved)
	assert.Equal(t, TooMuchMemory, p.Focus.Habit)

	uneven := jobtest.Daily(120, func(day int, j *job.Job) { j.Cores = 2 + 14*(day%2) })
	assert.Nil(t, cores(uneven, Prior{}).Improved)
}

func threeKindsOfUser() (users map[string]*Tally, all []*Tally) {
	users = map[string]*Tally{"new": tally(jobtest.Daily(1, nil))}
	for i := range 12 {
		users[fmt.Sprint([]string{"cores", "time", "fine"}[i%3], i/3)] = tally(jobtest.Daily(20+i, func(day int, j *job.Job) {
			fitting(j)
			if i%3 == 0 && day%5 > 0 {
				j.Cores = 16
			} else if i%3 == 1 && day%3 == 0 {
				j.State = job.Timeout
			}
		}))
	}
	for _, t := range users {
		all = append(all, t)
	}
	return users, all
}

func TestGroupsFindUsersWithLikeHabits(t *testing.T) {
	users, all := threeKindsOfUser()
	found := map[string][]string{}
	for _, g := range Groups(users, PriorOf(all, time.Time{})) {
		found[fmt.Sprint(g.Habits)] = slices.Sorted(slices.Values(g.Users))
	}
	assert.Equal(t, map[string][]string{
		fmt.Sprint([]Habit{TooManyCores}):  {"cores0", "cores1", "cores2", "cores3"},
		fmt.Sprint([]Habit{TooLittleTime}): {"time0", "time1", "time2", "time3"},
		"[]":                               {"fine0", "fine1", "fine2", "fine3"},
	}, found)
	assert.Empty(t, Groups(nil, Prior{}))
}

func TestThePriorIsTheClustersAndSurvivesStorage(t *testing.T) {
	_, all := threeKindsOfUser()
	prior := PriorOf(all, jobtest.March)
	assert.InDelta(t, 0.33, prior.Rates[TooManyCores].Share, 0.03)
	assert.NotContains(t, prior.Rates, IdleGPUs)
	data, err := json.Marshal(prior)
	require.NoError(t, err)
	var read Prior
	require.NoError(t, json.Unmarshal(data, &read))
	assert.Equal(t, prior, read)
}
