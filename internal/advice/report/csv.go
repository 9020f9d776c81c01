package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"jobcoach/internal/text"
)

var csvHeader = strings.Fields(`by name jobs core_hours measured_core_hours used_core_hours idle_core_hours requested_gib_hours
	used_gib_hours limit_hours elapsed_hours gpu_hours measured_gpu_hours used_gpu_hours killed`)

// CSV has a row for each month, and for each of several clusters in the last.
func (m Month) CSV(w io.Writer) error {
	return writeCSV(w, append([]usageList{{"month", m.Trend}}, m.clusterLists()...))
}

// CSV has a row for each month, and for each user, account, queue and class of the last.
func (c Cluster) CSV(w io.Writer) error {
	return writeCSV(w, append([]usageList{{"month", c.Trend}}, c.lists()...))
}

func writeCSV(w io.Writer, lists []usageList) error {
	rows := [][]string{csvHeader}
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', 2, 64) }
	for _, list := range lists {
		for _, u := range list.rows {
			row := []string{list.by, asText(u.Name), strconv.Itoa(u.Jobs), number(u.CoreHours)}
			// What was not measured is an empty cell.
			add := func(s Share, figures ...float64) {
				for _, n := range figures {
					cell := ""
					if s.Requested > 0 {
						cell = number(n)
					}
					row = append(row, cell)
				}
			}
			add(u.Cores, u.Cores.Requested, u.Cores.Used, u.Cores.Unused())
			add(u.Memory, u.Memory.Requested, u.Memory.Used)
			add(u.Time, u.Time.Requested, u.Time.Used)
			row = append(row, number(u.GPUHours))
			add(u.GPUs, u.GPUs.Requested, u.GPUs.Used)
			rows = append(rows, append(row, strconv.Itoa(u.Killed)))
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// asText keeps a spreadsheet from taking a name for a formula, also where it splits
// cells at semicolons.
func asText(name string) string {
	return formulaStart().ReplaceAllString(text.Visible(name), "$1'$2")
}

var formulaStart = text.Pattern(`(^|;)([ "]*[=+\-@＝＋－＠])`)
