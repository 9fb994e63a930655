package window

import (
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

// rankings are the functions of a row's place alone.
var rankings = map[string]call{
	"row_number":   rowNumber,
	"rank":         rank,
	"dense_rank":   denseRank,
	"percent_rank": percentRank,
	"cume_dist":    cumulativeDistribution,
}

// ordinals returns a vector for numbers that count rows from 1.
func (s *stretch) ordinals() (*vector.Vector, []int64) {
	v := s.arena.New(vector.Int, s.len())
	v.Bounds = vector.Bounds{Min: 1, Max: int64(s.to)}
	return v, v.Ints()
}

func rowNumber(s *stretch) (*vector.Vector, error) {
	v, out := s.ordinals()
	for i, p := range s.partition {
		out[i] = int64(s.from+i) - int64(s.partitions[p]) + 1
	}
	return v, nil
}

func rank(s *stretch) (*vector.Vector, error) {
	v, out := s.ordinals()
	for i, p := range s.partition {
		out[i] = int64(s.peers[s.group[i]]-s.partitions[p]) + 1
	}
	return v, nil
}

func denseRank(s *stretch) (*vector.Vector, error) {
	v, out := s.ordinals()
	for i, p := range s.partition {
		out[i] = int64(s.group[i]-s.firstPeers[p]) + 1
	}
	return v, nil
}

func percentRank(s *stretch) (*vector.Vector, error) {
	v := s.arena.New(vector.Float, s.len())
	out := v.Floats()
	for i, p := range s.partition {
		start, end := s.partitions[p], s.partitions[p+1]
		out[i] = float64(s.peers[s.group[i]]-start) / float64(max(end-start-1, 1))
	}
	return v, nil
}

func cumulativeDistribution(s *stretch) (*vector.Vector, error) {
	v := s.arena.New(vector.Float, s.len())
	out := v.Floats()
	for i, p := range s.partition {
		start, end := s.partitions[p], s.partitions[p+1]
		out[i] = float64(s.peers[s.group[i]+1]-start) / float64(end-start)
	}
	return v, nil
}

// ntile deals a partition into as many tiles as its first row asks for. The first tiles take the spare rows.
func ntile(argument eval.Expr) call {
	return func(s *stretch) (*vector.Vector, error) {
		firsts := pick(s.arena, s.partitions, s.partition)
		tiles, err := s.flatAt(argument, firsts)
		if err != nil {
			return nil, err
		}
		v, out := s.ordinals()
		v.Nulls = tiles.Nulls
		for i, count := range tiles.Ints() {
			if tiles.IsNull(i) {
				continue
			}
			if count <= 0 {
				return nil, sqlerr.New(sqlerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
			}
			row, rows := uint32(s.from+i)-firsts[i], s.partitions[s.partition[i]+1]-firsts[i]
			size, spare := rows/uint32(count), rows%uint32(count)
			if row < spare*(size+1) {
				out[i] = int64(row/(size+1)) + 1
			} else {
				out[i] = int64((row-spare)/size) + 1
			}
		}
		return v, nil
	}
}
