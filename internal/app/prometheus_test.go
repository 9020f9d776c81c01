package app

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"jobcoach/internal/config"
	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/service"
)

type oneJob struct{ service.Live }

func (oneJob) Jobs(context.Context, scheduler.Query) (scheduler.Listing, error) {
	end := time.Now().Add(-time.Hour)
	return scheduler.Listing{Jobs: []job.Job{{
		ID: "7", State: job.Completed, Nodes: []string{"n1"}, Start: end.Add(-time.Hour), End: end, MemPeak: 60 * job.GiB, MemHasCache: true,
	}}}, nil
}

func TestACommandsJobsHavePrometheusFiguresOrAWarning(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		first, _ := strconv.Atoi(r.FormValue("start"))
		var values []string
		for minute := range 60 {
			values = append(values, fmt.Sprintf(`[%d,"%d"]`, first+60*minute, int64(job.GiB)))
		}
		fmt.Fprintf(w, `{"status":"success","data":{"result":[{"metric":{"jobid":"7","instance":"n1"},"values":[%s]}]}}`, strings.Join(values, ","))
	}))
	var a App
	a.Settings.Prometheus = config.Prometheus{URL: server.URL, Queries: config.PrometheusQueries{Memory: `held{jobid=~"$ids"}`}}
	var warned error
	peak := func() job.Bytes {
		listing, err := a.withPrometheus(oneJob{}, func(err error) { warned = err }).Jobs(t.Context(), scheduler.Query{})
		require.NoError(t, err)
		return listing.Jobs[0].MemPeak
	}
	assert.Equal(t, job.GiB, peak())
	assert.NoError(t, warned)
	server.Close()
	assert.Equal(t, 60*job.GiB, peak())
	assert.ErrorContains(t, warned, "going on with the scheduler's figures")
}
