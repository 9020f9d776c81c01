package prometheus

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"jobcoach/internal/job"
)

// reading is one step of one series.
type reading struct {
	// seen is the seconds of the step that have samples.
	end, step, seen int64
	// value is the step's mean, or for memory its peak. high is what it reached for a tenth of the time.
	value, high float64
}

// readings are those of one series and span, oldest first.
type readings struct {
	attempt *attempt
	labels  labels
	steps   []reading
}

// maxValue is the most that each figure can truly be. Exporters mark a missing value with more.
var maxValue = [figureCount]float64{cores: 1e5, memory: 1 << 50, gpu: 1, gpuMemory: 1 << 40, gpuSize: 1 << 40}

// fetch reads a batch. A long step also needs its count of samples, since it may have a gap within it.
func (c client) fetch(ctx context.Context, f figure, query string, b batch) ([]readings, error) {
	spansOf := make(map[string][]span, len(b.spans))
	for _, s := range b.spans {
		spansOf[s.attempt.id] = append(spansOf[s.attempt.id], s)
	}
	query = forJobs(query, slices.Sorted(maps.Keys(spansOf)))
	functions := []string{"avg_over_time("}
	if f.isPeak() {
		functions = []string{"max_over_time("}
	}
	if b.step > fineStep {
		functions = append(functions, "count_over_time(")
	}
	if b.step > fineStep && f == cores {
		functions = append(functions, "quantile_over_time(0.9, ")
	}
	var answers [3][]series
	for i, function := range functions {
		var err error
		if answers[i], err = c.queryRange(ctx, overStep(function, query, b.step), b.from+b.step, b.to, b.step); err != nil {
			return nil, err
		}
	}
	counts, highs := byLabels(answers[1]), byLabels(answers[2])
	found := make([]readings, 0, len(answers[0]))
	for _, series := range answers[0] {
		for _, s := range spansOf[job.ShortID(series.Labels.Job)] {
			if steps := s.read(series.Samples, counts[series.Labels], highs[series.Labels], maxValue[f]); len(steps) > 0 {
				found = append(found, readings{s.attempt, series.Labels, steps})
			}
		}
	}
	return found, nil
}

func byLabels(all []series) map[labels]samples {
	index := make(map[labels]samples, len(all))
	for _, s := range all {
		index[s.Labels] = s.Samples
	}
	return index
}

// read returns the span's steps of a series. One with an impossible value is a gap.
func (s span) read(values, counts, highs samples, limit float64) []reading {
	isPossible := func(value float64) bool { return value >= 0 && value <= limit }
	steps := make([]reading, 0, min(len(values), int((s.to-s.from)/s.step)))
	for _, v := range values {
		if v.at-s.step < s.from || v.at > s.to || !isPossible(v.value) {
			continue
		}
		r := reading{end: v.at, step: s.step, seen: s.step, value: v.value, high: v.value}
		if s.step > fineStep {
			r.seen = min(int64(counts.at(v.at))*resolution, s.step)
		}
		if high := highs.at(v.at); isPossible(high) {
			r.high = max(r.high, high)
		}
		if r.seen > 0 {
			steps = append(steps, r)
		}
	}
	return steps
}

// at returns 0 where there is no sample.
func (s samples) at(t int64) float64 {
	if i, found := slices.BinarySearchFunc(s, t, func(v sample, t int64) int { return cmp.Compare(v.at, t) }); found {
		return s[i].value
	}
	return 0
}
