package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/testutil/jobtest"
	"jobcoach/internal/testutil/property"
)

var tenthOfJune = time.Date(2026, 6, 10, 12, 0, 0, 0, time.Local)

func TestParsePeriod(t *testing.T) {
	for written, want := range map[string]string{
		"2026-03": "2026-03-01..2026-03-31", "2025..2025": "2025-01-01..2025-12-31", "2026-01-15..2026-2": "2026-01-15..2026-02-28",
		"2026-06..": "2026-06-01..2026-06-10", "yesterday..yesterday": "2026-06-09..2026-06-09",
		"2026-03-04T09:00..2026-03-04 17:30": "2026-03-04 09:00..2026-03-04 17:30",
		"2026-03..2026-02":                   "ends before", "2026-07..": "not begun", "2010..": "at most 10 years", "2026-02-30..": "is no date", "..2026": "is no date",
	} {
		period, err := ParsePeriod(written, tenthOfJune)
		if err != nil {
			assert.ErrorContains(t, err, want, written)
		} else {
			assert.Equal(t, want, period.format(time.DateOnly, ".."), written)
		}
	}
}

func FuzzParsePeriod(f *testing.F) {
	f.Add("2026-01-15..2026-03-04T09:00:00+02:00")
	f.Fuzz(func(t *testing.T, written string) {
		if period, err := ParsePeriod(written, tenthOfJune); err == nil {
			require.True(t, period.From.Before(period.To))
			require.LessOrEqual(t, len(newTrend(period, tenthOfJune, nil).months), 12*maxYears+1)
		}
	})
}

func TestAPeriodIsTheSumOfItsMonthsAndOfItsHalves(t *testing.T) {
	jobs := jobtest.Daily(90, func(_ int, j *job.Job) {
		j.Billing = 20
		jobtest.Took(j, 30*time.Hour, 2)
	})
	prices := &config.Prices{Currency: "EUR", BillingHour: 0.5}
	over := func(from, to int) Heading {
		period := Period{jobtest.March.Add(time.Duration(from) * time.Hour), jobtest.March.Add(time.Duration(to) * time.Hour)}
		sums := newTrend(period, tenthOfJune, prices)
		sums.add(jobs)
		return sums.heading(tenthOfJune)
	}
	assert.InDelta(t, 90*30*20*0.5, over(0, 2400).Usage.Cost.Value, 1e-6)
	property.Check(t, func(t *rapid.T) {
		from, middle, to := rapid.IntRange(0, 700).Draw(t, "from"), rapid.IntRange(701, 1400).Draw(t, "middle"), rapid.IntRange(1401, 2100).Draw(t, "to")
		whole, ofMonths := over(from, to), 0.0
		for _, month := range whole.Trend {
			ofMonths += month.BillingHours
		}
		require.InDelta(t, whole.Usage.BillingHours, ofMonths, 1e-6)
		require.InDelta(t, whole.Usage.Cost.Value, over(from, middle).Usage.Cost.Value+over(middle, to).Usage.Cost.Value, 1e-6)
	})
}

func TestWhatAJobIsCharged(t *testing.T) {
	prices := &config.Prices{Currency: "$", BillingHour: 0.5, CoreHour: 0.25, GPUHour: 100, QOSFactors: map[string]float64{"free": 0}}
	for want, change := range map[string]func(*job.Job){
		"Billing: 2,000 unit-hours. Cost: $1,000.00.": func(j *job.Job) { j.Billing = 1000 },
		"Billing: 32 unit-hours. Cost: $0.00.":        func(j *job.Job) { j.Billing, j.QOS = 16, "free" },
		"Cost: $208.00.":                              func(j *job.Job) { j.GPUs = 1 },
	} {
		j := jobtest.Run(1, jobtest.March)
		change(&j)
		assert.Equal(t, want, JobCharge(&j, job.Some(2*prices.PerHour(&j).Value), prices.Currency))
	}
	var u Usage
	for _, j := range jobtest.Daily(3, func(day int, j *job.Job) { j.Billing = day }) {
		u.add(&j, meter{span{jobtest.March, tenthOfJune}, &config.Prices{Currency: "kr", BillingHour: 1}})
	}
	assert.Equal(t, "Billing: 6 unit-hours. Cost: 6.00 kr. Billing units are not on record for 1 job. The cost leaves those out.", u.ChargeSentence("kr"))
}
