package coordinator

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
)

func TestViewOverFiles(t *testing.T) {
	s, path := open(t, Config{}), filepath.Join(t.TempDir(), "orders.csv")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("ID,Total\n1,10\n")
	if err := s.AttachFile("orders", path); err != nil {
		t.Fatal(err)
	}
	query(t, s, "create view v as select * from orders; create table orders (id int, total int)")
	other := s.engine.NewSession()
	defer other.Close()
	write("ID,Total\n2,2.5\n")
	expect(t, other, "select id, total from v", "2|2.5")
	write("Total,ID\n10,1\n")
	expectError(t, other, "select id from v", sqlerr.InvalidObjectDefinition)
}

func TestTemporaryViewHoldsAPublicTable(t *testing.T) {
	s := open(t, Config{})
	other := s.engine.NewSession()
	query(t, other, "create table t (a int); create temp view v as table t")
	if err := failure(t, s, "drop table t"); err.Code != sqlerr.DependentObjectsStillExist || err.Detail != "view v depends on table t" {
		t.Errorf("got %+v", err)
	}
	other.Close()
	query(t, s, "drop table t")
}

// Views are replaced from the top down, so that no statement but the last sees the whole nest.
func TestAbsurdNestsOfViewsAreRefused(t *testing.T) {
	for _, body := range []string{
		"select a.n from v%[1]d a, v%[1]d b",
		strings.Repeat("select n from (", 300) + "table v%d" + strings.Repeat(") s", 300),
	} {
		const levels = 40
		s := open(t, Config{})
		for level := range levels + 1 {
			query(t, s, fmt.Sprintf("create view v%d as select 1 as n", level))
		}
		for level := range levels {
			query(t, s, fmt.Sprintf("create or replace view v%d as ", level)+fmt.Sprintf(body, level+1))
		}
		expectError(t, s, "table v0", sqlerr.StatementTooComplex)
		expect(t, s, fmt.Sprint("table v", levels-2), "1")
	}
}

func TestViewOverAPipeIsRefused(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join("/dev/fd", fmt.Sprint(out.Fd()))
	t.Cleanup(func() { _ = out.Close() })
	if _, err := in.WriteString("a\n1\n"); errors.Join(err, in.Close()) != nil {
		t.Fatal("cannot fill the pipe")
	}
	if _, err := os.Stat(path); err != nil {
		t.Skip("pipes have no path here")
	}
	refusal := failure(t, open(t, Config{}), "create view v as select * from read_csv('"+path+"')")
	if refusal.Code != sqlerr.FeatureNotSupported || !strings.Contains(refusal.Error(), "only once") {
		t.Errorf("got %+v", refusal)
	}
}
