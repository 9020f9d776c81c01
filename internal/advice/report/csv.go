package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"jobcoach/internal/text"
)

var csvHeader = strings.Fields(`by name jobs core_hours measured_core_hours used_core_hours idle_core_hours requested_gib_hours
	used_gib_hours limit_hours elapsed_hours gpu_hours measured_gpu_hours used_gpu_hours killed billing_hours cost`)

// CSV has a row for each month, and for each of several clusters in the last.
func (m Month) CSV(w io.Writer) error {
	return writeCSV(w, slices.Concat(m.trendLists(), m.clusterLists(), []usageList{{"gpu_workload", m.GPUWorkloads}}))
}

// CSV has a row for each month, and for each user, account, queue and class of the last.
func (c Cluster) CSV(w io.Writer) error {
	return writeCSV(w, append(c.trendLists(), c.lists()...))
}

// trendLists has a period's own row, where that is not one of the months.
func (h Heading) trendLists() []usageList {
	if h.Until.IsZero() {
		return []usageList{{"month", h.Trend}}
	}
	return []usageList{{"period", []Usage{h.Usage}}, {"month", h.Trend}}
}

func writeCSV(w io.Writer, lists []usageList) error {
	rows := [][]string{csvHeader}
	number := func(n float64) string { return strconv.FormatFloat(n, 'f', 2, 64) }
	for _, list := range lists {
		for _, u := range list.rows {
			row := []string{list.by, AsText(u.Name), strconv.Itoa(u.Jobs), number(u.CoreHours)}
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
			row = append(row, strconv.Itoa(u.Killed))
			add(Share{Requested: u.BillingHours}, u.BillingHours)
			cost := ""
			if u.Cost.Known {
				cost = number(u.Cost.Value)
			}
			rows = append(rows, append(row, cost))
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// AsText keeps a spreadsheet from taking a name for a formula, also where it splits
// cells at semicolons.
func AsText(name string) string {
	return formulaStart().ReplaceAllString(text.Visible(name), "$1'$2")
}

var formulaStart = text.Pattern(`(^|;)([ "]*[=+\-@＝＋－＠])`)
