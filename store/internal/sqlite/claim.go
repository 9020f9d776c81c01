package sqlite

import (
	"context"
	"time"
)

// Claim implements store.Store. No other machine shares a SQLite store.
func (*Store) Claim(context.Context, string, time.Duration) (bool, error) { return true, nil }
