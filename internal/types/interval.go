package types

// Duration is a value of the interval type.
type Duration struct {
	Months, Days int32
	Micros       int64
}
