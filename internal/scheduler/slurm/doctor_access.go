package slurm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jobcoach/internal/doctor/check"
	"jobcoach/internal/job"
)

const (
	queriesCheck check.Check = "queries"
	privacyCheck check.Check = "privacy"
	peersCheck   check.Check = "clusters"
)

// examineAccess says what limits the questions to Slurm. It finds nothing where nothing does.
func (c *Cluster) examineAccess(ctx context.Context, config record, needs check.Needs) []check.Finding {
	accounting := c.accountingConfig(ctx)
	peers, _ := c.PeerNames(ctx) // The check of accounting reports a slurmdbd that is down.
	return slices.Concat(examineQueryLimit(accounting), examinePrivacy(config, accounting, needs), examinePeers(config, peers))
}

func examineQueryLimit(accounting record) []check.Finding {
	const reportDays = 183
	limit := queryLimit(accounting)
	if limit == 0 {
		return nil
	}
	shown := job.Seconds(limit.Seconds())
	if days := int(limit.Hours() * maxPieces / 24); days < reportDays {
		return []check.Finding{queriesCheck.Warns(
			fmt.Sprintf("MaxQueryTimeRange is %s, so users' commands read only their last %d days from Slurm, in up to %d queries", shown, days, maxPieces),
			"raise it in slurmdbd.conf, or set server.url, so that the commands read the store")}
	}
	return []check.Finding{queriesCheck.Passes("MaxQueryTimeRange is %s, so users' commands read longer periods in pieces", shown)}
}

// privacyEffects are what an ordinary user loses by each word of PrivateData.
var privacyEffects = []struct{ word, effect string }{
	{"jobs", "users see only their own jobs: why cannot count the jobs ahead, nodes counts no queue, and a dependency's id is not checked"},
	{"nodes", "nodes does not work for users, and why and the linter know no node's size"},
	{"partitions", "nodes does not work for users, and why, advice and the linter know no partition's limits"},
	{"reservations", "why names no reservation"},
	{"usage", "why may not see what an account's running jobs hold"},
}

func examinePrivacy(config, accounting record, needs check.Needs) []check.Finding {
	var found []check.Finding
	private := config["PrivateData"] + "," + accounting["PrivateData"]
	for _, p := range privacyEffects {
		detail := fmt.Sprintf("PrivateData has %s, so %s", p.word, p.effect)
		switch {
		case !strings.Contains(private, p.word):
		case p.word == "nodes" || p.word == "partitions":
			found = append(found, privacyCheck.Warns(detail, "as root, run jobcoach site > site.yaml, and name that file in lint.site"))
		default:
			found = append(found, privacyCheck.Passes("%s", detail))
		}
	}
	slurmUser, _, _ := strings.Cut(config["SlurmUser"], "(")
	if needs.Acts && !needs.IsRoot && needs.User != slurmUser && strings.Contains(private, "jobs") {
		found = append(found, privacyCheck.Fails("a monitor of "+needs.User+" may see no other user's job", "run the monitor as root"))
	}
	return found
}

func examinePeers(config record, peers []string) []check.Finding {
	others := slices.DeleteFunc(peers, func(name string) bool { return name == config["ClusterName"] })
	if len(others) == 0 {
		return nil
	}
	return []check.Finding{peersCheck.Passes("slurmdbd also serves %s, which commands reach with -M; a monitor here watches only %s",
		strings.Join(others, ", "), config["ClusterName"])}
}
