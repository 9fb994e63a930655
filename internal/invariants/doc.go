// Package invariants switches on assertions too costly for a release build:
// plans are validated, unchecked indexing is checked and recycled memory is poisoned.
package invariants

// Poison overwrites memory that nobody may read again, so that a stale reader gets a wrong answer every time.
func Poison(recycled []byte) {
	if !Enabled || len(recycled) == 0 {
		return
	}
	recycled[0] = 0xA5
	for done := 1; done < len(recycled); done *= 2 {
		copy(recycled[done:], recycled[:done])
	}
}
