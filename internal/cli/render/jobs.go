package render

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"text/tabwriter"

	"jobcoach/internal/advice/profile"
	"jobcoach/internal/text"
)

// JobList prints jobs one by one, as a table or as JSON.
type JobList struct {
	out      *bufio.Writer
	table    *tabwriter.Writer
	withUser bool
	count    int
	// rows wait until it is known whether the table needs a column for the cluster.
	rows                   []jobRow
	firstCluster           string
	withCluster, hasHeader bool
	// totals is nil unless the list is to end with them.
	totals      *totals
	withCharges bool
}

// JobList begins a list. Nothing is written if it gets no job and is not closed.
func (p Printer) JobList(withUser bool) *JobList {
	l := &JobList{out: bufio.NewWriter(p.Out), withUser: withUser}
	if p.AsJSON {
		fmt.Fprint(l.out, "{\n  \"jobs\": [")
	} else {
		l.table = tabwriter.NewWriter(l.out, 0, 0, 2, ' ', 0)
	}
	return l
}

func (l *JobList) owner(name string) string {
	if l.withUser {
		return text.Visible(cmp.Or(name, unknown)) + "\t"
	}
	return ""
}

// Add writes a job.
func (l *JobList) Add(j profile.Entry) error {
	// A table holds its rows until it has aligned them.
	const alignedTogether = 10_000
	l.count++
	if l.totals != nil {
		l.totals.add(&j)
	}
	if l.table == nil {
		return l.addJSON(j)
	}
	u := useOf(j.Job)
	l.rows = append(l.rows, jobRow{j.ID, j.Cluster, fmt.Sprintf("%s%s\t%s\t%s\t%s\t%s%s", l.owner(j.User), text.Visible(string(j.State)),
		u.cores, u.memory, u.time.used, l.charges(&j), text.Clip(text.Visible(j.ListedName()), 30))})
	l.firstCluster = cmp.Or(l.firstCluster, j.Cluster)
	isOnAnother := j.Cluster != "" && j.Cluster != l.firstCluster
	if !l.withCluster && (j.SeveralClusters || isOnAnother) {
		l.withCluster, l.hasHeader = true, false
	}
	if l.count%alignedTogether == 0 {
		return l.flushRows()
	}
	return nil
}

type jobRow struct{ id, cluster, rest string }

func (l *JobList) flushRows() error {
	if !l.hasHeader {
		l.hasHeader = true
		l.writeRow(jobRow{"JOB", "CLUSTER", l.owner("USER") + "STATE\tCORES USED\tMEMORY PEAK\tELAPSED\t" + l.charges(nil) + "NAME"})
	}
	for _, row := range l.rows {
		l.writeRow(row)
	}
	l.rows = l.rows[:0]
	return l.table.Flush()
}

func (l *JobList) writeRow(row jobRow) {
	fmt.Fprint(l.table, text.Visible(row.id), "\t")
	if l.withCluster {
		fmt.Fprint(l.table, text.Visible(cmp.Or(row.cluster, unknown)), "\t")
	}
	fmt.Fprintln(l.table, row.rest)
}

func (l *JobList) addJSON(j profile.Entry) error {
	var entry bytes.Buffer
	encoder := json.NewEncoder(&entry)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("    ", "  ")
	if err := encoder.Encode(j); err != nil {
		return err
	}
	if l.count > 1 {
		fmt.Fprint(l.out, ",")
	}
	_, err := fmt.Fprintf(l.out, "\n    %s", bytes.TrimSpace(entry.Bytes()))
	return err
}

// Close ends the list.
func (l *JobList) Close() error {
	switch {
	case l.table != nil:
		err := l.flushRows()
		if l.totals != nil {
			fmt.Fprintf(l.out, "\n%s\n", l.totals)
		}
		return cmp.Or(err, l.out.Flush())
	case l.count > 0:
		fmt.Fprint(l.out, "\n  ")
	}
	fmt.Fprint(l.out, "]")
	if l.totals != nil {
		encoded, _ := json.MarshalIndent(l.totals, "  ", "  ") // Numbers cannot fail.
		fmt.Fprintf(l.out, ",\n  \"totals\": %s", encoded)
	}
	fmt.Fprint(l.out, "\n}\n")
	return l.out.Flush()
}

// Len counts the jobs so far.
func (l *JobList) Len() int { return l.count }
