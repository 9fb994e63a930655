package bind

import (
	"slices"
	"testing"

	"github.com/tenondb/tenon/internal/function"
)

// A name that stayed on these lists would turn the error for wrong argument types into "not supported".
func TestForeignNamesAreNotBuilt(t *testing.T) {
	for _, name := range slices.Concat(foreignFunctions, foreignOperators) {
		if function.Exists(name) || function.IsAggregate(name) {
			t.Errorf("%s exists", name)
		}
	}
}
