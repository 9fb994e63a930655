package join

import (
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

const (
	// usefulShare is the share of rows that a filter may pass and still repay its cost.
	usefulShare = 0.6
	// A filter is judged after trialRows. One that fails rests for restRows and is tried again, since data may be sorted.
	trialRows = 8 << 10
	restRows  = 512 << 10
	// cachedIndexBytes is the size up to which an index stays in cache. Such an array rejects a row as cheaply as a bitmap,
	// and such a hash table as a Bloom filter.
	cachedIndexBytes = 512 << 10
)

// KeySet holds the values of one of a build's keys, and perhaps a few others: their range,
// and a bitmap or a Bloom filter within it.
type KeySet struct {
	codec *keyCodec
	index keyIndex
}

// KeySet returns the set that a filter asks for, or nil if it would not repay its cost.
func (j *Join) KeySet(source plan.FilterSource) (*KeySet, error) {
	l := j.only
	if l == nil {
		l = j.paths[0].lookup
	}
	if j.build.count > exec.MorselRows && float64(l.runs) > usefulShare*source.ProbeDistinct {
		return nil, nil
	}
	column := j.build.keys[source.Key : source.Key+1]
	set := &KeySet{codec: newKeyCodec(j.keys[source.Key:source.Key+1], column)}
	_, isBitmap := l.index.(bitmapIndex)
	_, isArray := l.index.(arrayIndex)
	dense := fitsDensely(set.codec.largest, j.build.count, 1) && set.codec.largest/8 <= uint64(max(2*cachedIndexBytes, 8*j.build.count))
	if source.Adjacent && (isBitmap || (isArray || !dense) && l.index.bytes() <= cachedIndexBytes) {
		return nil, nil
	}
	var err error
	if dense {
		set.index, err = newKeyIndex(j.query, j.region, set.codec.largest, j.build.count, false)
	} else {
		set.index, err = newBloomIndex(j.query, j.region, j.build.count)
	}
	if err != nil {
		return nil, err
	}
	return set, j.build.eachBatch(j.query, func(w *exec.Worker, from, to int) {
		set.index.insert(w.Arena, nil, set.codec.encode(w, to-from, slice(w.Arena, column, from, to)), 0)
	})
}

// RuntimeFilter is the operator that drops rows whose key is not in a set.
type RuntimeFilter struct {
	Set *KeySet
	Key eval.Expr
}

// Open implements exec.Operator.
func (f RuntimeFilter) Open(w *exec.Worker, next exec.Consumer) (exec.Consumer, error) {
	a := w.Arena
	var tried, passed, resting int
	return func(b *vector.Batch) error {
		if resting > 0 {
			resting -= b.Rows
			return next(b)
		}
		key, err := f.Key(a, b)
		if err != nil {
			return next(b) // the row at fault may never reach the join
		}
		if f.Set.codec.rulesOut(key) {
			return nil
		}
		found := vector.Scratch[uint32](a, b.Rows)
		f.Set.index.find(a, found, f.Set.codec.encode(w, b.Rows, []*vector.Vector{key}))
		rows := nonZero(a, found)
		if tried, passed = tried+b.Rows, passed+rows.len(); tried >= trialRows {
			if float64(passed) > usefulShare*float64(tried) {
				resting = restRows
			}
			tried, passed = 0, 0
		}
		return w.PushRows(b, rows.probeRows(a), next)
	}, nil
}
