package accounting

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/job"
	"jobcoach/internal/text"
)

// The fields of the Standard Workload Format. Memory is in KB per processor.
const (
	swfID = iota
	swfSubmit
	swfWait
	swfRun
	swfProcessors
	swfCPU
	swfMemUsed
	swfProcessorsAsked
	swfTimeAsked
	swfMemAsked
	swfStatus
	swfUser
	swfGroup
	swfExecutable
	swfQueue
	swfFields = 18
)

// swfUndated is where a trace without UnixStartTime begins: 1 January 2000.
const swfUndated = 946_684_800

type swfRecord struct {
	words  [swfFields]string
	values [swfFields]float64
}

func isSWF(line string) bool {
	return strings.HasPrefix(line, "; UnixStartTime:") || new(swfRecord).parse(line) == nil
}

func readSWF(s *source) {
	base := int64(swfUndated)
	var r swfRecord
	for line := range s.lines() {
		line, comment, _ := strings.Cut(line, ";")
		if value, ok := strings.CutPrefix(strings.TrimSpace(comment), "UnixStartTime:"); ok {
			if n, err := strconv.ParseUint(strings.TrimSpace(value), 10, 36); err == nil && n > 0 {
				base = int64(n)
			}
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := r.parse(line); err != nil {
			s.skip(s.line, err)
		} else {
			s.deliver(r.job(base))
		}
	}
}

func (r *swfRecord) parse(line string) error {
	const absurd = 1 << 35
	n := 0
	for word := range strings.FieldsSeq(line) {
		if n < swfFields {
			value, err := strconv.ParseFloat(word, 64)
			if err != nil || math.IsNaN(value) || math.Abs(value) > absurd {
				return fmt.Errorf("field %d is %q, where SWF has a number", n+1, text.Clip(word, 40))
			}
			r.words[n], r.values[n] = word, value
		}
		n++
	}
	if n != swfFields {
		return fmt.Errorf("%s, where SWF has %d", text.Count(n, "field"), swfFields)
	}
	return nil
}

func (r *swfRecord) known(field int) bool { return r.values[field] >= 0 }

func (r *swfRecord) label(prefix string, field int) string {
	if !r.known(field) {
		return ""
	}
	return prefix + r.words[field]
}

func (r *swfRecord) state() job.State {
	switch r.values[swfStatus] {
	case 0:
		return job.Failed
	case 1:
		return job.Completed
	case 5:
		return job.Cancelled
	}
	return job.State(cmp.Or(r.label("status_", swfStatus), "unknown"))
}

func (r *swfRecord) job(base int64) job.Job {
	amount := func(field int) float64 { return max(r.values[field], 0) }
	cores := math.Floor(min(cmp.Or(amount(swfProcessors), amount(swfProcessorsAsked)), math.MaxInt32))
	memory := func(field int) job.Bytes { return job.Bytes(min(amount(field)*cores*float64(job.KiB), 1<<60)) }
	j := job.Job{
		ID: r.words[swfID], User: r.label("", swfUser), Name: r.label("exe-", swfExecutable), State: r.state(),
		Account: r.label("", swfGroup), Queue: r.label("", swfQueue), Cores: int(cores),
		TimeLimit: job.Seconds(amount(swfTimeAsked)), Mem: memory(swfMemAsked), MemPeak: memory(swfMemUsed),
	}
	if r.known(swfRun) {
		j.Elapsed = job.Some(job.Seconds(r.values[swfRun]))
	}
	if r.known(swfCPU) && cores > 0 {
		j.CPU = job.Some(job.Seconds(r.values[swfCPU] * cores))
	}
	at := float64(base)
	for i, moment := range []*time.Time{&j.Submit, &j.Start, &j.End} {
		if !r.known(swfSubmit + i) {
			break
		}
		at += r.values[swfSubmit+i]
		*moment = time.Unix(int64(at), 0).UTC()
	}
	return j
}
