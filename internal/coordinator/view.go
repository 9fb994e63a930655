package coordinator

import (
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/types"
)

func (s *statement) createView(create *bind.CreateView) error {
	view, catalog := &create.View, s.engine.catalog
	if create.MadeTemporary {
		s.out.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `view "%s" will be a temporary view`, view.Name))
	}
	name := s.qualify(view.Name, view.Temporary)
	old := catalog.owner(name)
	switch {
	case old == nil || !create.Replace:
		view.ID = catalog.newID()
		return catalog.create(name, storage.NewTable(s.engine.budget, view, 1))
	case kindOf(old, view.Name) != bind.ViewKind:
		return errNotA(bind.ViewKind, view.Name)
	}
	view.ID = old.ID
	return catalog.update(old, func(newest *storage.Table) (*storage.Table, error) {
		if err := checkReplacement(newest.Definition.Fields, view.Fields); err != nil {
			return nil, err
		}
		return storage.NewTable(s.engine.budget, view, 1), nil
	})
}

// checkReplacement lets a view only gain columns at its end, so that the views over it keep their meaning.
func checkReplacement(old, replacement []types.Field) error {
	if len(replacement) < len(old) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old {
		switch now := replacement[i]; {
		case now.Name != was.Name:
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, now.Name)
		case now.Type != was.Type:
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, now.Type)
		}
	}
	return nil
}
