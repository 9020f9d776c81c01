package redis

import (
	"context"
	"errors"
	"strconv"

	"github.com/redis/go-redis/v9"

	"jobcoach/internal/job"
	"jobcoach/store"
)

// readKeys is a script because a Redis at its maxmemory refuses a transaction, even one that only reads.
const readKeys = `
local all = {}
for i, key in ipairs(KEYS) do
  local kind = redis.call('TYPE', key).ok
  if kind == 'zset' then
    all[i] = redis.call('ZRANGE', key, 0, -1)
  elseif kind == 'string' then
    all[i] = {redis.call('GET', key)}
  else
    all[i] = redis.call('HGETALL', key)
  end
end
return all`

// snapshot is what some keys held at one instant: a hash's fields and values in turn,
// a sorted set's members, or a string.
type snapshot map[string][]string

var (
	stateKeys = []string{watchesName, marksName, restartsName, waitingName}
	mailKeys  = []string{outboxName, outboxOrderName}
)

func readSnapshot(ctx context.Context, client *redis.Client, keys []string) (snapshot, error) {
	answers, err := client.Eval(ctx, readKeys, keys).Slice()
	if err != nil {
		return nil, err
	}
	all := make(snapshot, len(keys))
	for i, answer := range answers {
		items, _ := answer.([]any)
		for _, item := range items {
			value, _ := item.(string)
			all[keys[i]] = append(all[keys[i]], value)
		}
	}
	return all, nil
}

func (s snapshot) hash(key string) map[string]string {
	items := s[key]
	hash := make(map[string]string, len(items)/2)
	for i := 0; i+1 < len(items); i += 2 {
		hash[items[i]] = items[i+1]
	}
	return hash
}

func (s snapshot) state() (state store.State, _ error) {
	var errs [4]error
	state.Watches, errs[0] = decodeHash[store.Watch](s.hash(watchesName), nil)
	state.Marks, errs[1] = decodeHash[store.Mark](s.hash(marksName), nil)
	state.Restarts, errs[2] = decodeHash[store.Restart](s.hash(restartsName), nil)
	state.Waiting, errs[3] = decodeHash[job.Alert](s.hash(waitingName), nil)
	return state, errors.Join(errs[:]...)
}

// mail returns all messages, oldest first.
func (s snapshot) mail() (messages []store.Message, _ error) {
	byID, err := decodeHash[store.Message](s.hash(outboxName), nil)
	for _, id := range s[outboxOrderName] {
		messages = append(messages, byID[id])
	}
	return messages, err
}

func (s snapshot) sequence() (int64, error) {
	if len(s[sequenceName]) == 0 {
		return 0, nil
	}
	return strconv.ParseInt(s[sequenceName][0], 10, 64)
}
