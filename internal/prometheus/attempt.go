package prometheus

import (
	"slices"
	"strings"
	"time"
)

// attempt is what has been read so far of one run of a job.
type attempt struct {
	id string
	// cluster is "" where its name is not known.
	cluster string
	nodes   []string
	tracks  [figureCount][]track
	// until is how far each figure has been read, and asked when any was last wanted.
	until [figureCount]int64
	asked time.Time
	// isAmbiguous marks a figure of which two machines could both be one of the nodes.
	isAmbiguous [figureCount]bool
}

// track sums up one series.
type track struct {
	node int
	// source has the labels of the machine and device.
	source labels
	// last is the end of its last step, and seen the seconds that had samples.
	last, seen int64
	// sum is of each value times its seconds, and idle is the unbroken seconds at 0 up to last.
	sum, peak float64
	idle      int64
	// course is kept for cores only.
	course course
}

// add takes a series' readings, unless they are of another cluster or node.
func (a *attempt) add(f figure, r readings) {
	source := r.labels
	source.Instance, _, _ = strings.Cut(source.Instance, ":")
	node := slices.IndexFunc(a.nodes, func(name string) bool { return isSameHost(name, source.Instance) })
	if node < 0 || isOtherCluster(a.cluster, source.Cluster) {
		return
	}
	t := a.trackOf(f, node, source)
	for _, step := range r.steps {
		if step.end-step.step >= t.last {
			t.add(f, step)
		}
	}
}

func isOtherCluster(ours, label string) bool {
	return ours != "" && label != "" && !strings.EqualFold(ours, label)
}

// isSameHost lets either name leave out the domain.
func isSameHost(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return strings.EqualFold(a, b[:len(a)]) && (len(a) == len(b) || b[len(a)] == '.')
}

func (a *attempt) trackOf(f figure, node int, source labels) *track {
	for i := range a.tracks[f] {
		t := &a.tracks[f][i]
		if t.node != node {
			continue
		}
		if t.source == source {
			return t
		}
		if !f.isOfDevice() || t.source.Instance != source.Instance || t.source.Cluster != source.Cluster {
			a.isAmbiguous[f] = true
		}
	}
	a.tracks[f] = append(a.tracks[f], track{node: node, source: source})
	return &a.tracks[f][len(a.tracks[f])-1]
}

func (t *track) add(f figure, r reading) {
	if r.end-r.step > t.last {
		t.idle = 0
	}
	t.idle += r.step
	if r.value > 0 || r.seen < r.step {
		t.idle = 0
	}
	t.last = r.end
	t.seen += r.seen
	t.sum += r.value * float64(r.seen)
	t.peak = max(t.peak, r.value)
	if f == cores {
		t.course.add(r, t.seen)
	}
}

// markRead leaves the last minutes to be read again where they lack samples, which may yet arrive.
func (a *attempt) markRead(f figure, to, now int64) {
	const maxDelay = 10 * 60
	complete := to
	if len(a.tracks[f]) < len(a.nodes) {
		complete = 0
	}
	for i := range a.tracks[f] {
		complete = min(complete, a.tracks[f][i].last)
	}
	a.until[f] = max(a.until[f], complete, min(to, roundDown(now-maxDelay, fineStep)))
}
