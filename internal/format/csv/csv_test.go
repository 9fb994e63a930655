package csv

import (
	stdcsv "encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tenondb/tenon/internal/kernel"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/vector"
)

// textSet writes a file with no header, and declares its columns as text.
func textSet(path, content string, width int) (*plan.FileSet, error) {
	file := plan.File{Name: "t.csv", Path: path, Size: int64(len(content)), CSV: plan.CSVLayout{Delimiter: ',', Quote: '"'}}
	set := &plan.FileSet{}
	for i := range width {
		file.Fields = append(file.Fields, i)
		set.Fields = append(set.Fields, types.Field{Type: types.Text.Type()})
		set.CSV.Origins = append(set.CSV.Origins, plan.TypeOrigin{Declared: true})
	}
	set.Files = []plan.File{file}
	return set, os.WriteFile(path, []byte(content), 0o600)
}

// readShares reads a file on nodes that share nothing, each with two workers. It returns the rows before the
// first morsel that fails, and that one's error.
func readShares(t *testing.T, set *plan.FileSet, morselBytes, batchRows, nodes int) ([][]string, error) {
	region := memory.NewBudget(1 << 30).NewRegion()
	defer region.Release()
	morsels := NewFile(set, &set.Files[0], morselBytes).Morsels()
	rows, errs := make([][][]string, morsels), make([]error, morsels)
	var workers sync.WaitGroup
	for node := range nodes {
		f := NewFile(set, &set.Files[0], morselBytes)
		for worker := range 2 {
			workers.Go(func() {
				d := NewDecoder(vector.NewArena(), region)
				for m := morsels*node/nodes + worker; m < morsels*(node+1)/nodes; m += 2 {
					errs[m] = d.Read(t.Context(), f, m, set.Files[0].Fields, batchRows, func(b *vector.Batch) error {
						if b.Rows == 0 || b.Rows > batchRows {
							return fmt.Errorf("a batch of %d rows", b.Rows)
						}
						for row := range b.Rows {
							var fields []string
							for _, v := range b.Columns {
								fields = append(fields, string(v.Text(row)))
							}
							rows[m] = append(rows[m], fields)
						}
						return nil
					})
				}
			})
		}
	}
	workers.Wait()
	for m, err := range errs {
		if err != nil {
			return slices.Concat(rows[:m]...), err
		}
	}
	return slices.Concat(rows...), nil
}

func drawText(t *rapid.T, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "text"), "")
}

func drawField(t *rapid.T) string {
	long := strings.Repeat("x", 29)
	if rapid.Bool().Draw(t, "quoted") {
		return `"` + drawText(t, "a", `""`, ",", "\n", "\r\n", "\r", "é", "\na,b\n", long) + `"`
	}
	return strings.TrimLeft(drawText(t, "a", `"`, " ", "é", long), `"`)
}

func TestAgreesWithEncodingCSV(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	defer func(was bool) { kernel.UseAVX2 = was }(kernel.UseAVX2)
	hasAVX2 := kernel.UseAVX2
	rapid.Check(t, func(r *rapid.T) {
		kernel.UseAVX2 = hasAVX2 && rapid.Bool().Draw(r, "assembly")
		width := rapid.IntRange(2, 4).Draw(r, "width")
		var content string
		for range rapid.IntRange(1, 25).Draw(r, "rows") {
			fields := make([]string, width)
			for i := range fields {
				fields[i] = drawField(r)
			}
			content += strings.Join(fields, ",") + rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\n\n", "\r\n\r\n"}).Draw(r, "end")
		}
		if rapid.Bool().Draw(r, "unended") {
			content = strings.TrimRight(content, "\r\n")
		}

		// The reference knows no lone CR, and turns a quoted CRLF into LF.
		toLF := strings.NewReplacer("\r\n", "\n", "\r", "\n")
		reference := stdcsv.NewReader(strings.NewReader(toLF.Replace(content)))
		reference.LazyQuotes = true
		want, err := reference.ReadAll()
		if err != nil {
			r.Fatal(err)
		}
		set, err := textSet(path, content, width)
		if err != nil {
			r.Fatal(err)
		}
		for _, morselBytes := range []int{rapid.IntRange(1, 9).Draw(r, "tiny"), rapid.IntRange(10, 300).Draw(r, "small"), MorselBytes} {
			got, err := readShares(t, set, morselBytes, rapid.IntRange(1, 30).Draw(r, "batch"), rapid.IntRange(1, 4).Draw(r, "nodes"))
			for _, fields := range got {
				for i := range fields {
					fields[i] = toLF.Replace(fields[i])
				}
			}
			if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
				r.Fatalf("%q in morsels of %d:\ngot  %q, %v\nwant %q", content, morselBytes, got, err, want)
			}
		}
	})
}

func TestOutcomeDoesNotDependOnMorsels(t *testing.T) {
	for _, c := range []struct {
		content string
		width   int
		want    string
	}{
		{"a\r\n\r\n\"\r\n\"\r\rb", 1, `[["a"] [""] ["\r\n"] [""] ["b"]]`},
		{"a,b\n\"c\nd\",e\r\n\nf,g,h\ni,j\n", 2, `line 5: expected 2 fields, as in the first row, but found 3`},
		{"a,b\rc,d\re\r", 2, `line 3: expected 2 fields, as in the first row, but found 1`},
		{"a,b\nc,\"d\ne,f\ng,h\n", 2, `line 2: unterminated CSV quoted field`},
		{"a,b\nc,\"d\ne,\"f\"\n", 2, `line 2: unterminated CSV quoted field, or text after its closing quote`},
		{"é,b\n\"c\n\xe9\",d\n", 2, `line 3: invalid byte sequence for encoding "UTF8": 0xe9`},
		{"a,b\nc,\x00\n", 2, `line 2: invalid byte sequence for encoding "UTF8": 0x00`},
	} {
		set, err := textSet(filepath.Join(t.TempDir(), "t.csv"), c.content, c.width)
		if err != nil {
			t.Fatal(err)
		}
		for morselBytes := 1; morselBytes <= len(c.content)+1; morselBytes++ {
			rows, err := readShares(t, set, morselBytes, 2, 3)
			got := fmt.Sprintf("%q", rows)
			if err != nil {
				got = strings.TrimPrefix(err.Error(), `file "t.csv", `)
			}
			if got != c.want {
				t.Errorf("%q in morsels of %d: got %s, want %s", c.content, morselBytes, got, c.want)
			}
		}
	}
}

func TestLongQuotedField(t *testing.T) {
	path, line := filepath.Join(t.TempDir(), "t.csv"), strings.Repeat("x", 1021)+",y\n"
	for _, size := range []int{maxRowBytes - len(line), maxRowBytes + len(line)} {
		field := strings.Repeat(line, size/len(line))
		set, err := textSet(path, "a,b\nc,\""+field+"\"\nd,e\n", 2)
		if err != nil {
			t.Fatal(err)
		}
		rows, err := readShares(t, set, MorselBytes, vector.MaxRows, 2)
		if size > maxRowBytes {
			if err == nil || !strings.Contains(err.Error(), "line 2") {
				t.Errorf("too long a row gave %v", err)
			}
		} else if err != nil || !slices.EqualFunc(rows, [][]string{{"a", "b"}, {"c", field}, {"d", "e"}}, slices.Equal) {
			t.Errorf("got %d rows, %v", len(rows), err)
		}
	}
}

func TestFastNumbersAgreeWithStrconv(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		for range 30 {
			text := rapid.StringMatching(`-?[0-9]{0,18}(\.[0-9]{0,9})?|-?[1-9][0-9]{0,7}\.[0-9]{1,8}|[-+0-9.:/ e]{0,9}`).Draw(r, "text")
			whole, fraction, _ := strings.Cut(text, ".")
			want, err := strconv.ParseInt(whole+fraction, 10, 64)
			digits := strings.TrimPrefix(whole, "-")
			valid := err == nil && strings.Trim(digits+fraction, "0123456789") == "" && (len(digits) < 2 || digits[0] != '0')

			scale, out := fixedPoint(len(fraction)), []int64{0}
			if scale.short(out, []kernel.Span{kernel.NewSpan(0, len(text))}, []byte(text+strings.Repeat("7", padding))) == 1 && (!valid || out[0] != want) {
				r.Fatalf("the fast loop read %q as %d", text, out[0])
			}
			if got, ok := scale.parse([]byte(text)); !strings.Contains(text, "e") && (ok != valid || ok && got != want) {
				r.Fatalf("%q: got %d, %v", text, got, ok)
			}
		}
	})
}

func TestDatesAgreeWithPackageTime(t *testing.T) {
	texts := []string{"2024/01/02", "2024-1-002", "20a4-01-02", "2024-01-0x", "2024,01,02", "2024-99-01"}
	for _, year := range []int{1, 4, 100, 400, 1600, 1900, 1969, 1970, 2000, 2023, 2024, 2100, 9999} {
		for month := range 14 {
			for day := range 33 {
				texts = append(texts, fmt.Sprintf("%04d-%02d-%02d", year, month, day))
			}
		}
	}
	for _, text := range texts {
		want, err := time.Parse(time.DateOnly, text)
		if got, ok := parseDate([]byte(text)); ok != (err == nil) || ok && got != want.Unix()/86400 {
			t.Errorf("%s: got %d, %v", text, got, ok)
		}
	}
}
