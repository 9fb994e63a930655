package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// Call implements bind.Catalog for table_skewness, which says where a table's rows are or,
// given columns, where they would go if hashed on those.
func (s *statement) Call(ctx context.Context, _ string, args []types.Value) ([]types.Field, [][]types.Value, error) {
	table := s.tableNamed(args[0].Text)
	if table == nil {
		return nil, nil, sqlerr.New(sqlerr.UndefinedTable, `relation "%s" does not exist`, args[0].Text)
	}
	if table.View != nil {
		return nil, nil, errNotA(bind.TableKind, table.Name)
	}
	counts := make([]int64, s.engine.config.Nodes)
	if len(args) == 1 {
		for node := range counts {
			counts[node] = s.version(table.ID).RowsOn(node)
		}
		return skewFields("dnname", types.Text), skewRows(counts, func(node int) types.Value { return types.NewText(fmt.Sprint("datanode", node+1)) }), nil
	}
	sample := int64(0)
	if len(args) > 2 {
		sample = args[2].Int
	}
	if err := s.countByHash(ctx, counts, table, strings.Split(args[1].Text, ","), sample); err != nil {
		return nil, nil, err
	}
	rows := skewRows(counts, func(node int) types.Value { return types.NewInt(types.Int, int64(node)) })
	return skewFields("seqnum", types.Int), slices.DeleteFunc(rows, func(row []types.Value) bool { return row[1].Int == 0 }), nil
}

func skewFields(node string, nodeType types.ID) []types.Field {
	return []types.Field{{Name: node, Type: nodeType.Type()}, {Name: "num", Type: types.BigInt.Type()}, {Name: "ratio", Type: types.Text.Type()}}
}

// skewRows returns a row for each node, the fullest first.
func skewRows(counts []int64, label func(node int) types.Value) (rows [][]types.Value) {
	total := int64(0)
	for _, count := range counts {
		total += count
	}
	for node, count := range counts {
		ratio := fmt.Sprintf("%.3f%%", 100*float64(count)/float64(max(total, 1)))
		rows = append(rows, []types.Value{label(node), types.NewInt(types.BigInt, count), types.NewText(ratio)})
	}
	slices.SortStableFunc(rows, func(a, b []types.Value) int { return cmp.Compare(b[1].Int, a[1].Int) })
	return rows
}

// identifier reads a name in a string as SQL would.
func identifier(text string) string {
	text = strings.TrimSpace(text)
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
	}
	return strings.ToLower(text)
}

func (s *statement) tableNamed(text string) *plan.Table {
	qualifier, name, _ := strings.Cut(text, ".")
	switch identifier(qualifier) {
	case "public":
		return s.Table(bind.TableName{Schema: bind.Public, Name: identifier(name)})
	case "pg_temp":
		return s.Table(bind.TableName{Schema: bind.Temporary, Name: identifier(name)})
	}
	return s.Table(bind.TableName{Name: identifier(text)})
}

// countByHash counts the rows that hash to each node, among all of them or, if sample is positive, so many.
func (s *statement) countByHash(ctx context.Context, counts []int64, table *plan.Table, names []string, sample int64) error {
	if sample < 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "the number of rows must not be negative")
	}
	scan := &plan.Scan{Table: table}
	for _, name := range plan.Map(names, identifier) {
		field := slices.IndexFunc(table.Fields, func(f types.Field) bool { return f.Name == name })
		if field < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name)
		}
		scan.Columns, scan.Fields = append(scan.Columns, s.columns.New(name, table.Fields[field].Type)), append(scan.Fields, field)
	}
	var rows plan.Node = scan
	if sample > 0 {
		rows = &plan.Limit{Input: scan, Count: sample}
	}
	node := s.columns.New("seqnum", types.Int.Type())
	root, site, err := s.plan(&plan.Aggregate{
		Input:   &plan.Project{Input: rows, Columns: []plan.Column{node}, Values: []plan.Expr{&plan.NodeOf{Keys: plan.Exprs(scan.Columns), Nodes: len(counts)}}},
		GroupBy: []plan.Column{node},
		Calls:   []plan.AggregateCall{{Name: "count", Result: s.columns.New("num", types.BigInt.Type())}},
	}, true)
	if err != nil {
		return err
	}
	a := vector.NewArena()
	defer a.Close()
	_, err = s.execute(ctx, plan.Cut(root, site), func(b *vector.Batch) error {
		rows := a.Flat(b.Columns[1]).Ints()
		for i, node := range a.Flat(b.Columns[0]).Ints() {
			counts[node] = rows[i]
		}
		return nil
	})
	return err
}
