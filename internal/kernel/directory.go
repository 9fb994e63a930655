package kernel

// A directory starts the search of a sorted run close to its answer. It divides the span of the run's keys
// evenly among some entries, each of which holds the first place whose key is in that part or a later one.
// Keys that are spread evenly leave a few places to search. Others leave more, and never more than the run.
//
// The directory of all runs is one slice, in which a run owns the entries that its places cover whole.

// PlacesPerEntry keeps a directory an eighth of the size of its keys, and so likelier to be in cache.
const PlacesPerEntry = 4

// division is how one run's keys map to its entries.
type division struct {
	least, greatest int64
	first, last     uint32
	scale           float64
}

// divide needs a run of at least 2*PlacesPerEntry places.
func divide(keys []int64, from, to uint32) division {
	d := division{least: *At(keys, from), greatest: *At(keys, to-1), first: (from + PlacesPerEntry - 1) / PlacesPerEntry, last: to/PlacesPerEntry - 1}
	d.scale = float64(d.last-d.first+1) / (d.distance(d.greatest) + 1)
	return d
}

// distance drops a bit, so that any span converts as a signed number.
func (d division) distance(key int64) float64 { return float64(int64(uint64(key-d.least) >> 1)) }

func (d division) entry(key int64) uint32 {
	return min(d.first+uint32(int64(d.distance(min(max(key, d.least), d.greatest))*d.scale)), d.last)
}

// FillDirectory writes the entries that point from from up to to, within the run from start up to end.
// Different parts of a run may be filled concurrently.
func FillDirectory(directory []uint32, keys []int64, start, end, from, to uint32) {
	if end-start < 2*PlacesPerEntry {
		return
	}
	d := divide(keys, start, end)
	next := d.first
	if from > start {
		next = d.entry(keys[from-1]) + 1
	}
	for place := from; place < to; place++ {
		for entry := d.entry(keys[place]); next <= entry; next++ {
			directory[next] = place
		}
	}
	for ; to == end && next <= d.last; next++ {
		directory[next] = end
	}
}

// Consult narrows each whole run, from[i] up to to[i], to a range low[i] up to high[i]
// in which FirstAtLeast finds the same place for cuts[i].
func Consult(low, high, directory []uint32, keys []int64, from, to []uint32, cuts []int64) {
	var d division
	var start, end uint32
	// The entries are worked out first, so that the loop which reads them has many cache misses in flight.
	for i, cut := range cuts {
		if to[i]-from[i] < 2*PlacesPerEntry {
			low[i] = 0
			continue
		}
		if from[i] != start || to[i] != end {
			start, end = from[i], to[i]
			d = divide(keys, start, end)
		}
		low[i] = d.entry(cut)
	}
	Prefetch(directory, low)
	for i, entry := range low {
		low[i], high[i] = from[i], to[i]
		if to[i]-from[i] >= 2*PlacesPerEntry {
			low[i] = *At(directory, entry)
			if entry+1 < to[i]/PlacesPerEntry {
				high[i] = *At(directory, entry+1)
			}
		}
	}
}
