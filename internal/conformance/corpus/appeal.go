package corpus

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/conformance/compare"
	"github.com/tenondb/tenon/internal/sqltest"
)

// shuffles is how often PostgreSQL is asked again with its inputs in a random order.
const shuffles = 12

// appeal looks for evidence that a SELECT has more than one right answer, given that Tenon's rows differ from
// PostgreSQL's. All of the evidence is PostgreSQL's: the look of a query excuses nothing.
type appeal struct {
	postgres  *sqltest.Postgres
	sql       string
	got, want *sqltest.Outcome
}

// hear returns Agrees if Tenon's answer is shown to be valid, Undetermined if PostgreSQL's own answer varies,
// and otherwise Wrong.
func (a appeal) hear(ctx context.Context) (compare.Verdict, error) {
	verdict := compare.Wrong
	for attempt := range 1 + shuffles {
		query := parse(a.sql).GetSelectStmt()
		if attempt > 0 {
			shuffleInputs(query)
		}
		ranking, err := a.rank(ctx, query)
		switch {
		case err != nil || ranking == nil:
			return verdict, err
		case ranking.allows(a.got):
			return compare.Agrees, nil
		case !ranking.allows(a.want):
			verdict = compare.Undetermined
		}
	}
	return verdict, nil
}

// ranking is the rows of a query without its LIMIT and OFFSET, in order. Each ends with its rank, which ties share.
type ranking struct {
	rows []sqltest.Row
	// offset and count are the positions that the query returns.
	offset, count int
}

// allows reports whether some order of the ties gives an answer.
func (r *ranking) allows(answer *sqltest.Outcome) bool {
	if len(answer.Rows) != r.count {
		return false
	}
	matcher, rank := compare.Rules{}.Matcher(answer.Columns), len(answer.Columns)
	for start, end := 0, 0; start < len(r.rows); start = end {
		for end < len(r.rows) && r.rows[end][rank] == r.rows[start][rank] {
			end++
		}
		position := func(i int) int { return min(max(i-r.offset, 0), r.count) }
		if _, found := matcher.Stray(answer.Rows[position(start):position(end)], r.rows[start:end]); found {
			return false
		}
	}
	return true
}

// rank returns nil if PostgreSQL cannot run the query without its LIMIT. It consumes the tree.
func (a appeal) rank(ctx context.Context, query *ast.SelectStmt) (*ranking, error) {
	var r ranking
	if query.LimitOffset != nil {
		offset := parse("select 0::bigint").GetSelectStmt()
		find[*ast.TypeCast](offset)[0].Arg = query.LimitOffset
		o, err := a.ask(ctx, "%s", offset)
		if o == nil {
			return nil, err
		}
		r.offset, _ = strconv.Atoi(o.Rows[0][0]) // NULL means no offset
	}
	limited := query.LimitCount != nil
	query.LimitCount, query.LimitOffset, query.LimitOption = nil, nil, ast.LimitOption_LIMIT_OPTION_DEFAULT

	width := len(a.want.Columns)
	keys, added := sortKeys(query, a.want.Columns)
	names := make([]string, width+added)
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	frame := fmt.Sprintf("select %s, rank() over (order by %s) from (%%s) q (%s) order by %d",
		strings.Join(names[:width], ", "), cmp.Or(strings.Join(keys, ", "), "1"), strings.Join(names, ", "), width+1)
	o, err := a.ask(ctx, frame, query)
	if o == nil {
		return nil, err
	}
	r.rows, r.count = o.Rows, max(len(o.Rows)-r.offset, 0)
	if limited {
		r.count = min(r.count, len(a.want.Rows))
	}
	return &r, nil
}

// ask runs a query set in a frame, and returns nil unless it has an answer.
func (a appeal) ask(ctx context.Context, frame string, query *ast.SelectStmt) (*sqltest.Outcome, error) {
	sql, err := deparse(query)
	if err != nil {
		return nil, fmt.Errorf("rewriting %s: %w", a.sql, err)
	}
	o, err := a.postgres.Ask(ctx, strings.Replace(frame, "%s", sql, 1))
	if err != nil || o.Err != nil || o.Cut {
		return nil, err
	}
	return o, nil
}

// sortKeys spells a query's ORDER BY in terms of its columns c0, c1 and so on, and adds those that it lacks.
func sortKeys(query *ast.SelectStmt, columns []string) (keys []string, added int) {
	for _, item := range query.SortClause {
		by := item.GetSortBy()
		column := int(by.Node.GetAConst().GetIval().GetIval()) - 1
		if fields := by.Node.GetColumnRef().GetFields(); len(fields) == 1 {
			column = slices.IndexFunc(columns, func(c string) bool { return strings.HasPrefix(c, lastName(fields)+":") })
		}
		if column < 0 {
			column = len(columns) + added
			query.TargetList = append(query.TargetList, oliphant.MakeResTargetNodeWithNameAndVal("sort key", by.Node, 0))
			added++
		}
		direction := map[ast.SortByDir]string{ast.SortByDir_SORTBY_DESC: "desc", ast.SortByDir_SORTBY_USING: "using " + lastName(by.UseOp)}
		nulls := map[ast.SortByNulls]string{ast.SortByNulls_SORTBY_NULLS_FIRST: "nulls first", ast.SortByNulls_SORTBY_NULLS_LAST: "nulls last"}
		keys = append(keys, fmt.Sprintf("c%d %s %s", column, direction[by.SortbyDir], nulls[by.SortbyNulls]))
	}
	return keys, added
}

// shuffleInputs puts the rows of each table, function and VALUES in a FROM clause in a random order.
func shuffleInputs(query *ast.SelectStmt) {
	ctes := find[*ast.CommonTableExpr](query)
	for _, item := range find[*ast.Node](query) {
		var name string
		var lateral bool
		switch table, function, subquery := item.GetRangeVar(), item.GetRangeFunction(), item.GetRangeSubselect(); {
		case table != nil && !slices.ContainsFunc(ctes, func(c *ast.CommonTableExpr) bool { return c.Ctename == table.Relname }):
			name = cmp.Or(table.Alias.GetAliasname(), table.Relname)
		case function != nil:
			name, lateral = function.Alias.GetAliasname(), true
		case subquery.GetSubquery().GetSelectStmt().GetValuesLists() != nil:
			name, lateral = subquery.Alias.GetAliasname(), subquery.Lateral
		}
		if name != "" {
			shuffled := parse("select * from input order by random()")
			shuffled.GetSelectStmt().FromClause[0].Node = item.Node
			item.Node = &ast.Node_RangeSubselect{RangeSubselect: &ast.RangeSubselect{
				Lateral: lateral, Subquery: shuffled, Alias: &ast.Alias{Aliasname: name},
			}}
		}
	}
}
