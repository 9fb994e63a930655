// Package csv reads delimited text.
//
//	Inspect   the head of one file  ──► delimiter, header, names
//	Survey    a sample of the set   ──► the narrowest type that holds each column
//	Decoder   one morsel            ──► window ──► scanner ──► cells ──► vectors
//	                                    bytes      rows        a column
//
// A quote opens a quoted field only as the field's first byte, and is plain text anywhere else. Within a quoted
// field two quotes stand for one, and the closing quote must end the field. A row ends at LF, CRLF or CR.
//
// A row belongs to the morsel in which it starts. Whether a morsel starts within quotes is worked out, never
// guessed: see boundary.go. The survey and the decoder convert values with the same code, so a column's type does
// not depend on which of them met a value first.
package csv
