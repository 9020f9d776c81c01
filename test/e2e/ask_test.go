package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheAssistantFindsJobsByNameAndKnowsTheMaintenance(t *testing.T) {
	arrange(t, []string{
		"scontrol create reservation ReservationName=later Nodes=ALL StartTime=now+40days Duration=600 Users=root Flags=MAINT",
		"scontrol create reservation ReservationName=sooner Nodes=n3 StartTime=now+39days Duration=60 Users=root Flags=MAINT",
	}, []string{"scontrol delete ReservationName=later", "scontrol delete ReservationName=sooner"})
	alice := onCluster(t, "alice")
	ask := func(question string) string {
		return alice.must("sh", "-c", `jobcoach ask "$0" | tr -s '\n ' ' '`, question)
	}
	failed := alice.submit("no_such_program", "--job-name=zebrafish")
	alice.await(failed, "FAILED", "State")
	assert.Regexp(t, "Job "+failed+` \(zebrafish\) failed.*no_such_program`, ask("why did zebrafish die?"), "accounting may not have it yet")
	later := alice.submit("sleep 600", "--hold", "--job-name=axolotl")
	assert.Contains(t, ask("why is axolotl not starting?"), "Job "+later+" (axolotl) is waiting")
	alice.must("scancel", later)
	alice.await(later, "CANCELLED", "State")

	assert.Contains(t, ask("why did my job fail?"), "Job "+failed+" (zebrafish)", "a later job was only cancelled")
	assert.Regexp(t, `begins in 38 d 23 h.*on 1 node\..*on the whole cluster\.`, ask("when is the next downtime?"))
	assert.Contains(t, ask("what is my fair share?"), "Past use does not count")
}
