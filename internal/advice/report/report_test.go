package report

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/advice"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

const script = "#!/bin/bash\n#SBATCH -c 16\n#SBATCH --mem=32G\n#SBATCH -t 1-0\nbwa mem -t 2 ref.fa a.fq\n"

var march, june = MonthOf(jobtest.March), time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

func monthOf(month time.Time, source string, jobs []job.Job) Month {
	return ForUser("alice", jobs, Setting{Month: month, Now: june, Scripts: func(job.Job) job.Detail { return job.Detail{Script: source} }})
}

func TestAJobAcrossAMonthsEdgeIsSharedOut(t *testing.T) {
	j := jobtest.Run(1, time.Date(2026, 1, 31, 20, 0, 0, 0, time.UTC))
	j.Cores = 10
	jobtest.Took(&j, 10*time.Hour, 5)
	trend := monthOf(march.AddDate(0, -1, 0), "", []job.Job{j}).Trend
	require.Len(t, trend, 2)
	assert.Equal(t, []float64{40, 20, 60, 30}, []float64{trend[0].CoreHours, trend[0].Cores.Used, trend[1].CoreHours, trend[1].Cores.Used})
}

func TestMonthsAreThoseOfTheZone(t *testing.T) {
	tokyo := time.FixedZone("", 9*3600)
	jobs := []job.Job{jobtest.Run(1, time.Date(2026, 3, 31, 16, 0, 0, 0, time.UTC))}
	assert.Equal(t, 1, monthOf(time.Date(2026, 4, 1, 0, 0, 0, 0, tokyo), "", jobs).Usage.Jobs)
	assert.Zero(t, monthOf(march.AddDate(0, 1, 0), "", jobs).Usage.Jobs)
}

func TestEveryAttemptIsChargedAndOnlyWhatWasMeasuredIsJudged(t *testing.T) {
	jobs := jobtest.Daily(4, nil)
	jobs[0].State = "requeued"
	jobs[1].CPU, jobs[1].MemPeak = job.Maybe[job.Seconds]{}, 0
	jobs[2] = job.Job{ID: "3", State: job.Cancelled, Cores: 99, End: jobtest.March}
	u := monthOf(march, "", jobs).Usage
	assert.Equal(t, Usage{Name: "2026-03", Jobs: 3, CoreHours: 96, Cores: Share{64, 8}, Memory: Share{64, 6}, Time: Share{48, 4}}, u)
}

func TestTheThreeChangesThatSaveMostComeWithTheirLines(t *testing.T) {
	jobs := jobtest.Daily(20, func(day int, j *job.Job) {
		if day%4 == 0 {
			j.Name, j.Cores, j.Mem = "plot", 4, 4*job.GiB
		}
	})
	changes := monthOf(march, script, jobs).Changes
	require.Len(t, changes, 3)
	assert.Equal(t, []job.Kind{job.CPUUnder, job.MemUnder, job.TimeUnder}, []job.Kind{changes[0].Kind, changes[1].Kind, changes[2].Kind})
	assert.Equal(t, job.Edit{Line: 3, Before: "#SBATCH --mem=32G", After: "#SBATCH --mem=4G"}, changes[1].Edits[1])
	assert.Equal(t, changes[0].Edits, changes[1].Edits)
	assert.Equal(t, 1, strings.Count(monthOf(march, script, jobs).Page().Text(), "--mem=4G"))
	assert.Equal(t, 15, changes[0].Jobs)
	assert.Equal(t, float64(16-changes[0].SuggestedCores)*2*15, changes[0].Saving)
	assert.Equal(t, job.Edit{After: "#SBATCH --mem=4G"}, monthOf(march, "", jobs).Changes[1].Edits[1], "the script is lost")
}

func TestOneLargeJobIsAdvisedByThePolicy(t *testing.T) {
	changes := monthOf(march, script, jobtest.Daily(1, nil)).Changes
	require.Len(t, changes, 2)
	assert.Equal(t, []any{2, 4 * job.GiB, 0.0}, []any{changes[0].SuggestedCores, changes[1].SuggestedMem, changes[0].Risk})
}

func TestAChangeThatWasMadeIsNotAdvisedAgain(t *testing.T) {
	m := monthOf(march, script, jobtest.Daily(35, func(day int, j *job.Job) {
		if day == 34 {
			j.Cores, j.Mem, j.TimeLimit = 2, 4*job.GiB, 3*3600
		}
	}))
	assert.Empty(t, m.Changes)
	assert.Contains(t, m.Page().Text(), "Nothing in these jobs")
}

func TestJobsThatTimeOutAreToldToAskForMoreUnlessTheyAreAChain(t *testing.T) {
	jobs := jobtest.Daily(3, func(_ int, j *job.Job) { j.State, j.TimeLimit, j.Cores = job.Timeout, 7200, 2 })
	changes := monthOf(march, script, jobs).Changes
	require.Len(t, changes, 1)
	assert.Equal(t, []any{job.TimeOut, job.Seconds(3 * 3600), 12.0}, []any{changes[0].Kind, changes[0].SuggestedTime, changes[0].Saving})
	assert.Empty(t, monthOf(march, script+"sbatch next.sh\n", jobs).Changes)
}

func TestIdleGPUsAreAChange(t *testing.T) {
	m := monthOf(march, script, jobtest.Daily(2, func(_ int, j *job.Job) { j.GPUs, j.GPUsUsed = 2, job.Some(0.0) }))
	assert.Equal(t, []any{job.GPUUnder, 8.0}, []any{m.Changes[0].Kind, m.Changes[0].Saving})
}

func TestWasteIsSplitAndRanked(t *testing.T) {
	s := NewClusterBuilder(advice.Policy{}, march, june, nil)
	s.Add("bob", jobtest.Daily(2, func(_ int, j *job.Job) { j.Account, j.Queue = "biology", "long"; jobtest.Took(j, 2*time.Hour, 15) }))
	s.Add("alice", jobtest.Daily(1, nil))
	c := s.Cluster()
	for want, list := range map[string][]Usage{"alice bob": c.Users, "physics biology": c.Accounts, "short long": c.Queues, "htc hpc": c.Classes} {
		assert.Equal(t, want, list[0].Name+" "+list[1].Name)
		assert.Equal(t, []float64{28, 4}, []float64{list[0].Cores.Unused(), list[1].Cores.Unused()})
	}
}

func TestWhetherAdviceWasFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		later func(*job.Job)
		want  Outcome
	}{
		"fewer cores":     {func(j *job.Job) { j.Cores = 4 }, Outcome{Followed: 1}},
		"more threads":    {func(j *job.Job) { jobtest.Took(j, time.Hour, 15) }, Outcome{Followed: 1}},
		"a token change":  {func(j *job.Job) { j.Cores = 14 }, Outcome{NotFollowed: 1}},
		"another script":  {func(j *job.Job) { j.Name, j.Cores = "plot", 1 }, Outcome{NoLaterRun: 1}},
		"our own restart": {func(j *job.Job) { j.ID, j.Cores = "1", 2 }, Outcome{NoLaterRun: 1}},
	} {
		jobs := jobtest.Daily(2, nil)
		told := job.Alert{Advice: job.Advice{Kind: job.CPUUnder, SuggestedCores: 2}, At: jobs[0].End, Job: jobs[0], Action: job.Mail}
		unsent := job.Alert{Advice: job.Advice{Kind: job.MemUnder, SuggestedMem: job.GiB}, At: told.At, Job: told.Job, Action: job.NoAction}
		c.later(&jobs[1])
		s := NewClusterBuilder(advice.Policy{}, march, june, []job.Alert{told, told, unsent})
		s.Add("alice", jobs)
		c.want.Kind = job.CPUUnder
		assert.Equal(t, []Outcome{c.want}, s.Cluster().Advice, name)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+a": "'+a", "@b": "'@b", "-c": "'-c", "\t=d": "' =d", "a;=e": "a;'=e", "a,\"b\"\n=c": `a,"b"\x0a=c`, "a-b": "a-b",
	} {
		s := NewClusterBuilder(advice.Policy{}, march, june, nil)
		s.Add(name, jobtest.Daily(1, func(_ int, j *job.Job) { j.MemPeak = 0 }))
		var out strings.Builder
		require.NoError(t, s.Cluster().CSV(&out))
		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, []string{"user", want, "1", "32.00", "32.00", "4.00", "28.00", "", ""}, rows[2][:9])
	}
	m := monthOf(march, strings.Replace(script, "32G", "32G # \x1b[2J", 1), jobtest.Daily(3, func(_ int, j *job.Job) { j.Name = "\x1b[2Ja" }))
	assert.NotContains(t, m.Page().Text(), "\x1b")
}

func TestFewerCoresComeWithTheTimeThatTheyNeed(t *testing.T) {
	jobs := jobtest.Daily(20, func(_ int, j *job.Job) { j.TimeLimit = 2.5 * 3600 })
	tight := strings.Replace(script, "1-0", "2:30:00", 1)
	m := monthOf(march, tight, jobs)
	require.Equal(t, job.CPUUnder, m.Changes[0].Kind)
	assert.Contains(t, m.Changes[0].Edits, job.Edit{Line: 4, Before: "#SBATCH -t 2:30:00", After: "#SBATCH -t 3:45:00"})
	assert.Contains(t, m.Page().Text(), "In all, ask for 2 cores, 4 GiB of memory and a time limit of 3 h 45 min.")
	assert.Zero(t, monthOf(march, tight+"sbatch next.sh\n", jobs).Changes[0].SuggestedTime, "a chain")
}

func TestALimitThatKilledARunOfTheMonthIsNotLowered(t *testing.T) {
	jobs := jobtest.Daily(30, nil)
	require.Contains(t, monthOf(march, script, jobs).Page().Text(), "of memory, not 32 GiB")
	jobs[1].State = job.OutOfMemory
	assert.NotContains(t, monthOf(march, script, jobs).Page().Text(), "of memory, not 32 GiB")
}

func TestUnknownCoresAreNotZeroCoreHours(t *testing.T) {
	m := monthOf(march, script, jobtest.Daily(2, func(_ int, j *job.Job) { j.Cores = 0 }))
	assert.Contains(t, m.Page().Text(), "Your 2 finished jobs recorded no cores")
}
