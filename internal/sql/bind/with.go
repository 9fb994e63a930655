package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// cte is an item of WITH. It is bound once, and each reference to it is a SharedScan until all have been counted.
type cte struct {
	*ast.CommonTableExpr
	id plan.SharedID
	// clause encloses the item's query. It decides which other items that sees, and counts its outer references.
	clause *clause
	// fields name the columns that a scan reads.
	fields []field
	// root is nil while a recursive item's step is bound, and stepReader is then the block that reads the last round.
	root       plan.Node
	stepReader *block
	volatile   bool
	recursive  bool
}

// ctes are the items of a WITH, each after those that it reads.
type ctes []*cte

// declare binds a WITH clause, which may be nil, and returns the setting in which its items can be read.
// Whatever is bound there must then be passed to the items' around.
func (b *binder) declare(with *ast.WithClause, where setting) (ctes, setting, error) {
	items := ctes(plan.Map(with.GetCtes(), func(node *ast.Node) *cte {
		return &cte{CommonTableExpr: node.GetCommonTableExpr(), id: b.columns.NewShared()}
	}))
	enclosing := len(where.ctes)
	where.ctes = slices.Concat(where.ctes, items)
	for i, item := range items {
		if err := b.deepen(); err != nil {
			return nil, where, err
		}
		if err := item.check(items[:i]); err != nil {
			return nil, where, err
		}
		visible := setting{outer: where.outer, ctes: where.ctes}
		if !with.Recursive {
			visible.ctes = visible.ctes[:enclosing+i]
		}
		item.clause = (&block{binder: b, setting: visible}).clause("WITH", scope{})
	}
	if with.GetRecursive() {
		var err error
		if items, err = items.inDependencyOrder(); err != nil {
			return nil, where, err
		}
	}
	for _, item := range items {
		if err := item.bind(); err != nil {
			return nil, where, err
		}
	}
	return items, where, items.checkTraversals()
}

func (items ctes) find(name string) *cte {
	for _, item := range slices.Backward(items) {
		if item.Ctename == name {
			return item
		}
	}
	return nil
}

func (item *cte) query() *ast.SelectStmt { return item.Ctequery.GetSelectStmt() }

func (item *cte) check(earlier ctes) error {
	if earlier.find(item.Ctename) != nil {
		return errorAt(item.Location, sqlerr.DuplicateAlias, `WITH query name "%s" specified more than once`, item.Ctename)
	}
	return refuse(item.Location, feature{item.query() == nil, "a data-modifying statement in WITH"})
}

func (item *cte) bind() error {
	bindQuery := item.bindQuery
	if item.recursive {
		bindQuery = item.bindRecursion
	}
	bound, err := bindQuery()
	if err != nil {
		return err
	}
	item.root = bound.root
	plan.Walk(item.root, func(n plan.Node) { item.volatile = item.volatile || plan.Draws(n) })
	item.fields, err = item.renamed(bound.fields())
	return err
}

func (item *cte) setting() setting {
	return setting{outer: item.clause, alias: &ast.Alias{Aliasname: item.Ctename, Colnames: item.Aliascolnames}}
}

func (item *cte) bindQuery() (result, error) { return item.clause.query(item.query(), item.setting()) }

// renamed applies the item's list of column names.
func (item *cte) renamed(fields []field) ([]field, error) {
	if len(item.Aliascolnames) > len(fields) {
		return nil, errorAt(item.Location, sqlerr.InvalidColumnReference,
			`WITH query "%s" has %d columns available but %d columns specified`, item.Ctename, len(fields), len(item.Aliascolnames))
	}
	for i, name := range words(item.Aliascolnames) {
		fields[i].label = label{name: name}
	}
	return fields, nil
}

// findCTE returns the item that a name in FROM means, or nil. If that reads an outer row, so do the subqueries
// between it and b, which are marked.
func (b *block) findCTE(n *ast.RangeVar) *cte {
	if n.Schemaname != "" {
		return nil
	}
	declaring := b
	for declaring.ctes.find(n.Relname) == nil {
		if declaring.outer == nil {
			return nil
		}
		declaring = declaring.outer.block
	}
	item := declaring.ctes.find(n.Relname)
	for inner := b; inner != declaring && item.clause.outerUses > 0; inner = inner.outer.block {
		inner.outer.outerUses++
	}
	return item
}

// maxCopyLevels is the size of statement from which NOT MATERIALIZED is ignored. Each item of a chain may double it.
const maxCopyLevels = maxLevels / 4

// readCTE binds a reference to an item of WITH.
func (b *block) readCTE(item *cte, alias *ast.Alias) (source, error) {
	r := &relation{label: label{name: item.Ctename}, fields: slices.Clone(item.fields)}
	if err := b.enter(r, alias); err != nil {
		return source{}, err
	}
	if item.Ctematerialized == ast.CTEMaterialize_CTEMaterializeNever && !item.volatile && !item.recursive && b.levels < maxCopyLevels {
		copied, err := item.bindQuery()
		if err != nil {
			return source{}, err
		}
		for i, column := range copied.root.Output() {
			r.fields[i].expr = column
		}
		return r.source(copied.root), b.deepen()
	}
	if item.root == nil {
		item.stepReader = b
	}
	scan := &plan.SharedScan{ID: item.id, Name: item.Ctename}
	for i, f := range r.fields {
		column := b.columns.New(f.origin, f.expr.Type())
		scan.Columns, scan.Sources = append(scan.Columns, column), append(scan.Sources, f.expr.(plan.Column))
		r.fields[i].expr = column
	}
	return r.source(scan), nil
}

// around gives a plan the items that it reads. One that is read once takes the place of its scan,
// unless it is volatile: in a subquery it would then run again for each row.
func (items ctes) around(body plan.Node) plan.Node {
	for _, item := range slices.Backward(items) {
		definition := item.root
		if item.Ctematerialized == ast.CTEMaterialize_CTEMaterializeAlways {
			definition = plan.Fence(definition)
		}
		switch scans := plan.ScansOf(body, item.id); {
		case len(scans) == 0:
		case len(scans) > 1 || item.volatile:
			body = &plan.With{ID: item.id, Name: item.Ctename, Definition: definition, Body: body}
		default:
			body = plan.Transform(body, func(n plan.Node) plan.Node {
				if n != scans[0] {
					return n
				}
				return &plan.Project{Input: definition, Columns: scans[0].Columns, Values: plan.Exprs(scans[0].Sources)}
			})
		}
	}
	return body
}
