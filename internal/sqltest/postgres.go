package sqltest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/tenondb/tenon/internal/sqlerr"
)

var (
	tenonClause = regexp.MustCompile(`(?i)\s(distribute by (\{[^}]*\}|hash\s*\([^)]*\)|replication|roundrobin)` +
		`|distributed (by\s*\([^)]*\)|replicated|randomly)|with \((orientation|compression)[^)]*\))`)
	tenonSetting = regexp.MustCompile(`(?i)^(re)?set (enable_fast_query_shipping|enable_dynamic_filtering|fast_inequality_joins` +
		`|join_distribution_type|join_max_broadcast_table_size|join_reordering_strategy|skew_option)\b`)
)

// ForPostgres removes what only Tenon knows from a statement, which leaves nothing of one of its own settings.
func ForPostgres(sql string) string {
	if tenonSetting.MatchString(sql) {
		return ""
	}
	return tenonClause.ReplaceAllString(sql, "")
}

// Postgres is a session in a database of its own, with the C collation and UTC.
type Postgres struct {
	admin, conn *pgconn.PgConn
	config      *pgconn.Config
}

// OpenPostgres creates a database, as a user who may do so.
func OpenPostgres(ctx context.Context, connection string) (*Postgres, error) {
	config, err := pgconn.ParseConfig(connection)
	if err != nil {
		return nil, err
	}
	p := &Postgres{config: config.Copy()}
	if p.admin, err = pgconn.ConnectConfig(ctx, config); err != nil {
		return nil, err
	}
	p.config.Database = "tenon_" + rand.Text()
	p.config.RuntimeParams = map[string]string{"timezone": "UTC", "datestyle": "ISO, MDY", "intervalstyle": "postgres", "jit": "off"}
	create := fmt.Sprintf(`create database %q template template0 encoding 'UTF8' locale 'C'`, p.config.Database)
	if err = p.admin.Exec(context.WithoutCancel(ctx), create).Close(); err == nil {
		p.conn, err = pgconn.ConnectConfig(ctx, p.config)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Close drops the database, also after an interrupt.
func (p *Postgres) Close() (err error) {
	ctx := context.Background()
	if p.conn != nil {
		err = p.conn.Close(ctx)
	}
	drop := fmt.Sprintf("drop database if exists %q with (force)", p.config.Database)
	return errors.Join(err, p.admin.Exec(ctx, drop).Close(), p.admin.Close(ctx))
}

// Ask runs one statement. The error is the connection's: a statement's own is in the outcome.
func (p *Postgres) Ask(ctx context.Context, sql string) (*Outcome, error) {
	o := new(Outcome)
	return o.settle(readRows(p.conn.ExecParams(ctx, sql, nil, nil, nil, nil), o))
}

// AskAll is Ask for each of the statements, in one round trip.
func (p *Postgres) AskAll(ctx context.Context, statements []string) (outcomes []*Outcome, err error) {
	pipeline := p.conn.StartPipeline(ctx)
	defer func() { err = errors.Join(err, pipeline.Close()) }()
	for _, sql := range statements {
		pipeline.SendQueryParams(sql, nil, nil, nil, nil)
		pipeline.SendPipelineSync() // or an error would skip the rest
	}
	if err := pipeline.Flush(); err != nil {
		return nil, err
	}
	for range statements {
		o := new(Outcome)
		result, err := pipeline.GetResults()
		if reader, ok := result.(*pgconn.ResultReader); ok && err == nil {
			err = readRows(reader, o)
		}
		if o, err = o.settle(err); err != nil {
			return nil, err
		}
		if _, err := pipeline.GetResults(); err != nil { // the sync
			return nil, err
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

// settle returns the outcome of a statement that ended with err.
func (o *Outcome) settle(err error) (*Outcome, error) {
	if refusal := refusalIn(err); refusal != nil {
		return &Outcome{Err: refusal}, nil
	}
	return o, err
}

// Do runs a script that returns no rows. An error of the script's own is a *sqlerr.Error.
func (p *Postgres) Do(ctx context.Context, script string) error {
	err := p.conn.Exec(ctx, script).Close()
	if refusal := refusalIn(err); refusal != nil {
		return refusal
	}
	return err
}

func refusalIn(err error) *sqlerr.Error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return sqlerr.New(sqlerr.Code(refusal.Code), "%s", refusal.Message)
	}
	return nil
}

var postgresTypes = pgtype.NewMap()

const (
	regtypeOID      = 2206
	regtypeArrayOID = 2211
	firstUserOID    = 16384
)

// postgresTypeName calls a table's row a record, as Tenon does. Its OID belongs to one database, like that of an
// array of such rows, which only a query of the catalog could tell from it. So an array of any records is one too.
func postgresTypeName(field pgconn.FieldDescription) string {
	switch t, known := postgresTypes.TypeForOID(field.DataTypeOID); {
	case field.DataTypeOID == pgtype.RecordArrayOID, field.DataTypeOID >= firstUserOID && field.DataTypeSize < 0:
		return "record"
	case known:
		return t.Name
	case field.DataTypeOID == regtypeOID:
		return "regtype"
	case field.DataTypeOID == regtypeArrayOID:
		return "_regtype"
	}
	return strconv.Itoa(int(field.DataTypeOID))
}

func readRows(reader *pgconn.ResultReader, w rowWriter) error {
	if fields := reader.FieldDescriptions(); fields != nil {
		columns := make([]string, len(fields))
		for i, field := range fields {
			columns[i] = field.Name + ":" + postgresTypeName(field)
		}
		w.setColumns(columns)
	}
	for reader.NextRow() {
		for _, value := range reader.Values() {
			if value == nil {
				w.addNull()
			} else {
				w.addValue(value)
			}
		}
		w.endRow()
	}
	_, err := reader.Close()
	return err
}
