package coordinator

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/optimize/distribute"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sql/bind"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// settings are a session's preferences. None can change a result or make a query fail.
type settings struct {
	fastQueryShipping, dynamicFiltering, fastInequalityJoins bool
	hashJoin, mergeJoin, nestedLoop                          bool
	joinDistribution                                         distribute.Preference
	maxBroadcastBytes                                        int64
	joinReordering, skewOption                               uint8
}

// reorderNone is the second choice of join_reordering_strategy.
const reorderNone = 1

var defaultSettings = settings{
	fastQueryShipping: true, dynamicFiltering: true, fastInequalityJoins: true,
	hashJoin: true, mergeJoin: true, nestedLoop: true,
	maxBroadcastBytes: 100 << 20,
}

// setting is one field of settings, as text.
type setting struct {
	get func() string
	// set returns false for a bad value, and expects says what a good one is.
	set     func(string) bool
	expects string
	// fixed says that any other value is unsupported, and not wrong.
	fixed bool
}

func (s *settings) byName() map[string]setting {
	return map[string]setting{
		"enable_fast_query_shipping":    onOff(&s.fastQueryShipping),
		"enable_dynamic_filtering":      onOff(&s.dynamicFiltering),
		"fast_inequality_joins":         onOff(&s.fastInequalityJoins),
		"enable_hashjoin":               onOff(&s.hashJoin),
		"enable_mergejoin":              onOff(&s.mergeJoin),
		"enable_nestloop":               onOff(&s.nestedLoop),
		"join_distribution_type":        oneOf(&s.joinDistribution, "automatic", "partitioned", "broadcast"),
		"join_max_broadcast_table_size": size(&s.maxBroadcastBytes),
		"join_reordering_strategy":      oneOf(&s.joinReordering, "automatic", "none"),
		"skew_option":                   oneOf(&s.skewOption, "normal", "off"),
		"timezone":                      fixed("UTC", "gmt", "etc/utc", "etc/gmt", "0"),
		"datestyle":                     fixed("ISO, MDY", "iso", "mdy", "mdy, iso"),
		"intervalstyle":                 fixed("postgres"),
		"bytea_output":                  fixed("hex"),
	}
}

// fixed is a setting of PostgreSQL's that has only one value, which scripts may set under any of its spellings.
func fixed(value string, spellings ...string) setting {
	plain := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	accepted := plan.Map(append(spellings, value), plain)
	return setting{
		get:   func() string { return value },
		set:   func(text string) bool { return slices.Contains(accepted, plain(text)) },
		fixed: true,
	}
}

func onOff(field *bool) setting {
	return setting{
		get: func() string { return map[bool]string{true: "on", false: "off"}[*field] },
		set: func(text string) bool {
			value, err := types.Parse(types.Bool.Type(), text)
			*field = value.Int != 0
			return err == nil
		},
		expects: "on, off",
	}
}

func oneOf[T ~uint8](field *T, choices ...string) setting {
	return setting{
		get: func() string { return choices[*field] },
		set: func(text string) bool {
			choice := slices.Index(choices, strings.ToLower(text))
			*field = T(choice)
			return choice >= 0
		},
		expects: strings.Join(choices, ", "),
	}
}

func size(field *int64) setting {
	return setting{
		get: func() string { return memory.FormatSize(*field) },
		set: func(text string) bool {
			var err error
			*field, err = memory.ParseSize(text)
			return err == nil
		},
		expects: "a size, such as '100MB'",
	}
}

// postgresSettings are those of PostgreSQL's that scripts often set.
var postgresSettings = []string{
	"application_name", "client_encoding", "client_min_messages", "extra_float_digits",
	"lock_timeout", "pg_trgm.similarity_threshold", "pg_trgm.strict_word_similarity_threshold", "pg_trgm.word_similarity_threshold",
	"search_path", "standard_conforming_strings", "statement_timeout", "work_mem",
}

func (s *settings) find(name string) (setting, error) {
	found, ok := s.byName()[name]
	if !ok && slices.Contains(postgresSettings, name) {
		return found, sqlerr.Unsupported("the setting " + name)
	}
	if !ok {
		return found, sqlerr.New(sqlerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
	}
	return found, nil
}

func (s *settings) apply(change *bind.Set) (tag string, err error) {
	defaults, changed := defaultSettings, *s
	if change.ResetAll {
		*s = defaults
		return "RESET", nil
	}
	target, err := changed.find(change.Name)
	if err != nil {
		return "", err
	}
	tag, value := "SET", change.Value
	if change.Reset {
		tag, value = "RESET", defaults.byName()[change.Name].get()
	}
	if !target.set(value) {
		if target.fixed {
			return "", sqlerr.Unsupported("a " + change.Name + " other than " + target.get())
		}
		return "", sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, change.Name, value).
			WithHint("Available values: %s.", target.expects)
	}
	*s = changed
	return tag, nil
}

func (s *statement) show(name string) error {
	if name == "all" {
		all := s.settings.byName()
		var rows [][]string
		for _, name := range slices.Sorted(maps.Keys(all)) {
			rows = append(rows, []string{name, all[name].get()})
		}
		return s.sendTexts([]string{"name", "setting"}, rows)
	}
	found, err := s.settings.find(name)
	if err != nil {
		return err
	}
	return s.sendTexts([]string{name}, [][]string{{found.get()}})
}
