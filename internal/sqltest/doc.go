// Package sqltest runs the SQL scripts in testdata, each under every configuration in reruns. None may change an
// answer or leak memory.
//
// A script is statements, each ending at a line that ends in a semicolon, and each followed by its answer:
//
//	select k, name from t;        rows under their columns' names and types, compared as a multiset
//	> k:int4 | name:text          unless the statement has a top-level ORDER BY
//	> 1 | NULL
//
//	select * from big;            a long result is its count and a hash of its rows
//	> k:int4
//	= 5000 rows, hash 8f3a0c1e5b7d9246
//
//	select 1 / 0;                 a SQLSTATE
//	! 22012
//
// A statement with no answer must succeed and return no result. Answers come from PostgreSQL, never from Tenon:
// write the statements, then run "make record". It leaves out DISTRIBUTE clauses and Tenon's own settings.
//
// A clause such as "distribute by {hash(k) | replication}" runs the script once for each choice, and several such
// clauses for each combination. These comments are directives:
//
//	-- @streams redistribute=1 broadcast=0   what EXPLAIN of the next statement shows on three nodes
//	-- @postgres select ...                  record this in place of the next statement, which PostgreSQL lacks
//	-- @large                                skip the reruns that take quadratic time, and all but one under -short
//
// To run one script one way:
//
//	go test ./internal/sqltest -run 'TestScripts/tiny_batches/join/kinds'
package sqltest
