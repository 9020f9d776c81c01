package predict

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
)

func calibrationOf(jobs []job.Job, now time.Time) (c Calibration) {
	byUser := map[string][]job.Job{}
	for _, j := range jobs {
		byUser[j.User] = append(byUser[j.User], j)
	}
	for _, user := range slices.Sorted(maps.Keys(byUser)) {
		c.AddUser(byUser[user], now)
	}
	return c
}

// changingSite generates a history that misleads the weights. Each script is submitted daily, in a
// burst. It takes 2 hours at first, and at some point grows to 20, after which its user
// moves on to a new script.
type changingSite struct {
	users, days, burst int
	// growth is the chance of that on each day after a script's fourth.
	growth float64
}

func (s changingSite) jobs() (jobs []job.Job) {
	random := rand.New(rand.NewPCG(3, 4))
	for user := range s.users {
		script, age := 0, 0
		for day := range s.days {
			name := fmt.Sprintf("%c%c", 'a'+script/26, 'a'+script%26)
			length := 2 * time.Hour
			age++
			if age > 4 && random.Float64() < s.growth {
				length = 20 * time.Hour
				script++
				age = 0
			}
			for range s.burst {
				j := jobtest.Run(len(jobs), jobtest.March.Add(time.Duration(day+user)*jobtest.Day))
				j.User = fmt.Sprint("u", user)
				j.Name = name
				jobtest.Took(&j, length, 16)
				j.MemPeak = 0
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

// timeScores returns the backtest of time, and the same with no correction.
func timeScores(jobs []job.Job) (corrected, uncorrected Result) {
	var p Replay
	for _, j := range jobs {
		p.Add(j)
	}
	var e evidence
	for _, h := range p.histories() {
		for _, r := range h.runs {
			e.gather(h.viewAtSubmission(r), Time)
			uncorrected.addSuggestion(r, Time, e.suggest(0))
		}
	}
	uncorrected.finish()
	return *p.Backtest(0)[Time], uncorrected
}

func TestHopefulWeightsAreCorrected(t *testing.T) {
	for name, s := range map[string]changingSite{
		// No user stays long enough to have much of a score.
		"passing users": {users: 500, days: 7, burst: 1, growth: 0.4},
		"bursts":        {users: 12, days: 60, burst: 6, growth: 0.3},
	} {
		t.Run(name, func(t *testing.T) {
			corrected, uncorrected := timeScores(s.jobs())
			require.Greater(t, uncorrected.Short, 0.1)
			require.Greater(t, uncorrected.Short, 2*uncorrected.StatedShort)
			// What remains is lost while the score is learnt.
			assert.Less(t, corrected.Short, uncorrected.Short/3)
		})
	}
}

func TestASteadySiteKeepsItsAdviceAndItsRisksComeTrue(t *testing.T) {
	corrected, _ := timeScores(changingSite{users: 15, days: 150, burst: 1, growth: 0.03}.jobs())
	assert.InEpsilon(t, corrected.StatedShort, corrected.Short, 0.5)
	assert.Greater(t, corrected.WasteRemoved, 0.5)
}

func TestACorrectionHoldsForTheBetsThatItLeadsTo(t *testing.T) {
	assert.InDelta(t, 0.7, honestCorrection(lossRatios{0.7, 5, 5, 5}), 1e-9)
	assert.InDelta(t, 3, honestCorrection(lossRatios{3, 3, 3, 3}), 1e-9)
	assert.InDelta(t, 6, honestCorrection(lossRatios{2, 4, 6, 6}), 1e-9)
	assert.InDelta(t, 20, honestCorrection(lossRatios{2, 5, 10, 20}), 1e-9)
}

func TestAUserWhoseBetsWereLostIsToldAHigherRisk(t *testing.T) {
	jobs := changingSite{users: 1, days: 70, burst: 1, growth: 0.2}.jobs()
	for day := range 8 {
		jobs = append(jobs, jobtest.Run(100+day, jobtest.March.Add(time.Duration(71+day)*jobtest.Day)))
	}
	h := HistoryOf(jobs, Calibration{})
	var e evidence
	v := h.viewFor(runOf(jobs[len(jobs)-1]), len(jobs))
	e.gather(v, Time)
	h.calibrate(&e, v, &h.cluster)
	assert.Greater(t, e.correction, 1.5*honestCorrection(h.cluster.lossRatios(Time)))
}

func TestABurstIsOneBet(t *testing.T) {
	tallyWith := func(burst int, length time.Duration) Tally {
		jobs := jobtest.Daily(8, nil)
		for i := range burst {
			j := jobtest.Run(100+i, jobtest.March.Add(8*jobtest.Day+time.Duration(i)*time.Second))
			jobtest.Took(&j, length, 2)
			jobs = append(jobs, j)
		}
		return calibrationOf(jobs, jobtest.March.Add(11*jobtest.Day)).Time
	}
	for length, lost := range map[time.Duration]float64{2 * time.Hour: 0, 20 * time.Hour: 1} {
		one, many := tallyWith(1, length), tallyWith(80, length)
		assert.Equal(t, lost, many.Lost[0])
		assert.Greater(t, one.Expected[0], tallyWith(0, length).Expected[0])
		assert.InDeltaSlice(t, one.Expected[:], many.Expected[:], 1e-6)
	}
}

func TestACalibrationReadsOnlyRecentWholeDays(t *testing.T) {
	jobs := jobtest.Daily(3*talliedRuns, nil)
	end := jobs[len(jobs)-1].End
	assert.Equal(t, CalibrationDays, calibrationOf(jobs, end).Jobs)
	assert.Equal(t, calibrationOf(jobs[:len(jobs)-1], end), calibrationOf(jobs, end.Add(time.Hour)))
	assert.Zero(t, calibrationOf(jobs, end.Add((CalibrationDays+1)*jobtest.Day)))

	flood := changingSite{users: 1, days: 10, burst: 50}.jobs()
	assert.Equal(t, talliedRuns, calibrationOf(flood, jobtest.March.Add(11*jobtest.Day)).Jobs)
}

func TestAStoredCalibrationMovesAPrediction(t *testing.T) {
	jobs := jobtest.Daily(20, nil)
	timeUnder := func(stored string) Suggestion {
		var c Calibration
		require.NoError(t, json.Unmarshal([]byte(stored), &c))
		return HistoryOf(jobs, c).Predict(jobs[0], 0.3).Time
	}
	sound := timeUnder(`{"time": {"expected": [100, 50, 20, 10], "lost": [80, 40, 16, 8]}}`)
	hopeful := timeUnder(`{"time": {"expected": [100, 50, 20, 10], "lost": [400, 200, 80, 40]}}`)
	assert.Greater(t, hopeful.Risk, 2*sound.Risk)
	assert.Greater(t, timeUnder(`{}`).Risk, sound.Risk, "an unknown cluster is doubted")
}

func BenchmarkCalibration(b *testing.B) {
	jobs := slices.Collect(jobtest.Cluster(MaxJobs, 1))
	for b.Loop() {
		new(Calibration).AddUser(jobs, jobtest.March.Add(365*jobtest.Day))
	}
}
