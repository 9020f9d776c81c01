package slurm

import (
	"slices"
	"strings"

	"jobcoach/internal/job"
	"jobcoach/internal/scheduler"
	"jobcoach/internal/site"
	"jobcoach/internal/text"
)

// holderBlock is one user's or account's part of a QOS's record: 1001={…}, alice(1001)={…} or physics={…}.
var holderBlock = text.Pattern(`(\S+)=\{([^}]*)\}`)

var tresNames = map[site.Resource]string{site.Cores: "cpu", site.Memory: "mem", site.GPUs: "gres/gpu", site.Nodes: "node"}

// sharedLimits collects those of one job. Of each kind and resource, the first that is set holds.
type sharedLimits struct {
	all   []scheduler.SharedLimit
	taken map[string]bool
}

// sharedOn reads the controller's own count of what is held against the limits that a job shares with others.
func sharedOn(j job.Job, shown string, limits site.Limits) []scheduler.SharedLimit {
	s := sharedLimits{taken: map[string]bool{}}
	rows := keyedLines(shown)
	uid := ""
	for _, row := range rows {
		if withoutID(row["UserName"]) == j.User {
			uid = strings.Trim(strings.TrimPrefix(row["UserName"], j.User), "()")
		}
	}
	for _, qos := range limits.QOSOrder(firstQueue(j), j.QOS) {
		for line := range strings.Lines(shown) {
			if qos != "" && strings.HasPrefix(line, "QOS="+qos+"(") {
				s.addQOS(line, qos, j, uid)
			}
		}
	}
	// Each account above the job has its say, unless a QOS has had it.
	byQOS := s.taken
	partition := ownPartition(rows, j)
	above := ancestors(rows, j.Account)
	for _, row := range rows {
		user := withoutID(row["UserName"])
		isOwn := user == j.User && row["Account"] == j.Account && row["Partition"] == partition
		if !isOwn && (user != "" || !slices.Contains(above, row["Account"])) {
			continue
		}
		s.taken = map[string]bool{}
		holder := site.Cap{Account: row["Account"], User: user}.Holder()
		s.add("together", holder, row["GrpTRES"], row["GrpJobs"], byQOS)
		if isOwn {
			s.add("user", holder, "", row["MaxJobs"], byQOS)
		}
	}
	return s.all
}

func (s *sharedLimits) addQOS(line, qos string, j job.Job, uid string) {
	own, _, _ := strings.Cut(line, " Account Limits")
	row := keyedLines(own)[0]
	s.add("together", "QOS "+qos, row["GrpTRES"], row["GrpJobs"], s.taken)
	for _, m := range holderBlock().FindAllStringSubmatch(line, -1) {
		for _, block := range keyedLines(m[2]) {
			if block["MaxTRESPU"] != "" && (m[1] == uid || withoutID(m[1]) == j.User) {
				s.add("user", "one user under QOS "+qos, block["MaxTRESPU"], block["MaxJobsPU"], s.taken)
			}
			if block["MaxTRESPA"] != "" && m[1] == j.Account {
				s.add("account", "one account under QOS "+qos, block["MaxTRESPA"], block["MaxJobsPA"], s.taken)
			}
		}
	}
}

func (s *sharedLimits) add(kind, holder, list, jobs string, overridden map[string]bool) {
	for _, resource := range append(slices.Clone(site.Resources), site.Jobs) {
		value, unit := jobs, int64(1)
		if resource != site.Jobs {
			value = tres(list).get(tresNames[resource])
		}
		if resource == site.Memory {
			unit = int64(job.MiB)
		}
		key := kind + "/" + string(resource)
		if limit, used := parseLimit(value); limit.Known && !overridden[key] {
			s.taken[key] = true
			s.all = append(s.all, scheduler.SharedLimit{Holder: holder, Resource: resource, Limit: int64(limit.Value) * unit, Used: int64(used) * unit})
		}
	}
}

// ancestors returns an account and those above it, as far as they are shown.
func ancestors(rows []record, account string) (all []string) {
	parents := map[string]string{}
	for _, row := range rows {
		if row["Account"] != "" && row["UserName"] == "" {
			parents[row["Account"]] = withoutID(row["ParentAccount"])
		}
	}
	for account != "" && !slices.Contains(all, account) {
		all = append(all, account)
		account = parents[account]
	}
	return all
}

// ownPartition is the job's, if its user has an association for that. It takes the place of the general one.
func ownPartition(rows []record, j job.Job) string {
	if slices.ContainsFunc(rows, func(row record) bool {
		return row["Account"] == j.Account && withoutID(row["UserName"]) == j.User && row["Partition"] == firstQueue(j)
	}) {
		return firstQueue(j)
	}
	return ""
}
