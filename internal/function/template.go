package function

import (
	"sync/atomic"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
	"github.com/tenondb/tenon/internal/types/template"
	"github.com/tenondb/tenon/internal/vector"
)

// addTemplates registers the functions whose second argument is a format.
func (r registry) addTemplates() {
	const text = types.Text
	for id, zone := range map[types.ID]string{types.Timestamp: "", types.TimestampTZ: "UTC"} {
		r.addTyped("to_char", text, writingBy(compileTime, func(out []byte, format *template.Time, r row) ([]byte, error) {
			if len(r.text(1)) == 0 || !id.Holds(r.int(0)) {
				return out, errNullResult
			}
			return format.AppendTimestamp(out, r.int(0), zone), nil
		}), id, text)
	}
	r.addTyped("to_char", text, writingBy(compileTime, func(out []byte, format *template.Time, r row) ([]byte, error) {
		if len(r.text(1)) == 0 {
			return out, errNullResult
		}
		return format.AppendInterval(out, r.interval(0))
	}), types.Interval, text)
	for _, id := range []types.ID{types.Int, types.BigInt, types.Numeric} {
		r.addTyped("to_char", text, writingBy(template.CompileNumber, func(out []byte, format *template.Number, r row) ([]byte, error) {
			return format.AppendDecimal(out, r.decimal(0))
		}), id, text)
	}
	for _, id := range []types.ID{types.Real, types.Double} {
		r.addTyped("to_char", text, writingBy(template.CompileNumber, func(out []byte, format *template.Number, r row) ([]byte, error) {
			return format.AppendFloat(out, r.float(0), id), nil
		}), id, text)
	}

	r.addTyped("to_date", types.Date, readingBy((*template.Time).ParseDate), text, text)
	r.addTyped("to_timestamp", types.TimestampTZ, readingBy((*template.Time).ParseTimestamp), text, text)
	r.addTyped("to_number", types.Numeric, toNumber, text, text)
}

func compileTime(format string) (*template.Time, error) { return template.CompileTime(format), nil }

// maxFormatBytes keeps a compiled format small, since no memory budget counts it.
const maxFormatBytes = 1 << 16

// remembering returns a compiler that keeps its latest result, so that a constant format is compiled once.
func remembering[T any](compile func(string) (*T, error)) func(format []byte) (*T, error) {
	type entry struct {
		format   string
		compiled *T
		err      error
	}
	var latest atomic.Pointer[entry]
	return func(format []byte) (*T, error) {
		if len(format) > maxFormatBytes {
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "a format is longer than %d bytes", maxFormatBytes)
		}
		e := latest.Load()
		if e == nil || e.format != string(format) {
			e = &entry{format: string(format)}
			e.compiled, e.err = compile(e.format)
			latest.Store(e)
		}
		return e.compiled, e.err
	}
}

// writingBy makes, for each call, the kernel that writes text by a format.
func writingBy[T any](compile func(string) (*T, error), write func(out []byte, format *T, r row) ([]byte, error)) func([]types.Type) Kernel {
	return func([]types.Type) Kernel {
		compiled := remembering(compile)
		return writing(func(out []byte, r row) ([]byte, error) {
			format, err := compiled(r.text(1))
			if err != nil {
				return out, err
			}
			return write(out, format, r)
		})
	}
}

func readingBy(parse func(*template.Time, []byte) (int64, error)) func([]types.Type) Kernel {
	return func([]types.Type) Kernel {
		compiled := remembering(compileTime)
		return perRow(func(r row) (int64, error) {
			format, err := compiled(r.text(1))
			if err != nil {
				return 0, err
			}
			return parse(format, r.text(0))
		})
	}
}

// toNumber gathers each text's sign and digits, and casts those.
func toNumber(argTypes []types.Type) Kernel {
	extract := writingBy(template.CompileNumber, func(out []byte, format *template.Number, r row) ([]byte, error) {
		if len(r.text(1)) == 0 {
			return out, errNullResult
		}
		return format.Extract(out, r.text(0))
	})(argTypes)
	parse := castFromText(types.Text.Type(), types.Numeric.Type())
	return func(a *vector.Arena, rows int, args []*vector.Vector) (*vector.Vector, error) {
		digits, err := extract(a, rows, args)
		if err != nil {
			return nil, err
		}
		return parse(a, rows, append(a.Vectors(1)[:0], digits))
	}
}
