package storage

import (
	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/vector"
)

// Buckets is how many buckets rows hash to, and so the most data nodes that can share a table.
const Buckets = 256

// placementSeed is part of the stored format, as is everything else that NodesOf computes.
const placementSeed = 0x510E527FADE682D1

// NodesOf returns the node to which each row's keys hash. A node has adjacent buckets.
// Tables and streams both place rows with it.
func NodesOf(a *vector.Arena, rows int, keys []*vector.Vector, nodes int) []uint8 {
	placed := vector.Scratch[uint8](a, rows)
	for i, hash := range a.Hash(placementSeed, rows, keys) {
		bucket := kernel.Mix(hash, placementSeed) >> 56
		placed[i] = uint8(bucket * uint64(nodes) / Buckets)
	}
	return placed
}

// RowsFor returns the rows that NodesOf placed on one node.
func RowsFor(a *vector.Arena, placed []uint8, node int) []uint32 {
	mask := vector.Scratch[bool](a, len(placed))
	kernel.InRange(mask, kernel.Cast[int8](placed), int8(node), int8(node))
	return kernel.Positions(vector.Scratch[uint32](a, len(placed)), mask, true)
}

// Split gives send each node's rows of a batch, if it has any.
func Split(a *vector.Arena, b *vector.Batch, keys []*vector.Vector, nodes int, send func(node int, rows *vector.Batch) error) error {
	if nodes == 1 {
		return send(0, b)
	}
	placed := NodesOf(a, b.Rows, keys, nodes)
	for node := range nodes {
		var err error
		mark := a.Mark()
		if rows := RowsFor(a, placed, node); len(rows) > 0 {
			err = send(node, a.Select(b, rows))
		}
		a.Release(mark)
		if err != nil {
			return err
		}
	}
	return nil
}
