package csv

import (
	"bytes"
	"fmt"

	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/types"
)

// guess is the narrowest type that holds the values of a column seen so far.
type guess struct {
	id     types.ID
	origin plan.TypeOrigin
	// sawNA says that a cell was missing but not NULL, which a boolean does not allow.
	sawNA bool
	// These say what the points in a column of numerics could be.
	sawThousandsPoint, sawDecimalPoint bool
}

// result is the type that the column gets.
func (g *guess) result() types.ID {
	if g.id == types.Unknown || g.id == types.Numeric && g.sawThousandsPoint && !g.sawDecimalPoint {
		return types.Text
	}
	return g.id
}

// notePoints looks for proof that a point is a decimal point. Semicolons are used where 1.234 can mean 1234.
func (g *guess) notePoints(c *cells) {
	if g.id != types.Numeric || c.scanner.file.CSV.Delimiter != ';' {
		return
	}
	for row := 0; row < len(c.spans) && !g.sawDecimalPoint; row++ {
		if whole, fraction, ok := bytes.Cut(bytes.TrimPrefix(trim(c.text(row)), []byte("-")), []byte(".")); ok && !c.isNull(row) {
			g.sawThousandsPoint = len(fraction) == 3 && len(whole) > 0 && len(whole) <= 3 && whole[0] != '0'
			g.sawDecimalPoint = !g.sawThousandsPoint
		}
	}
}

// isOpen reports whether more values could change the type.
func (g *guess) isOpen() bool { return !g.origin.Declared && g.id != types.Text }

// wider returns the types short of text that hold all that id holds, narrowest first.
func wider(id types.ID) []types.ID {
	switch id {
	case types.Unknown:
		// Dates come before numbers for the sake of a dateformat such as %Y%m%d.
		return []types.ID{types.Bool, types.Date, types.Timestamp, types.BigInt, types.Numeric, types.Double}
	case types.BigInt:
		return []types.ID{types.Numeric, types.Double}
	case types.Numeric:
		return []types.ID{types.Double}
	case types.Date:
		return []types.ID{types.Timestamp}
	}
	return nil
}

// admit widens the guess until it holds the cells.
func (g *guess) admit(c *cells) {
	var cause int
	if g.id != types.Unknown {
		_, cause = c.convert(g.id)
	} else if cause = c.firstPresent(); cause == allFit {
		_, misfit := c.convert(types.Bool)
		g.sawNA = g.sawNA || misfit != allFit
	}
	if cause == allFit {
		return
	}
	candidates := wider(g.id)
	g.id = types.Text
	for _, id := range candidates {
		_, misfit := c.convert(id)
		if misfit == allFit && (id != types.Bool || !g.sawNA) {
			g.id = id
			break
		}
		cause = max(cause, misfit)
	}
	g.origin = plan.TypeOrigin{Value: fmt.Sprintf("%.100s", c.text(cause)), File: c.scanner.file.Name, Offset: c.scanner.rowOffset(cause)}
}
