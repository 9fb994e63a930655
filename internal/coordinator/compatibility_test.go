package coordinator

import (
	"testing"

	"github.com/tenondb/tenon/internal/sqlerr"
)

func TestTheOneUser(t *testing.T) {
	expect(t, open(t, Config{}), "select current_user, session_user, user, current_role", "tenon|tenon|tenon|tenon")
}

func TestBuiltInExtensionsCanBeCreated(t *testing.T) {
	expect(t, open(t, Config{}), `create extension pg_trgm; create extension if not exists pg_trgm with schema public;
		create extension fuzzystrmatch cascade; select levenshtein('a', 'ab')`, "1")
}

func TestWhatOnlyPostgreSQLHasIsUnsupported(t *testing.T) {
	s := open(t, Config{})
	for _, statement := range []string{
		"create extension postgis",
		"create extension pg_trgm schema other",
		"create extension pg_trgm version '1.3'",
		"set pg_trgm.similarity_threshold = 0.5",
		"show pg_trgm.word_similarity_threshold",
		"select daterange('2020-01-01', '2020-02-01')",
		"select hashtext('a')",
		"select * from json_each('{}')",
	} {
		expectError(t, s, statement, sqlerr.FeatureNotSupported)
	}
	expectError(t, s, "select no_such_function()", sqlerr.UndefinedFunction)
}
