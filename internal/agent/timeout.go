package agent

import "time"

// readTimeout bounds a read that a process or disk stuck on a dead file system can block.
const readTimeout = time.Second

// withTimeout gives up on a call that takes too long. Such a call often cannot be
// ended at all, so no other is made under the same key until it has come back.
func withTimeout[T any](s *Sampler, key any, timeout time.Duration, call func() T) (result T) {
	if _, stuck := s.outstanding.LoadOrStore(key, true); stuck {
		return result
	}
	answer := make(chan T, 1)
	go func() {
		found := call()
		s.outstanding.Delete(key)
		answer <- found
	}()
	select {
	case result = <-answer:
	case <-time.After(timeout):
	}
	return result
}
