package slurm

import (
	"strconv"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// limitAndUse matches "600(120)", and "N(120)" where there is no limit.
var limitAndUse = text.Pattern(`^(N|\d{1,12})\((\d{1,12})\)$`)

func coreLimit(list string) (limit job.Maybe[float64], used float64) {
	return parseLimit(tres(list).get("cpu"))
}

func parseLimit(shown string) (limit job.Maybe[float64], used float64) {
	m := limitAndUse().FindStringSubmatch(shown)
	if m == nil {
		return limit, 0
	}
	value, err := strconv.ParseFloat(m[1], 64)
	used, _ = strconv.ParseFloat(m[2], 64)
	return job.Maybe[float64]{Value: value, Known: err == nil}, used
}

// withoutID turns "physics(7)" into "physics".
func withoutID(s string) string {
	name, _, _ := strings.Cut(s, "(")
	return name
}

// capUsage is the controller's own count of what is held against each cap.
type capUsage struct {
	rows    []record
	limits  site.Limits
	running []record
	drains  bool
}

// capsOn returns the caps that hold for a job, as far as they are shown.
func (l capUsage) capsOn(j job.Job) (caps []scheduler.Cap) {
	parents := map[string]string{}
	for _, row := range l.rows {
		if row["Account"] != "" && row["UserName"] == "" {
			parents[row["Account"]] = withoutID(row["ParentAccount"])
		}
	}
	within := func(account, top string) bool {
		for depth := 0; account != top && account != "" && depth < len(parents); depth++ {
			account = parents[account]
		}
		return account == top
	}
	byQOS := j.Waiting == "QOSGrpCPURunMinutesLimit"
	qos := j.QOS
	if first, found := l.limits.QOSCap(j.QOS, firstQueue(j)); found {
		qos = first.QOS
		byQOS = j.Waiting != "AssocGrpCPURunMinutesLimit"
	}
	partition := ownPartition(l.rows, j)
	for _, row := range l.rows {
		of := site.Cap{QOS: withoutID(row["QOS"]), Account: row["Account"], User: withoutID(row["UserName"])}
		switch {
		case byQOS && of.QOS != "" && of.QOS == qos:
			caps = l.add(caps, row, of, func(other record) bool {
				return other["QOS"] == qos || l.limits.Queues[other["Partition"]].QOS == qos
			})
		case byQOS || of.Account == "":
		case of.User == "" && within(j.Account, of.Account):
			caps = l.add(caps, row, of, func(other record) bool { return within(other["Account"], of.Account) })
		case of.User == j.User && of.Account == j.Account && row["Partition"] == partition:
			caps = l.add(caps, row, of, func(other record) bool {
				return other["Account"] == j.Account && other["UserName"] == j.User && (partition == "" || other["Partition"] == partition)
			})
		}
	}
	return caps
}

// add appends a row's cap, if it has one.
func (l capUsage) add(caps []scheduler.Cap, row record, of site.Cap, shares func(running record) bool) []scheduler.Cap {
	minutes, held := coreLimit(row["GrpTRESRunMins"])
	if !minutes.Known {
		return caps
	}
	of.Limit = site.CoreTime(minutes.Value * 60)
	found := scheduler.Cap{Cap: of, Held: site.CoreTime(held * 60), Drains: l.drains}
	_, unexplained := coreLimit(row["GrpTRES"])
	for _, other := range l.running {
		qos, known := l.limits.QOS[other["QOS"]]
		if end := parseTime(other["EndTime"]); shares(other) && known && !end.IsZero() {
			cores := float64(number(other["NumCPUs"]))
			unexplained -= cores
			found.Jobs = append(found.Jobs, scheduler.Holding{Cores: cores * qos.Factor(), Start: parseTime(other["StartTime"]), End: end})
		}
	}
	if unexplained != 0 {
		found.Jobs = nil
	}
	return append(caps, found)
}
