package storage

import "hash/maphash"

// At 32 bytes each, with the map's slack, a full cache takes about 70 MB.
const maxSeenURLs = 1_750_000

// A seenCache stands in front of the index on disk. Most links lead to a URL
// that is already known and add nothing to its claim; they end here. Its keys
// are 128-bit hashes, so it holds no pointers for the collector to trace.
type seenCache struct {
	seeds [2]maphash.Seed
	urls  map[fingerprint]sighting
}

type fingerprint [2]uint64

type sighting struct {
	id    ID
	claim Claim
}

func newSeenCache() seenCache {
	return seenCache{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, urls: map[fingerprint]sighting{}}
}

func (c *seenCache) fingerprint(key string) fingerprint {
	return fingerprint{maphash.String(c.seeds[0], key), maphash.String(c.seeds[1], key)}
}

func (c *seenCache) remember(key fingerprint, seen sighting) {
	if len(c.urls) >= maxSeenURLs {
		clear(c.urls)
	}
	c.urls[key] = seen
}
