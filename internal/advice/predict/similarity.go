package predict

import "jobcoach/internal/advice/workload"

// similarity is how a past run relates to a job.
type similarity int

const (
	otherWork similarity = iota
	otherName
	// maybeSimilar says that nothing tells the two apart, and nothing ties them.
	maybeSimilar
	sameName
	sameWork
)

func (r *run) similarity(to *run) similarity {
	switch {
	case r.work != "" && r.work == to.work:
		return sameWork
	case r.name != "" && r.name == to.name && workload.MayOverlap(r.work, to.work):
		return sameName
	case r.work != "" && to.work != "":
		return otherWork
	case r.name != "" && to.name != "":
		return otherName
	}
	return maybeSimilar
}

// isSimilar falls back on the request where nothing else is known of two jobs.
func (r *run) isSimilar(next *run, of Resource) bool {
	similarity := r.similarity(next)
	return similarity > maybeSimilar || similarity == maybeSimilar && r.of[of].asked == next.of[of].asked
}

// isSameTask takes a changed request for a changed task, unless a known script has only
// been trimmed to what it used.
func (r *run) isSameTask(next *run) bool {
	was, is := &r.of, &next.of
	sameCores := r.cores == next.cores
	if r.similarity(next) <= maybeSimilar {
		return sameCores && was[Time].asked == is[Time].asked && was[Memory].asked == is[Memory].asked
	}
	trimmedCores := r.cores > next.cores && was[Cores].used > 0 && was[Cores].used <= float64(next.cores)
	asksNoMore := was[Time].asked >= is[Time].asked && was[Memory].asked >= is[Memory].asked
	return (sameCores || trimmedCores) && asksNoMore
}

func (r *run) sharesArray(with *run) bool { return r.array != "" && r.array == with.array }
