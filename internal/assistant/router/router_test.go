package router

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"jobcoach/internal/testutil/property"
)

func TestJobIDsAreToldFromOtherNumbers(t *testing.T) {
	for question, want := range map[string]string{
		"job 7": "7", "jobid=55?": "55", "#12 failed": "12", "seff 4711.": "4711", "4711_3": "4711_3", "9123[4].pbs1 died": "9123[4].pbs1", "slurm-811.out is empty": "811",
		"128 cores and 200G for 120 minutes": "", "report for 2026-03": "", "March 2026": "", "exit code 137": "", "--mem=500": "", "a100": "", "my last 5 jobs": "",
		"my job 2 months ago": "", "my 3000 tiny jobs": "", "all 300 of them": "", "the 1000 task array": "", "task 211": "", "in 2026": "", "dec 21, 2026": "", "job 2 days back": "",
		"task 97 of 100225": "100225", "task 100225_97": "100225_97", "which 100225 tasks failed": "100225", "is 4711 like other jobs": "4711", "job 300 cores": "300",
	} {
		assert.Equal(t, want, strings.Join(JobIDs(question), " "), question)
	}
}

func TestMonthsAreThoseThatHaveBegun(t *testing.T) {
	now := time.Date(2026, 3, 31, 9, 0, 0, 0, time.UTC)
	for question, want := range map[string]string{"last month": "2026-02", "in may": "2025-05", "may i": "", "january 2024": "2024-01", "march": "2026-03"} {
		_, month, _ := parsePeriod(question, now)
		assert.Equal(t, want, month, question)
	}
}

func TestAnyAmountOfTimeReachesTheDraft(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		hours, minutes := rapid.IntRange(1, 99).Draw(t, "hours"), rapid.IntRange(1, 59).Draw(t, "minutes")
		form := rapid.SampledFrom([]string{"%d hours and %d minutes", "%dh%dmin", "%d:%02d:00"}).Draw(t, "form")
		r := Router{Now: time.Now(), NamesProgram: func(string) bool { return true }}
		call := r.Route(nil, "write an amber script for "+fmt.Sprintf(form, hours, minutes))
		require.Equal(t, DraftTool, call.Tool)
		require.InDelta(t, 60*hours+minutes, call.Args.Minutes, 0)
	})
}

func TestDaysAreReadFromTheCalendar(t *testing.T) {
	wednesday := time.Date(2026, 4, 1, 9, 0, 0, 0, time.UTC)
	for words, want := range map[string]string{
		"today": "on 2026-04-01", "yesterdays job": "on 2026-03-31", "the day before yesterday": "on 2026-03-30", "3 days ago": "on 2026-03-29",
		"on friday": "on 2026-03-27", "last night": "from 2026-03-31 to 2026-04-01", "since monday": "from 2026-03-30 to 2026-04-01",
		"this week": "from 2026-03-30 to 2026-04-01", "last week": "from 2026-03-23 to 2026-03-29", "two weeks ago": "from 2026-03-16 to 2026-03-22",
		"over the weekend": "from 2026-03-28 to 2026-03-29", "in the last two days": "from 2026-03-30 to 2026-04-01", "the past week": "from 2026-03-25 to 2026-04-01",
		"2 months ago": "from 2026-01-10 to 2026-02-19", "a few days ago": "from 2026-03-26 to 2026-03-31", "last month": "from 2026-03-01 to 2026-03-31",
		"on march 3rd": "on 2026-03-03", "24 dec": "on 2025-12-24", "2026-02-07": "on 2026-02-07", "on the 20th": "on 2026-03-20", "mid february": "from 2026-02-10 to 2026-02-21",
		"between 3 march and 9 march": "from 2026-03-03 to 2026-03-09", "since february": "from 2026-02-01 to 2026-04-01", "before march": "up to 2026-02-28",
		"last year": "from 2025-01-01 to 2025-12-31", "in 2024": "from 2024-01-01 to 2024-12-31", "the first week of march": "from 2026-03-01 to 2026-03-07", "the last week of february": "from 2026-02-22 to 2026-02-28",
		"last 3 days":                "from 2026-03-29 to 2026-04-01",
		"the last 99999999999 weeks": "from 2016-03-30 to 2026-04-01",
	} {
		p, _, _ := parsePeriod(words, wednesday)
		assert.Equal(t, want, p.String(), words)
	}
	for _, words := range []string{"my last job", "can a job last 2 days", "a script for a week", "may i ask", "the first one", "per month"} {
		p, _, _ := parsePeriod(words, wednesday)
		assert.False(t, p.IsSet(), words)
	}
}
