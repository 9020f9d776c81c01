package store

import (
	"context"
	"time"
)

// Claims let replicas on different machines agree that something happens once.
type Claims interface {
	// Claim reports whether no other machine has claimed the key, and holds it for a time.
	// Claims are not part of a copy or a backup.
	Claim(ctx context.Context, key string, lasting time.Duration) (bool, error)
}
