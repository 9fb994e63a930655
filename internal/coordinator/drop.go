package coordinator

import (
	"context"
	"fmt"
	"strings"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sqlerr"
)

// drop drops all that it names or nothing.
func (s *statement) drop(ctx context.Context, drop *bind.Drop) error {
	var found []*plan.Table
	var names []string
	for _, name := range drop.Names {
		switch owner := s.engine.catalog.owner(s.searchPath(name)...); {
		case owner == nil && drop.IfExists:
			s.out.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `%s "%s" does not exist, skipping`, drop.Kind, name.Name))
		case owner == nil && drop.Kind == bind.IndexKind:
			return sqlerr.New(sqlerr.UndefinedObject, `index "%s" does not exist`, name.Name)
		case owner == nil:
			return sqlerr.New(sqlerr.UndefinedTable, `%s "%s" does not exist`, drop.Kind, name.Name)
		case kindOf(owner, name.Name) != drop.Kind:
			kind := kindOf(owner, name.Name)
			return errNotA(drop.Kind, name.Name).WithHint("Use DROP %s to remove %s.", strings.ToUpper(string(kind)), withArticle(kind))
		default:
			found, names = append(found, owner), append(names, name.Name)
		}
	}
	if drop.Kind == bind.IndexKind {
		return s.dropIndexes(ctx, found, names)
	}
	switch dependents := s.engine.catalog.drop(found, drop.Cascade); {
	case len(dependents) == 0:
	case drop.Cascade:
		s.out.Notice(cascadeNotice(dependents))
	default:
		return errDependents(found, dependents)
	}
	return nil
}

func withArticle(kind bind.Kind) string {
	if kind == bind.IndexKind {
		return "an " + string(kind)
	}
	return "a " + string(kind)
}

func errNotA(kind bind.Kind, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not %s`, name, withArticle(kind))
}

// describe returns a relation's kind and name.
func describe(definition *plan.Table) string {
	return fmt.Sprint(kindOf(definition, definition.Name), " ", definition.Name)
}

func cascadeNotice(dependents []dependence) *sqlerr.Error {
	lines := plan.Map(dependents, func(d dependence) string { return "drop cascades to " + describe(d.view) })
	if len(lines) == 1 {
		return sqlerr.New(sqlerr.SuccessfulCompletion, "%s", lines[0])
	}
	return sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %d other objects", len(lines)).WithDetail("%s", strings.Join(lines, "\n"))
}

func errDependents(dropped []*plan.Table, dependents []dependence) error {
	err := sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
	if len(dropped) == 1 {
		err = sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", describe(dropped[0]))
	}
	lines := plan.Map(dependents, func(d dependence) string { return describe(d.view) + " depends on " + describe(d.on) })
	return err.WithDetail("%s", strings.Join(lines, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}
