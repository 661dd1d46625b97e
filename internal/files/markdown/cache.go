package markdown

import (
	"crypto/sha256"
	"sync"
)

const cacheBytes = 8 << 20

// cache keeps what is slow to make and often asked for again. When it is full it starts afresh.
type cache struct {
	mu    sync.Mutex
	made  map[[sha256.Size]byte]string
	bytes int
}

func (c *cache) get(input string, build func() string) string {
	key := sha256.Sum256([]byte(input))
	c.mu.Lock()
	value, ok := c.made[key]
	c.mu.Unlock()
	if ok {
		return value
	}
	value = build()

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.made == nil || c.bytes > cacheBytes {
		c.made, c.bytes = map[[sha256.Size]byte]string{}, 0
	}
	c.made[key] = value
	c.bytes += len(key) + len(value)
	return value
}
