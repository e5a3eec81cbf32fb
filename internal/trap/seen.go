package trap

import (
	"slices"
	"sync/atomic"
)

const (
	bucketBits = 18
	bucketSize = 4
)

// A seenSet holds a million hashes in 4 MB. When it is full it forgets those that
// have not come up for longest, which errs on the side of crawling on.
type seenSet [1 << bucketBits][bucketSize]uint32

func (s *seenSet) locate(hash uint64) (bucket *[bucketSize]uint32, mark uint32) {
	hash *= odd
	return &s[hash>>(64-bucketBits)], uint32(hash) | 1<<31
}

func (s *seenSet) has(hash uint64) bool {
	bucket, mark := s.locate(hash)
	return slices.Contains(bucket[:], mark)
}

// add moves the hash to the front of its bucket.
func (s *seenSet) add(hash uint64) (isNew bool) {
	bucket, mark := s.locate(hash)
	// One instruction, since fresh memory that is read before it is written costs two page faults.
	displaced := atomic.SwapUint32(&bucket[0], mark)
	for i := 1; i < bucketSize && displaced != mark; i++ {
		bucket[i], displaced = displaced, bucket[i]
	}
	return displaced != mark
}
