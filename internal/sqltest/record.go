package sqltest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// forPostgres returns the SQL whose answer a statement must give.
func (st statement) forPostgres() string { return cmp.Or(st.postgres, ForPostgres(st.sql)) }

// record replaces the script's answers with PostgreSQL's.
func (s *script) record(ctx context.Context, connection string) (err error) {
	postgres, err := OpenPostgres(ctx, connection)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, postgres.Close()) }()

	for i, st := range s.statements {
		r := newResult(st)
		err := readRows(postgres.conn.ExecParams(ctx, st.forPostgres(), nil, nil, nil, nil), r)
		s.statements[i].answer = r.answer()
		if refusal := refusalIn(err); refusal != nil {
			s.statements[i].answer = errorAnswer(string(refusal.Code))
		} else if err != nil {
			return fmt.Errorf("line %d: %w", st.line, err)
		}
	}
	return nil
}
