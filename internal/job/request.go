package job

import (
	"cmp"
	"fmt"
	"strings"

	"jobcoach/internal/text"
)

// Request is what can be changed in a job while it waits.
type Request struct {
	Shape
	TimeLimit Seconds `json:"time_limit_seconds,omitempty"`
}

// Same allows for the rounding of memory.
func (r Request) Same(other Request) bool {
	return r.Shape.Same(other.Shape) && r.TimeLimit == other.TimeLimit
}

// Size returns the request's totals.
func (r Request) Size() Size { return Size{Cores: r.Cores(), Mem: r.Mem(), TimeLimit: r.TimeLimit} }

// Size is a request in totals.
type Size struct {
	Cores     int     `json:"cores,omitempty"`
	Mem       Bytes   `json:"mem_bytes,omitempty"`
	TimeLimit Seconds `json:"time_limit_seconds,omitempty"`
}

// Size returns what the job asks for now.
func (j *Job) Size() Size { return Size{Cores: j.CoresChosen(), Mem: j.Mem, TimeLimit: j.TimeLimit} }

// sameMemory allows for memory that is shared out in whole MiB.
func (s Size) sameMemory(other Size) bool {
	difference := s.Mem - other.Mem
	return max(difference, -difference) < Bytes(max(s.Cores, other.Cores, 1))*MiB
}

// Exceeds reports whether some part is larger than the other's.
func (s Size) Exceeds(other Size) bool {
	isLonger := other.TimeLimit > 0 && s.TimeLimit > other.TimeLimit
	return s.Cores > other.Cores || s.Mem > other.Mem && !s.sameMemory(other) || isLonger
}

// Against words the parts that differ, as in "2 cores in place of 8". It is "" if none does.
func (s Size) Against(old Size) string {
	var parts []string
	if s.Cores != old.Cores {
		parts = append(parts, fmt.Sprintf("%s in place of %d", text.Count(s.Cores, "core"), old.Cores))
	}
	if !s.sameMemory(old) && s.Mem > 0 && old.Mem > 0 {
		parts = append(parts, fmt.Sprintf("%s of memory in place of %s", s.Mem, old.Mem))
	}
	if s.TimeLimit != old.TimeLimit && s.TimeLimit != 0 && old.TimeLimit != 0 {
		parts = append(parts, fmt.Sprintf("a time limit of %s in place of %s", s.TimeLimit, old.TimeLimit))
	}
	last := len(parts) - 1
	if last < 1 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}

// SetOriginal records the request that the job was submitted with, if it has another now.
// A task that started just before its array was changed has not.
func (j *Job) SetOriginal(original Size) {
	if original.Cores > 0 && j.Cores > 0 && j.Size().Against(original) != "" {
		j.Original = original
	}
}

// WasChanged reports whether jobcoach changed the job's request while it waited.
func (j *Job) WasChanged() bool { return j.Original.Cores > 0 }

// AsSubmitted returns the job with the request that its script, or its command line, still makes.
func (j Job) AsSubmitted() Job {
	if !j.WasChanged() {
		return j
	}
	if j.Original.Cores != j.CoresChosen() {
		j.Cores, j.CoresAsked = j.Original.Cores, 0
	}
	j.Mem = cmp.Or(j.Original.Mem, j.Mem)
	j.TimeLimit = cmp.Or(j.Original.TimeLimit, j.TimeLimit)
	j.Original = Size{}
	return j
}

// ChangeNote tells of a changed request, or is "".
func (j *Job) ChangeNote() string {
	if !j.WasChanged() {
		return ""
	}
	return "While it waited, jobcoach gave it " + j.Size().Against(j.Original) + ". Its script was not changed."
}

// Submission is the id of a job, or of the array that it is part of.
func (j *Job) Submission() string {
	if end := strings.IndexAny(j.ID, "_["); end > 0 {
		return j.ID[:end]
	}
	return ShortID(j.ID)
}

// IsInArray is also true of the waiting tasks that a scheduler lists as one, as in 7_[3-9] or 7[].
func (j *Job) IsInArray() bool { return strings.ContainsAny(j.ID, "_[") }
