package index

import (
	"cmp"
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// blockLength keeps a block's texts within a uint16, and an update cheap.
const blockLength = 1024

// The texts of a row. The name and the rule are in lower case.
const (
	idText = iota
	nameText
	ruleText
	nodesText
	textsPerRow
)

// row has no pointer, so the garbage collector never reads one.
type row struct {
	// began is the submission of a job that never ran.
	ended, began                 int64
	kind                         uint32
	elapsed, memory, waste, cost float32
	cores, gpus                  int32
	texts                        [textsPerRow]uint16
	neverRan                     bool
}

// block is some of one user's jobs. It is never changed, so a search needs no lock.
type block struct {
	user string
	rows []row
	// The block's different texts follow each other. Text n lies from offsets[n] to offsets[n+1].
	texts   string
	offsets []uint32
	// open has the job of each row, where these run or wait.
	open []*job.Job
}

func (b *block) text(n uint16) string { return b.texts[b.offsets[n]:b.offsets[n+1]] }

// id is without the cluster that a key may end with.
func (b *block) id(r *row) string {
	id, _, _ := strings.Cut(b.text(r.texts[idText]), "@")
	return id
}

func (b *block) key(r *row) store.JobKey {
	key := store.JobKey{User: b.user, ID: b.text(r.texts[idText]), Started: r.began, Ended: r.ended}
	if r.neverRan {
		key.Started = r.ended
	}
	return key
}

// builder makes one user's blocks.
type builder struct {
	user    string
	names   *dictionary
	measure Measure
	done    []*block

	rows    []row
	texts   []byte
	offsets []uint32
	numbers map[string]uint16
}

func newBuilder(user string, names *dictionary, measure Measure) *builder {
	return &builder{user: user, names: names, measure: measure, offsets: []uint32{0}, numbers: map[string]uint16{}}
}

func (b *builder) addJob(key store.JobKey, j *job.Job) {
	amounts := b.measure.Of(j)
	r := row{
		ended: key.Ended, began: key.Started, elapsed: float32(j.Elapsed.Value), cores: int32(j.Cores), gpus: int32(j.WholeGPUs()),
		memory: float32(amounts.Memory), waste: float32(amounts.Waste), cost: float32(amounts.Cost),
	}
	if j.Start.IsZero() && key.Started == key.Ended {
		r.neverRan = true
		r.began = cmp.Or(j.Submit, j.End).Unix()
	}
	var nodes string
	r.kind, nodes = b.names.encode(j)
	b.add(r, [...]string{key.ID, strings.ToLower(j.Name), strings.ToLower(j.Title()), nodes})
}

func (b *builder) add(r row, texts [textsPerRow]string) {
	for i, text := range texts {
		number, isKnown := b.numbers[text]
		if !isKnown {
			number = uint16(len(b.offsets) - 1)
			b.numbers[text] = number
			b.texts = append(b.texts, text...)
			b.offsets = append(b.offsets, uint32(len(b.texts)))
		}
		r.texts[i] = number
	}
	b.rows = append(b.rows, r)
	if len(b.rows) == blockLength {
		b.flush()
	}
}

func (b *builder) flush() {
	if len(b.rows) == 0 {
		return
	}
	b.done = append(b.done, &block{user: b.user, rows: slices.Clone(b.rows), texts: string(b.texts), offsets: slices.Clone(b.offsets)})
	b.rows, b.texts, b.offsets = b.rows[:0], b.texts[:0], b.offsets[:1]
	clear(b.numbers)
}

func (b *builder) copyRows(from []*block, keeps func(ended int64) bool) {
	for _, old := range from {
		for _, r := range old.rows {
			if !keeps(r.ended) {
				continue
			}
			var texts [textsPerRow]string
			for i, number := range r.texts {
				texts[i] = old.text(number)
			}
			b.add(r, texts)
		}
	}
}

// replace returns the blocks with the rows that read adds in place of those of a range.
func (b *builder) replace(old []*block, changed store.EndRange, read func() error) ([]*block, error) {
	first := 0
	for first < len(old) && old[first].rows[len(old[first].rows)-1].ended < changed.From {
		first++
	}
	end := first
	for end < len(old) && old[end].rows[0].ended <= changed.To {
		end++
	}
	// A neighbour with room is joined in, or each pass would leave a small block.
	if first > 0 && len(old[first-1].rows) < blockLength {
		first--
	}
	if end < len(old) && len(old[end].rows) < blockLength {
		end++
	}
	b.copyRows(old[first:end], func(ended int64) bool { return ended < changed.From })
	if err := read(); err != nil {
		return nil, err
	}
	b.copyRows(old[first:end], func(ended int64) bool { return ended > changed.To })
	b.flush()
	return slices.Concat(old[:first], b.done, old[end:]), nil
}
