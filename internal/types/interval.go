package types

// The lengths of time, as intervals count them.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
	DaysPerMonth    = 30
)

// Duration is a value of the interval type.
type Duration struct {
	Months, Days int32
	Micros       int64
}

// Span returns the microseconds by which intervals compare: a month counts as 30 days, and a day as 24 hours.
func (d Duration) Span() Int128 {
	return Product(int64(d.Months)*DaysPerMonth+int64(d.Days), MicrosPerDay).Add(NewInt128(d.Micros))
}
