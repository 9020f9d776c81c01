package guard

import "sync/atomic"

// claim is in memory that the processes of a submission share. Whoever takes it first decides
// who runs the real command, which therefore runs once. It is nil where nothing runs beside the check.
var claim *atomic.Uint32

const (
	unclaimed = iota
	besideCheck
	afterCheck
)

// takeClaim reports whether the claim is, or was already, for that order.
func takeClaim(order uint32) bool {
	if claim == nil {
		return order == afterCheck
	}
	claim.CompareAndSwap(unclaimed, order)
	return claim.Load() == order
}
