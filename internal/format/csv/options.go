package csv

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

// Options is the named arguments of read_csv. What is not given is detected.
type Options struct {
	header       *bool
	names, types []string
	// delimiter is one byte, or empty.
	delimiter  string
	quote      byte
	nulls      []string
	dateLayout dateLayout
	encoding   string
}

// ParseOptions checks the named arguments of read_csv.
func ParseOptions(given []plan.FileOption) (Options, error) {
	o := Options{quote: '"'}
	for _, option := range given {
		if err := o.set(option); err != nil {
			return o, err
		}
	}
	if o.quote != 0 && strings.IndexByte(cmp.Or(o.delimiter, delimiters), o.quote) >= 0 {
		return o, sqlerr.New(sqlerr.InvalidParameterValue, "delim and quote must be different")
	}
	return o, nil
}

func (o *Options) set(option plan.FileOption) (err error) {
	switch option.Name {
	case "header":
		o.header = new(bool)
		*o.header, err = BoolOption(option)
	case "names":
		o.names = list(option)
	case "types":
		o.types = list(option)
	case "nullstr":
		o.nulls = option.Values
	case "delim", "quote", "dateformat", "encoding":
		if len(option.Values) != 1 {
			return sqlerr.New(sqlerr.InvalidParameterValue, "%s requires a single value", option.Name)
		}
		err = o.setText(option.Name, option.Values[0])
	default:
		err = sqlerr.New(sqlerr.InvalidParameterValue, "read_csv has no option %q", option.Name).
			WithHint("Its options are header, names, types, delim, quote, nullstr, dateformat, encoding and filename.")
	}
	return err
}

func (o *Options) setText(name, value string) (err error) {
	switch {
	case name == "dateformat":
		o.dateLayout, err = parseDateFormat(value)
	case name == "encoding":
		o.encoding, err = parseEncoding(value)
	case name == "quote" && value == "":
		o.quote = 0
	case name == "delim" && value == `\t`:
		o.delimiter = "\t"
	case len(value) != 1:
		err = sqlerr.New(sqlerr.FeatureNotSupported, "%s must be a single one-byte character", name)
	case strings.ContainsAny(value, "\x00\r\n") || isDigit(value[0]) || unicode.IsLetter(rune(value[0])):
		err = sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be %q", name, value)
	case name == "delim":
		o.delimiter = value
	default:
		o.quote = value[0]
	}
	return err
}

// parseEncoding returns an encoding's standard name, which is empty for UTF-8.
func parseEncoding(label string) (string, error) {
	encoding, err := htmlindex.Get(label)
	if err == nil {
		label, err = htmlindex.Name(encoding)
	}
	if err != nil || label == "replacement" {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "encoding %q is not known", label).
			WithHint("Encodings have their names from the web, such as 'latin1', 'windows-1251', 'gbk', 'shift_jis' and 'utf-16le'.")
	}
	if label == "utf-8" {
		return "", nil
	}
	return label, nil
}

// BoolOption returns the value of an option that is true or false.
func BoolOption(option plan.FileOption) (bool, error) {
	value, err := types.Parse(types.Bool.Type(), strings.Join(option.Values, ","))
	if err != nil {
		return false, sqlerr.New(sqlerr.InvalidParameterValue, "%s requires a Boolean value", option.Name)
	}
	return value.Int != 0, nil
}

var listItem = regexp.MustCompile(`(?:\([^)]*\)|[^,])+`)

// list returns an array's elements, or those of one text such as 'a, b' or '{int, numeric(9,2)}'.
func list(option plan.FileOption) []string {
	if len(option.Values) != 1 {
		return option.Values
	}
	items := listItem.FindAllString(strings.Trim(option.Values[0], "{}"), -1)
	for i, item := range items {
		items[i] = strings.Trim(item, ` "`)
	}
	return items
}

// declareTypes applies the option types, whose elements are a type for the column in that place or name=type.
func (o Options) declareTypes(fields []types.Field) error {
	for field, name := range o.types {
		if at := strings.LastIndexByte(name, '='); at >= 0 {
			column := strings.TrimSpace(name[:at])
			if field = slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == column }); field < 0 {
				return sqlerr.New(sqlerr.UndefinedColumn, "column %q named in types does not exist", column)
			}
			name = name[at+1:]
		}
		if field >= len(fields) {
			return sqlerr.New(sqlerr.InvalidParameterValue, "%d types were given for %d columns", len(o.types), len(fields))
		}
		var err error
		if fields[field].Type, err = parseType(name); err != nil {
			return err
		}
	}
	return nil
}

var (
	typeSyntax = regexp.MustCompile(`^([a-z][a-z0-9 ]*?) ?(?:\( ?(\d{1,7}) ?(?:, ?(\d{1,2}) ?)?\))?$`)
	// typeAliases are the names of types besides those that they print as.
	typeAliases = map[string]types.ID{
		"bool": types.Bool, "int2": types.SmallInt, "int": types.Int, "int4": types.Int, "int8": types.BigInt,
		"decimal": types.Numeric, "float4": types.Real, "float": types.Double, "float8": types.Double, "double": types.Double,
		"varchar": types.Varchar, "char": types.Char, "timestamp": types.Timestamp,
		"timestamptz": types.TimestampTZ, "time": types.Time,
	}
)

func parseType(name string) (types.Type, error) {
	var t types.Type
	parts := typeSyntax.FindStringSubmatch(strings.Join(strings.Fields(strings.ToLower(name)), " "))
	if parts != nil {
		t.ID = typeAliases[parts[1]]
		for id := types.Bool; id <= types.Bytea; id++ {
			if id.String() == parts[1] {
				t.ID = id
			}
		}
	}
	if t.ID == types.Unknown {
		return t, sqlerr.New(sqlerr.UndefinedObject, "type %q does not exist", name)
	}
	size, _ := strconv.Atoi(parts[2])
	scale, _ := strconv.Atoi(parts[3])
	switch {
	case parts[2] == "":
		size = kernel.Bit(t.ID == types.Char)
	case t.ID == types.Numeric && size > 0 && size <= types.MaxDigits && scale <= size:
	case (t.ID == types.Varchar || t.ID == types.Char) && size > 0 && parts[3] == "":
	default:
		return t, sqlerr.New(sqlerr.InvalidParameterValue, "invalid modifier in type %q", name)
	}
	t.Size, t.Scale = int32(size), int32(scale)
	return t, nil
}
