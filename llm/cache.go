package llm

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"sync"
	"time"
)

const (
	maxCacheEntries = 256
	cacheTTL        = time.Hour
)

type cacheKey struct {
	user    string
	request [sha256.Size]byte
}

// keyOf is the same for a streamed request and a plain one.
func keyOf(r Request) cacheKey {
	body, _ := json.Marshal([]any{r.Messages, r.Tools}) // One that cannot be written is never sent, nor kept.
	return cacheKey{r.User, sha256.Sum256(body)}
}

type cached struct {
	key   cacheKey
	at    time.Time
	reply Reply
}

// cache keeps the latest replies, oldest first.
type cache struct {
	mu      sync.Mutex
	entries []cached
}

func (c *cache) get(key cacheKey) (Reply, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		if e.key == key && time.Since(e.at) < cacheTTL {
			return Reply{Text: e.reply.Text, Calls: slices.Clone(e.reply.Calls), Opaque: e.reply.Opaque, Cached: true}, true
		}
	}
	return Reply{}, false
}

func (c *cache) put(key cacheKey, reply Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.entries) == maxCacheEntries {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	reply.Calls = slices.Clone(reply.Calls)
	c.entries = append(c.entries, cached{key, time.Now(), reply})
}

func (c *cache) drop(key cacheKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries = slices.DeleteFunc(c.entries, func(e cached) bool { return e.key == key })
}
