package redis

import (
	"context"
	"time"
)

// takeClaim begins with a DEL, which a full Redis allows, and after which it allows the SET.
const takeClaim = `
if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end
redis.call('DEL', KEYS[1])
redis.call('SET', KEYS[1], '', 'PX', ARGV[1])
return 1`

// Claim implements store.Store.
func (s *Store) Claim(ctx context.Context, key string, lasting time.Duration) (bool, error) {
	isFirst, err := s.client.Eval(ctx, takeClaim, []string{prefix + "claim:" + key}, max(lasting.Milliseconds(), 1)).Bool()
	return isFirst, s.failed("writing", err)
}
