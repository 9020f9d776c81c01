package store

import (
	"context"
	"errors"
)

// Health says whether a store can be relied on.
type Health interface {
	// Risks names the server's settings under which a write could be lost.
	Risks(ctx context.Context) ([]error, error)
	// CheckRoom fails if the store is known to refuse new records.
	CheckRoom(ctx context.Context) error
	// CheckIntegrity reads every page of a file.
	CheckIntegrity(ctx context.Context) error
}

// ErrNotDurable marks a risk for which a Redis is refused.
var ErrNotDurable = errors.New("or accept that with allow_data_loss=true in the store's URL")

// RequireDurable refuses a store that is known to lose its data, unless its URL accepts
// that. One that does not answer is not known to.
func RequireDurable(ctx context.Context, s Health) error {
	risks, _ := s.Risks(ctx)
	return FirstRefusal(risks)
}

// FirstRefusal returns the first of the risks that is ErrNotDurable, or nil.
func FirstRefusal(risks []error) error {
	for _, risk := range risks {
		if errors.Is(risk, ErrNotDurable) {
			return risk
		}
	}
	return nil
}

// Ready returns why a store cannot be relied on just now. It is quick, and changes nothing.
func Ready(ctx context.Context, s interface {
	Health
	History
}) error {
	if _, err := s.Prior(ctx); err != nil {
		return err
	}
	return errors.Join(s.CheckRoom(ctx), RequireDurable(ctx, s))
}

// Verify looks for damage: in the records that a pass needs, and in every page of a file.
func Verify(ctx context.Context, s Store) error {
	if err := s.CheckIntegrity(ctx); err != nil {
		return err
	}
	if _, err := s.Load(ctx); err != nil {
		return err
	}
	_, err := s.Outbox(ctx)
	return err
}
