package assistant

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/assistant/router"
	"jobcoach/internal/auth"
	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/service"
	"jobcoach/internal/testutil/jobtest"
)

var lastYear = time.Now().AddDate(-1, 0, 0).Format(time.DateOnly)

func callTool(t *testing.T, session service.Session, tool, arguments string) Output {
	t.Helper()
	out, err := newAssistant(t, config.LLM{}).Call(t.Context(), session, tool, json.RawMessage(arguments))
	require.NoError(t, err)
	return out
}

// Eight runs of align held 16 cores and 32 GiB for 2 hours each, and are advised 2 cores and 4 GiB.
func TestCostAndSavingsAreAtTheSitesPrices(t *testing.T) {
	s := newService(t)
	s.Prices = config.Prices{Currency: "€", CoreHour: 0.5, GiBHour: 0.25}
	cost := callTool(t, s.For(alice), router.CostTool, `{"name":"align"}`)
	assert.Equal(t, "256 core-hours", cost.Facts["hours_requested"])
	assert.Equal(t, "€256", cost.Facts["cost"][:len("€256")])
	assert.Contains(t, callTool(t, s.For(alice), router.CostTool, `{"job":"101"}`).Text, "Job 101 (align) held 32 core-hours. Cost: €32")

	savings := callTool(t, s.For(alice), router.SavingsTool, `{"name":"align","since":"`+lastYear+`"}`)
	assert.Contains(t, savings.Text, "freed 224 core-hours and 448 GiB-hours of memory, worth €224")
}

func TestTwoRunsAreComparedWithTheirScripts(t *testing.T) {
	s := newService(t)
	faster := jobtest.Run(110, time.Now().Add(-3*time.Hour))
	jobtest.Took(&faster, time.Hour, 14)
	faster.Script = "changed"
	_, err := s.Store.AddJobs(t.Context(), []job.Job{faster}, map[string]string{"changed": alignScript + "export OMP_NUM_THREADS=16\n"})
	require.NoError(t, err)
	compared := callTool(t, s.For(alice), router.CompareTool, `{"job":110}`).Text
	assert.Contains(t, compared, "Job 110 (align) against job 102 (align)")
	assert.Contains(t, compared, "Job 110 (align) took 50% less time. Job 110 (align) used its cores better.")
	assert.Contains(t, compared, "+ export OMP_NUM_THREADS=16")
	assert.Contains(t, callTool(t, s.For(alice), router.CompareTool, `{"job":110,"other_job":110}`).Text, "against job 102")
}

func TestAJobIsFoundAmongThousandsAndYearsBack(t *testing.T) {
	s := newService(t)
	old := jobtest.Run(7, time.Now().AddDate(-2, 0, 0))
	old.Name, old.State = "thesis", job.OutOfMemory
	jobs := []job.Job{old}
	for id := 1000; id < 4001; id++ {
		j := jobtest.Run(id, time.Now().AddDate(0, -3, 0).Add(time.Duration(id)*time.Minute))
		j.Name = "sweep_" + []string{"red", "blue"}[id%2]
		jobs = append(jobs, j)
	}
	_, err := s.Store.AddJobs(t.Context(), jobs, nil)
	require.NoError(t, err)
	a := newAssistant(t, config.LLM{})
	for question, want := range map[string]string{
		"why did my job run out of memory?":         `Job 7 \(thesis\)`,
		"how efficient was my job 2 years ago":      `Job 7 \(thesis\)`,
		"how efficient was my sweep job":            `^Several of your jobs have sweep in the name\. Which do you mean: sweep_red or sweep_blue\?$`,
		"how efficient was my last blue sweep job?": `Job 3999 \(sweep_blue\)`,
		"how efficient were my 3000 sweep jobs":     `3,001 jobs with sweep in the name`,
	} {
		assert.Regexp(t, want, ask(t, a, s.For(alice), question).Text, question)
	}
}

func TestOnlyAnAdminsToolSpeaksOfOtherUsers(t *testing.T) {
	s := newService(t)
	arguments := `{"measure":"core_hours","since":"` + lastYear + `"}`
	assert.Contains(t, callTool(t, s.For(auth.Caller{User: "root", Admin: true}), router.ClusterTool, arguments).Text, "- bob: 106 core-hours.")
	assert.NotContains(t, callTool(t, s.For(alice), router.ClusterTool, arguments).Text, "bob")
	for _, tool := range Tools() {
		if tool.Name == router.ClusterTool {
			continue
		}
		for _, arguments := range []string{`{}`, `{"job":200}`, `{"name":"bobs_patent"}`, `{"job":101,"other_job":200}`} {
			out, _ := newAssistant(t, config.LLM{}).Call(t.Context(), s.For(auth.Caller{User: "alice", Admin: true}), tool.Name, json.RawMessage(arguments))
			assert.NotRegexp(t, `53 cores|\(bobs_patent\)`, out.Text, tool.Name)
		}
	}
}

func TestABadArgumentIsNamed(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"about":"sad"}`: `about is one of waiting, `, `{"since":"soon"}`: `"soon" is no date`, `{"since":"2026-03-04","until":"2026-03-01"}`: "ends before it begins",
	} {
		_, err := newAssistant(t, config.LLM{}).Call(t.Context(), newService(t).For(alice), router.JobsTool, json.RawMessage(arguments))
		require.ErrorIs(t, err, service.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}
