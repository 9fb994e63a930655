package function

import (
	"testing"

	"github.com/tenondb/tenon/internal/types"
)

func TestPolymorphicOverloadsCanBeInfallible(t *testing.T) {
	integer, array := types.Int.Type(), types.Int.Array().Type()
	if MayFail("array_append", []types.Type{array, integer}, nil) {
		t.Error("appending to an array may fail")
	}
	if !MayFail("array_append", []types.Type{integer, integer}, nil) {
		t.Error("an integer was taken for an array")
	}
}
