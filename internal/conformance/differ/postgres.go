package differ

import (
	"context"
	"errors"

	"github.com/tenondb/tenon/internal/sqltest"
)

type postgres struct{ *sqltest.Postgres }

// OpenPostgres returns PostgreSQL as a reference. Its tables are temporary, which makes them cheap to replace.
func OpenPostgres(ctx context.Context, connection string) (Reference, error) {
	p, err := sqltest.OpenPostgres(ctx, connection)
	if err != nil {
		return nil, err
	}
	if err := p.Do(ctx, "set search_path = pg_temp; set synchronous_commit = off; set statement_timeout = '5s'"); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return postgres{p}, nil
}

func (p postgres) Load(ctx context.Context, script string) error {
	return p.Do(ctx, "discard temp;"+sqltest.ForPostgres(script))
}
