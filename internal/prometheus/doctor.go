package prometheus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// Check names this package's findings.
const Check check.Check = "prometheus"

var figureTitles = [figureCount]string{cores: "cores", memory: "memory", gpu: "GPUs", gpuMemory: "GPU memory", gpuSize: "GPU size"}

// Examine says of each figure whether Prometheus has it now for the jobs that run.
func (s *Source) Examine(ctx context.Context, running []job.Job, now time.Time) (found []check.Finding) {
	c, err := newClient(s.config)
	if errors.Is(err, fs.ErrPermission) {
		return []check.Finding{Check.Skips("only the monitor may read prometheus.token_file, so your commands do not ask Prometheus")}
	} else if err != nil {
		return []check.Finding{Check.Fails(err, "put the token or password in that file")}
	}
	if _, err := c.queryRange(ctx, "1", now.Unix(), now.Unix(), fineStep); err != nil {
		return []check.Finding{Check.Fails(err, "check prometheus.url; the scheduler's figures are used meanwhile")}
	}
	for f := range figureCount {
		// The GPUs' own line says if they are not read at all.
		if f <= gpu || s.queries[gpu] != "" {
			found = append(found, s.examineFigure(ctx, c, f, running, now))
		}
	}
	return found
}

func (s *Source) examineFigure(ctx context.Context, c client, f figure, running []job.Job, now time.Time) check.Finding {
	title := figureTitles[f]
	if s.queries[f] == "" {
		return Check.Skips(title + ": none of prometheus.exporters gives this figure")
	}
	at := now.Unix() - resolution
	all, err := c.queryRange(ctx, strings.ReplaceAll(s.queries[f], "$ids", ".+"), at, at, fineStep)
	if err != nil {
		return Check.Fails(title+": "+err.Error(), fmt.Sprintf("check prometheus.queries.%s and prometheus.selector", f))
	}
	seriesOf := map[string][]labels{}
	for _, series := range all {
		id := job.ShortID(series.Labels.Job)
		seriesOf[id] = append(seriesOf[id], series.Labels)
	}
	var wanted, covered int
	var lacking *attempt
	for i := range running {
		j := &running[i]
		if _, _, ok := readablePeriod(j, now); !ok || f.isOfDevice() && j.GPUs == 0 {
			continue
		}
		a := s.newAttempt(j)
		for _, l := range seriesOf[a.id] {
			a.add(f, readings{labels: l})
		}
		wanted++
		if a.coversNodes(f) || f.isOfDevice() && !a.isAmbiguous[f] && len(a.tracks[f]) >= j.GPUs {
			covered++
		} else {
			lacking = a
		}
	}
	switch {
	case wanted == 0:
		return Check.Passes("%s: the query gives %d series, but no such job has run for 5 minutes to compare them with%s", title, len(all), s.blindSpot(f))
	case covered*10 >= wanted*9:
		return Check.Passes("%s: seen for %d of %s%s", title, covered, text.Count(wanted, "running job"), s.blindSpot(f))
	}
	cause, remedy := diagnose(f, lacking, seriesOf)
	return Check.Warns(fmt.Sprintf("%s: seen for %d of %s; %s", title, covered, text.Count(wanted, "running job"), cause), remedy)
}

// blindSpot says what the query in force cannot show.
func (s *Source) blindSpot(f figure) string {
	isPreset := func(name string) bool {
		alone := s.config
		alone.Exporters = []string{name}
		alone.Queries = presets[name]
		return queriesOf(alone)[f] == s.queries[f] && slices.Contains(s.config.Exporters, name)
	}
	switch {
	case f == cores:
		return "; only jobcoach agent shows threads that wait for a core"
	case f == memory && isPreset("cgroup"):
		return "; the cgroup exporter cannot tell shared memory from the file cache, so both are left out, unlike with jobstats or jobcoach agent"
	case f == gpu && isPreset("jobstats"):
		return "; Jobstats' exporter does not show video encoding or decoding, unlike dcgm or jobcoach agent"
	}
	return ""
}

var sluid = text.Pattern(`^s[0-9A-Z]{13}$`)

// diagnose says why one job lacks a figure.
func diagnose(f figure, a *attempt, seriesOf map[string][]labels) (cause, remedy string) {
	const byJobID = "set CgroupJobIdPaths=yes in cgroup.conf"
	own := seriesOf[a.id]
	for id := range seriesOf {
		if len(own) == 0 && sluid().MatchString(id) {
			return "the series name jobs by SLUID", byJobID
		}
	}
	switch {
	case len(own) == 0 && f.isOfDevice():
		return "no series names job " + a.id, "have the prolog write each GPU's job where the exporter reads it, and check prometheus.selector"
	case len(own) == 0:
		return "no series names job " + a.id, "see that its nodes are scraped, and check prometheus.exporters and prometheus.selector; from Slurm 26.05, " + byJobID
	case a.isAmbiguous[f]:
		return "several machines have series under the name of a node of job " + a.id, "set prometheus.cluster or prometheus.selector to pick this cluster's"
	case len(a.tracks[f]) > 0:
		return "job " + a.id + " lacks series on some of its nodes or GPUs", "see that every node is scraped; under Slurm, PrologFlags=Contain gives a job a cgroup on each"
	case isOtherCluster(a.cluster, own[0].Cluster):
		return fmt.Sprintf("the series have cluster=%q, not %q", text.Clip(own[0].Cluster, 60), a.cluster), "if they are this cluster's, set prometheus.cluster to that value"
	}
	return fmt.Sprintf("job %s runs on %s, but its series name %q", a.id, a.nodes[0], text.Clip(own[0].Instance, 60)),
		"set prometheus.node_label to a label that has the node's name"
}
