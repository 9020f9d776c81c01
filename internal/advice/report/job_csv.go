package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/job"
)

var jobCSVHeader = strings.Fields(`id cluster user account queue qos name state submit start end elapsed_seconds time_limit_seconds
	nodes cores cores_used mem_bytes mem_peak_bytes gpus gpus_used core_hours gpu_hours billing_hours cost currency`)

// JobCSV writes a row for each job. What is unknown is an empty cell.
type JobCSV struct {
	out   *csv.Writer
	count int
}

// NewJobCSV begins with the header, which is written even if no job follows.
func NewJobCSV(w io.Writer) *JobCSV {
	c := &JobCSV{out: csv.NewWriter(w)}
	_ = c.out.Write(jobCSVHeader) // Close reports a failure.
	return c
}

// Add writes a job.
func (c *JobCSV) Add(e profile.Entry) error {
	c.count++
	var row []string
	for _, name := range []string{e.ID, e.Cluster, e.User, e.Account, e.Queue, e.QOS, e.ListedName(), string(e.State)} {
		row = append(row, AsText(name))
	}
	for _, at := range []time.Time{e.Submit, e.Start, e.End} {
		cell := ""
		if !at.IsZero() {
			cell = at.Local().Format(time.DateTime)
		}
		row = append(row, cell)
	}
	add := func(value float64, isKnown bool, decimals int) {
		cell := ""
		if isKnown {
			cell = strconv.FormatFloat(value, 'f', decimals, 64)
		}
		row = append(row, cell)
	}
	load, hasLoad := e.Load()
	add(float64(e.Elapsed.Value), e.Elapsed.Known, 0)
	add(float64(e.TimeLimit), e.TimeLimit > 0, 0)
	add(float64(len(e.Nodes)), len(e.Nodes) > 0, 0)
	add(float64(e.Cores), e.Cores > 0, 0)
	add(load, hasLoad, 2)
	for _, size := range []job.Bytes{e.Mem, e.MemPeak} {
		add(float64(size), size > 0, 0)
	}
	add(float64(e.GPUs), true, 0)
	add(e.GPUsUsed.Value, e.GPUsUsed.Known, 2)
	add(e.Hours(e.Cores), e.Elapsed.Known && e.Cores > 0, 4)
	add(e.Hours(e.WholeGPUs()), e.Elapsed.Known, 4)
	add(e.Hours(e.Billing), e.Elapsed.Known && e.Billing > 0, 4)
	add(e.Cost.Value, e.Cost.Known, 4)
	return c.out.Write(append(row, AsText(e.Currency)))
}

// Close ends the list.
func (c *JobCSV) Close() error {
	c.out.Flush()
	return c.out.Error()
}

// Len counts the jobs so far.
func (c *JobCSV) Len() int { return c.count }
