package memory

import (
	"sync"
	"unsafe"
)

const (
	cacheLine = 64
	// A slice of ownBlock bytes or more has a block to itself, and so can be freed early.
	ownBlock      = 2 * unit
	largestShared = 8 * ownBlock
)

// Region is a set of buffers that are released together, when the last reference to it is dropped.
// It is safe for concurrent use.
type Region struct {
	budget *Budget
	parent *Region

	mu         sync.Mutex
	references int
	size       int
	shared     []block         // cut into small slices
	unused     []byte          // the rest of the newest shared block
	own        map[*byte]block // blocks that hold one slice
	kept       map[*Region]struct{}
}

// NewRegion returns an empty region with one reference, which the caller must release.
func (b *Budget) NewRegion() *Region { return &Region{budget: b, references: 1} }

// Child returns a region that r keeps until Drop or r's own end, so that no error path has to release it.
func (r *Region) Child() *Region {
	child := r.budget.NewRegion()
	child.parent = r
	r.Keep(child)
	child.Release()
	return child
}

// Drop ends the hold that a child's parent has on it.
func (r *Region) Drop() {
	r.parent.mu.Lock()
	_, held := r.parent.kept[r]
	delete(r.parent.kept, r)
	r.parent.mu.Unlock()
	if held {
		r.Release()
	}
}

// Keep makes other live at least as long as r, which can then point into it.
func (r *Region) Keep(other *Region) {
	r.mu.Lock()
	_, held := r.kept[other]
	if !held && other != r {
		if r.kept == nil {
			r.kept = map[*Region]struct{}{}
		}
		r.kept[other] = struct{}{}
		defer other.Retain()
	}
	r.mu.Unlock()
}

// Retain adds a reference.
func (r *Region) Retain() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.references++
}

// Release drops a reference.
func (r *Region) Release() {
	r.mu.Lock()
	r.references--
	last := r.references == 0
	r.mu.Unlock()
	if !last {
		return
	}
	for _, block := range r.shared {
		r.budget.release(block)
	}
	for _, block := range r.own {
		r.budget.release(block)
	}
	for other := range r.kept {
		other.Release()
	}
	r.shared, r.unused, r.own, r.kept, r.size = nil, nil, nil, nil, 0
}

// Size returns the bytes that r itself holds.
func (r *Region) Size() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.size
}

func (r *Region) allocate(size int) (unsafe.Pointer, error) {
	size = (size + cacheLine - 1) &^ (cacheLine - 1)
	r.mu.Lock()
	defer r.mu.Unlock()
	if size >= ownBlock {
		own, err := r.budget.acquire(size)
		if err != nil {
			return nil, err
		}
		if r.own == nil {
			r.own = map[*byte]block{}
		}
		r.own[&own.bytes[0]] = own
		r.size += len(own.bytes)
		return unsafe.Pointer(&own.bytes[0]), nil
	}
	if size > len(r.unused) {
		// Shared blocks double, so that a small region stays small.
		next := size
		if len(r.shared) > 0 {
			next = max(size, min(2*len(r.shared[len(r.shared)-1].bytes), largestShared))
		}
		shared, err := r.budget.acquire(next)
		if err != nil {
			return nil, err
		}
		r.shared, r.unused = append(r.shared, shared), shared.bytes
		r.size += len(shared.bytes)
	}
	start := unsafe.Pointer(&r.unused[0])
	r.unused = r.unused[size:]
	return start, nil
}

// Make returns n elements with arbitrary contents. T must hold no pointers.
func Make[T any](r *Region, n int) ([]T, error) {
	if n == 0 {
		return []T{}, nil
	}
	var element T
	start, err := r.allocate(n * int(unsafe.Sizeof(element)))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*T)(start), n), nil
}

// MakeZeroed is Make with every element zero.
func MakeZeroed[T any](r *Region, n int) ([]T, error) {
	s, err := Make[T](r, n)
	clear(s)
	return s, err
}

// Resize returns s, which is nil or came from r, with length n. Added elements are arbitrary.
// The old slice must not be used again, unless there is an error.
func Resize[T any](r *Region, s []T, n int) ([]T, error) {
	if n <= cap(s) {
		return s[:n], nil
	}
	grown, err := Make[T](r, max(n, 2*cap(s)))
	if err != nil {
		return s, err
	}
	copy(grown, s)
	Free(r, s)
	return grown[:n], nil
}

// Free gives back a large slice of r ahead of the rest. A small one stays until r ends.
func Free[T any](r *Region, s []T) {
	first := (*byte)(unsafe.Pointer(unsafe.SliceData(s)))
	r.mu.Lock()
	defer r.mu.Unlock()
	if block, ok := r.own[first]; ok {
		delete(r.own, first)
		r.size -= len(block.bytes)
		r.budget.release(block)
	}
}
