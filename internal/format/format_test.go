package format

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/vector"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inDirectory moves to a new directory that holds files given as name, content, name, content...
func inDirectory(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		check(t, os.WriteFile(files[i], []byte(files[i+1]), 0o600))
	}
}

// parseOptions reads options written as name=value&name=value.
func parseOptions(text string) (options []plan.FileOption) {
	for option := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(option, "=")
		options = append(options, plan.FileOption{Name: name, Values: []string{value}})
	}
	return options
}

// scan reads fields on three nodes, which get the set as bytes. It writes a row as a|b, and NULL as ∅.
func scan(ctx context.Context, set *plan.FileSet, fields []int) (rows []string, err error) {
	var wire bytes.Buffer
	received := new(plan.FileSet)
	if err := errors.Join(gob.NewEncoder(&wire).Encode(set), gob.NewDecoder(&wire).Decode(received)); err != nil {
		return nil, err
	}
	a, region := vector.NewArena(), memory.NewBudget(1<<30).NewRegion()
	defer region.Release()
	collect := func(b *vector.Batch) error {
		for row := range b.Rows {
			texts := make([]string, len(fields))
			for i, field := range fields {
				texts[i] = "∅"
				if value := a.Flat(b.Columns[i]).Value(set.Fields[field].Type, row); !value.Null {
					texts[i] = value.String()
				}
			}
			rows = append(rows, strings.Join(texts, "|"))
		}
		return nil
	}
	for node := 0; node < 3 && err == nil; node++ {
		var r Reader
		if r, err = Open(ctx, received, fields, Share{node, 3}); err != nil {
			return nil, err
		}
		c := r.NewCursor(a, region)
		for morsel := 0; morsel < r.Morsels() && err == nil; morsel++ {
			err = c.Read(ctx, morsel, vector.MaxRows, collect)
		}
		err = errors.Join(err, r.Close())
	}
	return rows, err
}

// selectAll returns the columns and then the rows, or else the error, and how often it had to start again.
func selectAll(t *testing.T, pattern, options string) (lines []string, restarts int) {
	var r Resolver
	defer func() { check(t, r.Close()) }()
	for ; ; restarts++ {
		set, err := r.Resolve(t.Context(), FormatOf(pattern), pattern, parseOptions(options))
		if err == nil {
			var fields []int
			var columns []string
			for i, field := range set.Fields {
				fields, columns = append(fields, i), append(columns, field.Name+" "+strings.Fields(field.Type.String())[0])
			}
			if lines, err = scan(t.Context(), set, fields); err == nil {
				return append([]string{strings.Join(columns, ", ")}, lines...), restarts
			}
		}
		if failure := sqlerr.From(err); !r.Learn(failure) {
			return []string{string(failure.Code) + " " + failure.Message}, restarts
		}
	}
}

func expect(t *testing.T, pattern, options, want string) {
	t.Helper()
	lines, _ := selectAll(t, pattern, options)
	if got := strings.Join(lines, " / "); got != want {
		t.Errorf("%s %s\ngot  %s\nwant %s", pattern, options, got, want)
	}
}

func TestLayouts(t *testing.T) {
	const content = "id,name\n1,é\n2,b\n"
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	_, err := w.Write([]byte(content))
	check(t, errors.Join(err, w.Close()))
	encoder, err := zstd.NewWriter(nil)
	check(t, err)
	utf16 := []byte("\xff\xfe")
	for _, r := range content {
		utf16 = append(utf16, byte(r), 0)
	}
	for name, text := range map[string]string{
		"semicolons": strings.ReplaceAll(content, ",", ";"),
		"tabs":       strings.ReplaceAll(content, ",", "\t"),
		"bars":       strings.ReplaceAll(content, ",", "|"),
		"crlf":       strings.ReplaceAll(content, "\n", "\r\n"),
		"cr":         strings.ReplaceAll(content, "\n", "\r"),
		"blank":      "\n" + strings.ReplaceAll(content, "\n", "\n \n\n"),
		"unended":    strings.TrimSpace(content),
		"quoted":     "\uFEFF\"id\";\"name\"\n\"1\";\"é\"\n\"2\";\"b\"\n",
		"padded":     " id , name\n 1 ,é\n2,b\n",
		"utf16":      string(utf16),
		"t.csv.gz":   gzipped.String(),
		"t.csv.zst":  string(encoder.EncodeAll(utf16, nil)),
	} {
		inDirectory(t, name, text)
		expect(t, name, "", "id bigint, name text / 1|é / 2|b")
	}
	inDirectory(t, "cut.gz", gzipped.String()[:gzipped.Len()-9])
	expect(t, "cut.gz", "", `58030 could not read file "cut.gz": unexpected end of file`)
}

func TestOneFile(t *testing.T) {
	for _, c := range []struct{ content, options, want string }{
		// Headers and delimiters.
		{"a,b", "", "a text, b text"},
		{"1,x", "", "column1 bigint, column2 text / 1|x"},
		{"x,\\N\ny,z\n", "", "column1 text, column2 text / x|∅ / y|z"},
		{"a,b\nc,d\n", "", "a text, b text / c|d"},
		{"a,a,,a_1,a\n1,2,3,4,5\n", "", "a bigint, a_2 bigint, column3 bigint, a_1 bigint, a_3 bigint / 1|2|3|4|5"},
		{"land,2019,2020\nx,1,2\n", "", "land text, 2019 bigint, 2020 bigint / x|1|2"},
		{"1,5;2,5\n3,5;4,5\n", "", "column1 text, column2 text / 1,5|2,5 / 3,5|4,5"},
		{"1,a|b,3\n", "", "column1 bigint, column2 text, column3 bigint / 1|a|b|3"},
		{"a\nx;y\nz\n\n", "", "a text / x;y / z / ∅"},
		{"Report\na;b\n1;2\n", "", `22P04 file "t.csv", line 2: expected 1 fields, as in the first row, but found 2`},
		{"Report,,\n,,\na,b,c\n1,2,3\n", "", `22P04 file "t.csv", line 1: the first row seems to be a title`},
		{"Report,,\n1,2,3\n", "", `22P04 file "t.csv", line 1: the first row seems to be a title`},
		{"Who,,What,\na,b,c,d\n1,2,3,4\n", "", `22P04 file "t.csv", line 1: the first row seems to be a title`},
		{",n\nx,1\n", "", "column1 text, n bigint / x|1"},
		{"1,,\n2,3,4\n", "", "column1 bigint, column2 bigint, column3 bigint / 1|∅|∅ / 2|3|4"},
		{" \n\n", "", `22P04 file "t.csv" is empty`},
		{"", "", `22P04 file "t.csv" is empty`},
		{"\"a,b\n1,2\n", "", `22P04 file "t.csv", line 1: unterminated CSV quoted field`},

		// Types and NULLs.
		{"a;b\n2.965;2.965\n12;0.125\n", "", "a text, b numeric / 2.965|2.965 / 12|0.125"},
		{"a,b,c\ntrue,-9223372036854775808,1.50\nFALSE,NA,-2.25\n", "", "a boolean, b bigint, c numeric / t|-9223372036854775808|1.50 / f|∅|-2.25"},
		{"a,b,c\n1,1,1\n00123,12345678901234567890,+49\n", "", "a text, b numeric, c text / 1|1|1 / 00123|12345678901234567890|+49"},
		{"a,b,c\n1,1.5,2\n.25,1e300,NaN\n1e3,\\N,\"\"\n", "", "a numeric, b double, c double / 1|1.5|2 / 0.25|1e+300|NaN / 1000|∅|∅"},
		{"a\n" + strings.Repeat("9", 39), "", "a text / " + strings.Repeat("9", 39)},
		{"a,b,c\nNA,NA,\"\\N\"\nUS,,\\N\n", "", "a text, b text, c text / NA|NA|\\N / US|∅|∅"},
		{"a,b\n2024-02-29,2024-02-29\nNA,2013-01-01T06:00:00.25Z\n", "", "a date, b timestamp / 2024-02-29|2024-02-29 00:00:00 / ∅|2013-01-01 06:00:00.25"},
		{"a,b,c\n2023-02-29,03/04/2025,2024-01-01 10:00+02\n", "", "a text, b text, c text / 2023-02-29|03/04/2025|2024-01-01 10:00+02"},

		// Options.
		{"a,b\n1,2\n", "header=false&names=x", "x text, column2 text / a|b / 1|2"},
		{"1,2\n3,4\n", "header=true&filename=true", "1 bigint, 2 bigint, filename text / 3|4|t.csv"},
		{"a:b,c\n1:2,3\n", "delim=:", "a bigint, b,c text / 1|2,3"},
		{"a,b\n\"x\" y,\"\n", "quote=", `a text, b text / "x" y|"`},
		{"a,b\n-999,-999\n1,x\n", "nullstr=-999", "a bigint, b text / ∅|∅ / 1|x"},
		{"a,b\n3/04/2025,2025-01-02\n", "dateformat=%d/%m/%Y", "a date, b date / 2025-04-03|2025-01-02"},
		{"a,b\n20250403,7\n", "dateformat=YYYYMMDD", "a date, b bigint / 2025-04-03|7"},
		{"a\n03.04.2025 13:05\n", "dateformat=%d.%m.%Y %H:%M", "a timestamp / 2025-04-03 13:05:00"},
		{"a\n\xe9\n", "encoding=latin1", "a text / é"},
		{"a,b,c\n007,1.005,5\nNA,2,6\n", "types=int, numeric(5,2)", "a integer, b numeric(5,2), c bigint / 7|1.01|5 / ∅|2.00|6"},
		{"a,b\n1,2\n", "types=b=text", "a bigint, b text / 1|2"},
		{"a\n1\nx\n", "types=bigint", `22P02 file "t.csv", line 3: invalid input syntax for type bigint: "x"`},
		{"a\n04/13/2025\n", "types=date&dateformat=%d/%m/%Y", `22007 file "t.csv", line 2: "04/13/2025" does not match dateformat`},
		{"a\n", "types=int,int", "22023 2 types were given for 1 columns"},
		{"a\n", "types=whole", `42704 type "whole" does not exist`},
		{"a\n", "names=x,y", `22023 2 names were given, but file "t.csv" has 1 columns`},
		{"a\n", "dateformat=%d/%m", `22023 dateformat "%d/%m" must have a year, a month and a day`},
		{"a\n", "encoding=morse", `22023 encoding "morse" is not known`},
		{"a\n", "header=maybe", "22023 header requires a Boolean value"},
		{"a\n", "skip=1", `22023 read_csv has no option "skip"`},
	} {
		inDirectory(t, "t.csv", c.content)
		expect(t, "t.csv", c.options, c.want)
	}
}

func TestListOfCodesHasNoHeader(t *testing.T) {
	body := strings.Repeat("Aruba,AW,ABW\n", 30)
	for first, want := range map[string]int{"Isle of Man,IM,IMN\n": 31, "NAME,ID,ISO\n": 30, "Name of country,Code,ISO\n": 30} {
		inDirectory(t, "t.csv", first+body)
		if lines, _ := selectAll(t, "t.csv", ""); len(lines)-1 != want {
			t.Errorf("%q: got %d rows, want %d", first, len(lines)-1, want)
		}
	}
}

func TestGlobs(t *testing.T) {
	inDirectory(t, "a1.csv", "id,x\n1,2\n", "a2.csv", "y;ID;x\nq;007;2.5\n", "b.csv", "1,2\n", ".a3.csv", "\x00")
	check(t, os.Mkdir("a4.csv", 0o700))
	expect(t, "*a?.csv", "filename=true", "id text, x numeric, y text, filename text / 1|2|∅|a1.csv / 007|2.5|q|a2.csv")
	expect(t, "*.csv", "", `22P04 only one of "a1.csv" and "b.csv" seems to have a header`)
	expect(t, "c*.csv", "", `58P01 no file matches "c*.csv"`)
	expect(t, "c.csv", "", `58P01 could not open file "c.csv": no such file or directory`)
	expect(t, "a4.csv", "", `42809 "a4.csv" is a directory`)
}

func TestParquetGlob(t *testing.T) {
	type first struct {
		ID   int32   `parquet:"id"`
		Odd  bool    `parquet:"odd"`
		List []int32 `parquet:"list,list"`
	}
	type second struct {
		Name string `parquet:"name"`
		ID   int64  `parquet:"id"`
		Odd  int32  `parquet:"odd"`
	}
	inDirectory(t)
	check(t, parquet.WriteFile("1.parquet", []first{{ID: 1}}))
	check(t, parquet.WriteFile("2.parquet", []second{{"x", 1 << 40, 0}}))
	var r Resolver
	set, err := r.Resolve(t.Context(), plan.Parquet, "*.parquet", parseOptions("filename=true"))
	check(t, err)
	rows, err := scan(t.Context(), set, []int{3, 0, 4, 0})
	if got, want := strings.Join(rows, " / "), "∅|1|1.parquet|1 / x|1099511627776|2.parquet|1099511627776"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	for field, want := range map[int]sqlerr.Code{1: sqlerr.DatatypeMismatch, 2: sqlerr.FeatureNotSupported} {
		if _, err := scan(t.Context(), set, []int{field}); err == nil || sqlerr.From(err).Code != want {
			t.Errorf("field %d: got %v, want %s", field, err, want)
		}
	}
}

// filler returns some megabytes of rows that start with the given fields.
func filler(fields string, megabytes int) string {
	return strings.Repeat(fields+strings.Repeat("x", 1023-len(fields))+"\n", megabytes<<10)
}

func TestLateValuesWidenColumns(t *testing.T) {
	const header = "a,b,c,d,pad\n"
	for _, c := range []struct {
		content, columns, last string
		restarts               int
	}{
		{
			filler("1,1,2024-01-01,,", 9) + "1.5,007,2024-01-01 10:00,5,x\n1e300,1,,,x\n",
			"a double, b text, c timestamp, d bigint, pad text", "1e+300|1|∅|∅|x", 1,
		},
		{filler("1,1,1,,", 3) + "1,1,1,true,x\n", "a bigint, b bigint, c bigint, d boolean, pad text", "1|1|1|t|x", 0},
		{
			filler("1,1,1,1,", 2) + filler("x,1,1,1,", 2) + filler("x,x,1,1,", 2) + filler("x,x,x,1,", 2) + "x,x,x,x,x\n",
			"a text, b text, c text, d text, pad text", "x|x|x|x|x", 3,
		},
	} {
		inDirectory(t, "t.csv", header+c.content)
		lines, restarts := selectAll(t, "t.csv", "")
		if lines[0] != c.columns || lines[len(lines)-1] != c.last || restarts != c.restarts || len(lines)-1 != strings.Count(c.content, "\n") {
			t.Errorf("got %s, %d rows, last %.40s, after %d restarts; want %s", lines[0], len(lines)-1, lines[len(lines)-1], restarts, c.columns)
		}
	}
}

func TestTypeMismatchSurveysEverythingOnce(t *testing.T) {
	head := "a,pad\n" + filler("1,", 2)
	inDirectory(t, "t.csv", head+"A17,x\n")
	var r Resolver
	mismatch := sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: bigint = text")
	set, err := r.Resolve(t.Context(), plan.CSV, "t.csv", nil)
	check(t, err)
	if !set.MayRestart() || r.Learn(sqlerr.New(sqlerr.DivisionByZero, "division by zero")) || !r.Learn(mismatch) {
		t.Fatal("a sampled file must be surveyed after a type mismatch, and only then")
	}
	set, err = r.Resolve(t.Context(), plan.CSV, "t.csv", nil)
	check(t, err)
	want := plan.TypeOrigin{Value: "A17", File: "t.csv", Offset: int64(len(head))}
	if set.CSV.Origins[0] != want || set.Rows != 2049 || set.MayRestart() || r.Learn(mismatch) {
		t.Errorf("got %+v and %d rows, want %+v and no more restarts", set.CSV, set.Rows, want)
	}
}

func TestPipeSurvivesRestart(t *testing.T) {
	out, in, err := os.Pipe()
	check(t, err)
	defer func() { check(t, out.Close()) }()
	path := filepath.Join("/dev/fd", fmt.Sprint(out.Fd()))
	if _, err := os.Stat(path); err != nil {
		t.Skip("pipes have no path here")
	}
	written := make(chan error, 1)
	go func() {
		_, err := in.WriteString("a,pad\n" + filler("1,", 2) + "2.5,x\n")
		written <- errors.Join(err, in.Close())
	}()
	lines, restarts := selectAll(t, path, "")
	check(t, <-written)
	if len(lines) != 2050 || lines[len(lines)-1] != "2.5|x" || restarts != 1 {
		t.Errorf("got %d lines, the last %.60s, after %d restarts", len(lines), lines[len(lines)-1], restarts)
	}
}
