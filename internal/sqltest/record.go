package sqltest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

var (
	tenonClause = regexp.MustCompile(`(?i)\s(distribute by (\{[^}]*\}|hash\s*\([^)]*\)|replication|roundrobin)` +
		`|distributed (by\s*\([^)]*\)|replicated|randomly)|with \((orientation|compression)[^)]*\))`)
	tenonSetting = regexp.MustCompile(`(?i)^(re)?set (enable_fast_query_shipping|enable_dynamic_filtering|fast_inequality_joins` +
		`|join_distribution_type|join_max_broadcast_table_size|join_reordering_strategy|skew_option)\b`)
)

// forPostgres returns the SQL whose answer a statement must give, which is empty for one of Tenon's own settings.
func (st statement) forPostgres() string {
	switch {
	case st.postgres != "":
		return st.postgres
	case tenonSetting.MatchString(st.sql):
		return ""
	}
	return tenonClause.ReplaceAllString(st.sql, "")
}

// record replaces the script's answers with PostgreSQL's, working in a database that it creates and drops.
func (s *script) record(ctx context.Context, connection string) (err error) {
	config, err := pgconn.ParseConfig(connection)
	if err != nil {
		return err
	}
	admin, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, admin.Close(ctx)) }()

	config = config.Copy()
	config.Database = "tenon_record_" + rand.Text()
	config.RuntimeParams = map[string]string{"timezone": "UTC", "datestyle": "ISO, MDY", "intervalstyle": "postgres"}
	create := fmt.Sprintf(`create database %q template template0 encoding 'UTF8' locale 'C'`, config.Database)
	if err := admin.Exec(ctx, create).Close(); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, admin.Exec(ctx, fmt.Sprintf("drop database %q with (force)", config.Database)).Close())
	}()
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close(ctx)) }()

	for i, st := range s.statements {
		if s.statements[i].answer, err = askPostgres(ctx, conn, st); err != nil {
			return fmt.Errorf("line %d: %w", st.line, err)
		}
	}
	return nil
}

var postgresTypes = pgtype.NewMap()

func askPostgres(ctx context.Context, conn *pgconn.PgConn, st statement) ([]string, error) {
	r := newResult(st)
	reader := conn.ExecParams(ctx, st.forPostgres(), nil, nil, nil, nil)
	if fields := reader.FieldDescriptions(); fields != nil {
		columns := make([]string, len(fields))
		for i, field := range fields {
			t, known := postgresTypes.TypeForOID(field.DataTypeOID)
			if !known {
				return nil, fmt.Errorf("column %s has unknown type %d", field.Name, field.DataTypeOID)
			}
			columns[i] = field.Name + ":" + t.Name
		}
		r.setColumns(columns)
	}
	for reader.NextRow() {
		for _, value := range reader.Values() {
			if value == nil {
				r.addNull()
			} else {
				r.addValue(value)
			}
		}
		r.endRow()
	}
	_, err := reader.Close()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return errorAnswer(refusal.Code), nil
	}
	return r.answer(), err
}
