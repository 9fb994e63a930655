// Conformance compares Tenon, in this process, with a real PostgreSQL.
//
// With --postgres CONNECTION it makes and drops databases on that server. Without, it starts a scratch server from
// Debian's package, and stops it on any exit. Only if it is killed or crashes does it leave a database, or the
// scratch server's directory, behind.
//
// # Generated queries
//
//	go run ./internal/conformance random [--seed 1] [--queries 10000] [--show 5]
//
// Each hundred queries share a random schema, and are dealt out to engines of one to five nodes, each with its own
// random settings and stress. Any query that does not agree is a failure, a refused one too, and so is memory that
// is not given back. The first few failures of each kind are shrunk, and printed as scripts in sqltest's format,
// with the command that replays them. If the process itself dies, --trace --workers 1 shows at which query.
//
// # Outside scripts
//
//	go run ./internal/conformance scripts [--nodes 1,3] [--failures] FILE...
//
// A .test file is in sqllogictest's format. Any other is a psql script, such as PostgreSQL's regression tests, and
// runs after the setup.sql beside it. Each statement goes to both databases, without DISTRIBUTE clauses and Tenon's
// settings for PostgreSQL. Left out are EXPLAIN, transaction statements, backslash commands and a SET that Tenon
// rejects. COPY FROM STDIN becomes an INSERT.
//
// A query is a statement that PostgreSQL answers with a result. Each is counted under one heading, and --failures
// prints all but the first kind, with the cause:
//
//	agree          the same names, types and rows, floats within a tolerance, in an order that ORDER BY allows; or
//	               another answer that PostgreSQL shows to be valid, such as other ties at a LIMIT
//	refused        0A000
//	error          any other SQLSTATE
//	wrong          a different answer with none of the excuses below
//	timeout, crash no answer within --timeout; an internal error
//	undetermined   a different answer, where PostgreSQL's own changes as its inputs are shuffled
//	diverged       a different answer or an error, over something that a statement wrote in one database only
//
// The share is the queries that agree. Three more columns count other statements: those that fail in Tenon alone
// (unwritten), fail in PostgreSQL alone (lenient), or crash Tenon or time out (broken). The exit status is 1 after
// a wrong answer, a timeout or a crash.
package main
