package scheduler

import (
	"context"
	"errors"

	"jobcoach/internal/job"
)

// ErrNotShown says that the scheduler keeps something from its users.
var ErrNotShown = errors.New("the scheduler does not show this to users")

// Outlook is a scheduler that tells what bears on jobs that are yet to be submitted.
type Outlook interface {
	FairShare(ctx context.Context, user string) (FairShare, error)
	// Maintenance lists what has not ended, by its start. Nodes is empty where it is for the whole cluster.
	Maintenance(ctx context.Context) ([]Reservation, error)
}

// FairShare is how past use ranks a user's jobs. It has no Accounts where past use does not count.
type FairShare struct {
	Accounts []AccountShare
	// Weight is the priority that a Factor of 1 gives, and AllWeights the most that all factors give together.
	Weight, AllWeights float64
	HalfLife           job.Seconds
}

// AccountShare is a user's standing in one account.
type AccountShare struct {
	Account, Queue string
	// Factor goes from 0 to 1, and more is better.
	Factor float64
}
