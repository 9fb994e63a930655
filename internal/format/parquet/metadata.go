package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// These structures name only the fields that are used. The rest, statistics among them, are skipped undecoded.

type footer struct {
	Schema    []format.SchemaElement `thrift:"2,required"`
	RowGroups []rowGroup             `thrift:"4,required"`
}

type rowGroup struct {
	Chunks []columnChunk `thrift:"1,required"`
	Rows   int64         `thrift:"3,required"`
}

type columnChunk struct {
	OtherFile  string                `thrift:"1,optional"`
	Metadata   chunkMetadata         `thrift:"3,optional"`
	Encryption thrift.Null[struct{}] `thrift:"8,optional"`
}

type chunkMetadata struct {
	Type             format.Type             `thrift:"1,required"`
	Codec            format.CompressionCodec `thrift:"4,required"`
	Values           int64                   `thrift:"5,required"`
	Size             int64                   `thrift:"6,required"`
	StoredSize       int64                   `thrift:"7,required"`
	DataOffset       int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
}

type pageHeader struct {
	Type       format.PageType    `thrift:"1,required"`
	Size       int32              `thrift:"2,required"`
	StoredSize int32              `thrift:"3,required"`
	Checksum   thrift.Null[int32] `thrift:"4,optional"`
	Data       dataHeader         `thrift:"5,optional"`
	Dictionary dictionaryHeader   `thrift:"7,optional"`
	DataV2     dataHeaderV2       `thrift:"8,optional"`
}

type dataHeader struct {
	Rows          int32           `thrift:"1,required"`
	Encoding      format.Encoding `thrift:"2,required"`
	LevelEncoding format.Encoding `thrift:"3,required"`
}

type dictionaryHeader struct {
	Entries  int32           `thrift:"1,required"`
	Encoding format.Encoding `thrift:"2,required"`
}

type dataHeaderV2 struct {
	Rows           int32             `thrift:"1,required"`
	Encoding       format.Encoding   `thrift:"4,required"`
	DefinitionSize int32             `thrift:"5,required"`
	RepetitionSize int32             `thrift:"6,required"`
	Compressed     thrift.Null[bool] `thrift:"7,optional"`
}

// unmarshal decodes the structure at the start of data, and returns its size. Strings point into data.
func unmarshal[T footer | pageHeader](data []byte, into *T) (int, error) {
	reader := &guardedReader{BytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), data: data}
	if err := reader.enter(1); err != nil {
		return 0, err
	}
	err := thrift.NewDecoder(reader).Decode(into)
	return reader.BytesRead(), err
}

const (
	maxNesting    = 32
	maxListLength = 1 << 20
)

var errNotMetadata = errors.New("its structure is not that of Parquet metadata")

// guardedReader stops the Thrift decoder from allocating a list that the input cannot fill,
// and from recursing until the stack overflows.
type guardedReader struct {
	thrift.BytesReader
	data []byte
	// unfinished counts, for each level of nesting, the structures that have yet to end.
	unfinished []int32
}

func (r *guardedReader) enter(structures int32) error {
	if len(r.unfinished) == maxNesting {
		return errNotMetadata
	}
	r.unfinished = append(r.unfinished, structures)
	return nil
}

func (r *guardedReader) ReadField() (thrift.Field, error) {
	field, err := r.BytesReader.ReadField()
	if err != nil {
		return field, err
	}
	switch field.Type {
	case thrift.STRUCT:
		err = r.enter(1)
	case thrift.MAP, thrift.SET:
		err = errNotMetadata
	case thrift.STOP:
		last := len(r.unfinished) - 1
		if r.unfinished[last]--; r.unfinished[last] == 0 {
			r.unfinished = r.unfinished[:last]
		}
	}
	return field, err
}

func (r *guardedReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	switch {
	case err != nil || list.Size == 0:
	case int(list.Size) > len(r.data)-r.BytesRead():
		err = io.ErrUnexpectedEOF
	case list.Size > maxListLength, list.Type == thrift.LIST, list.Type == thrift.SET, list.Type == thrift.MAP:
		err = errNotMetadata
	case list.Type == thrift.STRUCT:
		err = r.enter(list.Size)
	}
	return list, err
}

// Discard is how the decoder skips a string.
func (r *guardedReader) Discard(n int) (int, error) {
	return r.BytesReader.(interface{ Discard(int) (int, error) }).Discard(n)
}
