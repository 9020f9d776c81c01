package scheduler

import (
	"context"
	"slices"

	"jobcoach/internal/job"
)

// Accountant is a scheduler that has a tree of accounts, with their coordinators and allocations.
type Accountant interface {
	Accounts(ctx context.Context) (Accounts, error)
	// Allocations returns none where the scheduler does not count use.
	Allocations(ctx context.Context, q AllocationQuery) ([]job.Allocation, error)
}

// Accounts is the tree of each cluster that shares this one's accounting.
type Accounts struct {
	// Own is this cluster's name in Parents, which has each cluster's accounts with the one above each.
	Own          string
	Parents      map[string]map[string]string
	Coordinators map[string][]string
	// IsOperator says that this process may see everyone's jobs, whatever is private.
	IsOperator bool
}

// Lineage returns an account and those above it on a cluster.
func (a Accounts) Lineage(cluster, account string) []string {
	lineage := []string{account}
	parents := a.Parents[cluster]
	for parent := parents[account]; parent != "" && !slices.Contains(lineage, parent); parent = parents[parent] {
		lineage = append(lineage, parent)
	}
	return lineage
}

// AllocationQuery picks the allocations that hold for a user, or else for an account.
type AllocationQuery struct {
	User, Account string
	// QOS are those that the jobs ran under.
	QOS []string
	// IsForOthers says that the answer goes to someone with fewer rights than this process, from whom a site may keep others' use.
	IsForOthers bool
}
