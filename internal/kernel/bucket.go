package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

// Bucket is one cache line of a hash table. A slot is empty if its word is 0.
type Bucket struct {
	Words [5]uint64
	// Positions has one more element, for the words that are not here: 0, or Overflowed if some went to the next bucket.
	Positions [6]uint32
}

const (
	// Overflowed is no position.
	Overflowed = math.MaxUint32
	// LookAhead is how many rows early a bucket is asked for: enough to cover the wait for memory.
	LookAhead = 32
)

// Homes sets homes[i] to the bucket at which the search for words[i] starts, and clears the rest of homes.
func Homes(homes []uint32, words []uint64, buckets int) {
	clear(homes[len(words):])
	homes = homes[:len(words)]
	for i, word := range words {
		home, _ := bits.Mul64(fold(word, Golden), uint64(buckets))
		homes[i] = uint32(home)
	}
}

// NextBucket returns where a bucket overflows to.
func NextBucket(bucket uint32, buckets int) uint32 {
	return (bucket + 1) & -uint32(Bit(int(bucket)+1 < buckets))
}

// LookUpBuckets sets out[i] to what bucket homes[i] says of words[i]. homes has LookAhead more elements.
func LookUpBuckets(out []uint32, table []Bucket, homes []uint32, words []uint64) {
	out, homes = out[:len(words)], homes[:len(words)+LookAhead]
	if bucketsPrefix(out, table, homes, words) == len(words) {
		return
	}
	// A short loop that only reads has many cache misses in flight at once.
	for i := range out {
		out[i] = At(table, homes[i]).Positions[0]
	}
	for i, word := range words {
		bucket := At(table, homes[i])
		held := &bucket.Words
		slots := Bit(held[0] == word) | Bit(held[1] == word)<<1 | Bit(held[2] == word)<<2 | Bit(held[3] == word)<<3 | Bit(held[4] == word)<<4
		out[i] = *At(bucket.Positions[:], bits.TrailingZeros(uint(slots|1<<5)))
	}
}

// Prefetch starts loading some elements of a table, and does not wait for them.
func Prefetch[T any](table []T, indexes []uint32) {
	var element T
	prefetch(unsafe.Pointer(unsafe.SliceData(table)), unsafe.Sizeof(element), indexes)
}
