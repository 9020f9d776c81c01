package service

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"jobcoach/internal/scheduler"
)

// coordinators are the scheduler's, as last read. They only decide which links are shown: a report asks afresh.
type coordinators struct {
	reading   sync.Mutex
	at        time.Time
	byAccount atomic.Pointer[map[string][]string]
}

// ReadCoordinators renews what LedAccounts goes by, at most every ten minutes.
func (s *Service) ReadCoordinators(ctx context.Context) {
	const every, timeout = 10 * time.Minute, 2 * time.Second
	c := &s.coordinators
	accountant, hasAccounts := s.Live.(scheduler.Accountant)
	if !hasAccounts || !c.reading.TryLock() {
		return
	}
	defer c.reading.Unlock()
	if time.Since(c.at) < every {
		return
	}
	c.at = time.Now()
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if tree, err := accountant.Accounts(limited); err == nil {
		c.byAccount.Store(&tree.Coordinators)
	}
}

// LedAccounts lists those that the caller leads. It asks nobody.
func (s Session) LedAccounts() (names []string) {
	for name, account := range s.Accounts {
		if slices.Contains(account.Leaders, s.caller.User) {
			names = append(names, name)
		}
	}
	if known := s.coordinators.byAccount.Load(); known != nil {
		for name, users := range *known {
			if slices.Contains(users, s.caller.User) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
