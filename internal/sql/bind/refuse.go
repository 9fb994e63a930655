package bind

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tenondb/tenon/internal/sqlerr"
)

func unsupported(at int32, feature string) *sqlerr.Error {
	return sqlerr.Unsupported(feature).At(int(at))
}

// feature is something that a node may ask for and that is not supported.
type feature struct {
	used bool
	name string
}

// refuse returns an error for the first feature that is used.
func refuse(at int32, features ...feature) error {
	for _, f := range features {
		if f.used {
			return unsupported(at, f.name)
		}
	}
	return nil
}

// nodeFeatures names the kinds of node that are not named well by spelling out the kind.
var nodeFeatures = map[protoreflect.Name]string{
	"CreateSeqStmt":    "CREATE SEQUENCE",
	"CreateTrigStmt":   "CREATE TRIGGER",
	"NamedArgExpr":     "a named argument",
	"RangeTableFunc":   "XMLTABLE",
	"RangeTableSample": "TABLESAMPLE",
	"RenameStmt":       "ALTER ... RENAME",
	"TransactionStmt":  "transaction control",
}

// refuseNode refuses a whole kind of node. AlterTableStmt, for one, is called ALTER TABLE.
func refuseNode(node *ast.Node) error {
	kind := content(node).Descriptor().Name()
	name, found := nodeFeatures[kind]
	if !found {
		for i, r := range strings.TrimSuffix(string(kind), "Stmt") {
			if i > 0 && unicode.IsUpper(r) {
				name += " "
			}
			name += string(unicode.ToUpper(r))
		}
	}
	return sqlerr.Unsupported(name).At(location(node))
}

// enumWords spells out a constant of the parse tree, such as OBJECT_FOREIGN_TABLE.
func enumWords(value fmt.Stringer, prefix string) string {
	return strings.ReplaceAll(strings.TrimPrefix(value.String(), prefix), "_", " ")
}

// What PostgreSQL or GaussDB has is refused as unsupported, where any other name that is not found does not exist.
var (
	foreignTypes = strings.Fields(`bigserial bit box char cidr circle daterange inet int4range int8range json jsonb
		jsonpath line lseg macaddr macaddr8 money numrange oid path pg_lsn point polygon regclass regproc
		serial serial2 serial4 serial8 smallserial tid timetz tsquery tsrange tstzrange
		tsvector unknown varbit xid xml`)

	foreignColumns = strings.Fields(`cmax cmin ctid tableoid xc_node_id xmax xmin`)

	foreignFunctions = strings.Fields(`array_fill array_to_json box circle col_description convert current_schemas current_setting
		currval datemultirange daterange dmetaphone dmetaphone_alt erf erfc format_type has_schema_privilege
		has_table_privilege hashint2 hashint4 hashint8 hashtext hashtextextended host inet_client_addr inet_server_addr
		int4range int8range isempty json_agg json_array_elements json_array_elements_text json_array_length json_build_array
		json_build_object json_each json_each_text json_extract_path json_extract_path_text json_object json_object_agg
		json_object_keys json_populate_record json_strip_nulls json_typeof jsonb_agg jsonb_array_elements
		jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each jsonb_each_text
		jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object jsonb_object_agg jsonb_object_keys
		jsonb_path_exists jsonb_path_query jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_typeof lastval lower_inc lower_inf
		masklen metaphone network nextval numrange obj_description parse_ident pg_advisory_lock pg_advisory_unlock
		pg_backend_pid pg_cancel_backend pg_client_encoding pg_column_size pg_database_size pg_get_expr pg_get_indexdef
		pg_get_viewdef pg_indexes_size pg_is_in_recovery pg_postmaster_start_time pg_relation_size pg_size_bytes pg_sleep
		pg_sleep_for pg_table_size pg_terminate_backend pg_total_relation_size phraseto_tsquery plainto_tsquery point polygon
		random_normal range_agg range_merge row_to_json set_bit set_config set_limit setseed setval setweight show_limit
		show_trgm strict_word_similarity table_distribution timeofday to_ascii to_json to_jsonb to_regclass to_regtype
		to_tsquery to_tsvector trim_array ts_headline ts_rank tsrange tstzrange txid_current upper_inc upper_inf
		websearch_to_tsquery xmlagg xpath`)

	foreignOperators = strings.Fields(`@@ <<% %>> <<<-> <->>> ~<~ ~<=~ ~>=~ ~>~`)
)
