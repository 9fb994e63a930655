package statistics

import (
	"math"
	"math/bits"

	"github.com/tenondb/tenon/internal/kernel"
)

// registerBits gives an error of about 1.6%.
const registerBits = 12

// Sketch is a HyperLogLog: it counts distinct hashes in constant space. The zero value is empty.
type Sketch struct {
	// ranks has, for the hashes that start with each register's number, one more than the most zeros that follow.
	ranks [1 << registerBits]uint8
}

// Add counts hashes.
func (s *Sketch) Add(hashes []uint64) {
	for _, hash := range hashes {
		// The hashes of consecutive integers are spread too evenly to pass for random.
		hash = kernel.Mix(hash, hash>>32)
		register, rank := &s.ranks[hash>>(64-registerBits)], uint8(bits.LeadingZeros64(hash<<registerBits|1))+1
		if rank > *register {
			*register = rank
		}
	}
}

// Distinct is Ertl's estimator, which needs no other formula for small counts.
func (s *Sketch) Distinct() float64 {
	const registers = 1 << registerBits
	var counts [65]float64
	for _, rank := range s.ranks {
		counts[rank]++
	}
	if counts[0] == registers {
		return 0
	}
	sum := counts[0]
	for empty, weight := counts[0]/registers, float64(registers); empty > 0; weight *= 2 {
		empty *= empty
		sum += empty * weight
	}
	for rank := 1; rank < len(counts); rank++ {
		sum += math.Ldexp(counts[rank], -rank)
	}
	return math.Round(registers * registers / (2 * math.Ln2 * sum))
}
