package hdf5

import "sync"

type cacheKey struct {
	address, size uint64
	checked       bool     // the bytes end with their checksum, which is right
	decoder       *dataset // whose filters have been undone, if they are a chunk
}

// cache keeps bytes that were read lately, in two generations: when the young
// one reaches its limit, the old one is dropped. Nobody may change the bytes.
type cache struct {
	mu           sync.Mutex
	young, old   map[cacheKey][]byte
	bytes, limit int
}

func (c *cache) get(key cacheKey) ([]byte, bool) {
	c.mu.Lock()
	data, young := c.young[key]
	if !young {
		data = c.old[key]
	}
	c.mu.Unlock()
	if !young && data != nil {
		c.put(key, data)
	}
	return data, data != nil
}

func (c *cache) put(key cacheKey, data []byte) {
	const overhead = 100
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += len(data) + overhead; c.young == nil || c.bytes > c.limit {
		c.old, c.young, c.bytes = c.young, map[cacheKey][]byte{}, len(data)
	}
	c.young[key] = data
}
