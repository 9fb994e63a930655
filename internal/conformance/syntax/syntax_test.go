package syntax

import (
	"strings"
	"testing"
)

func TestEmptyListTakesItsClause(t *testing.T) {
	bond := new(Bond)
	query := New("select $$", List(", ", bond.Optional("a"), nil, New("b")), Optional(" order by $", List(", ", bond.Optional("a"))))
	if got := query.String(); got != "select a, b order by a" {
		t.Errorf("whole, it is %q", got)
	}
	bond.dropped = true
	if got := query.String(); got != "select b" {
		t.Errorf("without a, it is %q", got)
	}
}

func TestShrink(t *testing.T) {
	value := &Role{Simplest: []string{"1"}}
	key, needed := value.New("f($, $)", value.New("long"), value.New("g($)", value.New("bug"))), new(Bond)
	query := New("select $ group by $ order by $",
		List(", ", Optional("$", value.New("spare")), needed.Optional("$ as k", key), New("$", value.New("other"))),
		key, List(", ", needed.Optional("k"), Optional("spare")))
	for Shrink(query, func() bool {
		return strings.Contains(query.String(), "bug") && strings.Contains(query.String(), " as k")
	}) {
	}
	if got, want := query.String(), "select bug as k, 1 group by bug order by k"; got != want {
		t.Errorf("shrunk to %q, want %q", got, want)
	}
}
